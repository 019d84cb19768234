"""Lesson 04: scoring a fit, reading its coefficients, categories, and mini-batches."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
from numpy.random import Generator

from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.cost import explain_gap
from mlnotes.descent import minibatch_epoch
from mlnotes.exercises.inputs import design, floats, nonzero, regressions
from mlnotes.features import one_hot
from mlnotes.validation import r_squared, rmse


def scored(rng: Generator) -> Iterator[Case]:
    """Predictions that are off centre, and one set that is worse than the mean."""
    yield {"y": floats([2, 4, 9]), "predictions": floats([3, 3, 4])}
    for m, noise in [(4, 1), (7, 2), (10, 12)]:
        y = 10 + 3 * nonzero(rng, m)
        yield {"y": y.round(1), "predictions": (y + 0.7 + noise * nonzero(rng, m)).round(1)}


RMSE = Exercise(
    rmse,
    cases=scored,
    hints=(
        "Read the name backwards: take the errors, square them, take the mean, take the root.",
        "RMSE = √(Σ(prediction − y)² / m). The errors are (m,), and the result is one number.",
        "return np.sqrt(np.mean((___ - ___) ** ___))",
    ),
    mistakes=[
        Mistake(
            "half_kept",
            "The ½ belongs to the cost J alone. RMSE divides the squares by m, not by 2m.",
            lambda y, predictions: rmse(y, predictions) / np.sqrt(2),
        ),
        Mistake(
            "halved_not_rooted",
            "The mean square is halved and has no root. ** 1 / 2 does that: write ** 0.5.",
            lambda y, predictions: rmse(y, predictions) ** 2 / 2,
        ),
        Mistake(
            "no_mean",
            "The squares are added but not averaged. Divide by m, inside the root.",
            lambda y, predictions: np.linalg.norm(predictions - y),
        ),
        Mistake(
            "divides_after_root",
            "It divides by m after taking the root. The whole mean goes inside the root.",
            lambda y, predictions: np.linalg.norm(predictions - y) / len(y),
        ),
        Mistake(
            "root_before_mean",
            "This is the mean absolute error, which a root of each square also gives. Take the "
            "mean of the squares first, and the root last.",
            lambda y, predictions: np.mean(abs(predictions - y)),
        ),
        Mistake(
            "mean_before_square",
            "The errors are averaged before they are squared, so they cancel. Square them first.",
            lambda y, predictions: abs(np.mean(predictions - y)),
        ),
        Mistake(
            "squares_y_only",
            "Only y is squared, because ** comes before −. Put the whole error in brackets.",
            lambda y, predictions: np.sqrt(np.mean(predictions - y**2)),
        ),
    ],
    also_right=lambda y, predictions: np.linalg.norm(y - predictions) / np.sqrt(y.size),
)

R_SQUARED = Exercise(
    r_squared,
    cases=scored,
    hints=(
        "Add up the squared errors twice: once for the predictions, and once for a baseline that "
        "always says the mean of y.",
        "R² = 1 − Σ(prediction − y)² / Σ(mean of y − y)². Each sum is one number.",
        """
        left = np.sum((___ - y) ** 2)
        total = np.sum((___ - y) ** 2)
        return 1 - ___ / ___
        """,
    ),
    mistakes=[
        Mistake(
            "upside_down",
            "The fraction is upside down. The model's errors go on top, and the baseline's below.",
            lambda y, predictions: 1 - 1 / (1 - r_squared(y, predictions)),
        ),
        Mistake(
            "mean_of_predictions",
            "The baseline here is the mean of the predictions. It should be the mean of y.",
            lambda y, h: 1 - np.sum((h - y) ** 2) / np.sum((h.mean() - y) ** 2),
        ),
        Mistake(
            "spread_of_predictions",
            "It divides by the spread of the predictions. The baseline's errors come from y alone.",
            lambda y, predictions: r_squared(predictions, y),
        ),
        Mistake(
            "roots",
            "This compares the roots of the squared errors. R² compares the squared errors.",
            lambda y, predictions: 1 - rmse(y, predictions) / y.std(),
        ),
        Mistake(
            "mean_over_sum",
            "The top is a mean and the bottom a sum. Use two sums, or two means.",
            lambda y, predictions: 1 - (1 - r_squared(y, predictions)) / len(y),
        ),
        Mistake(
            "sum_over_mean",
            "The top is a sum and the bottom a mean, as np.var is. Use two sums, or two means.",
            lambda y, predictions: 1 - (1 - r_squared(y, predictions)) * len(y),
        ),
        Mistake(
            "never_negative",
            "R² is below 0 for a model that is worse than the baseline. Do not cut it off.",
            lambda y, predictions: max(0, r_squared(y, predictions)),
        ),
        Mistake(
            "one_in_fraction",
            "The 1 is divided too. Work out the fraction first, then subtract it from 1.",
            lambda y, h: (1 - np.sum((h - y) ** 2)) / np.sum((y.mean() - y) ** 2),
        ),
        Mistake(
            "baseline_against_predictions",
            "The baseline is compared with the predictions. Its errors are the mean of y minus y.",
            lambda y, h: 1 - np.sum((h - y) ** 2) / np.sum((y.mean() - h) ** 2),
        ),
    ],
    also_right=lambda y, predictions: 1 - np.mean(np.square(y - predictions)) / np.var(y),
)


def pairs_of_houses(rng: Generator) -> Iterator[Case]:
    yield {"theta": floats([50, 100, -20]), "first": floats([1, 1, 2]), "second": floats([1, 3, 3])}
    for n in (2, 4, 5):
        first, second = design(rng, 7, n)[:2]
        yield {"theta": nonzero(rng, n), "first": first, "second": second}


EXPLAIN_GAP = Exercise(
    explain_gap,
    cases=pairs_of_houses,
    hints=(
        "Find how much each feature changes, then what that change is worth. Add nothing up.",
        "Part j is θⱼ · (second[j] − first[j]). All three arrays are (n,), and so is the result.",
        "return ___ * (___ - ___)",
    ),
    mistakes=[
        Mistake(
            "whole_gap",
            "This is the whole gap, with its parts added up as @ does. Keep them apart with *.",
            lambda theta, first, second: theta @ (second - first),
        ),
        Mistake(
            "no_brackets",
            "Only the second house is multiplied by θ. Put the difference in brackets.",
            lambda theta, first, second: theta * second - first,
        ),
    ],
    also_right=lambda theta, first, second: [
        t * b - t * a for t, a, b in zip(theta, first, second)
    ],
)


def places(rng: Generator) -> Iterator[Case]:
    """Categories out of alphabetical order, one that never occurs, and values that have none."""
    yield {"values": np.array(["hill", "lake", "town"]), "categories": np.array(["lake", "hill"])}
    names = np.array(["east", "north", "north east", "old town", "south", "west"])
    for m, k in [(5, 3), (4, 4), (8, 4), (7, 5)]:
        *categories, unlisted = rng.permutation(names)[: k + 1]
        present = np.resize([unlisted, *categories[1:]], m)
        yield {"values": rng.permutation(present), "categories": np.array(categories)}


ONE_HOT = Exercise(
    one_hot,
    cases=places,
    hints=(
        "Make one column at a time: compare all the values with one category.",
        "Entry [i, j] is 1 if values[i] == categories[j], and otherwise 0. Each column is (m,), "
        "and the result is (m, k).",
        """
        columns = [___ == ___ for category in categories]
        return np.column_stack(___).astype(float)
        """,
    ),
    mistakes=[
        Mistake(
            "own_categories",
            "The columns come from the values that happen to occur. Use the given categories, so "
            "that new houses get the same columns as the old ones.",
            lambda values, categories: one_hot(values),
        ),
        Mistake(
            "sorted_categories",
            "The columns are in alphabetical order. Keep the order of categories.",
            lambda values, categories: one_hot(values, np.sort(categories)),
        ),
        Mistake(
            "drops_another",
            "The first category has lost its column. The reference is already left out of "
            "categories: give each one that is listed a column.",
            lambda values, categories: one_hot(values, categories[1:]),
        ),
        Mistake(
            "unlisted_as_first",
            "A value that is not listed is counted as the first category. Its row is all zeros.",
            lambda values, c: np.eye(len(c))[one_hot(values, c).argmax(axis=1)],
        ),
        Mistake(
            "paired_off",
            "values == categories compares the two arrays pair by pair. Compare all the values "
            "with one category at a time.",
            lambda values, categories: (values == categories).astype(float),
        ),
    ],
    also_right=lambda values, categories: [[int(v == c) for c in categories] for v in values],
)


def epochs(rng: Generator) -> Iterator[Case]:
    """Batches that divide the data exactly, that leave a rest, and one that holds it all."""
    first, *others = regressions(rng)
    yield first | {"alpha": 0.1, "order": np.array([2, 0, 1]), "batch_size": 2}
    for case, batch_size in zip(others, [1, 10, 3, 5]):
        alpha = float(f"{0.5 / (case['X'] ** 2).sum(axis=1).max():.2g}")
        order = rng.permutation(len(case["y"]))
        yield case | {"alpha": alpha, "order": order, "batch_size": batch_size}


MINIBATCH_EPOCH = Exercise(
    minibatch_epoch,
    cases=epochs,
    hints=(
        "Loop over the places where a batch starts. Each pass is one ordinary step, on a few rows.",
        "rows = order[start : start + batch_size], for start = 0, batch_size, 2 · batch_size, … "
        "X[rows] is (len(rows), n) and y[rows] is (len(rows),).",
        """
        for start in range(0, ___, ___):
            rows = order[___:___]
            theta = descent_step(___, ___, theta, alpha)
        return theta
        """,
    ),
    mistakes=[
        Mistake(
            "order_ignored",
            "The rows are taken as they stand in X. Take each batch's row numbers from order.",
            edited(minibatch_epoch, {"order[": "np.sort(order)["}),
        ),
        Mistake(
            "rest_dropped",
            "The rows left over after the last full batch are never used. They get a step too.",
            edited(minibatch_epoch, {"0, len(y)": "0, len(y) - batch_size + 1"}),
        ),
        Mistake(
            "first_batch_only",
            "Only the first batch counts. Is the return inside the loop?",
            edited(minibatch_epoch, {"range(0, len(y), batch_size)": "[0]"}),
        ),
        Mistake(
            "last_batch_only",
            "Only the last batch counts. Step inside the loop, and from the θ of the pass before.",
            edited(minibatch_epoch, {"len(y), batch_size)": "len(y), batch_size)[-1:]"}),
        ),
        Mistake(
            "all_rows_each_step",
            "Every step uses all the examples. Give it only the batch: X[rows] and y[rows].",
            edited(minibatch_epoch, {"[rows]": ""}),
        ),
        Mistake(
            "batches_overlap",
            "Each batch starts one row after the last one did. Move on by batch_size rows.",
            edited(minibatch_epoch, {"len(y), batch_size)": "len(y))"}),
        ),
        Mistake(
            "divides_by_m",
            "Each batch's sum is divided by all m examples. Divide by the rows in that batch.",
            edited(minibatch_epoch, {"alpha)": "alpha * len(rows) / len(y))"}),
        ),
        Mistake(
            "divides_by_batch_size",
            "A short last batch is divided by batch_size. Divide by the rows that it really has.",
            edited(minibatch_epoch, {"alpha)": "alpha * len(rows) / batch_size)"}),
        ),
        Mistake(
            "no_average",
            "A batch's gradient is a mean: divide its sum by the number of its rows.",
            edited(minibatch_epoch, {"alpha)": "alpha * len(rows))"}),
        ),
        Mistake(
            "never_moves",
            "θ comes back as it went in. descent_step returns a new array: store it as theta.",
            lambda X, y, theta, alpha, order, size: theta,
        ),
        Mistake(
            "labels_not_shuffled",
            "X is taken in the shuffled order and y is not, so the examples get each other's "
            "labels. Index both with the same row numbers.",
            edited(minibatch_epoch, {"y[rows]": "y[start : start + batch_size]"}),
        ),
    ],
    also_right=lambda X, y, theta, alpha, order, size: reduce(
        lambda t, rows: t - alpha * np.mean((X[rows] @ t - y[rows]) * X[rows].T, axis=1),
        np.split(order, range(size, len(y), size)),
        theta,
    ),
)

BEDROOM_COEFFICIENT = Quiz(
    "bedroom_coefficient",
    right="b",
    options={
        "a": "On their own, bedrooms had a positive slope: houses with more of them cost more.",
        "b": "A coefficient compares houses that are alike in the model's other features.",
        "c": "The model saw different houses, never one before and after building work. Houses "
        "with many small rooms may be cheaper for other reasons.",
        "d": "The descent has converged, and the fit improved. A negative coefficient is no fault.",
    },
    hints=["In the picture of the three size bands, what is the same along each line?"],
)

NUMBERED_NEIGHBORHOODS = Quiz(
    "numbered_neighborhoods",
    right="d",
    options={
        "a": "The cost of a linear model is convex whatever numbers its columns hold.",
        "b": "Bedrooms are whole numbers, and they work. But there, 4 really is more than 3.",
        "c": "One column has one coefficient. It is the one-hot columns that have one each.",
        "d": "With one coefficient, each step along the alphabet must change the price by the same "
        "amount.",
    },
    hints=["If that column's coefficient were 5, what would places 1, 2 and 3 add to the price?"],
)

RESTLESS_BATCHES = Quiz(
    "restless_batches",
    right="a",
    options={
        "a": "At the minimum the pulls of all the houses cancel, but those of a few do not. A "
        "smaller α or a larger batch calms the jitter.",
        "b": "The cost is the same convex bowl as before. Only our estimate of its slope is rough.",
        "c": "An epoch uses every house exactly once, whatever the size of the batches.",
        "d": "The path reaches the star early and then leaves it again. More epochs with the same "
        "α would jitter just as much.",
    },
    hints=["Stand exactly on the best line. Is it also the best line for four random houses?"],
)
