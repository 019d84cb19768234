"""Lesson 05: putting every feature on the same scale, and taking the parameters back again."""

from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, all_positive, at_least, expects, positive
from mlnotes.descent import gradient_descent
from mlnotes.features import add_intercept


@expects(X="m n")
def mean_normalize(X: Matrix) -> tuple[Matrix, Vector, Vector]:
    """The columns as (x − μ) / span, with each column's mean μ and its span, max − min."""
    mu, span = column_means(X), column_spans(X)
    return (X - mu) / span, mu, span


@expects(X="m n")
def standardize(X: Matrix) -> tuple[Matrix, Vector, Vector]:
    """The columns as (x − μ) / σ, with each column's mean μ and standard deviation σ."""
    mu, sigma = column_means(X), column_deviations(X)
    return (X - mu) / sigma, mu, sigma


@expects(X="m n", mu="n", scale=("n", all_positive))
def apply_scaling(X: Matrix, mu: Vector, scale: Vector) -> Matrix:
    """New rows, scaled with the training set's means and its spans or standard deviations."""
    return (X - mu) / scale


@expects(theta="k", mu="n", scale=("n", all_positive))
def unscale_theta(theta: Vector, mu: Vector, scale: Vector) -> Vector:
    """The parameters that make the same predictions from unscaled features."""
    if len(theta) != len(mu) + 1:
        raise ValueError(
            f"theta has {len(theta)} entries; expected {len(mu) + 1}: "
            "the intercept, then one for each entry of mu."
        )
    slopes = theta[1:] / scale
    return np.append(theta[0] - slopes @ mu, slopes)


@expects(X="m n", y="m", alpha=positive, iters=at_least(0))
def scaled_descent(X: Matrix, y: Vector, alpha: float, iters: int) -> Vector:
    """The parameters, in the features' own units, after a descent on standardised features."""
    scaled, mu, sigma = standardize(X)
    start = np.zeros(len(mu) + 1)
    theta, _ = gradient_descent(add_intercept(scaled), y, start, alpha, iters)
    return unscale_theta(theta, mu, sigma)


# numpy's own statistics, made safe for a constant column, so that scaling never divides by 0.


def column_means(X: Matrix) -> Any:
    """X.mean(axis=0), kept within each column's range, since rounding can push it outside."""
    return np.clip(X.mean(axis=0), X.min(axis=0), X.max(axis=0))


def column_spans(X: Matrix) -> Vector:
    """Each column's max − min, or 1 for a constant column."""
    return np.where(is_constant(X), 1.0, X.max(axis=0) - X.min(axis=0))


def column_deviations(X: Matrix) -> Vector:
    """X.std(axis=0), or 1 for a constant column."""
    normalized, _, span = mean_normalize(X)  # numbers within ±1, whose squares cannot overflow
    return np.where(is_constant(X), 1.0, span * normalized.std(axis=0))


def column_sizes(X: Matrix) -> Vector:
    """Each column's largest absolute value, or 1 for a column of zeros."""
    sizes = np.abs(X).max(axis=0)
    return np.where(sizes == 0, 1.0, sizes)


def is_constant(X: Matrix) -> Vector:
    """For each column, whether its values differ only by rounding, as 0.3 and 0.1 + 0.2 do."""
    return X.max(axis=0) - X.min(axis=0) <= 1e-15 * np.abs(X[0])  # in the last of 16 digits
