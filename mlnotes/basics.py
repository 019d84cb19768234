"""Lesson 00: first steps with arrays."""

from mlnotes.arrays import Matrix, Vector, all_positive, expects


@expects(prices="m", areas=("m", all_positive))
def price_per_area(prices: Vector, areas: Vector) -> Vector:
    """Each price divided by its area."""
    return prices / areas


@expects(X="m n")
def feature_means(X: Matrix) -> Vector:
    """The mean of each column."""
    return X.mean(axis=0)


@expects(X="m n", weights="n")
def weighted_totals(X: Matrix, weights: Vector) -> Vector:
    """For each row, the sum of its entries times their weights."""
    return X @ weights


@expects(X="m n")
def center_columns(X: Matrix) -> Matrix:
    """Each entry minus the mean of its column."""
    return X - feature_means(X)
