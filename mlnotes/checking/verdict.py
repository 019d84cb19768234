"""From an answer to a verdict."""

import itertools
from dataclasses import dataclass, field, replace
from typing import Any

from mlnotes.checking import exceptions, mistakes, quiz, secret
from mlnotes.checking.arithmetic import differences
from mlnotes.checking.attempt import Attempt, Finding, Trial, is_right, pose, problems
from mlnotes.checking.bytecode import gap_left, is_blank
from mlnotes.checking.diagnosis import changed_arguments, diagnose
from mlnotes.checking.exercise import Exercise, Quiz
from mlnotes.checking.report import explain, message


@dataclass(frozen=True)
class Verdict:
    """Whether an answer passed, and all that there is to tell the learner."""

    passed: bool
    mistake: str | None  # a short name for the cause, if it is known
    text: str
    evidence: Any = None  # what the answer gave, as plain data, for `confirm`
    shown: Trial | None = field(default=None, repr=False)  # the case on which it failed


def examine(exercise: Exercise | Quiz, answer: Any, seed: int | None = None) -> Verdict:
    """The verdict on an answer. A seed adds secret cases, which only memorised results fail."""
    if isinstance(exercise, Quiz):
        if finding := quiz.fault(exercise, answer):
            return brief_failure(exercise.name, finding)
        text = message("✓", exercise.name, "right.", exercise.options[exercise.right])
        return Verdict(True, None, text, quiz.letter_of(answer))
    if answer is None or answer is ... or (callable(answer) and is_blank(answer)):
        advice = "Write your answer in the cell above, run that cell, then run this one."
        return brief_failure(exercise.name, Finding("not_started", "not started.", advice))
    if not callable(answer):
        seen = f"the check needs your function, but was given a {type(answer).__name__}."
        advice = f"Has a variable taken the name {exercise.name}? Rename it and run the def again."
        return brief_failure(exercise.name, Finding("not_a_function", seen, advice))
    if gap := gap_left(answer):
        return brief_failure(exercise.name, gap)
    attempt = Attempt(exercise, answer, (exercise.reference, exercise.also_right))
    verdict = assess(attempt)
    return (
        on_secret_cases(attempt, verdict, seed) if verdict.passed and seed is not None else verdict
    )


def brief_failure(name: str, finding: Finding, shown: Trial | None = None) -> Verdict:
    """A failure whose text shows no case."""
    mark = "○" if finding.name == "not_started" else "✗"
    return Verdict(
        False, finding.name, message(mark, name, finding.seen, finding.advice), shown=shown
    )


def assess(attempt: Attempt) -> Verdict:
    """The verdict on an answer that has been run."""
    name, last = attempt.exercise.name, attempt.trials[-1]
    if any(trial.outcome.called_reference for trial in attempt.trials):
        advice = "Work it out in your own code. The functions of earlier exercises are free to use."
        return brief_failure(
            name, Finding("calls_reference", f"it calls the course's own {name}.", advice)
        )
    if isinstance(error := last.outcome.error, KeyboardInterrupt):
        seen = f"it was interrupted while running case {len(attempt.trials)}, shown below."
        advice = "This case should take an instant. Look for a loop whose condition never changes."
        advice = "\n".join([*exceptions.locate(attempt, error), advice])
        return explained_failure(attempt, Finding("interrupted", seen, advice, last))
    if attempt.wrong:
        try:
            finding = diagnose(attempt)
        except KeyboardInterrupt:  # the answer hangs on one of the diagnosis's own probes
            finding = differences(attempt)
        return explained_failure(attempt, finding)
    if changed := changed_arguments(attempt):
        return explained_failure(attempt, changed)
    remarks = [
        f"One remark: {extreme.remark}"
        for extreme in attempt.exercise.extremes
        if not attempt.trial(pose(attempt.exercise, extreme.case)).right
    ]
    text = message("✓", name, f"right on all {len(attempt.trials)} cases.", "\n".join(remarks))
    return Verdict(True, None, text, [trial.outcome.value for trial in attempt.trials])


def on_secret_cases(attempt: Attempt, verdict: Verdict, seed: int) -> Verdict:
    """The verdict on an answer that has passed the visible cases. It shows no secret one."""
    exercise, trials = attempt.exercise, list(secret.trials(attempt, seed))
    results = [trial.outcome.value if trial.right else None for trial in trials]
    if secret.enough(exercise, seed, results):
        return replace(verdict, evidence=verdict.evidence + results)
    if isinstance(error := trials[-1].outcome.error, KeyboardInterrupt):
        seen = "it was interrupted while running one of the grader's own cases."
        finding = Finding("interrupted", seen, "\n".join(exceptions.locate(attempt, error)))
        return brief_failure(exercise.name, finding, trials[-1])
    missed = [trial for trial in trials if not trial.right]
    finding = Finding(
        "memorised",
        "it is right on the cases that check shows, but not on new ones.",
        f"It missed {len(missed)} of {len(trials)} new cases of the same kind, as a table of "
        "stored results would. Work the result out from the arguments, whatever they are.",
    )
    return brief_failure(exercise.name, finding, missed[0])


def explained_failure(attempt: Attempt, finding: Finding) -> Verdict:
    """A failure whose text shows a case, with the answer's result beside the expected one."""
    trial = finding.trial or attempt.wrong[0]
    return Verdict(False, finding.name, explain(attempt, finding, trial), shown=trial)


def warm_up(exercise: Exercise | Quiz, seed: int) -> None:
    """Fill the caches that every check of the exercise uses, so that forks inherit them."""
    confirm(exercise, None, seed)
    if isinstance(exercise, Exercise):
        for mistake, problem in itertools.product(exercise.mistakes, problems(exercise)):
            mistakes.outcome_of(exercise, mistake, problem)
        for mistake in exercise.mistakes[:1]:
            examine(exercise, mistake.function)


def confirm(exercise: Exercise | Quiz, evidence: Any, seed: int | None = None) -> bool:
    """Whether a verdict's evidence is right. The grader asks, in a process of its own."""
    if isinstance(exercise, Quiz):
        return bool(evidence == exercise.right)
    visible, results = problems(exercise), evidence if isinstance(evidence, list) else []
    worked_out = seed is None or secret.enough(exercise, seed, results[len(visible) :])
    right = all(is_right(exercise, *pair) for pair in zip(visible, results))
    return worked_out and right and len(results) >= len(visible)
