"""Call a function on one case, and record everything that it did."""

import contextlib
import copy
import inspect
import io
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from mlnotes.checking.exercise import Case, Exercise, Function
from mlnotes.checking.values import NOISE, plain, same


@dataclass
class Outcome:
    """What one call did."""

    value: Any = None  # as plain data
    error: BaseException | None = None
    changed: list[str] = field(default_factory=list)  # arguments that the call altered
    printed: str = ""
    called_reference: bool = False  # or another of the `forbidden` functions
    seconds: float = 0.0  # of processor time


class Printout(io.StringIO):
    """Keeps the start of what is printed, so that an endless loop cannot fill the memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, 2000 - self.tell())])
        return len(text)


@contextlib.contextmanager
def quietly() -> Iterator[Printout]:
    """Catch prints and warnings, which nbgrader would take for a failure."""
    printout = Printout()
    with (
        contextlib.redirect_stdout(printout),
        contextlib.redirect_stderr(printout),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield printout


def run(
    exercise: Exercise, function: Function, case: Case, forbidden: Sequence[Function] = ()
) -> Outcome:
    """The outcome of calling the function on a copy of the case's arguments."""
    outcome = Outcome()
    arguments = {name: copy.deepcopy(case[name]) for name in exercise.parameters}
    start = time.process_time()
    with quietly() as printout, watching_calls(forbidden, outcome):
        try:
            outcome.value = plain(function(*arguments.values()))
        except BaseException as error:  # an interrupt or an exit too: each gets its explanation
            outcome.error = error
    outcome.printed, outcome.seconds = printout.getvalue(), time.process_time() - start
    outcome.changed = [name for name, now in arguments.items() if altered(now, case[name])]
    return outcome


def altered(now: Any, before: Any) -> bool:
    """Whether an argument has changed. Adding a number and taking it off again does not count."""
    if not isinstance(before, np.ndarray | list | dict | set):
        return False
    if isinstance(before, np.ndarray) and before.dtype.kind != "O" and np.array_equal(now, before):
        return False
    now, before = plain(now), plain(before)
    return now != before and not same(now, before, 1e-12, floor=NOISE)


@contextlib.contextmanager
def watching_calls(forbidden: Sequence[Function], outcome: Outcome) -> Iterator[None]:
    """Note any call of the forbidden functions, under whatever name or wrapper it is made."""
    codes = [inspect.unwrap(function).__code__ for function in forbidden]
    places = {(code.co_filename, code.co_firstlineno, code.co_name) for code in codes}

    def notice(frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            code = frame.f_code
            place = code.co_filename, code.co_firstlineno, code.co_name
            outcome.called_reference |= place in places

    before = sys.getprofile()
    watch = bool(places) and (before is None or inspect.isfunction(before))  # not under cProfile
    if watch:
        sys.setprofile(notice)
    try:
        yield
    finally:
        if watch:
            sys.setprofile(before)
