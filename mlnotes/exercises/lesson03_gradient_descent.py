"""Lesson 03: the gradient, a step, the descent, and when to stop."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.arrays import Matrix, Vector
from mlnotes.checking import Case, Curve, Exercise, Mistake, Quiz, edited
from mlnotes.cost import compute_gradient
from mlnotes.descent import (
    descent_step,
    gradient_descent,
    minibatch_epoch,
    numerical_gradient,
    repaired_descent,
    steps_to_settle,
)
from mlnotes.exercises.inputs import floats, nonzero, regressions
from mlnotes.exercises.lesson02_model_and_cost import COSTS, HYPOTHESES

# Wrong gradients. Each is a mistake in compute_gradient, and in every function built on one.
SLOPES = [
    Mistake(
        "no_average",
        "The gradient is a mean over the examples: divide the sum by m.",
        lambda X, y, theta: X.T @ (X @ theta - y),
    ),
    Mistake(
        "half_kept",
        "The 2 from differentiating the square cancels the ½ of the cost: divide by m, not 2m.",
        lambda X, y, theta: compute_gradient(X, y, theta) / 2,
    ),
    Mistake(
        "two_kept",
        "The cost has a ½ in front, which cancels the 2 from the square: use 1/m, not 2/m.",
        lambda X, y, theta: compute_gradient(X, y, theta) * 2,
    ),
    Mistake(
        "times_m",
        "The sum is multiplied by m where it should be divided by m.",
        lambda X, y, theta: compute_gradient(X, y, theta) * len(y) ** 2,
    ),
    Mistake(
        "divides_by_n",
        "The sum is divided by the number of parameters. m is the number of examples, len(y).",
        lambda X, y, theta: X.T @ (X @ theta - y) / len(theta),
    ),
    Mistake(
        "divides_by_size",
        "X.size counts every entry of X. m is the number of rows, len(y).",
        lambda X, y, theta: X.T @ (X @ theta - y) / X.size,
    ),
    Mistake(
        "no_prediction",
        "The error is the prediction minus y, and the prediction Xθ is missing: only −y is left.",
        lambda X, y, theta: X.T @ -y / len(y),
    ),
    Mistake(
        "no_target",
        "The error is the prediction minus y, and y is never subtracted.",
        lambda X, y, theta: X.T @ (X @ theta) / len(y),
    ),
    Mistake(
        "adds_target",
        "The error is the prediction minus y, not plus y.",
        lambda X, y, theta: X.T @ (X @ theta + y) / len(y),
    ),
    Mistake(
        "no_feature",
        "Every parameter gets the mean error. For θⱼ, multiply each error by its feature xⱼ first.",
        lambda X, y, theta: np.full(len(theta), np.mean(X @ theta - y)),
    ),
    Mistake(
        "squared_errors",
        "The square belongs to the cost. Its derivative has the plain errors, with their signs.",
        lambda X, y, theta: X.T @ (X @ theta - y) ** 2 / len(y),
    ),
    Mistake(
        "absolute_errors",
        "Keep the errors' signs: they say whether the line is too high or too low.",
        lambda X, y, theta: X.T @ abs(X @ theta - y) / len(y),
    ),
    Mistake(
        "one_slope_for_all",
        "The products are summed over all the columns together. Each parameter needs its own "
        "sum, over the examples only.",
        lambda X, y, theta: compute_gradient(X, y, theta).sum(),
    ),
    Mistake(
        "one_mean_for_all",
        "One mean is taken over all the columns together. Each parameter needs its own: axis=0.",
        lambda X, y, theta: compute_gradient(X, y, theta).mean(),
    ),
    Mistake(
        "sums_too_early",
        "The errors are added up before they meet the features. Multiply each error by its own "
        "example's feature, then add.",
        lambda X, y, theta: np.sum(X @ theta - y) * X.mean(axis=0),
    ),
    Mistake(
        "divides_y_only",
        "Brackets are missing, so only the part with y is divided by m. Divide the whole sum.",
        lambda X, y, theta: X.T @ (X @ theta - y / len(y)),
    ),
    Mistake(
        "intercept_skipped",
        "θ₀ gets no slope. It is a parameter like the others, so start the loop at 0.",
        lambda X, y, theta: np.r_[0, compute_gradient(X, y, theta)[1:]],
    ),
    Mistake(
        "total_not_reset",
        "Each parameter's sum starts from the one before. Set the total to 0 for every j.",
        lambda X, y, theta: compute_gradient(X, y, theta).cumsum(),
    ),
    Mistake(
        "averaged_twice",
        "The gradient is divided by m twice. A mean has already divided by m once.",
        lambda X, y, theta: compute_gradient(X, y, theta) / len(y),
    ),
    Mistake(
        "divided_inside_loop",
        "The running total is divided by m on every pass of the loop. Divide once, after the loop.",
        lambda X, y, theta: X.T @ ((X @ theta - y) / float(len(y)) ** np.arange(len(y), 0, -1)),
    ),
    Mistake(
        "same_feature",
        "Every slope is made with column 1. The slope for θⱼ needs column j, and θ₀'s is all ones.",
        lambda X, y, theta: np.full(len(theta), compute_gradient(X, y, theta)[1]),
    ),
    Mistake(
        "feature_times_y_only",
        "Brackets are missing, so only y is multiplied by the feature. Multiply the whole error.",
        lambda X, y, theta: np.mean(X @ theta) - X.T @ y / len(y),
    ),
    Mistake(
        "own_product_only",
        "For θⱼ the prediction is θⱼxⱼ alone. Every slope needs the whole prediction, X @ theta.",
        lambda X, y, theta: np.mean((X * theta - y[:, None]) * X, axis=0),
    ),
    Mistake(
        "sigmoid_applied",
        "The prediction goes through a sigmoid, as in logistic regression. Here it is plain Xθ.",
        lambda X, y, theta: X.T @ (1 / (1 + np.exp(-X @ theta)) - y) / len(y),
    ),
    *(
        Mistake(
            f"predicts_with_{wrong.name}",
            wrong.advice,
            edited(compute_gradient, predict=wrong.function),
        )
        for wrong in HYPOTHESES
        if wrong.name in ("intercept_twice", "theta0_for_slope")
    ),
]

COMPUTE_GRADIENT = Exercise(
    compute_gradient,
    cases=regressions,
    hints=(
        "Start with the errors, prediction minus y: one for each example. The slope for θⱼ is the "
        "mean of each error times that example's feature j.",
        "∇J = Xᵀ(Xθ − y) / m. The errors are (m,) and Xᵀ is (n, m), so the product is (n,).",
        """
        errors = ___ @ ___ - y
        return ___ @ errors / ___
        """,
    ),
    mistakes=[
        *SLOPES,
        Mistake(
            "errors_reversed",
            "The error is the prediction minus y, not y minus the prediction. The gradient points "
            "uphill; the minus sign comes later, in the step.",
            lambda X, y, theta: -compute_gradient(X, y, theta),
        ),
        Mistake(
            "returns_step",
            "This is θ minus the gradient, which is a step. Return the gradient alone.",
            lambda X, y, theta: theta - compute_gradient(X, y, theta),
        ),
        *(
            Mistake(
                f"returns_step_of_{alpha}",
                f"This is θ after a step with α = {alpha}. Return the gradient alone.",
                lambda X, y, theta, alpha=alpha: descent_step(X, y, theta, alpha),
            )
            for alpha in (0.1, 0.01, 0.001)
        ),
        Mistake(
            "wrong_axis",
            "The products are summed along each row. Sum down each column (axis=0), over the "
            "examples, to get one slope for each parameter.",
            lambda X, y, theta: (X @ theta - y) * X.sum(axis=1) / len(y),
        ),
        Mistake(
            "predictions_in_column",
            "The predictions are a column (m, 1) and y is flat (m,), so subtracting pairs every "
            "prediction with every y. Keep theta and the predictions flat.",
            lambda X, y, theta: X.T @ ((X @ theta)[:, None] - y) / len(y),
        ),
        Mistake(
            "errors_only",
            "These are the errors over m, one for each example. Multiply them by Xᵀ, to get one "
            "slope for each parameter.",
            lambda X, y, theta: (X @ theta - y) / len(y),
        ),
        Mistake(
            "times_theta",
            "Each error is multiplied by the parameter θⱼ. The factor is the feature xⱼ.",
            lambda X, y, theta: np.mean(X @ theta - y) * theta,
        ),
    ],
    also_right=lambda X, y, theta: [np.mean((X @ theta - y) * column) for column in X.T],
)


def slopes_to_measure(rng: Generator) -> Iterator[Case]:
    """Costs that are not parabolas, and nudges large enough to tell one formula from another."""

    def simple(theta: Vector) -> float:
        """θ₀³ + 3θ₁"""
        return theta[0] ** 3 + 3 * theta[1]

    def tangled(theta: Vector) -> float:
        """(the sum of θ)³ + the sum of θ⁴"""
        return float(np.sum(theta) ** 3 + np.sum(np.power(theta, 4)))

    yield {"cost": simple, "theta": floats([2, 1]), "h": 0.1}
    for n, h in [(2, 0.2), (3, 0.25), (4, 0.05), (5, 0.001)]:
        yield {"cost": tangled, "theta": nonzero(rng, n), "h": h}


NUMERICAL_GRADIENT = Exercise(
    numerical_gradient,
    cases=slopes_to_measure,
    hints=(
        "Treat one parameter at a time. Make a nudge: an array of zeros with h in place j.",
        "slope[j] = (cost(θ + nudge) − cost(θ − nudge)) / (2h). θ, the nudge and the result are "
        "all (n,); each cost is one number.",
        """
        slopes = np.zeros(len(theta))
        for j in range(___):
            nudge = np.zeros(len(theta))
            nudge[___] = ___
            slopes[j] = (cost(___) - cost(___)) / ___
        return slopes
        """,
    ),
    mistakes=[
        Mistake(
            "divides_by_h",
            "The two points are 2h apart, one on each side: divide by 2h.",
            edited(numerical_gradient, {"(2 * h)": "h"}),
        ),
        Mistake(
            "one_sided",
            "This compares θ + h with θ itself. Nudge to both sides: it is far more accurate.",
            edited(numerical_gradient, {"theta - nudge": "theta", "(2 * h)": "h"}),
        ),
        Mistake(
            "nudge_only_undone",
            "Subtracting h after adding it only brings you back to θ. The second point is θ − h.",
            edited(numerical_gradient, {"theta - nudge": "theta"}),
        ),
        Mistake(
            "nudges_all",
            "theta + h moves every parameter at once. Move only parameter j.",
            edited(numerical_gradient, {"nudge[j]": "nudge[:]"}),
        ),
        Mistake(
            "nudges_pile_up",
            "The earlier parameters stay nudged. Start from a fresh nudge of zeros for each j.",
            edited(numerical_gradient, {"nudge[j]": "nudge[: j + 1]"}),
        ),
        Mistake(
            "one_slope",
            "theta + h moves every parameter at once, and gives one slope. Loop over the "
            "parameters, and move only parameter j.",
            lambda cost, theta, h: (cost(theta + h) - cost(theta - h)) / (2 * h),
        ),
        Mistake(
            "same_point_twice",
            "Are both costs taken at the same point? Two names for one array change together, so "
            "each side needs its own copy. If not, is each slope stored in what you return?",
            edited(numerical_gradient, {"theta - nudge": "theta + nudge"}),
        ),
        Mistake(
            "left_lowered",
            "Each parameter is left at θⱼ − h when the next is measured. Start from a fresh "
            "copy of theta for each j.",
            edited(numerical_gradient, {"(2 * h)": "(2 * h); theta = theta - nudge"}),
        ),
    ],
    also_right=lambda cost, theta, h: [
        (cost(theta + h * e) - cost(theta - h * e)) / h / 2 for e in np.identity(theta.size)
    ],
)


def descents(rng: Generator) -> Iterator[Case]:
    """Steps small enough to converge, and too few to arrive: every slip still shows."""
    first, *others = regressions(rng)
    yield first | {"alpha": 0.1, "iters": 4}
    for case, iters in zip(others, [6, 1, 9, 14]):
        steepest = np.linalg.norm(case["X"], 2) ** 2 / len(case["y"])
        yield case | {"alpha": float(f"{0.4 / steepest:.2g}"), "iters": iters}


def one_at_a_time(X: Matrix, y: Vector, theta: Vector, alpha: float) -> Vector:
    """A wrong step, in which each parameter moves before the next one's slope is worked out."""
    theta = theta.copy()
    for j in range(len(theta)):
        theta[j] -= alpha * compute_gradient(X, y, theta)[j]
    return theta


