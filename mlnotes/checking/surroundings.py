"""Diagnoses from the answer's code and the notebook around it. Each is proved by a trial repair."""

import contextlib
import dis
import functools
import inspect
import itertools
import linecache
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from mlnotes.checking.attempt import Attempt, Finding, Problem, agree, parts
from mlnotes.checking.exercise import Exercise, Function

Source = Callable[[Problem], Any]  # where a value should have come from
GAP = "___"  # what a hint's skeleton leaves to the learner
READS = ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD")  # so a local variable may still be called that


def function_of(answer: Function) -> FunctionType | None:
    """The plain function inside a wrapper, a partial, a method or a callable object."""
    inner: Any = inspect.unwrap(answer)
    if isinstance(inner, functools.partial):
        return function_of(inner.func)
    for candidate in (inner, getattr(inner, "__func__", None), type(inner).__call__):
        if isinstance(candidate, FunctionType):
            return candidate
    return None


@functools.lru_cache(maxsize=256)
def instructions(code: CodeType) -> tuple[dis.Instruction, ...]:
    """The instructions of a function, and of the functions and comprehensions inside it."""
    inner = (instructions(each) for each in code.co_consts if isinstance(each, CodeType))
    return tuple(itertools.chain(dis.get_instructions(code), *inner))


def functions_reached(answer: Function) -> list[FunctionType]:
    """The answer's own function, then the notebook's functions that it uses, at any remove."""
    own = function_of(answer)
    reached: list[FunctionType] = [] if own is None else [own]
    for function in reached:  # grows as helpers are found
        namespace = function.__globals__
        for helper in map(namespace.get, global_names(function)):
            if not isinstance(helper, FunctionType) or helper in reached:
                continue
            if helper.__globals__ is namespace:
                reached.append(helper)
    return reached


def global_names(function: FunctionType) -> list[str]:
    return [step.argval for step in instructions(function.__code__) if step.opname == "LOAD_GLOBAL"]


def globals_read(answer: Function) -> tuple[dict[str, Any], list[str]]:
    """The notebook's namespace, and the names in it that the answer or its helpers read."""
    functions = functions_reached(answer)
    namespace = functions[0].__globals__ if functions else {}
    names = dict.fromkeys(name for function in functions for name in global_names(function))
    return namespace, [name for name in names if name in namespace]


def variables_read(answer: Function) -> list[str]:
    """The notebook's numbers and arrays that the answer reads."""
    namespace, names = globals_read(answer)
    data = np.ndarray | np.generic | int | float | list | tuple
    return [name for name in names if isinstance(namespace[name], data)]


def is_blank(answer: Function) -> bool:
    """Whether the function's body is a placeholder and nothing more."""
    function = function_of(answer)
    if function is None:
        return False
    code = function.__code__
    idle = {None, function.__doc__ and code.co_consts[0], ...}
    return (
        set(code.co_names) <= {"NotImplementedError"}
        and code.co_nlocals == len(inspect.signature(function).parameters)
        and not code.co_freevars
        and not any(
            "LOAD_FAST" in step.opname or "JUMP" in step.opname for step in instructions(code)
        )
        and ("NotImplementedError" in code.co_names or set(code.co_consts) <= idle)
    )


def gap_left(answer: Function) -> Finding | None:
    """A hint's ___ that was never filled in.

    It is found in the code, not by a run: IPython keeps an earlier output under that name, so an
    answer that reads it may do anything.
    """
    places = dict.fromkeys(
        (function.__code__, step.positions.lineno or 0)
        for function in functions_reached(answer)
        for step in instructions(function.__code__)
        if step.argval == GAP and step.opname in READS and step.positions
    )
    if not places:
        return None
    lines = [quoted(code, number) for code, number in places]
    advice = f"Each {GAP} marks a gap. Put your own code there, run that cell, then run this one."
    return Finding(
        "gap_left", f"a {GAP} from the hint is still there.", "\n".join([*lines, advice])
    )


def quoted(code: CodeType, number: int) -> str:
    """Where a line is and, if its source can be had, what it says."""
    line = linecache.getline(code.co_filename, number).strip()
    return f"Line {number}, in {code.co_name}{':  ' + line if line else ''}"


@contextlib.contextmanager
def replaced(namespace: dict[str, Any], values: dict[str, Any]) -> Iterator[None]:
    before = {name: namespace[name] for name in values}
    namespace.update(values)
    try:
        yield
    finally:
        namespace.update(before)


def repaired_by(attempt: Attempt, namespace: dict[str, Any], repair: dict[str, Source]) -> bool:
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
    # With none of them wrong, the trouble may be a right one that returns a list for an array.
    faulty = [other for other in called if Attempt(other, namespace[other.name]).wrong] or called
    repair = {other.name: constant(other.reference) for other in faulty}
    if faulty and repaired_by(attempt, namespace, repair):
        return [(other, namespace[other.name]) for other in faulty]
    return []


def constant(value: Any) -> Source:
    return lambda _: value


def sources(attempt: Attempt) -> dict[str, Source]:
    """What a notebook variable may have stood in for, by the words that describe it."""
    exercise, first = attempt.exercise, attempt.trials[0].problem.case

    def argument(name: str, problem: Problem) -> Any:
        value = problem.case[name]
        return value.copy() if isinstance(value, np.ndarray) else value

    def size(name: str, axis: int, problem: Problem) -> int:
        return np.shape(problem.case[name])[axis]

    def result(index: int, problem: Problem) -> Any:
        return np.array((parts(exercise, problem.expected) or [])[index], dtype=None)

    found: dict[str, Source] = {}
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
    options = sources(attempt) if names else {}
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


def names_loaded(attempt: Attempt) -> set[Any]:
    """Every name that the answer's own code loads: variables, attributes and arguments."""
    function = function_of(attempt.answer)
    names: set[Any] = set()
    for step in instructions(function.__code__) if function else ():
        if "LOAD" in step.opname and "CONST" not in step.opname:
            names.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return names
