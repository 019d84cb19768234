"""Lesson 13: the widest street, its objective and slope, and the RBF kernel."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.linalg import norm
from numpy.random import Generator

from mlnotes.arrays import Array, Matrix, Vector
from mlnotes.checking import Case, Exercise, Mistake, Quiz
from mlnotes.checking.exercise import Function
from mlnotes.exercises.inputs import SIZES, design, floats, nonzero
from mlnotes.losses import margin
from mlnotes.models.svm import rbf_kernel, svm_objective, svm_subgradient


def geometric_margin(X: Matrix, y: Vector, theta: Vector) -> float:
    """The least distance from an example to the boundary: negative on the wrong side."""
    return float(margin(y, X @ theta).min() / norm(theta[1:]))


def boundaries(rng: Generator) -> Iterator[Case]:
    X = floats([[1, 3, 4], [1, 1, 3], [1, -2, -1]])
    yield {"X": X, "y": floats([1, 1, -1]), "theta": floats([-5, 3, 4])}
    for m, n in SIZES:
        X, theta = design(rng, m, n), nonzero(rng, n)
        y = np.where(X @ theta >= 0, 1.0, -1.0)
        y[: n - 2] *= -1
        yield {"X": X, "y": y, "theta": theta}


def street(pick: Function = np.min, length: Function = lambda theta: norm(theta[1:])) -> Function:
    return lambda X, y, theta: pick(y * (X @ theta)) / length(theta)


GEOMETRIC_MARGIN = Exercise(
    geometric_margin,
    cases=boundaries,
    hints=(
        "Find every example's margin as in lesson 08, take the smallest, and make it a distance.",
        "min(y · Xθ) / ‖w‖. The margins are (m,), and w is theta[1:].",
        """
        margins = y * (___)
        return margins.___() / np.linalg.norm(___)
        """,
    ),
    mistakes=[
        Mistake(
            "intercept_in_length",
            "The length includes θ₀. The intercept only shifts the line: use theta[1:].",
            street(length=norm),
        ),
        Mistake(
            "not_a_distance",
            "This is the smallest margin. Divide it by ‖w‖ to get a distance.",
            street(length=lambda theta: 1),
        ),
        Mistake(
            "length_squared",
            "This divides by ‖w‖². The length is the square root of the sum of squares.",
            street(length=lambda theta: theta[1:] @ theta[1:]),
        ),
        Mistake(
            "side_ignored",
            "An example on the wrong side has a negative distance. Multiply each score by its "
            "label, and take no absolute value.",
            street(lambda margins: abs(margins).min()),
        ),
        Mistake(
            "labels_ignored",
            "Multiply each score by its label, so that the right side is always positive.",
            lambda X, y, theta: street()(X, 1, theta),
        ),
        Mistake("furthest", "This is the largest distance. Take the smallest.", street(np.max)),
        Mistake(
            "not_the_smallest",
            "These are all the distances. Return only the smallest.",
            street(np.asarray),
        ),
        Mistake(
            "intercept_dropped",
            "The scores lack θ₀. They use all of theta; only the length leaves θ₀ out.",
            lambda X, y, theta: street()(X, y, np.r_[0, theta[1:]]),
        ),
    ],
    also_right=lambda X, y, theta: min(y * (X @ (theta / np.hypot.reduce(abs(theta[1:]))))),
)


def soft_margins(rng: Generator) -> Iterator[Case]:
    X = floats([[1, 2], [1, 0], [1, 0.25]])
    yield {"X": X, "y": floats([1, 1, -1]), "theta": floats([-1, 2]), "C": 10.0}
    X = floats([[1, 1], [1, 0.75], [1, -1], [1, 0.25]])  # the first margin is exactly 1
    yield {"X": X, "y": floats([1, 1, -1, 1]), "theta": floats([-1, 2]), "C": 2.0}
    for m, n in SIZES:
        X, theta = design(rng, m, n), (nonzero(rng, n) / 4).round(2)
        y, C = rng.permutation(np.resize([1.0, -1.0], m)), round(rng.uniform(1.5, 5), 1)
        clear = abs(y * (X @ theta) - 1) > 1e-6  # rounding must not decide who is inside
        yield {"X": X[clear], "y": y[clear], "theta": theta, "C": C}


def objective(total: Callable[[float, Vector, float], float], first: int = 1) -> Function:
    """An objective made by `total(sum of squared weights, 1 − margins, C)`."""
    return lambda X, y, theta, C: total(theta[first:] @ theta[first:], 1 - y * (X @ theta), C)


SVM_OBJECTIVE = Exercise(
    svm_objective,
    cases=soft_margins,
    hints=(
        "Work out the two terms apart: one from the weights alone, and one from the margins.",
        "½Σwⱼ² + C · Σ max(0, 1 − y · Xθ), where w is theta[1:]. The hinge losses are (m,).",
        """
        fines = np.maximum(0, ___)
        return np.sum(___) / 2 + C * ___
        """,
    ),
    mistakes=[
        Mistake(
            "intercept_penalized",
            "θ₀ is in the penalty. Only the weights, theta[1:], set the street's width.",
            objective(lambda w2, gaps, C: w2 / 2 + C * gaps.clip(0).sum(), first=0),
        ),
        Mistake(
            "no_half",
            "The first term is half of the sum of squared weights.",
            objective(lambda w2, gaps, C: w2 + C * gaps.clip(0).sum()),
        ),
        Mistake(
            "length_not_squared",
            "The first term has ‖w‖ where it needs ‖w‖², the sum of the squares.",
            objective(lambda w2, gaps, C: w2**0.5 / 2 + C * gaps.clip(0).sum()),
        ),
        Mistake(
            "mean_hinge",
            "The hinge losses are averaged. In this objective they are summed.",
            objective(lambda w2, gaps, C: w2 / 2 + C * gaps.clip(0).mean()),
        ),
        Mistake(
            "c_on_penalty",
            "C multiplies the hinge losses. It is λ, in lesson 10, that multiplies the penalty.",
            objective(lambda w2, gaps, C: C * w2 / 2 + gaps.clip(0).sum()),
        ),
        Mistake(
            "negative_fines",
            "Examples beyond the street earn a refund. Their loss is 0: use np.maximum on each.",
            objective(lambda w2, gaps, C: w2 / 2 + C * gaps.sum()),
        ),
    ],
    also_right=objective(lambda w2, gaps, C: 0.5 * w2 + sum(C * gap for gap in gaps if gap > 0)),
)


def slope(
    pulling: Callable[[Vector], Array] = lambda margins: margins < 1,
    shrink: Callable[[Vector], Array] = lambda theta: np.r_[0, theta[1:]],
    total: Function = np.matmul,
) -> Function:
    """A subgradient in which each example pulls as hard as `pulling(margins)` says."""
    return lambda X, y, theta, C: (
        shrink(theta) - C * total(y, pulling(y * (X @ theta))[:, None] * X)
    )


SVM_SUBGRADIENT = Exercise(
    svm_subgradient,
    cases=soft_margins,
    hints=(
        "Pick out the rows whose margin is below 1. Only they, and the weights, have a slope.",
        "(0, w) − C · Σ y·x over those rows. y[inside] @ X[inside] is that sum, of shape (n,).",
        """
        inside = ___ < 1
        shrink = np.append(0, ___)
        return shrink - C * (___ @ ___)
        """,
    ),
    mistakes=[
        Mistake(
            "intercept_shrunk",
            "θ₀ is not in the penalty, so the first term starts with 0, not with θ₀.",
            slope(shrink=lambda theta: theta),
        ),
        Mistake(
            "penalty_missing",
            "The slope of ½‖w‖² is missing. Add each weight to its own entry.",
            slope(shrink=np.zeros_like),
        ),
        Mistake(
            "only_mistakes_pull",
            "Only examples on the wrong side pull. So do those in the street: any margin below 1.",
            slope(lambda margins: margins < 0),
        ),
        Mistake(
            "kerb_pulls",
            "A margin of exactly 1 does not pull. Use <, not <=.",
            slope(lambda margins: margins <= 1),
        ),
        Mistake(
            "all_pull",
            "Every example pulls. Leave out those with a margin of 1 or more.",
            slope(np.ones_like),
        ),
        Mistake(
            "pull_reversed",
            "The hinge loss falls as the margin grows, so the sum of y·x is subtracted.",
            slope(lambda margins: -1.0 * (margins < 1)),
        ),
        Mistake(
            "labels_left_out",
            "The rows are summed as they are. Multiply each by its label first.",
            slope(total=lambda y, X: X.sum(axis=0)),
        ),
        Mistake(
            "one_total",
            "The rows y·x are summed into one number. Keep a sum for each column: axis=0.",
            slope(total=lambda y, X: np.sum(y @ X)),
        ),
        Mistake(
            "mean_pull",
            "The pulls are divided by m. Like the fines, they are summed and not averaged.",
            slope(lambda margins: (margins < 1) / len(margins)),
        ),
    ],
    also_right=slope(),
)


def pairs_of_tables(rng: Generator) -> Iterator[Case]:
    yield {"A": floats([[0, 0], [1, 2]]), "B": floats([[0, 0], [1, 0], [2, 2]]), "gamma": 0.5}
    for m, p, n in [(3, 3, 2), (5, 2, 3), (4, 6, 1)]:
        A, B = (rng.uniform(-1.5, 1.5, (rows, n)).round(1) for rows in (m, p))
        yield {"A": A, "B": B, "gamma": round(rng.uniform(0.1, 0.4), 2)}


def bump(exponent: Callable[[Array, float], Matrix]) -> Function:
    """A kernel whose exponent is made from the (m, p, n) differences and γ."""
    return lambda A, B, gamma: np.exp(exponent(A[:, None] - B, gamma))


RBF_KERNEL = Exercise(
    rbf_kernel,
    cases=pairs_of_tables,
    hints=(
        "First make the table of squared distances. Then one np.exp does the rest.",
        "The differences are (m, p, n). Square them and sum the last axis, which leaves (m, p).",
        """
        differences = A[:, None, :] - ___
        squared = np.sum(___, axis=___)
        return np.exp(___)
        """,
    ),
    mistakes=[
        Mistake(
            "no_minus",
            "Similarity grows with distance here. The exponent needs its minus.",
            bump(lambda d, gamma: gamma * (d**2).sum(2)),
        ),
        Mistake(
            "distance_not_squared",
            "The exponent has the distance itself. It needs the squared distance, with no root.",
            bump(lambda d, gamma: -gamma * norm(d, axis=2)),
        ),
        Mistake(
            "sum_squared",
            "The differences are summed and then squared, so they can cancel. Square them first.",
            bump(lambda d, gamma: -gamma * d.sum(2) ** 2),
        ),
        Mistake(
            "gamma_as_width",
            "The squared distance is divided by γ. Multiply: a large γ makes a narrow bump.",
            bump(lambda d, gamma: -(d**2).sum(2) / gamma),
        ),
        Mistake(
            "mean_of_squares",
            "The squared differences are averaged over the features. Sum them.",
            bump(lambda d, gamma: -gamma * (d**2).mean(2)),
        ),
        Mistake(
            "exponentials_summed",
            "Each feature gets its own exponential. Sum the squares first, then take one.",
            lambda A, B, gamma: np.exp(-gamma * (A[:, None] - B) ** 2).sum(2),
        ),
        Mistake(
            "wrong_axis",
            "The sum runs over the rows of B. The features are on the last axis, axis=2.",
            bump(lambda d, gamma: -gamma * (d**2).sum(1)),
        ),
    ],
    also_right=lambda A, B, g: [[np.prod(np.exp(-g * (a - b) ** 2)) for b in B] for a in A],
)


def kernel_scores(
    X_new: Matrix, centers: Matrix, heights: Vector, intercept: float, gamma: float
) -> Vector:
    """The intercept plus a bump of the given height on each centre, at each row of X_new."""
    return intercept + rbf_kernel(X_new, centers, gamma) @ heights


def landscapes(rng: Generator) -> Iterator[Case]:
    for k, case in enumerate(pairs_of_tables(rng)):
        heights = nonzero(rng, len(case["B"])) if k else floats([2, -1, 1])
        intercept = round(rng.uniform(-2, -0.2), 1) if k else -0.5
        yield case | dict(X_new=case["A"], centers=case["B"], heights=heights, intercept=intercept)


def reworked(change: Callable[[Matrix, Vector, float], Vector]) -> Function:
    """Scores made by `change(kernel, heights, intercept)`."""
    return lambda A, B, heights, b, gamma: change(rbf_kernel(A, B, gamma), heights, b)


KERNEL_SCORES = Exercise(
    kernel_scores,
    cases=landscapes,
    hints=(
        "It is a linear model whose features are the similarities to the centres.",
        "The kernel of X_new against the centres is (m, p), and the heights are (p,).",
        "return ___ + rbf_kernel(___, ___, gamma) @ ___",
    ),
    mistakes=[
        Mistake("no_intercept", "Add the intercept.", reworked(lambda K, h, b: K @ h)),
        Mistake(
            "intercept_for_each",
            "The intercept is added once for every centre. Add it once, after the sum.",
            reworked(lambda K, h, b: K @ h + len(h) * b),
        ),
        Mistake(
            "kernel_swapped",
            "The kernel has a row for each centre. Give it X_new first, then the centres.",
            reworked(lambda K, h, b: K.T @ h + b),
        ),
        Mistake(
            "classes",
            "These are the signs of the scores. Return the scores themselves.",
            reworked(lambda K, h, b: np.sign(K @ h + b)),
        ),
        Mistake(
            "bumps_not_added",
            "Each centre's bump is still separate. Add them up along each row, as @ does.",
            reworked(lambda K, h, b: K * h + b),
        ),
    ],
    also_right=reworked(lambda K, h, b: (K * h).sum(axis=1) + b),
)

FAR_PENGUIN = Quiz(
    "far_penguin",
    right="b",
    options={
        "a": "Least squares would follow it. The hinge loss is 0 behind the kerb, however far.",
        "b": "Its hinge loss is 0 and so is its pull, so the same θ is still the best.",
        "c": "The width is set by the closest birds, and they have not moved.",
        "d": "The classes' sizes appear nowhere in the objective. Only the fines do.",
    },
    hints=["What does a bird with a margin of 8 add to the objective, and to the subgradient?"],
)

SMALLER_C = Quiz(
    "smaller_c",
    right="d",
    options={
        "a": "That is what a larger C does. C is the price of a fine, so it works opposite to λ.",
        "b": "A narrower street needs larger weights, and a smaller C makes those less worthwhile.",
        "c": "The street does widen, but each bird that it then covers is a support vector.",
        "d": "Cheap fines let the weights shrink, and the wider street takes in more birds.",
    },
    hints=["Which of the objective's two terms counts for more when C falls?"],
)

PERFECT_SVM = Quiz(
    "perfect_svm",
    right="a",
    options={
        "a": "Each example is an island of its own. Wider bumps let neighbours share evidence.",
        "b": "Narrower bumps make the islands smaller still, and new examples fall between them.",
        "c": "No training example is misclassified, so dearer fines have nothing to mend.",
        "d": "The fit to the training set is already perfect. The trouble is variance.",
    },
    hints=["Find a setting in the explorer with these symptoms, and see which slider cures them."],
)
