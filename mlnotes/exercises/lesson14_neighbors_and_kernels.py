"""Lesson 14: distances, the nearest rows, their vote, and a weighted mean of them all."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Array
from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.checking.exercise import Extreme
from mlnotes.exercises.inputs import features, floats, nonzero
from mlnotes.models.kernel_regression import kernel_weights, nadaraya_watson
from mlnotes.models.neighbors import nearest, squared_distances, vote_shares


def two_tables(rng: Generator) -> Iterator[Case]:
    yield {"A": floats([[0, 0], [1, 2]]), "B": floats([[3, 4], [1, 0], [1, 2]])}
    for m, p, n in [(3, 3, 2), (5, 2, 3), (1, 6, 4)]:
        yield {"A": features(rng, m, n), "B": features(rng, p, n)}


SQUARED_DISTANCES = Exercise(
    squared_distances,
    cases=two_tables,
    hints=(
        "Subtract every row of B from every row of A, square, and add up over the features.",
        "(m, 1, n) minus (1, p, n) is (m, p, n). Summing the last axis leaves (m, p).",
        """
        differences = A[:, None, :] - ___
        return np.sum(___, axis=___)
        """,
    ),
    mistakes=[
        Mistake(
            "sum_squared",
            "The differences are summed and then squared, so they can cancel. Square them first.",
            edited(squared_distances, {"**2, axis=2)": ", axis=2) ** 2"}),
        ),
        Mistake(
            "absolute_differences",
            "This adds up the sizes of the differences. Add up their squares.",
            edited(squared_distances, {"differences**2": "abs(differences)"}),
        ),
        Mistake(
            "wrong_axis",
            "The sum runs over the rows of B. The features are on the last axis, axis=2.",
            edited(squared_distances, {"axis=2": "axis=1"}),
        ),
        Mistake(
            "difference_of_squares",
            "This is a² − b². Subtract first, and square the difference.",
            lambda A, B: (A[:, None] ** 2 - B**2).sum(2),
        ),
        Mistake(
            "features_not_summed",
            "These are the squared differences. Add them up over the features, axis=2.",
            edited(squared_distances, {"np.sum(differences**2, axis=2)": "differences**2"}),
        ),
    ],
    also_right=lambda A, B: (A**2).sum(1)[:, None] - 2 * A @ B.T + (B**2).sum(1),
)


def distance_tables(rng: Generator) -> Iterator[Case]:
    yield {"distances": floats([[9, 1, 16, 4], [3, 8, 0, 5]]), "k": 2}
    for m, p, k in [(3, 7, 4), (4, 5, 1), (2, 6, 6)]:
        yield {"distances": rng.permutation(60)[: m * p].reshape(m, p) / 4, "k": k}


NEAREST = Exercise(
    nearest,
    cases=distance_tables,
    hints=(
        "Put each row's positions in order of distance, then keep the first few of each row.",
        "np.argsort along axis 1 gives an (m, p) table of positions. Keep k of its columns.",
        "return np.argsort(___, axis=___)[:, ___]",
    ),
    mistakes=[
        Mistake(
            "distances_returned",
            "These are the distances. Return their positions: np.argsort, not np.sort.",
            lambda d, k: np.sort(d)[:, :k],
        ),
        Mistake(
            "furthest",
            "These are the k furthest. argsort puts the smallest first, so slice from the start.",
            lambda d, k: d.argsort()[:, -k:],
        ),
        Mistake(
            "rows_sliced",
            "[:k] keeps k rows. Keep every row, and k columns.",
            lambda d, k: d.argsort()[:k],
        ),
        Mistake(
            "down_the_columns",
            "This sorts each column. The distances from one new example are a row: use axis=1.",
            lambda d, k: d.argsort(axis=0)[:, :k],
        ),
        Mistake(
            "cut_before_sorting",
            "Only the first k distances are ranked. Rank them all, and then keep k.",
            lambda d, k: d[:, :k].argsort(),
        ),
    ],
    also_right=lambda d, k: [sorted(range(len(row)), key=row.__getitem__)[:k] for row in d],
)


def ballots(rng: Generator) -> Iterator[Case]:
    yield {"labels": np.array([[0, 2, 2, 2], [1, 0, 1, 0]]), "n_classes": 3}
    for m, k, seen, n_classes in [(3, 5, 2, 2), (4, 7, 3, 4), (5, 1, 3, 3)]:
        yield {"labels": rng.integers(seen, size=(m, k)), "n_classes": n_classes}


VOTE_SHARES = Exercise(
    vote_shares,
    cases=ballots,
    hints=(
        "Take one class at a time. What share of each row equals it?",
        "The mean of labels == c along axis 1 is column c, of shape (m,).",
        """
        columns = [np.mean(___, axis=___) for c in range(___)]
        return np.column_stack(columns)
        """,
    ),
    mistakes=[
        Mistake(
            "winner_only",
            "This is the winning class. Return every class's share of the vote.",
            lambda labels, n: vote_shares(labels, n).argmax(axis=1),
        ),
        Mistake(
            "class_without_votes",
            "A class that gets no vote still needs its column of zeros. Use n_classes.",
            edited(vote_shares, {"range(n_classes)": "np.unique(labels)"}),
        ),
    ],
    also_right=lambda labels, n: np.eye(n)[labels].mean(axis=1),
)


def squared_tables(rng: Generator) -> Iterator[Case]:
    yield {"squared": floats([[0, 4, 16]]), "bandwidth": 2.0}
    for m, p in [(3, 3), (2, 5), (6, 4)]:
        squared = rng.uniform(0, 9, (m, p)).round(1)
        yield {"squared": squared, "bandwidth": round(rng.uniform(1.2, 1.9), 1)}


def bumps(squared: Array, bandwidth: float) -> Array:
    """The weights before they are divided by their total."""
    return np.exp(-squared / (2 * bandwidth**2))


UNSHARED = "The weights do not sum to 1. Divide each row by its total."

KERNEL_WEIGHTS = Exercise(
    kernel_weights,
    cases=squared_tables,
    extremes=[
        Extreme(
            {"squared": floats([[4000, 4001]]), "bandwidth": 1.0},
            "far from every example, all your bumps round to 0 and the weights are 0 / 0. Taking "
            "each row's smallest squared distance off first prevents that, and changes no ratio.",
        )
    ],
    hints=(
        "Two steps, as in the softmax: an exponential, then each row's shares.",
        "exp(−d² / (2h²)) is (m, p). Divide it by its row totals, as an (m, 1) column.",
        """
        bumps = np.exp(___ / (___))
        return bumps / bumps.sum(axis=___, keepdims=___)
        """,
    ),
    mistakes=[
        Mistake("not_shared", UNSHARED, bumps),
        Mistake(
            "no_brackets",
            "The exponent is multiplied by h², as happens in / 2 * h**2. Bracket the whole of 2h².",
            edited(kernel_weights, {"(2 * bandwidth**2)": "2 * bandwidth**2"}),
        ),
        Mistake(
            "squared_twice",
            "The distances come squared already. Do not square them again.",
            edited(kernel_weights, {"-squared": "-squared**2"}),
        ),
        Mistake(
            "bandwidth_not_squared",
            "The exponent divides by 2h. It should divide by 2h².",
            edited(kernel_weights, {"bandwidth**2": "bandwidth"}),
        ),
        Mistake(
            "two_missing",
            "The exponent divides by h². It should divide by 2h².",
            edited(kernel_weights, {"(2 * bandwidth**2)": "bandwidth**2"}),
        ),
        Mistake(
            "whole_table",
            "The whole table sums to 1. Each row should: sum with axis=1 and keepdims=True.",
            edited(kernel_weights, {"axis=1": "axis=None"}),
        ),
        Mistake(
            "no_keepdims",
            "The row totals have shape (m,), so numpy lines them up with the columns. "
            "keepdims=True makes them (m, 1).",
            lambda squared, h: bumps(squared, h) / bumps(squared, h).sum(axis=1),
        ),
        Mistake(
            "no_minus",
            "The furthest example gets the most weight. The exponent needs its minus.",
            edited(kernel_weights, {"-squared": "squared"}),
        ),
        Mistake(
            "two_squared",
            "The exponent divides by (2h)². Only h is squared: 2h².",
            edited(kernel_weights, {"(2 * bandwidth**2)": "(2 * bandwidth) ** 2"}),
        ),
    ],
    also_right=lambda squared, h: [row / sum(row) for row in np.exp(-0.5 / h / h) ** squared],
    equivalent={
        f"bumps = np.exp(powers {shift}, keepdims=True))": "A shift changes no ratio."
        for shift in ("+ powers.max(axis=1", "- powers.min(axis=1", "- powers.max(axis=None")
    },
)


def samples(rng: Generator) -> Iterator[Case]:
    X, y = floats([[0], [2], [4]]), floats([10, 20, 60])
    yield {"X": X, "y": y, "X_new": floats([[0], [3]]), "bandwidth": 2.0}
    for m, p, n in [(4, 4, 1), (6, 3, 2), (5, 7, 3)]:
        X, X_new = (rng.uniform(-2, 2, (rows, n)).round(1) for rows in (m, p))
        h = round(rng.uniform(1.2, 1.9), 1)
        yield {"X": X, "y": nonzero(rng, m), "X_new": X_new, "bandwidth": h}


NADARAYA_WATSON = Exercise(
    nadaraya_watson,
    cases=samples,
    hints=(
        "Chain what you have: distances, then weights, then a weighted sum of the labels.",
        "The weights need a row for each new example, so they are (p, m), and y is (m,).",
        """
        weights = kernel_weights(squared_distances(___, ___), bandwidth)
        return ___ @ ___
        """,
    ),
    mistakes=[
        Mistake(
            "tables_swapped",
            "The distances have a row for each training example. Pass X_new first, then X.",
            edited(nadaraya_watson, {"(X_new, X)": "(X, X_new)"}),
        ),
        Mistake(
            "shared_the_wrong_way",
            "The weights sum to 1 over the new examples. They should do so over the training "
            "examples: measure from X_new to X, so that each new example has a row.",
            edited(nadaraya_watson, {"(squared, bandwidth)": "(squared.T, bandwidth).T"}),
        ),
        Mistake("not_shared", UNSHARED, edited(nadaraya_watson, kernel_weights=bumps)),
        Mistake(
            "squared_twice",
            "The distances come squared already. Pass them on as they are.",
            edited(nadaraya_watson, {"(squared,": "(squared**2,"}),
        ),
        Mistake(
            "root_taken",
            "kernel_weights expects squared distances. Take no square root.",
            edited(nadaraya_watson, {"(squared,": "(squared**0.5,"}),
        ),
    ],
    also_right=lambda X, y, X_new, h: [
        np.average(y, weights=bumps(((X - x) ** 2).sum(1), h)) for x in X_new
    ],
)

ONE_NEIGHBOR = Quiz(
    "one_neighbor",
    right="c",
    options={
        "a": "Shuffle the labels at random and the training accuracy is still perfect.",
        "b": "The score is perfect on any data without clashing twins, however the classes mix.",
        "c": "Each row is at distance 0 from itself, so it only repeats its own label.",
        "d": "Each row finds itself in any units, so scaling makes no difference to this score.",
    },
    hints=["When you classify a training row, which training row is closest to it?"],
)

HUGE_ENGINE = Quiz(
    "huge_engine",
    right="b",
    options={
        "a": "A line carries a trend on. A weighted mean cannot leave the range of its values.",
        "b": "The least distant car takes nearly all the weight, so the curve goes flat.",
        "c": "That needs equal weights. The bumps are all tiny, but the nearest dwarfs the rest.",
        "d": "The bumps fade to nothing, but the weights are their shares, and still sum to 1.",
    },
    hints=["The weights always sum to 1. Which car gets most of that?"],
)

USELESS_COLUMNS = Quiz(
    "useless_columns",
    right="d",
    options={
        "a": "The noise columns have a spread of 1 already, just like the real ones.",
        "b": "The closest bird is now chosen mostly by noise, and one voter is the least reliable.",
        "c": "The same birds are nearest whether or not the distances are squared.",
        "d": "A distance counts every column alike. This model cannot learn to ignore one.",
    },
    hints=["What is spoiling the distances, and which of these gets rid of it?"],
)
