"""Putting every feature on the same scale, and taking the parameters back again."""

from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, expects


@expects(X="m n")
def mean_normalize(X: Matrix) -> tuple[Matrix, Vector, Vector]:
    """The columns as (x − μ) / span, with each column's mean μ and its span, max − min.

    A constant column becomes zeros and its span is given as 1, so that dividing by it is safe.
    """
    mu = column_means(X)
    span = np.where(is_constant(X), 1.0, np.ptp(X, axis=0))
    return (X - mu) / span, mu, span


@expects(X="m n")
def standardize(X: Matrix) -> tuple[Matrix, Vector, Vector]:
    """The columns as (x − μ) / σ, with each column's mean μ and population standard deviation σ.

    A constant column becomes zeros and its σ is given as 1, so that dividing by it is safe.
    """
    normalized, mu, span = mean_normalize(X)
    sigma = np.where(is_constant(X), 1.0, span * normalized.std(axis=0))  # X.std could overflow
    return (X - mu) / sigma, mu, sigma


@expects(X="m n", mu="n", scale="n")
def apply_scaling(X: Matrix, mu: Vector, scale: Vector) -> Matrix:
    """New rows, scaled with the training set's means and its spans or standard deviations."""
    return (X - mu) / _divisor(scale)


@expects(theta="k", mu="n", scale="n")
def unscale_theta(theta: Vector, mu: Vector, scale: Vector) -> Vector:
    """The parameters that make the same predictions from unscaled features.

    `theta` starts with the intercept, so it has one more entry than `mu` and `scale`.
    """
    if len(theta) != len(mu) + 1:
        raise ValueError(
            f"theta has {len(theta)} entries; expected {len(mu) + 1}: "
            "the intercept, then one for each entry of mu."
        )
    slopes = theta[1:] / _divisor(scale)
    return np.append(theta[0] - slopes @ mu, slopes)


def column_means(X: Matrix) -> Any:
    """The mean of each column, exact for a constant one, where rounding could shift it."""
    return np.clip(X.mean(axis=0), X.min(axis=0), X.max(axis=0))


def is_constant(X: Matrix) -> Vector:
    """For each column, whether it varies by no more than rounding."""
    return np.ptp(X, axis=0) <= 4 * np.spacing(np.abs(X[0]))


def _divisor(scale: Vector) -> Vector:
    if (scale <= 0).any():
        raise ValueError(
            f"scale contains {scale.min():g}; expected positive numbers (1 for a constant column)."
        )
    return scale
