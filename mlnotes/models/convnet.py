"""Lesson 21: convolution and pooling, forwards and backwards, and a classifier made of them.

The lesson's functions take one image, (h, w), and one filter, (p, q). Those that the class calls
take stacks too: m images are (h, w, m), k filters are (p, q, k), and their feature maps are (rows,
columns, m, k). The loops stay the same, and each place serves the whole stack at once.
"""

import math
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mlnotes.arrays import Array, Matrix, Vector, at_least, expects, numbers
from mlnotes.models.base import checks_new_rows
from mlnotes.models.mlp import (
    MLPClassifier,
    Net,
    backpropagate,
    random_net,
    relu,
    relu_backward,
    scores_of,
)
from mlnotes.scaling import standardize


def grid(name: str, value: Any) -> Array:
    """The rule for an image, a filter or a feature map, or for a stack of them."""
    array = numbers(name, value)
    if array.ndim < 2:
        raise ValueError(f"{name} has shape {array.shape}; expected rows and columns.")
    return array


@expects(image=grid, F=grid)
def convolve_image(image: Array, F: Array) -> Array:
    """The feature map: at each place, the sum of the patch times the filter."""
    (h, w, *m), (p, q, *k) = image.shape, F.shape
    result = np.zeros((h - p + 1, w - q + 1, *m, *k))
    for i in range(h - p + 1):
        for j in range(w - q + 1):
            patch = image[i : i + p, j : j + q]
            result[i, j] = np.tensordot(patch, F, axes=([0, 1], [0, 1]))  # the sum of patch × F
    return result


@expects(image=grid, F=grid, grad=grid)
def filter_gradient(image: Array, F: Array, grad: Array) -> Array:
    """The slopes along F: the sum, over the places, of the patch times its slope."""
    (p, q), (rows, columns) = F.shape[:2], grad.shape[:2]
    slopes = np.zeros(F.shape)
    for i in range(rows):
        for j in range(columns):
            slopes += np.dot(image[i : i + p, j : j + q], grad[i, j])  # summed over the m images
    return slopes


@expects(image="h w", F="p q", grad="rows columns")
def image_gradient(image: Matrix, F: Matrix, grad: Matrix) -> Matrix:
    """The slopes along one image: each place stamps the filter, times its slope, on its patch."""
    (p, q), (rows, columns) = F.shape, grad.shape
    slopes = np.zeros(image.shape)
    for i in range(rows):
        for j in range(columns):
            slopes[i : i + p, j : j + q] += grad[i, j] * F
    return slopes


@expects(image=grid)
def pool_image(image: Array) -> Array:
    """The largest value in each 2 × 2 square. An odd last row or column is left out."""
    h, w, *stack = image.shape
    result = np.zeros((h // 2, w // 2, *stack))
    for i in range(h // 2):
        for j in range(w // 2):
            result[i, j] = image[2 * i : 2 * i + 2, 2 * j : 2 * j + 2].max(axis=(0, 1))
    return result


@expects(image=grid, grad=grid)
def pool_image_backward(image: Array, grad: Array) -> Array:
    """The slopes along image: each square's goes to its winner, the first of its largest values."""
    rows, columns, *stack = grad.shape
    each_map = np.indices(stack)  # the image and filter number of each map; empty for a single map
    slopes = np.zeros(image.shape)
    for i in range(rows):
        for j in range(columns):
            square = image[2 * i : 2 * i + 2, 2 * j : 2 * j + 2]
            down, across = divmod(square.reshape(4, *stack).argmax(axis=0), 2)
            slopes[2 * i + down, 2 * j + across, *each_map] = grad[i, j]
    return slopes


class ConvNet(MLPClassifier):
    """Filters of 3 × 3, max pooling and a ReLU, in front of MLPClassifier's dense layers.

    X holds grey images on any scale: (m, h, w), or one row of pixels each if they are square.
    A ReLU after pooling gives the same result as one before, from a quarter of the numbers.
    The training and its settings are those of MLPClassifier.
    """

    rules = MLPClassifier.rules | {"n_filters": at_least(1)}
    activation = "relu"

    def __init__(
        self,
        n_filters: int = 32,
        hidden_layer_sizes: int | tuple[int, ...] = (64,),
        alpha: float = 0.1,
        batch_size: int = 64,
        learning_rate_init: float = 0.002,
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
        check_is_fitted(self)
        return self.net_[0].transpose(2, 0, 1)

    @checks_new_rows
    def feature_maps(self, X: Matrix) -> Array:
        """Each image's feature maps, after a ReLU: (m, n_filters, h, w)."""
        return relu(convolve_image(self._stack(X), self.net_[0])).transpose(2, 3, 0, 1)

    def _start(self, X: Matrix, rng: np.random.Generator) -> None:
        _, self.mean_, self.scale_ = standardize(X.reshape(-1, 1))  # one scale for all the pixels
        h, w = self.image_shape_
        pooled = (h // 2) * (w // 2) * self.n_filters
        widths = [pooled, *np.ravel(self.hidden_layer_sizes), len(self.classes_)]
        self.net_ = [rng.normal(size=(3, 3, self.n_filters)) / 10, *random_net(widths, rng)]

    def _forward(self, X: Matrix) -> Matrix:
        filters, *layers = self.net_
        pooled = pool_image(convolve_image(self._stack(X), filters))
        return scores_of(relu(as_rows(pooled)), layers, self.activation)

    def _backward(self, X: Matrix, y: Vector) -> tuple[float, Net]:
        filters, *layers = self.net_
        images = self._stack(X)
        maps = convolve_image(images, filters)
        pooled = pool_image(maps)
        rows = as_rows(pooled)
        cost, d_active, d_layers = backpropagate(relu(rows), y, layers, self.activation)
        d_pooled = as_maps(relu_backward(rows, d_active), pooled.shape)
        d_maps = pool_image_backward(maps, d_pooled)
        return cost, [filter_gradient(images, filters, d_maps), *d_layers]

    def _stack(self, X: Matrix) -> Array:
        """Rows of pixels as a stack of standardised images, each padded with a frame of zeros."""
        images = ((X - self.mean_) / self.scale_).T.reshape(*self.image_shape_, len(X))
        return np.pad(images, [(1, 1), (1, 1), (0, 0)])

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


def as_rows(maps: Array) -> Matrix:
    """A stack of feature maps, (h, w, m, k), as one row for each of the m images."""
    h, w, m, k = maps.shape
    return maps.transpose(2, 0, 1, 3).reshape(m, h * w * k)


def as_maps(rows: Matrix, shape: tuple[int, ...]) -> Array:
    """The reverse of `as_rows`: a stack of feature maps of this shape."""
    h, w, m, k = shape
    return rows.reshape(m, h, w, k).transpose(1, 2, 0, 3)
