"""The inputs and the slips that `mean_normalize` and `standardize` share."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Array, Matrix, Vector
from mlnotes.checking import Case, Mistake
from mlnotes.checking.exercise import Function
from mlnotes.exercises.inputs import features, floats

Slips = Mapping[str, tuple[str, Function]]  # name -> what it is, and how it is worked out

CENTERS: Slips = {
    "minimum": ("each column's minimum", lambda X: X.min(axis=0)),
    "maximum": ("each column's maximum", lambda X: X.max(axis=0)),
    "median": ("each column's median", lambda X: np.median(X, axis=0)),
    "midpoint": (
        "the point halfway between minimum and maximum",
        lambda X: (X.min(axis=0) + X.max(axis=0)) / 2,
    ),
    "sum": ("each column's sum, not divided by m", lambda X: X.sum(axis=0)),
    "sum_over_n": (
        "each column's sum over the number of columns, where the number of rows belongs",
        lambda X: X.sum(axis=0) / X.shape[1],
    ),
    "sum_over_m_less_1": ("each column's sum over m − 1", lambda X: X.sum(axis=0) / (len(X) - 1)),
    "overall_mean": ("one mean for the whole matrix, as without axis=0", np.mean),
}


def tables(rng: Generator) -> Iterator[Case]:
    """The square table lets a wrong axis run; the shifts put whole columns on one side of 0."""
    yield {"X": floats([[1, 10], [2, 70], [6, 40]])}
    for m, n in [(5, 2), (7, 3), (4, 4), (9, 5)]:
        shifts = np.resize([20, -20, 0], n)
        yield {"X": (features(rng, m, n) + shifts) * np.resize([1, 10, 0.5], n)}


def partly(X: Matrix, scaled: Matrix, columns: slice) -> Matrix:
    result = X.copy()
    result[:, columns] = scaled[:, columns]
    return result


def slips(name: str, meaning: str, spread: Function, wrong_spreads: Slips) -> list[Mistake]:
    """The mistakes of a scaler that divides by `spread(X, axis=...)` and calls it `name`."""

    def along(mean_axis: int | None, spread_axis: int | None, keepdims: bool = False) -> Function:
        def scale(X: Matrix) -> tuple:
            mu = X.mean(axis=mean_axis, keepdims=keepdims)
            size = spread(X, axis=spread_axis, keepdims=keepdims)
            return (X - mu) / size, mu, size

        return scale

    def by(formula: Function) -> Function:
        return lambda X: (formula(X, X.mean(axis=0), spread(X, axis=0)), ..., ...)

    def centered_on(center: Function) -> Function:
        return by(lambda X, mu, size: (X - center(X)) / size)

    def divided_by(divisor: Function) -> Function:
        return by(lambda X, mu, size: (X - mu) / divisor(X))

    def only(columns: slice) -> Function:
        return by(lambda X, mu, size: partly(X, (X - mu) / size, columns))

    def returning(index: int, value: Function) -> Function:
        return lambda X: tuple(value(X) if i == index else ... for i in range(3))

    def remeasured(X: Matrix) -> tuple[Array, Vector, Vector]:
        return along(0, 0)(X)[0], np.zeros(X.shape[1]), np.ones(X.shape[1])

    def while_changing(X: Matrix) -> tuple:
        X = X.copy()
        for row in X:
            row[:] = (row - X.mean(axis=0)) / spread(X, axis=0)
        return X, ..., ...

    rows = "works across each row, which mixes the features. Use axis=0, down each column."
    right_mu, right_size = "It should be each column's mean.", f"It should be {meaning}."
    wrong_spreads = {
        **wrong_spreads,
        "overall_spread": (
            "one number for the whole matrix, as without axis=0",
            lambda X: spread(X, axis=None),
        ),
    }
    return [
        Mistake(
            "no_axis",
            f"One mean and one {name} are taken over the whole matrix. Each column needs its "
            "own: pass axis=0.",
            along(None, None),
        ),
        Mistake("wrong_axis", f"axis=1 {rows}", along(1, 1)),
        Mistake("scales_rows", f"The scaling {rows}", along(1, 1, keepdims=True)),
        Mistake("mean_of_rows", f"The mean {rows}", along(1, 0)),
        Mistake("spread_of_rows", f"The {name} {rows}", along(0, 1)),
        Mistake(
            "rows_for_columns",
            "mu holds the means of rows. X[j] is row j; column j is X[:, j].",
            returning(1, lambda X: X[: X.shape[1]].mean(axis=1)),
        ),
        Mistake(
            "measured_after_scaling",
            f"mu and {name} describe the scaled columns. Return those of the original X.",
            remeasured,
        ),
        Mistake(
            "measured_while_scaling",
            f"The mean and {name} are worked out again for each entry, from a column that is "
            "already partly scaled. Work them out once, before the loop.",
            while_changing,
        ),
        Mistake(
            "spread_after_scaling",
            f"{name} is all ones, as for the scaled columns. Return that of the original X.",
            returning(2, lambda X: np.ones(X.shape[1])),
        ),
        Mistake(
            "measured_after_centering",
            "mu is all zeros. Return the means of the original X, from before they are subtracted.",
            returning(1, lambda X: np.zeros(X.shape[1])),
        ),
        *(
            Mistake(key, f"Your {name} is {words}. {right_size}", returning(2, function))
            for key, (words, function) in wrong_spreads.items()
        ),
        *(
            Mistake(f"mu_is_{key}", f"Your mu is {words}. {right_mu}", returning(1, function))
            for key, (words, function) in CENTERS.items()
        ),
        *(
            Mistake(f"divides_by_{key}", f"The divisor is {words}. {right_size}", divided_by(size))
            for key, (words, size) in wrong_spreads.items()
            if key != "min_less_max"  # as a divisor alone, it cannot be told from mu − X
        ),
        *(
            Mistake(
                f"subtracts_{key}", f"What it subtracts is {words}. {right_mu}", centered_on(center)
            )
            for key, (words, center) in CENTERS.items()
        ),
        Mistake(
            "missing_brackets",
            f"X - mu / {name} divides only mu. Put brackets round the subtraction.",
            by(lambda X, mu, size: X - mu / size),
        ),
        Mistake(
            "divides_first",
            "It divides first and subtracts mu afterwards. Subtract first, then divide.",
            by(lambda X, mu, size: X / size - mu),
        ),
        Mistake(
            "not_centered",
            "The columns are divided, but their means are never subtracted.",
            by(lambda X, mu, size: X / size),
        ),
        Mistake(
            "not_divided",
            f"The means are subtracted, but the columns are never divided by {name}.",
            by(lambda X, mu, size: X - mu),
        ),
        Mistake(
            "not_scaled",
            "The first result is X as it came in. Return the scaled array.",
            by(lambda X, mu, size: X),
        ),
        Mistake(
            "subtraction_reversed",
            "Every scaled value has the wrong sign, so a subtraction is the wrong way round. "
            "A value above its mean should come out positive.",
            by(lambda X, mu, size: (mu - X) / size),
        ),
        Mistake(
            "adds_mean",
            "The mean is added. Subtract it, so that each column is centred on 0.",
            by(lambda X, mu, size: (X + mu) / size),
        ),
        Mistake(
            "multiplies",
            f"The columns are multiplied by {name}, which stretches them further. Divide.",
            by(lambda X, mu, size: (X - mu) * size),
        ),
        Mistake(
            "roles_swapped",
            f"It subtracts {name} and divides by mu. The two have changed places.",
            by(lambda X, mu, size: (X - size) / mu),
        ),
        Mistake(
            "divides_by_mean",
            f"The divisor is the mean. {right_size}",
            by(lambda X, mu, size: (X - mu) / mu),
        ),
        Mistake(
            "floor_division",
            "The scaled values are rounded down to whole numbers, as by //. Divide with /.",
            by(lambda X, mu, size: (X - mu) // size),
        ),
        Mistake(
            "skips_first_column",
            "The first column is left as it was. This X has no column of ones: scale them all.",
            only(slice(1, None)),
        ),
        Mistake(
            "skips_last_column",
            "The last column is left as it was. range(n) already stops at n − 1.",
            only(slice(-1)),
        ),
        Mistake(
            "first_column_only",
            "Only the first column is scaled. Is the return inside the loop, or an index fixed?",
            only(slice(1)),
        ),
        Mistake(
            "last_column_only",
            "Only the last column is scaled. Is that line outside the loop?",
            only(slice(-1, None)),
        ),
        Mistake(
            "drops_first_column",
            "The first column is missing. This X has no column of ones: scale and return them all.",
            by(lambda X, mu, size: ((X - mu) / size)[:, 1:]),
        ),
        Mistake(
            "last_mean_only",
            "mu is the last column's mean alone. Keep one for each column as the loop goes.",
            returning(1, lambda X: X[:, -1].mean()),
        ),
    ]