STANDS_STILL = "θ comes back as it went in. Store the updated value, and use that one from then on."

# Wrong steps. Each is a mistake in descent_step, and in gradient_descent.
STEPS = [
    Mistake(
        "uphill",
        "θ moves uphill. Subtract α times the gradient, and take each error as prediction minus y.",
        lambda X, y, theta, alpha: theta + alpha * compute_gradient(X, y, theta),
    ),
    Mistake(
        "no_alpha",
        "The whole gradient is subtracted. Multiply it by the step size alpha first.",
        lambda X, y, theta, alpha: theta - compute_gradient(X, y, theta),
    ),
    Mistake(
        "divides_by_alpha",
        "The gradient is divided by alpha. Multiply by it: a small α makes a small step.",
        lambda X, y, theta, alpha: theta - compute_gradient(X, y, theta) / alpha,
    ),
    Mistake(
        "alpha_twice",
        "The gradient is multiplied by alpha twice.",
        lambda X, y, theta, alpha: theta - alpha**2 * compute_gradient(X, y, theta),
    ),
    Mistake(
        "not_simultaneous",
        "The parameters are updated one after another, so the later ones see a θ that has already "
        "moved. Work out the whole gradient from the old θ, then update them all.",
        one_at_a_time,
    ),
    Mistake(
        "last_parameter_only",
        "Only the last parameter moves. Is the update outside the loop over the parameters?",
        lambda X, y, theta, alpha: np.r_[theta[:-1], descent_step(X, y, theta, alpha)[-1]],
    ),
    Mistake(
        "first_parameter_only",
        "Only θ₀ moves. Every parameter takes a step, each along its own slope.",
        lambda X, y, theta, alpha: np.r_[descent_step(X, y, theta, alpha)[0], theta[1:]],
    ),
    Mistake(
        "last_parameter_skipped",
        "The last parameter never moves. range(n) already stops at n − 1.",
        lambda X, y, theta, alpha: np.r_[descent_step(X, y, theta, alpha)[:-1], theta[-1]],
    ),
    Mistake(
        "step_replaces_theta",
        "θ is replaced by the step. The step has to be taken from the old θ.",
        lambda X, y, theta, alpha: -alpha * compute_gradient(X, y, theta),
    ),
    Mistake(
        "alpha_scales_theta",
        "alpha multiplies θ as well. Only the gradient is scaled: check the brackets.",
        lambda X, y, theta, alpha: alpha * (theta - compute_gradient(X, y, theta)),
    ),
    Mistake(
        "step_per_example",
        "θ moves after every example. Average over all the examples, then take one step.",
        lambda X, y, theta, alpha: minibatch_epoch(X, y, theta, alpha, np.arange(len(y)), 1),
    ),
    Mistake(
        "small_step_per_example",
        "θ moves inside the loop over the examples. Add up all of them first, then take one step.",
        lambda X, y, theta, a: minibatch_epoch(X, y, theta, a / len(y), np.arange(len(y)), 1),
    ),
    *(
        Mistake(slope.name, slope.advice, edited(descent_step, compute_gradient=slope.function))
        for slope in SLOPES
    ),
]

