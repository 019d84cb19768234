"""Why an answer is wrong: the general diagnoses and the exercise's own, most certain first."""

from dataclasses import replace

from mlnotes.checking import arithmetic, bytecode, exceptions, mistakes, namespace, probing, shapes
from mlnotes.checking.attempt import Attempt, Finding
from mlnotes.checking.running import quietly


def diagnose(attempt: Attempt) -> Finding:
    """The cause of a wrong result, or just what differs when no cause is certain."""
    with quietly():
        finding = cause_outside_answer(attempt) or cause_in_answer(attempt)
    if (changed := changed_arguments(attempt)) is None:
        return finding
    if finding.name is None:
        return with_advice(
            changed, "The result is wrong too. Do later lines read the changed values?"
        )
    return with_advice(finding, f"Also: {changed.seen} {changed.advice}")


def with_advice(finding: Finding, *advice: str) -> Finding:
    return replace(finding, advice="\n".join(filter(None, [finding.advice, *advice])))


def cause_outside_answer(attempt: Attempt) -> Finding | None:
    """A cause that is not in the answer's own arithmetic."""
    return (
        exceptions.wrong_signature(attempt)
        or earlier_answer(attempt)
        or namespace.reads_global(attempt)
        or namespace.keeps_state(attempt)
    )


def cause_in_answer(attempt: Attempt) -> Finding:
    """What is seen to be wrong with the results, and the mistake behind it if one is proved."""
    observed = (
        exceptions.raised(attempt)
        or shapes.returned_none(attempt)
        or shapes.wrong_results(attempt)
        or probing.stops_early(attempt)
        or shapes.wrong_shape(attempt)
        or arithmetic.not_finite(attempt)
        or arithmetic.transformed(attempt)
        or arithmetic.differences(attempt)
    )
    if mistake := mistakes.known_mistake(attempt, observed):
        error = observed.trial and observed.trial.outcome.error
        return with_advice(mistake, *(exceptions.locate(attempt, error) if error else []))
    vague = observed.name in (None, "wrong_shape")
    if narrow := probing.two_parameters_only(attempt):
        return (
            narrow if vague else with_advice(narrow, f"With more, {observed.seen}", observed.advice)
        )
    if observed.name == "wrong_shape":
        observed = (
            mistakes.reshaped_mistake(attempt, observed)
            or probing.unused_argument(attempt)
            or observed
        )
    elif observed.name is None:
        observed = (
            probing.ignores_rows(attempt)
            or probing.unused_argument(attempt)
            or arithmetic.nearly_right(attempt)
            or (None if changed_arguments(attempt) else probing.right_in_part(attempt))
            or observed
        )
    return with_advice(observed, mistakes.mistake_on_other_cases(attempt))


def earlier_answer(attempt: Attempt) -> Finding | None:
    """The answer is sound, but another of the lesson's answers, which it calls, is not."""
    for other, helper in namespace.faulty_helpers(attempt):
        way_round = f"or call yours.{other.name}, which is the course's until your own passes."
        if bytecode.is_blank(helper):
            seen = f"it is sound, but it calls your {other.name}, which is not started."
            return Finding("earlier_answer", seen, f"Write that one first, {way_round}")
        if not (tried := Attempt(other, helper)).wrong:
            seen = f"it is sound, but cannot work with your {other.name} as that is written."
            advice = (
                f"{other.name} passes its check. Here it may be given other input, lose digits by "
                "rounding, or return a list where an array is needed: keep all the digits, use "
                f"np.array(...), or call yours.{other.name}."
            )
            return Finding("earlier_answer_differs", seen, advice)
        inner = diagnose(tried)
        seen = f"it is sound, but it calls your {other.name}, which is wrong."
        lines = [f"In {other.name}, {inner.seen}", inner.advice, f"Mend that first, {way_round}"]
        return Finding("earlier_answer", seen, "\n".join(filter(None, lines)))
    return None


def changed_arguments(attempt: Attempt) -> Finding | None:
    """The answer wrote into an array or a list that it was given."""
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
