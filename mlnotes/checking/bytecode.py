"""What an answer reads and calls, found in its compiled code: its source may not be at hand."""

import dis
import functools
import inspect
import itertools
import linecache
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from mlnotes.checking.attempt import Attempt, Finding
from mlnotes.checking.exercise import Function

GAP = "___"  # what a hint's skeleton leaves to the learner
LOADS = ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD")  # not locals: a variable may be named ___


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
    """The answer's own function, then the notebook's functions that it uses, directly or not."""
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
    loaded = {s.argval for s in instructions(code) if s.opname.startswith(("LOAD", "RETURN"))}
    return (
        set(code.co_names) <= {"NotImplementedError"}
        and code.co_nlocals == len(inspect.signature(function).parameters)
        and not code.co_freevars
        and not any(
            "LOAD_FAST" in step.opname or "JUMP" in step.opname for step in instructions(code)
        )
        and ("NotImplementedError" in code.co_names or loaded <= {None, ...})
    )


def gap_left(answer: Function) -> Finding | None:
    """A hint's ___ that was never filled in.

    It is found in the code, not by a run: IPython keeps an earlier output under that name, so an
    answer that reads it may do anything.
    """
    gaps = dict.fromkeys(
        (function.__code__, step.positions.lineno or 0)
        for function in functions_reached(answer)
        for step in instructions(function.__code__)
        if step.argval == GAP and step.opname in LOADS and step.positions
    )
    if not gaps:
        return None
    lines = [quote_line(code, number) for code, number in gaps]
    advice = f"Each {GAP} marks a gap. Put your own code there, run that cell, then run this one."
    return Finding(
        "gap_left", f"a {GAP} from the hint is still there.", "\n".join([*lines, advice])
    )


def quote_line(code: CodeType, number: int) -> str:
    """Where a line is and, if its source can be had, what it says."""
    line = linecache.getline(code.co_filename, number).strip()
    return f"Line {number}, in {code.co_name}{':  ' + line if line else ''}"


def names_loaded(attempt: Attempt) -> set[Any]:
    """Every name that the answer's own code loads: variables, attributes and arguments."""
    function = function_of(attempt.answer)
    names: set[Any] = set()
    for step in instructions(function.__code__) if function else ():
        if "LOAD" in step.opname and "CONST" not in step.opname:
            names.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return names
