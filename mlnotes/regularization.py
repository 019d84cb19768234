"""Penalties on large parameters. θ₀ is the intercept, and no penalty counts it."""

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, expects, not_negative
from mlnotes.cost import compute_cost, compute_gradient
from mlnotes.least_squares import normal_equation


@expects(theta="n")
def l1_penalty(theta: Vector) -> float:
    """The sum of |θⱼ|, without the intercept."""
    return float(np.abs(theta[1:]).sum())


@expects(theta="n")
def l2_penalty(theta: Vector) -> float:
    """The sum of θⱼ², without the intercept."""
    return float(theta[1:] @ theta[1:])


@expects(X="m n", y="m", theta="n", lam=not_negative)
def ridge_cost(X: Matrix, y: Vector, theta: Vector, lam: float) -> float:
    """The cost plus λ / 2m times the L2 penalty."""
    return compute_cost(X, y, theta) + lam / (2 * len(y)) * l2_penalty(theta)


@expects(X="m n", y="m", theta="n", lam=not_negative)
def ridge_gradient(X: Matrix, y: Vector, theta: Vector, lam: float) -> Vector:
    """The slope of the ridge cost along each parameter."""
    return compute_gradient(X, y, theta) + lam / len(y) * np.append(0, theta[1:])


@expects(X="m n", y="m", lam=not_negative)
def ridge_solve(X: Matrix, y: Vector, lam: float) -> Vector:
    """The θ of least ridge cost."""
    # The penalty is the squared error of one made-up example a slope, which says √λ · θⱼ = 0.
    made_up = np.sqrt(lam) * np.eye(X.shape[1])[1:]
    return normal_equation(np.vstack([X, made_up]), np.append(y, np.zeros(len(made_up))))


@expects(z="...", threshold=not_negative)
def soft_threshold(z: Array, threshold: float) -> Array:
    """Each z moved towards zero by `threshold`, stopping at zero."""
    return z - np.clip(z, -threshold, threshold)
