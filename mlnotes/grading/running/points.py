"""Decide a test cell's points from what the learner's process reports about it."""

import re
from dataclasses import replace
from typing import Any

from mlnotes.checking import confirm
from mlnotes.exercises import find
from mlnotes.grading.running.jobs import Cause, CellResult
from mlnotes.grading.running.steps import Step
from mlnotes.grading.running.worker import Message

LONGEST_TEXT = 4000
UNCONFIRMED = (
    "✗ {name}: the notebook reported a pass, but its results are not the expected ones.\n"
    "  Does one of your cells change numpy or mlnotes?"
)


def result_of(step: Step, reply: Message, seed: int) -> CellResult:
    """A reported pass earns points. For a course exercise, its results must be right here too."""
    text = text_of(reply, "text", LONGEST_TEXT)
    if reply.get("passed") is not True:
        mistake = text_of(reply, "mistake", 80)
        return failure(step, mistake if re.fullmatch(r"\w[\w -]*", mistake) else None, text)
    evidence = reply.get("evidence")
    for name in step.exercises:
        if not (isinstance(evidence, dict) and confirmed(name, evidence.get(name), seed)):
            cause = Cause(f"the results of {name} do not bear out its pass", sure=True)
            return replace(failure(step, "unconfirmed", UNCONFIRMED.format(name=name)), cause=cause)

    credit = reply.get("credit")  # nbgrader's partial credit: the value of the last expression
    if not isinstance(credit, int | float) or credit >= step.points:
        stderr = text_of(reply, "stderr", LONGEST_TEXT)
        return CellResult(step.points, step.points, passed=True, text=text, stderr=stderr)
    points = float(credit) if credit > 0 else 0.0
    text = f"This test gave {points:g} of {step.points:g} points."
    return CellResult(points, step.points, passed=False, text=text)


def confirmed(name: str, evidence: Any, seed: int) -> bool:
    try:
        return bool(confirm(find(name), evidence, seed))
    except Exception:  # evidence can be any JSON at all
        return False


def displays_of(reply: Message) -> list[dict[str, str]]:
    """The pictures and tables in a reply, as MIME bundles of text."""
    bundles = reply.get("displays")
    return [
        {kind: data for kind, data in bundle.items() if isinstance(data, str)}
        for bundle in (bundles if isinstance(bundles, list) else [])
        if isinstance(bundle, dict)
    ]


def failure(step: Step, mistake: str | None, text: str) -> CellResult:
    return CellResult(0.0, step.points, passed=False, mistake=mistake, text=text)


def text_of(reply: Message, key: str, longest: int) -> str:
    """That part of the reply as text that can be stored, and printed on a terminal."""
    value = reply.get(key)
    if not isinstance(value, str):
        return ""
    return re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "", value[:longest])