DESCENT_STEP = Exercise(
    descent_step,
    cases=descents,
    hints=(
        "The gradient points uphill, and you have a function for it. Go the other way.",
        "new θ = θ − α∇J(θ). θ and the gradient are both (n,), so one subtraction moves them all.",
        "return ___ - ___ * compute_gradient(___, ___, ___)",
    ),
    mistakes=[*STEPS, Mistake("never_moves", STANDS_STILL, lambda X, y, theta, alpha: theta)],
    also_right=lambda X, y, theta, alpha: theta + alpha / len(y) * (y - X.dot(theta)).dot(X),
)


def whole_descents(rng: Generator) -> Iterator[Case]:
    """One descent starts at the minimum, where any test of convergence would cut it short."""
    first, narrow, one_step, _, wide = descents(rng)
    settled = {"X": floats([[1, 0], [1, 1], [1, 2], [1, 3]]), "y": floats([1, 4, 5, 4])}
    settled |= {"theta": floats([2, 1])}
    yield from [first, narrow, one_step, settled | {"alpha": 0.125, "iters": 4}, wide]


def descent_by_path(X: Matrix, y: Vector, theta: Vector, alpha: float, iters: int) -> list:
    """A right descent that keeps every θ, and works out the costs afterwards."""
    path = [theta]
    for _ in range(iters):
        path.append(path[-1] + alpha * np.mean((y - X @ path[-1]) * X.T, axis=1))
    return [path[-1], [np.mean((X @ point - y) ** 2) / 2 for point in path[1:]]]


