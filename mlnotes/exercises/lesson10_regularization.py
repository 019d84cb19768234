"""Lesson 10: the two penalties, ridge regression and the lasso."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Matrix, Vector
from mlnotes.checking import Case, Curve, Exercise, Function, Mistake, Quiz
from mlnotes.cost import compute_cost, compute_gradient
from mlnotes.exercises.inputs import floats, nonzero, regressions
from mlnotes.exercises.lesson03_gradient_descent import SLOPES
from mlnotes.regularization import (
    l1_penalty,
    l2_penalty,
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


def wrong_weights(size: Function) -> list[Mistake]:
    """Penalties that measure each parameter rightly, by `size`, but total the wrong ones."""
    return [
        Mistake("intercept_penalized", INTERCEPT, lambda theta: size(theta).sum()),
        Mistake("first_weight_spared", FIRST_WEIGHT, lambda theta: size(theta[2:]).sum()),
        Mistake("last_weight_spared", LAST_WEIGHT, lambda theta: size(theta[:-1]).sum()),
        Mistake(
            "loop_stops_early",
            "The penalty misses the last weight. It covers every parameter from θ₁ to the end.",
            lambda theta: size(theta[1:-1]).sum(),
        ),
        Mistake(
            "one_weight_only",
            ONE_WEIGHT,
            lambda theta: size(theta[1]),
        ),
        Mistake(
            "last_weight_only",
            "Only the last weight is penalised. Add up all of them: in a loop, use +=, not =.",
            lambda theta: size(theta[-1]),
        ),
        Mistake(
            "intercept_only",
            "Only θ₀ is penalised, the one parameter that should not be. Use theta[1:].",
            lambda theta: size(theta[0]),
        ),
        Mistake(
            "mean_of_weights",
            "The penalty takes the mean over the weights. It is their sum.",
            lambda theta: size(theta[1:]).mean(),
        ),
        Mistake(
            "weights_not_summed",
            "The penalty has one entry for each weight. Add them up into one number.",
            lambda theta: size(theta[1:]),
        ),
    ]


# Wrong L2 penalties. Each is a mistake in l2_penalty, and in ridge_cost.
SQUARES = [
    *wrong_weights(np.square),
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
        *wrong_weights(np.abs),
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


def cost_as(formula: Function, penalty: Function = l2_penalty) -> Function:
    """A ridge cost made by `formula(J, the L2 penalty, λ, m)`."""
    return lambda X, y, theta, lam: formula(compute_cost(X, y, theta), penalty(theta), lam, len(y))


def cost_from(fit: Function = compute_cost, penalty: Function = l2_penalty) -> Function:
    """A ridge cost with these two ingredients, rightly combined."""
    return lambda X, y, theta, lam: fit(X, y, theta) + lam / (2 * len(y)) * penalty(theta)


def cost_over(count: Function, both: bool) -> Function:
    """A ridge cost that takes `count(X)` for m: in the penalty, or in both terms."""
    return lambda X, y, theta, lam: (
        compute_cost(X, y, theta) * (len(y) / count(X) if both else 1)
        + lam / (2 * count(X)) * l2_penalty(theta)
    )


def weights_of(theta: Vector) -> Vector:
    """θ with a zero in place of the intercept."""
    return np.append(0, theta[1:])


NOT_N = "It divides by the number of parameters. m is the number of examples, len(y)."
NOT_SIZE = "X.size counts every entry of X. m is the number of rows, len(y)."
NO_INTERCEPT = (
    "The predictions are made without θ₀. Only the penalty leaves the intercept out, so do not "
    "drop it or set it to 0 before the errors are worked out. (After t = theta, t[0] = 0 changes "
    "theta too: use theta.copy().)"
)

# What is wrong, the advice, and the formula in J, the penalty P, λ and m.
COST_FORMULAS: list[tuple[str, str, Function]] = [
    ("no_penalty", "This is the plain cost. Add the penalty to it.", lambda J, P, lam, m: J),
    (
        "penalty_only",
        "This is the penalty alone. Add the cost of the errors to it.",
        lambda J, P, lam, m: lam / (2 * m) * P,
    ),
    (
        "penalty_subtracted",
        "The penalty is subtracted, which rewards large weights. Add it.",
        lambda J, P, lam, m: J - lam / (2 * m) * P,
    ),
    (
        "penalty_multiplied",
        "The cost is multiplied by the penalty. Add the two.",
        lambda J, P, lam, m: J * lam / (2 * m) * P,
    ),
    (
        "penalty_times_m",
        "The penalty is multiplied by m, as lam / 2 * m does. Write lam / (2 * m).",
        lambda J, P, lam, m: J + lam / 2 * m * P,
    ),
    (
        "cost_times_m",
        "The squared errors are multiplied by m, as / 2 * m does. Write / (2 * m).",
        lambda J, P, lam, m: J * m**2 + lam / (2 * m) * P,
    ),
    (
        "both_times_m",
        "Both terms are multiplied by m, as / 2 * m does. Write / (2 * m).",
        lambda J, P, lam, m: J * m**2 + lam / 2 * m * P,
    ),
    (
        "penalty_without_half",
        "The penalty lacks its ½: its factor is λ / (2m), not λ / m.",
        lambda J, P, lam, m: J + lam / m * P,
    ),
    (
        "penalty_halved_twice",
        "The penalty is halved twice: its factor is λ / (2m), not λ / (4m).",
        lambda J, P, lam, m: J + lam / (4 * m) * P,
    ),
    (
        "cost_without_half",
        "The penalty is right, but the squared errors lack their ½: divide them by 2m, not m.",
        lambda J, P, lam, m: 2 * J + lam / (2 * m) * P,
    ),
    (
        "no_halves",
        "Both terms lack their ½: divide by 2m, not by m.",
        lambda J, P, lam, m: 2 * J + lam / m * P,
    ),
    (
        "penalty_not_averaged",
        "The penalty is not divided by m: its factor is λ / (2m), not λ / 2. (Adding it once for "
        "every example has the same effect.)",
        lambda J, P, lam, m: J + lam / 2 * P,
    ),
    (
        "penalty_not_scaled",
        "The penalty is multiplied by λ but never divided by 2m.",
        lambda J, P, lam, m: J + lam * P,
    ),
    (
        "cost_not_averaged",
        "The penalty is right, but the squared errors are not divided by m.",
        lambda J, P, lam, m: m * J + lam / (2 * m) * P,
    ),
    (
        "cost_not_scaled",
        "Only the penalty is divided by 2m. The squared errors need that too: check the brackets.",
        lambda J, P, lam, m: 2 * m * J + lam / (2 * m) * P,
    ),
    (
        "no_average",
        "Neither term is divided by m. Divide both by 2m.",
        lambda J, P, lam, m: m * J + lam / 2 * P,
    ),
    (
        "not_scaled",
        "Neither term is divided by 2m. Both need it.",
        lambda J, P, lam, m: 2 * m * J + lam * P,
    ),
    (
        "other_convention",
        "This is the mean squared error plus λ times the penalty. Here J is half that mean, and "
        "the penalty's factor is λ / (2m).",
        lambda J, P, lam, m: 2 * J + lam * P,
    ),
    (
        "cost_scaled_twice",
        "The squared errors are divided by 2m twice. compute_cost has already done it once.",
        lambda J, P, lam, m: (J + lam * P) / (2 * m),
    ),
    (
        "cost_averaged_twice",
        "The squared errors are divided by m twice. A mean has already done it once.",
        lambda J, P, lam, m: J / m + lam / (2 * m) * P,
    ),
    (
        "penalty_scaled_twice",
        "The penalty is divided by 2m twice: check the brackets.",
        lambda J, P, lam, m: J + lam / (2 * m) ** 2 * P,
    ),
    (
        "no_lambda",
        "The penalty is never multiplied by lam.",
        lambda J, P, lam, m: J + P / (2 * m),
    ),
    (
        "bare_penalty",
        "The sum of the squared weights is added as it is. Multiply it by λ / (2m).",
        lambda J, P, lam, m: J + P,
    ),
    (
        "lambda_squared",
        "λ is squared along with the weights, or used twice. It multiplies the penalty once.",
        lambda J, P, lam, m: J + lam**2 / (2 * m) * P,
    ),
    (
        "lambda_on_both",
        "λ multiplies the squared errors too. It belongs to the penalty alone.",
        lambda J, P, lam, m: lam * (J + P / (2 * m)),
    ),
]

RIDGE_COST = Exercise(
    ridge_cost,
    cases=penalized,
    hints=(
        "You already have both ingredients: compute_cost and l2_penalty. Scale one, and add.",
        "J(θ) + λ / (2m) · (θ₁² + θ₂² + ...), with m = len(y). The result is one number.",
        "return compute_cost(___, ___, ___) + ___ / (___) * l2_penalty(___)",
    ),
    mistakes=[
        *(Mistake(name, advice, cost_as(formula)) for name, advice, formula in COST_FORMULAS),
        *(
            Mistake(wrong.name, wrong.advice, cost_from(penalty=wrong.function))
            for wrong in SQUARES
        ),
        Mistake(
            "penalty_over_weights",
            "The penalty is divided by the number of weights, as a mean of them is. Divide their "
            "sum by 2m, where m is the number of examples.",
            cost_over(lambda X: X.shape[1] - 1, both=False),
        ),
        Mistake(
            "whole_theta_penalty_not_scaled",
            "Two things: the penalty counts θ₀, which it should spare, and is not divided by 2m.",
            lambda X, y, theta, lam: compute_cost(X, y, theta) + lam * theta @ theta,
        ),
        *(
            Mistake(
                f"whole_theta_{name}", f"{INTERCEPT} Also: {advice}", cost_as(f, lambda t: t @ t)
            )
            for name, advice, f in COST_FORMULAS
            if name not in ("no_penalty", "penalty_not_scaled")
        ),
        Mistake("divides_by_n", NOT_N, cost_over(lambda X: X.shape[1], both=True)),
        Mistake("penalty_over_n", NOT_N, cost_over(lambda X: X.shape[1], both=False)),
        Mistake("divides_by_size", NOT_SIZE, cost_over(np.size, both=True)),
        Mistake(
            "intercept_dropped",
            NO_INTERCEPT,
            cost_from(lambda X, y, theta: compute_cost(X, y, weights_of(theta))),
        ),
        Mistake(
            "errors_not_squared",
            "The errors are added up as they are, so they cancel. Square each one first.",
            cost_from(lambda X, y, theta: np.mean(X @ theta - y) / 2),
        ),
        Mistake(
            "absolute_errors",
            "The cost takes the errors' absolute values. It needs their squares.",
            cost_from(lambda X, y, theta: np.mean(abs(X @ theta - y)) / 2),
        ),
        Mistake(
            "errors_summed_first",
            "The errors are added up and then squared. Square each one, then add.",
            cost_from(lambda X, y, theta: np.sum(X @ theta - y) ** 2 / (2 * len(y))),
        ),
        Mistake(
            "errors_root_taken",
            "The cost takes the errors' length, as np.linalg.norm gives. It needs the sum of their "
            "squares, with no square root.",
            cost_from(lambda X, y, theta: np.linalg.norm(X @ theta - y) / (2 * len(y))),
        ),
        Mistake(
            "errors_not_summed",
            "There is one cost for each example. Add up the squared errors into one number.",
            cost_from(lambda X, y, theta: (X @ theta - y) ** 2 / (2 * len(y))),
        ),
        Mistake(
            "column_against_flat",
            "One of the predictions and y is a column (m, 1) and the other is flat (m,), so "
            "subtracting pairs every prediction with every y. Keep both flat.",
            cost_from(lambda X, y, theta: np.sum((X @ theta - y[:, None]) ** 2) / (2 * len(y))),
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


def gradient_as(formula: Function) -> Function:
    """A ridge gradient made by `formula(∇J, θ, λ, m)`."""
    return lambda X, y, theta, lam: formula(compute_gradient(X, y, theta), theta, lam, len(y))


def gradient_from(slope: Function = compute_gradient, pull: Function = weights_of) -> Function:
    """A ridge gradient with these two ingredients, rightly combined."""
    return lambda X, y, theta, lam: slope(X, y, theta) + lam / len(y) * pull(theta)


# What is wrong, the advice, and what stands in place of (0, θ₁, θ₂, …).
PULLS: list[tuple[str, str, Function]] = [
    (
        "intercept_penalized",
        "The intercept's slope gets the penalty too. Add (λ / m)·θⱼ only from j = 1 onwards.",
        lambda t: t,
    ),
    ("first_weight_spared", FIRST_WEIGHT, lambda t: np.r_[0, 0, t[2:]]),
    ("last_weight_spared", LAST_WEIGHT, lambda t: np.r_[t[:-1], 0]),
    (
        "loop_stops_early",
        "The last weight gets no penalty. It covers every parameter from θ₁ to the end.",
        lambda t: np.r_[0, t[1:-1], 0],
    ),
    (
        "intercept_only",
        "Only θ₀ is penalised, the one parameter that should not be. The weights are theta[1:].",
        lambda t: np.r_[t[0], 0 * t[1:]],
    ),
    (
        "one_weight_only",
        ONE_WEIGHT,
        lambda t: np.r_[0, t[1], 0 * t[2:]],
    ),
    (
        "last_weight_only",
        "Only the last weight is penalised. Is that line outside the loop over the parameters?",
        lambda t: np.r_[0 * t[:-1], t[-1]],
    ),
    (
        "weights_not_aligned",
        "theta[1:] is added to the whole gradient, which is one entry longer. With two parameters "
        "numpy stretches it over the intercept too; with more it fails. Add it to gradient[1:].",
        lambda t: t[1:],
    ),
    (
        "weights_shifted",
        "Each weight's penalty lands on the parameter before it. The 0 goes in front, for θ₀.",
        lambda t: np.r_[t[1:], 0],
    ),
    (
        "wrong_slice",
        "Each slope gets the penalty of the parameter before it. Slope j needs θⱼ: theta[1:].",
        lambda t: np.r_[0, t[:-1]],
    ),
    (
        "intercept_set_to_one",
        "The intercept's slope gains λ / m. Its place in the penalty holds 0, not 1.",
        lambda t: np.r_[1, t[1:]],
    ),
    (
        "weights_summed",
        "Each weight's slope gets the sum of all the weights. Slope j needs only its own θⱼ.",
        lambda t: np.r_[0, np.full(len(t) - 1, t[1:].sum())],
    ),
    (
        "sum_added_to_all",
        "The sum of the weights is added to every slope. Slope j needs only its own θⱼ, and the "
        "intercept's needs nothing.",
        lambda t: t[1:].sum(),
    ),
    (
        "weights_squared",
        "The square belongs to the cost. Its slope has the plain θⱼ, with its sign.",
        lambda t: weights_of(t) ** 2,
    ),
    (
        "penalty_added",
        "The penalty itself, a sum of squares, is added to every slope. Add its slope, (λ / m)·θⱼ.",
        l2_penalty,
    ),
    (
        "cost_term_added",
        "The cost's penalty term is added to every slope. Add that term's slope, (λ / m)·θⱼ.",
        lambda t: l2_penalty(t) / 2,
    ),
    (
        "absolute_weights",
        "Keep each weight's sign: a negative weight must be pulled up towards zero.",
        lambda t: abs(weights_of(t)),
    ),
    (
        "signs_only",
        "The sign of θⱼ is the slope of the L1 penalty. The L2 penalty's has θⱼ itself.",
        lambda t: np.sign(weights_of(t)),
    ),
    (
        "no_weights",
        "λ / m is added on its own. Multiply it by θⱼ.",
        lambda t: weights_of(np.ones(len(t))),
    ),
    ("no_penalty", "This is the plain gradient. Add the penalty's slope to it.", lambda t: 0),
    (
        "penalty_subtracted",
        "The penalty's slope is subtracted. Add it: the minus sign comes later, in the step.",
        lambda t: -weights_of(t),
    ),
    (
        "penalty_half_kept",
        "In the penalty, the 2 from the square cancels the ½: the factor is λ / m, not λ / (2m).",
        lambda t: weights_of(t) / 2,
    ),
    (
        "penalty_two_kept",
        "The penalty has a ½, which cancels the 2 from the square: use λ / m, not 2λ / m.",
        lambda t: weights_of(t) * 2,
    ),
    ("whole_theta_half_kept", f"{INTERCEPT} Also: use λ / m, not λ / (2m).", lambda t: t / 2),
    ("whole_theta_two_kept", f"{INTERCEPT} Also: use λ / m, not 2λ / m.", lambda t: t * 2),
    ("whole_theta_subtracted", f"{INTERCEPT} Also: add the penalty, not subtract it.", np.negative),
]

# The same, with the formula in the plain gradient g, θ, λ and m.
GRADIENT_FORMULAS: list[tuple[str, str, Function]] = [
    (
        "penalty_not_averaged",
        "The penalty's slope is not divided by m: its factor is λ / m. (Adding it once for every "
        "example has the same effect.)",
        lambda g, t, lam, m: g + lam * weights_of(t),
    ),
    (
        "whole_theta_not_averaged",
        "Two things: the penalty's slope is not divided by m, and θ₀ gets one, but should not.",
        lambda g, t, lam, m: g + lam * t,
    ),
    (
        "penalty_two_lambda",
        "2λθⱼ is the slope of λθⱼ². Our penalty is divided by 2m, so its slope is (λ / m)·θⱼ.",
        lambda g, t, lam, m: g + 2 * lam * weights_of(t),
    ),
    (
        "penalty_times_m",
        "The penalty's slope is multiplied by m where it should be divided by m.",
        lambda g, t, lam, m: g + lam * m * weights_of(t),
    ),
    (
        "penalty_averaged_twice",
        "The penalty's slope is divided by m twice: check the brackets.",
        lambda g, t, lam, m: g + lam / m**2 * weights_of(t),
    ),
    (
        "penalty_over_n",
        NOT_N,
        lambda g, t, lam, m: g + lam / len(t) * weights_of(t),
    ),
    (
        "both_over_n",
        NOT_N,
        lambda g, t, lam, m: (m * g + lam * weights_of(t)) / len(t),
    ),
    (
        "both_over_size",
        NOT_SIZE,
        lambda g, t, lam, m: (g + lam / m * weights_of(t)) / len(t),
    ),
    (
        "no_lambda",
        "The penalty's slope is never multiplied by lam.",
        lambda g, t, lam, m: g + weights_of(t) / m,
    ),
    (
        "lambda_on_both",
        "λ multiplies the errors' part too. It belongs to the penalty alone: check the brackets.",
        lambda g, t, lam, m: lam * (g + weights_of(t) / m),
    ),
    (
        "nothing_averaged",
        "Neither term is divided by m. Both need it.",
        lambda g, t, lam, m: m * g + lam * weights_of(t),
    ),
    (
        "gradient_averaged_twice",
        "The errors' part is divided by m twice. compute_gradient, or a mean, has done it once.",
        lambda g, t, lam, m: (g + lam * weights_of(t)) / m,
    ),
    (
        "both_halves_kept",
        "In both terms, the 2 from the square cancels the ½: divide by m, not 2m.",
        lambda g, t, lam, m: (g + lam / m * weights_of(t)) / 2,
    ),
    (
        "both_twos_kept",
        "Both terms of the cost have a ½, which cancels the 2 from the square: use 1/m, not 2/m.",
        lambda g, t, lam, m: (g + lam / m * weights_of(t)) * 2,
    ),
    (
        "errors_reversed",
        "The error is the prediction minus y, not y minus the prediction.",
        lambda g, t, lam, m: -g + lam / m * weights_of(t),
    ),
    (
        "penalty_only",
        "This is the penalty's slope alone. Add the gradient of the plain cost.",
        lambda g, t, lam, m: lam / m * weights_of(t),
    ),
    (
        "penalty_overwrites",
        "The weights' slopes are replaced by the penalty's. Add to them: +=, not =.",
        lambda g, t, lam, m: np.r_[g[0], lam / m * t[1:]],
    ),
    (
        "intercept_missing",
        "θ₀'s slope is missing. The intercept has no penalty, but it keeps its plain slope.",
        lambda g, t, lam, m: g[1:] + lam / m * t[1:],
    ),
    (
        "shrinks_gradient",
        "The penalty is worked out from the gradient. It is (λ / m) times θⱼ, the weight itself.",
        lambda g, t, lam, m: g + lam / m * weights_of(g),
    ),
    (
        "returns_step",
        "This is θ minus the gradient, which is a step. Return the gradient alone.",
        lambda g, t, lam, m: t - g - lam / m * weights_of(t),
    ),
]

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
        *(Mistake(name, advice, gradient_from(pull=pull)) for name, advice, pull in PULLS),
        *(Mistake(name, advice, gradient_as(f)) for name, advice, f in GRADIENT_FORMULAS),
        *(
            Mistake(slope.name, slope.advice, gradient_from(slope.function))
            for slope in SLOPES
            if slope.name not in ("intercept_skipped", "averaged_twice")
        ),
        Mistake(
            "intercept_skipped",
            "θ₀'s slope is 0. The intercept has no penalty, but it keeps its plain slope.",
            lambda *arguments: weights_of(ridge_gradient(*arguments)),
        ),
        Mistake(
            "intercept_dropped",
            NO_INTERCEPT,
            gradient_from(lambda X, y, theta: compute_gradient(X, y, weights_of(theta))),
        ),
        Mistake("returns_cost", "This is the cost. The gradient is its slopes.", ridge_cost),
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


def lasso_step(X: Matrix, y: Vector, theta: Vector, alpha: float, lam: float) -> Vector:
    """A plain descent step, and then each weight moved αλ / m towards zero."""
    moved = theta - alpha * compute_gradient(X, y, theta)
    return np.append(moved[0], soft_threshold(moved[1:], alpha * lam / len(y)))


def lasso_steps(rng: Generator) -> Iterator[Case]:
    """Thresholds that stop some weights at zero, and not others."""
    first, *others = regressions(rng)
    yield first | {"alpha": 0.1, "lam": 6.0}
    for case, lam in zip(others, [15.0, 0.5, 90.0, 800.0]):
        yield case | {"alpha": 0.02, "lam": lam}


def stepping(finish: Function, slope: Function = compute_gradient) -> Function:
    """A lasso step that ends with `finish(the moved θ, αλ / m)`."""
    return lambda X, y, theta, alpha, lam: finish(
        theta - alpha * slope(X, y, theta), alpha * lam / len(y)
    )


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
        Mistake("intercept_penalized", INTERCEPT, stepping(soft_threshold)),
        Mistake(
            "never_shrinks",
            "This is the plain step. Soft-threshold the weights, and store the result.",
            stepping(lambda moved, threshold: moved),
        ),
        Mistake(
            "threshold_without_alpha",
            "The threshold lacks the step size: it is α·λ / m.",
            lambda X, y, theta, alpha, lam: lasso_step(X, y, theta, alpha, lam / alpha),
        ),
        Mistake(
            "threshold_without_m",
            "The threshold is not divided by m: it is α·λ / m.",
            lambda X, y, theta, alpha, lam: lasso_step(X, y, theta, alpha, lam * len(y)),
        ),
        Mistake(
            "threshold_is_lambda",
            "The threshold is λ itself. It should be α·λ / m.",
            lambda X, y, theta, alpha, lam: lasso_step(X, y, theta, alpha, lam * len(y) / alpha),
        ),
        Mistake(
            "threshold_halved",
            "The threshold is half what it should be. The lasso's is α·λ / m, with no 2.",
            lambda X, y, theta, alpha, lam: lasso_step(X, y, theta, alpha, lam / 2),
        ),
        Mistake(
            "shrinks_old_weights",
            "The old weights are soft-thresholded. Shrink the ones that the plain step gave.",
            lambda X, y, theta, alpha, lam: np.append(
                lasso_step(X, y, theta, alpha, lam)[0],
                soft_threshold(theta[1:], alpha * lam / len(y)),
            ),
        ),
        Mistake(
            "intercept_not_moved",
            "θ₀ stays where it was. It takes the plain step too, and is only spared the threshold.",
            lambda X, y, theta, alpha, lam: np.append(
                theta[0], lasso_step(X, y, theta, alpha, lam)[1:]
            ),
        ),
        Mistake(
            "ridge_slopes",
            "The first move uses the ridge gradient. It is a plain step: use compute_gradient.",
            lambda X, y, theta, alpha, lam: stepping(
                lambda moved, t: np.append(moved[0], soft_threshold(moved[1:], t)),
                lambda X, y, theta: ridge_gradient(X, y, theta, lam),
            )(X, y, theta, alpha, lam),
        ),
        Mistake(
            "intercept_missing",
            "Only the weights come back. Return the moved intercept in front of them.",
            stepping(lambda moved, threshold: soft_threshold(moved[1:], threshold)),
        ),
    ],
    also_right=stepping(lambda moved, t: [moved[0], *(w - np.clip(w, -t, t) for w in moved[1:])]),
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
