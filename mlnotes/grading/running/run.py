"""Take a notebook through its steps, starting again without any cell that hangs or crashes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from mlnotes.course.analysis import parse
from mlnotes.grading.running.budget import Budget
from mlnotes.grading.running.clock import Clock
from mlnotes.grading.running.doubts import FailedCell, checked_elsewhere, outside_cause
from mlnotes.grading.running.jobs import Cause, CellResult, Job
from mlnotes.grading.running.points import displays_of, failure, result_of, text_of
from mlnotes.grading.running.steps import Step, preloads, still_needed
from mlnotes.grading.running.worker import Message, Worker

MOST_RESTARTS = 50
SLEEP_RATE = 0.25  # what a second's sleep costs: little, since only an endless one must be stopped
NOT_RUN = "[not run to its end: no test relies on this cell, and the time for such cells was up]"
KEPT_WAITING = "a test reads the clock, and the machine was busy"
READS_THE_CLOCK = re.compile(r"\b(time|perf_counter|monotonic|timeit|now)\(")
SURELY_THE_ANSWERS = ("reads_global", "calls_reference", "memorised")  # such mistakes are final
ENDINGS = {
    "timeout": "ran out of time",
    "starved": "was stopped because the machine was too busy",
    "memory": "used too much memory",
    "disk": "wrote too much to disk",
    "processes": "started too many processes",
}


@dataclass
class Run:
    """One pass through a notebook. Everything is kept by cell index."""

    job: Job
    steps: list[Step]
    worker: Worker
    budget: Budget
    seed: int
    room: int  # characters of output that may still be kept
    room_for_displays: int = 20_000_000  # and of pictures and tables
    cells: dict[int, CellResult] = field(default_factory=dict)
    outputs: dict[int, str] = field(default_factory=dict)
    displays: dict[int, list[dict[str, str]]] = field(default_factory=dict)
    failed: dict[int, FailedCell] = field(default_factory=dict)
    done: set[int] = field(default_factory=set)
    cut_short: set[int] = field(default_factory=set)  # steps that a restart leaves out
    grader_texts: set[int] = field(default_factory=set)  # tests whose text quotes nothing
    troubles: list[str] = field(default_factory=list)

    def to_the_end(self) -> Self:
        """Run every step, in as many processes as that takes."""
        asked_for = sorted(self.job.model_answers.names) if self.job.model_answers else []
        setup = {**preloads(self.steps), "seed": self.seed, "asked_for": asked_for}
        for _ in range(MOST_RESTARTS):
            if all(step.index in self.done for step in self.steps):
                break
            safe = [step for step in self.steps if step.index not in self.cut_short]
            self.worker.start(self.job, setup)
            try:
                fatal = self.in_one_process(still_needed(safe, self.done))
            finally:
                ending = self.worker.stop()
            if fatal:
                self.give_up_on(fatal[0], ending or fatal[1])
        return self

    def in_one_process(self, steps: list[Step]) -> tuple[Step, str] | None:
        """Run the steps. Returns the step that ended the process, if one did, and how."""
        for position, step in enumerate(steps):
            allowance = "repeats" if step.index in self.done else step.allowance
            seconds = self.budget.seconds_for(step, allowance, steps[position + 1 :])
            if seconds <= 0:
                self.give_up_on(step, "timeout", ran=False)
                continue
            clock = Clock(self.worker.meter, seconds, 1 if allowance == "unneeded" else SLEEP_RATE)
            kind = "check" if step.is_course_check else step.kind
            request = dict(kind=kind, source=step.source, shown=step.shown)
            try:
                reply = self.worker.run(request, clock)
            except (TimeoutError, EOFError):
                return step, clock.ending or "crash"
            finally:
                self.budget.left[allowance] -= clock.spent
            if step.index not in self.done:
                if _was_kept_waiting(step, clock):
                    reply["missing"] = KEPT_WAITING
                self.record(step, reply)
            if (limit := clock.ending or text_of(reply, "limit", 20)) in ENDINGS:
                self.give_up_on(step, limit, reply)
        return None

    def record(self, step: Step, reply: Message) -> None:
        """Keep a test's result, or another cell's error and output."""
        self.done.add(step.index)
        error, undefined = text_of(reply, "error", 2000), text_of(reply, "undefined", 80)
        missing, suspect = text_of(reply, "missing", 200), text_of(reply, "suspect", 200)
        cause = Cause(missing, sure=True) if missing else Cause(suspect) if suspect else None
        if step.kind == "test":
            cell = result_of(step, reply, self.seed)
            if cell.mistake == "not_started":
                cell = replace(cell, cause=checked_elsewhere(step, self.steps))
            elif not cell.passed:
                cell = replace(cell, cause=cell.cause or cause, error=error)
                cell = self.explained(step, cell, undefined)
            self.cells[step.index] = cell
            return
        if error:
            # If it only missed a name that an earlier failed cell defines, it shares that cause.
            behind = (s.cause for s in self.failed.values() if s.would_define(undefined))
            unbound = parse(text_of(reply, "not_run", len(step.source))).binds
            self.failed[step.index] = FailedCell(step, unbound, error, next(behind, cause))
        if output := text_of(reply, "output", self.room + 1):
            if len(output) > self.room:
                output = output[: self.room] + "\n[output cut short]"
                self.troubles.append("it printed too much, so its output was cut short")
            self.outputs[step.index] = output
            self.room = max(0, self.room - len(output))
        for display in displays_of(reply) if step.shown else ():
            self.room_for_displays -= sum(map(len, display.values()))
            if self.room_for_displays >= 0:
                self.displays.setdefault(step.index, []).append(display)

    def explained(self, test: Step, cell: CellResult, undefined: str) -> CellResult:
        """A failure, with its cause and with the error of any earlier cell that led to it."""
        earlier = [step for step in self.steps if step.index < test.index]
        last_test = max((step.index for step in earlier if step.kind == "test"), default=-1)
        for failed in self.failed.values():
            is_its_answer = failed.step.grade_id and failed.step.index > last_test
            if is_its_answer or failed.would_define(undefined):
                stopped = f"{failed.step.title} stopped: {failed.error}"
                cell = replace(cell, text=f"{cell.text}\n\nBefore that, {stopped}")
        if cell.cause or cell.mistake in SURELY_THE_ANSWERS:
            return cell
        return replace(cell, cause=outside_cause(test, undefined, earlier, self.failed.values()))

    def give_up_on(
        self, step: Step, ending: str, reply: Message | None = None, ran: bool = True
    ) -> None:
        """Leave the step out from now on. Points that it earned in an earlier process stand."""
        repeated = step.index in self.done and reply is None
        self.done.add(step.index)
        self.cut_short.add(step.index)
        if step.allowance == "unneeded" and ending in ("timeout", "starved"):
            self.add_output(step, NOT_RUN)
            return
        what = ENDINGS.get(ending, "crashed Python") + f" ({ending})" * ending.startswith("SIG")
        self.troubles.append(f"{step.title} {what}" if ran else "it ran out of time before its end")
        # A busy machine or an instructor's cell is no fault of the student's: hold the score.
        cause = Cause(f"{step.title} {what}", sure=ending == "starved" or step.kind == "setup")
        if step.kind != "test":
            unbound = parse(step.source).binds
            self.failed[step.index] = FailedCell(step, unbound, f"it {what}", cause)
            self.add_output(step, f"[this cell {what}]")
        elif not repeated:
            self.budget.a_test_hung = True
            cell = self.stopped(step, ending, what, ran)
            self.cells[step.index] = replace(cell, cause=cause, error=f"it {what}")

    def stopped(self, test: Step, ending: str, what: str, ran: bool) -> CellResult:
        """The result of a test that was cut short."""
        mistake, cell = ending if ending in ENDINGS else "crash", self.cells.get(test.index)
        if cell and cell.mistake == "interrupted":  # the checker names the case that hung
            return failure(test, mistake, cell.text.replace("was interrupted", what, 1))
        self.grader_texts.add(test.index)
        if not ran:
            return failure(test, "not_run", "This test did not run: the time was up before it.")
        text = f"Your code {what} during this test."
        advice = "\n  Look for a loop whose condition never becomes false." * (ending == "timeout")
        return failure(test, mistake, text + advice)

    def add_output(self, step: Step, remark: str) -> None:
        if step.kind == "own":
            self.outputs[step.index] = f"{self.outputs.get(step.index, '')}\n{remark}".lstrip()

    def has_learner_text(self, step: Step) -> bool:
        """Whether the step has feedback that the learner's code may have written."""
        cell = self.cells.get(step.index)
        said = step.index in self.outputs or bool(cell and cell.text)
        return said and step.index not in self.grader_texts

    def results(self) -> dict[str, CellResult]:
        """The result of every test, by grade id."""
        cause = Cause("Python had to be started again too many times")
        unrun = "This test did not run: the notebook was stopped before it."
        return {
            step.grade_id: self.cells.get(step.index)
            or replace(failure(step, "not_run", unrun), cause=cause)
            for step in self.steps
            if step.kind == "test"
        }


Runner = Callable[[list[Step]], Run]


def _was_kept_waiting(step: Step, clock: Clock) -> bool:
    """Whether a test that times the answer for itself has had to wait for a core."""
    waited = clock.read_at - clock.started > 1.25 * clock.spent + 0.05
    return step.kind == "test" and waited and bool(READS_THE_CLOCK.search(step.source))
