"""Diagnoses from the numbers in a result of the right shape."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from mlnotes.arrays import Array
from mlnotes.checking.attempt import Attempt, Finding, parts, well_formed
from mlnotes.checking.shapes import (
    Pairs,
    first_wrong_part,
    got_and_expected,
    holds_for_all,
    result_name,
)
from mlnotes.checking.values import ROUNDING, as_numbers, close, like, near, same, shape_of

INTEGER_ADVICE = "Look for //, int(), or an array of whole numbers that was filled with fractions."


def only_rows(rows: slice) -> Callable[[Array], Array]:
    """A function that keeps these rows of a result, and sets the others to zero."""

    def keep(expected: Array) -> Array:
        kept = np.zeros_like(expected)
        kept[rows] = expected[rows]
        return kept

    return keep


# (name, what turns the expected result into the learner's, what was seen, advice)
VALUE_CHANGES: list[tuple[str, Callable[[Array], Array], str, str]] = [
    ("sign", np.negative, "has the wrong sign", "Look for a lost minus, or a swapped subtraction."),
    ("reversed", lambda a: a[::-1], "is in reverse order", "Turn the order round."),
    ("reversed", lambda a: a[:, ::-1], "has its columns in reverse order", "Turn them round."),
    ("truncated", np.trunc, "has lost its fractions", INTEGER_ADVICE),
    ("truncated", np.floor, "has lost its fractions", INTEGER_ADVICE),
    (
        "first_only",
        only_rows(slice(1)),
        "has its first entry right, and zeros after it",
        "Is the return inside the loop, or does every pass store at index 0?",
    ),
    (
        "last_only",
        only_rows(slice(-1, None)),
        "has its last entry right, and zeros before it",
        "Is the line that stores each entry outside the loop, or the array made anew inside it?",
    ),
    (
        "first_missing",
        only_rows(slice(1, None)),
        "is right but for a 0 in its first entry",
        "Python counts from 0, so a loop over all the entries starts there.",
    ),
    (
        "last_missing",
        only_rows(slice(-1)),
        "is right but for a 0 in its last entry",
        "range(n) already stops at n − 1: do not take one off.",
    ),
    (
        "first_only",
        lambda a: only_rows(slice(1))(a.T).T,
        "has its first column right, and zeros after it",
        "Is the return inside the loop, or does every pass store in column 0?",
    ),
    (
        "shifted",
        lambda a: np.roll(a, -1, axis=-1),
        "has each entry one place early, and the first at the end",
        "An index is 1 too small: Python reads index −1 as the last place.",
    ),
    (
        "running_total",
        lambda a: a.cumsum(axis=0),
        "is the running total of the expected one",
        "Each entry starts from the one before. Set the total back to 0 for every entry.",
    ),
    (
        "reshaped",
        lambda a: a.T.reshape(a.shape),
        "has the right numbers in the wrong places",
        "reshape refills the rows in reading order. To swap rows and columns, use .T.",
    ),
    ("absolute", np.abs, "has lost its minus signs", "Take no absolute value here."),
    ("squared", np.square, "is the square of the expected one", "Is a square root missing?"),
    ("rooted", np.sqrt, "is the square root of the expected one", "Take no square root here."),
    ("inverted", np.reciprocal, "is one over the expected one", "A division is upside down."),
    (
        "complement",
        lambda a: 1 - a,
        "is one minus the expected one",
        "Which side are you counting?",
    ),
]


def not_finite(attempt: Attempt) -> Finding | None:
    for trial in attempt.wrong:
        for index, value in enumerate(parts(attempt.exercise, trial.outcome.value) or []):
            numbers = as_numbers(value)
            if numbers is not None and np.isnan(numbers).any():
                advice = "nan comes from 0 / 0, inf - inf, or the log or root of a negative number."
                return Finding(
                    "not_finite", f"{result_name(attempt, index)} holds nan.", advice, trial
                )
            if numbers is not None and np.isinf(numbers).any():
                advice = "inf comes from dividing by 0, the log of 0, or growth without limit."
                return Finding(
                    "not_finite", f"{result_name(attempt, index)} holds inf.", advice, trial
                )
    return None


def transformed(attempt: Attempt) -> Finding | None:
    """A result that is the same simple function of the expected one on every case."""
    if attempt.exercise.judge or (part := first_wrong_part(attempt)) is None:
        return None
    what, pairs = result_name(attempt, part[0]), got_and_expected(attempt, part[0])
    tolerance = attempt.exercise.tolerance
    if not pairs or any(a.shape != b.shape or not a.size for a, b in pairs):
        return None
    if all(not got.any() for got, _ in pairs):
        advice = "Is the result stored in the variable that you return? Look for // too."
        return Finding("all_zero", f"{what} is always zero.", advice)
    for name, change, seen, advice in VALUE_CHANGES:
        if holds_for_all(pairs, change, tolerance):
            return Finding(name, f"{what} {seen}.", advice)
    if all(close(a, b, tolerance) or close(a, np.trunc(b), tolerance) for a, b in pairs):
        advice = (
            "An array of whole numbers drops them, and np.vectorize makes one whenever its first "
            "result is an int: write 0.0 for 0."
        )
        return Finding("truncated", f"{what} has lost its fractions on some cases.", advice)
    for digits in range(4):
        if all(close(got, expected.round(digits), 1e-12) for got, expected in pairs):
            return Finding("rounded", f"{what} is rounded.", "Return it with all its digits.")
    gap = float(np.mean(pairs[0][0] - pairs[0][1]))
    if holds_for_all(pairs, lambda expected: expected + gap, tolerance):
        seen = f"{what} is always {abs(gap):.4g} too {'large' if gap > 0 else 'small'}."
        return Finding("offset", seen, "Look for a constant term, or for where a count starts.")
    return wrong_factor(attempt, what, pairs)


def wrong_factor(attempt: Attempt, what: str, pairs: Pairs) -> Finding | None:
    """A result that is off by a constant, or by a factor made of the inputs' sizes."""
    ratios = np.array([(a * b).sum() / (b * b).sum() if b.any() else np.nan for a, b in pairs])
    known = np.isfinite(ratios)
    fits = all(close(a, np.nan_to_num(r) * b, 1e-5) for (a, b), r in zip(pairs, ratios))
    if known.sum() < 2 or not fits:
        return None
    for name, size in sizes_of(attempt).items():
        twice = (2 * size / ratios)[known]  # doubled, as a fixed 2m may be an odd number
        fixed = close(twice, np.full_like(twice, twice[0].round()), 1e-6) and 5 < twice[0] < np.inf
        if name.startswith("len") and fixed and len(set(size[known])) > 1:
            seen = f"it divides by a fixed number, whatever {name} is."
            return Finding("fixed_size", seen, f"Take the count from the arguments: {name}.")
    for words, sizes, advice in factors(attempt):
        rest = (ratios / sizes)[known]
        if close(rest, np.full_like(rest, rest[0]), 1e-5) and rest[0]:
            simple = Fraction(float(rest[0])).limit_denominator(12)
            number = str(simple) if abs(simple - rest[0]) < 1e-5 else f"{rest[0]:.5g}"
            if words and not simple:
                continue
            if rest[0] < 0:
                advice += " The sign is wrong too: look for a swapped subtraction or a stray minus."
            amount = {"2": "exactly twice", "1/2": "exactly half", "1": ""}.get(number)
            amount = f"{number} times" if amount is None else amount
            seen = " ".join(filter(None, [what, "is", amount, "the expected one", words]))
            return Finding("factor", f"{seen}.", advice)
    return None


