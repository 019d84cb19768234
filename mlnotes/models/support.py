"""Housekeeping for the models that compare rows: their settings, speed, memory and warnings.

None of it is part of a learning method, so a model's file can be read without this one. A
warning's `stacklevel` makes it point at the line that called `fit`.
"""

import functools
import warnings
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import gen_batches

from mlnotes.arrays import (
    Array,
    Matrix,
    Rule,
    Vector,
    at_least,
    fraction,
    not_negative,
    numbers,
    one_of,
    optional,
    positive,
)
from mlnotes.models.base import ScaleWarning
from mlnotes.scaling import column_deviations, is_constant

Kernel: TypeAlias = Callable[[Matrix, Matrix], Matrix]  # (A, B) -> the similarity of each pair


def word_or(rule: Rule, *words: str) -> Rule:
    """The rule for a setting that is one of these words, or else obeys `rule`."""
    return lambda name, value: (one_of(*words) if isinstance(value, str) else rule)(name, value)


SVM_RULES = {
    "C": positive,
    "kernel": one_of("linear", "rbf"),
    "gamma": word_or(optional(positive), "scale", "auto"),
    "tol": fraction,
    "max_iter": optional(at_least(1)),
}
KMEANS_RULES = {
    "n_clusters": at_least(1),
    "init": word_or(numbers, "k-means++", "random"),
    "n_init": at_least(1),
    "max_iter": at_least(1),
    "tol": not_negative,
    "seed": optional(at_least(0)),
}


def check_enough_rows(X: Matrix, name: str, needed: int) -> None:
    """Refuse a setting that asks for more rows than X has."""
    if needed > len(X):
        raise ValueError(f"{name} is {needed}, but X has only {len(X)} rows.")


def given_centers(init: Matrix, k: int, n: int) -> Matrix:
    """The `init` setting of k-means as an array, if it holds k centres of n features."""
    if np.shape(init) != (k, n):
        raise ValueError(f"init has shape {np.shape(init)}; expected {(k, n)}, a row a cluster.")
    return np.array(init, dtype=float)


def scale_and_gamma(
    X: Matrix, kernel: str, gamma: float | str | None
) -> tuple[Vector | float, float]:
    """What an SVM's `gamma` setting means: what to divide the columns by, and the γ to use then."""
    if kernel == "linear":
        return 1, 0  # a straight street keeps the units of X, and has no γ
    if gamma is not None:
        warn_if_lopsided(X, stacklevel=6)
    n, sigma = X.shape[1], column_deviations(X)
    if gamma is None and any(X.std() > 10 * sigma[~is_constant(X)]):
        return sigma, 1 / n  # a column would be too narrow to count, so standardise them all
    if gamma is None or gamma == "scale":
        return 1, 1 / (n * X.var() or 1)  # any γ will do if all the entries are equal
    return 1, 1 / n if gamma == "auto" else float(gamma)


def fast_squared_distances(A: Matrix, B: Matrix) -> Matrix:
    """The same table as lesson 14's `squared_distances`, from scipy's compiled loops."""
    return cdist(A, B, "sqeuclidean")


def batches(rows: Array, width: int) -> list[Array]:
    """The rows a few at a time, so that a table with `width` numbers for each fits in 0.5 MB."""
    return [rows[batch] for batch in gen_batches(len(rows), max(1, 60_000 // width))]


def cached_similarities(kernel: Kernel, X: Matrix) -> Callable[[Vector], Matrix]:
    """A function of `rows` that gives `kernel(X[rows], X)`, and remembers its latest 160 MB."""

    @functools.lru_cache(maxsize=20_000_000 // len(X))
    def one_row(i: int) -> Vector:
        return kernel(X[i : i + 1], X)[0]

    return lambda rows: np.array([one_row(i) for i in rows.tolist()])


def warn_if_lopsided(X: Matrix, stacklevel: int = 5) -> None:
    """Warn if one column is so wide that half of the others barely count in a distance."""
    spans = X.max(axis=0) - X.min(axis=0)
    varying = np.sort(spans[spans > 0])
    if len(varying) > 1 and varying[-1] > 30 * (typical := varying[(len(varying) - 1) // 2]):
        message = (
            f"Column {spans.argmax()} spans {spans.max():.3g} and a typical column {typical:.3g}, "
            "so distances all but ignore the narrow ones. Scale the features first, for example "
            "with standardize."
        )
        warnings.warn(message, ScaleWarning, stacklevel=stacklevel)


def warn_if_rounding_matters(betas: Matrix, X: Matrix) -> None:
    """Warn if the terms β (a · b) of a score are so large that a float's 16 digits run out."""
    if abs(betas).max() * abs(X).max() ** 2 > 1e13:
        message = "Rounding may have spoilt this street. Scale the features or lower C."
        warnings.warn(message, ScaleWarning, stacklevel=5)


def warn_if_cut_short(iters: int, max_iter: int, advice: str) -> None:
    """Warn if the training used every iteration that it was allowed."""
    if iters == max_iter:
        message = f"Training may not have converged in {iters} steps. {advice} or raise max_iter."
        warnings.warn(message, ConvergenceWarning, stacklevel=5)


def warn_if_clusters_are_empty(labels: Vector, k: int) -> None:
    """Warn if some of the k clusters have no members."""
    if (found := len(np.unique(labels))) < k:
        message = f"Only {found} of the {k} clusters have any rows."
        warnings.warn(message, ConvergenceWarning, stacklevel=5)
