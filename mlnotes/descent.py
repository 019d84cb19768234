"""Gradient descent on the squared-error cost."""

import warnings
from collections.abc import Callable

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects, positive, shuffled_order
from mlnotes.cost import compute_gradient


class DivergenceWarning(RuntimeWarning):
    """The steps overshoot and the cost has stopped falling, so the parameters are not a fit."""


@expects(theta="n", h=positive)
def numerical_gradient(cost: Callable[[Vector], float], theta: Vector, h: float) -> Vector:
    """The slope of any cost along each parameter, measured by a nudge of h to either side."""
    nudges = h * np.eye(len(theta))
    return np.array([(cost(theta + nudge) - cost(theta - nudge)) / (2 * h) for nudge in nudges])


@expects(X="m n", y="m", theta="n", alpha=positive)
def descent_step(X: Matrix, y: Vector, theta: Vector, alpha: float) -> Vector:
    """The parameters after one step downhill: θ − α∇J."""
    return theta - alpha * compute_gradient(X, y, theta)


@expects(X="m n", y="m", theta="n", alpha=positive, batch_size=at_least(1))
def minibatch_epoch(
    X: Matrix, y: Vector, theta: Vector, alpha: float, order: Vector, batch_size: int
) -> Vector:
    """The parameters after one step for each `batch_size` rows of `order`, and any rest."""
    for batch in np.split(shuffled_order(order, len(y)), range(batch_size, len(y), batch_size)):
        theta = descent_step(X[batch], y[batch], theta, alpha)
    return theta


@expects(X="m n", y="m", theta="n", alpha=positive, iters=at_least(0))
def gradient_descent(
    X: Matrix, y: Vector, theta: Vector, alpha: float, iters: int
) -> tuple[Vector, Vector]:
    """The parameters after `iters` steps downhill, and the cost after each step.

    A descent that diverges still returns, so that it can be drawn, with a DivergenceWarning.
    """
    m, theta, costs = len(y), theta.copy(), np.empty(iters)
    errors = X @ theta - y  # serves one step's cost and the next step's gradient
    with np.errstate(over="ignore", invalid="ignore"):
        for k in range(iters):
            theta -= alpha / m * errors.dot(X)
            errors = X.dot(theta) - y
            costs[k] = errors.dot(errors) / (2 * m)
        diverged = iters > 0 and _overshoots(X, y, errors, alpha)
    costs[np.isnan(costs)] = np.inf
    if diverged:
        warnings.warn(
            f"Gradient descent diverged: its steps overshoot, and the cost is {costs[-1]:.3g}. "
            f"Try a smaller alpha than {alpha:g}, or scale the features.",
            DivergenceWarning,
            stacklevel=4,
        )
    return theta, costs


def _overshoots(X: Matrix, y: Vector, errors: Vector, alpha: float) -> bool:
    """Whether the next step would move the predictions by more than rounding, yet gain nothing."""
    move = X @ (alpha / len(y) * (errors @ X))
    size, gain = move @ move, 2 * (errors @ move) - move @ move  # gain: the fall in Σ error²
    return not np.isfinite(gain) or (size > 1e-20 * (y @ y) + 1e-300 and gain <= 1e-9 * size)
