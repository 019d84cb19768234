"""Lesson 07: least squares in one solve, and when that solve is delicate."""

from collections.abc import Iterator

import numpy as np
from numpy.linalg import inv, lstsq, pinv, solve
from numpy.random import Generator

from mlnotes.checking import Case, Exercise, Function, Mistake, Quiz, edited
from mlnotes.exercises.inputs import design, floats, nonzero, regressions
from mlnotes.features import add_intercept
from mlnotes.least_squares import (
    back_substitute,
    normal_equation,
    parameter_wobble,
    qr_solve,
    residual_products,
)

BY_HAND = {"X": floats([[1, 0], [1, 1], [1, 2]]), "y": floats([1, 5, 3])}


def lines_to_test(rng: Generator) -> Iterator[Case]:
    yield BY_HAND | {"theta": floats([1, 1])}
    yield from regressions(rng)


RESIDUAL_PRODUCTS = Exercise(
    residual_products,
    cases=lines_to_test,
    hints=(
        "Find the residuals first. One matrix product then takes every column's dot product.",
        "r = y − Xθ is (m,). Xᵀ is (n, m), so Xᵀr is (n,).",
        "return ___ @ (___ - ___ @ ___)",
    ),
    mistakes=[
        Mistake(
            "gradient",
            "This is the gradient. Use actual minus predicted, and do not divide by m.",
            lambda X, y, theta: X.T @ (X @ theta - y) / len(y),
        ),
        Mistake(
            "residuals_only",
            "These are the residuals. Go on, and take each column's dot product with them.",
            lambda X, y, theta: y - X @ theta,
        ),
    ],
    also_right=lambda X, y, theta: [column @ y - column @ X @ theta for column in X.T],
)


def tables_to_fit(rng: Generator) -> Iterator[Case]:
    """The square table lets a missing transpose run, so that it can be recognised."""
    yield BY_HAND
    for m, n in [(5, 2), (7, 3), (3, 3), (9, 4), (12, 5)]:
        yield {"X": design(rng, m, n), "y": 2 + nonzero(rng, m)}


HAS_ONES = "X already has its column of ones"
NO_M = "The m cancels from both sides of the equation, so it belongs on both or on neither."
NOT_DIVISION = "which does not undo a matrix product. np.linalg.solve does."
ONLY_SQUARE = "That works only when X happens to be square."