def sizes_of(attempt: Attempt) -> dict[str, Array]:
    """The arguments' lengths and single numbers, with their values on each case."""
    cases = [trial.problem.case for trial in attempt.trials]
    sizes: dict[str, Array] = {}
    for name in attempt.exercise.parameters:
        values = [case[name] for case in cases]
        if all(isinstance(value, np.ndarray) and value.ndim for value in values):
            sizes[f"len({name})"] = np.array([len(value) for value in values], dtype=float)
            sizes[f"{name}.shape[-1]"] = np.array([v.shape[-1] for v in values], dtype=float)
        elif all(isinstance(value, int | float) for value in values):
            sizes[name] = np.array(values, dtype=float)
    return sizes


def factors(attempt: Attempt) -> list[tuple[str, Array, str]]:
    """Each factor that a slip could bring in, as (description, value on each case, advice)."""
    sizes, ones = sizes_of(attempt), np.ones(len(attempt.trials))
    found = [("", ones, "A constant factor is missing, or there is one too many.")]
    for name, size in sizes.items():
        found += [
            (f"multiplied by {name}", size, f"A division by {name} is missing, or a factor extra."),
            (
                f"divided by {name}",
                1 / size,
                f"A division by {name} is extra, or a factor missing.",
            ),
            (f"multiplied by {name}²", size**2, "1 / 2 * m multiplies by m: check your brackets."),
            (
                f"multiplied by {name} / ({name} − 1)",
                size / (size - 1),
                f"Divide by {name} itself.",
            ),
        ]
        for other, wrong in sizes.items():
            advice = f"It divides by {other} where it should divide by {name}."
            found.append((f"multiplied by {name} / {other}", size / wrong, advice))
    return found


