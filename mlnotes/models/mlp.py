"""Lesson 20: the steps of a neural network, forwards and backwards, and a classifier made of them.

A backward step takes what its forward step took, and `grad`: the slopes of the cost along that
step's output. The cost's own backward step starts the chain, so it takes no `grad`. `dZ` is short
for the slopes of the cost along each entry of Z.
"""

from typing import Self, TypeAlias

import numpy as np
from scipy.special import log_softmax

from mlnotes.arrays import Array, Matrix, Vector, class_numbers, expects
from mlnotes.losses import softmax
from mlnotes.models.base import checks_new_rows, checks_training_data
from mlnotes.models.network_support import Network
from mlnotes.scaling import apply_scaling, standardize

Net: TypeAlias = list[Array]  # the weights and biases of each layer: W1, b1, W2, b2 and so on


@expects(X="m n", W="n k", b="k")
def dense(X: Matrix, W: Matrix, b: Vector) -> Matrix:
    """The outputs of k units, side by side: XW + b."""
    return X @ W + b


@expects(X="m n", W="n k", b="k", grad="m k")
def dense_backward(X: Matrix, W: Matrix, b: Vector, grad: Matrix) -> tuple[Matrix, Matrix, Vector]:
    """The slopes along X, W and b."""
    return grad @ W.T, X.T @ grad, grad.sum(axis=0)


@expects(Z="...")
def relu(Z: Array) -> Array:
    """Z with 0 in place of each negative entry."""
    return np.maximum(Z, 0)


@expects(Z="...", grad="...")
def relu_backward(Z: Array, grad: Array) -> Array:
    """The slopes along Z: they pass where z is positive, and nowhere else."""
    return grad * (Z > 0)


@expects(scores="m k", y=class_numbers)
def cross_entropy(scores: Matrix, y: Vector) -> float:
    """The mean of −log(the true class's probability)."""
    log_probabilities = log_softmax(scores, axis=1)  # log(softmax), safe for tiny shares
    return float(-np.mean(log_probabilities[np.arange(len(y)), y]))


@expects(scores="m k", y=class_numbers)
def cross_entropy_backward(scores: Matrix, y: Vector) -> Matrix:
    """The slopes along the scores: (probability − truth) / m."""
    truth = np.zeros(scores.shape)
    truth[np.arange(len(y)), y] = 1
    return (softmax(scores) - truth) / len(y)


@expects(X="m n", y=class_numbers, W1="n width", b1="width", W2="width k", b2="k")
def network_gradients(
    X: Matrix, y: Vector, W1: Matrix, b1: Vector, W2: Matrix, b2: Vector
) -> tuple[Matrix, Vector, Matrix, Vector]:
    """The slopes of the cross-entropy of dense, ReLU, dense along its four parameters."""
    Z = dense(X, W1, b1)
    A = relu(Z)
    S = dense(A, W2, b2)
    dS = cross_entropy_backward(S, y)
    dA, dW2, db2 = dense_backward(A, W2, b2, dS)
    dZ = relu_backward(Z, dA)
    _, dW1, db1 = dense_backward(X, W1, b1, dZ)
    return dW1, db1, dW2, db2


def scores_of(X: Matrix, net: Net, activation: str) -> Matrix:
    """The forward pass, through any number of layers."""
    W, b, later = net[0], net[1], net[2:]
    Z = dense(X, W, b)
    if not later:  # the last layer, so Z holds the scores
        return Z
    A = relu(Z) if activation == "relu" else np.tanh(Z)
    return scores_of(A, later, activation)


def backpropagate(X: Matrix, y: Vector, net: Net, activation: str) -> tuple[float, Matrix, Net]:
    """`network_gradients` for any number of layers: the cost, and its slopes along X and net."""
    W, b, later = net[0], net[1], net[2:]
    Z = dense(X, W, b)
    if not later:
        cost, dZ = cross_entropy(Z, y), cross_entropy_backward(Z, y)
        d_later: Net = []
    else:  # the later layers are a network too, whose input is A
        A = relu(Z) if activation == "relu" else np.tanh(Z)
        cost, dA, d_later = backpropagate(A, y, later, activation)
        dZ = relu_backward(Z, dA) if activation == "relu" else dA * (1 - A**2)
    dX, dW, db = dense_backward(X, W, b, dZ)
    return cost, dX, [dW, db] + d_later