# Wrong solutions, as name: (advice, function).
SOLVES: dict[str, tuple[str, Function]] = {
    "never_solved": (
        "XᵀX is multiplied by Xᵀy. It has to be undone: solve XᵀXθ = Xᵀy for θ.",
        lambda X, y: (X.T @ X) @ (X.T @ y),
    ),
    "reciprocal_for_inverse": (
        f"1 / A and A ** -1 turn each entry of an array upside down, {NOT_DIVISION}",
        lambda X, y: 1 / (X.T @ X) @ (X.T @ y),
    ),
    "divides_by_matrix": (
        f"Xᵀy is divided by XᵀX entry by entry, {NOT_DIVISION}",
        lambda X, y: (X.T @ y) / (X.T @ X),
    ),
    "divides_matrix": (
        f"XᵀX is divided by Xᵀy entry by entry, {NOT_DIVISION}",
        lambda X, y: (X.T @ X) / (X.T @ y),
    ),
    "star_for_product": (
        "The inverse meets Xᵀy with *, entry by entry. A matrix product is written @.",
        lambda X, y: inv(X.T @ X) * (X.T @ y),
    ),
    "right_side_only": (
        "This is Xᵀy, the right-hand side. Go on, and solve XᵀXθ = Xᵀy for θ.",
        lambda X, y: X.T @ y,
    ),
    "right_side_averaged": (
        "This is Xᵀy over m. It is XᵀX that has to be undone: solve XᵀXθ = Xᵀy for θ.",
        lambda X, y: X.T @ y / len(y),
    ),
    "inverted_twice": (
        "XᵀX is inverted twice over, or inverted and then solved with. Undo it once.",
        lambda X, y: solve(X.T @ X, solve(X.T @ X, X.T @ y)),
    ),
    "one_column_at_a_time": (
        "Each parameter is fitted as if its column were alone, from the diagonal of XᵀX. "
        "The columns overlap, so all the equations must be solved together.",
        lambda X, y: X.T @ y / np.diag(X.T @ X),
    ),
    "too_large_by_m": (f"θ is m times too large. {NO_M}", lambda X, y: pinv(X) @ y * len(y)),
    "too_small_by_m": (f"θ is m times too small. {NO_M}", lambda X, y: pinv(X) @ y / len(y)),
    "returns_predictions": (
        "These are the predictions, Xθ. Return θ itself.",
        lambda X, y: X @ pinv(X) @ y,
    ),
    "lstsq_tuple": ("lstsq returns four things. θ is the first of them, [0].", lstsq),
    "ones_added_again": (
        f"{HAS_ONES}. Do not add another.",
        lambda X, y: pinv(add_intercept(X)) @ y,
    ),
    "intercept_kept_apart": (
        "θ₀ is 0, and the rest are right, as when a library fits an intercept of its own and keeps "
        f"it apart. {HAS_ONES}: its parameter is the intercept.",
        lambda X, y: np.r_[0, (pinv(X) @ y)[1:]],
    ),
    "ones_dropped": (
        f"The fit leaves out the first column. {HAS_ONES}: use it as it is.",
        lambda X, y: pinv(X[:, 1:]) @ y,
    ),
    "one_feature_only": (
        "It fits a line to column 1 alone. Use all of X, however many columns it has.",
        lambda X, y: pinv(X[:, :2]) @ y,
    ),
    "centers_y": (
        "The mean of y is missing from θ₀. Use y as it is: the column of ones accounts for it.",
        lambda X, y: pinv(X) @ (y - y.mean()),
    ),
    "identity_added": (
        "The identity matrix is added to XᵀX, which shrinks θ. That is a penalty, for lesson 10.",
        lambda X, y: solve(X.T @ X + np.eye(X.shape[1]), X.T @ y),
    ),
    **{
        f"identity_times_{size}": (
            f"{size} is added to the diagonal of XᵀX, which shrinks θ. Solve with XᵀX as it is.",
            lambda X, y, size=size: solve(X.T @ X + size * np.eye(X.shape[1]), X.T @ y),
        )
        for size in (0.1, 0.01, 0.001)
    },
    "solves_x_itself": (
        f"This solves Xθ = y, or inverts X itself. {ONLY_SQUARE} Multiply both sides by Xᵀ.",
        solve,
    ),
    "bracket_closes_early": (
        "Only Xᵀ is inverted, as the bracket closes too soon. It is all of XᵀX that is undone.",
        lambda X, y: inv(X.T) @ X @ X.T @ y,
    ),
    "right_side_is_y": (
        "The right-hand side is y alone. It should be Xᵀy, with one entry for each column.",
        lambda X, y: inv(X.T @ X) @ y,
    ),
    "right_side_not_transposed": (
        "The right-hand side is Xy. It needs the transpose: Xᵀy.",
        lambda X, y: inv(X.T @ X) @ X @ y,
    ),
    "left_side_not_transposed": (
        "The left-hand side is X times X. The first of them needs the transpose: XᵀX.",
        lambda X, y: inv(X @ X) @ X.T @ y,
    ),
    "rows_times_rows": (
        "The left-hand side is XXᵀ, which is (m, m). It should be XᵀX, which is (n, n).",
        lambda X, y: pinv(X @ X.T) @ X.T @ y,
    ),
    "star_in_left_side": (
        "X.T * X multiplies entry by entry. A matrix product is written @.",
        lambda X, y: inv(X.T * X) @ X.T @ y,
    ),
}

NORMAL_EQUATION = Exercise(
    normal_equation,
    cases=tables_to_fit,
    hints=(
        "Build the two sides of the equation, and let numpy solve it.",
        "XᵀX is (n, n) and Xᵀy is (n,). np.linalg.solve(A, b) returns the θ with Aθ = b.",
        "return np.linalg.solve(___ @ ___, ___ @ ___)",
    ),
    mistakes=[Mistake(name, advice, function) for name, (advice, function) in SOLVES.items()],
    also_right=lambda X, y: inv(X.T.dot(X)).dot(X.T).dot(y),
)


