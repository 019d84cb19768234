"""Lesson 05: scaling the features, and taking the parameters back to their units."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Matrix, Vector
from mlnotes.checking import Case, Exercise, Extreme, Function, Mistake, Quiz, edited
from mlnotes.exercises.inputs import features, floats, nonzero
from mlnotes.scaling import (
    apply_scaling,
    mean_normalize,
    scaled_descent,
    standardize,
    unscale_theta,
)


def tables(rng: Generator) -> Iterator[Case]:
    """The square table lets a wrong axis run; the shifts put whole columns on one side of 0."""
    yield {"X": floats([[1, 10], [2, 70], [6, 40]])}
    for m, n in [(5, 2), (7, 3), (4, 4), (9, 5)]:
        shifts = np.resize([20, -20, 0], n)
        yield {"X": (features(rng, m, n) + shifts) * np.resize([1, 10, 0.5], n)}


# Wrong centres, as name: (what it is, how it is worked out).
CENTERS: dict[str, tuple[str, Function]] = {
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

# Wrong formulas for the scaled array, as name: (advice, what stands for (X - mu) / span).
FORMULAS = {
    "missing_brackets": (
        "X - mu / {name} divides only mu. Put brackets round the subtraction.",
        "X - mu / span",
    ),
    "divides_first": (
        "It divides first and subtracts mu afterwards. Subtract first, then divide.",
        "X / span - mu",
    ),
    "not_centered": ("The columns are divided, but their means are never subtracted.", "X / span"),
    "not_divided": (
        "The means are subtracted, but the columns are never divided by {name}.",
        "X - mu",
    ),
    "not_scaled": ("The first result is X as it came in. Return the scaled array.", "X"),
    "adds_mean": (
        "The mean is added. Subtract it, so that each column is centred on 0.",
        "(X + mu) / span",
    ),
    "multiplies": (
        "The columns are multiplied by {name}, which stretches them further. Divide.",
        "(X - mu) * span",
    ),
    "roles_swapped": (
        "It subtracts {name} and divides by mu. The two have changed places.",
        "(X - span) / mu",
    ),
    "divides_by_mean": ("The divisor is the mean. It should be {meaning}.", "(X - mu) / mu"),
    "skips_first_column": (
        "The first column is left as it was. This X has no column of ones: scale them all.",
        "np.c_[X[:, :1], ((X - mu) / span)[:, 1:]]",
    ),
    "skips_last_column": (
        "The last column is left as it was. range(n) already stops at n − 1.",
        "np.c_[((X - mu) / span)[:, :-1], X[:, -1:]]",
    ),
    "first_column_only": (
        "Only the first column is scaled. Is the return inside the loop, or an index fixed?",
        "np.c_[((X - mu) / span)[:, :1], X[:, 1:]]",
    ),
    "last_column_only": (
        "Only the last column is scaled. Is that line outside the loop?",
        "np.c_[X[:, :-1], ((X - mu) / span)[:, -1:]]",
    ),
}

# Parts of mean_normalize's source. A result of ... matches anything, so one alone is compared.
MEAN, SPREAD, RESULTS = "column_means(X)", "column_spans(X)", "(X - mu) / span, mu, span"
SCALED_ALONE = {RESULTS: "(X - mu) / span, ..., ..."}
MU_ALONE, SPREAD_ALONE = {RESULTS: "..., mu, ..."}, {RESULTS: "..., ..., span"}


def row_after_row(spread: Function, X: Matrix) -> tuple:
    """A wrong scaler, which measures the columns again after it has changed each row."""
    X = X.copy()
    for row in X:
        row[:] = (row - X.mean(axis=0)) / spread(X)
    return X, ..., ...


def scaling_mistakes(
    name: str, meaning: str, spread: Function, wrong_spreads: dict[str, tuple[str, Function]]
) -> list[Mistake]:
    """The mistakes of a scaler whose divisor is called `name`, and is `spread` of each column.

    The two scalers differ only in that divisor, so the mistakes of both are edits of one.
    """
    spread = partial(spread, axis=0)
    wrong = partial(edited, mean_normalize, column_spans=spread)
    overall = "one number for the whole matrix, as without axis=0", partial(spread, axis=None)
    wrong_spreads = wrong_spreads | {"overall_spread": overall}
    rows = "works across each row, which mixes the features. Use axis=0, down each column."
    right_mu, right_spread = "It should be each column's mean.", f"It should be {meaning}."
    return [
        Mistake(
            "no_axis",
            f"One mean and one {name} are taken over the whole matrix. Each column needs its "
            "own: pass axis=0.",
            wrong({MEAN: "X.mean()", SPREAD: "column_spans(X, axis=None)"}),
        ),
        Mistake(
            "wrong_axis",
            f"axis=1 {rows}",
            wrong({MEAN: "X.mean(axis=1)", SPREAD: "column_spans(X, axis=1)"}),
        ),
        Mistake(
            "scales_rows",
            f"The scaling {rows}",
            wrong({MEAN: "X.mean(axis=1)[:, None]", SPREAD: "column_spans(X, axis=1)[:, None]"}),
        ),
        Mistake("mean_of_rows", f"The mean {rows}", wrong({MEAN: "X.mean(axis=1)"})),
        Mistake("spread_of_rows", f"The {name} {rows}", wrong({SPREAD: "column_spans(X, axis=1)"})),
        Mistake(
            "rows_for_columns",
            "mu holds the means of rows. X[j] is row j; column j is X[:, j].",
            lambda X: (..., X[: X.shape[1]].mean(axis=1), ...),
        ),
        Mistake(
            "measured_after_scaling",
            f"mu and {name} describe the scaled columns. Return those of the original X.",
            wrong({RESULTS: "(X - mu) / span, np.zeros_like(mu), np.ones_like(span)"}),
        ),
        Mistake(
            "measured_while_scaling",
            f"The mean and {name} are worked out again for each entry, from a column that is "
            "already partly scaled. Work them out once, before the loop.",
            partial(row_after_row, spread),
        ),
        Mistake(
            "spread_after_scaling",
            f"{name} is all ones, as for the scaled columns. Return that of the original X.",
            lambda X: (..., ..., np.ones(X.shape[1])),
        ),
        Mistake(
            "measured_after_centering",
            "mu is all zeros. Return the means of the original X, from before they are subtracted.",
            lambda X: (..., np.zeros(X.shape[1]), ...),
        ),
        *(
            Mistake(
                key, f"Your {name} is {words}. {right_spread}", wrong(SPREAD_ALONE, column_spans=f)
            )
            for key, (words, f) in wrong_spreads.items()
        ),
        *(
            Mistake(
                f"mu_is_{key}", f"Your mu is {words}. {right_mu}", wrong(MU_ALONE, column_means=f)
            )
            for key, (words, f) in CENTERS.items()
        ),
        *(
            Mistake(
                f"divides_by_{key}",
                f"The divisor is {words}. {right_spread}",
                wrong(SCALED_ALONE, column_spans=f),
            )
            for key, (words, f) in wrong_spreads.items()
            if key != "min_less_max"  # as a divisor alone, it cannot be told from mu − X
        ),
        *(
            Mistake(
                f"subtracts_{key}",
                f"What it subtracts is {words}. {right_mu}",
                wrong(SCALED_ALONE, column_means=f),
            )
            for key, (words, f) in CENTERS.items()
        ),
        *(
            Mistake(
                key,
                advice.format(name=name, meaning=meaning),
                wrong({RESULTS: f"{formula}, ..., ..."}),
            )
            for key, (advice, formula) in FORMULAS.items()
        ),
        Mistake(
            "last_mean_only",
            "mu is the last column's mean alone. Keep one for each column as the loop goes.",
            lambda X: (..., X[:, -1].mean(), ...),
        ),
    ]


CONSTANT_COLUMN = Extreme(
    {"X": floats([[1, 5], [2, 5], [6, 5]])},
    "a column that never varies has a spread of 0, and 0 / 0 is nan. The course's version takes "
    "such a spread as 1, so that the column becomes zeros.",
)

MEAN_NORMALIZE = Exercise(
    mean_normalize,
    results=("X_scaled", "mu", "span"),
    cases=tables,
    tolerance=1e-4,  # subtracting a large mean costs digits, which float32 cannot spare
    hints=(
        "Find two numbers for each column first: its mean, and the distance from its smallest "
        "value to its largest. Broadcasting then does every row at once.",
        "X_scaled = (X − μ) / span. X is (m, n). With axis=0, mean, max and min each give (n,).",
        """
        mu = X.___(axis=___)
        span = ___ - ___
        return (___ - ___) / ___, mu, span
        """,
    ),
    mistakes=[
        *scaling_mistakes(
            "span",
            "each column's maximum minus its minimum",
            np.ptp,
            {
                "standard_deviation": ("the standard deviation", lambda X: X.std(axis=0)),
                "sample_deviation": ("a standard deviation", lambda X: X.std(axis=0, ddof=1)),
                "variance": ("the variance", lambda X: X.var(axis=0)),
                "maximum": ("the maximum alone", lambda X: X.max(axis=0)),
                "minimum": ("the minimum alone", lambda X: X.min(axis=0)),
                "largest_size": ("the largest absolute value", lambda X: abs(X).max(axis=0)),
                "max_plus_min": ("the maximum plus the minimum", lambda X: X.max(0) + X.min(0)),
                "max_less_mean": ("the maximum minus the mean", lambda X: X.max(0) - X.mean(0)),
                "farthest": (
                    "the largest distance from the mean",
                    lambda X: abs(X - X.mean(axis=0)).max(axis=0),
                ),
                "span_plus_one": ("the range plus 1", lambda X: np.ptp(X, axis=0) + 1),
                "last_less_first": ("the last row minus the first", lambda X: X[-1] - X[0]),
                "row_numbers": (
                    "a difference of row numbers, from argmax and argmin",
                    lambda X: X.argmax(axis=0) - X.argmin(axis=0),
                ),
                "overall_minimum": (
                    "measured from the minimum of the whole matrix: min needs axis=0 too",
                    lambda X: X.max(axis=0) - X.min(),
                ),
                "overall_maximum": (
                    "measured to the maximum of the whole matrix: max needs axis=0 too",
                    lambda X: X.max() - X.min(axis=0),
                ),
                "extremes_start_at_zero": (
                    "stretched to include 0, as when a running minimum and maximum start at 0",
                    lambda X: X.max(axis=0, initial=0) - X.min(axis=0, initial=0),
                ),
                "maximum_starts_at_zero": (
                    "too wide for negative columns, as when a running maximum starts at 0",
                    lambda X: X.max(axis=0, initial=0) - X.min(axis=0),
                ),
            },
        ),
        Mistake(
            "span_without_brackets",
            "It divides by the maximum, then subtracts the minimum. Put brackets round max - min.",
            lambda X: ((X - X.mean(axis=0)) / X.max(axis=0) - X.min(axis=0), ..., ...),
        ),
    ],
    extremes=[CONSTANT_COLUMN],
    also_right=lambda X: (
        np.transpose([(c - sum(c) / len(c)) / (max(c) - min(c)) for c in X.T]),
        [sum(c) / len(c) for c in X.T],
        [max(c) - min(c) for c in X.T],
    ),
)


def squares(X: Matrix) -> Vector:
    """Each column's sum of squared distances from its mean."""
    return ((X - X.mean(axis=0)) ** 2).sum(axis=0)


