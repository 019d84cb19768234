"""Lesson 19: a forecast built from corrections, and when to stop adding them."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Matrix, Vector
from mlnotes.checking import Case, Curve, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import SIZES, features, floats, nonzero
from mlnotes.models.boosting import (
    Predict,
    boosting_round,
    early_stopping,
    pseudo_residuals,
    staged_predictions,
    timetable_forecast,
)


def timetables(rng: Generator) -> Iterator[Case]:
    yield {"slots": np.array([8, 3, 8]), "y": floats([40, 2, 60]), "new_slots": np.array([8, 3, 5])}
    for m in (7, 10, 14):
        known = rng.choice(12, 3, replace=False)
        slots = rng.permutation(np.resize(known, m))
        new_slots = rng.permutation([*known, known[0], 12])
        yield {"slots": slots, "y": rng.integers(1, 90, m).astype(float), "new_slots": new_slots}


TIMETABLE_FORECAST = Exercise(
    timetable_forecast,
    cases=timetables,
    hints=(
        "Take the new slots one at a time, and pick out the past values that share that slot.",
        "y[slots == slot] holds them. If it is empty, use all of y instead. Then take the mean.",
        """
        forecast = []
        for slot in new_slots:
            alike = y[___]
            forecast.append(___ if len(alike) > 0 else ___)
        return np.array(forecast)
        """,
    ),
    mistakes=[
        Mistake(
            "mean_of_nothing",
            "A slot that never occurred has no mean of its own. Give it the mean of all of y.",
            edited(timetable_forecast, {"y.mean()": "np.nan"}),
        ),
        Mistake(
            "unseen_is_zero",
            "A slot that never occurred is given 0. Give it the mean of all of y.",
            edited(timetable_forecast, {"y.mean()": "0"}),
        ),
        Mistake(
            "totals",
            "These are each slot's totals. Take their means.",
            edited(timetable_forecast, {"alike.mean()": "alike.sum()"}),
        ),
        Mistake(
            "latest_only",
            "Each slot gets its last value alone. Average all the values in that slot.",
            edited(timetable_forecast, {"alike.mean()": "alike[-1]"}),
        ),
        Mistake(
            "mean_of_the_means",
            "A slot that never occurred gets the mean of the slots' means. Give it the mean of "
            "all of y.",
            edited(
                timetable_forecast,
                {"y.mean()": "timetable_forecast(slots, y, np.unique(slots)).mean()"},
            ),
        ),
    ],
    also_right=lambda slots, y, new: [
        np.average(y, weights=(slots == slot) | (slot not in slots)) for slot in new
    ],
)


def fit_stump(X: Matrix, targets: Vector) -> Predict:
    """(fits a stump that asks whether column 0 is at most its mean)"""
    cut, targets = np.mean(X[:, 0]), np.asarray(targets)
    left, right = targets[X[:, 0] <= cut].mean(), targets[X[:, 0] > cut].mean()
    return lambda rows: np.where(rows[:, 0] <= cut, left, right)


def rounds(rng: Generator) -> Iterator[Case]:
    X, y = floats([[1], [2], [6]]), floats([10, 14, 36])
    yield {"fit": fit_stump, "X": X, "y": y, "predictions": np.full(3, 20.0), "rate": 0.5}
    for (m, n), rate in zip(SIZES, (0.1, 0.3, 0.8, 0.25)):
        X, y, predictions = features(rng, m, n), 10 * nonzero(rng, m), 10 * nonzero(rng, m)
        yield {"fit": fit_stump, "X": X, "y": y, "predictions": predictions, "rate": rate}


BOOSTING_ROUND = Exercise(
    boosting_round,
    cases=rounds,
    hints=(
        "The new tree never sees y itself, only what the predictions still miss.",
        "residuals = y − predictions, of shape (m,). fit(X, residuals) gives a function; calling "
        "that on X gives the correction, of which you add rate times.",
        """
        tree = fit(X, ___)
        return ___ + ___ * tree(___)
        """,
    ),
    mistakes=[
        Mistake(
            "fits_y",
            "The tree is fitted to y. Fit it to the residuals, y − predictions.",
            lambda fit, X, y, predictions, rate: predictions + rate * fit(X, y)(X),
        ),
        Mistake(
            "moves_away",
            "The predictions move away from y. Fit to y − predictions, and add the correction.",
            lambda fit, X, y, predictions, rate: boosting_round(fit, X, y, predictions, -rate),
        ),
        Mistake(
            "adds_residuals",
            "This adds the residuals themselves, which are unknown for a new hour. Add the tree's "
            "prediction of them.",
            lambda fit, X, y, predictions, rate: predictions + rate * (y - predictions),
        ),
        Mistake(
            "correction_only",
            "This is the correction alone. Add it to the predictions so far.",
            lambda fit, X, y, predictions, rate: rate * fit(X, y - predictions)(X),
        ),
        Mistake(
            "shrinks_everything",
            "The old predictions are shrunk too. Only the correction is multiplied by rate.",
            lambda fit, X, y, predictions, rate: rate * boosting_round(fit, X, y, predictions, 1),
        ),
    ],
    also_right=lambda fit, X, y, old, rate: old - fit(X, rate * (old - y))(X),
)


def stacks(rng: Generator) -> Iterator[Case]:
    yield {"start": 20.0, "corrections": floats([[-8, 16], [-4, 8], [2, 2]]), "rate": 0.5}
    for shape, rate in (((4, 3), 0.1), ((2, 5), 0.3), ((6, 4), 0.8)):
        corrections = rng.normal(0, 9, shape).round()
        yield {"start": float(rng.integers(5, 40)), "corrections": corrections, "rate": rate}


STAGED_PREDICTIONS = Exercise(
    staged_predictions,
    cases=stacks,
    steps="result",
    curve=Curve(
        "round",
        "prediction for the first hour",
        lambda case, stages: (np.arange(len(stages)) + 1, stages[:, 0]),
    ),
    hints=(
        "Each row is the row before it, plus a share of the next correction.",
        "Row k is start + rate · (corrections[0] + ... + corrections[k]). The rounds are axis 0.",
        "return ___ + ___ * np.cumsum(___, axis=___)",
    ),
    mistakes=[
        Mistake(
            "no_running_total",
            "Each row has only its own tree's correction. It needs all the earlier ones too.",
            lambda start, corrections, rate: start + rate * corrections,
        ),
        Mistake(
            "wrong_axis",
            "The totals run along the hours. They should run down the rounds: axis=0.",
            lambda start, corrections, rate: start + rate * corrections.cumsum(axis=1),
        ),
        Mistake(
            "start_every_round",
            "start is added again in every round. Add it once, outside the running total.",
            lambda start, corrections, rate: (start + rate * corrections).cumsum(axis=0),
        ),
        Mistake(
            "every_row_is_the_last",
            "Every row is the final prediction. With +=, a list holds one array many times over: "
            "write total = total + ..., which makes a new one.",
            lambda start, c, rate: np.tile(start + rate * c.sum(axis=0), (len(c), 1)),
        ),
    ],
    also_right=lambda start, c, rate: np.tri(len(c)) @ (rate * c) + start,
)


def error_histories(rng: Generator) -> Iterator[Case]:
    yield {"errors": floats([9, 7, 8, 7.5, 5]), "patience": 2}
    for shape, patience in (
        ([9, 7, 8, 8, 6, 7, 7, 5, 6, 7, 8, 1], 3),  # two recoveries, each just in time
        ([8, 5, 5, 6, 4], 2),  # a tie is no gain
        ([9, 8, 6, 5], 2),
        ([3, 6, 2], 1),
        ([4, 6, 7, 8, 9, 2], 2),
        ([5, 5, 6], 2),
        ([7, 4, 5], 4),
    ):
        errors = floats(shape) * rng.integers(2, 6) + rng.integers(10, 50)
        yield {"errors": errors, "patience": patience}


def long_histories(rng: Generator) -> Iterator[Case]:
    falls, rises = (rng.integers(1, 3, rng.integers(5, 30)) for _ in range(2))
    errors = 60.0 + np.cumsum([*-falls, *rises, -rises.sum() - 1])  # the last low comes too late
    yield {"errors": errors, "patience": int(rng.integers(1, 5))}


EARLY_STOPPING = Exercise(
    early_stopping,
    cases=error_histories,
    secret_cases=long_histories,
    hints=(
        "Walk along the errors, remembering where the lowest so far was. How long ago was that?",
        "With best as the index of the lowest so far, stop at index k once k − best reaches "
        "patience. errors[best] belongs to round best + 1.",
        """
        best = 0
        for k in range(len(errors)):
            if ___ < ___:
                best = k
            if ___ >= patience:
                break
        return ___
        """,
    ),
    mistakes=[
        Mistake(
            "never_stops",
            "This is the lowest error of all. The rounds after patience runs out would never have "
            "been trained, so they must not count.",
            lambda errors, patience: errors.argmin() + 1,
        ),
        Mistake(
            "returns_stopping_round",
            "This is the round at which the waiting ended. Go back to the best round seen.",
            edited(early_stopping, {"best + 1": "k + 1"}),
        ),
        Mistake(
            "waits_too_long",
            "It waits one round too many. Stop as soon as patience rounds have brought no new low.",
            lambda errors, patience: early_stopping(errors, patience + 1),
        ),
        Mistake(
            "count_not_reset",
            "Failed rounds are counted from the very start. They must come in a row: set the "
            "count back to 0 at each new low.",
            edited(
                early_stopping,
                {
                    "best = 0": "best = failures = 0",
                    "if k - best >=": "failures += k != best\n        if failures >=",
                },
            ),
        ),
        Mistake(
            "returns_error",
            "This is the lowest error. Return the number of the round that had it.",
            lambda errors, patience: errors[early_stopping(errors, patience) - 1],
        ),
        Mistake(
            "gives_up_too_soon",
            "It gives up one round too soon. Stop only when patience rounds in a row have brought "
            "no new low.",
            lambda errors, patience: early_stopping(errors, max(patience - 1, 1)),
        ),
        Mistake(
            "tie_counts",
            "Equalling the lowest error is not beating it. Use <, not <=.",
            edited(early_stopping, {"errors[k] <": "errors[k] <="}),
        ),
    ],
    also_right=lambda errors, patience: next(
        k + 1 for k in range(len(errors)) if errors[k : k + patience + 1].min() == errors[k]
    ),
)


def misses(rng: Generator) -> Iterator[Case]:
    yield {"y": floats([12, 90, 1]), "predictions": floats([10, 20, 9]), "cap": 5.0}
    for m in (4, 7, 10):
        cap, predictions = float(rng.integers(3, 9)), rng.integers(30, 60, m).astype(float)
        sizes = rng.permutation(np.r_[2.5, -3, 0.5, -0.2, rng.uniform(-2, 2, m - 4)])
        yield {"y": (predictions + cap * sizes).round(1), "predictions": predictions, "cap": cap}


PSEUDO_RESIDUALS = Exercise(
    pseudo_residuals,
    cases=misses,
    hints=(
        "Start from the ordinary residuals. Only those beyond the cap change, on either side.",
        "y − predictions, of shape (m,), clipped to the range from −cap to cap.",
        "return np.clip(___, ___, ___)",
    ),
    mistakes=[
        Mistake(
            "capped_above_only",
            "Large negative residuals get through. Hold them at −cap too.",
            lambda y, predictions, cap: np.minimum(y - predictions, cap),
        ),
        Mistake(
            "clips_y",
            "The cap is applied to y alone. Subtract the predictions first, then clip.",
            lambda y, predictions, cap: np.clip(y, -cap, cap) - predictions,
        ),
        Mistake(
            "negatives_lost",
            "Negative residuals have become 0. The lower limit is −cap.",
            lambda y, predictions, cap: np.clip(y - predictions, 0, cap),
        ),
        Mistake(
            "sign_lost_at_cap",
            "A residual below −cap has become +cap. It must keep its sign.",
            lambda y, p, cap: np.where(abs(y - p) > cap, cap, y - p),
        ),
        Mistake(
            "outliers_dropped",
            "Residuals beyond the cap have become 0. They still pull, as hard as the cap allows.",
            lambda y, p, cap: np.where(abs(y - p) > cap, 0, y - p),
        ),
    ],
    also_right=lambda y, p, cap: np.sign(y - p) * np.minimum(abs(y - p), cap),
)

SHUFFLED_HOURS = Quiz(
    "shuffled_hours",
    right="c",
    options={
        "a": "It would score better, but only because the test is easier. Next month's hours will "
        "not have their neighbours in the training set.",
        "b": "A tree sorts each column for itself. The order of the rows means nothing to it.",
        "c": "With 7 and 9 o'clock of the same morning to learn from, 8 o'clock is easy. A real "
        "forecast never has that help.",
        "d": "A fair sample of the same months tests filling in gaps. We want to know about "
        "months that have not happened yet.",
    },
    hints=["Pick one test hour. What does the shuffled training set know about that same day?"],
)

DROP_THE_FIRST_TREE = Quiz(
    "drop_the_first_tree",
    right="a",
    options={
        "a": "The later trees were fitted to what the first one left over, so none of them does "
        "its job. In a forest, each tree does the whole job.",
        "b": "That is true of the forest, which is an average. The boosted model is a sum, and "
        "its first term is its largest.",
        "c": "The later trees corrected the first one's errors, not its absence. They are not "
        "refitted when it goes.",
        "d": "A forest's trees are grown independently and are interchangeable. The first is "
        "nothing special.",
    },
    hints=["What was the second tree trained to predict, in each of the two models?"],
)

SMALLER_RATE = Quiz(
    "smaller_rate",
    right="b",
    options={
        "a": "Each round now goes a third as far, so the same rounds leave more of the pattern "
        "unlearned.",
        "b": "Rate times rounds is roughly the distance covered. Small steps cost time, and let "
        "many trees share each decision.",
        "c": "Smaller steps do delay overfitting, but they delay the useful learning just as much.",
        "d": "The unused part of a correction stays in the residuals, and the next trees pick it "
        "up. Nothing is lost.",
    },
    hints=["In the explorer, count the rounds to a validation RMSE of 65 at 0.3 and at 0.1."],
)