def samples_to_fit(rng: Generator) -> Iterator[Case]:
    yield BY_HAND | {"samples": np.array([[0, 1], [1, 2]])}
    for m, n, count in [(12, 2, 3), (14, 3, 5), (16, 4, 6)]:
        samples = np.array([rng.permutation(m)[: m - 3] for _ in range(count)])
        yield {"X": design(rng, m, n), "y": nonzero(rng, m), "samples": samples}


PARAMETER_WOBBLE = Exercise(
    parameter_wobble,
    cases=samples_to_fit,
    hints=(
        "Fit once for each row of samples, and keep every θ. Then look down the columns.",
        "X[rows] and y[rows] are one sample. The fits stack into (k, n), and their standard "
        "deviation along axis 0 is (n,).",
        """
        thetas = [normal_equation(___, ___) for rows in samples]
        return np.std(___, axis=___)
        """,
    ),
    mistakes=[
        Mistake(
            "across_parameters",
            "This is the spread within each θ. Follow each parameter across the fits: axis=0.",
            edited(parameter_wobble, {"axis=0": "axis=1"}),
        ),
        Mistake(
            "no_axis",
            "All the parameters are pooled into one spread. Each needs its own: axis=0.",
            edited(parameter_wobble, {", axis=0": ""}),
        ),
        Mistake(
            "mean_for_spread",
            "This is each parameter's mean over the fits. Return its standard deviation.",
            edited(parameter_wobble, {"np.std": "np.mean"}),
        ),
        Mistake(
            "same_fit",
            "Every fit is the same, so nothing wobbles. Fit X[rows] and y[rows], and keep each θ.",
            lambda X, y, samples: np.zeros(X.shape[1]),
        ),
        Mistake(
            "sample_deviation",
            "This divides by one less than the number of fits. Use np.std with no ddof.",
            edited(parameter_wobble, {"axis=0": "axis=0, ddof=1"}),
        ),
    ],
    also_right=lambda X, y, samples: np.var([pinv(X[r]) @ y[r] for r in samples], axis=0) ** 0.5,
)


def triangles(rng: Generator) -> Iterator[Case]:
    yield {"R": floats([[2, 1], [0, 4]]), "b": floats([7, 12])}
    for n in (3, 4, 5):
        yield {"R": np.triu(nonzero(rng, n * n).reshape(n, n)), "b": nonzero(rng, n)}


BACK_SUBSTITUTE = Exercise(
    back_substitute,
    cases=triangles,
    hints=(
        "Start from zeros and fill θ in from its end. Each row has just one unknown left in it.",
        "θ[j] = (b[j] − Σ R[j, k] · θ[k]) / R[j, j], summing over the k after j.",
        """
        theta = np.zeros(len(b))
        for j in reversed(range(len(b))):
            theta[j] = (___ - ___ @ ___) / ___
        return theta
        """,
    ),
    mistakes=[
        Mistake(
            "known_terms_missing",
            "Each b[j] is only divided by R[j, j]. The later parameters must be found first, from "
            "the last row upwards, and their terms in row j, R[j, k] · θ[k], taken off.",
            lambda R, b: b / R.diagonal(),
        ),
        Mistake(
            "next_term_only",
            "Only the next parameter's term is taken off. Take off those of all the later ones.",
            edited(back_substitute, {"R[j] @ theta": "R[j, : j + 2] @ theta[: j + 2]"}),
        ),
        Mistake(
            "known_terms_added",
            "The known terms are added to b[j]. Moving them across the equation subtracts them.",
            edited(back_substitute, {"b[j] -": "b[j] +"}),
        ),
        Mistake(
            "not_divided",
            "What is left of b[j] still has to be divided by R[j, j].",
            edited(back_substitute, {" / R[j, j]": ""}),
        ),
        Mistake(
            "missing_brackets",
            "Only the known terms are divided by R[j, j]. Put brackets round the subtraction.",
            edited(back_substitute, {"(b[j] - R[j] @ theta)": "b[j] - R[j] @ theta"}),
        ),
    ],
    also_right=lambda R, b: inv(R) @ b,
)