def random_net(widths: list[int], rng: np.random.Generator) -> Net:
    """A dense layer from each width to the next. A larger layer starts with smaller weights."""
    net = []
    for n, k in zip(widths, widths[1:]):
        net += [rng.normal(size=(n, k)) / (n + k) ** 0.5, np.zeros(k)]
    return net


class Adam:
    """The running means for one array of parameters: u of its slopes, and v of their squares."""

    def __init__(self, part: Array) -> None:
        self.u, self.v = np.zeros(part.shape), np.zeros(part.shape)

    def step(self, part: Array, slope: Array, step_size: float) -> Array:
        """Take in a batch's slopes, and return the parameters after one step."""
        self.u += 0.1 * (slope - self.u)
        self.v += 0.01 * (slope**2 - self.v)
        return part - step_size * self.u / (np.sqrt(self.v) + 1e-8)  # 1e-8: never divide by 0


class MLPClassifier(Network):
    """Dense layers with an activation between them, trained by Adam on standardised columns.

    `alpha` is the λ of an L2 penalty on the weights, and `learning_rate_init` is the step size.
    Training stops after `max_iter` epochs, or when the last `n_iter_no_change` have not lowered
    the cost by `tol` (or less, for a very small step size). A fit gives `net_`, `n_iter_` and
    `loss_curve_`, the cost in each epoch.
    """

    def __init__(
        self,
        hidden_layer_sizes: int | tuple[int, ...] = (100,),
        activation: str = "relu",
        alpha: float = 1.0,
        batch_size: int = 200,
        learning_rate_init: float = 0.005,
        max_iter: int = 200,
        tol: float = 0.002,
        n_iter_no_change: int = 10,
        seed: int | None = 0,
    ) -> None:
        self.hidden_layer_sizes, self.activation = hidden_layer_sizes, activation
        self.alpha, self.batch_size, self.learning_rate_init = alpha, batch_size, learning_rate_init
        self.max_iter, self.tol, self.n_iter_no_change = max_iter, tol, n_iter_no_change
        self.seed = seed

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        """Train on the rows of X and their labels y."""
        self.classes_, y = np.unique(y, return_inverse=True)  # the labels become 0, 1, 2, ...
        self._start(X)
        for _ in self._until_settled(y):  # until the cost stops falling; it warns of a poor fit
            self._epoch(X, y)
        return self

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """The softmax of each row's scores, in the order of `classes_`."""
        scores = [self._forward(batch) for batch in self._batches(X)]  # in batches, to save memory
        return softmax(np.vstack(scores))

    def _start(self, X: Matrix) -> None:
        self.rng_ = np.random.default_rng(self.seed)
        self._make_net(X)
        self.adams_ = [Adam(part) for part in self.net_]
        self.loss_curve_: list[float] = []

    def _epoch(self, X: Matrix, y: Vector) -> None:
        """Shuffle the rows, and take one step on each batch of up to `batch_size` of them."""
        m, costs = len(y), []
        for batch in self._batches(self.rng_.permutation(m)):
            cost, slopes = self._backward(X[batch], y[batch])
            costs.append(cost)
            for i, part in enumerate(self.net_):
                if part.ndim > 1:  # a table, so a W: the ridge penalty spares the biases
                    slopes[i] += self.alpha / m * part
                self.net_[i] = self.adams_[i].step(part, slopes[i], self.learning_rate_init)
        self.loss_curve_.append(float(np.mean(costs)))

    def _make_net(self, X: Matrix) -> None:
        """Note how to scale the input, and draw the starting weights."""
        _, self.mean_, self.scale_ = standardize(X)
        self.net_ = self._dense_layers(X.shape[1])

    def _dense_layers(self, n: int) -> Net:
        """Random layers that lead from n inputs, through the hidden ones, to each class's score."""
        hidden = np.ravel(self.hidden_layer_sizes).tolist()  # 32 and (32,) both become [32]
        return random_net([n] + hidden + [len(self.classes_)], self.rng_)

    def _forward(self, X: Matrix) -> Matrix:
        """The scores of a batch."""
        return scores_of(apply_scaling(X, self.mean_, self.scale_), self.net_, self.activation)

    def _backward(self, X: Matrix, y: Vector) -> tuple[float, Net]:
        """The cost of a batch, and its slopes along each part of `net_`."""
        inputs = apply_scaling(X, self.mean_, self.scale_)
        cost, _, slopes = backpropagate(inputs, y, self.net_, self.activation)
        return cost, slopes
