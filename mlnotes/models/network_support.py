"""Housekeeping for the two networks: their settings, when to stop, and the shapes of images.

None of it is part of the learning method, so mlp.py and convnet.py can be read without this file.
"""

import copy
import math
import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import (
    Array,
    Matrix,
    Vector,
    at_least,
    not_negative,
    numbers,
    one_of,
    optional,
    positive,
)
from mlnotes.descent import DivergenceWarning
from mlnotes.models.base import ProbabilisticClassifier, checks_training_data
from mlnotes.models.progress import progress

SMALL_STEP = 0.002  # below this step size, an epoch is expected to gain less in proportion


def layer_widths(name: str, value: Any) -> list[int]:
    """The rule for the width of one hidden layer, or the widths of several."""
    return [at_least(1)(name, width) for width in (value if np.ndim(value) else [value])]


def grid(name: str, value: Any) -> Array:
    """The rule for an image, a filter or a feature map, or for a stack of them."""
    array = numbers(name, value)
    if array.ndim < 2:
        raise ValueError(f"{name} has shape {array.shape}; expected rows and columns.")
    return array


class Network(ProbabilisticClassifier):
    """A classifier whose `_start` prepares a fit, and whose `_epoch` adds to its `loss_curve_`."""

    rules = {
        "hidden_layer_sizes": layer_widths,
        "activation": one_of("relu", "tanh"),
        "alpha": not_negative,
        "batch_size": at_least(1),
        "learning_rate_init": positive,
        "max_iter": at_least(1),
        "tol": not_negative,
        "n_iter_no_change": at_least(1),
        "seed": optional(at_least(0)),
    }

    @checks_training_data
    def staged_fit(self, X: Matrix, y: Vector) -> Iterator[Self]:
        """Train as `fit` does, giving a copy of the model as it stands after each epoch."""
        self.classes_, y = np.unique(y, return_inverse=True)
        self._start(X)
        for _ in self._until_settled(y, stacklevel=4):
            self._epoch(X, y)
            yield copy.deepcopy(self)

    @property
    def n_iter_(self) -> int:
        """The number of epochs so far."""
        return len(self.loss_curve_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "loss_curve_")  # staged_fit trains only when it is asked for an epoch

    def _batches(self, rows: Array) -> list[Array]:
        """The rows, cut into equal batches of `batch_size` at most."""
        return np.array_split(rows, math.ceil(len(rows) / self.batch_size))

    def _until_settled(self, y: Vector, stacklevel: int = 6) -> Iterator[int]:
        """Count the epochs until the cost settles, or to `max_iter`. Then warn of a poor fit."""
        for epoch in progress(self.max_iter, type(self).__name__):
            yield epoch
            if not np.isfinite(self.loss_curve_[-1]):
                self._forget()
                raise ValueError("Training diverged to infinity. Lower learning_rate_init.")
            if self._has_settled():
                break
        self._warn_if_poor(y, stacklevel)

    def _has_settled(self) -> bool:
        """Whether the latest epochs have failed to beat the best earlier cost by `tol`."""
        curve, wait = self.loss_curve_, self.n_iter_no_change
        tol = self.tol * min(1, self.learning_rate_init / SMALL_STEP)
        return len(curve) > wait and min(curve[-wait:]) > min(curve[:-wait]) - tol

    def _warn_if_poor(self, y: Vector, stacklevel: int) -> None:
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
        warnings.warn(message, category, stacklevel=stacklevel)


class TakesImages(Network):
    """A network that is given images. Its methods see rows of pixels, and `image_shape_`."""

    rules = Network.rules | {"n_filters": at_least(1)}

    def _rows(self, X: Any, reset: bool) -> Matrix:
        """Each image as one row of pixels. Their shape is noted if `reset`, or else compared."""
        shape = np.asarray(X).shape[1:]
        if len(shape) == 2:
            if not reset and shape != self.image_shape_:
                raise ValueError(f"The images are {shape}, but the fit had {self.image_shape_}.")
            X = np.reshape(X, (len(X), math.prod(shape)))
        rows = super()._rows(X, reset)
        if reset:
            side = math.isqrt(rows.shape[1])
            self.image_shape_: tuple[int, ...] = shape if len(shape) == 2 else (side, side)
            if math.prod(self.image_shape_) != rows.shape[1] or min(self.image_shape_) < 2:
                raise ValueError(
                    f"X has shape {(len(rows), *shape)}; expected images of 2 × 2 or more, as "
                    "(m, h, w) or, if square, as one row each. For a table use MLPClassifier."
                )
        return rows
