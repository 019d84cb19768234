"""Lesson 13: the widest street, its objective and slope, and the RBF kernel."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import SIZES, design, floats, nonzero
from mlnotes.models.svm import (
    geometric_margin,
    kernel_scores,
    rbf_kernel,
    svm_objective,
    svm_subgradient,
)


def boundaries(rng: Generator) -> Iterator[Case]:
    X = floats([[1, 3, 4], [1, 1, 3], [1, -2, -1]])
    yield {"X": X, "y": floats([1, 1, -1]), "theta": floats([-5, 3, 4])}
    for m, n in SIZES:
        X, theta = design(rng, m, n), nonzero(rng, n)
        y = np.where(X @ theta >= 0, 1.0, -1.0)
        y[: n - 2] *= -1
        yield {"X": X, "y": y, "theta": theta}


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
            edited(geometric_margin, {"theta[1:]": "theta"}),
        ),
        Mistake(
            "not_a_distance",
            "This is the smallest margin. Divide it by ‖w‖ to get a distance.",
            edited(geometric_margin, {"np.linalg.norm(theta[1:])": "1"}),
        ),
        Mistake(
            "length_squared",
            "This divides by ‖w‖². The length is the square root of the sum of squares.",
            edited(geometric_margin, {"(theta[1:])": "(theta[1:]) ** 2"}),
        ),
        Mistake(
            "side_ignored",
            "An example on the wrong side has a negative distance. Multiply each score by its "
            "label, and take no absolute value.",
            edited(geometric_margin, {"margins.min()": "abs(margins).min()"}),
        ),
        Mistake(
            "furthest",
            "This is the largest distance. Take the smallest.",
            edited(geometric_margin, {".min()": ".max()"}),
        ),
        Mistake(
            "not_the_smallest",
            "These are all the distances. Return only the smallest.",
            lambda X, y, theta: y * (X @ theta) / np.linalg.norm(theta[1:]),
        ),
        Mistake(
            "intercept_dropped",
            "The scores lack θ₀. They use all of theta; only the length leaves θ₀ out.",
            edited(geometric_margin, {"X @ theta": "X[:, 1:] @ theta[1:]"}),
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
            edited(svm_objective, {"theta[1:]": "theta"}),
        ),
        Mistake(
            "no_half",
            "The first term is half of the sum of squared weights.",
            edited(svm_objective, {" / 2": ""}),
        ),
        Mistake(
            "length_not_squared",
            "The first term has ‖w‖ where it needs ‖w‖², the sum of the squares.",
            edited(svm_objective, {"np.sum(theta[1:] ** 2)": "np.linalg.norm(theta[1:])"}),
        ),
        Mistake(
            "mean_hinge",
            "The hinge losses are averaged. In this objective they are summed.",
            edited(svm_objective, {"fines.sum()": "fines.mean()"}),
        ),
        Mistake(
            "c_on_penalty",
            "C multiplies the hinge losses. It is λ, in lesson 10, that multiplies the penalty.",
            edited(svm_objective, {"/ 2 + C *": "/ 2 * C +"}),
        ),
        Mistake(
            "negative_fines",
            "Examples beyond the street earn a refund. Their loss is 0: use np.maximum on each.",
            edited(svm_objective, {"hinge_loss": "1 - margin"}),
        ),
    ],
    also_right=lambda X, y, theta, C: (
        0.5 * (theta @ theta - theta[0] ** 2) + sum(C * (1 - z) for z in y * (X @ theta) if z < 1)
    ),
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
            edited(svm_subgradient, {"np.append(0, theta[1:])": "theta"}),
        ),
        Mistake(
            "penalty_missing",
            "The slope of ½‖w‖² is missing. Add each weight to its own entry.",
            edited(svm_subgradient, {"np.append(0, theta[1:])": "0"}),
        ),
        Mistake(
            "only_mistakes_pull",
            "Only examples on the wrong side pull. So do those in the street: any margin below 1.",
            edited(svm_subgradient, {"< 1": "< 0"}),
        ),
        Mistake(
            "kerb_pulls",
            "A margin of exactly 1 does not pull. Use <, not <=.",
            edited(svm_subgradient, {"< 1": "<= 1"}),
        ),
        Mistake(
            "all_pull",
            "Every example pulls. Leave out those with a margin of 1 or more.",
            edited(svm_subgradient, {"[inside]": ""}),
        ),
        Mistake(
            "pull_reversed",
            "The hinge loss falls as the margin grows, so the sum of y·x is subtracted.",
            edited(svm_subgradient, {"- C": "+ C"}),
        ),
        Mistake(
            "labels_left_out",
            "The rows are summed as they are. Multiply each by its label first.",
            edited(svm_subgradient, {"(y[inside] @ X[inside])": "X[inside].sum(axis=0)"}),
        ),
        Mistake(
            "one_total",
            "The rows y·x are summed into one number. Keep a sum for each column: axis=0.",
            edited(svm_subgradient, {"C * (": "C * np.sum("}),
        ),
        Mistake(
            "mean_pull",
            "The pulls are divided by m. Like the fines, they are summed and not averaged.",
            edited(svm_subgradient, {"C *": "C / len(y) *"}),
        ),
    ],
    also_right=lambda X, y, theta, C: (
        np.r_[0, theta[1:]]
        - sum(C * label * x for x, label in zip(X, y) if label * (x @ theta) < 1)
    ),
)


def pairs_of_tables(rng: Generator) -> Iterator[Case]:
    yield {"A": floats([[0, 0], [1, 2]]), "B": floats([[0, 0], [1, 0], [2, 2]]), "gamma": 0.5}
    for m, p, n in [(3, 3, 2), (5, 2, 3), (4, 6, 1)]:
        A, B = (rng.uniform(-1.5, 1.5, (rows, n)).round(1) for rows in (m, p))
        yield {"A": A, "B": B, "gamma": round(rng.uniform(0.1, 0.4), 2)}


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
            edited(rbf_kernel, {"-gamma": "gamma"}),
        ),
        Mistake(
            "distance_not_squared",
            "The exponent has the distance itself. It needs the squared distance, with no root.",
            edited(rbf_kernel, {"* squared": "* squared**0.5"}),
        ),
        Mistake(
            "sum_squared",
            "The differences are summed and then squared, so they can cancel. Square them first.",
            lambda A, B, gamma: np.exp(-gamma * (A[:, None] - B).sum(2) ** 2),
        ),
        Mistake(
            "gamma_as_width",
            "The squared distance is divided by γ. Multiply: a large γ makes a narrow bump.",
            edited(rbf_kernel, {"gamma * squared": "squared / gamma"}),
        ),
        Mistake(
            "mean_of_squares",
            "The squared differences are averaged over the features. Sum them.",
            edited(rbf_kernel, {"* squared": "* squared / A.shape[1]"}),
        ),
        Mistake(
            "exponentials_summed",
            "Each feature gets its own exponential. Sum the squares first, then take one.",
            lambda A, B, gamma: np.exp(-gamma * (A[:, None] - B) ** 2).sum(2),
        ),
        Mistake(
            "wrong_axis",
            "The sum runs over the rows of B. The features are on the last axis, axis=2.",
            lambda A, B, gamma: np.exp(-gamma * ((A[:, None] - B) ** 2).sum(1)),
        ),
    ],
    also_right=lambda A, B, g: [[np.prod(np.exp(-g * (a - b) ** 2)) for b in B] for a in A],
)


def landscapes(rng: Generator) -> Iterator[Case]:
    for k, case in enumerate(pairs_of_tables(rng)):
        heights = nonzero(rng, len(case["B"])) if k else floats([2, -1, 1])
        intercept = round(rng.uniform(-2, -0.2), 1) if k else -0.5
        yield case | dict(X_new=case["A"], centers=case["B"], heights=heights, intercept=intercept)


KERNEL_SCORES = Exercise(
    kernel_scores,
    cases=landscapes,
    hints=(
        "It is a linear model whose features are the similarities to the centres.",
        "The kernel of X_new against the centres is (m, p), and the heights are (p,).",
        "return ___ + rbf_kernel(___, ___, gamma) @ ___",
    ),
    mistakes=[
        Mistake(
            "intercept_for_each",
            "The intercept is added once for every centre. Add it once, after the sum.",
            edited(kernel_scores, {"intercept + ": "len(heights) * intercept + "}),
        ),
        Mistake(
            "kernel_swapped",
            "The kernel has a row for each centre. Give it X_new first, then the centres.",
            edited(kernel_scores, {"(X_new, centers,": "(centers, X_new,"}),
        ),
        Mistake(
            "classes",
            "These are the signs of the scores. Return the scores themselves.",
            lambda *arguments: np.sign(kernel_scores(*arguments)),
        ),
    ],
    also_right=lambda X_new, centers, heights, intercept, gamma: (
        intercept
        + sum(h * np.exp(-gamma * ((X_new - c) ** 2).sum(1)) for c, h in zip(centers, heights))
    ),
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
