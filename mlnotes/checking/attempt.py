"""An answer's trials: each case, what was expected, and what the answer did."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlnotes.checking.exercise import Case, Exercise, Function
from mlnotes.checking.running import Outcome, run
from mlnotes.checking.values import ROUNDING, as_numbers, like, plain, same, shape_of

VISIBLE_SEED = 0  # a learner sees the same cases on every run


@dataclass(frozen=True, eq=False)
class Problem:
    """One case, and the reference's result for it."""

    case: Case
    result: Any  # as the reference returned it
    expected: Any  # as plain data


@dataclass(frozen=True)
class Trial:
    """An answer's run on one problem."""

    problem: Problem
    outcome: Outcome
    right: bool  # whether the result is right, even if the call changed an argument


@dataclass(frozen=True)
class Finding:
    """A diagnosis: its short name, what was seen, and what to do about it."""

    name: str | None
    seen: str
    advice: str = ""
    trial: Trial | None = None  # the case that shows it, if not the first wrong one


@functools.lru_cache(maxsize=1024)
def problems(exercise: Exercise) -> tuple[Problem, ...]:
    """The cases that the learner sees. They alone decide whether an answer is right."""
    cases = exercise.cases(np.random.default_rng(VISIBLE_SEED))
    return tuple(pose(exercise, case) for case in cases)


def pose(exercise: Exercise, case: Case) -> Problem:
    """The case, together with what the reference returns for it."""
    result = exercise.reference(*(case[name] for name in exercise.parameters))
    return Problem(case, result, plain(result))


def parts(exercise: Exercise, value: Any) -> list[Any] | None:
    """The value split into the exercise's results, or None if there are too many or too few."""
    if len(exercise.results) == 1:
        return [value]
    return value if isinstance(value, list) and len(value) == len(exercise.results) else None


def agree(
    exercise: Exercise, got: Any, expected: Any, squeeze: bool = False, slack: float = 1
) -> bool:
    """Whether two plain values agree, result by result. `slack` multiplies the tolerance."""
    found, wanted = parts(exercise, got), parts(exercise, expected)
    if found is None or wanted is None:
        found, wanted = [got], [expected]
    tolerance, floor = slack * exercise.tolerance, slack * ROUNDING
    return all(same(a, b, tolerance, squeeze, floor) for a, b in zip(found, wanted))


def well_formed(exercise: Exercise, got: Any, expected: Any) -> bool:
    """Whether each result has the expected shape, and finite numbers where numbers belong."""
    found, wanted = parts(exercise, got), parts(exercise, expected)
    if found is None or wanted is None:
        return False
    for a, b in zip(found, wanted):
        numbers = as_numbers(a)
        finite = numbers is not None and np.isfinite(numbers).all()
        if a is None or shape_of(a) != shape_of(b) or not (finite or as_numbers(b) is None):
            return False
    return True


def is_right(exercise: Exercise, problem: Problem, got: Any, slack: float = 1) -> bool:
    """Whether `got` is the expected result, or one that the exercise's own judge accepts."""
    if exercise.judge is None:
        return agree(exercise, got, problem.expected, slack=slack)
    formed = well_formed(exercise, got, problem.expected)
    return formed and exercise.judge(problem.case, like(got, problem.result)) is None


class Attempt:
    """An answer, run on every problem of an exercise. It must not call the `forbidden` ones."""

    def __init__(
        self, exercise: Exercise, answer: Function, forbidden: Sequence[Function] = ()
    ) -> None:
        self.exercise, self.answer, self.forbidden = exercise, answer, forbidden
        self.trials: list[Trial] = []
        for problem in problems(exercise):
            self.trials.append(self.trial(problem, forbidden))
            if isinstance(self.trials[-1].outcome.error, KeyboardInterrupt):
                break
        self.wrong = [trial for trial in self.trials if not trial.right]

    def trial(self, problem: Problem, forbidden: Sequence[Function] = ()) -> Trial:
        outcome = run(self.exercise, self.answer, problem.case, forbidden)
        right = outcome.error is None and is_right(self.exercise, problem, outcome.value)
        return Trial(problem, outcome, right)

    def probe(self, case: Case, function: Function | None = None) -> Outcome:
        """Run the answer, or `function`, on an extra case. An interrupt ends the diagnosis."""
        outcome = run(self.exercise, function or self.answer, case)
        if isinstance(outcome.error, KeyboardInterrupt):
            raise outcome.error
        return outcome

    def solves(self, problem: Problem) -> bool:
        outcome = self.probe(problem.case)
        return outcome.error is None and is_right(self.exercise, problem, outcome.value)
