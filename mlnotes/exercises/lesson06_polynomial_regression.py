"""Lesson 06: powers and products as new features."""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np
from numpy.random import Generator

from mlnotes.checking import Case, Curve, Exercise, Extreme, Function, Mistake, Quiz, edited
from mlnotes.exercises.inputs import features, floats, nonzero
from mlnotes.features import interactions, polynomial_features, quadratic_features
from mlnotes.least_squares import fit_polynomial, predict_polynomial
from mlnotes.scaling import standardize


def values_to_raise(rng: Generator) -> Iterator[Case]:
    yield {"x": floats([2, 3]), "degree": 3}
    for m, degree in [(5, 2), (3, 5), (4, 1), (6, 4)]:
        yield {"x": nonzero(rng, m), "degree": degree}


ONE_SHORT = "The highest power is missing. A range stops before its end, so end it at degree + 1."
NO_X = "x itself is missing. Start at 1."
FROM_ZERO = "Column j holds x to the power j, and j starts at 0. It should hold the power j + 1."
HIGHEST_FIRST = "The powers run downwards, as np.vander's do. They should run from 1 up to degree"
NO_ONES = "The column of ones, x⁰, does not belong here: add_intercept supplies it."

# Wrong lists of powers, as name: (advice, the powers that it uses for a degree d).
WRONG_POWERS: dict[str, tuple[str, Function]] = {
    "one_short": (ONE_SHORT, lambda d: range(1, d)),
    "includes_ones": (f"{NO_ONES} Start at the power 1.", lambda d: range(d + 1)),
    "starts_at_zero": (FROM_ZERO, range),
    "one_short_after_x": (ONE_SHORT, lambda d: [1, *range(2, d)]),
    "starts_at_two": (
        "Every power is one too high. The first column is x itself.",
        lambda d: range(2, d + 2),
    ),
    "x_twice_one_short": (
        "x appears twice, and the highest power is missing. After x come the powers 2 to degree.",
        lambda d: [1, *range(1, d)],
    ),
    "highest_first": (f"{HIGHEST_FIRST}.", lambda d: range(d, 0, -1)),
    "vander": (f"{HIGHEST_FIRST}, with no ones.", lambda d: range(d - 1, -1, -1)),
    "vander_with_ones": (f"{HIGHEST_FIRST}, with no ones.", lambda d: range(d, -1, -1)),
    "same_power": (
        "Every column is x ** degree. Either the power is degree where the loop's own variable "
        "belongs, or the columns are all one array, which *= keeps changing.",
        lambda d: [d] * d,
    ),
    "highest_only": (
        "Only x ** degree comes back. Keep a column for every power up to it.",
        lambda d: [d],
    ),
    "first_only": (
        "Only x itself comes back. Is the return inside the loop, or a new column not kept?",
        lambda d: [1],
    ),
    "never_raised": ("Every column is x itself. Raise each to its own power.", lambda d: [1] * d),
    "squares_repeatedly": (
        "Each column is the square of the last: x, x², x⁴. Multiply by the original x each time.",
        lambda d: 2 ** np.arange(d),
    ),
    "powers_of_powers": (
        "Each power is taken of the column before: x, x², x⁶. Raise the original x each time.",
        lambda d: np.cumprod(range(1, d + 1)),
    ),
}

