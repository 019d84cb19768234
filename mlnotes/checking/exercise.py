"""What a lesson's author writes down about an exercise or a concept question."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

Case: TypeAlias = dict[str, Any]  # arguments by name; any other key is for `Exercise.judge`
Function: TypeAlias = Callable[..., Any]


@dataclass(frozen=True)
class Mistake:
    """A small wrong implementation, and the advice for an answer that behaves like it.

    With several results, the function may give `...` for one that could be anything.
    """

    name: str
    advice: str
    function: Function


@dataclass(frozen=True)
class Extreme:
    """An input on which a right answer may break down. It earns a remark, never a failure."""

    case: Case
    remark: str


@dataclass(frozen=True)
class Curve:
    """How to draw a result: `points(case, result)` gives its x and y values."""

    x_label: str
    y_label: str
    points: Callable[[Case, Any], tuple[Any, Any]]


@dataclass(eq=False)
class Exercise:
    """A function for the learner to write. It takes its name and arguments from the reference."""

    reference: Function
    _: KW_ONLY
    cases: Callable[[np.random.Generator], Iterable[Case]]  # the first is small, to do by hand
    secret_cases: Callable[[np.random.Generator], Iterable[Case]] | None = None  # default: `cases`
    hints: tuple[str, str, str]  # a nudge, the formula with its shapes, a skeleton with gaps
    mistakes: Sequence[Mistake]
    also_right: Function  # a right answer, written differently from the lesson's solution
    results: tuple[str, ...] = ("result",)  # a name for each thing returned
    steps: str | None = None  # the result that has one entry for each step of an iteration
    curve: Curve | None = None
    extremes: Sequence[Extreme] = ()
    tolerance: float = 1e-5
    # Where many results are right: given a case and a result, it says what is wrong, or None.
    judge: Callable[[Case, Any], str | None] | None = None
    # For the mutation tests: each change to the solution that leaves it right, with the reason.
    equivalent: Mapping[str, str] = field(default_factory=dict)
    # The lesson's other exercises, by name. An answer may call the learner's answers to those.
    siblings: Mapping[str, "Exercise"] = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        return self.reference.__name__

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.reference).parameters)


@dataclass(frozen=True, eq=False)
class Quiz:
    """A concept question: the right letter, and an explanation for every option."""

    name: str
    _: KW_ONLY
    right: str
    options: Mapping[str, str]
    hints: Sequence[str]
