"""Lesson 24: the steps of a whole study, from a baseline to an interval for the test error."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, expects, labels, not_negative, true_or_false
from mlnotes.baseline import majority_label
from mlnotes.scaling import apply_scaling, standardize
from mlnotes.validation import Error, Learner, standard_error


def with_gaps(name: str, value: Any) -> Array:
    """The rule for a table of numbers in which nan marks a gap."""
    return np.asarray(value, dtype=float)


@expects(y=labels, classify=true_or_false)
def baseline_guess(y: Vector, classify: bool) -> Any:
    """The best guess that ignores the features: the commonest label, or else the mean."""
    return majority_label(y) if classify else float(np.mean(y))


@expects(X_new=("p n", with_gaps), X=("m n", with_gaps))
def fill_gaps(X_new: Matrix, X: Matrix) -> Matrix:
    """X_new with each nan replaced by that column's median in X, or by 0 if X has none."""
    known = [column[~np.isnan(column)] for column in X.T]
    medians = [np.median(values) if len(values) else 0 for values in known]
    return np.where(np.isnan(X_new), medians, X_new)


@expects(X="m n", y=("m", labels), X_new="p n")
def scaled_predictions(learner: Learner, X: Matrix, y: Vector, X_new: Matrix) -> Vector:
    """The learner's predictions, with both tables standardised by the statistics of X."""
    X_scaled, mu, sigma = standardize(X)
    return learner(X_scaled, y, apply_scaling(X_new, mu, sigma))


@expects(X=("m ...", with_gaps), y=("m", labels))
def fold_error_table(
    learners: Sequence[Learner], X: Matrix, y: Vector, folds: Sequence[Vector], error: Error
) -> Matrix:
    """A row for each learner: its error on each fold, after training on all the other rows."""
    table = np.zeros((len(learners), len(folds)))
    for j, fold in enumerate(folds):
        rest = np.delete(np.arange(len(y)), fold)
        for i, learner in enumerate(learners):
            table[i, j] = error(y[fold], learner(X[rest], y[rest], X[fold]))
    return table


@expects(errors="models k", allowance=not_negative)
def simplest_good_model(errors: Matrix, allowance: float) -> int:
    """The first row whose mean is within `allowance` standard errors of the lowest mean."""
    means = errors.mean(axis=1)
    best = errors[means.argmin()]
    limit = means.min() + allowance * standard_error(best)
    return int(np.argmax(means <= limit))


@expects(y=("m", labels), predictions=("m", labels))
def error_interval(
    y: Vector, predictions: Vector, resamples: Array, error: Error
) -> tuple[float, float]:
    """The 2.5th and 97.5th percentiles of the error over the resamples of the rows."""
    scores = [error(y[rows], predictions[rows]) for rows in resamples]
    low, high = np.percentile(scores, [2.5, 97.5])
    return float(low), float(high)