POLYNOMIAL_FEATURES = Exercise(
    polynomial_features,
    cases=values_to_raise,
    hints=(
        "Make one column for each power, then set the columns side by side.",
        "Column j is x ** (j + 1), of shape (m,). There are degree of them, so (m, degree) in all.",
        "return np.column_stack([___ for power in range(___, ___)])",
    ),
    mistakes=[
        *(
            Mistake(name, advice, lambda x, d, powers=powers: x[:, None] ** floats(powers(d)))
            for name, (advice, powers) in WRONG_POWERS.items()
        ),
        # At degree 1 these leave no column, and each way of joining columns takes that differently.
        Mistake(
            "one_short_stacked",
            ONE_SHORT,
            lambda x, d: np.column_stack([x**p for p in range(1, d)]),
        ),
        Mistake(
            "one_short_listed", ONE_SHORT, lambda x, d: np.transpose([x**p for p in range(1, d)])
        ),
        Mistake(
            "no_x_stacked", NO_X, lambda x, d: np.column_stack([x**p for p in range(2, d + 1)])
        ),
        Mistake(
            "multiplies",
            "These are multiples of x: x, 2x, 3x. A power is written **, not *.",
            lambda x, degree: x[:, None] * np.arange(1, degree + 1),
        ),
        Mistake(
            "base_and_power_swapped",
            "This raises 1, 2, 3 to the power x. Raise x to the powers 1, 2, 3.",
            lambda x, degree: np.arange(1.0, degree + 1) ** x[:, None],
        ),
        Mistake(
            "adds_outside_power",
            "x ** j + 1 adds 1 after the power is taken. Write x ** (j + 1).",
            lambda x, degree: x[:, None] ** np.arange(degree) + 1,
        ),
        Mistake(
            "powers_as_rows",
            "Each power is a row. It should be a column, with one row for each example.",
            lambda x, degree: polynomial_features(x, degree).T,
        ),
        Mistake(
            "last_column_empty",
            "The last column is never filled. The loop must reach the power degree.",
            edited(polynomial_features, {"return powers": "powers[:, -1] = 0; return powers"}),
        ),
        Mistake(
            "last_column_ones",
            "The last column keeps its ones. The loop must reach the power degree.",
            edited(polynomial_features, {"return powers": "powers[:, -1] = 1; return powers"}),
        ),
        Mistake(
            "first_column_empty",
            "The first column is never filled. Column 0 holds x itself.",
            edited(polynomial_features, {"return powers": "powers[:, 0] = 0; return powers"}),
        ),
        Mistake(
            "shifted_right",
            "The first column is empty and the top power is lost. Power p goes in column p − 1.",
            lambda x, degree: x[:, None] ** np.arange(degree) * (np.arange(degree) > 0),
        ),
        Mistake(
            "scales_first",
            "x is standardised before it is raised. This function only takes the powers.",
            lambda x, degree: polynomial_features((x - x.mean()) / x.std(), degree),
        ),
        Mistake(
            "scales_after",
            "The columns are standardised. This function only takes the powers.",
            lambda x, degree: standardize(polynomial_features(x, degree))[0],
        ),
    ],
    extremes=[
        Extreme(
            {"x": np.array([2000, 5000]), "degree": 6},
            "if x holds integers, a large power overflows with no warning: 5000 to the power 6 "
            "is too big for one. x.astype(float) prevents that.",
        )
    ],
    also_right=lambda x, degree: np.vander(x, degree + 1, increasing=True)[:, 1:],
)


def points_to_fit(rng: Generator) -> Iterator[Case]:
    yield {"x": floats([1, 5]), "y": floats([4, 16]), "degree": 1}
    for m, degree in [(6, 2), (9, 3), (11, 4)]:
        yield {"x": 4 + nonzero(rng, m), "y": 2 + nonzero(rng, m), "degree": degree}


THETA_ALONE = {"mu.item(), sigma.item()": "..., ..."}  # an edit: any mu and sigma will match

FIT_POLYNOMIAL = Exercise(
    fit_polynomial,
    results=("theta", "mu", "sigma"),
    cases=points_to_fit,
    hints=(
        "In order: standardise x, take the powers of that, add the ones, solve.",
        "μ and σ are single numbers, and z = (x − μ) / σ is (m,). The columns 1, z, z², ... make "
        "(m, degree + 1), so θ is (degree + 1,).",
        """
        mu, sigma = ___, ___
        powers = polynomial_features(___, degree)
        return normal_equation(___, y), mu, sigma
        """,
    ),
    mistakes=[
        Mistake(
            "powers_of_x",
            "The powers are those of the raw x. Take them of z = (x − mu) / sigma.",
            edited(fit_polynomial, THETA_ALONE | {"z[:, 0]": "x"}),
        ),
        Mistake(
            "scales_the_powers",
            "Each power is standardised separately. Here, standardise x once and take its powers.",
            edited(
                fit_polynomial,
                THETA_ALONE | {"z[:, 0]": "x", "(powers)": "(standardize(powers)[0])"},
            ),
        ),
        Mistake(
            "no_intercept",
            "There is no θ₀. Put the column of ones in front of the powers before solving.",
            edited(fit_polynomial, THETA_ALONE | {"add_intercept(powers)": "powers"}),
        ),
        Mistake(
            "missing_brackets",
            "x - mu / sigma divides only mu. Put brackets round the subtraction.",
            edited(fit_polynomial, THETA_ALONE | {"z[:, 0]": "x - mu / sigma"}),
        ),
        Mistake(
            "statistics_of_z",
            "mu and sigma describe z. Return those of x, which prediction will need.",
            lambda x, y, degree: (..., 0.0, 1.0),
        ),
    ],
    also_right=lambda x, y, degree: (
        np.polyfit((x - x.mean()) / x.std(), y, degree)[::-1],
        x.mean(),
        x.std(),
    ),
)


