"""Lessons 01 to 06: features, and new columns from old ones."""

import numpy as np
from numpy.typing import ArrayLike

from mlnotes.arrays import Array, Matrix, Vector, at_least, expects, labels, same_kind


def page_features(url: str, title: str, keywords: list[str]) -> list[int]:
    """The slashes in the URL, the words in the title, and whether either has each keyword."""
    features = [url.count("/"), len(title.split())]
    for keyword in keywords:
        features.append(int(keyword in url.lower() or keyword in title.lower()))
    return features


@expects(X="...")
def add_intercept(X: Array) -> Matrix:
    """The features with a column of ones in front. A 1-D X is a single feature."""
    if X.ndim not in (1, 2):
        raise ValueError(f"X has shape {X.shape}; expected (m,) or (m, n).")
    return np.column_stack([np.ones(len(X)), X])


def one_hot(values: ArrayLike, categories: ArrayLike | None = None) -> Matrix:
    """One column for each category: 1 where the example has that value, otherwise 0.

    The categories default to the distinct values, sorted. A value that is not among them gets a
    row of zeros, so leaving one out makes it the baseline.
    """
    column = labels("values", values)
    row = np.unique(column) if categories is None else labels("categories", categories)
    same_kind(values=column, categories=row)
    return (column[:, None] == row).astype(float)


@expects(x="m", degree=at_least(0))
def polynomial_features(x: Vector, degree: int) -> Matrix:
    """The columns x, x², …, up to the power `degree`."""
    with np.errstate(over="ignore"):
        powers = x[:, None] ** np.arange(1, degree + 1)
    if np.isinf(powers).any():
        raise ValueError(f"x to the power degree = {degree} overflows. Scale x first.")
    return powers


@expects(X="m n")
def interactions(X: Matrix) -> Matrix:
    """The product of each pair of columns, in the order (0, 1), (0, 2), …, (1, 2), …"""
    first, second = np.triu_indices(X.shape[1], k=1)  # every pair with first < second
    return X[:, first] * X[:, second]


@expects(X="m n")
def quadratic_features(X: Matrix) -> Matrix:
    """The columns, then their squares, then the product of each pair."""
    return np.column_stack([X, X**2, interactions(X)])
