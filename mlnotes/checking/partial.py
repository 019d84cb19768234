"""Diagnoses of an answer that handles only part of its input, found by varying that input."""

from collections.abc import Sequence

import numpy as np

from mlnotes.checking.attempt import Attempt, Finding, agree
from mlnotes.checking.exercise import Case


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
        "Make it work for any number: look for a fixed index, size or slice, such as [0] and [1].",
    )


def ignores_rows(attempt: Attempt) -> Finding | None:
    """Some rows, which do matter, can be replaced without changing the answer's result."""
    exercise, table = attempt.exercise, table_of(attempt)
    if table is None or exercise.judge:
        return None
    verdicts = set()
    for trial in [t for t in attempt.trials if 4 <= len(t.problem.case[table]) <= 30][-2:]:
        case, m = trial.problem.case, len(trial.problem.case[table])
        used = []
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
        verdicts.add(patterns.index(used) if used in patterns else None)
    if len(verdicts) != 1 or (pattern := verdicts.pop()) is None:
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
            "inside the loop, and start the total outside it.",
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
        "So the work on each example is sound. Look at how and when the examples are combined.",
    )