def curves_to_read(rng: Generator) -> Iterator[Case]:
    yield {"x": floats([1, 3, 7]), "theta": floats([5, 2, 1]), "mu": 3.0, "sigma": 2.0}
    for m, n in [(5, 2), (6, 4), (8, 5)]:
        mu, sigma = (float(value) for value in abs(nonzero(rng, 2)))
        yield {"x": np.sort(nonzero(rng, m)), "theta": nonzero(rng, n), "mu": mu, "sigma": sigma}


PREDICT_POLYNOMIAL = Exercise(
    predict_polynomial,
    cases=curves_to_read,
    curve=Curve("x", "prediction", lambda case, result: (case["x"], result)),
    hints=(
        "Build the same columns as the fit did, with the mu and sigma that you are given. "
        "The length of theta tells you the degree.",
        "z = (x − μ) / σ. The columns 1, z, z², ... are (m, len(θ)), and times θ they give (m,).",
        """
        powers = polynomial_features(___, len(theta) - ___)
        return ___ @ theta
        """,
    ),
    mistakes=[
        Mistake(
            "not_scaled",
            "theta belongs to the powers of z. Standardise x with mu and sigma first.",
            lambda x, theta, mu, sigma: predict_polynomial(x, theta, 0, 1),
        ),
        Mistake(
            "missing_brackets",
            "x - mu / sigma divides only mu. Put brackets round the subtraction.",
            lambda x, theta, mu, sigma: predict_polynomial(x, theta, mu / sigma, 1),
        ),
        Mistake(
            "own_statistics",
            "x is standardised by its own mean and spread. Use the mu and sigma of the fit.",
            lambda x, theta, mu, sigma: predict_polynomial(x, theta, x.mean(), x.std()),
        ),
        Mistake(
            "no_intercept",
            "θ₀ is left out of the sum.",
            lambda x, theta, mu, sigma: predict_polynomial(x, theta, mu, sigma) - theta[0],
        ),
        Mistake(
            "powers_too_high",
            "θ₀ multiplies z, θ₁ multiplies z², and so on. θ₀ belongs to the column of ones.",
            lambda x, theta, mu, sigma: predict_polynomial(x, np.append(0, theta), mu, sigma),
        ),
        Mistake(
            "highest_first",
            "theta is read backwards, as np.polyval reads it. Here theta[0] is the intercept.",
            lambda x, theta, mu, sigma: predict_polynomial(x, theta[::-1], mu, sigma),
        ),
    ],
    also_right=lambda x, theta, mu, sigma: np.polyval(theta[::-1], (x - mu) / sigma),
)


def columns_to_pair(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[2, 3, 5], [1, 4, 0]])}
    for m, n in [(5, 2), (3, 4), (7, 5)]:
        yield {"X": features(rng, m, n)}


