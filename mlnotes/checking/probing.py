"""Diagnoses of an answer that handles only part of its input, found by varying that input."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlnotes.checking.attempt import Attempt, Finding, agree, parts
from mlnotes.checking.exercise import Case
from mlnotes.checking.values import as_numbers, close, shape_of


def table_of(attempt: Attempt) -> str | None:
    """The name of the first argument that is an array: its rows are the examples."""
    cases = [trial.problem.case for trial in attempt.trials]
    for name in attempt.exercise.parameters:
        if all(isinstance(case[name], np.ndarray) and case[name].ndim for case in cases):
            return name
    return None


def with_rows(attempt: Attempt, table: str, case: Case, rows: Sequence[int]) -> Case:
    """The case with these rows of the table, and of each array that always matches its length."""
    cases = [trial.problem.case for trial in attempt.trials]
    aligned = [
        name
        for name in attempt.exercise.parameters
        if all(
            isinstance(c[name], np.ndarray) and c[name].shape[:1] == c[table].shape[:1]
            for c in cases
        )
    ]
    return case | {name: case[name][list(rows)] for name in aligned}


def two_parameters_only(attempt: Attempt) -> Finding | None:
    """Right on every table that is as narrow as the first, and wrong on every wider one."""
    table = table_of(attempt)
    if table is None or any(trial.problem.case[table].ndim != 2 for trial in attempt.trials):
        return None
    widths = [(trial.problem.case[table].shape[1], trial.right) for trial in attempt.trials]
    right = [width for width, solved in widths if solved]
    if len(right) < 2 or len(set(right)) > 1 or right[0] > 2:
        return None
    if any(width <= right[0] for width, solved in widths if not solved):
        return None
    columns = "one column" if right[0] == 1 else "two columns"
    return Finding(
        "two_parameters_only",
        f"it is right when {table} has {columns}, and wrong when it has more.",
        "Look at what more columns change: a fixed index or size such as [0] and [1], the axis of "
        "a sum, or a line that belongs inside the loop over the columns.",
    )


def ignores_rows(attempt: Attempt) -> Finding | None:
    """The answer leaves out rows: replacing one changes the reference's result alone."""
    exercise, table = attempt.exercise, table_of(attempt)
    if table is None or exercise.judge:
        return None
    patterns_seen, per_row = set(), False
    for trial in [t for t in attempt.trials if 4 <= len(t.problem.case[table]) <= 30][-2:]:
        case, m = trial.problem.case, len(trial.problem.case[table])
        used, per_row = [], (shape_of(trial.problem.expected) or ())[:1] == (m,)
        for row in range(m):
            other = with_rows(
                attempt, table, case, [(i + 1) % m if i == row else i for i in range(m)]
            )
            reference, outcome = attempt.probe(other, exercise.reference), attempt.probe(other)
            if reference.error or outcome.error or trial.outcome.error:
                return None
            if agree(exercise, reference.value, trial.problem.expected):
                return None  # this row does not matter, so nothing can be learnt from it
            if outcome.value != trial.outcome.value:
                used.append(row)
        patterns = [[0], [m - 1], list(range(1, m)), list(range(m - 1))]
        patterns_seen.add(patterns.index(used) if used in patterns else None)
    if len(patterns_seen) != 1 or (pattern := patterns_seen.pop()) is None:
        return None
    return [
        Finding(
            "first_example_only",
            f"only the first row of {table} counts.",
            "Is the return inside the loop? Move it out, so that the loop can finish.",
        ),
        Finding(
            "last_example_only",
            f"only the last row of {table} counts.",
            "Each pass of the loop overwrites the one before. Add with +=, "
            "inside the loop, and start the total outside it."
            if not per_row
            else "Each pass overwrites the rows before. Do they all share one list or array?",
        ),
        Finding(
            "skips_first_example",
            f"the first row of {table} is left out.",
            "Python counts from 0, even where the formula counts from 1.",
        ),
        Finding(
            "skips_last_example",
            f"the last row of {table} is left out.",
            "range(m) already stops at m − 1: do not take one off.",
        ),
    ][pattern]


