"""Lesson 20: the steps of a neural network, forwards and backwards, and a classifier made of them.

A backward step takes what its forward step took, and `grad`: the slopes of the cost along that
step's output. `dZ` is short for the slopes of the cost along each entry of Z.
"""

import copy
import math
import warnings
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import (
    Array,
    Matrix,
    Vector,
    at_least,
    class_numbers,
    expects,
    not_negative,
    one_of,
    optional,
    positive,
)
from mlnotes.descent import DivergenceWarning
from mlnotes.losses import softmax
from mlnotes.models.base import ProbabilisticClassifier, checks_new_rows, checks_training_data
from mlnotes.models.progress import progress
from mlnotes.scaling import apply_scaling, standardize

Net: TypeAlias = list[Array]  # the weights and biases of each layer: W1, b1, W2, b2 and so on


def layer_widths(name: str, value: Any) -> list[int]:
    """The rule for the width of one hidden layer, or the widths of several."""
    return [at_least(1)(name, width) for width in (value if np.ndim(value) else [value])]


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
    """The mean of −log(the true class's probability), which is log Σeˢ − the true class's score."""
    log_sums = np.logaddexp.reduce(scores, axis=1)  # log Σeˢ for each row, safe from overflow
    return float(np.mean(log_sums - scores[np.arange(len(y)), y]))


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


def tanh_backward(Z: Array, grad: Array) -> Array:
    """The slopes along Z, through a tanh in place of the ReLU. Its rate is 1 − tanh²."""
    return grad * (1 - np.tanh(Z) ** 2)


ACTIVATION: dict[str, Callable[[Array], Array]] = {"relu": relu, "tanh": np.tanh}
ACTIVATION_BACKWARD = {"relu": relu_backward, "tanh": tanh_backward}


def scores_of(X: Matrix, net: Net, activation: str) -> Matrix:
    """The forward pass, through any number of layers."""
    W, b, *rest = net
    Z = dense(X, W, b)
    return scores_of(ACTIVATION[activation](Z), rest, activation) if rest else Z


def backpropagate(X: Matrix, y: Vector, net: Net, activation: str) -> tuple[float, Matrix, Net]:
    """`network_gradients` for any number of layers: the cost, and its slopes along X and net."""
    W, b, *rest = net
    Z = dense(X, W, b)
    if rest:  # the later layers are a network too, whose input is A
        A = ACTIVATION[activation](Z)
        cost, dA, d_rest = backpropagate(A, y, rest, activation)
        dZ = ACTIVATION_BACKWARD[activation](Z, dA)
    else:  # the last layer, so Z holds the scores
        cost, dZ, d_rest = cross_entropy(Z, y), cross_entropy_backward(Z, y), []
    dX, dW, db = dense_backward(X, W, b, dZ)
    return cost, dX, [dW, db, *d_rest]


def random_net(widths: list[int], rng: np.random.Generator) -> Net:
    """A dense layer from each width to the next, with smaller weights where it is larger."""
    net = []
    for n, k in pairwise(widths):
        net += [rng.normal(size=(n, k)) / (n + k) ** 0.5, np.zeros(k)]
    return net


def adam_step(part: Array, slope: Array, mean: Array, square: Array, step_size: float) -> None:
    """Update the running means of the slope and of its square, then step. All change in place."""
    mean += 0.1 * (slope - mean)
    square += 0.01 * (slope**2 - square)
    part -= step_size * mean / (np.sqrt(square) + 1e-8)  # 1e-8, so as never to divide by 0