STANDARDIZE = Exercise(
    standardize,
    results=("X_scaled", "mu", "sigma"),
    cases=tables,
    tolerance=1e-4,
    hints=(
        "This is mean_normalize with another divisor: the typical distance from the mean.",
        "σ = √(mean of (x − μ)²) down each column, so (n,). Then X_scaled = (X − μ) / σ.",
        """
        mu = ___
        sigma = X.___(axis=___)
        return ___, mu, sigma
        """,
    ),
    mistakes=scaling_mistakes(
        "sigma",
        "the square root of each column's mean squared distance from its mean",
        np.std,
        {
            "sample_deviation": (
                "the sample standard deviation, which divides by m − 1 (ddof=1) and not by m",
                lambda X: X.std(axis=0, ddof=1),
            ),
            "variance": ("the variance: the square root is missing", lambda X: X.var(axis=0)),
            "sample_variance": ("the variance, over m − 1", lambda X: X.var(axis=0, ddof=1)),
            "root_twice": ("the root of the standard deviation", lambda X: X.std(axis=0) ** 0.5),
            "half_variance": (
                "half the variance, which is what ** 1 / 2 gives without brackets",
                lambda X: X.var(axis=0) / 2,
            ),
            "span": ("the range, max − min", lambda X: np.ptp(X, axis=0)),
            "sum_of_squares": ("the sum of the squared distances", squares),
            "root_of_sum": ("the root of a sum, never divided by m", lambda X: squares(X) ** 0.5),
            "m_outside_root": (
                "divided by m after the root is taken, not before",
                lambda X: squares(X) ** 0.5 / len(X),
            ),
            "over_n": (
                "averaged over the number of columns, not of rows",
                lambda X: (squares(X) / X.shape[1]) ** 0.5,
            ),
            "mean_distance": (
                "the mean absolute distance, as when the root comes before the mean",
                lambda X: abs(X - X.mean(axis=0)).mean(axis=0),
            ),
            "from_zero": (
                "measured from 0: the mean is not subtracted before squaring",
                lambda X: (X**2).mean(axis=0) ** 0.5,
            ),
            "from_overall_mean": (
                "measured from the mean of the whole matrix",
                lambda X: ((X - X.mean()) ** 2).mean(axis=0) ** 0.5,
            ),
            "pooled_spread": (
                "one number for all the centred columns, as without axis=0",
                lambda X: (X - X.mean(axis=0)).std(),
            ),
            "deviation_plus_one": ("the standard deviation plus 1", lambda X: X.std(axis=0) + 1),
        },
    ),
    extremes=[CONSTANT_COLUMN],
    also_right=lambda X: (
        (X - X.sum(axis=0) / len(X)) * (len(X) / squares(X)) ** 0.5,
        X.sum(axis=0) / len(X),
        (squares(X) / len(X)) ** 0.5,
    ),
)


