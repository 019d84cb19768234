"""Gradient descent on the squared-error cost."""

import warnings
from collections.abc import Callable

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects, positive, shuffled_order
from mlnotes.cost import compute_cost, compute_gradient


class DivergenceWarning(RuntimeWarning):
    """The cost went up, so the parameters are not a fit."""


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
    m, start = len(y), compute_cost(X, y, theta)
    theta, costs = theta.copy(), np.empty(iters)
    errors = X @ theta - y  # serves one step's cost and the next step's gradient
    with np.errstate(over="ignore", invalid="ignore"):
        for k in range(iters):
            theta -= alpha / m * (errors @ X)
            errors = X @ theta - y
            costs[k] = errors @ errors / (2 * m)
    costs[np.isnan(costs)] = np.inf
    rounding = 1e-20 * (y @ y) / m
    if iters and costs[-1] > min(start, costs.min()) * (1 + 1e-9) + rounding:
        warnings.warn(
            f"Gradient descent diverged: the cost is rising, and has reached {costs[-1]:.3g}. "
            f"Try a smaller alpha than {alpha:g}, or scale the features.",
            DivergenceWarning,
            stacklevel=3,
        )
    return theta, costs
