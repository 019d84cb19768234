"""What one prediction costs, and the linear classifier that the losses train."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, expects, real
from mlnotes.least_squares import normal_equation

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


@expects(X="m n", y="m")
def minimize_loss(loss: Loss, X: Matrix, y: Vector) -> Vector:
    """The θ with the least sum of loss(y, θ · x), found with no step size to choose.

    Each round measures every example's slope and bend by nudging its score, and steps towards
    the bottom of the bowl that they describe (Newton's method). The nudge starts wide, which
    rounds off a corner such as the hinge's, and then shrinks. Where a line parts the classes
    perfectly, the logistic loss has no minimum, and the result is one such line.
    """
    theta = np.zeros(X.shape[1])
    for h in np.geomspace(1, 1e-3, 30):
        below, here, above = (loss(y, X @ theta + nudge) for nudge in (-h, 0, h))
        slopes = (above - below) / (2 * h)
        weights = np.sqrt(abs(above - 2 * here + below) / h**2 + 1e-6)  # never quite flat
        step = normal_equation(X * weights[:, None], slopes / weights)
        for fraction in 0.5 ** np.arange(30):  # the longest part of the step that does no harm
            if loss(y, X @ (theta - fraction * step)).sum() <= here.sum():
                theta = theta - fraction * step
                break
    return theta
