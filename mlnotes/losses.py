"""Lessons 08 and 12: what one prediction costs, and how scores become labels or probabilities."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, expects, real, signs
from mlnotes.least_squares import normal_equation

Loss: TypeAlias = Callable[[Array, Array], Array]  # (y, score) -> the loss of each example


@expects(score="...", threshold=real)
def classify(score: Array, threshold: float = 0.0) -> Array:
    """+1 where the score is at or above the threshold, otherwise −1."""
    return np.where(score >= threshold, 1, -1)


@expects(y=("...", signs), score="...")
def margin(y: Array, score: Array) -> Array:
    """y · score, elementwise, for labels of −1 and +1: positive where the sign is right."""
    return y * score


@expects(y="...", score="...")
def squared_loss(y: Array, score: Array) -> Array:
    """(y − score)², elementwise, for any real y."""
    return (y - score) ** 2


@expects(y=("...", signs), score="...")
def hinge_loss(y: Array, score: Array) -> Array:
    """max(0, 1 − y · score), elementwise, for labels of −1 and +1."""
    return np.maximum(0, 1 - margin(y, score))


@expects(y=("...", signs), score="...")
def logistic_loss(y: Array, score: Array) -> Array:
    """log(1 + exp(−y · score)), elementwise, for labels of −1 and +1."""
    return np.logaddexp(0, -margin(y, score))  # log(e⁰ + e^−margin), safe from overflow


@expects(X="m n", y="m", theta="n")
def total_loss(loss: Loss, X: Matrix, y: Vector, theta: Vector) -> float:
    """The sum over the examples of loss(y, θ · x)."""
    return float(np.sum(loss(y, X @ theta)))


@expects(X="m n", y="m")
def minimize_loss(loss: Loss, X: Matrix, y: Vector) -> Vector:
    """The θ of least total loss, found by Newton's method, with no step size to choose.

    The nudge that measures the slopes starts wide, which rounds off a corner such as the hinge's,
    and then shrinks. Where a line parts the classes perfectly, the logistic loss has no minimum,
    and the result is one such line.
    """
    theta = np.zeros(X.shape[1])
    for h in np.geomspace(1, 1e-3, 30):
        step = _newton_step(loss, X, y, theta, h)
        before = np.sum(loss(y, X @ theta))
        for fraction in 0.5 ** np.arange(30):  # halve the step until it does no harm
            if np.sum(loss(y, X @ (theta - fraction * step))) <= before:
                theta = theta - fraction * step
                break
    return theta


def _newton_step(loss: Loss, X: Matrix, y: Vector, theta: Vector, h: float) -> Vector:
    """The step to the minimum, if each example's loss were a parabola in its score.

    A sum of parabolas is a squared error, so the normal equation finds its minimum.
    """
    below, here, above = (loss(y, X @ theta + nudge) for nudge in (-h, 0, h))
    slopes = (above - below) / (2 * h)
    curvatures = abs(above - 2 * here + below) / h**2 + 1e-6  # a flat parabola has no minimum
    weights = np.sqrt(curvatures)
    return normal_equation(X * weights[:, None], slopes / weights)


@expects(z="...")
def sigmoid(z: Array) -> Array:
    """1 / (1 + e⁻ᶻ), elementwise."""
    with np.errstate(over="ignore"):  # e⁻ᶻ may overflow to infinity, which rightly gives 0
        return 1 / (1 + np.exp(-z))


@expects(scores="...")
def softmax(scores: Array) -> Array:
    """eˢ / Σeˢ along the last axis: each row of scores as probabilities that sum to 1."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))  # the shift stops overflow
    return powers / powers.sum(axis=-1, keepdims=True)
