"""Diagnoses of an answer that is spoilt by the notebook's other names, or by state that it keeps.

A name is blamed only if the answer passes while that name is rebound to what it should have been.
"""

import contextlib
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mlnotes.checking.attempt import Attempt, Finding, Problem, agree, parts
from mlnotes.checking.bytecode import function_of, globals_read, names_loaded, variables_read
from mlnotes.checking.exercise import Exercise, Function

Replacement = Callable[[Problem], Any]  # the value that a global name should have, on each case


@contextlib.contextmanager
def replaced(namespace: dict[str, Any], values: dict[str, Any]) -> Iterator[None]:
    """Give the names these values for the length of a `with` block."""
    before = {name: namespace[name] for name in values}
    namespace.update(values)
    try:
        yield
    finally:
        namespace.update(before)


def repaired_by(
    attempt: Attempt, namespace: dict[str, Any], repair: dict[str, Replacement]
) -> bool:
    """Whether the answer solves every problem once these names have these values."""
    for trial in attempt.wrong[:1] + attempt.trials:
        values = {name: source(trial.problem) for name, source in repair.items()}
        with replaced(namespace, values):
            if not attempt.solves(trial.problem):
                return False
    return True


def faulty_helpers(attempt: Attempt) -> list[tuple[Exercise, Function]]:
    """The lesson's other answers that this one calls, if they are all that is wrong with it."""
    namespace, names = globals_read(attempt.answer)
    siblings = attempt.exercise.siblings
    called = [siblings[name] for name in names if name in siblings and callable(namespace[name])]
    # If all of them pass, suspect them all: one may return a list where an array is needed.
    faulty = [other for other in called if Attempt(other, namespace[other.name]).wrong] or called
    repair = {other.name: constant(other.reference) for other in faulty}
    if faulty and repaired_by(attempt, namespace, repair):
        return [(other, namespace[other.name]) for other in faulty]
    return []


def constant(value: Any) -> Replacement:
    return lambda _: value


def replacements(attempt: Attempt) -> dict[str, Replacement]:
    """What the learner may have meant by a notebook variable, under a description of each."""
    exercise, first = attempt.exercise, attempt.trials[0].problem.case

    def argument(name: str, problem: Problem) -> Any:
        value = problem.case[name]
        return value.copy() if isinstance(value, np.ndarray) else value

    def size(name: str, axis: int, problem: Problem) -> int:
        return np.shape(problem.case[name])[axis]

    def result(index: int, problem: Problem) -> Any:
        return np.array((parts(exercise, problem.expected) or [])[index], dtype=None)

    found: dict[str, Replacement] = {}
    own = inspect.signature(function_of(attempt.answer) or exercise.reference).parameters
    renamed = len(own) == len(exercise.parameters) and "self" not in own
    for name, called in zip(exercise.parameters, own if renamed else exercise.parameters):
        found[f"the argument {called}"] = functools.partial(argument, name)
    for name in exercise.parameters:
        if isinstance(first[name], np.ndarray):
            found[f"len({name})"] = functools.partial(size, name, 0)
            if first[name].ndim > 1:
                found[f"{name}.shape[-1]"] = functools.partial(size, name, -1)
    for index, name in enumerate(exercise.results):
        rectangular = all(isinstance(t.problem.result, tuple) for t in attempt.trials)
        if rectangular and not isinstance(attempt.trials[0].problem.result[index], list):
            found[f"a {name} worked out from the arguments"] = functools.partial(result, index)
    return found


def reads_global(attempt: Attempt) -> Finding | None:
    """The answer is right but for notebook variables that it reads in place of its arguments."""
    namespace, names = globals_read(attempt.answer)[0], variables_read(attempt.answer)[:4]
    options = replacements(attempt) if names else {}
    repairs = (
        dict(zip(chosen, meanings))
        for count in range(1, len(names) + 1)
        for chosen in itertools.combinations(names, count)
        for meanings in itertools.product(options, repeat=count)
    )
    for repair in itertools.islice(repairs, 1500):
        if repaired_by(attempt, namespace, {name: options[to] for name, to in repair.items()}):
            swaps = " and ".join(f"{to} in place of {name}" for name, to in repair.items())
            return Finding(
                "reads_global",
                f"it reads {' and '.join(repair)} from elsewhere in the notebook.",
                f"That ties it to one set of data. Use {swaps}, and it is right.",
            )
    return None


def keeps_state(attempt: Attempt) -> Finding | None:
    """The same call gives two results."""
    if attempt.exercise.judge:
        return None
    trial = attempt.trials[0]
    again = attempt.probe(trial.problem.case)
    if trial.outcome.error or agree(attempt.exercise, again.value, trial.outcome.value):
        return None
    names = names_loaded(attempt)
    if "random" in names or "default_rng" in names:
        cause = "It draws random numbers, but the result should follow from the arguments alone."
    elif "empty" in names or "empty_like" in names:
        cause = "np.empty holds leftover numbers until every entry has been filled in."
    else:
        cause = (
            "It keeps something between calls, such as a list or a total made outside the "
            "function or as a default argument. Make it afresh inside."
        )
    return Finding("keeps_state", "the same arguments gave two different results.", cause)
