"""Two neural networks, which differ only in their stack of layers and how rows are fed to it."""

import copy
import math
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Self

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, at_least, not_negative, numbers, positive
from mlnotes.descent import DivergenceWarning
from mlnotes.models.backprop import Adam, Layer, backpropagate, forward, initial_parameters
from mlnotes.models.base import ConvergenceWarning, ProbabilisticClassifier, one_of
from mlnotes.models.layers import convolve, dense, flatten, max_pool, pad, relu, tanh
from mlnotes.models.logistic import softmax
from mlnotes.models.progress import progress
from mlnotes.scaling import standardize

PATIENCE = 5  # epochs in a row that may fail to lower the loss by `tol`


def layer_sizes(name: str, value: Any) -> list[int]:
    """The rule for one width, or a sequence of them."""
    return [at_least(1)(name, size) for size in (value if np.ndim(value) else [value])]


def dense_stack(sizes: list[int], activation: str, rng: np.random.Generator) -> list[Layer]:
    """Dense layers from each of these widths to the next, with the activation between them."""
    stack = []
    for shape in pairwise(sizes):
        stack.append(Layer(dense, *initial_parameters(shape, rng)))
        stack.append(Layer({"relu": relu, "tanh": tanh}[activation]))
    return stack[:-1]


class Network(ProbabilisticClassifier):
    """A stack of layers, trained by Adam on the cross-entropy, a shuffled batch at a time.

    `alpha` is the L2 penalty on the weights. Training ends after `max_iter` epochs, or when the
    loss has stopped falling by `tol`. A fit gives `layers_`, `loss_curve_` and `n_iter_`.
    """

    _rules = {
        "hidden_layer_sizes": layer_sizes,
        "activation": one_of("relu", "tanh"),
        "n_filters": at_least(1),
        "alpha": not_negative,
        "batch_size": at_least(1),
        "learning_rate_init": positive,
        "max_iter": at_least(1),
        "tol": not_negative,
    }
    alpha: float
    batch_size: int
    learning_rate_init: float
    max_iter: int
    tol: float
    seed: int | None

    def _build(self, X: Matrix, rng: np.random.Generator) -> list[Layer]:
        """The untrained stack. Also notes how the inputs are to be scaled."""
        raise NotImplementedError

    def _inputs(self, X: Matrix) -> Array:
        """Rows as the first layer wants them."""
        raise NotImplementedError

    def _fit(self, X: Matrix, y: Vector) -> None:
        for _ in self._epochs(X, y):
            pass

    def staged_fit(self, X: Any, y: Any) -> Iterator[Self]:
        """Fit as `fit` does, giving a copy of the network as it stands after each epoch."""
        rows, labels = self._start(X, y)
        for _ in self._epochs(rows, labels):
            yield copy.deepcopy(self._finish(X, rows))

    def _epochs(self, X: Matrix, y: Vector) -> Iterator[None]:
        rng = np.random.default_rng(self.seed)
        self.layers_ = self._build(X, rng)
        self.loss_curve_: list[float] = []
        inputs, curve = self._inputs(X), self.loss_curve_
        parameters = [parameter for layer in self.layers_ for parameter in layer.parameters]
        adam = Adam(parameters, self.learning_rate_init)
        tol = self.tol * min(1, adam.rate / 0.005)  # so that tiny steps do not pass for arrival
        for epoch in progress(self.max_iter, type(self).__name__):
            batches = np.array_split(rng.permutation(len(y)), math.ceil(len(y) / self.batch_size))
            curve.append(sum(self._step(adam, inputs[b], y[b]) * len(b) for b in batches) / len(y))
            self.n_iter_ = epoch + 1
            yield
            settled = epoch >= PATIENCE and min(curve[-PATIENCE:]) > min(curve[:-PATIENCE]) - tol
            if settled:
                break
        self._judge(y, settled)

    def _step(self, adam: Adam, inputs: Array, y: Vector) -> float:
        """Take one step on this batch, and give its loss before the step."""
        try:
            with np.errstate(over="raise", invalid="raise"):
                loss, gradients = backpropagate(self.layers_, inputs, y)
                for weights, slope in zip(adam.parameters[::2], gradients[::2]):  # not the biases
                    slope += self.alpha / len(y) * weights
                adam.step(gradients)
        except FloatingPointError:
            raise ValueError(
                "Training diverged and overflowed. Lower learning_rate_init."
            ) from None
        return loss

    def _judge(self, y: Vector, settled: bool) -> None:
        """Warn if the loss ended high, flat at the level of a guess, or still falling."""
        shares = np.bincount(y) / len(y)
        guess, loss = -shares @ np.log(shares), self.loss_curve_[-1]
        category: type[Warning] = ConvergenceWarning
        if loss > min(self.loss_curve_) + guess / 4 or (settled and loss > 2 * guess):
            category, news = DivergenceWarning, "diverged. Lower learning_rate_init"
        elif not settled:
            news = f"did not converge in {self.max_iter} epochs. Raise max_iter"
        elif loss > 0.95 * guess:
            news = "did not converge on anything better than a guess. Change learning_rate_init"
        else:
            return
        message = f"{type(self).__name__}, with a loss of {loss:.3g}, {news}."
        warnings.warn(message, category, stacklevel=5)

    def predict_proba(self, X: Any) -> Matrix:
        """The softmax of the last layer's scores, in the order of `classes_`."""
        X = self._checked(X)
        batches = np.array_split(X, math.ceil(len(X) / self.batch_size))
        return softmax(np.vstack([forward(self.layers_, self._inputs(b))[-1] for b in batches]))


