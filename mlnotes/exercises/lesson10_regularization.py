"""Lesson 10: the two penalties, ridge regression and the lasso."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.checking import Case, Curve, Exercise, Mistake, Quiz, edited
from mlnotes.cost import compute_cost
from mlnotes.exercises.inputs import floats, nonzero, regressions
from mlnotes.exercises.lesson03_gradient_descent import SLOPES
from mlnotes.regularization import (
    l1_penalty,
    l2_penalty,
    lasso_step,
    ridge_cost,
    ridge_gradient,
    soft_threshold,
)

INTERCEPT = "The intercept θ₀ is penalised too. Leave it out: the weights are theta[1:]."
FIRST_WEIGHT = "θ₁ is left out of the penalty along with θ₀. The weights are theta[1:]."
ONE_WEIGHT = "Only θ₁ is penalised. theta[1] is one weight; theta[1:], with a colon, is them all."
LAST_WEIGHT = "The penalty leaves out the last parameter. It is the first, θ₀, that is spared."


def parameters(rng: Generator) -> Iterator[Case]:
    yield {"theta": floats([5, 3, -4])}
    for n in (2, 4, 5, 7):
        yield {"theta": nonzero(rng, n)}


# Penalties of either kind that count the wrong weights, as name: (advice, edits).
WRONG_WEIGHTS = {
    "intercept_penalized": (INTERCEPT, {"[1:]": ""}),
    "first_weight_spared": (FIRST_WEIGHT, {"[1:]": "[2:]"}),
    "last_weight_spared": (LAST_WEIGHT, {"[1:]": "[:-1]"}),
    "loop_stops_early": (
        "The penalty misses the last weight. It covers every parameter from θ₁ to the end.",
        {"[1:]": "[1:-1]"},
    ),
    "one_weight_only": (ONE_WEIGHT, {"[1:]": "[1]"}),
    "last_weight_only": (
        "Only the last weight is penalised. Add up all of them: in a loop, use +=, not =.",
        {"[1:]": "[-1]"},
    ),
    "intercept_only": (
        "Only θ₀ is penalised, the one parameter that should not be. Use theta[1:].",
        {"[1:]": "[0]"},
    ),
    "mean_of_weights": (
        "The penalty takes the mean over the weights. It is their sum.",
        {"np.sum": "np.mean"},
    ),
    "weights_not_summed": (
        "The penalty has one entry for each weight. Add them up into one number.",
        {"return float": "return", "np.sum": ""},
    ),
}


# Wrong L2 penalties. Each is a mistake in l2_penalty, and in ridge_cost.
SQUARES = [
    *(
        Mistake(name, advice, edited(l2_penalty, edits))
        for name, (advice, edits) in WRONG_WEIGHTS.items()
    ),
    Mistake(
        "square_of_sum",
        "The weights are added up and then squared, so they can cancel. Square each, then add.",
        lambda theta: theta[1:].sum() ** 2,
    ),
    Mistake(
        "root_taken",
        "The penalty is the weights' length, as np.linalg.norm gives. It is the sum of their "
        "squares, with no square root.",
        lambda theta: np.linalg.norm(theta[1:]),
    ),
    Mistake(
        "not_squared",
        "The weights are added up as they are. Square each one first.",
        lambda theta: theta[1:].sum(),
    ),
    Mistake(
        "doubled",
        "Each weight is doubled, not squared. A power is written ** 2.",
        lambda theta: 2 * theta[1:].sum(),
    ),
    Mistake(
        "absolute_values",
        "This adds the weights' absolute values, which is the L1 penalty. L2 adds their squares.",
        l1_penalty,
    ),
]

L2_PENALTY = Exercise(
    l2_penalty,
    cases=parameters,
    hints=(
        "Drop the intercept with a slice. Square what is left, then add.",
        "θ₁² + θ₂² + ... theta is (n,), the weights are (n − 1,), and the result is one number.",
        "return np.sum(theta[___] ** ___)",
    ),
    mistakes=SQUARES,
    also_right=lambda theta: sum(weight * weight for weight in list(theta)[1:]),
)

L1_PENALTY = Exercise(
    l1_penalty,
    cases=parameters,
    hints=(
        "It is like your l2_penalty, with another way to stop the signs from cancelling.",
        "|θ₁| + |θ₂| + ... theta is (n,), and the result is one number.",
        "return np.sum(___(theta[___]))",
    ),
    mistakes=[
        *(
            Mistake(name, advice, edited(l1_penalty, edits))
            for name, (advice, edits) in WRONG_WEIGHTS.items()
        ),
        Mistake(
            "plain_sum",
            "The weights keep their signs, so a negative one earns a reward. Add absolute values.",
            lambda theta: theta[1:].sum(),
        ),
        Mistake(
            "absolute_of_sum",
            "The weights cancel before the absolute value is taken. Take it of each, then add.",
            lambda theta: abs(theta[1:].sum()),
        ),
        Mistake("squares", "This is the L2 penalty. L1 adds absolute values.", l2_penalty),
    ],
    also_right=lambda theta: np.linalg.norm(theta[1:], 1),
)


def penalized(rng: Generator) -> Iterator[Case]:
    """No λ is 1, 2 or m, where a wrong factor could hide."""
    for case, lam in zip(regressions(rng), [6.0, 3.5, 0.7, 12.0, 25.0]):
        yield case | {"lam": lam}


NOT_N = "It divides by the number of parameters. m is the number of examples, len(y)."
NOT_SIZE = "X.size counts every entry of X. m is the number of rows, len(y)."
NO_INTERCEPT = (
    "The predictions are made without θ₀. Only the penalty leaves the intercept out, so do not "
    "drop it or set it to 0 before the errors are worked out. (After t = theta, t[0] = 0 changes "
    "theta too: use theta.copy().)"
)

COST, FACTOR = "compute_cost(X, y, theta)", "lam / (2 * len(y))"  # parts of ridge_cost's formula

# Wrong ways to combine the cost and the penalty, as name: (advice, edits).
COST_FORMULAS = {
    "no_penalty": ("This is the plain cost. Add the penalty to it.", {FACTOR: "0"}),
    "penalty_subtracted": (
        "The penalty is subtracted, which rewards large weights. Add it.",
        {"+": "-"},
    ),
    "penalty_multiplied": ("The cost is multiplied by the penalty. Add the two.", {"+": "*"}),
    "penalty_times_m": (
        "The penalty is multiplied by m, as lam / 2 * m does. Write lam / (2 * m).",
        {FACTOR: "lam / 2 * len(y)"},
    ),
    "cost_times_m": (
        "The squared errors are multiplied by m, as / 2 * m does. Write / (2 * m).",
        {COST: f"{COST} * len(y) ** 2"},
    ),
    "both_times_m": (
        "Both terms are multiplied by m, as / 2 * m does. Write / (2 * m).",
        {COST: f"{COST} * len(y) ** 2", FACTOR: "lam / 2 * len(y)"},
    ),
    "penalty_without_half": (
        "The penalty lacks its ½: its factor is λ / (2m), not λ / m.",
        {FACTOR: "lam / len(y)"},
    ),
    "penalty_halved_twice": (
        "The penalty is halved twice: its factor is λ / (2m), not λ / (4m).",
        {FACTOR: f"{FACTOR} / 2"},
    ),
    "cost_without_half": (
        "The penalty is right, but the squared errors lack their ½: divide them by 2m, not m.",
        {COST: f"{COST} * 2"},
    ),
    "no_halves": (
        "Both terms lack their ½: divide by 2m, not by m.",
        {COST: f"{COST} * 2", FACTOR: "lam / len(y)"},
    ),
    "penalty_not_averaged": (
        "The penalty is not divided by m: its factor is λ / (2m), not λ / 2. (Adding it once for "
        "every example has the same effect.)",
        {FACTOR: "lam / 2"},
    ),
    "penalty_not_scaled": (
        "The penalty is multiplied by λ but never divided by 2m.",
        {FACTOR: "lam"},
    ),
    "cost_not_averaged": (
        "The penalty is right, but the squared errors are not divided by m.",
        {COST: f"{COST} * len(y)"},
    ),
    "cost_not_scaled": (
        "Only the penalty is divided by 2m. The squared errors need that too: check the brackets.",
        {COST: f"{COST} * 2 * len(y)"},
    ),
    "no_average": (
        "Neither term is divided by m. Divide both by 2m.",
        {COST: f"{COST} * len(y)", FACTOR: "lam / 2"},
    ),
    "not_scaled": (
        "Neither term is divided by 2m. Both need it.",
        {COST: f"{COST} * 2 * len(y)", FACTOR: "lam"},
    ),
    "other_convention": (
        "This is the mean squared error plus λ times the penalty. Here J is half that mean, and "
        "the penalty's factor is λ / (2m).",
        {COST: f"{COST} * 2", FACTOR: "lam"},
    ),
    "cost_scaled_twice": (
        "The squared errors are divided by 2m twice. compute_cost has already done it once.",
        {COST: f"{COST} / (2 * len(y))"},
    ),
    "cost_averaged_twice": (
        "The squared errors are divided by m twice. A mean has already done it once.",
        {COST: f"{COST} / len(y)"},
    ),
    "penalty_scaled_twice": (
        "The penalty is divided by 2m twice: check the brackets.",
        {FACTOR: "lam / (2 * len(y)) ** 2"},
    ),
    "lambda_squared": (
        "λ is squared along with the weights, or used twice. It multiplies the penalty once.",
        {"lam /": "lam**2 /"},
    ),
    "lambda_on_both": (
        "λ multiplies the squared errors too. It belongs to the penalty alone.",
        {COST: f"lam * {COST}"},
    ),
}

RIDGE_COST = Exercise(
    ridge_cost,
    cases=penalized,
    hints=(
        "You already have both ingredients: compute_cost and l2_penalty. Scale one, and add.",
        "J(θ) + λ / (2m) · (θ₁² + θ₂² + ...), with m = len(y). The result is one number.",
        "return compute_cost(___, ___, ___) + ___ / (___) * l2_penalty(___)",
    ),
    mistakes=[
        *(
            Mistake(name, advice, edited(ridge_cost, edits))
            for name, (advice, edits) in COST_FORMULAS.items()
        ),
        *(
            Mistake(wrong.name, wrong.advice, edited(ridge_cost, l2_penalty=wrong.function))
            for wrong in SQUARES
        ),
        Mistake(
            "penalty_over_weights",
            "The penalty is divided by the number of weights, as a mean of them is. Divide their "
            "sum by 2m, where m is the number of examples.",
            edited(ridge_cost, {"len(y)": "len(theta[1:])"}),
        ),
        Mistake(
            "whole_theta_penalty_not_scaled",
            "Two things: the penalty counts θ₀, which it should spare, and is not divided by 2m.",
            lambda X, y, theta, lam: compute_cost(X, y, theta) + lam * theta @ theta,
        ),
        *(
            Mistake(
                f"whole_theta_{name}",
                f"{INTERCEPT} Also: {advice}",
                edited(ridge_cost, edits, l2_penalty=lambda theta: theta @ theta),
            )
            for name, (advice, edits) in COST_FORMULAS.items()
            if name not in ("no_penalty", "penalty_not_scaled")
        ),
        Mistake("penalty_over_n", NOT_N, edited(ridge_cost, {"len(y)": "len(theta)"})),
        Mistake(
            "divides_by_size",
            NOT_SIZE,
            edited(ridge_cost, {"len(y)": "X.size", COST: f"{COST} * len(y) / X.size"}),
        ),
        Mistake(
            "intercept_dropped",
            NO_INTERCEPT,
            edited(ridge_cost, {COST: "compute_cost(X[:, 1:], y, theta[1:])"}),
        ),
        Mistake(
            "errors_not_squared",
            "The errors are added up as they are, so they cancel. Square each one first.",
            edited(ridge_cost, {COST: "np.mean(X @ theta - y) / 2"}),
        ),
        Mistake(
            "absolute_errors",
            "The cost takes the errors' absolute values. It needs their squares.",
            edited(ridge_cost, {COST: "np.mean(abs(X @ theta - y)) / 2"}),
        ),
        Mistake(
            "errors_summed_first",
            "The errors are added up and then squared. Square each one, then add.",
            edited(ridge_cost, {COST: "np.sum(X @ theta - y) ** 2 / (2 * len(y))"}),
        ),
        Mistake(
            "errors_root_taken",
            "The cost takes the errors' length, as np.linalg.norm gives. It needs the sum of their "
            "squares, with no square root.",
            edited(ridge_cost, {COST: "np.linalg.norm(X @ theta - y) / (2 * len(y))"}),
        ),
        Mistake(
            "column_against_flat",
            "One of the predictions and y is a column (m, 1) and the other is flat (m,), so "
            "subtracting pairs every prediction with every y. Keep both flat.",
            edited(ridge_cost, {COST: "np.sum((X @ theta - y[:, None]) ** 2) / (2 * len(y))"}),
        ),
        Mistake(
            "penalty_inside_loss",
            "The penalty is added to each error before squaring. It stands outside the loss: "
            "work out the cost, then add the penalty once.",
            lambda X, y, theta, lam: compute_cost(X, y - lam * l2_penalty(theta), theta),
        ),
    ],
    also_right=lambda X, y, theta, lam: (
        np.sum(np.r_[y - X.dot(theta), lam**0.5 * theta[1:]] ** 2) / len(y) / 2
    ),
)


GRADIENT = "compute_gradient(X, y, theta)"  # part of ridge_gradient's source

# Wrong ways to add the penalty's slope, as name: (advice, edits).
GRADIENT_FORMULAS = {
    "intercept_penalized": (
        "The intercept's slope gets the penalty too. Add (λ / m)·θⱼ only from j = 1 onwards.",
        {"[1:]": ""},
    ),
    "first_weight_spared": (FIRST_WEIGHT, {"[1:]": "[2:]"}),
    "last_weight_spared": (LAST_WEIGHT, {"[1:]": "[:-1]"}),
    "loop_stops_early": (
        "The last weight gets no penalty. It covers every parameter from θ₁ to the end.",
        {"[1:]": "[1:-1]"},
    ),
    "intercept_only": (
        "Only θ₀ is penalised, the one parameter that should not be. The weights are theta[1:].",
        {"[1:]": "[0]"},
    ),
    "one_weight_only": (ONE_WEIGHT, {"[1:]": "[1]"}),
    "last_weight_only": (
        "Only the last weight is penalised. Is that line outside the loop over the parameters?",
        {"[1:]": "[-1]"},
    ),
    "weights_not_aligned": (
        "theta[1:] is added to the whole gradient, which is one entry longer. With two parameters "
        "numpy stretches it over the intercept too; with more it fails. Add it to gradient[1:].",
        {"gradient[1:] +=": "gradient = gradient +"},
    ),
    "weights_shifted": (
        "Each weight's penalty lands on the parameter before it. The 0 goes in front, for θ₀.",
        {"gradient[1:]": "gradient[:-1]"},
    ),
    "wrong_slice": (
        "Each slope gets the penalty of the parameter before it. Slope j needs θⱼ: theta[1:].",
        {"theta[1:]": "theta[:-1]"},
    ),
    "intercept_set_to_one": (
        "The intercept's slope gains λ / m. Its place in the penalty holds 0, not 1.",
        {"gradient[1:]": "gradient", "theta[1:]": "np.r_[1, theta[1:]]"},
    ),
    "weights_summed": (
        "Each weight's slope gets the sum of all the weights. Slope j needs only its own θⱼ.",
        {"theta[1:]": "theta[1:].sum()"},
    ),
    "sum_added_to_all": (
        "The sum of the weights is added to every slope. Slope j needs only its own θⱼ, and the "
        "intercept's needs nothing.",
        {"gradient[1:]": "gradient", "theta[1:]": "theta[1:].sum()"},
    ),
    "weights_squared": (
        "The square belongs to the cost. Its slope has the plain θⱼ, with its sign.",
        {"theta[1:]": "theta[1:] ** 2"},
    ),
    "penalty_added": (
        "The penalty itself, a sum of squares, is added to every slope. Add its slope, (λ / m)·θⱼ.",
        {"gradient[1:]": "gradient", "theta[1:]": "l2_penalty(theta)"},
    ),
    "cost_term_added": (
        "The cost's penalty term is added to every slope. Add that term's slope, (λ / m)·θⱼ.",
        {"gradient[1:]": "gradient", "theta[1:]": "l2_penalty(theta) / 2"},
    ),
    "absolute_weights": (
        "Keep each weight's sign: a negative weight must be pulled up towards zero.",
        {"theta[1:]": "abs(theta[1:])"},
    ),
    "signs_only": (
        "The sign of θⱼ is the slope of the L1 penalty. The L2 penalty's has θⱼ itself.",
        {"theta[1:]": "np.sign(theta[1:])"},
    ),
    "no_weights": ("λ / m is added on its own. Multiply it by θⱼ.", {" * theta[1:]": ""}),
    "penalty_subtracted": (
        "The penalty's slope is subtracted. Add it: the minus sign comes later, in the step.",
        {"+=": "-="},
    ),
    "penalty_half_kept": (
        "In the penalty, the 2 from the square cancels the ½: the factor is λ / m, not λ / (2m).",
        {"len(y)": "(2 * len(y))"},
    ),
    "penalty_two_kept": (
        "The penalty has a ½, which cancels the 2 from the square: use λ / m, not 2λ / m.",
        {"lam /": "2 * lam /"},
    ),
    "whole_theta_half_kept": (
        f"{INTERCEPT} Also: use λ / m, not λ / (2m).",
        {"[1:]": "", "len(y)": "(2 * len(y))"},
    ),
    "whole_theta_two_kept": (
        f"{INTERCEPT} Also: use λ / m, not 2λ / m.",
        {"[1:]": "", "lam /": "2 * lam /"},
    ),
    "whole_theta_subtracted": (
        f"{INTERCEPT} Also: add the penalty, not subtract it.",
        {"[1:]": "", "+=": "-="},
    ),
    "penalty_not_averaged": (
        "The penalty's slope is not divided by m: its factor is λ / m. (Adding it once for every "
        "example has the same effect.)",
        {" / len(y)": ""},
    ),
    "whole_theta_not_averaged": (
        "Two things: the penalty's slope is not divided by m, and θ₀ gets one, but should not.",
        {"[1:]": "", " / len(y)": ""},
    ),
    "penalty_two_lambda": (
        "2λθⱼ is the slope of λθⱼ². Our penalty is divided by 2m, so its slope is (λ / m)·θⱼ.",
        {"lam / len(y)": "2 * lam"},
    ),
    "penalty_times_m": (
        "The penalty's slope is multiplied by m where it should be divided by m.",
        {"/ len(y)": "* len(y)"},
    ),
    "penalty_averaged_twice": (
        "The penalty's slope is divided by m twice: check the brackets.",
        {"len(y)": "len(y) ** 2"},
    ),
    "penalty_over_n": (NOT_N, {"len(y)": "len(theta)"}),
    "lambda_on_both": (
        "λ multiplies the errors' part too. It belongs to the penalty alone: check the brackets.",
        {GRADIENT: f"lam * {GRADIENT}"},
    ),
    "gradient_averaged_twice": (
        "The errors' part is divided by m twice. compute_gradient, or a mean, has done it once.",
        {GRADIENT: f"{GRADIENT} / len(y)"},
    ),
    "errors_reversed": (
        "The error is the prediction minus y, not y minus the prediction.",
        {GRADIENT: f"-{GRADIENT}"},
    ),
    "penalty_overwrites": (
        "The weights' slopes are replaced by the penalty's. Add to them: +=, not =.",
        {"+=": "="},
    ),
    "intercept_missing": (
        "θ₀'s slope is missing. The intercept has no penalty, but it keeps its plain slope.",
        {"return gradient": "return gradient[1:]"},
    ),
    "shrinks_gradient": (
        "The penalty is worked out from the gradient. It is (λ / m) times θⱼ, the weight itself.",
        {"theta[1:]": "gradient[1:]"},
    ),
    "returns_step": (
        "This is θ minus the gradient, which is a step. Return the gradient alone.",
        {"return gradient": "return theta - gradient"},
    ),
}

RIDGE_GRADIENT = Exercise(
    ridge_gradient,
    cases=penalized,
    hints=(
        "Start from the plain gradient. Then add something to every entry but the first.",
        "Slope j is the plain slope plus (λ / m)·θⱼ, for j ≥ 1. The gradient is (n,); "
        "gradient[1:] and theta[1:] are both (n − 1,).",
        """
        gradient = compute_gradient(___, ___, ___)
        gradient[___] += ___ / ___ * theta[___]
        return gradient
        """,
    ),
    mistakes=[
        *(
            Mistake(name, advice, edited(ridge_gradient, edits))
            for name, (advice, edits) in GRADIENT_FORMULAS.items()
        ),
        *(
            Mistake(
                slope.name,
                slope.advice,
                edited(
                    ridge_gradient,
                    {GRADIENT: f"np.full(len(theta), {GRADIENT})"},  # some give one number for all
                    compute_gradient=slope.function,
                ),
            )
            for slope in SLOPES
            if slope.name not in ("intercept_skipped", "averaged_twice")
        ),
        Mistake(
            "intercept_skipped",
            "θ₀'s slope is 0. The intercept has no penalty, but it keeps its plain slope.",
            edited(ridge_gradient, {"return gradient": "return np.r_[0, gradient[1:]]"}),
        ),
        Mistake(
            "intercept_dropped",
            NO_INTERCEPT,
            edited(ridge_gradient, {GRADIENT: "compute_gradient(X, y, np.r_[0, theta[1:]])"}),
        ),
    ],
    also_right=lambda X, y, theta, lam: [
        (X[:, j] @ (X @ theta - y) + (lam * theta[j] if j else 0)) / len(y)
        for j in range(len(theta))
    ],
)


def values_to_shrink(rng: Generator) -> Iterator[Case]:
    yield {"z": floats([-5, 1, 3]), "threshold": 2.0}
    for threshold in (0.6, 1.5, 2.5):
        near_zero = threshold * floats([-1, -0.5, 0, 0.5, 1])
        z = np.r_[near_zero, nonzero(rng, 4) * 3]
        yield {"z": rng.permutation(z).round(2), "threshold": threshold}


SOFT_THRESHOLD = Exercise(
    soft_threshold,
    cases=values_to_shrink,
    curve=Curve("z", "result", lambda case, got: (np.sort(case["z"]), got[np.argsort(case["z"])])),
    hints=(
        "Treat size and sign apart. Shrink the size, without letting it go below 0, then put the "
        "sign back.",
        "sign(z) · max(|z| − threshold, 0), entry by entry. The result has the shape of z.",
        "return np.sign(___) * np.maximum(___ - ___, ___)",
    ),
    mistakes=[
        Mistake(
            "hard_threshold",
            "Small values become 0, but large ones stay as they were. They move towards zero too.",
            lambda z, t: z * (abs(z) > t),
        ),
        Mistake(
            "hard_threshold_keeps_equal",
            "Values below the threshold become 0, but the rest stay. They move towards zero too.",
            lambda z, t: z * (abs(z) >= t),
        ),
        Mistake(
            "overshoots",
            "Small values are carried past zero. Stop the size at 0 with np.maximum.",
            lambda z, t: z - t * np.sign(z),
        ),
        Mistake(
            "sign_lost",
            "The sizes are right, but negative values come back positive. Multiply by np.sign(z).",
            lambda z, t: np.maximum(abs(z) - t, 0),
        ),
        Mistake(
            "negatives_zeroed",
            "Every negative value becomes 0. Subtract the threshold from |z|, not from z.",
            lambda z, t: np.maximum(z - t, 0),
        ),
        Mistake(
            "max_for_maximum",
            "np.max finds the one largest entry. np.maximum compares each entry with 0.",
            lambda z, t: np.sign(z) * np.max(abs(z) - t, 0),
        ),
    ],
    also_right=lambda z, t: [v - t if v > t else v + t if v < -t else 0 for v in z],
)


def lasso_steps(rng: Generator) -> Iterator[Case]:
    """Thresholds that stop some weights at zero, and not others."""
    first, *others = regressions(rng)
    yield first | {"alpha": 0.1, "lam": 6.0}
    for case, lam in zip(others, [15.0, 0.5, 90.0, 800.0]):
        yield case | {"alpha": 0.02, "lam": lam}


LASSO_STEP = Exercise(
    lasso_step,
    cases=lasso_steps,
    hints=(
        "Two moves. First a step of lesson 03, which knows nothing of the penalty. Then shrink.",
        "moved = θ − α∇J(θ), of shape (n,). Then moved[1:] is soft-thresholded by αλ / m.",
        """
        moved = theta - ___ * compute_gradient(X, y, theta)
        moved[___] = soft_threshold(moved[___], ___)
        return moved
        """,
    ),
    mistakes=[
        Mistake("intercept_penalized", INTERCEPT, edited(lasso_step, {"[1:]": "[:]"})),
        Mistake(
            "threshold_without_alpha",
            "The threshold lacks the step size: it is α·λ / m.",
            edited(lasso_step, {"alpha * lam": "lam"}),
        ),
        Mistake(
            "threshold_without_m",
            "The threshold is not divided by m: it is α·λ / m.",
            edited(lasso_step, {" / len(y)": ""}),
        ),
        Mistake(
            "threshold_is_lambda",
            "The threshold is λ itself. It should be α·λ / m.",
            edited(lasso_step, {"alpha * lam / len(y)": "lam"}),
        ),
        Mistake(
            "threshold_halved",
            "The threshold is half what it should be. The lasso's is α·λ / m, with no 2.",
            edited(lasso_step, {"len(y)": "(2 * len(y))"}),
        ),
        Mistake(
            "shrinks_old_weights",
            "The old weights are soft-thresholded. Shrink the ones that the plain step gave.",
            edited(lasso_step, {"soft_threshold(moved": "soft_threshold(theta"}),
        ),
        Mistake(
            "intercept_not_moved",
            "θ₀ stays where it was. It takes the plain step too, and is only spared the threshold.",
            edited(lasso_step, {"return moved": "return np.r_[theta[0], moved[1:]]"}),
        ),
        Mistake(
            "ridge_slopes",
            "The first move uses the ridge gradient. It is a plain step: use compute_gradient.",
            edited(
                lasso_step, {"descent_step": "theta - alpha * ridge_gradient", "alpha)": "lam)"}
            ),
        ),
    ],
    also_right=lambda X, y, theta, alpha, lam: [
        np.sign(w) * max(abs(w) - alpha * lam / len(y), 0) if j else w
        for j, w in enumerate(theta + alpha * (y - X @ theta) @ X / len(y))
    ],
)

HUGE_LAMBDA = Quiz(
    "huge_lambda",
    right="b",
    options={
        "a": "That would happen if θ₀ were penalised too. It is spared for just this reason.",
        "b": "The weights are crushed to zero. θ₀ is free, and the best constant is the mean.",
        "c": "That is the other end, λ = 0, where the penalty has no say.",
        "d": "Weights near zero give every house nearly the same price: the model underfits.",
    },
    hints=["Which parameter is not in the penalty? What is its best value if the rest are 0?"],
)

PENALTY_AND_UNITS = Quiz(
    "penalty_and_units",
    right="d",
    options={
        "a": "That holds with no penalty. But the penalty sees the weight, and the weight changes.",
        "b": "The feature's numbers shrink, so its weight must grow to have the same effect.",
        "c": "θ₀ is not penalised, whatever the units. It is the lot's own weight that changes.",
        "d": "The same effect now needs a far larger weight, which costs far more. Standardising "
        "first keeps the choice of units from deciding which features count.",
    },
    hints=["If a square foot adds 1 dollar, how much does an acre add? Square both weights."],
)

LASSO_ZERO = Quiz(
    "lasso_zero",
    right="a",
    options={
        "a": "A zero is a verdict on this sample, at this λ, beside the features that were kept.",
        "b": "Larger garages do go with higher prices. But garage_cars says much the same thing, "
        "and the lasso tends to keep one of two such twins.",
        "c": "Another 20 houses could well keep the area and drop the number of cars.",
        "d": "Least squares gave it a large weight. It is the penalty that made it zero.",
    },
    hints=["Which other feature tells you nearly the same as the garage's area?"],
)
