"""Where it is not clear what a test's outcome means, see what it does with the model answer."""

import re
from dataclasses import replace

from mlnotes.grading.running.jobs import Cause, CellResult, ModelAnswers
from mlnotes.grading.running.run import Run, Runner
from mlnotes.grading.running.steps import steps_of

PLACEHOLDER = re.compile(r"^\s*(pass|\.\.\.|raise NotImplemented.*)\s*\Z", re.MULTILINE)
ALIKE = "the model answer loses points here in the same way, by {kind}"
COMPLAINED = "a test passed but wrote to stderr, as it does not for the model answer"


def compare(model: ModelAnswers, cells: dict[str, CellResult], runner: Runner) -> None:
    """Give a cause to a failure that the model shares, and to a complaint that it does not."""
    for name, cell in cells.items():
        if (cell.error or cell.complaint) and not (cell.cause and cell.cause.sure):
            if model.marks is None:
                model.marks = _marks(runner(steps_of(model.notebook)))
            if (ours := model.marks.get(name)) is None:
                continue
            if cell.error and cell.error == ours.error:
                text = ALIKE.format(kind=cell.error.partition(":")[0])
                cells[name] = replace(cell, cause=Cause(text, sure=True))
            elif cell.complaint and ours.passed and cell.complaint != ours.complaint:
                cells[name] = replace(cell, cause=Cause(COMPLAINED, sure=True))


def _marks(run: Run) -> dict[str, CellResult]:
    """Unfinished answers are no model, except of what a test itself is missing."""
    answers = [step for step in run.steps if step.kind == "own" and step.grade_id]
    finished = not any(s.index in run.setbacks or PLACEHOLDER.search(s.source) for s in answers)
    marks = run.marks().items()
    return {name: c for name, c in marks if finished or (c.cause and not c.cause.undefined)}
