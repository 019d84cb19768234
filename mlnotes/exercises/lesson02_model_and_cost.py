"""Lesson 02: the linear model, its cost, and a search over a grid."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.cost import best_on_grid, compute_cost, cost_grid, predict
from mlnotes.exercises.inputs import design, features, floats, nonzero, regressions
from mlnotes.features import add_intercept


def raw_features(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([1, 2, 4])}
    yield {"X": floats([[2, 7], [3, 5], [6, 4]])}
    yield {"X": nonzero(rng, 6)}
    for m, n in [(4, 1), (5, 3), (1, 2)]:
        yield {"X": features(rng, m, n)}


ADD_INTERCEPT = Exercise(
    add_intercept,
    cases=raw_features,
    hints=(
        "Make as many ones as X has rows, and set them beside X, on its left.",
        "np.ones(m) is (m,), and m is len(X). np.column_stack takes one list of things with m rows "
        "each, flat or not, and gives (m, n + 1).",
        "return np.column_stack([___, ___])",
    ),
    mistakes=[
        Mistake(
            "ones_last",
            "The ones are in the last column. They go first, where they will meet θ₀.",
            lambda X: np.column_stack([X, np.ones(len(X))]),
        ),
        Mistake(
            "zeros",
            "The new column holds zeros, which would wipe θ₀ out. Fill it with ones.",
            lambda X: np.column_stack([np.zeros(len(X)), X]),
        ),
        Mistake(
            "tables_only",
            "It works for a table, but a flat X has no second axis to join along. np.column_stack "
            "takes both.",
            lambda X: np.hstack([np.ones((len(X), 1)), X]),
        ),
        Mistake(
            "one_feature_only",
            "It works for one feature, but X may have several columns. np.column_stack takes both.",
            lambda X: np.array([np.ones(len(X)), X]).T,
        ),
        Mistake(
            "as_many_ones_as_features",
            "The ones have the shape of X, so a table gets several columns of them. One is enough.",
            lambda X: np.column_stack([np.ones(X.shape), X]),
        ),
    ],
    also_right=lambda X: [[1, *np.atleast_1d(row)] for row in X],
)

# Wrong hypotheses. Each is a mistake in predict, and in the functions that call it.
HYPOTHESES = [
    Mistake(
        "intercept_skipped",
        "θ₀ is left out of the prediction. Use every column of X, from column 0.",
        lambda X, theta: X[:, 1:] @ theta[1:],
    ),
    Mistake(
        "intercept_twice",
        "θ₀ is added twice. The column of ones already brings it into the prediction.",
        lambda X, theta: theta[0] + X @ theta,
    ),
    Mistake(
        "theta0_for_slope",
        "θ₀ multiplies the feature too. Each column has its own parameter: θ₀ + θ₁x₁.",
        lambda X, theta: theta[0] + theta[0] * X[:, 1],
    ),
    Mistake(
        "theta0_throughout",
        "θ₀ multiplies every column. Column j has its own parameter, theta[j].",
        lambda X, theta: theta[0] * X.sum(axis=1),
    ),
    Mistake(
        "last_feature_skipped",
        "The last column is left out of the prediction. Use all n of them.",
        lambda X, theta: X[:, :-1] @ theta[:-1],
    ),
    Mistake(
        "last_feature_only",
        "Only the last column counts in the prediction. Add up the products of all the columns.",
        lambda X, theta: X[:, -1] * theta[-1],
    ),
    Mistake(
        "products_averaged",
        "A prediction is the sum of the products θⱼxⱼ, not their mean.",
        lambda X, theta: X @ theta / len(theta),
    ),
    Mistake(
        "prediction_not_reset",
        "Each prediction starts from the one before. Set it back to 0 for every example.",
        lambda X, theta: np.cumsum(X @ theta),
    ),
]

PREDICT = Exercise(
    predict,
    cases=regressions,
    hints=(
        "For each row of X: multiply each entry by its parameter, and add up. One numpy operator "
        "does that for all the rows.",
        "h = Xθ, a matrix product. X is (m, n) and θ is (n,), so the result is (m,).",
        "return ___ @ ___",
    ),
    mistakes=[
        Mistake(
            "never_summed",
            "* multiplies entry by entry, and nothing adds up each row. @ multiplies and adds.",
            lambda X, theta: X * theta,
        ),
        Mistake(
            "wrong_axis",
            "The products are added down each column. Add along each row (axis=1), to get one "
            "prediction for each example.",
            lambda X, theta: (X * theta).sum(axis=0),
        ),
        *HYPOTHESES,
        Mistake(
            "X_as_sizes",
            "θ₁ multiplies the whole table, ones and all. Each column has its own parameter, and "
            "each row's products are added up.",
            lambda X, theta: theta[0] + theta[1] * X,
        ),
    ],
    also_right=lambda X, theta: [sum(row * theta) for row in X],
)


ALL_PAIRS = (
    "A column of shape (m, 1) met a flat array of shape (m,), so every prediction is compared "
    "with every y. Keep theta, the predictions and y flat."
)
NO_ROOT = "There is no square root in J. (np.linalg.norm takes one, so it needs squaring.)"
SUM_FIRST = (
    "This is the square of the errors' total, in which opposite misses cancel. Square each error "
    "by itself first, then add."
)

SUM, DIVISOR = "errors @ errors", "(2 * len(y))"  # the two parts of compute_cost's formula

# Wrong formulas for the cost, as name: (advice, edits). Lesson 03 looks for them in a descent too.
FORMULAS = {
    "no_half": ("J(θ) has a ½ in front: divide by 2m, not by m.", {DIVISOR: "len(y)"}),
    "times_m": (
        "The sum is halved and then multiplied by m, as 1 / 2 * m does. Write / (2 * m).",
        {DIVISOR: "2 * len(y)"},
    ),
    "divided_inside_loop": (
        "The running total is divided on every pass of the loop. Divide once, after the loop.",
        {SUM: "errors**2 @ (2.0 * len(y)) ** -np.arange(len(y))[::-1]"},
    ),
    "not_squared": (
        "The errors are never squared, so opposite misses cancel. Square each one: ** 2.",
        {SUM: "errors.sum()"},
    ),
    "mean_error": (
        "This is the plain mean of the errors: they are not squared. A square is ** 2, not * 2.",
        {SUM: "np.sum(errors * 2)"},
    ),
    "reversed_not_squared": (
        "The differences y − h are never squared, so opposite misses cancel. Square each: ** 2.",
        {SUM: "-errors.sum()"},
    ),
    "absolute_errors": (
        "These are the errors' absolute values. J uses their squares.",
        {SUM: "abs(errors).sum()"},
    ),
    "mean_absolute_error": (
        "This is the mean absolute error. J squares the errors, and has a ½ in front.",
        {SUM: "abs(errors).sum()", DIVISOR: "len(y)"},
    ),
    "square_of_sum": (SUM_FIRST, {SUM: "errors.sum() ** 2"}),
    "square_of_sum_no_half": (
        f"{SUM_FIRST} The ½ is missing too.",
        {SUM: "errors.sum() ** 2", DIVISOR: "len(y)"},
    ),
    "total_starts_at_one": (
        "The sum of the squares is 1 too large. A running total starts at 0.",
        {SUM: "1 + errors @ errors"},
    ),
    "square_of_mean": (SUM_FIRST, {SUM: "errors.mean() ** 2", DIVISOR: "2"}),
    "square_of_all": (SUM_FIRST, {SUM: "errors.sum() ** 2", DIVISOR: "(2 * len(y)) ** 2"}),
    "norm_not_squared": (NO_ROOT, {SUM: "np.linalg.norm(errors)"}),
    "root_of_mean": (
        f"{NO_ROOT} Halve the mean square.",
        {SUM: "np.sqrt(np.mean(errors**2))", DIVISOR: "1"},
    ),
    "half_root_of_mean": (NO_ROOT, {SUM: "np.sqrt(np.mean(errors**2))", DIVISOR: "2"}),
    "variance": (
        "This measures the errors from their own mean, as np.var does. J measures them from 0.",
        {SUM: "errors.var()", DIVISOR: "2"},
    ),
}
COSTS = [
    Mistake(name, advice, edited(compute_cost, edits)) for name, (advice, edits) in FORMULAS.items()
]

COMPUTE_COST = Exercise(
    compute_cost,
    cases=regressions,
    hints=(
        "Follow the table from left to right: predictions, errors, squares. Then add and divide.",
        "J = Σ(Xθ − y)² / (2m). The errors are (m,), m is len(y), and the result is one number.",
        """
        errors = ___ - y
        return np.sum(___) / (___)
        """,
    ),
    mistakes=[
        *COSTS,
        Mistake(
            "divides_by_size",
            "It divides by m times n, as X.size gives. m is the number of rows alone, len(y).",
            edited(compute_cost, {"len(y)": "X.size"}),
        ),
        Mistake(
            "loops_over_n",
            "Only as many examples count as there are parameters. Loop over all len(y) of them.",
            edited(compute_cost, {SUM: "np.sum(errors[: len(theta)] ** 2)"}),
        ),
        Mistake(
            "adds_target",
            "The error is the prediction minus y, not plus y.",
            edited(compute_cost, {"- y": "+ y"}),
        ),
        Mistake(
            "all_pairs",
            ALL_PAIRS,
            lambda X, y, theta: np.sum(((X @ theta)[:, None] - y) ** 2) / (2 * len(y)),
        ),
        Mistake(
            "all_pairs_averaged",
            ALL_PAIRS,
            lambda X, y, theta: np.mean(((X @ theta)[:, None] - y) ** 2) / 2,
        ),
        Mistake(
            "squares_y_only",
            "Only y is squared, because ** comes before −. Put the whole error in brackets.",
            lambda X, y, theta: np.mean(X @ theta - y**2) / 2,
        ),
        Mistake(
            "squares_prediction_only",
            "Only the prediction is squared. Subtract y first, and square the whole error.",
            lambda X, y, theta: np.mean((X @ theta) ** 2 - y) / 2,
        ),
        Mistake(
            "ones_for_feature",
            "θ₁ multiplies column 0, which is the ones. Use every column: X @ theta.",
            edited(compute_cost, predict=lambda X, theta: theta[0] + theta[1] * X[:, 0]),
        ),
        Mistake(
            "whole_y_each_time",
            "Each prediction is compared with the whole of y. Example i needs only y[i].",
            lambda X, y, theta: np.mean(((X @ theta)[:, None] - y) ** 2, axis=0) / 2,
        ),
        Mistake(
            "difference_of_squares",
            "The prediction and y are squared separately. Subtract first, then square.",
            lambda X, y, theta: np.mean((X @ theta) ** 2 - y**2) / 2,
        ),
        Mistake(
            "products_not_summed",
            "y is subtracted from each product θⱼxⱼ separately. A prediction is the sum of a "
            "row's products: use @, not *.",
            lambda X, y, theta: np.sum((X * theta - y[:, None]) ** 2) / (2 * len(y)),
        ),
        Mistake(
            "predictions_summed",
            "All the predictions are added into one number. Each example needs its own: X @ theta.",
            edited(compute_cost, predict=lambda X, theta: np.sum(X @ theta)),
        ),
        *(
            Mistake(wrong.name, wrong.advice, edited(compute_cost, predict=wrong.function))
            for wrong in HYPOTHESES
        ),
    ],
    also_right=lambda X, y, theta: np.mean((np.einsum("ij,j", X, theta) - y) ** 2) / 2,
)


def grids(rng: Generator) -> Iterator[Case]:
    first = next(regressions(rng))
    yield first | {"intercepts": floats([0, 1]), "slopes": floats([0, 1, 2])}
    for m, rows, columns in [(5, 3, 3), (7, 4, 2), (6, 2, 5)]:
        data = {"X": design(rng, m, 2), "y": nonzero(rng, m)}
        yield data | {"intercepts": nonzero(rng, rows), "slopes": nonzero(rng, columns)}


COST_GRID = Exercise(
    cost_grid,
    cases=grids,
    hints=(
        "Make a table of zeros with a row for each intercept and a column for each slope. Fill it "
        "with one loop inside another.",
        "costs[i, j] = J(θ) for θ = (intercepts[i], slopes[j]). The table's shape is "
        "(len(intercepts), len(slopes)).",
        """
        costs = np.zeros((___, ___))
        for i, intercept in enumerate(intercepts):
            for j, slope in enumerate(___):
                costs[___, ___] = compute_cost(X, y, np.array([___, ___]))
        return costs
        """,
    ),
    mistakes=[
        Mistake(
            "parameters_swapped",
            "Each θ has its slope first. The intercept comes first, as the column of ones does.",
            edited(cost_grid, {"[intercept, slope]": "[slope, intercept]"}),
        ),
        Mistake(
            "indices_for_values",
            "θ is made of the positions i and j. Use the values there: intercepts[i], slopes[j].",
            edited(cost_grid, {"[intercept, slope]": "[i, j]"}),
        ),
        Mistake(
            "paired_off",
            "Each intercept meets just one slope. To try every pair, put one loop inside another.",
            lambda X, y, intercepts, slopes: np.diag(cost_grid(X, y, intercepts, slopes)),
        ),
        Mistake(
            "rows_shared",
            "Every row holds the costs of the last intercept. Is one list used for all the rows, "
            "as [[0] * n] * m does? Start from np.zeros, and write to [i, j].",
            edited(cost_grid, {"costs[i, j]": "costs[:, j]"}),
        ),
    ],
    also_right=lambda X, y, intercepts, slopes: [
        [np.mean((a + b * X[:, 1] - y) ** 2) / 2 for b in slopes] for a in intercepts
    ],
)


def cost_tables(rng: Generator) -> Iterator[Case]:
    costs = floats([[9, 4, 7], [6, 5, 2]])
    yield {"costs": costs, "intercepts": floats([10, 20]), "slopes": floats([50, 60, 70])}
    for shape, lowest in [((3, 3), (2, 0)), ((4, 2), (0, 0)), ((3, 5), (1, 3)), ((5, 4), (4, 3))]:
        costs = 2000 + 10.0 * rng.permutation(shape[0] * shape[1]).reshape(shape)
        costs[lowest] = 1500
        yield {
            "costs": costs,
            "intercepts": nonzero(rng, shape[0]),
            "slopes": nonzero(rng, shape[1]),
        }


BEST_ON_GRID = Exercise(
    best_on_grid,
    cases=cost_tables,
    hints=(
        "First find the row and the column of the lowest cost. Then look up what they stand for.",
        "If costs[i, j] is the lowest, θ = (intercepts[i], slopes[j]), of shape (2,). argmin gives "
        "one position, counted along the rows; np.unravel_index turns it into i and j.",
        """
        i, j = np.unravel_index(___, costs.shape)
        return np.array([___, ___])
        """,
    ),
    mistakes=[
        Mistake(
            "returns_positions",
            "These are the row and the column. Return the intercept and the slope they stand for.",
            lambda costs, intercepts, slopes: np.unravel_index(costs.argmin(), costs.shape),
        ),
        Mistake(
            "returns_cost",
            "This is the lowest cost. Return the two parameters that have it.",
            lambda costs, intercepts, slopes: costs.min(),
        ),
        Mistake(
            "highest",
            "This is the line with the highest cost. The best has the lowest.",
            lambda costs, intercepts, slopes: best_on_grid(-costs, intercepts, slopes),
        ),
        Mistake(
            "flat_position",
            "argmin counts straight through the table. np.unravel_index turns that count into a "
            "row, for the intercept, and a column, for the slope.",
            lambda costs, intercepts, slopes: [intercepts[costs.argmin()], slopes[costs.argmin()]],
        ),
    ],
    also_right=lambda costs, intercepts, slopes: min(
        (cost, a, b) for row, a in zip(costs, intercepts) for cost, b in zip(row, slopes)
    )[1:],
)

WHAT_TRAINING_CHANGES = Quiz(
    "what_training_changes",
    right="c",
    options={
        "a": "The sizes are inputs: facts about the houses. We may not change them to suit a line.",
        "b": "The form θ₀ + θ₁x is the model. You choose it before training, and it stays.",
        "c": "Training keeps the model and the data, and picks the parameters: one hypothesis.",
        "d": "The prices that were paid are the labels. Predictions move towards them, never the "
        "other way round.",
    },
    hints=["Compare rules A, B and C. What do they share, and in what do they differ?"],
)

SAME_RING = Quiz(
    "same_ring",
    right="d",
    options={
        "a": "Equal slopes lie on one horizontal line of the map. A ring passes through many.",
        "b": "Only the total of the squared errors is equal. Two different lines agree at one size "
        "at most.",
        "c": "The rings are long and thin. Their ends are much farther from the star than their "
        "sides are.",
        "d": "A ring joins points of equal cost, however different their lines look.",
    },
    hints=["Rules A and B are almost on one ring. Look at their lines, and then at their costs."],
)

NO_BETTER_NEIGHBOR = Quiz(
    "no_better_neighbor",
    right="a",
    options={
        "a": "A convex cost has no second dip. If a lower point existed anywhere, a small move "
        "straight towards it would already lower the cost.",
        "b": "That can happen on a bumpy cost, like the wave's. The cost of a line is convex.",
        "c": "The bottom of the bowl is well above zero, since no line passes through every house.",
        "d": "It is the best of this model only. A curve, or more features, may do better.",
    },
    hints=["Suppose that a lower point existed far away. What would the chord to it look like?"],
)
