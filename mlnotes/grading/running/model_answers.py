"""Where it is not clear what a test's outcome means, see what it does with the model answer."""

import re
from dataclasses import replace

from mlnotes.grading.running.jobs import Cause, CellResult, ModelAnswers
from mlnotes.grading.running.run import Run, Runner
from mlnotes.grading.running.steps import steps_of

ENDS_UNFINISHED = re.compile(r"^\s*(pass|\.\.\.|raise NotImplemented.*)\s*\Z", re.MULTILINE)
SAME_ERROR = "the model answer loses points here in the same way, by {kind}"
WROTE_TO_STDERR = "a test passed but wrote to stderr, as it does not for the model answer"


def compare_with_model(model: ModelAnswers, cells: dict[str, CellResult], runner: Runner) -> None:
    """Doubt a failure that the model answers share, and a test's stderr that they do not."""
    for name, cell in cells.items():
        if (cell.error or cell.stderr) and not (cell.cause and cell.cause.sure):
            if model.results is None:
                model.results = _results(runner(steps_of(model.notebook)))
            if (expected := model.results.get(name)) is None:
                continue
            if cell.error and cell.error == expected.error:
                text = SAME_ERROR.format(kind=cell.error.partition(":")[0])
                cells[name] = replace(cell, cause=Cause(text, sure=True))
            elif cell.stderr and expected.passed and cell.stderr != expected.stderr:
                cells[name] = replace(cell, cause=Cause(WROTE_TO_STDERR, sure=True))


def _results(run: Run) -> dict[str, CellResult]:
    """The model answers' results. If those are unfinished, only failures with an outside cause."""
    answers = [step for step in run.steps if step.kind == "own" and step.grade_id]
    finished = not any(s.index in run.failed or ENDS_UNFINISHED.search(s.source) for s in answers)
    results = run.results().items()
    return {name: c for name, c in results if finished or (c.cause and not c.cause.undefined)}
