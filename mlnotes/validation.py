"""Lessons 01, 04, 09 and 12: scoring a model, on examples that it has not seen."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from mlnotes.arrays import (
    Array,
    Vector,
    at_least,
    expects,
    fraction,
    labels,
    real,
    row_numbers,
    same_kind,
    shuffled,
    whole_numbers,
    zeros_and_ones,
)
from mlnotes.scaling import column_means

Learner: TypeAlias = Callable[[Array, Vector, Array], Vector]  # (X, y, X_new) -> predictions
Error: TypeAlias = Callable[[Vector, Vector], float]  # (y, predictions) -> one number


@expects(y="m", predictions="m")
def mean_squared_error(y: Vector, predictions: Vector) -> float:
    """The mean of (prediction − y)²."""
    return float(np.mean((predictions - y) ** 2))


@expects(y="m", predictions="m")
def rmse(y: Vector, predictions: Vector) -> float:
    """The root of the mean squared error, which has the units of y."""
    return mean_squared_error(y, predictions) ** 0.5


@expects(y="m", predictions="m")
def r_squared(y: Vector, predictions: Vector) -> float:
    """The share of y's variance that the predictions explain: 1 is perfect, 0 is the mean's."""
    variance = float(np.mean((y - column_means(y)) ** 2))
    if variance == 0:
        raise ValueError("y is constant; expected some variance for R² to explain.")
    return 1 - mean_squared_error(y, predictions) / variance


@expects(y=("m", labels), predictions=("m", labels))
def accuracy(y: Vector, predictions: Vector) -> float:
    """The share of the predictions that equal their label. Labels may be numbers or text."""
    same_kind(y=y, predictions=predictions)
    return float(np.mean(y == predictions))


@expects(y=("m", zeros_and_ones), probabilities="m", threshold=real)
def confusion_counts(y: Vector, probabilities: Vector, threshold: float) -> Array:
    """The 2 × 2 counts of truth (rows) against prediction (columns), for labels of 0 and 1.

    A probability at or above the threshold predicts 1.
    """
    flagged, positive = probabilities >= threshold, y == 1
    top = [np.sum(~positive & ~flagged), np.sum(~positive & flagged)]
    bottom = [np.sum(positive & ~flagged), np.sum(positive & flagged)]
    return np.array([top, bottom])


@expects(y=("m", labels), predictions=("m", labels))
def precision_and_recall(y: Vector, predictions: Vector, label: object = 1) -> tuple[float, float]:
    """The share of the predictions of `label` that are right, and of its examples that are found.

    A share of nothing is 0.
    """
    same_kind(y=y, predictions=predictions)
    same_kind(y=y, label=np.array([label]))
    flagged, actual = predictions == label, y == label
    hits = np.sum(flagged & actual)
    precision = hits / flagged.sum() if flagged.any() else 0
    recall = hits / actual.sum() if actual.any() else 0
    return float(precision), float(recall)


@expects(X="m ...", y=("m", labels), order=("m", shuffled), test_fraction=fraction)
def train_test_split(
    X: Array, y: Vector, order: Vector, test_fraction: float = 0.25
) -> tuple[Array, Array, Vector, Vector]:
    """X_train, X_test, y_train, y_test. The first round(m · test_fraction) of `order` are the test.

    `order` is the row numbers, shuffled: `np.random.default_rng(seed).permutation(m)`.
    """
    count = round(len(y) * test_fraction)
    test, train = order[:count], order[count:]
    if not (len(test) and len(train)):
        raise ValueError(
            f"test_fraction = {test_fraction:g} of {len(y)} examples leaves one side empty; "
            "expected at least one example to train on and one to test."
        )
    return X[train], X[test], y[train], y[test]


@expects(X="m ...", y=("m", labels), times="m", cutoff=real)
def split_by_time(
    X: Array, y: Vector, times: Vector, cutoff: float
) -> tuple[Array, Array, Vector, Vector]:
    """X_train, X_test, y_train, y_test: the rows before the cutoff, and those from it onwards."""
    past, future = times < cutoff, times >= cutoff
    return X[past], X[future], y[past], y[future]


@expects(order=row_numbers, k=at_least(2))
def k_folds(order: Vector, k: int) -> list[Vector]:
    """The shuffled row numbers, cut into k runs. Where sizes differ, the first are one longer."""
    if k > len(order):
        raise ValueError(f"k is {k}; expected at most {len(order)}, the number of examples.")
    return np.array_split(order, k)


@expects(X="m ...", y=("m", labels))
def cross_validated_error(
    learner: Learner, X: Array, y: Vector, folds: Sequence[Vector], error: Error = rmse
) -> float:
    """The mean over the folds of the error on that fold, after training on all the other rows.

    `learner(X_train, y_train, X_new)` returns its predictions for X_new.
    """
    if len(folds) == 0:
        raise ValueError("folds is empty; expected arrays of row numbers, as from k_folds.")
    errors = []
    for i, fold in enumerate(folds):
        test = row_numbers(f"folds[{i}]", fold, len(y))
        train = np.delete(np.arange(len(y)), test)
        if len(train) == 0:
            raise ValueError(f"folds[{i}] holds every row; expected some left to train on.")
        errors.append(error(y[test], learner(X[train], y[train], X[test])))
    return float(np.mean(errors))


@expects(X="m ...", y=("m", labels), X_test="p ...", y_test=("p", labels))
def learning_curve(
    learner: Learner,
    X: Array,
    y: Vector,
    X_test: Array,
    y_test: Vector,
    sizes: Sequence[int],
    error: Error = rmse,
) -> tuple[Vector, Vector]:
    """The training errors and the test errors, after training on the first `size` rows of X."""
    training, test = [], []
    for size in whole_numbers("sizes", sizes, 1, len(y)):
        rows = np.arange(size)
        predictions = learner(X[rows], y[rows], np.concatenate([X[rows], X_test]))  # one fit
        training.append(error(y[rows], predictions[:size]))
        test.append(error(y_test, predictions[size:]))
    return np.array(training), np.array(test)


@expects(errors="k")
def standard_error(errors: Vector) -> float:
    """Roughly how far the mean of k errors is from its long-run value: their spread over √k."""
    if len(errors) < 2:
        raise ValueError("errors has one entry; expected at least two, to measure their spread.")
    return float(errors.std(ddof=1) / np.sqrt(len(errors)))
