"""What one prediction costs, and the linear classifier that the losses train."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, expects, real

Loss: TypeAlias = Callable[[Array, Array], Array]  # (y, score) -> the loss of each example


@expects(z="...")
def sigmoid(z: Array) -> Array:
    """1 / (1 + e⁻ᶻ), elementwise."""
    small = np.exp(-np.abs(z))  # cannot overflow; for z < 0 the formula is eᶻ / (1 + eᶻ)
    return np.where(z >= 0, 1, small) / (1 + small)


@expects(scores="...")
def softmax(scores: Array) -> Array:
    """eˢ / Σeˢ along the last axis: each row of scores as probabilities that sum to 1."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))  # the shift stops overflow
    return powers / powers.sum(axis=-1, keepdims=True)


@expects(y="...", score="...")
def margin(y: Array, score: Array) -> Array:
    """y · score, elementwise, for labels of −1 and +1: positive where the sign is right."""
    if (wrong := np.abs(y) != 1).any():
        raise ValueError(
            f"y contains {y[wrong][0]:g}; expected labels of -1 and +1. "
            "For labels of 0 and 1, pass 2 * y - 1."
        )
    return y * score


@expects(y="...", score="...")
def squared_loss(y: Array, score: Array) -> Array:
    """(y − score)², elementwise, for any real y."""
    return (y - score) ** 2


def logistic_loss(y: Array, score: Array) -> Array:
    """log(1 + exp(−y · score)), elementwise, for labels of −1 and +1."""
    return np.logaddexp(0, -margin(y, score))  # log(e⁰ + e^−margin), safe from overflow


def hinge_loss(y: Array, score: Array) -> Array:
    """max(0, 1 − y · score), elementwise, for labels of −1 and +1."""
    return np.maximum(0, 1 - margin(y, score))


@expects(score="...", threshold=real)
def classify(score: Array, threshold: float = 0.0) -> Array:
    """+1 where the score is at or above the threshold, otherwise −1."""
    return np.where(score >= threshold, 1, -1)


@expects(X="m n", y="m", theta="n")
def total_loss(loss: Loss, X: Matrix, y: Vector, theta: Vector) -> float:
    """The sum over the examples of loss(y, θ · x)."""
    return float(np.sum(loss(y, X @ theta)))
