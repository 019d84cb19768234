"""The points for one submission, from as few runs as will settle them."""

import math
from dataclasses import replace
from itertools import islice

from mlnotes.grading.running.budget import Budget
from mlnotes.grading.running.doubts import doubts
from mlnotes.grading.running.jobs import CellResult, Job, Limits, Result
from mlnotes.grading.running.model_answers import compare_with_model
from mlnotes.grading.running.run import Run, Runner
from mlnotes.grading.running.second_chances import answers_alone, needs_helpers, second_tries
from mlnotes.grading.running.steps import Step, steps_of
from mlnotes.grading.running.worker import Worker

MOST_SECOND_TRIES = 12
HIDDEN_FAILURE = "A hidden test did not pass."
APART = "some answers pass only apart from the notebook's other cells, and are marked that way"


def run_submission(
    job: Job, steps: list[Step], worker: Worker, limits: Limits, seed: int
) -> Result:
    """Run the notebook as it stands. A test that fails gets its second chances."""

    def runner(budget: Budget) -> Runner:
        return lambda steps: Run(job, steps, worker, budget, seed, limits.output).to_the_end()

    run = _run_hiding_tests(steps, runner(Budget(limits.seconds)))
    cells, troubles = run.results(), list(dict.fromkeys(run.troubles))[:5]
    earned = sum(cell.points for cell in cells.values())
    _give_second_chances(job, steps, cells, runner(Budget(limits.seconds)))
    troubles += [APART] * (sum(cell.points for cell in cells.values()) > earned)
    if job.model_answers:
        compare_with_model(job.model_answers, cells, runner(Budget(limits.seconds)))
    cells = {name: replace(cell, error="", stderr="") for name, cell in cells.items()}
    trouble, held = "; ".join(troubles) or None, doubts(job, steps, cells)
    return Result(job.key, cells, run.outputs, trouble, held, run.displays)


def _give_second_chances(
    job: Job, steps: list[Step], cells: dict[str, CellResult], runner: Runner
) -> None:
    """Put into `cells` what the answers earn on their own, and then what second tries earn."""

    def improves(swaps: dict[str, str]) -> bool:
        """Run the answers alone, with these swapped in. Whether any test has gained."""
        run, gained = _run_hiding_tests(steps_of(answers_alone(job, swaps)), runner), False
        for name, cell in run.results().items():
            old = cells[name]
            gained |= cell.points > old.points
            # A name that was only defined too late is no reason to doubt the new result.
            if cell.points > old.points or (old.cause and old.cause.undefined and not swaps):
                cells[name] = cell
        return gained

    failed = [cell for cell in cells.values() if not cell.passed and cell.mistake != "not_started"]
    if not failed:
        return
    # A cell that no test reads from is suspected only if a failure has an outside cause.
    suspects = ("added", "unneeded") if any(cell.cause for cell in failed) else ("added",)
    if any(step.allowance in suspects for step in steps) or needs_helpers(job):
        improves({})
    tests = {name: step.grade_id for step in steps for name in step.exercises}
    tries = dict.fromkeys(second_tries(job))
    open_tries = (t for t in tries if t[0] in tests and not cells[tests[t[0]]].passed)
    swaps: dict[str, str] = {}
    for name, source in islice(open_tries, MOST_SECOND_TRIES):
        if improves(swaps | {name: source}):
            swaps[name] = source


def _run_hiding_tests(steps: list[Step], runner: Runner) -> Run:
    """A run whose feedback can hold nothing of a hidden test.

    Code that has met a hidden test can repeat it in any later output. So from there on, the texts
    come from a second run without the hidden tests, and only the points from the first.
    """
    first = next((step.index for step in steps if step.visible != step.source), math.inf)
    graded = runner([replace(step, shown=step.shown and step.index < first) for step in steps])
    later = [step for step in steps if step.index >= first]
    if not any(step.shown or graded.has_learner_text(step) for step in later):
        return graded

    shown = runner(
        [replace(s, source=s.visible, shown=s.shown and s.index >= first) for s in steps]
    )
    graded.outputs = shown.outputs | {at: text for at, text in graded.outputs.items() if at < first}
    graded.displays |= shown.displays
    for step in later:
        if (cell := graded.cells.get(step.index)) and step.index not in graded.grader_texts:
            graded.cells[step.index] = _with_visible_text(cell, shown.cells.get(step.index))
    return graded


def _with_visible_text(cell: CellResult, seen: CellResult | None) -> CellResult:
    """The points of the whole test, with the text of its visible part."""
    if seen and seen.passed == cell.passed:
        return replace(cell, mistake=seen.mistake, text=seen.text)
    if cell.passed or not seen:
        return replace(cell, mistake=None, text="" if cell.passed else "This test did not pass.")
    # The student ran only the visible part, so a saved pass casts no doubt on this failure.
    cause = cell.cause if cell.cause and cell.cause.sure else None
    return replace(cell, mistake=None, text=HIDDEN_FAILURE, cause=cause)