def nearly_right(attempt: Attempt) -> Finding | None:
    """Within 0.3% on every case: too far for rounding, too near for a wrong formula."""
    exercise = attempt.exercise
    results = [got_and_expected(attempt, index) for index in range(len(exercise.results))]
    if exercise.judge or not all(holds_for_all(pairs, np.asarray, 3e-3) for pairs in results):
        return None
    return Finding(
        "imprecise",
        "your result is close to the expected one, but only its first few digits are right.",
        "Look for rounding on the way, a small number added for safety, float32, an "
        "approximation where there is an exact formula, or a slip in a term that is small here.",
    )


def differences(attempt: Attempt) -> Finding:
    """The last resort: no cause, but which of the results are wrong."""
    exercise, trial = attempt.exercise, attempt.wrong[0]
    value, problem = trial.outcome.value, trial.problem
    if exercise.judge and well_formed(exercise, value, problem.expected):
        return Finding(None, exercise.judge(problem.case, like(value, problem.result)) or "")
    got, expected = parts(exercise, value), parts(exercise, problem.expected)
    if got is None or expected is None or len(got) == 1:
        return Finding(None, "your result differs from the expected one.")
    wrong = set()
    for other in attempt.wrong:
        both = (parts(exercise, v) or [] for v in (other.outcome.value, other.problem.expected))
        for name, a, b in zip(exercise.results, *both):
            if not same(a, b, exercise.tolerance):
                wrong.add(name)
    right = [name for name in exercise.results if name not in wrong]
    seen = f"your {with_verb([name for name in exercise.results if name in wrong])} wrong"
    return Finding(None, f"{seen}; your {with_verb(right)} right." if right else f"{seen}.")


def with_verb(names: list[str]) -> str:
    """The names as the start of a sentence: "theta is", or "theta and costs are"."""
    if len(names) == 1:
        return f"{names[0]} {'are' if names[0].endswith('s') else 'is'}"
    return f"{', '.join(names[:-1])} and {names[-1]} are"


def first_wrong_step(attempt: Attempt) -> str:
    """For an iteration, a sentence that gives the step at which the answer first goes astray."""
    exercise, trial = attempt.exercise, attempt.wrong[0]
    got, expected = parts(exercise, trial.outcome.value), parts(exercise, trial.problem.expected)
    if exercise.steps is None or got is None or expected is None:
        return ""
    index = exercise.results.index(exercise.steps)
    a, b = as_numbers(got[index]), as_numbers(expected[index])
    if a is None or b is None or not a.ndim or a.shape[1:] != b.shape[1:]:
        return ""
    for step, (yours, wanted) in enumerate(zip(a, b)):
        if not near(np.asarray(yours), np.asarray(wanted), exercise.tolerance, ROUNDING).all():
            values = "" if shape_of(yours) else f" is {yours:.6g}, not {wanted:.6g}"
            return f"It first departs at step {step + 1}: {exercise.steps}[{step}]{values}."
    return ""