def new_rows(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[8, 10], [3, 100]]), "mu": floats([3, 40]), "scale": floats([5, 60])}
    for m, n in [(4, 3), (1, 2), (6, 4)]:
        yield {"X": features(rng, m, n), "mu": nonzero(rng, n), "scale": abs(nonzero(rng, n))}


OWN_STATISTICS = "Use the mu and scale that are passed in: they are the ones the model learnt with."

APPLY_SCALING = Exercise(
    apply_scaling,
    cases=new_rows,
    hints=(
        "Nothing needs measuring this time. Both sets of numbers are handed to you.",
        "(X − μ) / scale. X is (m, n), and μ and scale are (n,), so they broadcast over the rows.",
        "return (___ - ___) / ___",
    ),
    mistakes=[
        Mistake(
            "own_statistics",
            f"The new rows are standardised by their own mean and spread. {OWN_STATISTICS}",
            lambda X, mu, scale: (X - X.mean(axis=0)) / X.std(axis=0),
        ),
        Mistake(
            "own_span",
            f"The new rows are scaled by their own mean and span. {OWN_STATISTICS}",
            lambda X, mu, scale: (X - X.mean(axis=0)) / np.ptp(X, axis=0),
        ),
        Mistake(
            "own_mean",
            f"The new rows are centred on their own mean. {OWN_STATISTICS}",
            lambda X, mu, scale: (X - X.mean(axis=0)) / scale,
        ),
        Mistake(
            "missing_brackets",
            "X - mu / scale divides only mu. Put brackets round the subtraction.",
            lambda X, mu, scale: X - mu / scale,
        ),
        Mistake(
            "undoes_scaling",
            "This turns scaled rows back into their units. Go the other way.",
            lambda X, mu, scale: X * scale + mu,
        ),
        Mistake(
            "multiplied",
            "The rows are multiplied by scale. Divide by it, as in training.",
            lambda X, mu, scale: (X - mu) * scale,
        ),
    ],
    also_right=lambda X, mu, scale: [row / scale - mu / scale for row in X],
)


