"""Lesson 11: train on many small samples, and compare their predictions with the truth."""

import copy
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.polynomial.polynomial import polyvander

from mlnotes.arrays import (
    Array,
    Matrix,
    Vector,
    at_least,
    expects,
    not_negative,
    numbers,
    optional,
    shaped,
    whole_numbers,
)
from mlnotes.scaling import standardize
from mlnotes.validation import Learner

Sample: TypeAlias = tuple[Array, Vector]  # the x and the y of one part


@expects(x="m ...", y="m", parts=at_least(1))
def divide(x: Array, y: Vector, parts: int) -> list[Sample]:
    """The examples as consecutive (x, y) parts. Where sizes differ, the first are one longer."""
    if parts > len(y):
        raise ValueError(f"parts is {parts}; expected at most {len(y)}, the number of examples.")
    return list(zip(np.array_split(x.copy(), parts), np.array_split(y.copy(), parts)))


@expects(x_test="points ...")
def collect_predictions(learner: Learner, samples: Sequence[Sample], x_test: Array) -> Matrix:
    """One row for each (x, y) sample: what `learner(x, y, x_test)` predicts."""
    rows = [learner(x, y, x_test) for x, y in samples]
    return shaped("predictions", numbers("predictions", rows), f"parts {len(x_test)}", {})


@expects(x="m", y="m", x_test="points")
def estimate_truth(x: Vector, y: Vector, x_test: Vector) -> Vector:
    """For each test point, the mean y of the examples that have exactly that x."""
    return np.array([y[x == point].mean() for point in x_test])


@expects(predictions="models points", truth="points")
def bias_and_variance(predictions: Matrix, truth: Vector) -> tuple[float, float]:
    """Bias² and variance, each averaged over the points."""
    center = predictions.mean(axis=0)
    bias_squared = np.mean((center - truth) ** 2)
    variance = np.mean((predictions - center) ** 2)
    return float(bias_squared), float(variance)


@expects(predictions="models points", truth="points", sigma=not_negative)
def expected_error(predictions: Matrix, truth: Vector, sigma: float) -> float:
    """bias² + variance + σ²: the squared error on new examples whose noise has deviation σ."""
    bias_squared, variance = bias_and_variance(predictions, truth)
    return bias_squared + variance + sigma**2


# The whole experiment: divide, train, collect, decompose.


@dataclass(frozen=True)
class Experiment:
    """What an experiment found, with one entry for each model or degree that it tried."""

    bias_squared: Vector
    variance: Vector
    predictions: Array  # (models or degrees, parts, points)


SEED = optional(at_least(0))


@expects(X="m n", y="m", X_test="points n", truth="points", parts=at_least(2), seed=SEED)
def model_bias_variance(
    X: Matrix,
    y: Vector,
    X_test: Matrix,
    truth: Vector,
    models: Any,
    parts: int,
    seed: int | None = None,
) -> Experiment:
    """The experiment for a list of objects that have `fit` and `predict`, or for just one.

    The parts are consecutive. The examples are shuffled first if they are sorted, or given a seed.
    """
    samples = divide(*_mixed(X, y, seed), parts)
    models = [models] if hasattr(models, "fit") else models
    tables = [collect_predictions(_as_learner(model), samples, X_test) for model in models]
    return _decompose(tables, truth)


@expects(x="m", y="m", x_test="points", truth="points", parts=at_least(2), seed=SEED)
def bias_variance_experiment(
    x: Vector,
    y: Vector,
    x_test: Vector,
    truth: Vector,
    degrees: Sequence[int],
    parts: int,
    seed: int | None = None,
) -> Experiment:
    """The same experiment for a polynomial of each degree. It fits all the parts at once.

    That is only for speed. `model_bias_variance` is the plain loop, and the one to read first.
    """
    samples = divide(*_mixed(x, y, seed), parts)
    wanted = whole_numbers("degrees", degrees, 0)
    by_size = itertools.groupby(samples, key=lambda sample: len(sample[1]))  # at most two sizes
    tables = [_collect_polynomials(list(group), x_test, wanted) for _, group in by_size]
    return _decompose(np.concatenate(tables, axis=1), truth)


def _mixed(x: Array, y: Vector, seed: int | None) -> Sample:
    """The examples, shuffled if there is a seed or a sorted column.

    Cut as they stand, sorted examples would show each model only one narrow slice.
    """
    changes = np.diff(np.column_stack([x, y]), axis=0)  # each row minus the one before
    rises, falls = (changes > 0).any(axis=0), (changes < 0).any(axis=0)
    if seed is None and (rises == falls).all():  # a sorted column does one without the other
        return x, y
    order = np.random.default_rng(seed or 0).permutation(len(y))
    return x[order], y[order]


def _as_learner(model: Any) -> Learner:
    """A learner that trains a copy of the model each time, and leaves the model as it was."""
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise ValueError(
            f"models contains {model!r}; expected objects with fit and predict, such as Ridge()."
        )

    def learner(X: Matrix, y: Vector, X_test: Matrix) -> Vector:
        fresh = copy.deepcopy(model)
        fresh.fit(X.copy(), y.copy())
        return fresh.predict(X_test.copy())

    return learner


def _decompose(tables: Sequence[Matrix] | Array, truth: Vector) -> Experiment:
    """The bias² and the variance of each table from `collect_predictions`."""
    if len(tables) == 0:
        raise ValueError("models is empty; expected at least one object with fit and predict.")
    bias_squared, variance = np.transpose([bias_and_variance(table, truth) for table in tables])
    return Experiment(bias_squared, variance, np.asarray(tables))


def _collect_polynomials(samples: Sequence[Sample], x_test: Vector, degrees: Vector) -> Array:
    """For each degree, the table that `collect_predictions` would make with `fit_polynomial`.

    The samples are of one size, so they stack. numpy then does lesson 07's QR and its solve for
    every matrix in the stack with one call.
    """
    x, y = np.array(samples).transpose(1, 2, 0)  # a column for each part
    top, distinct = degrees.max(), min(len(set(column)) for column in x.T.tolist())
    if distinct <= top:
        raise ValueError(
            f"degrees goes up to {top}, which needs {top + 1} different values of x in every "
            f"part, but the division leaves one with {distinct}. "
            "Use fewer parts, a lower degree or more data."
        )
    z, mu, sigma = standardize(x)
    z_test = (x_test[:, None] - mu) / sigma
    X, X_test = polyvander(z.T, top), polyvander(z_test.T, top)  # each part's 1, z, z², …

    Q, R = np.linalg.qr(X)
    Qty = Q.mT @ y.T[:, :, None]  # Qᵀy for each part: mT transposes each matrix in the stack
    tables = []
    for n in degrees + 1:  # a lower degree has the first n columns of X, and so of Q and R
        theta = np.linalg.solve(R[:, :n, :n], Qty[:, :n])
        tables.append(X_test[:, :, :n] @ theta)
    return np.array(tables)[..., 0]  # each part's predictions were a column: make them flat
