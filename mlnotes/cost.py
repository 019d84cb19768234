"""The linear model, its squared-error cost, and the slope of that cost."""

import numpy as np

from mlnotes.arrays import Matrix, Vector, expects


@expects(X="m n", theta="n")
def predict(X: Matrix, theta: Vector) -> Vector:
    """The hypothesis at every example: Xθ."""
    return X @ theta


@expects(X="m n", y="m", theta="n")
def compute_cost(X: Matrix, y: Vector, theta: Vector) -> float:
    """The sum of squared errors over 2m."""
    errors = X @ theta - y
    return float(errors @ errors) / (2 * len(y))


@expects(X="m n", y="m", theta="n")
def compute_gradient(X: Matrix, y: Vector, theta: Vector) -> Vector:
    """The slope of the cost along each parameter: Xᵀ(Xθ − y) / m."""
    errors = X @ theta - y
    return X.T @ errors / len(y)


@expects(X="m n", y="m", intercepts="i", slopes="j")
def cost_grid(X: Matrix, y: Vector, intercepts: Vector, slopes: Vector) -> Matrix:
    """The cost of many lines: entry [i, j] is the cost of θ = (intercepts[i], slopes[j])."""
    if X.shape[1] != 2:
        raise ValueError(f"X has shape {X.shape}; expected (m, 2): ones, then one feature.")
    # The errors are [X y] times (θ₀, θ₁, −1). The three rows of R give them the same length
    # as the m rows of [X y] do, so the work for each line does not grow with the data.
    R = np.linalg.qr(np.column_stack([X, y]), mode="r")
    squares = [(a * intercepts[:, None] + b * slopes - c) ** 2 for a, b, c in R]
    return np.sum(squares, axis=0) / (2 * len(y))
