"""Lesson 09: holding examples back, cross-validation, learning curves and leaks."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Vector
from mlnotes.checking import Case, Curve, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import (
    costly_when_low,
    features,
    floats,
    mean_learner,
    nearby_learner,
    nonzero,
)
from mlnotes.validation import (
    cross_validated_error,
    k_folds,
    learning_curve,
    rmse,
    split_by_time,
    train_test_split,
)

PIECES = ("X_train", "X_test", "y_train", "y_test")


def examples(rng: Generator, m: int, n: int) -> Case:
    """m examples of n features. A single feature is flat."""
    return {"X": features(rng, m, n) if n > 1 else nonzero(rng, m), "y": nonzero(rng, m)}


def splits(rng: Generator) -> Iterator[Case]:
    hand = {"X": floats([10, 20, 30, 40]), "y": floats([1, 2, 3, 4])}
    yield hand | {"order": np.array([2, 0, 3, 1]), "test_fraction": 0.25}
    for m, n, share in [(9, 2, 0.3), (7, 3, 0.3), (11, 1, 0.6), (10, 2, 0.4)]:
        yield examples(rng, m, n) | {"order": rng.permutation(m), "test_fraction": share}


TRAIN_TEST_SPLIT = Exercise(
    train_test_split,
    results=PIECES,
    cases=splits,
    hints=(
        "Cut the row numbers, not the data. Then use the same row numbers on X and on y.",
        "With k = round(m · test_fraction), the test rows are the first k entries of order, and "
        "the training rows are the other m − k.",
        """
        k = round(___ * ___)
        test, train = order[___], order[___]
        return X[___], X[___], y[___], y[___]
        """,
    ),
    mistakes=[
        Mistake(
            "not_shuffled",
            "The rows are cut as they stand. Take the row numbers from order.",
            edited(train_test_split, {"order[": "np.sort(order)["}),
        ),
        Mistake(
            "tests_the_last",
            "The test rows come from the end of order. Take them from its start.",
            edited(
                train_test_split, {"order[:count], order[count:]": "order[-count:], order[:-count]"}
            ),
        ),
        Mistake(
            "sides_swapped",
            "The first rows of order go to training. They are the test rows.",
            edited(train_test_split, {"test, train =": "train, test ="}),
        ),
        Mistake(
            "rounds_down",
            "The number of test rows is rounded down, as int does. Use round: 2.7 becomes 3.",
            edited(train_test_split, round=int),
        ),
        Mistake(
            "trains_on_all",
            "The test rows are in the training set too. A row belongs to one side only.",
            edited(train_test_split, {"order[count:]": "order"}),
        ),
        Mistake(
            "labels_not_shuffled",
            "X is shuffled and y is not, so rows lose their labels. Index both with the same rows.",
            edited(train_test_split, {"y[train], y[test]": "y[count:], y[:count]"}),
        ),
        Mistake(
            "training_rows_sorted",
            "The right rows train, but in the table's own order. Keep them as order gives them.",
            edited(train_test_split, {"order[count:]": "np.sort(order[count:])"}),
        ),
    ],
    also_right=lambda X, y, order, share: [
        piece for data in (X, y) for piece in np.split(data[order], [round(share * len(y))])[::-1]
    ],
)


def orders(rng: Generator) -> Iterator[Case]:
    yield {"order": np.array([4, 0, 6, 2, 5, 1, 3]), "k": 3}
    for m, k in [(8, 4), (11, 3), (13, 5), (9, 2), (4, 4)]:
        yield {"order": rng.permutation(m), "k": k}


K_FOLDS = Exercise(
    k_folds,
    cases=orders,
    hints=(
        "Work out how long each fold is, then walk along order, slicing off one after another.",
        "Every fold has m // k rows, and the first m % k folds have one more. Each starts where "
        "the one before stopped. (np.array_split cuts by the same rule.)",
        """
        folds, start = [], 0
        for i in range(k):
            size = len(order) // k
            if i < ___:
                size += 1
            folds.append(order[___:___])
            start += ___
        return folds
        """,
    ),
    mistakes=[
        Mistake(
            "drops_the_rest",
            "When m does not divide by k, the rows left over are in no fold. Give one each to the "
            "first m % k folds.",
            lambda order, k: np.split(order[: len(order) // k * k], k),
        ),
        Mistake(
            "rest_in_last",
            "The last fold takes all the rows left over. Give one each to the first m % k folds.",
            lambda order, k: np.split(order, np.arange(1, k) * (len(order) // k)),
        ),
        Mistake(
            "all_longer",
            "Every fold is made longer, so the last runs short. Only the first m % k get one more.",
            lambda order, k: np.split(order, np.arange(1, k) * math.ceil(len(order) / k)),
        ),
        Mistake(
            "starts_by_own_size",
            "Fold i starts at i times its own size, so some rows come twice and others never. "
            "Start each fold where the one before stopped.",
            lambda order, k: [
                order[i * len(f) :][: len(f)] for i, f in enumerate(k_folds(order, k))
            ],
        ),
        Mistake(
            "k_as_size",
            "Each fold has k rows. k says how many folds there are.",
            lambda order, k: np.split(order, range(k, len(order), k)),
        ),
        Mistake(
            "dealt_like_cards",
            "The rows are dealt out in turn. Cut order into consecutive runs.",
            lambda order, k: [order[i::k] for i in range(k)],
        ),
        Mistake(
            "positions",
            "The folds hold 0, 1, 2, ... Fill them with the entries of order, which are shuffled.",
            lambda order, k: k_folds(np.sort(order), k),
        ),
    ],
    also_right=lambda order, k: [fold.tolist() for fold in np.array_split(order, k)],
)


def mean_miss(y: Vector, predictions: Vector) -> float:
    """the mean of |prediction − y|"""
    return float(np.mean(np.abs(np.subtract(predictions, y))))


def validations(rng: Generator) -> Iterator[Case]:
    hand = {"X": floats([10, 20, 30]), "y": floats([2, 4, 12]), "learner": mean_learner}
    yield hand | {"folds": k_folds(np.arange(3), 3), "error": rmse}
    for m, n, k, error in [(7, 2, 3, rmse), (9, 1, 4, costly_when_low), (11, 3, 2, rmse)]:
        folds = k_folds(rng.permutation(m), k)
        yield examples(rng, m, n) | {"learner": nearby_learner, "folds": folds, "error": error}


CROSS_VALIDATED_ERROR = Exercise(
    cross_validated_error,
    cases=validations,
    hints=(
        "Loop over the folds. In each pass the fold is the test, and every other row trains.",
        "For each fold: predictions = learner(training X, training y, the fold's X), then "
        "error(the fold's y, predictions). Return the mean of those k numbers.",
        """
        errors = []
        for fold in folds:
            train = np.delete(np.arange(len(y)), ___)
            predictions = learner(X[___], y[___], X[___])
            errors.append(error(___, predictions))
        return ___
        """,
    ),
    mistakes=[
        Mistake(
            "trains_on_all",
            "The learner sees the rows that it is tested on. Leave the fold out of its training.",
            edited(cross_validated_error, {"X[train], y[train]": "X, y"}),
        ),
        Mistake(
            "sides_swapped",
            "It trains on the fold and tests on the rest. The fold is the test.",
            edited(
                cross_validated_error, {"errors.append": "train, test = test, train; errors.append"}
            ),
        ),
        Mistake(
            "training_error",
            "The error is measured on the training rows. Predict and score the fold's rows.",
            edited(cross_validated_error, {"[test]": "[train]"}),
        ),
        Mistake(
            "sums",
            "The errors are added up. Take their mean.",
            edited(cross_validated_error, {"np.mean": "np.sum"}),
        ),
        Mistake(
            "first_fold_only",
            "Only the first fold counts. Is the return inside the loop?",
            edited(cross_validated_error, {"np.mean(errors)": "errors[0]"}),
        ),
        Mistake(
            "last_fold_only",
            "Only the last fold counts. Keep every fold's error, in a list made before the loop.",
            edited(cross_validated_error, {"np.mean(errors)": "errors[-1]"}),
        ),
        Mistake(
            "always_rmse",
            "It always scores by RMSE. Call the error function that is passed in.",
            lambda learner, X, y, folds, error: cross_validated_error(learner, X, y, folds),
        ),
        Mistake(
            "always_mean_miss",
            "It always scores by the mean size of the misses. Call the error function passed in.",
            lambda learner, X, y, folds, _: cross_validated_error(learner, X, y, folds, mean_miss),
        ),
        Mistake(
            "scored_once",
            "All the predictions are scored together. Score each fold, then take the mean.",
            lambda learner, X, y, folds, error: error(
                y[np.concatenate(folds)],
                np.hstack([learner(np.delete(X, f, 0), np.delete(y, f), X[f]) for f in folds]),
            ),
        ),
    ],
    also_right=lambda learner, X, y, folds, error: sum(
        error(y[fold], learner(np.delete(X, fold, axis=0), np.delete(y, fold), X[fold]))
        / len(folds)
        for fold in folds
    ),
)


def growing_samples(rng: Generator) -> Iterator[Case]:
    hand = {"X": floats([10, 20, 30]), "y": floats([2, 4, 12]), "learner": mean_learner}
    yield hand | {"X_test": floats([40]), "y_test": floats([7]), "sizes": [1, 2], "error": rmse}
    for m, n, sizes, error in [(9, 2, [2, 5, 9], rmse), (8, 1, [3, 4, 6, 7], mean_miss)]:
        test = examples(rng, 5, n)
        rest = {"X_test": test["X"], "y_test": test["y"], "sizes": sizes, "error": error}
        yield examples(rng, m, n) | rest | {"learner": nearby_learner}


LEARNING_CURVE = Exercise(
    learning_curve,
    results=("training_errors", "test_errors"),
    cases=growing_samples,
    curve=Curve("training examples", "test error", lambda case, got: (case["sizes"], got[1])),
    hints=(
        "For each size, slice off the first rows. Ask the learner twice: once about those same "
        "rows, and once about the test rows.",
        "Train on X[:size] and y[:size]. The training error is on those rows only; the test error "
        "is on all of X_test. Each result has one entry for each size.",
        """
        training, test = [], []
        for size in sizes:
            X_seen, y_seen = ___, ___
            training.append(error(___, learner(X_seen, y_seen, ___)))
            test.append(error(___, learner(X_seen, y_seen, ___)))
        return training, test
        """,
    ),
    mistakes=[
        Mistake(
            "scores_unseen_rows",
            "The training error is measured on all of X. Use only the rows that were trained on.",
            edited(
                learning_curve, {"y[rows], predictions[:size]": "y, learner(X[rows], y[rows], X)"}
            ),
        ),
        Mistake(
            "trains_on_all",
            "The learner is trained on all of X every time. Give it only the first `size` rows.",
            lambda learner, X, y, X_test, y_test, sizes, error: (
                ...,
                [error(y_test, learner(X, y, X_test))] * len(sizes),
            ),
        ),
        Mistake(
            "test_set_cut",
            "The test set is cut to `size` rows too. Score every model on all of it.",
            lambda learner, X, y, X_test, y_test, sizes, error: (
                ...,
                [error(y_test[:k], learner(X[:k], y[:k], X_test[:k])) for k in sizes],
            ),
        ),
        Mistake(
            "trains_on_the_test",
            "For the test error, the learner is trained on the test set. Train it on the first "
            "`size` rows of X both times: only its last argument changes.",
            lambda learner, X, y, X_test, y_test, sizes, error: (
                ...,
                [error(y_test, learner(X_test, y_test, X_test))] * len(sizes),
            ),
        ),
        Mistake(
            "one_row_extra",
            "It trains on one row too many. X[:size] already holds `size` rows.",
            edited(learning_curve, {"rows = ": "size = min(size + 1, len(y)); rows = "}),
        ),
        Mistake(
            "always_rmse",
            "It always scores by RMSE. Call the error function that is passed in.",
            lambda *arguments: learning_curve(*arguments[:-1]),
        ),
    ],
    also_right=lambda learner, X, y, X_test, y_test, sizes, error: (
        [error(y[:k], learner(X[:k], y[:k], X[:k])) for k in sizes],
        [error(y_test, learner(X[:k], y[:k], X_test)) for k in sizes],
    ),
)


def timed_rows(rng: Generator) -> Iterator[Case]:
    hand = {"X": floats([10, 20, 30, 40]), "y": floats([1, 2, 3, 4])}
    yield hand | {"times": floats([5, 9, 6, 7]), "cutoff": 7.0}
    for m, n in [(7, 2), (9, 1), (10, 3)]:
        times = rng.permutation(np.arange(m) // 2 + 1.0)
        yield examples(rng, m, n) | {"times": times, "cutoff": 3.0}


SPLIT_BY_TIME = Exercise(
    split_by_time,
    results=PIECES,
    cases=timed_rows,
    hints=(
        "Comparing the times with the cutoff gives True or False for each row. Index with that.",
        "The training rows have time < cutoff, and the test rows have time ≥ cutoff. Each mask is "
        "(m,), and serves for both X and y.",
        """
        past, future = ___ < ___, ___ >= ___
        return X[___], X[___], y[___], y[___]
        """,
    ),
    mistakes=[
        Mistake(
            "cutoff_trained_on",
            "Rows at the cutoff itself go to training. They are the first of the test rows.",
            edited(split_by_time, {"times <": "times <=", "times >=": "times >"}),
        ),
        Mistake(
            "cutoff_lost",
            "Rows at the cutoff itself are on neither side. They belong to the test: use >=.",
            edited(split_by_time, {"times >=": "times >"}),
        ),
        Mistake(
            "cutoff_on_both_sides",
            "Rows at the cutoff itself are on both sides, which is a leak. Train on those before.",
            edited(split_by_time, {"times <": "times <="}),
        ),
        Mistake(
            "trains_on_the_future",
            "It trains on the later rows and tests on the earlier ones. Turn that round.",
            edited(split_by_time, {"past, future =": "future, past ="}),
        ),
        Mistake(
            "sorted_by_time",
            "The rows are on the right sides, but sorted by time. Keep the order they came in.",
            lambda X, y, times, cutoff: split_by_time(
                X[order := times.argsort(stable=True)], y[order], times[order], cutoff
            ),
        ),
    ],
    also_right=lambda X, y, times, cutoff: [
        [row for row, time in zip(data, times) if (time < cutoff) == is_past]
        for data in (X, y)
        for is_past in (True, False)
    ],
)

FALLING_TRAINING_ERROR = Quiz(
    "falling_training_error",
    right="c",
    options={
        "a": "Random numbers say nothing about a new car. They can only help with the old ones.",
        "b": "Among 30 cars, each column matches the noise a little by luck, and the fit uses it.",
        "c": "The new parameters fit the noise of these 30 cars, and add noise to every other "
        "prediction. So a falling training error is no evidence of a pattern.",
        "d": "With the new parameters at 0 it is the old parabola, so the best fit to the training "
        "cars cannot be worse.",
    },
    hints=["What did the extra powers of degree 10 do to each error? Did they find a pattern?"],
)

MORE_DATA = Quiz(
    "more_data",
    right="a",
    options={
        "a": "The model does badly even on examples that it has seen: it underfits.",
        "b": "More examples close the gap between the two errors, and there is no gap left.",
        "c": "That cures overfitting, whose sign is a training error far below the test error.",
        "d": "A larger test set measures the error more exactly, but does not lower it.",
    },
    hints=["Which of the two learning curves above looks like this?"],
)

SPOT_THE_LEAK = Quiz(
    "spot_the_leak",
    right="d",
    options={
        "a": "That is the right way: the statistics come from the training rows alone.",
        "b": "The folds are cut from the training rows, so the test rows have had no say.",
        "c": "Each row's new feature comes from that row alone, and no label is involved.",
        "d": "The test rows' labels helped to choose the features. Among enough candidates, some "
        "match those labels by luck. Choose with the training rows only.",
    },
    hints=["In which of them could changing a test row's label change the model?"],
)
