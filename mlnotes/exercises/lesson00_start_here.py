"""Lesson 00: whole-array arithmetic, axes, the matrix product and broadcasting."""

from collections.abc import Iterator

from numpy.random import Generator

from mlnotes.basics import center_columns, feature_means, price_per_area, weighted_totals
from mlnotes.checking import Case, Exercise, Mistake, Quiz
from mlnotes.exercises.inputs import SIZES, features, floats, nonzero


def sales(rng: Generator) -> Iterator[Case]:
    yield {"prices": floats([100, 300, 200]), "areas": floats([2, 3, 8])}
    for m in (2, 5, 8):
        yield {"prices": floats(rng.integers(90, 400, m)), "areas": floats(rng.integers(7, 30, m))}


PRICE_PER_AREA = Exercise(
    price_per_area,
    cases=sales,
    hints=(
        "Write it as you would for a single house. numpy does the same for all of them.",
        "price per area = price / area. Both arrays are (m,), and so is the result.",
        "return ___ / ___",
    ),
    mistakes=[
        Mistake(
            "multiplied",
            "The prices are multiplied by the areas. 'Per' means divide.",
            lambda prices, areas: prices * areas,
        ),
        Mistake(
            "floor_division",
            "The results are rounded down to whole numbers, as // does. Divide with a single /.",
            lambda prices, areas: prices // areas,
        ),
    ],
    also_right=lambda prices, areas: [price / area for price, area in zip(prices, areas)],
)


def tables(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[1, 10], [2, 20], [6, 60]]), "weights": floats([3, 2])}
    for m, n in [(3, 3), *SIZES[:3]]:
        yield {"X": features(rng, m, n), "weights": nonzero(rng, n)}


FEATURE_MEANS = Exercise(
    feature_means,
    cases=tables,
    hints=(
        "You want one number for each column, so it is the rows that have to disappear.",
        "X is (m, n) and the result is (n,). The axis that you name is the one that goes: m is "
        "axis 0, and n is axis 1.",
        "return X.___(axis=___)",
    ),
    mistakes=[
        Mistake(
            "wrong_axis",
            "These are the means along each row. You want the mean down each column.",
            lambda X: X.mean(axis=1),
        ),
        Mistake(
            "no_axis",
            "This is one mean of the whole table. Name an axis to get one for each column.",
            lambda X: X.mean(),
        ),
    ],
    also_right=lambda X: sum(X) / len(X),
)


WEIGHTED_TOTALS = Exercise(
    weighted_totals,
    cases=tables,
    hints=(
        "For each row: multiply pair by pair, then add. One operator does both, for every row.",
        "A matrix product: (m, n) with (n,) gives (m,). The table stands on the left.",
        "return ___ @ ___",
    ),
    mistakes=[
        Mistake(
            "never_summed",
            "* multiplies pair by pair, but nothing adds up each row. @ multiplies and adds.",
            lambda X, weights: X * weights,
        ),
        Mistake(
            "wrong_axis",
            "The products are added down each column. Add along each row: axis=1.",
            lambda X, weights: (X * weights).sum(axis=0),
        ),
        Mistake(
            "wrong_order",
            "The order matters with @. The table stands on the left, and the weights on the right.",
            lambda X, weights: weights @ X,
        ),
    ],
    also_right=lambda X, weights: (X * weights).sum(axis=1),
)


CENTER_COLUMNS = Exercise(
    center_columns,
    cases=tables,
    hints=(
        "You already have a function for the means. Broadcasting subtracts them from every row.",
        "(m, n) minus (n,) gives (m, n). A plain − builds a new array, while −= changes the old.",
        "return ___ - feature_means(___)",
    ),
    mistakes=[
        Mistake(
            "one_mean",
            "One mean of the whole table is subtracted. Each column has its own: axis=0.",
            lambda X: X - X.mean(),
        ),
        Mistake(
            "row_means",
            "Each row has its own mean subtracted. Subtract each column's mean: axis=0.",
            lambda X: X - X.mean(axis=1, keepdims=True),
        ),
        Mistake(
            "wrong_axis",
            "The means are taken along the rows. Take them down the columns: axis=0.",
            lambda X: X - X.mean(axis=1),
        ),
        Mistake(
            "sums",
            "Each column's sum is subtracted. Subtract its mean.",
            lambda X: X - X.sum(axis=0),
        ),
    ],
    also_right=lambda X: [row - sum(X) / len(X) for row in X],
)

SHAPE_AFTER_SUM = Quiz(
    "shape_after_sum",
    right="c",
    options={
        "a": "That is what axis=0 leaves. The axis that you name is the one that disappears.",
        "b": "The summed axis goes altogether. It is not kept with a length of 1.",
        "c": "Axis 1, of length 4, is added up and disappears. That leaves a total for each row.",
        "d": "That is what X.sum() gives, with no axis named.",
    },
    hints=["Try it: add a cell and run np.ones((50, 4)).sum(axis=1).shape."],
)

COLUMN_MINUS_FLAT = Quiz(
    "column_minus_flat",
    right="d",
    options={
        "a": "That is what you hoped for, and what two flat arrays give. But one of these has two "
        "axes, so the result has two.",
        "b": "The flat array is lined up with the last axis, as a row, and not with the first.",
        "c": "An error would be kinder. But an axis of length 1 stretches to fit anything.",
        "d": "The column stretches across and the flat row stretches down, so every entry meets "
        "every other. Keep both flat, and you get the 5 differences that you wanted.",
    },
    hints=["Write (5, 1) above (5,), lined up at the right. Which axes can stretch?"],
)

WHO_CHANGES_IT = Quiz(
    "who_changes_it",
    right="b",
    options={
        "a": "a - 1 builds a new array, and the name a then points at that. The caller's is safe.",
        "b": "b = a makes no copy, only a second name, and -= writes into the shared array.",
        "c": "b is a copy, with numbers of its own, so -= leaves the caller's alone.",
        "d": "The product is a new array, and -= changes only that one.",
    },
    hints=["Two things must both happen: something writes in place, and it is the same array."],
)