class MLPClassifier(Network):
    """Dense layers with an activation between them. It standardises each column itself.

    The other settings, and what a fit gives, are those of `Network`.
    """

    def __init__(
        self,
        hidden_layer_sizes: int | tuple[int, ...] = (100,),
        activation: str = "relu",
        alpha: float = 0.1,
        batch_size: int = 200,
        learning_rate_init: float = 0.01,
        max_iter: int = 200,
        tol: float = 0.003,
        seed: int | None = 0,
    ) -> None:
        self.hidden_layer_sizes, self.activation = hidden_layer_sizes, activation
        self.alpha, self.batch_size, self.learning_rate_init = alpha, batch_size, learning_rate_init
        self.max_iter, self.tol, self.seed = max_iter, tol, seed

    def _build(self, X: Matrix, rng: np.random.Generator) -> list[Layer]:
        _, self.mean_, self.scale_ = standardize(X)
        sizes = [X.shape[1], *np.ravel(self.hidden_layer_sizes), len(self.classes_)]
        return dense_stack(sizes, self.activation, rng)

    def _inputs(self, X: Matrix) -> Matrix:
        return (X - self.mean_) / self.scale_


class ConvNet(Network):
    """3 × 3 filters, 2 × 2 max pooling and ReLU, then dense layers, for grey images.

    X is (m, height, width), or one row of pixels for each square image, on any scale. The other
    settings, and what a fit gives, are those of `Network`.
    """

    def __init__(
        self,
        n_filters: int = 16,
        hidden_layer_sizes: int | tuple[int, ...] = (64,),
        alpha: float = 1e-4,
        batch_size: int = 64,
        learning_rate_init: float = 0.005,
        max_iter: int = 200,
        tol: float = 0.003,
        seed: int | None = 0,
    ) -> None:
        self.n_filters, self.hidden_layer_sizes = n_filters, hidden_layer_sizes
        self.alpha, self.batch_size, self.learning_rate_init = alpha, batch_size, learning_rate_init
        self.max_iter, self.tol, self.seed = max_iter, tol, seed

    @property
    def filters_(self) -> Array:
        """The learnt filters: (n_filters, 3, 3)."""
        self._require_fit()
        return self.layers_[1].parameters[0][:, :, 0].transpose(2, 0, 1)

    def feature_maps(self, X: Any) -> Array:
        """Where each filter fires on each image, before pooling: (m, n_filters, height, width)."""
        images = self._inputs(self._checked(X))
        return relu(forward(self.layers_[:2], images)[-1]).transpose(0, 3, 1, 2)

    def _rows(self, X: Any) -> Matrix:
        X = numbers("X", X)
        if X.ndim not in (2, 3):
            raise ValueError(f"X has shape {X.shape}; expected (m, height, width) or (m, pixels).")
        shape = X.shape[1:] if X.ndim == 3 else (math.isqrt(X.shape[1]),) * 2
        if not hasattr(self, "image_shape_"):  # these are the training images
            if math.prod(shape) != X[0].size or min(shape) < 2:
                raise ValueError(
                    f"X has shape {X.shape}; expected images of 2 × 2 or more, as (m, height, "
                    "width) or, if square, as one row each. For a table use MLPClassifier."
                )
            self.image_shape_ = shape
        elif X.ndim == 3 and shape != self.image_shape_:
            raise ValueError(f"The images are {shape}, but the fit had {self.image_shape_}.")
        return flatten(X)

    def _build(self, X: Matrix, rng: np.random.Generator) -> list[Layer]:
        self.mean_, self.scale_ = X.mean(), X.std() or 1  # the same for all: filters move about
        pooled = math.prod(side // 2 for side in self.image_shape_) * self.n_filters
        sizes = [pooled, *np.ravel(self.hidden_layer_sizes), len(self.classes_)]
        return [
            Layer(pad),
            Layer(convolve, *initial_parameters((3, 3, 1, self.n_filters), rng)),
            Layer(max_pool),
            Layer(relu),  # the same result as before pooling, for a quarter of the work
            Layer(flatten),
            *dense_stack(sizes, "relu", rng),
        ]

    def _inputs(self, X: Matrix) -> Array:
        return ((X - self.mean_) / self.scale_).reshape(-1, *self.image_shape_, 1)
