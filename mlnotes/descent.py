"""Lessons 03 and 04: gradient descent on the squared-error cost."""

import warnings
from collections.abc import Callable

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects, positive, real, shuffled
from mlnotes.cost import compute_cost, compute_gradient, predict


class DivergenceWarning(RuntimeWarning):
    """The steps overshoot and the cost has stopped falling, so the parameters are not a fit."""


@expects(theta="n", h=positive)
def numerical_gradient(cost: Callable[[Vector], float], theta: Vector, h: float) -> Vector:
    """The slope of any cost along each parameter, measured by a nudge of h to either side."""
    slopes = np.zeros(len(theta))
    for j in range(len(theta)):
        nudge = np.zeros(len(theta))
        nudge[j] = h
        slopes[j] = (cost(theta + nudge) - cost(theta - nudge)) / (2 * h)
    return slopes


@expects(X="m n", y="m", theta="n", alpha=positive)
def descent_step(X: Matrix, y: Vector, theta: Vector, alpha: float) -> Vector:
    """The parameters after one step downhill: θ − α∇J."""
    return theta - alpha * compute_gradient(X, y, theta)


@expects(X="m n", y="m", theta="n", alpha=positive, iters=at_least(0))
def gradient_descent(
    X: Matrix, y: Vector, theta: Vector, alpha: float, iters: int
) -> tuple[Vector, Vector]:
    """The parameters after `iters` steps downhill, and the cost after each step.

    A descent that diverges still returns, so that it can be drawn, with a DivergenceWarning.
    """
    costs = np.zeros(iters)
    with np.errstate(over="ignore", invalid="ignore"):  # our warning takes the place of numpy's
        for k in range(iters):
            theta = descent_step(X, y, theta, alpha)
            costs[k] = compute_cost(X, y, theta)
        if iters > 0:
            _warn_if_diverging(X, y, theta, alpha)
    costs[np.isnan(costs)] = np.inf  # a cost too large to hold is nan, "not a number"
    return theta, costs


@expects(costs="k", tolerance=real)
def steps_to_settle(costs: Vector, tolerance: float) -> int:
    """The number of the first step that gains less than `tolerance`, or else of the last step."""
    for k in range(1, len(costs)):
        if costs[k - 1] - costs[k] < tolerance:
            return k + 1  # costs[k] is the cost after step k + 1
    return len(costs)


@expects(x="m", y="m", alpha=positive, iters=at_least(0))
def repaired_descent(x: Vector, y: Vector, alpha: float, iters: int) -> tuple[float, float]:
    """The intercept and the slope after `iters` steps from zero, written out for one feature."""
    theta0, theta1 = 0.0, 0.0
    for _ in range(iters):
        errors = theta0 + theta1 * x - y
        theta0 = theta0 - alpha * errors.mean()
        theta1 = theta1 - alpha * (errors * x).mean()
    return theta0, theta1


@expects(X="m n", y="m", theta="n", alpha=positive, order=("m", shuffled), batch_size=at_least(1))
def minibatch_epoch(
    X: Matrix, y: Vector, theta: Vector, alpha: float, order: Vector, batch_size: int
) -> Vector:
    """The parameters after one step for each `batch_size` rows of `order`, and any rest."""
    for start in range(0, len(y), batch_size):
        rows = order[start : start + batch_size]
        theta = descent_step(X[rows], y[rows], theta, alpha)
    return theta


def _warn_if_diverging(X: Matrix, y: Vector, theta: Vector, alpha: float) -> None:
    """Warn if one more step would still move the predictions, yet not lower the cost.

    `norm` is an array's length as an arrow. A move of under a millionth of y's is only rounding.
    """
    after = descent_step(X, y, theta, alpha)
    movement = np.linalg.norm(predict(X, after) - predict(X, theta))
    has_settled = movement <= 1e-6 * (np.linalg.norm(y) or 1)
    cost = compute_cost(X, y, theta)
    if not (has_settled or compute_cost(X, y, after) < cost):
        warnings.warn(
            "Gradient descent diverged: its steps overshoot, and the cost has stopped falling. "
            f"Try a smaller alpha than {alpha:g}, or scale the features.",
            DivergenceWarning,
            stacklevel=5,  # the line that called gradient_descent
        )