def scaled_thetas(rng: Generator) -> Iterator[Case]:
    yield {"theta": floats([10, 6]), "mu": floats([3]), "scale": floats([2])}
    for n in (2, 3, 4):
        yield {"theta": nonzero(rng, n + 1), "mu": nonzero(rng, n), "scale": abs(nonzero(rng, n))}


UNSCALE_THETA = Exercise(
    unscale_theta,
    cases=scaled_thetas,
    hints=(
        "Do the slopes first, from theta[1:]. The new intercept is made from the new slopes.",
        "slopes = θ[1:] / scale, of shape (n,). intercept = θ₀ − Σ slopes · μ, one number.",
        """
        slopes = theta[___] / ___
        intercept = ___ - ___ @ ___
        return np.append(intercept, slopes)
        """,
    ),
    mistakes=[
        Mistake(
            "intercept_unchanged",
            "The slopes are right, but the intercept must change too: the means were subtracted.",
            edited(unscale_theta, {" - slopes @ mu": ""}),
        ),
        Mistake(
            "shift_added",
            "The slopes are right. In the intercept, slope times mean is subtracted, not added.",
            edited(unscale_theta, {"- slopes": "+ slopes"}),
        ),
        Mistake(
            "shift_by_old_slopes",
            "The intercept is corrected with the scaled slopes. Use the new ones.",
            edited(unscale_theta, {"slopes @ mu": "theta[1:] @ mu"}),
        ),
        Mistake(
            "shift_averaged",
            "The intercept loses the mean of slope times mu. It must lose their sum.",
            edited(unscale_theta, {"slopes @ mu": "np.mean(slopes * mu)"}),
        ),
        Mistake(
            "slopes_multiplied",
            "The slopes are multiplied by scale. A feature was divided by it, and so is its slope.",
            edited(unscale_theta, {"/ scale": "* scale"}),
        ),
        Mistake(
            "intercept_last",
            "The numbers are right, but the intercept belongs first.",
            lambda theta, mu, scale: np.roll(unscale_theta(theta, mu, scale), -1),
        ),
        Mistake(
            "shift_not_summed",
            "There is an intercept for every feature. Add up all the slopes times their means, and "
            "subtract that one number.",
            edited(unscale_theta, {"slopes @ mu": "slopes * mu"}),
        ),
    ],
    also_right=lambda theta, mu, scale: [
        theta @ np.append(1, -mu / scale),
        *(t / s for t, s in zip(theta[1:], scale)),
    ],
)


