"""Diagnoses from `Exercise.mistakes`: name the one that the answer behaves like."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from mlnotes.arrays import Array
from mlnotes.checking import shapes
from mlnotes.checking.attempt import Attempt, Finding, Problem, Trial, agree, parts, well_formed
from mlnotes.checking.exercise import Exercise, Mistake
from mlnotes.checking.running import Outcome, run
from mlnotes.checking.values import as_numbers, shape_of


@functools.lru_cache(maxsize=2048)
def outcome_of(exercise: Exercise, mistake: Mistake, problem: Problem) -> Outcome:
    outcome = run(exercise, mistake.function, problem.case)
    if isinstance(outcome.error, KeyboardInterrupt):
        raise outcome.error
    return outcome


def error_signature(error: BaseException | None) -> tuple[type, set[str]]:
    """An error's type and the sizes that it mentions, in whatever order the operands came."""
    return type(error), set(re.findall(r"\d+", str(error)))


def matching(exercise: Exercise, trials: Sequence[Trial]) -> Iterator[Mistake]:
    """The mistakes that do what the answer does on all these trials, down to the same errors.

    Many slips end in one error message, so an answer that never returns a value matches nothing.
    """

    def alike(mistake: Mistake, trial: Trial) -> bool:
        yours, known = trial.outcome, outcome_of(exercise, mistake, trial.problem)
        if yours.error or known.error:
            return error_signature(yours.error) == error_signature(known.error)
        return agree(exercise, yours.value, known.value, squeeze=True)

    if any(trial.outcome.error is None for trial in trials):
        yield from (m for m in exercise.mistakes if all(alike(m, trial) for trial in trials))


def known_mistake(attempt: Attempt, observed: Finding) -> Finding | None:
    """The mistake that the answer behaves like, and any other fault that is just as certain."""
    exercise, matches = attempt.exercise, matching(attempt.exercise, attempt.trials)
    if (mistake := next(matches, None)) is None:
        return None
    trial = next(trial for trial in attempt.trials if trial.outcome.error is None)

    def results(known: Mistake) -> list[object]:
        return parts(exercise, outcome_of(exercise, known, trial.problem).value) or []

    advice, mine = [mistake.advice], results(mistake)
    if ... in mine:  # it says nothing about some results, and a second mistake may explain those
        rest = [part is not ... for part in mine]
        others = (m for m in matches if [part is ... for part in results(m)] == rest)
        advice += [f"Also: {other.advice}" for other in others][:1]
    if any(has_extra_axis(exercise, mistake, trial) for trial in attempt.trials):
        advice.append(f"Also: there is {shapes.EXTRA_AXIS}")
    return replace(observed, name=mistake.name, advice="\n".join(advice))


def has_extra_axis(exercise: Exercise, mistake: Mistake, trial: Trial) -> bool:
    """Whether a result has more axes than both the mistake's and the expected one."""
    known = outcome_of(exercise, mistake, trial.problem).value
    values = (
        parts(exercise, v) or [] for v in (trial.outcome.value, known, trial.problem.expected)
    )
    axes = ([len(shape_of(part) or ()) for part in row] for row in zip(*values))
    return any(yours > max(others) for yours, *others in axes)


def mistake_on_other_cases(attempt: Attempt) -> str:
    """If some cases give no usable result: advice on the one mistake that fits the others."""
    exercise = attempt.exercise
    formed = [
        trial
        for trial in attempt.trials
        if well_formed(exercise, trial.outcome.value, trial.problem.expected)
    ]
    if len(formed) == len(attempt.trials) or sum(not trial.right for trial in formed) < 2:
        return ""
    advice = {mistake.advice for mistake in matching(exercise, formed)}
    return f"Also, on the other cases: {advice.pop()}" if len(advice) == 1 else ""


def reshaped_mistake(attempt: Attempt, observed: Finding) -> Finding | None:
    """A mistake whose result was then transposed, flattened, added up or averaged."""
    if len(attempt.exercise.results) > 1 or not (pairs := shapes.got_and_expected(attempt, 0)):
        return None

    def fits(mistake: Mistake, change: Callable[[Array], Array]) -> bool:
        for (got, expected), trial in zip(pairs, attempt.trials):
            known = as_numbers(outcome_of(attempt.exercise, mistake, trial.problem).value)
            if known is None or known.shape != expected.shape:
                return False
            if not shapes.holds_for_all([(got, known)], change, attempt.exercise.tolerance):
                return False
        return True

    found = {
        f"{mistake.advice}\nAlso: {words}": mistake.name
        for change, words in shapes.LAST_STEPS
        for mistake in attempt.exercise.mistakes
        if fits(mistake, change)
    }
    if len(found) != 1:
        return None
    advice, name = found.popitem()
    return replace(observed, name=name, advice=advice)