def delicate_tables(rng: Generator) -> Iterator[Case]:
    """Ordinary tables, then ones with two columns so alike that in XᵀX they are the same."""
    yield BY_HAND
    for m, n in [(7, 3), (9, 4)]:
        yield {"X": design(rng, m, n), "y": nonzero(rng, m)}
    for _ in range(2):
        X = np.vstack([np.ones((4, 2)), np.diag(rng.integers(3, 8, 2) * 1e-9)])
        yield {"X": X, "y": X @ (floats([1, 4]) + rng.uniform(0, 2, 2).round(1))}


FORMS_PRODUCT = (
    "It is right on ordinary data, but fails on two nearly equal columns, whose difference is "
    "lost to rounding in XᵀX or RᵀR. Form neither: solve Rθ = Qᵀy."
)

QR_SOLVE = Exercise(
    qr_solve,
    cases=delicate_tables,
    tolerance=1e-4,
    hints=(
        "numpy makes Q and R. What is left is a triangular system, and you can solve those.",
        "Q is (m, n) and R is (n, n). The right-hand side Qᵀy is (n,). Solve Rθ = Qᵀy.",
        """
        Q, R = np.linalg.qr(___)
        return back_substitute(___, ___)
        """,
    ),
    mistakes=[
        Mistake("solves_normal_equation", FORMS_PRODUCT, lambda X, y: solve(X.T @ X, X.T @ y)),
        Mistake("pseudo_inverts_product", FORMS_PRODUCT, lambda X, y: pinv(X.T @ X) @ (X.T @ y)),
        Mistake(
            "r_not_undone",
            "This is Qᵀy, the right-hand side. Go on, and solve Rθ = Qᵀy.",
            edited(qr_solve, back_substitute=lambda R, b: b),
        ),
        Mistake(
            "multiplies_by_r",
            "Qᵀy is multiplied by R. R has to be undone: solve Rθ = Qᵀy.",
            edited(qr_solve, back_substitute=lambda R, b: R @ b),
        ),
        Mistake(
            "old_right_side",
            "The right-hand side is Xᵀy. With R on the left, it is Qᵀy.",
            edited(qr_solve, {"Q.T @ y": "X.T @ y"}),
        ),
    ],
    also_right=lambda X, y: lstsq(X, y)[0],
)

RESIDUALS_SUM = Quiz(
    "residuals_sum",
    right="d",
    options={
        "a": "Their sizes balance, not their counts: our three residuals were −1, 2 and −1.",
        "b": "Squares cannot cancel. That sum is as small as it can be, which is seldom zero.",
        "c": "The residuals are at right angles to the columns of X. y is not one of those.",
        "d": "One column is all ones, and its dot product with the residuals is their sum.",
    },
    hints=["What is the dot product of a column of ones with the residuals?"],
)

SOLVE_OR_DESCEND = Quiz(
    "solve_or_descend",
    right="a",
    options={
        "a": "n is what hurts. XᵀX would have 250 billion entries, before any solving.",
        "b": "The work only grows in step with m. XᵀX is 10 by 10, and solved at once.",
        "c": "Unequal scales slow the descent. They add no work to a direct solve.",
        "d": "Noise raises the lowest cost. It changes neither method's amount of work.",
    },
    hints=["What shape is XᵀX in each case?"],
)

TWIN_COLUMNS = Quiz(
    "twin_columns",
    right="b",
    options={
        "a": "The cost is lower, if anything. Every old fit is still on offer.",
        "b": "Either column can stand in for the other, so only their joint effect is pinned down.",
        "c": "Nothing makes the fit prefer one of them. Tiny accidents of the data decide.",
        "d": "QR cures rounding. This wobble is in the data, and any exact solver shows it.",
    },
    hints=["In the explorer, which number grew with the correlation, and which did not?"],
)