def short_descents(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[1], [5]]), "y": floats([4, 16]), "alpha": 0.5, "iters": 1}
    for m, n, iters in [(5, 2, 3), (7, 3, 2), (9, 4, 5)]:
        alpha = round(rng.uniform(0.1, 0.3), 2)
        yield {"X": features(rng, m, n), "y": 3 + nonzero(rng, m), "alpha": alpha, "iters": iters}


def descent_in_raw_units(X: Matrix, y: Vector, alpha: float, iters: int) -> Vector:
    """A right answer that scales no feature: it takes each step back to the features' units."""
    mu, theta = X.mean(axis=0), np.zeros(X.shape[1] + 1)
    for _ in range(iters):
        errors = theta[0] + X @ theta[1:] - y
        slopes = errors @ (X - mu) / len(y) / X.var(axis=0)
        theta -= alpha * np.append(errors.mean() - slopes @ mu, slopes)
    return theta


SCALED_DESCENT = Exercise(
    scaled_descent,
    cases=short_descents,
    hints=(
        "Four calls, each to a function that exists: scale, add the ones, descend, unscale.",
        "X is (m, n), so with its ones it is (m, n + 1), and θ starts as n + 1 zeros. "
        "gradient_descent returns two things, and you need the first.",
        """
        scaled, mu, sigma = ___
        design = add_intercept(___)
        theta, costs = gradient_descent(design, y, np.zeros(___), alpha, iters)
        return ___
        """,
    ),
    mistakes=[
        Mistake(
            "still_scaled",
            "These parameters are for the scaled features. Take them back to the original units.",
            edited(scaled_descent, {"unscale_theta(theta, mu, sigma)": "theta"}),
        ),
        Mistake(
            "mean_normalized",
            "The features are divided by their span. This exercise standardises them.",
            edited(scaled_descent, standardize=mean_normalize),
        ),
        Mistake(
            "descends_unscaled",
            "The descent runs on the original X. Add the ones to the scaled array.",
            edited(scaled_descent, {"add_intercept(scaled)": "add_intercept(X)"}),
        ),
        Mistake(
            "starts_from_ones",
            "The descent starts from ones. Start from zeros.",
            edited(scaled_descent, {"np.zeros": "np.ones"}),
        ),
    ],
    also_right=descent_in_raw_units,
)

WHO_CRAWLS = Quiz(
    "who_crawls",
    right="c",
    options={
        "a": "That direction is the steep one. Its parameter gets to the valley floor at once.",
        "b": "They share α, but a step is α times a slope, and their slopes are far apart.",
        "c": "The lot area forces a tiny α, and the baths' gentle slope times a tiny α is nothing.",
        "d": "No one α suits both. Raise it enough for the baths, and the lot area diverges.",
    },
    hints=["In the picture, which feature had the wider range? Which parameter was late?"],
)

SCALING_NEW_ROWS = Quiz(
    "scaling_new_rows",
    right="d",
    options={
        "a": "θ was learnt for scaled features. It would read 1,500 as that many deviations.",
        "b": "Your model never saw that scale. The same house would get another price in "
        "different company.",
        "c": "That moves μ and σ away from the values that θ was learnt with.",
        "d": "μ and σ are part of the model, just as θ is. They are learnt once and kept.",
    },
    hints=["Should a house's price depend on which other houses are for sale that day?"],
)

WHAT_SCALING_CHANGES = Quiz(
    "what_scaling_changes",
    right="a",
    options={
        "a": "Both can draw the same lines, so the best is the same. Only the route differs.",
        "b": "Every scaled model has an unscaled twin with the same cost: unscale_theta finds it.",
        "c": "Nothing is lost: from μ and σ you can get every original value back.",
        "d": "They differ: a scaled slope is per standard deviation, a raw one per unit.",
    },
    hints=["What does unscale_theta promise about the predictions?"],
)
