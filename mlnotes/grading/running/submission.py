"""Take one submission through its steps, starting again without any cell that hangs or crashes."""

import time
from dataclasses import dataclass, field, replace

from mlnotes.grading.running.jobs import CellResult, Job, Limits, Result
from mlnotes.grading.running.kernel import Kernel, Message
from mlnotes.grading.running.points import failure, mark, text_of
from mlnotes.grading.running.steps import Step, needs_of

GRACE = 0.5  # seconds that an interrupted cell has to answer before its process is killed
MOST_RESTARTS = 50
CHECK_SECONDS = 5  # of the processor's time, which a busy machine does not use up
HIDDEN_FAILURE = "A hidden test did not pass."
ENDINGS = {
    "timeout": "ran out of time",
    "memory": "used too much memory",
    "disk": "wrote too much to disk",
    "processes": "started too many processes",
}


def run_submission(
    job: Job, steps: list[Step], kernel: Kernel, limits: Limits, seed: int
) -> Result:
    """The marks for a submission, and feedback that can hold nothing of a hidden test.

    Code that has met a hidden test can repeat it in any later output. So from there on, the words
    come from a second run without the hidden tests, and only the points from the first.
    """
    graded = Run(job, kernel, seed, limits, limits.seconds, limits.output)
    graded.through(steps)
    first_hidden = next((step.index for step in steps if step.visible != step.source), None)
    if first_hidden is None:
        return graded.result(steps)

    shown = Run(job, kernel, seed, limits, graded.seconds_left, limits.output)
    later = [step for step in steps if step.index >= first_hidden]
    if any(graded.has_words_on(step) for step in later):
        shown.through([replace(step, source=step.visible) for step in steps])
    for step in later:
        graded.outputs.pop(step.index, None)
        if step.index in shown.outputs:
            graded.outputs[step.index] = shown.outputs[step.index]
        if (cell := graded.cells.get(step.index)) and step.index not in graded.own_words:
            seen = shown.cells.get(step.index)
            if seen and seen.passed == cell.passed:
                mistake, text = seen.mistake, seen.text
            elif cell.passed:
                mistake, text = None, ""
            else:
                mistake, text = None, HIDDEN_FAILURE if seen else "This test did not pass."
            graded.cells[step.index] = replace(cell, mistake=mistake, text=text)
    return graded.result(steps)


@dataclass
class Run:
    """One pass through a notebook. Everything is kept by cell index."""

    job: Job
    kernel: Kernel
    seed: int
    limits: Limits
    seconds_left: float
    room: int  # for output
    cells: dict[int, CellResult] = field(default_factory=dict)
    outputs: dict[int, str] = field(default_factory=dict)
    done: set[int] = field(default_factory=set)
    cut_short: set[int] = field(default_factory=set)
    own_words: set[int] = field(default_factory=set)  # tests whose text the grader wrote
    troubles: list[str] = field(default_factory=list)

    def through(self, steps: list[Step]) -> None:
        needs = {**needs_of(steps), "seed": self.seed}
        for _ in range(MOST_RESTARTS):
            if self.seconds_left <= 0 or all(step.index in self.done for step in steps):
                return
            self.kernel.start(self.job, needs)
            try:
                fatal = self.attempt([step for step in steps if step.index not in self.cut_short])
            finally:
                ending = self.kernel.stop()
            if fatal:
                step, timed_out = fatal
                self.give_up_on(step, ending or ("timeout" if timed_out else "crash"))

    def attempt(self, steps: list[Step]) -> tuple[Step, bool] | None:
        """Run the steps in one process. Returns the step that ended it, and if by a time-out."""
        for step in steps:
            if self.seconds_left <= 0:
                break
            share = self.share(step, steps)
            request = dict(kind=step.kind, source=step.source, seconds=share, seed=self.seed)
            if step.is_course_check:
                request["cpu_seconds"] = max(CHECK_SECONDS, self.limits.seconds / 12)
            started = time.monotonic()
            try:
                reply = self.kernel.ask(request, share + min(GRACE, share / 4))
            except (TimeoutError, EOFError) as error:
                return step, isinstance(error, TimeoutError)
            finally:
                self.seconds_left -= time.monotonic() - started
            if step.index not in self.done:
                self.record(step, reply)
        return None

    def share(self, step: Step, steps: list[Step]) -> float:
        """The seconds that the step may take: half of what is left, so that the rest have some.

        Once a cell has been cut short, more may be endless, so the checks share the time evenly.
        """
        if step is steps[-1]:
            return self.seconds_left
        if self.cut_short and step.is_course_check:
            to_come = sum(other.kind == "test" and other.index > step.index for other in steps)
            return self.seconds_left / (2 + to_come)
        return self.seconds_left / 2

    def record(self, step: Step, reply: Message) -> None:
        self.done.add(step.index)
        if step.kind == "test":
            self.cells[step.index] = mark(step, reply, self.seed)
        elif step.kind == "own" and (output := text_of(reply, "output", self.room + 1)):
            if len(output) > self.room:
                output = output[: self.room] + "\n[output cut short]"
                self.troubles.append("it printed too much, so its output was cut short")
            self.outputs[step.index] = output
            self.room = max(0, self.room - len(output))
        if (limit := text_of(reply, "limit", 20)) in ENDINGS:
            cell = self.cells.pop(step.index, None)
            if cell and cell.mistake == "interrupted":  # the checker names the case that hung
                text = cell.text.replace("was interrupted", "ran out of time", 1)
                self.cells[step.index] = failure(step, limit, text)
            self.give_up_on(step, limit)

    def give_up_on(self, step: Step, ending: str) -> None:
        """Leave the step out from now on. Points that it earned in an earlier process stand."""
        what = ENDINGS.get(ending, "crashed Python")
        if ending.startswith("SIG"):
            what += f" ({ending})"
        self.done.add(step.index)
        self.cut_short.add(step.index)
        if step.kind == "test":
            self.troubles.append(f"the test {step.grade_id} {what}")
            mistake = ending if ending in ENDINGS else "crash"
            name = ", ".join(step.exercises) if step.visible == step.source else ""
            text = f"✗ {name or step.grade_id}: your code {what} during this test."
            if ending == "timeout":
                text += "\n  Look for a loop whose condition never becomes false."
            if step.index not in self.cells:
                self.cells[step.index] = failure(step, mistake, text)
                self.own_words.add(step.index)
        else:
            cell = f"the answer to {step.grade_id}" if step.grade_id else f"cell {step.index + 1}"
            self.troubles.append(f"{cell} {what}")
            if step.kind == "own":
                before = self.outputs.get(step.index, "")
                self.outputs[step.index] = f"{before}\n[this cell {what}]".lstrip()

    def has_words_on(self, step: Step) -> bool:
        cell = self.cells.get(step.index)
        said = step.index in self.outputs or bool(cell and cell.text)
        return said and step.index not in self.own_words

    def result(self, steps: list[Step]) -> Result:
        if any(step.index not in self.done for step in steps):
            self.troubles.append("it was stopped before the last cell")
        unrun = "This test did not run: the notebook was stopped before it."
        cells = {
            step.grade_id: self.cells.get(step.index) or failure(step, "not_run", unrun)
            for step in steps
            if step.kind == "test"
        }
        trouble = "; ".join(list(dict.fromkeys(self.troubles))[:5])
        return Result(self.job.key, cells, self.outputs, trouble or None)