# Parts of gradient_descent's source, and edits that several of its mistakes share.
START = "np.zeros(iters)"
STEP, COST = "descent_step(X, y, theta, alpha)", "compute_cost(X, y, theta)"
ANY_COSTS = {"return theta, costs": "return theta, ..."}  # a result of ... matches anything
COST_OF_OLD = {"theta = ": "old, theta = theta, ", COST: "compute_cost(X, y, old)"}

GRADIENT_DESCENT = Exercise(
    gradient_descent,
    results=("theta", "costs"),
    steps="costs",
    curve=Curve("step", "cost", lambda case, result: (np.arange(len(result[1])) + 1, result[1])),
    cases=whole_descents,
    hints=(
        "Loop iters times. Each pass does two things, in this order: take a step, then write down "
        "the cost of the new θ.",
        "θ ← θ − α∇J(θ), then costs[k] = J(θ). θ stays (n,), and costs ends up with iters entries.",
        """
        costs = []
        for _ in range(___):
            theta = ___
            costs.append(___)
        return ___, ___
        """,
    ),
    mistakes=[
        Mistake("never_moves", STANDS_STILL, edited(gradient_descent, {STEP: "theta"})),
        Mistake(
            "cost_before_step",
            "Each cost is recorded before its step, or from the errors of the old θ. Work it out "
            "after the update, from the new θ.",
            edited(gradient_descent, COST_OF_OLD),
        ),
        Mistake(
            "starting_cost_kept",
            "The list begins with the cost of the starting θ. Keep only the cost after each step.",
            edited(
                gradient_descent, {START: f"np.full(iters + 1, {COST})", "costs[k]": "costs[k + 1]"}
            ),
        ),
        Mistake(
            "one_step_short",
            "The loop runs once too few. range(iters) gives exactly iters passes.",
            lambda X, y, theta, a, iters: (gradient_descent(X, y, theta, a, iters - 1)[0], ...),
        ),
        Mistake(
            "one_step_extra",
            "The loop runs once too often. range(iters) gives exactly iters passes.",
            lambda X, y, theta, a, iters: (gradient_descent(X, y, theta, a, iters + 1)[0], ...),
        ),
        Mistake(
            "cost_without_half",
            "The recorded cost lacks its ½: J divides the squared errors by 2m, not by m.",
            edited(gradient_descent, {COST: f"2 * {COST}"}),
        ),
        Mistake(
            "returns_inside_loop_early",
            "Only the first step is taken and recorded. Move the return out of the loop.",
            edited(gradient_descent, {"range(iters)": "range(1)"}),
        ),
        Mistake(
            "last_cost_only",
            "Only the final cost comes back. Make the list before the loop, and add to it inside.",
            edited(gradient_descent, {"return theta, costs": "return theta, costs[-1]"}),
        ),
        Mistake(
            "cost_of_start",
            "Every cost is that of the starting θ. Give the cost function the θ that you update.",
            edited(gradient_descent, {COST: "costs[0]", START: f"np.full(iters, {COST})"}),
        ),
        Mistake(
            "cost_of_end",
            "Every cost is that of the final θ. Work out each cost inside the loop: an array that "
            "is changed in place keeps no history.",
            edited(gradient_descent, {"costs[k]": "costs[:]"}),
        ),
        Mistake(
            "returns_start",
            "The descent is right, but it returns the θ that it was given, not the updated one.",
            lambda X, y, theta, alpha, k: (theta, gradient_descent(X, y, theta, alpha, k)[1]),
        ),
        Mistake(
            "step_not_carried",
            "Every pass steps from the starting θ again. The new θ must go into the next pass.",
            edited(
                gradient_descent,
                {START: f"{START}; start = theta", STEP: "descent_step(X, y, start, alpha)"},
            ),
        ),
        Mistake(
            "stale_gradient",
            "Every step uses the gradient at the starting θ. Work it out again in each pass, from "
            "the current θ.",
            lambda X, y, theta, alpha, iters: (descent_step(X, y, theta, alpha * iters), ...),
        ),
        Mistake(
            "slopes_pile_up",
            "The gradient is added to those of the earlier steps. Reset it to zeros in each pass.",
            edited(
                gradient_descent,
                ANY_COSTS
                | {
                    START: f"{START}; total = 0",
                    STEP: "theta - alpha * (total := total + compute_gradient(X, y, theta))",
                },
            ),
        ),
        Mistake(
            "buffer_shared",
            "From the second step on, the update is not simultaneous. After theta = temp the two "
            "names are one array, so writing to temp moves θ at once. Use theta = temp.copy().",
            edited(
                gradient_descent,
                ANY_COSTS | {"descent_step": "(one_at_a_time if k else descent_step)"},
                one_at_a_time=one_at_a_time,
            ),
        ),
        Mistake(
            "starts_from_zero",
            "The descent starts from zeros. Start from the theta that is passed in.",
            lambda X, y, theta, alpha, iters: gradient_descent(X, y, 0 * theta, alpha, iters),
        ),
        *(
            Mistake(
                step.name,
                step.advice,
                edited(gradient_descent, ANY_COSTS, descent_step=step.function),
            )
            for step in STEPS
        ),
        Mistake(
            "cost_before_step_without_half",
            "Two things: each cost is recorded before its step, not after, and it lacks its ½.",
            edited(gradient_descent, COST_OF_OLD | {"compute_cost": "2 * compute_cost"}),
        ),
        Mistake(
            "records_theta",
            "The second result holds each θ. It should hold each θ's cost.",
            edited(gradient_descent, {START: "np.zeros((iters, len(theta)))", COST: "theta"}),
        ),
        *(
            Mistake(
                f"cost_{cost.name}",
                f"In the recorded cost: {cost.advice}",
                edited(gradient_descent, compute_cost=cost.function),
            )
            for cost in COSTS
            if cost.name not in ("no_half", "times_m", "floor_division")
        ),
    ],
    also_right=descent_by_path,
)


