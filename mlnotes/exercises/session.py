"""What a learner calls: `check`, `hint` and `yours`."""

import inspect
import textwrap
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from mlnotes.checking import CheckFailed, Exercise, Quiz, Verdict, examine
from mlnotes.checking.attempt import problems
from mlnotes.checking.display import congratulate, illustrate, in_notebook, say
from mlnotes.checking.exercise import Function
from mlnotes.checking.report import paragraph
from mlnotes.checking.running import Printout
from mlnotes.checking.values import like
from mlnotes.exercises import find

latest: dict[str, tuple[Verdict, float]] = {}  # what each check said in this notebook, and when
_passed: dict[str, Function] = {}
_hints_given: Counter[str] = Counter()
_DISCARDED = Printout()


def check(name: str, answer: Any) -> None:
    """Confirm that the answer is right, or raise CheckFailed with the reason that it is not."""
    exercise = _find_by_name(name)
    verdict = examine_and_record(exercise, answer)
    is_another_function = getattr(answer, "__name__", name) != name
    if in_notebook() and not is_another_function:
        latest[name] = verdict, time.time()
    if not verdict.passed:
        illustrate(exercise, verdict)
        raise CheckFailed(verdict.text, verdict.mistake)
    congratulate(verdict.text)


def examine_and_record(exercise: Exercise | Quiz, answer: Any, seed: int | None = None) -> Verdict:
    """The verdict on an answer. One that passes is what `yours` gives from now on."""
    _passed.pop(exercise.name, None)
    verdict = examine(exercise, answer, seed)
    if verdict.passed:
        _passed[exercise.name] = answer
    return verdict


def hint(name: str) -> None:
    """Show the next hint, above the earlier ones: a nudge, the formula, a skeleton with gaps."""
    hints = _find_by_name(name).hints
    count = _hints_given[name] = min(_hints_given[name] + 1, len(hints))
    given = [
        f"Hint {number} of {len(hints)} for {name}\n{_indented(hints[number - 1])}"
        for number in range(count, 0, -1)
    ]
    more = ["  Run this again for the next hint."] if count < len(hints) else []
    say("\n\n".join([*given, *more]))


def _indented(text: str) -> str:
    """A hint with its prose wrapped, and its code left as it is."""
    return "\n".join(
        wrapped
        for line in textwrap.dedent(text).strip("\n").rstrip().splitlines()
        for wrapped in (paragraph(line) if line[:1].strip() else [f"  {line}".rstrip()])
    )


def _find_by_name(name: str) -> Exercise | Quiz:
    if not isinstance(name, str):
        example = getattr(name, "__name__", "compute_cost")
        raise TypeError(f'Give the name of the exercise first, in quotes: "{example}".')
    return find(name)


class WorkingFunction:
    """An exercise's function that is known to work: the learner's if it passed, or the course's.

    Either way it takes the reference's arguments and returns its types, with no debug prints.
    """

    def __init__(self, exercise: Exercise) -> None:
        self.__name__ = exercise.name
        self.is_yours = exercise.name in _passed
        self._function = _passed.get(exercise.name, exercise.reference)
        self._signature = inspect.signature(exercise.reference)
        self._template = problems(exercise)[0].result

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if not self.is_yours:
            return self._function(*args, **kwargs)
        if kwargs or len(args) != len(self._signature.parameters):
            arguments = self._signature.bind(*args, **kwargs)
            arguments.apply_defaults()
            args = arguments.args
        # A lesson may call this a million times, and `running.quietly` would be too slow.
        with redirect_stdout(_DISCARDED), redirect_stderr(_DISCARDED), np.errstate(all="ignore"):
            return like(self._function(*args), self._template)

    def __repr__(self) -> str:
        return f"your {self.__name__}" if self.is_yours else f"the course's {self.__name__}"


class Yours:
    """`yours.NAME` is your function once it has passed its check, and the course's until then."""

    def __getattr__(self, name: str) -> WorkingFunction:
        try:
            exercise = None if name.startswith("_") else find(name)
        except LookupError as error:
            raise AttributeError(str(error)) from None
        if not isinstance(exercise, Exercise):
            raise AttributeError(f"{name} is not a function that the course asks for.")
        return WorkingFunction(exercise)


yours = Yours()
