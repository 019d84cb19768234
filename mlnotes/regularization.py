"""Lesson 10: penalties on large parameters. θ₀ is the intercept, and no penalty counts it."""

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, expects, not_negative, positive
from mlnotes.cost import compute_cost, compute_gradient
from mlnotes.descent import descent_step
from mlnotes.scaling import column_sizes


@expects(theta="n")
def l1_penalty(theta: Vector) -> float:
    """The sum of |θⱼ|, without the intercept."""
    return float(np.sum(np.abs(theta[1:])))


@expects(theta="n")
def l2_penalty(theta: Vector) -> float:
    """The sum of θⱼ², without the intercept."""
    return float(np.sum(theta[1:] ** 2))


@expects(X="m n", y="m", theta="n", lam=not_negative)
def ridge_cost(X: Matrix, y: Vector, theta: Vector, lam: float) -> float:
    """The cost plus λ / 2m times the L2 penalty."""
    return compute_cost(X, y, theta) + lam / (2 * len(y)) * l2_penalty(theta)


@expects(X="m n", y="m", theta="n", lam=not_negative)
def ridge_gradient(X: Matrix, y: Vector, theta: Vector, lam: float) -> Vector:
    """The slope of the ridge cost along each parameter."""
    gradient = compute_gradient(X, y, theta)
    gradient[1:] += lam / len(y) * theta[1:]
    return gradient


@expects(X="m n", y="m", lam=not_negative)
def ridge_solve(X: Matrix, y: Vector, lam: float) -> Vector:
    """The θ of least ridge cost, in one solve.

    λθⱼ² is the squared error of a made-up example that has √λ for feature j, and 0 for its label
    and every other feature. So ridge is least squares, with one such row added for each weight.
    """
    made_up = np.sqrt(lam) * np.eye(X.shape[1])[1:]  # eye has 1s on its diagonal, and 0s elsewhere
    X, y = np.vstack([X, made_up]), np.append(y, np.zeros(len(made_up)))
    scale = column_sizes(X)
    return np.linalg.lstsq(X / scale, y)[0] / scale


@expects(z="...", threshold=not_negative)
def soft_threshold(z: Array, threshold: float) -> Array:
    """Each z moved towards zero by `threshold`, stopping at zero."""
    return np.sign(z) * np.maximum(np.abs(z) - threshold, 0)


@expects(X="m n", y="m", theta="n", alpha=positive, lam=not_negative)
def lasso_step(X: Matrix, y: Vector, theta: Vector, alpha: float, lam: float) -> Vector:
    """A plain descent step, and then each weight moved αλ / m towards zero."""
    moved = descent_step(X, y, theta, alpha)
    moved[1:] = soft_threshold(moved[1:], alpha * lam / len(y))
    return moved