def cost_histories(rng: Generator) -> Iterator[Case]:
    yield {"costs": floats([20, 12, 9, 8.5, 8.4]), "tolerance": 1.0}
    for drops in ([16, 8, 4, 2, 1, 0.5], [1, 9, 1, 5], [9, 8, 7], [9, 5, -6, 3, 1, 7], [8, 1, 7]):
        size = float(rng.integers(2, 6))
        costs = size * (float(rng.integers(40, 90)) - np.cumsum([0, *drops]))
        yield {"costs": costs, "tolerance": 2 * size}  # the first history has a drop just this big


def long_histories(rng: Generator) -> Iterator[Case]:
    drops = [*rng.integers(3, 10, rng.integers(1, 40)), 1, *rng.integers(1, 4, rng.integers(1, 20))]
    yield {"costs": 500.0 - np.cumsum([0, *drops]), "tolerance": 2.0}


STEPS_TO_SETTLE = Exercise(
    steps_to_settle,
    cases=cost_histories,
    secret_cases=long_histories,
    hints=(
        "Walk along the costs, comparing each with the one before. Return as soon as the drop is "
        "too small, and return something after the loop too.",
        "For k = 1, 2, ...: the drop is costs[k − 1] − costs[k], and costs[k] is after step k + 1.",
        """
        for k in range(1, ___):
            if ___ - ___ < tolerance:
                return ___
        return ___
        """,
    ),
    mistakes=[
        Mistake(
            "returns_index",
            "This is an index, not a count of steps: costs[k] is the cost after step k + 1.",
            edited(steps_to_settle, {"return k + 1": "return k"}),
        ),
        Mistake(
            "drop_reversed",
            "The drop is the earlier cost minus the later one. The other way round it is negative, "
            "and so always below the tolerance.",
            edited(steps_to_settle, {"costs[k - 1] - costs[k]": "costs[k] - costs[k - 1]"}),
        ),
        Mistake(
            "cost_against_tolerance",
            "It never stops early. Compare the drop with the tolerance, not the cost itself: the "
            "cost of a real fit never nears zero.",
            lambda costs, tolerance: len(costs),
        ),
        Mistake(
            "stops_at_equal",
            "A drop of exactly the tolerance is not less than it. Use <, not <=.",
            edited(steps_to_settle, {"<": "<="}),
        ),
        Mistake(
            "ignores_a_rise",
            "A step that raises the cost has not lowered it enough either, so it ends the descent. "
            "Take no absolute value.",
            edited(steps_to_settle, {"costs[k - 1] - costs[k]": "abs(costs[k - 1] - costs[k])"}),
        ),
        Mistake(
            "two_short",
            "This is 2 too small. The drop from costs[k] to costs[k + 1] belongs to step k + 2.",
            edited(steps_to_settle, {"return k + 1": "return k - 1"}),
        ),
        Mistake(
            "step_two_only",
            "Only step 2 is looked at. The return for 'no such step' belongs after the loop.",
            edited(steps_to_settle, {"range(1, len(costs))": "[1]"}),
        ),
        Mistake(
            "always_one",
            "It always stops at step 1, which has no earlier cost. At k = 0, costs[k - 1] is the "
            "last cost in the list: start the loop at 1.",
            lambda costs, tolerance: 1,
        ),
    ],
    also_right=lambda costs, tolerance: min(
        [*np.flatnonzero(np.diff(costs) > -tolerance) + 2, len(costs)]
    ),
)


