"""Lesson 16: beliefs about a chance and about a line, and predictions that state their doubt."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import SIZES, design, floats, nonzero
from mlnotes.models.bayesian import (
    beta_update,
    chance_of_next,
    interval_coverage,
    posterior,
    predictive_interval,
    predictive_variance,
)


def trials(rng: Generator) -> Iterator[Case]:
    yield {"a": 2.0, "b": 3.0, "outcomes": floats([1, 0, 1, 1])}
    for ones, zeros in [(2, 7), (4, 0), (0, 3), (6, 5)]:
        a, b = abs(nonzero(rng, 2)).tolist()
        yield {"a": a, "b": b, "outcomes": rng.permutation(np.repeat([1.0, 0.0], [ones, zeros]))}


BETA_UPDATE = Exercise(
    beta_update,
    results=("a", "b"),
    cases=trials,
    hints=(
        "Count the ones and count the zeros. Each count is added to its own number.",
        "The ones number sum(outcomes), and the zeros are the rest of the m outcomes.",
        """
        ones = np.sum(___)
        return a + ___, b + ___
        """,
    ),
    mistakes=[
        Mistake(
            "counts_swapped",
            "The counts have changed places. Ones add to a, and zeros to b.",
            lambda a, b, outcomes: beta_update(a, b, 1 - outcomes),
        ),
        Mistake(
            "all_added_to_b",
            "b grows by the number of all the outcomes. Only the zeros add to it.",
            lambda a, b, outcomes: (a + outcomes.sum(), b + len(outcomes)),
        ),
        Mistake(
            "shares_added",
            "The shares of ones and zeros are added. Add the counts: more data must weigh more.",
            lambda a, b, outcomes: (a + outcomes.mean(), b + 1 - outcomes.mean()),
        ),
    ],
    also_right=lambda a, b, outcomes: (a + list(outcomes).count(1), b + list(outcomes).count(0)),
)


CHANCE_OF_NEXT = Exercise(
    chance_of_next,
    cases=trials,
    hints=(
        "Update the belief first. Then ask what share of all its counts are ones.",
        "With the updated a and b, the chance is a / (a + b): one number.",
        """
        a, b = beta_update(___, ___, ___)
        return ___ / (___)
        """,
    ),
    mistakes=[
        Mistake(
            "not_updated",
            "This is the prior's mean. Update a and b with the outcomes, and keep the new values.",
            lambda a, b, outcomes: a / (a + b),
        ),
        Mistake(
            "odds",
            "a / b compares the ones with the zeros. A chance compares them with all: a + b.",
            lambda a, b, outcomes: np.divide(*beta_update(a, b, outcomes)),
        ),
        Mistake(
            "brackets_missing",
            "a / a + b divides by a alone, and then adds b. Put brackets round a + b.",
            lambda a, b, outcomes: 1 + beta_update(a, b, outcomes)[1],
        ),
        Mistake(
            "b_not_updated",
            "Only a is updated. Each zero adds 1 to b, and so to the total.",
            lambda a, b, outcomes: (a + outcomes.sum()) / (a + b + outcomes.sum()),
        ),
    ],
    also_right=lambda a, b, outcomes: (a + sum(outcomes)) / (a + b + len(outcomes)),
)


def evidence(rng: Generator) -> Iterator[Case]:
    hand = {"X": floats([[1], [2], [2]]), "y": floats([3, 5, 6])}
    yield hand | {"prior_precision": 2.0, "noise_precision": 2.0}
    for (m, n), prior, noise in zip([*SIZES[:3], (2, 3)], [3, 0.5, 6, 1.5], [0.4, 2.5, 0.25, 3]):
        data = {"X": design(rng, m, n), "y": nonzero(rng, m)}
        yield data | {"prior_precision": float(prior), "noise_precision": float(noise)}


POSTERIOR = Exercise(
    posterior,
    results=("mean", "covariance"),
    cases=evidence,
    hints=(
        "The covariance comes first: add the two precisions, as matrices, and invert. The mean "
        "then uses it.",
        "S = (pI + q·XᵀX)⁻¹ is (n, n), with n = X.shape[1]. The mean q·S·Xᵀy is (n,).",
        """
        precision = ___ * np.eye(___) + ___ * X.T @ X
        covariance = np.linalg.inv(___)
        return ___ * covariance @ ___ @ ___, covariance
        """,
    ),
    mistakes=[
        Mistake(
            "not_inverted",
            "The second result is the precision, pI + qXᵀX. The covariance is its inverse.",
            lambda X, y, p, q: (..., np.linalg.inv(posterior(X, y, p, q)[1])),
        ),
        Mistake(
            "inverted_by_entry",
            "1 / A and A ** -1 divide entry by entry. A matrix's inverse is np.linalg.inv(A).",
            lambda X, y, p, q: (..., 1 / (p * np.eye(X.shape[1]) + q * X.T @ X)),
        ),
        Mistake(
            "no_identity",
            "prior_precision is added to every entry. Multiply it by np.eye(n), so that it lands "
            "only on the diagonal.",
            lambda X, y, p, q: (..., np.linalg.inv(p + q * X.T @ X)),
        ),
        Mistake(
            "precisions_swapped",
            "The precisions have changed places. The prior's goes with I, the noise's with XᵀX.",
            lambda X, y, p, q: (..., posterior(X, y, q, p)[1]),
        ),
        Mistake(
            "no_noise_precision",
            "In the covariance, XᵀX is not multiplied by noise_precision.",
            lambda X, y, p, q: (..., posterior(X, y, p, 1)[1]),
        ),
        Mistake(
            "variances_used",
            "The precisions are divided by. They are 1 / variance already: multiply by them.",
            lambda X, y, p, q: (..., posterior(X, y, 1 / p, 1 / q)[1]),
        ),
        Mistake(
            "intercept_spared",
            "The first parameter is left out of the prior, as in ridge. Here all of them have one.",
            lambda X, y, p, q: (
                ...,
                np.linalg.inv(np.diag([0] + [p] * len(X.T[1:])) + q * X.T @ X),
            ),
        ),
    ],
    also_right=lambda X, y, p, q: (
        np.linalg.solve(X.T @ X + p / q * np.eye(X.shape[1]), y @ X),
        np.linalg.pinv(X.T @ X + p / q * np.eye(X.shape[1])) / q,
    ),
)


def beliefs(rng: Generator) -> Iterator[Case]:
    hand = {"X": floats([[1, 0], [1, 2]]), "covariance": floats([[2, -1], [-1, 3]])}
    yield hand | {"mean": floats([10, 5]), "noise_precision": 0.5}
    for (m, n), noise in zip(SIZES, [0.4, 2.5, 0.25, 3.0]):
        root = rng.normal(size=(n, n)).round(1)
        belief = {"mean": nonzero(rng, n), "covariance": (root @ root.T + np.eye(n)).round(2)}
        yield {"X": design(rng, m, n), "noise_precision": noise} | belief


PREDICTIVE_VARIANCE = Exercise(
    predictive_variance,
    cases=beliefs,
    hints=(
        "Take one row x at a time. Its doubt is one number, and the noise is the same for all.",
        "x @ S @ x + 1 / q, where x is (n,) and S is (n, n). The result is (m,).",
        "return np.array([___ @ covariance @ ___ + ___ for x in X])",
    ),
    mistakes=[
        Mistake(
            "no_noise",
            "This is the doubt about the line alone. A new example also has noise: add 1 / q.",
            edited(predictive_variance, {" + 1 / noise_precision": ""}),
        ),
        Mistake(
            "precision_added",
            "The noise's precision is added. Its variance is 1 / noise_precision.",
            lambda X, S, q: predictive_variance(X, S, 1 / q),
        ),
        Mistake(
            "every_pair",
            "X @ S @ X.T pairs every row with every other. Each row is needed only with itself, "
            "which is the diagonal.",
            lambda X, S, q: X @ S @ X.T + 1 / q,
        ),
        Mistake(
            "diagonal_only",
            "Only the diagonal of the covariance is used. The rest says how errors in the "
            "parameters offset each other: use all of it, x @ S @ x.",
            lambda X, S, q: X**2 @ np.diag(S) + 1 / q,
        ),
        Mistake(
            "precision_squared",
            "This adds 1 / q². The noise's variance is 1 / q, with no square.",
            lambda X, S, q: predictive_variance(X, S, q**2),
        ),
        Mistake(
            "all_divided",
            "The doubt about the line is divided by q too. Only the 1 is.",
            lambda X, S, q: predictive_variance(X, S, 1) / q,
        ),
    ],
    also_right=lambda X, S, q: np.diag(X @ S @ X.T) + 1 / q,
)


PREDICTIVE_INTERVAL = Exercise(
    predictive_interval,
    results=("low", "high"),
    cases=beliefs,
    hints=(
        "The middle is the ordinary prediction, with the posterior's mean as θ.",
        "Xθ ∓ 2·√(predictive variance). The middle, the reach and both results are all (m,).",
        """
        middle = ___ @ ___
        reach = 2 * ___(predictive_variance(___, ___, ___))
        return ___, ___
        """,
    ),
    mistakes=[
        Mistake(
            "no_root",
            "The reach is twice the variance. Take the square root first.",
            edited(predictive_interval, {"np.sqrt": ""}),
        ),
        Mistake(
            "one_deviation",
            "The interval reaches one standard deviation to each side. It should reach two.",
            edited(predictive_interval, {"2 * ": ""}),
        ),
        Mistake(
            "two_under_root",
            "The 2 is under the square root. Take the root, then double it.",
            edited(predictive_interval, {"2 * np.sqrt(": "np.sqrt(2 * "}),
        ),
        Mistake(
            "exact_quantile",
            "1.96 is the exact figure for 95%, but this exercise asks for a round 2.",
            edited(predictive_interval, {"2 * ": "1.96 * "}),
        ),
    ],
    also_right=lambda X, mean, S, q: [
        [x @ mean + side * (x @ S @ x + 1 / q) ** 0.5 for x in X] for side in (-2, 2)
    ],
)


def intervals(rng: Generator) -> Iterator[Case]:
    yield {"y": floats([5, 9, 2]), "low": floats([4, 4, 2]), "high": floats([6, 8, 7])}
    for offsets in ([-3, -2, 0, 1, 5], [2, 2, 4, -6, -4, 0, 1], [-2, 3, 4, 7, 2, -5]):
        middle = floats(rng.integers(10, 60, len(offsets)))
        yield {"y": middle + rng.permutation(offsets), "low": middle - 2, "high": middle + 2}


def random_intervals(rng: Generator) -> Iterator[Case]:
    middle, reach = floats(rng.integers(10, 60, rng.integers(5, 40))), rng.integers(1, 6)
    y = middle + rng.integers(-6, 6, len(middle)) + 0.5
    yield {"y": y, "low": middle - reach, "high": middle + reach}


INTERVAL_COVERAGE = Exercise(
    interval_coverage,
    cases=intervals,
    secret_cases=random_intervals,
    hints=(
        "Make two comparisons, and combine them. The mean of True and False is the share of True.",
        "low ≤ y and y ≤ high, each of shape (m,). Arrays are combined with &, not `and`.",
        "return np.mean((___) & (___))",
    ),
    mistakes=[
        Mistake(
            "ends_left_out",
            "A label exactly on an end counts as inside. Use <=, not <.",
            lambda y, low, high: np.mean((low < y) & (y < high)),
        ),
        Mistake(
            "either_side",
            "Every label is counted, as when the comparisons are joined by |. Both must hold: &.",
            lambda y, low, high: 1.0,
        ),
        Mistake(
            "high_end_left_out",
            "A label equal to high counts as inside too. Use <= at both ends.",
            lambda y, low, high: np.mean((low <= y) & (y < high)),
        ),
    ],
    also_right=lambda y, low, high: sum(a <= v <= b for v, a, b in zip(y, low, high)) / len(y),
)

PRIOR_FADES = Quiz(
    "prior_fades",
    right="c",
    options={
        "a": "The counts differ by 20 for ever. But beside thousands, that hardly moves the share.",
        "b": "They add the same counts to different starting values, so a trace always remains.",
        "c": "A prior is worth a fixed number of imagined examples, and real ones outvote them.",
        "d": "A firm prior slows the first updates, but each new example still counts in full.",
    },
    hints=["Add 1,400 ones and 600 zeros to each prior, and work out a / (a + b)."],
)

RIDGE_AS_PRIOR = Quiz(
    "ridge_as_prior",
    right="a",
    options={
        "a": "λ = p / q. A narrow prior has a large p, and noisy data has a small q. Both say: "
        "trust the data less.",
        "b": "A wide prior has a small p, and clean data a large q. That makes λ small.",
        "c": "λ is a ratio of two beliefs, and does not depend on m. With more examples the same "
        "λ simply matters less.",
        "d": "The prior is centred on zero. Believing in large weights means a wide prior and a "
        "small λ.",
    },
    hints=["λ = p / q, and each precision is 1 / variance. When is p large? When is q small?"],
)

ENDLESS_DATA = Quiz(
    "endless_data",
    right="b",
    options={
        "a": "The doubt about the line does vanish. But houses still differ from the line.",
        "b": "xᵀSx shrinks to nothing, and 1 / q stays: lesson 11's noise, which no data removes.",
        "c": "The prior is outvoted. It is the noise that sets the final width.",
        "d": "Each example adds to the precision, so the doubt can only shrink.",
    },
    hints=["The predictive variance has two terms. Which of them depends on the training data?"],
)
