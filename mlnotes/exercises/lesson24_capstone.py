"""Lesson 24: the steps of a whole study, and a challenge that is judged on held-out examples."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes import datasets
from mlnotes.arrays import Matrix, Vector
from mlnotes.baseline import majority_label
from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import costly_when_low, features, floats, mean_learner, nonzero
from mlnotes.models import KNeighborsClassifier
from mlnotes.models.penguins import name_the_penguins
from mlnotes.scaling import mean_normalize, standardize
from mlnotes.study import (
    baseline_guess,
    error_interval,
    fold_error_table,
    scaled_predictions,
    simplest_good_model,
)
from mlnotes.validation import (
    Learner,
    accuracy,
    cross_validated_error,
    k_folds,
    rmse,
    standard_error,
    train_test_split,
)


def targets(rng: Generator) -> Iterator[Case]:
    yield {"y": np.array(["van", "car", "van"]), "classify": True}
    yield {"y": floats([1, 1, 7]), "classify": False}
    yield {"y": np.array(["van", "car", "bus", "van", "car"]), "classify": True}
    for counts in ([2, 5, 1], [1, 2, 4]):
        y = rng.permutation(np.repeat(np.sort(rng.choice(40, 3, replace=False)) + 3.0, counts))
        yield {"y": y, "classify": True}
        yield {"y": y + nonzero(rng, len(y)), "classify": False}


def amounts(rng: Generator) -> Iterator[Case]:
    """Numbers alone: a label drawn from y is too often the commonest."""
    yield {"y": rng.uniform(5, 60, rng.integers(4, 12)).round(2), "classify": False}


BASELINE_GUESS = Exercise(
    baseline_guess,
    cases=targets,
    secret_cases=amounts,
    hints=(
        "There are two cases, so start with an if. One of them is a single call of np.mean.",
        "np.unique(y, return_counts=True) gives the sorted labels and their counts, both (k,). "
        "argmax gives the position of the first largest count.",
        """
        if classify:
            labels, counts = np.unique(___, return_counts=True)
            return labels[___]
        return ___
        """,
    ),
    mistakes=[
        Mistake(
            "median",
            "For numbers this is the median. The guess with the lowest RMSE is the mean.",
            edited(baseline_guess, {"np.mean": "np.median"}),
        ),
        Mistake(
            "position",
            "This is the position of the largest count. Look up the label at that position.",
            edited(baseline_guess, majority_label=edited(majority_label, {"names.item": ""})),
        ),
        Mistake(
            "count",
            "This is how often the commonest label occurs. Return the label itself.",
            edited(baseline_guess, majority_label=lambda y: max(Counter(y).values())),
        ),
        Mistake(
            "tie_to_first_seen",
            "A tie goes to the label that comes first in y. It should go to the first in sorted "
            "order, so that shuffling the rows changes nothing.",
            edited(baseline_guess, majority_label=lambda y: Counter(y).most_common(1)[0][0]),
        ),
        Mistake(
            "goes_by_type",
            "Labels that are numbers get averaged. Let classify decide, not the type of y.",
            lambda y, classify: baseline_guess(y, y.dtype.kind == "U"),
        ),
    ],
    also_right=lambda y, classify: (
        max(sorted(y), key=list(y).count) if classify else sum(y) / len(y)
    ),
)


def quick_line(X: Matrix, y: Vector, X_new: Matrix) -> Vector:
    """Least squares if the columns are standardised and unrelated, so it shows any other scale."""
    return np.mean(y) + np.asarray(X_new) @ np.transpose(X) @ y / len(y)


def tables_to_scale(rng: Generator) -> Iterator[Case]:
    hand = {"X": floats([[2], [6]]), "y": floats([10, 20]), "X_new": floats([[8]])}
    yield {"learner": quick_line} | hand
    for m, n in [(5, 2), (7, 3), (9, 4)]:
        X, X_new = np.split(features(rng, m + n + 1, n), [m])
        if n == 4:
            X[:, 1] = 2.0
        yield {"learner": quick_line, "X": X, "y": nonzero(rng, m), "X_new": X_new}


def scaled_by_hand(learner: Learner, X: Matrix, y: Vector, X_new: Matrix) -> Vector:
    mu, sigma = X.mean(axis=0), [np.std(column) or 1 for column in X.T]
    return learner((X - mu) / sigma, y, (X_new - mu) / sigma)


SCALED_PREDICTIONS = Exercise(
    scaled_predictions,
    cases=tables_to_scale,
    hints=(
        "Measure the columns once, on the rows that the model learns from. Use those same "
        "measurements on both tables, then call the learner.",
        "μ and σ are (n,), and come from X alone. The learner gets (X − μ) / σ, y and "
        "(X_new − μ) / σ.",
        """
        X_scaled, mu, sigma = mlnotes.standardize(___)
        return learner(___, y, (___ - mu) / sigma)
        """,
    ),
    mistakes=[
        Mistake(
            "own_statistics",
            "X_new is scaled by its own mean and spread, so the same number means different "
            "things in the two tables. Use the μ and σ of X for both.",
            edited(scaled_predictions, apply_scaling=lambda new, mu, sigma: standardize(new)[0]),
        ),
        Mistake(
            "leaks",
            "μ and σ come from both tables together, so the held-out rows leak into training. "
            "Take them from X alone.",
            edited(
                scaled_predictions,
                {"(X)": "(np.vstack([X, X_new]))", "(X_scaled,": "(X_scaled[: len(X)],"},
            ),
        ),
        Mistake(
            "new_rows_unscaled",
            "The model learns from scaled rows and is asked about raw ones. Scale X_new too.",
            edited(scaled_predictions, apply_scaling=lambda new, mu, sigma: new),
        ),
        Mistake(
            "old_rows_unscaled",
            "X_new is scaled, but the learner is given the raw X. Pass the scaled one.",
            edited(scaled_predictions, {"learner(X_scaled": "learner(X"}),
        ),
        Mistake(
            "constant_column",
            "A column that is constant in X has σ = 0, and dividing by it gives nan. Use 1 "
            "there, as mlnotes.standardize does.",
            edited(
                scaled_predictions,
                standardize=edited(standardize, column_deviations=lambda X: X.std(0)),
            ),
        ),
        Mistake(
            "by_span",
            "The columns are divided by their spans. Divide by their standard deviations.",
            edited(scaled_predictions, standardize=mean_normalize),
        ),
    ],
    also_right=scaled_by_hand,
)


def guess_max(X: Matrix, y: Vector, X_new: Matrix) -> Vector:
    return np.full(len(X_new), np.max(y))


def largest_miss(y: Vector, predictions: Vector) -> float:
    return float(np.max(np.abs(np.subtract(y, predictions))))


def contests(rng: Generator) -> Iterator[Case]:
    hand = {"X": floats([[1], [2], [3]]), "y": floats([2, 4, 9]), "folds": k_folds(np.arange(3), 3)}
    yield {"learners": [mean_learner, guess_max]} | hand | {"error": rmse}
    for m, k, error in [(7, 2, rmse), (10, 4, costly_when_low), (11, 5, rmse)]:
        yield {
            "learners": [quick_line, mean_learner, guess_max],
            "X": features(rng, m, 2),
            "y": nonzero(rng, m),
            "folds": k_folds(rng.permutation(m), k),
            "error": error,
        }


FOLD_ERROR_TABLE = Exercise(
    fold_error_table,
    cases=contests,
    hints=(
        "Two loops, one inside the other: learners for the rows, folds for the columns.",
        "table[i, j] = error(y[fold], learner(X[rest], y[rest], X[fold])), for learner i and "
        "fold j. rest is every row number that is not in the fold.",
        """
        table = np.zeros((len(___), len(___)))
        for j, fold in enumerate(folds):
            rest = np.delete(np.arange(len(y)), ___)
            for i, learner in enumerate(learners):
                table[i, j] = error(___, learner(___, ___, ___))
        return table
        """,
    ),
    mistakes=[
        Mistake(
            "averaged",
            "These are the means over the folds. Keep each fold's error: their spread is needed.",
            lambda *arguments: fold_error_table(*arguments).mean(axis=1),
        ),
        Mistake(
            "trains_on_everything",
            "The learner trains on all the rows, the fold included. Leave the fold out.",
            edited(fold_error_table, {"X[rest], y[rest]": "X, y"}),
        ),
        Mistake(
            "trains_on_the_fold",
            "The learner trains on the fold that it is scored on. Train on all the other rows.",
            edited(fold_error_table, {"[rest]": "[fold]"}),
        ),
        Mistake(
            "always_rmse",
            "The measure is always the RMSE. Use the error function that is passed in.",
            lambda learners, X, y, folds, error: fold_error_table(learners, X, y, folds, rmse),
        ),
    ],
    also_right=lambda learners, X, y, folds, error: [
        [cross_validated_error(f, X, y, [fold], error) for fold in folds] for f in learners
    ],
)


def error_tables(rng: Generator) -> Iterator[Case]:
    yield {"errors": floats([[8, 10], [4, 5], [3, 5]]), "allowance": 1.0}
    yield {"errors": floats([[8, 10], [5, 7], [3, 5], [5, 6]]), "allowance": 0.0}
    for k, allowance in [(3, 1.0), (4, 2.0), (5, 0.5)]:
        # Means on both sides of the limit, so close to it that any other limit changes the choice.
        gaps = allowance * floats([*[6.0] * rng.integers(1, 4), 1.04, 0.96, 0.5, 0, 3])
        wobble = np.array([nonzero(rng, k) for _ in gaps])
        wobble -= wobble.mean(axis=1, keepdims=True)
        wobble /= [[standard_error(row)] for row in wobble]
        spreads = np.where(gaps == 0, 1.0, 2.0)[:, None]
        errors = rng.uniform(2, 4) * (12 + gaps[:, None] + spreads * wobble)
        yield {"errors": errors.round(2), "allowance": allowance}


def longer_tables(rng: Generator) -> Iterator[Case]:
    """The same tables, with more poor models before and after."""
    for case in error_tables(rng):
        poor = [case["errors"][0] + rng.integers(1, 9, (rng.integers(30), 1)) for _ in range(2)]
        yield case | {"errors": np.vstack([poor[0], case["errors"], poor[1]])}


def first_within_the_limit(errors: Matrix, allowance: float) -> int:
    best = min(errors, key=np.mean)
    limit = best.mean() + allowance * np.sqrt(best.var() / (len(best) - 1))
    return next(i for i, row in enumerate(errors) if row.mean() <= limit)


SIMPLEST_GOOD_MODEL = Exercise(
    simplest_good_model,
    cases=error_tables,
    secret_cases=longer_tables,
    hints=(
        "Find the best row, use it to set a limit, then go down from the top until a mean is at "
        "or below that limit.",
        "means is (models,). limit = the lowest mean + allowance · s / √k, where s is the "
        "std(ddof=1) of that one row, and k is the number of columns.",
        """
        means = errors.mean(axis=___)
        best = errors[___]
        limit = ___ + allowance * best.std(ddof=1) / np.sqrt(___)
        return np.flatnonzero(___)[0]
        """,
    ),
    mistakes=[
        Mistake(
            "lowest_mean",
            "This is the row with the lowest mean. An earlier row within the limit comes first.",
            lambda errors, allowance: errors.mean(axis=1).argmin(),
        ),
        Mistake(
            "population_spread",
            "The limit is a little too tight. The standard error is std(ddof=1), over the square "
            "root of the number of folds.",
            edited(simplest_good_model, standard_error=lambda row: row.std() / np.sqrt(len(row))),
        ),
        Mistake(
            "limit_too_wide",
            "The limit is too generous. Take the spread of the best row alone, and divide it by "
            "the square root of the number of folds.",
            edited(simplest_good_model, standard_error=lambda row: row.std(ddof=1)),
        ),
        Mistake(
            "strictly_below",
            "A mean exactly at the limit counts too. With no allowance, that is the best row's.",
            edited(simplest_good_model, {"<=": "<"}),
        ),
    ],
    also_right=first_within_the_limit,
)


def resampled_tests(rng: Generator) -> Iterator[Case]:
    hand = {"y": floats([10, 20]), "predictions": floats([11, 27])}
    yield hand | {"resamples": np.array([[0, 0], [0, 1], [1, 1]]), "error": rmse}
    for m, count, error in [(5, 8, rmse), (3, 12, largest_miss), (7, 30, rmse)]:
        y, resamples = nonzero(rng, m), rng.integers(m, size=(count, m))
        yield {"y": y, "predictions": y + nonzero(rng, m), "resamples": resamples, "error": error}


ERROR_INTERVAL = Exercise(
    error_interval,
    results=("low", "high"),
    cases=resampled_tests,
    hints=(
        "Each row of resamples is a pretend test set. Score each, and keep the scores in a list.",
        "For each row of row numbers: error(y[rows], predictions[rows]). Then take two "
        "percentiles of that list.",
        """
        errors = [error(___, ___) for rows in resamples]
        low, high = np.percentile(___, [___, ___])
        return low, high
        """,
    ),
    mistakes=[
        Mistake(
            "unpaired",
            "Only y is resampled, so targets meet the wrong predictions. Index both by the rows.",
            edited(error_interval, {"predictions[rows]": "predictions"}),
        ),
        Mistake(
            "fractions",
            "np.percentile counts from 0 to 100. Ask for 2.5 and 97.5, not 0.025 and 0.975.",
            edited(error_interval, {"2.5, 97.5": "0.025, 0.975"}),
        ),
        Mistake(
            "middle_ninety",
            "From 5 to 95 is the middle 90%. The middle 95% leaves out 2.5% at each end.",
            edited(error_interval, {"2.5, 97.5": "5, 95"}),
        ),
        Mistake(
            "extremes",
            "These are the smallest and largest errors, which spread further the more resamples "
            "you draw. Take the two percentiles.",
            edited(error_interval, {"2.5, 97.5": "0, 100"}),
        ),
        Mistake(
            "always_rmse",
            "The measure is always the RMSE. Use the error function that is passed in.",
            lambda y, predictions, rows, error: error_interval(y, predictions, rows, rmse),
        ),
    ],
    also_right=lambda y, predictions, resamples, error: tuple(
        np.quantile(list(map(error, y[resamples], predictions[resamples])), [0.025, 0.975])
    ),
)

BAR = 0.85  # the accuracy that the challenge demands


def colonies(rng: Generator) -> Iterator[Case]:
    penguins = datasets.penguins()
    X = (penguins.X / [10, 10, 10, 1]).round(2)  # centimetres and grams
    for _ in range(3):
        known, new, y, truth = train_test_split(X, penguins.y, rng.permutation(len(X)), 0.45)
        yield {"X": known, "y": y, "X_new": new, "truth": truth}


def reaches_the_bar(case: Case, result: Vector) -> str | None:
    truth = case["truth"]
    if not set(result.tolist()) <= set(case["y"].tolist()):
        return "some predictions are not species. Return the names, written as they are in y."
    if accuracy(truth, result) >= BAR:
        return None
    right = int(np.sum(truth == result))
    return f"it names {right} of {len(truth)} held-out penguins rightly, short of {BAR:.0%}."


def neighbors(k: int) -> Learner:
    return lambda X, y, X_new: KNeighborsClassifier(k).fit(X, y).predict(X_new)


GRAMS = "Neighbours on the raw columns go by body mass alone, since grams dwarf centimetres."


def measured_again(rng: Generator) -> Iterator[Case]:
    """The same birds, a hair apart, so that none can be looked up by its measurements."""
    for case in colonies(rng):
        yield case | {"X_new": case["X_new"] + rng.uniform(-0.001, 0.001, case["X_new"].shape)}


NAME_THE_PENGUINS = Exercise(
    name_the_penguins,
    cases=colonies,
    secret_cases=measured_again,
    judge=reaches_the_bar,
    hints=(
        "Run the study above on datasets.penguins(), and see which models do well.",
        "Fit a classifier to X, (m, 4), and y, and return its (p,) predictions for X_new. If it "
        "measures distances, scale both tables by the μ and σ of X.",
        """
        X_scaled, mu, sigma = mlnotes.standardize(X)
        model = models.___().fit(___, y)
        return model.predict(___)
        """,
    ),
    mistakes=[
        Mistake(
            "baseline",
            "Every penguin gets the commonest species. Does the model see the measurements, and "
            "is X_new on the same scale as the rows that it learnt from?",
            lambda X, y, X_new: np.full(len(X_new), baseline_guess(y, True)),
        ),
        Mistake("unscaled_neighbors", f"{GRAMS} Scale first.", neighbors(5)),
        Mistake("unscaled_three_neighbors", f"{GRAMS} Scale first.", neighbors(3)),
        Mistake("unscaled_nearest", f"{GRAMS} Scale first.", neighbors(1)),
        Mistake(
            "new_rows_unscaled",
            "Every penguin is called a Gentoo, the largest species. That happens when a model "
            "learns from scaled rows and is asked about raw ones: scale X_new too.",
            lambda X, y, X_new: np.full(len(X_new), "Gentoo"),
        ),
    ],
    also_right=lambda X, y, X_new: list(scaled_predictions(neighbors(3), X, y, X_new)),
)

SPLIT_FIRST = Quiz(
    "split_first",
    right="c",
    options={
        "a": "Shuffling makes it worse: it scatters each patient's visits over both sides.",
        "b": "More test rows would measure the wrong thing more precisely. Nearly all of them "
        "would still be from patients whom the model knows.",
        "c": "The test should differ from the training rows as the future will: by being other "
        "people. Otherwise a model scores well just by recognising the patient.",
        "d": "Every fold would hold patients who are in the other folds too: the same leak, "
        "five times over.",
    },
    hints=["What could nearest neighbours do with a test row whose patient it has already seen?"],
)

SECOND_LOOK = Quiz(
    "second_look",
    right="d",
    options={
        "a": "No model trained on those rows, but you chose by them. Choosing is fitting too.",
        "b": "A winner is picked partly for being lucky on these rows. Luck lowers its error.",
        "c": "Each score alone is as likely high as low. The lowest of twenty is not: you picked "
        "it for being low.",
        "d": "The lowest of many noisy scores is partly luck. The test set has become a "
        "validation set, and an honest figure now needs fresh rows.",
    },
    hints=["Twenty people each toss ten coins. Will the one with most heads do as well next time?"],
)

OUT_OF_DATE = Quiz(
    "out_of_date",
    right="a",
    options={
        "a": "Shuffled folds test on years that the model has seen. Holding out the latest years "
        "rehearses the real job, which is to reach beyond them.",
        "b": "With more folds the held-out cars are still from the same years as the rest.",
        "c": "The bootstrap redraws the rows that you have. It measures the luck of the draw, and "
        "knows nothing of rows of another kind.",
        "d": "A more flexible model fits the old years more closely. It has seen no more of the "
        "new ones, and shuffled folds would not show that.",
    },
    hints=[
        "How do the new cars differ from the old? Which check makes its held-out rows differ so?"
    ],
)
