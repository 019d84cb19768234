"""Generated inputs that several lessons share, made so that mistakes cannot hide."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector
from mlnotes.checking import Case

SIZES = [(5, 2), (7, 3), (9, 4), (12, 5)]  # (m, n): never square, and never m = 2n


def floats(values: Any) -> Array:
    return np.array(values, dtype=float)


def nonzero(rng: np.random.Generator, n: int) -> Vector:
    """n numbers of both signs, with one decimal, no two of one size, and none 0 or ±1."""
    sizes = rng.choice(np.delete(np.arange(3, 30 + n), 7), n, replace=False) / 10
    return sizes * rng.permutation(np.resize([1, -1], n))


def features(rng: np.random.Generator, m: int, n: int) -> Matrix:
    """m rows of n columns with their own centres and spreads, of full rank even beside ones."""
    while True:
        spreads = rng.permutation(np.linspace(0.8, 3, n + 1))[:n]
        X = (nonzero(rng, n) + spreads * rng.normal(size=(m, n))).round(1)
        if m <= n or np.linalg.cond(np.column_stack([np.ones(m), X])) < 200:
            return X


def design(rng: np.random.Generator, m: int, n: int) -> Matrix:
    """m rows of n columns, the first of them ones."""
    return np.column_stack([np.ones(m), features(rng, m, n - 1)])


def regressions(rng: np.random.Generator) -> Iterator[Case]:
    """X, y and theta: first a problem to work by hand, then ones of two to five parameters."""
    yield {"X": floats([[1, 1], [1, 2], [1, 4]]), "y": floats([1, 6, 5]), "theta": floats([1, 2])}
    for m, n in SIZES:
        X = design(rng, m, n)
        y = (X @ nonzero(rng, n) + rng.normal(size=m)).round(1)
        yield {"X": X, "y": y, "theta": nonzero(rng, n)}


# Learners to pass as arguments. A failed check shows such a function by its docstring.


def mean_learner(X: Array, y: Vector, X_new: Array) -> Vector:
    """predicts the mean of its training y"""
    return np.full(len(X_new), np.mean(y))


def nearby_learner(X: Array, y: Vector, X_new: Array) -> Vector:
    """predicts a mean of its training y in which near rows count most"""
    gaps = np.reshape(X_new, (len(X_new), 1, -1)) - np.reshape(X, (len(X), -1))
    weights = 1 / (0.5 + (gaps**2).sum(axis=2))
    return weights @ y / weights.sum(axis=1)


def costly_when_low(y: Vector, predictions: Vector) -> float:
    """The mean miss, where a prediction that is too low counts double."""
    misses = np.subtract(y, predictions)
    return float(np.mean(np.maximum(2 * misses, -misses)))
