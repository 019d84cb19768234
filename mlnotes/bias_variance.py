"""Train on many small samples, and compare the predictions with each other and with the truth."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from mlnotes.arrays import (
    Array,
    Matrix,
    Vector,
    at_least,
    expects,
    not_negative,
    numbers,
    same_length,
    shaped,
    whole_numbers,
)
from mlnotes.validation import Learner

Part = tuple[Array, Vector]  # the x and the y of one small sample


@dataclass(frozen=True)
class Experiment:
    """What an experiment found, with one entry for each degree or model that it tried."""

    bias_squared: Vector
    variance: Vector
    predictions: Array  # (degrees or models, parts, test points)


@expects(x="...", y="m", parts=at_least(1))
def divide(x: Array, y: Vector, parts: int) -> list[Part]:
    """The sample as consecutive (x, y) parts. Where sizes differ, the first are one longer."""
    if parts > same_length(x=x, y=y):
        raise ValueError(f"parts is {parts}; expected at most {len(y)}, the number of examples.")
    return list(zip(np.array_split(x.copy(), parts), np.array_split(y.copy(), parts)))


@expects(x_test="...")
def collect_predictions(learner: Learner, samples: Sequence[Part], x_test: Array) -> Matrix:
    """One row for each (x, y) sample: what `learner(x, y, x_test)` predicts."""
    rows = numbers("predictions", [learner(x, y, x_test) for x, y in samples])
    return shaped("predictions", rows, "parts points", {"points": (len(x_test), "x_test")})


@expects(predictions="models points", truth="points")
def bias_and_variance(predictions: Matrix, truth: Vector) -> tuple[float, float]:
    """How far the mean prediction is from the truth, squared, and how far the models scatter.

    Both are averaged over the points.
    """
    bias = predictions.mean(axis=0) - truth
    return float(np.mean(bias**2)), float(np.mean(predictions.var(axis=0)))


@expects(predictions="models points", truth="points", sigma=not_negative)
def expected_error(predictions: Matrix, truth: Vector, sigma: float) -> float:
    """bias² + variance + σ²: the squared error on new examples whose noise has deviation σ."""
    bias_squared, variance = bias_and_variance(predictions, truth)
    return bias_squared + variance + sigma**2


@expects(x="m", y="m", x_test="points", truth="points", parts=at_least(2))
def bias_variance_experiment(
    x: Vector,
    y: Vector,
    x_test: Vector,
    truth: Vector,
    degrees: Sequence[int],
    parts: int,
    seed: int | None = None,
) -> Experiment:
    """Divide the sample, fit a polynomial of each degree to each part, and compare at x_test.

    The parts are consecutive. The sample is shuffled first if it is sorted, or given a seed.
    """
    wanted = whole_numbers("degrees", degrees, 0)
    predictions = _polynomial_predictions(_samples(x, y, parts, seed), x_test, wanted)
    return _compare(predictions, truth)


@expects(X="m n", y="m", X_test="points n", truth="points", parts=at_least(2))
def model_bias_variance(
    X: Matrix,
    y: Vector,
    X_test: Matrix,
    truth: Vector,
    models: Any,
    parts: int,
    seed: int | None = None,
) -> Experiment:
    """The same experiment for a list of objects that have `fit` and `predict`, or for just one.

    Each part trains its own copy, so the models themselves are left as they were.
    """
    models = list(models) if np.iterable(models) and not hasattr(models, "fit") else [models]
    if not models:
        raise ValueError("models is empty; expected at least one object with fit and predict.")
    samples = _samples(X, y, parts, seed)
    predictions = [collect_predictions(_learner(model), samples, X_test) for model in models]
    return _compare(np.array(predictions), truth)


def _learner(model: Any) -> Learner:
    if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise ValueError(
            f"models contains {model!r}; expected objects with fit and predict, such as Ridge()."
        )

    def learner(X: Matrix, y: Vector, X_test: Matrix) -> Vector:
        fresh = copy.deepcopy(model)
        fresh.fit(X.copy(), y.copy())
        return fresh.predict(X_test.copy())

    return learner


def _samples(x: Array, y: Vector, parts: int, seed: int | None) -> list[Part]:
    """The parts. Cut as it stands, a sorted sample would show each model one narrow slice."""
    steps = np.diff(np.column_stack([x, y]), axis=0)
    is_sorted = ((steps >= 0).all(axis=0) != (steps <= 0).all(axis=0)).any()  # yet not constant
    if is_sorted or seed is not None:
        order = np.random.default_rng(at_least(0)("seed", seed or 0)).permutation(len(y))
        x, y = x[order], y[order]
    return divide(x, y, parts)


def _compare(predictions: Array, truth: Vector) -> Experiment:
    bias_squared, variance = np.transpose([bias_and_variance(p, truth) for p in predictions])
    return Experiment(bias_squared, variance, predictions)


def _polynomial_predictions(samples: list[Part], x_test: Vector, degrees: Vector) -> Array:
    """Every least-squares polynomial at x_test, as (degrees, parts, points), from one QR a part."""
    top = int(degrees.max())
    x, y = np.full((2, len(samples), len(samples[0][0])), np.nan)  # nan pads the shorter parts
    for i, (x_part, y_part) in enumerate(samples):
        x[i, : len(x_part)], y[i, : len(y_part)] = x_part, y_part

    distinct = 1 + (np.diff(np.sort(x)) > 0).sum(axis=1).min()
    if distinct <= top:
        raise ValueError(
            f"degrees goes up to {top}, which needs {top + 1} different values of x in every "
            f"part, but parts = {len(samples)} leaves one with {distinct}. "
            "Use fewer parts, a lower degree or more data."
        )

    # Chebyshev polynomials on [−1, 1] make the same curves as 1, x, x², … and lose fewer digits.
    low, high = np.nanmin(x, axis=1, keepdims=True), np.nanmax(x, axis=1, keepdims=True)
    middle, radius = (high + low) / 2, np.where(high > low, (high - low) / 2, 1)
    table = np.dstack([chebvander((x - middle) / radius, top), y])
    table[np.isnan(x)] = 0  # a row of zeros changes no fit

    # The QR of [X y] holds R and Qᵀy. A lower degree solves Rθ = Qᵀy with the later entries zero.
    triangle = np.asarray(np.linalg.qr(table, mode="r"))[:, : top + 1]
    R, Qty = triangle[:, :, :-1], triangle[:, :, -1:]
    thetas = np.linalg.solve(R, Qty * (np.arange(top + 1)[:, None] <= degrees))
    return (chebvander((x_test - middle) / radius, top) @ thetas).transpose(2, 0, 1)
