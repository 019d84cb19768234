"""Lessons 02 to 04: the linear model, its squared-error cost, and the gradient of that cost."""

import numpy as np

from mlnotes.arrays import Matrix, Vector, expects


@expects(X="m n", theta="n")
def predict(X: Matrix, theta: Vector) -> Vector:
    """The hypothesis at every example: Xθ."""
    return X @ theta


@expects(X="m n", y="m", theta="n")
def compute_cost(X: Matrix, y: Vector, theta: Vector) -> float:
    """The sum of the squared errors, divided by 2m."""
    errors = predict(X, theta) - y
    return float(errors @ errors) / (2 * len(y))


@expects(X="m n", y="m", theta="n")
def compute_gradient(X: Matrix, y: Vector, theta: Vector) -> Vector:
    """The slope of the cost along each parameter: Xᵀ(Xθ − y) / m."""
    errors = predict(X, theta) - y
    return X.T @ errors / len(y)


@expects(X="m 2", y="m", intercepts="i", slopes="j")
def cost_grid(X: Matrix, y: Vector, intercepts: Vector, slopes: Vector) -> Matrix:
    """The cost of many lines: entry [i, j] is the cost of θ = (intercepts[i], slopes[j])."""
    costs = np.zeros((len(intercepts), len(slopes)))
    for i, intercept in enumerate(intercepts):
        for j, slope in enumerate(slopes):
            costs[i, j] = compute_cost(X, y, np.array([intercept, slope]))
    return costs


@expects(costs="i j", intercepts="i", slopes="j")
def best_on_grid(costs: Matrix, intercepts: Vector, slopes: Vector) -> Vector:
    """The intercept and the slope that have the lowest cost in a table from `cost_grid`."""
    i, j = np.unravel_index(costs.argmin(), costs.shape)
    return np.array([intercepts[i], slopes[j]])


@expects(theta="n", first="n", second="n")
def explain_gap(theta: Vector, first: Vector, second: Vector) -> Vector:
    """What each feature adds to the prediction, in going from the first example to the second."""
    return theta * (second - first)
