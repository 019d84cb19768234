"""How a neural network is trained, whatever its layers are."""

import copy
import math
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Self

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, at_least, not_negative, positive
from mlnotes.descent import DivergenceWarning
from mlnotes.models.backprop import Adam, Layer, backpropagate, forward, initial_parameters
from mlnotes.models.layers import dense, relu, tanh
from mlnotes.models.logistic import softmax
from mlnotes.models.old_base import ConvergenceWarning, ProbabilisticClassifier, one_of
from mlnotes.models.progress import progress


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

    `alpha` is the L2 penalty on the weights. Training ends after `max_iter` epochs, or when
    `n_iter_no_change` of them have not lowered the loss by `tol`. A fit gives `layers_`,
    `n_iter_` and `loss_curve_`, each epoch's mean cross-entropy.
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
        "n_iter_no_change": at_least(1),
    }
    alpha: float
    batch_size: int
    learning_rate_init: float
    max_iter: int
    tol: float
    n_iter_no_change: int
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
        inputs, curve, wait = self._inputs(X), self.loss_curve_, self.n_iter_no_change
        parameters = [parameter for layer in self.layers_ for parameter in layer.parameters]
        adam = Adam(parameters, self.learning_rate_init)
        tol = self.tol * min(1, adam.rate / 0.005)  # so that tiny steps do not pass for arrival
        for epoch in progress(self.max_iter, type(self).__name__):
            batches = np.array_split(rng.permutation(len(y)), math.ceil(len(y) / self.batch_size))
            curve.append(sum(self._step(adam, inputs[b], y[b]) * len(b) for b in batches) / len(y))
            self.n_iter_ = epoch + 1
            yield
            settled = epoch >= wait and min(curve[-wait:]) > min(curve[:-wait]) - tol
            if settled:
                break
        self._judge(y, settled)

    def _step(self, adam: Adam, inputs: Array, y: Vector) -> float:
        """Take one step on this batch, and give its loss before the step."""
        try:
            with np.errstate(over="raise", invalid="raise"):
                loss, gradients = backpropagate(self.layers_, inputs, y)
                for weights, slope in zip(adam.parameters[::2], gradients[::2]):  # not the biases
                    slope += self.alpha / self.batch_size * weights
                adam.step(gradients)
        except FloatingPointError:
            raise ValueError("Training diverged to infinity. Lower learning_rate_init.") from None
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
