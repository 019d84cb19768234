"""The convolutional network: the same small filters, used all over an image."""

import math
from typing import Any

import numpy as np

from mlnotes.arrays import Array, Matrix, numbers
from mlnotes.models.backprop import Layer, forward, initial_parameters
from mlnotes.models.layers import convolve, flatten, max_pool, pad, relu
from mlnotes.models.network import Network, dense_stack


class ConvNet(Network):
    """3 × 3 filters, 2 × 2 max pooling and ReLU, then dense layers, for grey images.

    X is (m, height, width), or one row of pixels for each square image, on any scale. The other
    settings, and what a fit gives, are those of `Network`.
    """

    def __init__(
        self,
        n_filters: int = 32,
        hidden_layer_sizes: int | tuple[int, ...] = (64,),
        alpha: float = 0.02,
        batch_size: int = 64,
        learning_rate_init: float = 0.01,
        max_iter: int = 200,
        tol: float = 0.003,
        n_iter_no_change: int = 5,
        seed: int | None = 0,
    ) -> None:
        self.n_filters, self.hidden_layer_sizes = n_filters, hidden_layer_sizes
        self.alpha, self.batch_size, self.learning_rate_init = alpha, batch_size, learning_rate_init
        self.max_iter, self.tol, self.n_iter_no_change = max_iter, tol, n_iter_no_change
        self.seed = seed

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