def stops_early(attempt: Attempt) -> Finding | None:
    """An iteration that is right as far as it goes, and then has no entries, or only zeros."""
    exercise = attempt.exercise
    if exercise.steps is None:
        return None
    index, taken = exercise.results.index(exercise.steps), []
    for trial in attempt.wrong:
        both = (parts(exercise, v) for v in (trial.outcome.value, trial.problem.expected))
        got, expected = (as_numbers(value[index]) if value else None for value in both)
        if got is None or expected is None or not got.ndim == expected.ndim == 1:
            return None
        got = np.trim_zeros(got, "b")
        if len(got) >= len(expected) or not close(got, expected[: len(got)], exercise.tolerance):
            return None
        taken.append(f"{len(got)} of the {len(expected)} steps")
    # A test of convergence lets some cases run to their end. A loop that is too short does not.
    if len(attempt.wrong) > len(attempt.trials) - 2:
        return None
    return Finding(
        "stops_early",
        f"it stops early, with {taken[0]} recorded.",
        "Take and record every step, even once little changes: no break, and no test of "
        "convergence.",
    )


def variations(value: Any) -> list[Any]:
    """Other values of the same kind as an argument."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return [1.7 * value + 0.3, -value]
    if isinstance(value, float):
        return [value / 2, 3 * value + 1]
    return [value + 1, 2 * value + 3] if type(value) is int else []


def unused_argument(attempt: Attempt) -> Finding | None:
    """The answer ignores an argument: changing it moves the reference's result alone."""
    exercise = attempt.exercise
    for name in exercise.parameters:
        varied = [
            (trial, trial.problem.case | {name: value})
            for trial in attempt.trials
            for value in variations(trial.problem.case[name])
        ]
        if any(attempt.probe(case).value != trial.outcome.value for trial, case in varied):
            continue
        for trial, case in varied:
            reference = attempt.probe(case, exercise.reference)
            if not (reference.error or agree(exercise, reference.value, trial.problem.expected)):
                return Finding(
                    "unused_argument",
                    f"the value of its argument {name} makes no difference to it.",
                    f"The result depends on {name}. Look for a missing term, for a fixed value or "
                    f"a notebook variable in its place, or for a line that overwrites {name}.",
                )
    return None


def right_in_part(attempt: Attempt) -> Finding | None:
    """No cause, but a simpler input on which the answer is right, which narrows the search."""
    return one_example_only(attempt) or right_at_zero(attempt)


def right_at_zero(attempt: Attempt) -> Finding | None:
    """Right on every case once a setting, such as a penalty's strength, is switched off."""
    exercise = attempt.exercise

    def right(case: Case) -> bool:
        reference, outcome = attempt.probe(case, exercise.reference), attempt.probe(case)
        failed = reference.error or outcome.error
        return not failed and agree(exercise, outcome.value, reference.value)

    cases = [trial.problem.case for trial in attempt.trials]
    for name in () if exercise.judge else exercise.parameters:
        if all(isinstance(case[name], float) and right(case | {name: 0.0}) for case in cases):
            return Finding(
                "wrong_term",
                f"it is right when {name} is 0, and wrong here.",
                f"Compare the part that involves {name} with the formula, piece by piece.",
            )
    return None


def one_example_only(attempt: Attempt) -> Finding | None:
    """Right on each single row of a case, and wrong on the rows together."""
    exercise, table = attempt.exercise, table_of(attempt)
    if table is None or exercise.judge or len(attempt.wrong[-1].problem.case[table]) < 3:
        return None
    case, results = attempt.wrong[-1].problem.case, []
    for row in range(min(8, len(case[table]))):
        single = with_rows(attempt, table, case, [row])
        reference, outcome = attempt.probe(single, exercise.reference), attempt.probe(single)
        if reference.error or outcome.error or not agree(exercise, outcome.value, reference.value):
            return None
        results.append(repr(reference.value))
    if len(set(results)) < 3:  # a result that hardly varies could agree by luck
        return None
    return Finding(
        "one_example_only",
        f"it is right when {table} has one row, and wrong when it has several.",
        "Look at what more rows change: how they are counted, paired, added up or stored.",
    )