def lines_to_fit(rng: Generator) -> Iterator[Case]:
    for case in descents(rng):
        yield case | {"x": case["X"][:, 1]}


# The two faults of the lesson's broken descent.
ERRORS_AGAIN = {"errors * x": "(theta0 + theta1 * x - y) * x"}
THETA0_TWICE = {"theta1 * x": "theta0 * x"}

REPAIRED_DESCENT = Exercise(
    repaired_descent,
    results=("theta0", "theta1"),
    cases=lines_to_fit,
    hints=(
        "Ask two questions of the broken code. Are the errors really prediction minus y? "
        "Do both parameters move from the same old θ?",
        "errors = θ₀ + θ₁x − y, of shape (m,), found once a step. Then θ₀ falls by α times the "
        "mean of the errors, and θ₁ by α times the mean of errors · x.",
        """
        theta0, theta1 = 0.0, 0.0
        for _ in range(iters):
            errors = ___
            theta0 = theta0 - alpha * ___
            theta1 = theta1 - alpha * ___
        return theta0, theta1
        """,
    ),
    mistakes=[
        Mistake(
            "not_repaired",
            "This is still the broken descent. Read its lines of errors against h = θ₀ + θ₁x.",
            edited(repaired_descent, ERRORS_AGAIN | THETA0_TWICE),
        ),
        Mistake(
            "theta0_twice",
            "The update is simultaneous now. One fault is left: which parameter multiplies x?",
            edited(repaired_descent, THETA0_TWICE),
        ),
        Mistake(
            "not_simultaneous",
            "The prediction is right now. One fault is left: θ₁'s errors use a θ₀ that has already "
            "moved. Both updates must start from the same old θ.",
            edited(repaired_descent, ERRORS_AGAIN),
        ),
    ],
    also_right=lambda x, y, a, k: gradient_descent(np.vander(x, 2, True), y, np.zeros(2), a, k)[0],
)


