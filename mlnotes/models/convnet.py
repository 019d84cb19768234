"""Lesson 21: convolution and pooling, forwards and backwards, and a classifier made of them.

The lesson's functions take one image, (h, w), and one filter, (p, q). Those that the class calls
take stacks too: m images are (h, w, m), k filters are (p, q, k), and their feature maps are (rows,
columns, k, m). So `shape[:2]` is the rows and columns, and `shape[2:]` is the stack, if any.
"""

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mlnotes.arrays import Array, Matrix, Vector, expects
from mlnotes.models.base import checks_new_rows
from mlnotes.models.mlp import MLPClassifier, Net, backpropagate, relu, relu_backward, scores_of
from mlnotes.models.network_support import TakesImages, grid
from mlnotes.scaling import standardize


def flat(patch: Array) -> Array:
    """A patch's numbers in reading order: (p, q) becomes (pq,), and (p, q, m) becomes (pq, m)."""
    return patch.reshape((-1,) + patch.shape[2:])


@expects(image=grid, F=grid)
def convolve_image(image: Array, F: Array) -> Array:
    """The feature map: at each place, the sum of the patch times the filter."""
    (h, w), (p, q) = image.shape[:2], F.shape[:2]
    result = np.zeros((h - p + 1, w - q + 1) + F.shape[2:] + image.shape[2:])
    for i in range(h - p + 1):
        for j in range(w - q + 1):
            result[i, j] = flat(F).T @ flat(image[i : i + p, j : j + q])
    return result


@expects(image=grid, F=grid, grad=grid)
def filter_gradient(image: Array, F: Array, grad: Array) -> Array:
    """The slopes along F: the sum, over the places, of the patch times its slope."""
    (p, q), (rows, columns) = F.shape[:2], grad.shape[:2]
    slopes = np.zeros(F.shape)
    for i in range(rows):
        for j in range(columns):
            # np.dot is * for one slope. For a stack it is @, which adds over the m images.
            slopes += np.dot(image[i : i + p, j : j + q], grad[i, j].T)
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
    h, w = image.shape[:2]
    result = np.zeros((h // 2, w // 2) + image.shape[2:])
    for i in range(h // 2):
        for j in range(w // 2):
            result[i, j] = flat(image[2 * i : 2 * i + 2, 2 * j : 2 * j + 2]).max(axis=0)
    return result


@expects(image=grid, grad=grid)
def pool_image_backward(image: Array, grad: Array) -> Array:
    """The slopes along image: each square's goes to its winner, the first of its largest values."""
    (h, w), (rows, columns) = image.shape[:2], grad.shape[:2]
    maps = image.reshape(h, w, -1)  # all the maps along one axis, even if there is only one
    slopes, each_map = np.zeros(maps.shape), np.arange(maps.shape[2])
    for i in range(rows):
        for j in range(columns):
            square = maps[2 * i : 2 * i + 2, 2 * j : 2 * j + 2]
            down, across = divmod(flat(square).argmax(axis=0), 2)  # a winner for each map
            slopes[2 * i + down, 2 * j + across, each_map] = grad[i, j].ravel()
    return slopes.reshape(image.shape)


class ConvNet(TakesImages, MLPClassifier):
    """Filters of 3 × 3, max pooling and a ReLU, in front of MLPClassifier's dense layers.

    X holds grey images on any scale: (m, h, w), or one row of pixels each if they are square.
    `fit`, `predict_proba` and the settings are those of MLPClassifier.
    """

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

    def _make_net(self, X: Matrix) -> None:
        _, self.mean_, self.scale_ = standardize(X.reshape(-1, 1))  # one scale for all the pixels
        h, w = self.image_shape_
        filters = self.rng_.normal(size=(3, 3, self.n_filters)) / 10  # small, to start with
        self.net_ = [filters] + self._dense_layers((h // 2) * (w // 2) * self.n_filters)

    def _stack(self, X: Matrix) -> Array:
        """Rows of pixels as a stack of standardised images, each padded with a frame of zeros."""
        h, w = self.image_shape_
        images = ((X - self.mean_) / self.scale_).T.reshape(h, w, len(X))
        return np.pad(images, [(1, 1), (1, 1), (0, 0)])

    def _forward(self, X: Matrix) -> Matrix:
        filters, layers = self.net_[0], self.net_[1:]
        pooled = pool_image(convolve_image(self._stack(X), filters))
        rows = relu(pooled).reshape(-1, len(X)).T  # a row for each image
        return scores_of(rows, layers, self.activation)

    def _backward(self, X: Matrix, y: Vector) -> tuple[float, Net]:
        filters, layers = self.net_[0], self.net_[1:]
        images = self._stack(X)
        maps = convolve_image(images, filters)
        pooled = pool_image(maps)
        rows = relu(pooled).reshape(-1, len(X)).T
        cost, d_rows, d_layers = backpropagate(rows, y, layers, self.activation)
        d_pooled = relu_backward(pooled, d_rows.T.reshape(pooled.shape))
        d_maps = pool_image_backward(maps, d_pooled)
        return cost, [filter_gradient(images, filters, d_maps)] + d_layers

    @property
    def filters_(self) -> Array:
        """The learnt filters, to look at: (n_filters, 3, 3)."""
        check_is_fitted(self)
        return self.net_[0].transpose(2, 0, 1)  # the axes in a new order, with axis 2 first

    @checks_new_rows
    def feature_maps(self, X: Matrix) -> Array:
        """Each image's feature maps after a ReLU, to look at: (m, n_filters, h, w)."""
        return relu(convolve_image(self._stack(X), self.net_[0])).transpose(3, 2, 0, 1)