class MLPClassifier(ProbabilisticClassifier):
    """Dense layers with an activation between them, trained by Adam on standardised columns.

    `alpha` is the λ of an L2 penalty on the weights, and `learning_rate_init` is the step size.
    Training stops after `max_iter` epochs, or when the last `n_iter_no_change` have not lowered
    the cost by `tol`. A fit gives `net_`, `n_iter_` and `loss_curve_`, the cost in each epoch.
    """

    rules = {
        "hidden_layer_sizes": layer_widths,
        "activation": one_of(*ACTIVATION),
        "alpha": not_negative,
        "batch_size": at_least(1),
        "learning_rate_init": positive,
        "max_iter": at_least(1),
        "tol": not_negative,
        "n_iter_no_change": at_least(1),
        "seed": optional(at_least(0)),
    }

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
        for _ in self._epochs(X, y):
            pass
        return self

    @checks_training_data
    def staged_fit(self, X: Matrix, y: Vector) -> Iterator[Self]:
        """Train as `fit` does, giving a copy of the model as it stands after each epoch."""
        return map(copy.deepcopy, self._epochs(X, y))

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """The softmax of each row's scores, in the order of `classes_`."""
        return softmax(np.vstack([self._forward(batch) for batch in self._batches(X)]))

    def _epochs(self, X: Matrix, y: Vector) -> Iterator[Self]:
        """Mini-batch descent. `yield` pauses it after each epoch, and hands over the model."""
        self.classes_, y = np.unique(y, return_inverse=True)
        m, rng = len(y), np.random.default_rng(self.seed)
        self._start(X, rng)
        means = [np.zeros(part.shape) for part in self.net_]
        squares = [np.zeros(part.shape) for part in self.net_]
        self.loss_curve_: list[float] = []
        for epoch in progress(self.max_iter, type(self).__name__):
            costs = []
            for batch in self._batches(rng.permutation(m)):
                cost, slopes = self._backward(X[batch], y[batch])
                if not np.isfinite(cost):
                    raise ValueError("Training diverged to infinity. Lower learning_rate_init.")
                costs.append(cost)
                for part, slope, mean, square in zip(self.net_, slopes, means, squares):
                    if part.ndim > 1:  # the penalty is on the weights, and not on the biases
                        slope += self.alpha / m * part
                    adam_step(part, slope, mean, square, self.learning_rate_init)
            self.loss_curve_.append(float(np.mean(costs)))
            self.n_iter_ = epoch + 1
            yield self
            if self._has_settled():
                break
        self._warn_if_poor(y)

    def _batches(self, rows: Array) -> list[Array]:
        return np.array_split(rows, math.ceil(len(rows) / self.batch_size))

    def _start(self, X: Matrix, rng: np.random.Generator) -> None:
        """Note how to scale the input, and draw the starting weights."""
        _, self.mean_, self.scale_ = standardize(X)
        widths = [X.shape[1], *np.ravel(self.hidden_layer_sizes), len(self.classes_)]
        self.net_ = random_net(widths, rng)

    def _forward(self, X: Matrix) -> Matrix:
        """The scores of a batch."""
        return scores_of(apply_scaling(X, self.mean_, self.scale_), self.net_, self.activation)

    def _backward(self, X: Matrix, y: Vector) -> tuple[float, Net]:
        """The cost of a batch, and its slopes along each part of `net_`."""
        inputs = apply_scaling(X, self.mean_, self.scale_)
        cost, _, slopes = backpropagate(inputs, y, self.net_, self.activation)
        return cost, slopes

    def _has_settled(self) -> bool:
        """Whether the latest epochs have failed to beat the best earlier cost by `tol`."""
        curve, wait = self.loss_curve_, self.n_iter_no_change
        tol = self.tol * min(1, self.learning_rate_init / 0.002)  # expect less of very small steps
        return len(curve) > wait and min(curve[-wait:]) > min(curve[:-wait]) - tol

    def _warn_if_poor(self, y: Vector) -> None:
        """Warn if the cost has climbed, is still falling, or is about that of guessing."""
        shares = np.bincount(y) / len(y)
        guessing = -np.mean(np.log(shares[y]))  # the cost of predicting the classes' shares
        cost, lowest = self.loss_curve_[-1], min(self.loss_curve_)
        category: type[Warning] = ConvergenceWarning
        if cost > lowest + guessing / 4:
            category, problem = DivergenceWarning, "diverged. Lower learning_rate_init"
        elif not self._has_settled():
            problem = f"did not converge in {self.max_iter} epochs. Raise max_iter"
        elif cost > 0.95 * guessing:
            problem = "did not converge on anything better than a guess. Change learning_rate_init"
        else:
            return
        message = f"{type(self).__name__}, with a cost of {cost:.3g}, {problem}."
        warnings.warn(message, category, stacklevel=6)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_iter_")  # staged_fit trains only when it is asked for an epoch
