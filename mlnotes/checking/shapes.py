"""Diagnoses from the form of a result: missing, too many, out of order, the wrong shape."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from mlnotes.arrays import Array
from mlnotes.checking.attempt import Attempt, Finding, Trial, agree, parts
from mlnotes.checking.values import as_numbers, close, same, shape_of

Pairs = list[tuple[Array, Array]]  # one result, as (got, expected) on every case

# (name, what turns the expected result into the learner's, advice)
SHAPE_CHANGES: list[tuple[str, Callable[[Array], Array], str]] = [
    ("transposed", lambda a: a.T, "The numbers are right, but rows and columns are swapped."),
    ("flattened", np.ravel, "The numbers are right, but they are strung out in one flat row."),
    (
        "flattened",
        lambda a: a.T.ravel(),
        "The columns are right, but joined end to end. np.column_stack sets them side by side.",
    ),
    ("averaged", np.mean, "It is the mean of the expected entries. Return them all, unaveraged."),
    ("summed", np.sum, "It is the sum of the expected entries. Return them all, with no sum."),
    (
        "first_only",
        lambda a: a[0],
        "It is the first expected entry alone. Is the return inside the loop, or an index fixed?",
    ),
    (
        "last_only",
        lambda a: a[-1],
        "It is the last expected entry alone. Collect one on every pass, inside the loop.",
    ),
    ("first_only", lambda a: a[:1], "It has the first entry alone. Is the return inside the loop?"),
    (
        "last_only",
        lambda a: a[-1:],
        "It has the last entry alone. Make the list before the loop, and add to it inside.",
    ),
    (
        "zeros_missing",
        lambda a: a[a != 0],
        "The entries that should be 0 are left out. Keep a 0 in each of their places.",
    ),
    ("last_missing", lambda a: a[:-1], "The last entry is missing: the range stops one short."),
    ("first_missing", lambda a: a[1:], "The first entry is missing: counting starts at 0."),
    ("last_missing", lambda a: a[:, :-1], "The last column is missing: a range stops one short."),
    ("first_missing", lambda a: a[:, 1:], "The first column is missing: a range starts too late."),
]

# (name, what turns the learner's result into the expected one, advice)
MISSING_STEPS: list[tuple[str, Callable[[Array], Array], str]] = [
    ("not_summed", np.sum, "Its entries add up to the expected number: the sum is missing."),
    ("not_averaged", np.mean, "The mean of its entries is the expected number: take that mean."),
    ("not_summed", lambda a: a.sum(axis=0), "Its rows add up to the expected result: sum them."),
    ("not_summed", lambda a: a.sum(axis=1), "Its columns add up to the expected result: sum them."),
    ("one_extra", lambda a: a[1:], "It has one entry too many, at the start."),
    ("one_extra", lambda a: a[:-1], "It has one entry too many, at the end."),
    ("one_extra", lambda a: a[:, 1:], "It has one column too many, at the start."),
    ("one_extra", lambda a: a[:, :-1], "It has one column too many, at the end."),
    (
        "column_against_flat",
        lambda a: np.diag(a) if a.ndim == 2 and a.shape[0] == a.shape[1] else a,
        "A column of shape (m, 1) met a flat array of shape (m,), and numpy paired every entry "
        "with every other. Keep both flat.",
    ),
]

# (a needless last step, taken on a result that already had another mistake in it, advice)
LAST_STEPS: list[tuple[Callable[[Array], Array], str]] = [
    (np.transpose, "rows and columns are swapped."),
    (lambda a: a.T.ravel(), "the columns are joined end to end, not side by side."),
    (np.mean, "the entries are averaged into one number. Return them all."),
    (np.sum, "the entries are added up into one number. Return them all."),
]

EXTRA_AXIS = (
    "an extra axis, as a column, np.matrix or keepdims gives. np.asarray(...).ravel() makes an "
    "array flat, and .item() takes a single number out."
)


def result_name(attempt: Attempt, index: int) -> str:
    """What to call one of the results in a sentence."""
    names = attempt.exercise.results
    if names[index] == attempt.exercise.steps and len(names) > 1:
        return f"your list of {names[index]}"
    return "your result" if len(names) == 1 else f"your {names[index]}"


def first_wrong_part(attempt: Attempt) -> tuple[int, Any, Any, Trial] | None:
    """(index, got, expected, trial) for the first wrong result. A wrong shape goes first."""
    exercise, found = attempt.exercise, []
    for trial in attempt.wrong:
        got, expected = (parts(exercise, v) for v in (trial.outcome.value, trial.problem.expected))
        for index, (a, b) in enumerate(zip(got or [], expected or [])):
            if trial.outcome.error is None and not same(a, b, exercise.tolerance):
                found.append((index, a, b, trial))
    misshapen = [part for part in found if shape_of(part[1]) != shape_of(part[2])]
    return next(iter(misshapen + found), None)


def got_and_expected(attempt: Attempt, index: int) -> Pairs:
    """The result at `index` on every case. Empty unless it is numbers on all of them."""
    pairs = []
    for trial in attempt.trials:
        both = [parts(attempt.exercise, v) for v in (trial.outcome.value, trial.problem.expected)]
        got, expected = (as_numbers(value[index]) if value else None for value in both)
        if got is None or expected is None:
            return []
        pairs.append((got, expected))
    return pairs


def holds_for_all(pairs: Pairs, change: Callable[[Array], Array], tolerance: float) -> bool:
    """Whether `change` turns the second array of each pair into the first."""
    try:
        return bool(pairs) and all(close(a, np.asarray(change(b)), tolerance) for a, b in pairs)
    except (IndexError, ValueError):  # the change needs an axis that this result lacks
        return False


def returned_none(attempt: Attempt) -> Finding | None:
    empty = [t for t in attempt.wrong if t.outcome.value is None and t.outcome.error is None]
    if not empty:
        return None
    if len(empty) < len(attempt.trials):
        advice = "It does return on other cases, so one branch of an if lacks its return."
    elif empty[0].outcome.printed:
        advice = "print only shows a value. To hand it back, end the function with return."
    else:
        advice = "End the function with return and the result."
    return Finding("returned_none", "it returned None.", advice, empty[0])


def wrong_results(attempt: Attempt) -> Finding | None:
    """Too many results, too few, or the right ones in another order."""
    exercise, names = attempt.exercise, attempt.exercise.results
    values = [(trial.outcome.value, trial.problem.expected) for trial in attempt.trials]
    wanted = f"Return {', '.join(names)}, in that order."
    if len(names) == 1:
        mixed = all(isinstance(got, list) and shape_of(got) is None for got, _ in values)
        if mixed and all(any(agree(exercise, a, b) for a in got) for got, b in values):
            seen = f"it returned {len(values[0][0])} results, where one is expected."
            return Finding("result_count", seen, "The right one is among them: return it alone.")
        return None
    for index, name in enumerate(names):
        if all(same(got, expected[index], exercise.tolerance) for got, expected in values):
            return Finding("result_count", f"it returned only {name}.", wanted)
    if any(parts(exercise, got) is None for got, _ in values):
        counts = {len(got) if isinstance(got, list) else 1 for got, _ in values}
        seen = f"it did not return {len(names)} results."
        if isinstance(values[0][0], dict):
            seen = f"it returned a dictionary, where {len(names)} results are expected."
        elif len(counts) == 1 and (count := counts.pop()) > 1:
            seen = f"it returned {count} results, where {len(names)} are expected."
        return Finding("result_count", seen, wanted)
    orders = list(itertools.permutations(range(len(names))))
    for order in orders:
        if all(agree(exercise, got, [expected[i] for i in order]) for got, expected in values):
            returned = ", ".join(names[i] for i in order)
            return Finding("result_order", f"it returned {returned}: the order is wrong.", wanted)
    shaped = [
        all(shape_of(a) == shape_of(b[i]) for got, b in values for a, i in zip(got, order))
        for order in orders
    ]
    if any(shaped) and not shaped[0]:
        seen = "the shapes of its results show that they are in the wrong order."
        return Finding("result_order", seen, f"{wanted} Some of the values are wrong too.")
    return None


def wrong_shape(attempt: Attempt) -> Finding | None:
    if (part := first_wrong_part(attempt)) is None:
        return None
    index, got, expected, trial = part
    what, tolerance = result_name(attempt, index), attempt.exercise.tolerance
    if shape_of(got) is not None and as_numbers(got) is None and as_numbers(expected) is not None:
        advice = "Look for text, None, or a method named but not called: a.sum for a.sum()."
        return Finding("not_numbers", f"{what} is not made of numbers.", advice, trial)
    if shape_of(got) == shape_of(expected):
        return None
    seen = f"{what} {described(got)}, but the expected one {described(expected)}."
    pairs = got_and_expected(attempt, index)
    if pairs and all(close(a.squeeze(), b.squeeze(), tolerance) for a, b in pairs):
        if np.ndim(got) < np.ndim(expected):
            return Finding(
                "missing_axis", seen, "The numbers are right, but an axis was dropped.", trial
            )
        advice = f"The numbers are right, but they have {EXTRA_AXIS}"
        return Finding("extra_axis", seen, advice, trial)
    if pairs and not any(a.size for a, _ in pairs):
        advice = (
            "It is always empty: nothing is added to it. Unlike a list's append, np.append "
            "changes nothing, and returns a new array that has to be kept."
        )
        return Finding("empty", seen, advice, trial)
    for table, ordered in ((SHAPE_CHANGES, pairs), (MISSING_STEPS, [(b, a) for a, b in pairs])):
        for name, change, advice in table:
            if holds_for_all(ordered, change, tolerance):
                return Finding(name, seen, advice, trial)
    advice = "Print the .shape of each value on the way, and find the first one that surprises you."
    if attempt.exercise.results[index] == attempt.exercise.steps:
        advice = "Record one entry for each step. Which loop is the line that records it in?"
    elif shape_of(expected) == () and shape_of(got):
        advice = f"Nothing reduces these entries to one number, as a sum or a mean would. {advice}"
    elif shape_of(got) == () and as_numbers(got) is not None:
        advice = f"A sum, a mean, a dot product or an index has left only one number. {advice}"
    return Finding("wrong_shape", seen, advice, trial)


def described(value: Any) -> str:
    shape = shape_of(value)
    if shape is None:
        return f"has {len(value)} parts of unequal sizes"
    if shape:
        return f"has shape {shape}"
    return "is a single number" if as_numbers(value) is not None else f"is {value!r:.40}"
