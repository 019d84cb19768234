"""The steps that networks are made of, each with its derivative right under it.

A forward step takes its input, then its parameters. The backward step takes the same and `grad`,
the slope of the loss along each output, and gives the slope along the input, then along each
parameter. Images are (m, height, width, channels).
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mlnotes.arrays import Array, Matrix, Vector, expects
from mlnotes.models.logistic import softmax


@expects(X="m n", W="n k", b="k")
def dense(X: Matrix, W: Matrix, b: Vector) -> Matrix:
    """k linear models side by side: XW + b."""
    return X @ W + b


@expects(X="m n", W="n k", b="k", grad="m k")
def dense_backward(X: Matrix, W: Matrix, b: Vector, grad: Matrix) -> tuple[Matrix, Matrix, Vector]:
    """The slopes along X, W and b."""
    return grad @ W.T, X.T @ grad, grad.sum(axis=0)


@expects(Z="...")
def relu(Z: Array) -> Array:
    """max(0, z), elementwise."""
    return np.maximum(Z, 0)


@expects(Z="...", grad="...")
def relu_backward(Z: Array, grad: Array) -> Array:
    """The slope passes where z is positive, and nowhere else."""
    return grad * (Z > 0)


@expects(Z="...")
def tanh(Z: Array) -> Array:
    """A smooth step from −1 to 1, elementwise."""
    return np.tanh(Z)


@expects(Z="...", grad="...")
def tanh_backward(Z: Array, grad: Array) -> Array:
    """The slope shrinks by 1 − tanh²."""
    return grad * (1 - np.tanh(Z) ** 2)


def pad(images: Array) -> Array:
    """The images in a frame of zeros, so that a 3 × 3 filter can sit on every pixel."""
    return np.pad(images, [(0, 0), (1, 1), (1, 1), (0, 0)])


def pad_backward(images: Array, grad: Array) -> Array:
    """The slopes inside the frame."""
    return grad[:, 1:-1, 1:-1]


@expects(images="m h w c", filters="p q c k", b="k")
def convolve(images: Array, filters: Array, b: Vector) -> Array:
    """Each of k filters slid, unflipped, over each image: (m, h − p + 1, w − q + 1, k)."""
    return np.tensordot(_patches(images, filters), filters, axes=3) + b


@expects(images="m h w c", filters="p q c k", b="k", grad="m rows columns k")
def convolve_backward(
    images: Array, filters: Array, b: Vector, grad: Array
) -> tuple[Array, Array, Vector]:
    """The slopes along the images, the filters and b: each sums over every place it was used."""
    _, rows, columns, _ = grad.shape
    d_filters = np.tensordot(_patches(images, filters), grad, axes=((0, 1, 2), (0, 1, 2)))
    d_patches = np.tensordot(grad, filters, axes=(3, 3))
    d_images = np.zeros_like(images)
    for i, j in np.ndindex(filters.shape[:2]):
        d_images[:, i : i + rows, j : j + columns] += d_patches[:, :, :, i, j]
    return d_images, d_filters, grad.sum(axis=(0, 1, 2))


@expects(images="m h w c")
def max_pool(images: Array) -> Array:
    """The largest value in each 2 × 2 square. An odd last row or column is left out."""
    a, b, c, d = _corners(images)
    return np.maximum(np.maximum(a, b), np.maximum(c, d))


@expects(images="m h w c", grad="m rows columns c")
def max_pool_backward(images: Array, grad: Array) -> Array:
    """Each square's slope goes to its largest value: the first, if several tie."""
    largest, d_images = max_pool(images), np.zeros_like(images)
    unclaimed = np.ones(grad.shape, dtype=bool)
    for corner, d_corner in zip(_corners(images), _corners(d_images)):
        wins = unclaimed & (corner == largest)
        np.multiply(grad, wins, out=d_corner)
        unclaimed ^= wins
    return d_images


def flatten(images: Array) -> Matrix:
    """Each image as one row."""
    return images.reshape(len(images), -1)


def flatten_backward(images: Array, grad: Matrix) -> Array:
    """Each row of slopes as an image again."""
    return grad.reshape(images.shape)


@expects(scores="m k")
def cross_entropy(scores: Matrix, y: Vector) -> float:
    """The mean of −log softmax(scores) at the right class, for labels 0, 1, 2…"""
    shifted = scores - scores.max(axis=1, keepdims=True)  # the same loss, and exp cannot overflow
    return float(np.mean(np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y]))


@expects(scores="m k")
def cross_entropy_backward(scores: Matrix, y: Vector) -> Matrix:
    """The slope along each score: (its probability, less 1 at the right class) / m."""
    grad = softmax(scores)
    grad[np.arange(len(y)), y] -= 1
    return grad / len(y)


def _patches(images: Array, filters: Array) -> Array:
    """What lies under a filter at each place: (m, rows, columns, p, q, c)."""
    windows = sliding_window_view(images, filters.shape[:2], axis=(1, 2))
    return windows.transpose(0, 1, 2, 4, 5, 3)


def _corners(images: Array) -> list[Array]:
    """Views of every square's top left, top right, bottom left and bottom right."""
    h, w = images.shape[1] // 2 * 2, images.shape[2] // 2 * 2
    return [images[:, i:h:2, j:w:2] for i in (0, 1) for j in (0, 1)]