INTERACTIONS = Exercise(
    interactions,
    cases=columns_to_pair,
    hints=(
        "Use two loops over the columns. Where must the inner one start, for each pair to come "
        "up once?",
        "For every j < k, the column X[:, j] * X[:, k], of shape (m,). There are n(n − 1)/2.",
        """
        products = []
        for j in range(___):
            for k in range(___, ___):
                products.append(___ * ___)
        return np.column_stack(products)
        """,
    ),
    mistakes=[
        Mistake(
            "includes_squares",
            "Each column is also multiplied by itself. Start the inner loop at j + 1.",
            edited(interactions, {"k=1": "k=0"}),
        ),
        Mistake(
            "every_pair",
            "Every pair comes twice, and the squares too. Start the inner loop at j + 1.",
            lambda X: np.column_stack([a * b for a in X.T for b in X.T]),
        ),
        Mistake(
            "both_orders",
            "Every pair comes twice, as (j, k) and as (k, j). Keep only k > j.",
            lambda X: np.column_stack([a * b for a, b in permutations(X.T, 2)]),
        ),
        Mistake(
            "neighbors_only",
            "Only neighbouring columns are paired. Pair each column with every later one.",
            lambda X: X[:, :-1] * X[:, 1:],
        ),
        Mistake(
            "pair_order",
            "The pairs are right but out of order. All of column 0's come first, then column 1's.",
            edited(interactions, {"triu_indices": "tril_indices", "k=1": "k=-1"}),
        ),
        Mistake(
            "first_column_only",
            "Only column 0 is paired with the others. Is the return inside the outer loop?",
            lambda X: X[:, :1] * X[:, 1:],
        ),
        Mistake(
            "pairs_rows",
            "Rows are multiplied together. X[j] is a row, and column j is X[:, j].",
            lambda X: interactions(X.T),
        ),
    ],
    also_right=lambda X: [[a * b for a, b in combinations(row, 2)] for row in X],
)


QUADRATIC_FEATURES = Exercise(
    quadratic_features,
    cases=columns_to_pair,
    hints=(
        "There are three blocks of columns. One is X, and you have a function for another.",
        "X is (m, n), its squares are (m, n), and the products are (m, n(n − 1)/2). "
        "np.column_stack joins matrices as well as single columns.",
        "return np.column_stack([___, ___, ___])",
    ),
    mistakes=[
        Mistake(
            "no_originals",
            "The original columns are missing. They come first.",
            lambda X: np.column_stack([X**2, interactions(X)]),
        ),
        Mistake(
            "no_squares",
            "The squares are missing: interactions pairs only different columns.",
            lambda X: np.column_stack([X, interactions(X)]),
        ),
        Mistake(
            "no_products",
            "The products of the pairs are missing. They come last.",
            lambda X: np.column_stack([X, X**2]),
        ),
        Mistake(
            "products_before_squares",
            "The columns are right, but the squares belong before the products.",
            lambda X: np.column_stack([X, interactions(X), X**2]),
        ),
        Mistake(
            "doubles",
            "The middle block is twice X. A square is written ** 2.",
            lambda X: np.column_stack([X, X * 2, interactions(X)]),
        ),
    ],
    also_right=lambda X: np.hstack([X, X * X, INTERACTIONS.also_right(X)]),
)

STILL_LINEAR = Quiz(
    "still_linear",
    right="b",
    options={
        "a": "θ₂ sits in the exponent, so the column would depend on a parameter not yet known.",
        "b": "√x and 1/x can be worked out beforehand. Each is a column, times one parameter.",
        "c": "θ₂ is under the fraction bar, so you cannot work out the column without knowing it.",
        "d": "θ₂ is inside the sine. A column sin(x) would be fine, but sin(θ₂x) is not fixed.",
    },
    hints=["In which model can you fill in every column of X before you know any θ?"],
)

HIGHER_DEGREE = Quiz(
    "higher_degree",
    right="c",
    options={
        "a": "A wilder curve may do worse on new cars. On these it can always copy degree 8.",
        "b": "The best θ₉ is almost never exactly 0: some of the noise can always be fitted.",
        "c": "With θ₉ = 0 it is the degree-8 curve, so the best fit is at least that good. A lower "
        "training error is therefore no proof of a better model.",
        "d": "That takes as many parameters as there are cars, and fails even then when two cars "
        "share a horsepower.",
    },
    hints=["Which curves can degree 9 draw when its last parameter is 0?"],
)

READING_A_PRODUCT = Quiz(
    "reading_a_product",
    right="a",
    options={
        "a": "The terms with x₁ are (−2 + 0.5x₂)·x₁. At x₂ = 6 that slope is −2 + 3 = 1.",
        "b": "That is the slope only where x₂ = 0. The product term moves with x₁ too.",
        "c": "The product's 0.5 has to be multiplied by x₂, which is 6, before it is added.",
        "d": "That is the product term's share alone. The −2x₁ term still counts.",
    },
    hints=["Work out h at x₁ = 0 and at x₁ = 1, both with x₂ = 6."],
)
