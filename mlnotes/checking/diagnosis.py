"""Why an answer is wrong: the general diagnoses and the exercise's own, most certain first."""

import re
from dataclasses import replace

from mlnotes.checking import arithmetic, errors, form, partial, surroundings
from mlnotes.checking.attempt import Attempt, Finding, agree
from mlnotes.checking.exercise import Mistake
from mlnotes.checking.running import quietly


def diagnose(attempt: Attempt) -> Finding:
    """The cause of a wrong result, or just what differs when no cause is certain."""
    with quietly():
        certain = (
            errors.wrong_signature(attempt)
            or earlier_answer(attempt)
            or surroundings.reads_global(attempt)
            or surroundings.keeps_state(attempt)
        )
        if certain:
            return certain
        observed = (
            errors.raised(attempt)
            or form.returned_none(attempt)
            or form.wrong_results(attempt)
            or form.wrong_shape(attempt)
            or arithmetic.not_finite(attempt)
            or arithmetic.related(attempt)
        )
        for mistake in attempt.exercise.mistakes:
            if behaves_like(attempt, mistake):
                seen = observed or arithmetic.differences(attempt)
                return replace(seen, name=mistake.name, advice=mistake.advice)
        if narrow := partial.two_parameters_only(attempt):
            detail = f"\nWith more, {observed.seen}\n{observed.advice}" if observed else ""
            return replace(narrow, advice=narrow.advice + detail)
        return (
            observed
            or partial.ignores_rows(attempt)
            or surroundings.unused_argument(attempt)
            or changed_arguments(attempt)
            or partial.one_example_only(attempt)
            or arithmetic.differences(attempt)
        )


def behaves_like(attempt: Attempt, mistake: Mistake) -> bool:
    """Whether the answer does what the mistake does on every case, down to the same errors.

    Many slips end in one error message, so an answer that never returns a value matches nothing.
    """
    for trial in attempt.trials:
        yours, known = trial.outcome, attempt.probe(trial.problem.case, mistake.function)
        if yours.error or known.error:
            if fingerprint(yours.error) != fingerprint(known.error):
                return False
        elif not agree(attempt.exercise, yours.value, known.value, squeeze=True):
            return False
    return any(trial.outcome.error is None for trial in attempt.trials)


def fingerprint(error: BaseException | None) -> tuple[type, set[str]]:
    """An error's type and the sizes that it mentions, in whatever order the operands came."""
    return type(error), set(re.findall(r"\d+", str(error)))


def earlier_answer(attempt: Attempt) -> Finding | None:
    """The answer is sound, but another of the lesson's answers, which it calls, is not."""
    for other, helper in surroundings.faulty_helpers(attempt):
        way_round = f"or call yours.{other.name}, which is the course's until your own passes."
        if surroundings.is_blank(helper):
            seen = f"it is sound, but it calls your {other.name}, which is not started."
            return Finding("earlier_answer", seen, f"Write that one first, {way_round}")
        inner = diagnose(Attempt(other, helper))
        seen = f"it is sound, but it calls your {other.name}, which is wrong."
        lines = [f"In {other.name}, {inner.seen}", inner.advice, f"Mend that first, {way_round}"]
        return Finding("earlier_answer", seen, "\n".join(filter(None, lines)))
    return None


def changed_arguments(attempt: Attempt) -> Finding | None:
    for trial in attempt.trials:
        for name in trial.outcome.changed:
            return Finding(
                "changed_argument",
                f"it changed the caller's {name}.",
                f"-=, /= and {name}[...] = write into the array that was passed in, even through "
                "a second name or a slice, so the caller's data is spoilt. Build a new array "
                f"(a = a - b), or start from {name}.copy().",
                trial,
            )
    return None
