"""The grader's secret cases. They catch an answer that has memorised its results.

The visible cases have already decided that the answer is right. Each secret case has a result that
no visible case has, so a table of the visible results gets none of them right. An answer passes as
soon as it has got more of them right than guessing could. A miss does not fail it: the next case
is tried.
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
MOST_WITH_ONE_RESULT = 12  # so an answer that returns a constant gets no more cases right
MOST_NEEDED = 0.3  # the largest share of the cases that an answer may have to get right
SLACK = 5  # times the usual tolerance, for an answer that was only just within it
SECONDS_A_CASE = 0.5  # of processor time, after which the answer has missed that case
TIMES_SLOWEST = 5  # it also gets this many times the time of its slowest visible case


@dataclass(frozen=True)
class SecretCases:
    """An exercise's secret cases, and how many of them an answer must get right."""

    problems: tuple[Problem, ...]
    needed: int  # by an answer that misses none
    luck: float  # what each miss adds to that, as more tries give a guess more chances

    def satisfied(self, hits: int, misses: int) -> bool:
        most = int(MOST_NEEDED * len(self.problems))
        return hits >= min(self.needed + int(self.luck * misses), most)


@functools.lru_cache(maxsize=1024)
def secret(exercise: Exercise, seed: int) -> SecretCases:
    """Draw the cases. One more must be right for each of them whose result is easy to guess."""
    rng, cases = np.random.default_rng([1, seed]), exercise.secret_cases or exercise.cases
    stored = [problem.expected for problem in problems(exercise)]
    chosen, easy, seen = list[Problem](), 0, Counter[tuple[Any, ...]]()
    for problem in (pose(exercise, case) for _ in range(5 * CASES) for case in cases(rng)):
        result = roughly(problem.expected)
        if seen[result] < MOST_WITH_ONE_RESULT and not any(
            is_right(exercise, problem, a, SLACK) for a in stored
        ):
            chosen.append(problem)
            easy += result in seen or copied_from_arguments(result, problem.case)
            seen[result] += 1
        if len(chosen) == CASES:
            break
    if all(len(result) >= 100 for result in seen):  # a result so long is never guessed
        return SecretCases(tuple(chosen), needed=1 + easy, luck=0)
    return SecretCases(tuple(chosen), needed=3 + easy, luck=0.1)


def roughly(value: Any) -> tuple[Any, ...]:
    """The entries to three decimals. Rounding twice drops noise that varies between runs."""
    return tuple(round(round(a, 8), 3) if type(a) is float else a for a in entries(value))


def copied_from_arguments(result: tuple[Any, ...], case: Case) -> bool:
    """Whether the result is just a few of the arguments' own entries."""
    return len(result) <= 3 and set(result) <= set(roughly(plain(case)))


def trials(attempt: Attempt, seed: int) -> Iterator[Trial]:
    """The answer's runs on the secret cases, until enough are right or one is interrupted."""
    exercise, answer = attempt.exercise, attempt.answer
    if hasattr(signal, "setitimer"):
        slowest = max(trial.outcome.seconds for trial in attempt.trials)
        answer = time_limit(SECONDS_A_CASE + TIMES_SLOWEST * slowest)(answer)
    posed, hits = secret(exercise, seed), 0
    for tried, problem in enumerate(posed.problems):
        if posed.satisfied(hits, tried - hits):
            return
        outcome = run(exercise, answer, problem.case, attempt.forbidden)
        own = outcome.error is None and not outcome.called_reference
        right = own and is_right(exercise, problem, outcome.value, SLACK)
        yield Trial(problem, outcome, right)
        if isinstance(outcome.error, KeyboardInterrupt):
            return
        hits += right


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise an error in code that takes longer than this, so an endless loop is only a miss."""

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