WHICH_WAY = Quiz(
    "which_way",
    right="b",
    options={
        "a": "A negative slope means that the cost falls to the right. Going left would climb.",
        "b": "The cost falls to the right, and subtracting a negative slope moves θ₁ to the right.",
        "c": "A slope of zero would mark the minimum. At −40 the ground is still tilted.",
        "d": "The cost's height says how bad the fit is. The slope alone says which way is down.",
    },
    hints=["Put a slope of −40 and α = 0.1 into the update, and see what happens to θ₁."],
)

RISING_COST = Quiz(
    "rising_cost",
    right="c",
    options={
        "a": "This cost is one bowl, with no other dip to be trapped in. And a trapped descent "
        "would level off, not climb.",
        "b": "Each step overshoots by more than the last, so more steps only make it worse.",
        "c": "Each step jumps the valley and lands higher on the other side. A smaller α cures it.",
        "d": "With a small enough α the cost falls from any start. With this α it climbs from "
        "almost any.",
    },
    hints=["Set α to 0.62 in the explorer, and watch where each step lands."],
)

SHRINKING_STEPS = Quiz(
    "shrinking_steps",
    right="a",
    options={
        "a": "A step is α times the gradient, and the ground flattens towards the minimum.",
        "b": "Look at your gradient_descent: alpha is the same number in every pass.",
        "c": "Every step uses all the houses. None is ever set aside.",
        "d": "The cost levels off well above zero, as no line passes through every house. It is "
        "the slope that goes to zero.",
    },
    hints=["A step is a product of two things. Which of them changes from one pass to the next?"],
)
