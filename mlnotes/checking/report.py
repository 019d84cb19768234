"""The words of a failed check: what was seen, the likely cause, and a case to work by hand."""

import textwrap
from typing import Any

from mlnotes.checking.arithmetic import first_wrong_step
from mlnotes.checking.attempt import Attempt, Finding, Trial, parts
from mlnotes.checking.bytecode import variables_read
from mlnotes.checking.values import plain, shape_of

WIDTH = 92


def paragraph(text: str) -> list[str]:
    """The text indented and wrapped, keeping its own line breaks."""
    wrapper = textwrap.TextWrapper(
        WIDTH, "  ", "  ", break_long_words=False, break_on_hyphens=False
    )
    return [line for piece in text.splitlines() for line in wrapper.wrap(piece)]


def message(mark: str, name: str, seen: str, advice: str = "") -> str:
    """A headline, with its advice beneath."""
    return "\n".join([f"{mark} {name}: {seen}", *paragraph(advice)])


def explain(attempt: Attempt, finding: Finding, trial: Trial) -> str:
    exercise = attempt.exercise
    advice = [finding.advice]
    comparable = finding.name not in ("result_order", "result_count", "keeps_state")
    if attempt.wrong and trial is attempt.wrong[0] and trial.outcome.error is None and comparable:
        advice.append(first_wrong_step(attempt))
    if finding.name is None:
        if solved := len(attempt.trials) - len(attempt.wrong):
            advice.append(f"It is right on {solved} of the {len(attempt.trials)} cases.")
        advice.append("Work this case by hand, and print your values on the way to compare.")
    unexplained = finding.name in (None, "unused_argument", "wrong_shape") or trial.outcome.error
    if unexplained and finding.name != "reads_global" and (names := variables_read(attempt.answer)):
        advice.append(f"Note that it reads {', '.join(names)} from elsewhere in the notebook.")
    blocks = [
        [message("✗", exercise.name, finding.seen, "\n".join(advice))],
        arguments(attempt, trial) + comparison(attempt, trial),
        printout(trial),
        [f'  Still stuck? Run hint("{exercise.name}").'],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def arguments(attempt: Attempt, trial: Trial) -> list[str]:
    case = trial.problem.case
    shown = [f"{name} = {as_text(case[name])}" for name in attempt.exercise.parameters]
    together = "  " + "   ".join(shown)
    return [together] if len(together) <= WIDTH else paragraph("\n".join(shown))


def comparison(attempt: Attempt, trial: Trial) -> list[str]:
    exercise, outcome = attempt.exercise, trial.outcome
    if trial.right or exercise.judge:
        return []
    got, expected = parts(exercise, outcome.value), parts(exercise, trial.problem.expected) or []
    names = exercise.results if len(expected) > 1 else ("",)
    rows = [("yours", outcome.value)] if got is None and outcome.error is None else []
    for index, name in enumerate(names):
        if got is not None and outcome.error is None:
            rows.append((f"your {name}" if name else "yours", got[index]))
        rows.append((f"expected {name}".strip(), expected[index]))
    width = max(len(label) for label, _ in rows)
    return [f"  {label:<{width}}  {as_text(value)}" for label, value in rows]


def printout(trial: Trial) -> list[str]:
    lines = trial.outcome.printed.splitlines()
    more = ["    ..."] if len(lines) > 12 else []
    return ["  It printed:", *(f"    {line[:200]}" for line in lines[:12]), *more] if lines else []


def as_text(value: Any) -> str:
    """A value as one would type it, shortened if it is long. A function is its docstring."""
    if callable(value):
        return (value.__doc__ or "a function").strip().splitlines()[0]
    data = plain(value)
    for keep in (12, 6, 3, 2):
        text = as_literal(data, keep)
        if len(text) <= 240:
            break
    shape = shape_of(data)
    return f"{text[:400]}, of shape {shape}" if "..." in text and shape else text[:400]


def as_literal(data: Any, keep: int) -> str:
    if isinstance(data, list):
        items = [as_literal(item, keep) for item in data[:keep]] + ["..."] * (len(data) > keep)
        return f"[{', '.join(items)}]"
    if isinstance(data, dict):
        pairs = [f"{key!r}: {as_literal(item, keep)}" for key, item in data.items()]
        return "{" + ", ".join(pairs) + "}"
    return f"{data + 0:.6g}" if isinstance(data, float) else repr(data)
