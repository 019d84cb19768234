"""The grader's secret cases. They ask only whether an answer works its results out.

The visible cases have already decided that the answer is right. No result of theirs is right on any
secret case, so a table of them scores nothing. An answer passes as soon as it has scored more than
a guess could. A miss, whether a slip on an edge or an exception, only leads on to the next case.
"""

import contextlib
import functools
import itertools
import signal
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlnotes.checking.attempt import Attempt, Problem, Trial, is_right, pose, problems
from mlnotes.checking.exercise import Case, Exercise
from mlnotes.checking.running import run
from mlnotes.checking.values import entries, plain

CASES = 100
ALIKE = 12  # cases with one result, at most: all that a constant can score
MOST_NEEDED = 0.3  # of the cases, however easy their results are to guess
SLACK = 5  # times the usual tolerance, for an answer that was only just within it
ENDLESS = 0.5  # seconds of processor time for one case
PATIENCE = 5  # times its slowest visible case, on top of that


@dataclass(frozen=True)
class Secret:
    """An exercise's secret cases, and how many of them an answer must get right."""

    problems: tuple[Problem, ...]
    needed: int  # of an answer that misses none
    luck: float  # what each miss adds to that, as more tries give a guess more chances

    def satisfied(self, hits: int, misses: int) -> bool:
        most = int(MOST_NEEDED * len(self.problems))
        return hits >= min(self.needed + int(self.luck * misses), most)


@functools.lru_cache(maxsize=256)
def secret(exercise: Exercise, seed: int) -> Secret:
    rng, cases = np.random.default_rng([1, seed]), exercise.secret_cases or exercise.cases
    stored = [problem.expected for problem in problems(exercise)]
    chosen, easy, seen = list[Problem](), 0, Counter[tuple[Any, ...]]()
    for problem in (pose(exercise, case) for _ in range(5 * CASES) for case in cases(rng)):
        result = roughly(problem.expected)
        if seen[result] < ALIKE and not any(is_right(exercise, problem, a, SLACK) for a in stored):
            chosen.append(problem)
            easy += result in seen or picked(result, problem.case)  # to guess
            seen[result] += 1
        if len(chosen) == CASES:
            break
    if all(len(result) >= 100 for result in seen):  # nobody guesses so many entries even once
        return Secret(tuple(chosen), needed=1 + easy, luck=0)
    return Secret(tuple(chosen), needed=3 + easy, luck=0.1)


def roughly(value: Any) -> tuple[Any, ...]:
    """The entries to three places, whatever their last digits, which vary between processes."""
    return tuple(round(round(a, 8), 3) if type(a) is float else a for a in entries(value))


def picked(result: tuple[Any, ...], case: Case) -> bool:
    """Whether the result is just a few of the arguments' own entries."""
    return len(result) <= 3 and set(result) <= set(roughly(plain(case)))


def trials(attempt: Attempt, seed: int) -> Iterator[Trial]:
    """The answer's runs on the secret cases, until enough are right or one is interrupted."""
    exercise, answer = attempt.exercise, attempt.answer
    if hasattr(signal, "setitimer"):
        slowest = max(trial.outcome.seconds for trial in attempt.trials)
        answer = cut_short(ENDLESS + PATIENCE * slowest)(answer)
    posed, hits = secret(exercise, seed), 0
    for tried, problem in enumerate(posed.problems):
        if posed.satisfied(hits, tried - hits):
            return
        outcome = run(exercise, answer, problem.case, attempt.forbidden)
        own = outcome.error is None and not outcome.borrowed
        right = own and is_right(exercise, problem, outcome.value, SLACK)
        yield Trial(problem, outcome, right)
        if isinstance(outcome.error, KeyboardInterrupt):
            return
        hits += right


@contextlib.contextmanager
def cut_short(seconds: float) -> Iterator[None]:
    """Make an endless loop a miss like any other."""

    def stop(*_: object) -> None:
        raise RuntimeError("it ran far longer than on the visible cases")

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def enough(exercise: Exercise, seed: int, results: Iterable[Any]) -> bool:
    """Whether enough of these results, one for each secret case in turn, are right."""
    posed = secret(exercise, seed)
    right = (is_right(exercise, *pair, SLACK) for pair in zip(posed.problems, results))
    scores = enumerate(itertools.accumulate(right, initial=0))
    return any(posed.satisfied(hits, tried - hits) for tried, hits in scores)
