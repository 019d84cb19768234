"""Take a notebook through its steps, starting again without any cell that hangs or crashes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from mlnotes.course.analysis import parse
from mlnotes.grading.running.budget import SLEEPING, Budget
from mlnotes.grading.running.clock import Clock
from mlnotes.grading.running.doubts import Setback, cause_of, checked_elsewhere
from mlnotes.grading.running.jobs import Cause, CellResult, Job
from mlnotes.grading.running.points import displays_of, failure, mark, text_of
from mlnotes.grading.running.steps import Step, needs_of, still_needed
from mlnotes.grading.running.worker import Message, Worker

MOST_RESTARTS = 50
ROOM_FOR_DISPLAYS = 20_000_000  # characters
NOT_RUN = "[not run to its end: no test relies on this cell, and the time for such cells was up]"
HELD_UP = "a test reads the clock, and the machine was busy"
READS_THE_CLOCK = re.compile(r"\b(time|perf_counter|monotonic|timeit|now)\(")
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
    kernel: Worker
    budget: Budget
    seed: int
    room: int  # for output
    room_for_displays: int = ROOM_FOR_DISPLAYS
    cells: dict[int, CellResult] = field(default_factory=dict)
    outputs: dict[int, str] = field(default_factory=dict)
    displays: dict[int, list[dict[str, str]]] = field(default_factory=dict)
    setbacks: dict[int, Setback] = field(default_factory=dict)
    done: set[int] = field(default_factory=set)
    cut_short: set[int] = field(default_factory=set)
    own_words: set[int] = field(default_factory=set)  # tests whose text the grader wrote
    troubles: list[str] = field(default_factory=list)

    def through(self) -> Self:
        asked_for = sorted(self.job.model_answers.names) if self.job.model_answers else []
        needs = {**needs_of(self.steps), "seed": self.seed, "asked_for": asked_for}
        for _ in range(MOST_RESTARTS):
            if all(step.index in self.done for step in self.steps):
                break
            sound = [step for step in self.steps if step.index not in self.cut_short]
            self.kernel.start(self.job, needs)
            try:
                fatal = self.attempt(still_needed(sound, self.done))
            finally:
                ending = self.kernel.stop()
            if fatal:
                self.give_up_on(fatal[0], ending or fatal[1])
        return self

    def attempt(self, steps: list[Step]) -> tuple[Step, str] | None:
        """Run the steps in one process. Returns the step that ended it, if one did, and how."""
        for position, step in enumerate(steps):
            pot = "again" if step.index in self.done else step.pot
            seconds = self.budget.allow(pot, step, steps[position + 1 :])
            if seconds <= 0:
                self.give_up_on(step, "timeout", ran=False)
                continue
            clock = Clock(self.kernel.meter, seconds, 1 if pot == "aside" else SLEEPING)
            kind = "check" if step.is_course_check else step.kind
            request = dict(kind=kind, source=step.source, shown=step.shown)
            try:
                reply = self.kernel.run(request, clock)
            except (TimeoutError, EOFError):
                return step, clock.ending or "crash"
            finally:
                self.budget.left[pot] -= clock.spent
            if step.index not in self.done:
                self.record(step, reply | ({"lacks": HELD_UP} if _held_up(step, clock) else {}))
            if (limit := clock.ending or text_of(reply, "limit", 20)) in ENDINGS:
                self.give_up_on(step, limit, reply)
        return None

    def record(self, step: Step, reply: Message) -> None:
        self.done.add(step.index)
        error, undefined = text_of(reply, "error", 2000), text_of(reply, "undefined", 80)
        lacks, stale = text_of(reply, "lacks", 200), text_of(reply, "stale", 200)
        cause = Cause(lacks, sure=True) if lacks else Cause(stale) if stale else None
        if step.kind == "test":
            cell = mark(step, reply, self.seed)
            if cell.mistake == "not_started":
                cell = replace(cell, cause=checked_elsewhere(step, self.steps))
            elif not cell.passed:
                cell = replace(cell, cause=cell.cause or cause, error=error)
                cell = self.explained(step, cell, undefined)
            self.cells[step.index] = cell
            return
        if error:
            behind = (s.cause for s in self.setbacks.values() if s.left_out(undefined))
            undone = parse(text_of(reply, "undone", len(step.source))).binds
            self.setbacks[step.index] = Setback(step, undone, error, next(behind, cause))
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
        """A failure, with the error of an answer's cell that lies behind it, and with its cause."""
        earlier = [step for step in self.steps if step.index < test.index]
        last_test = max((step.index for step in earlier if step.kind == "test"), default=-1)
        for setback in self.setbacks.values():
            leads_up = setback.step.grade_id and setback.step.index > last_test
            if leads_up or setback.left_out(undefined):
                stopped = f"{setback.step.title} stopped: {setback.error}"
                cell = replace(cell, text=f"{cell.text}\n\nBefore that, {stopped}")
        if cell.cause or cell.mistake in ("reads_global", "calls_reference", "memorised"):
            return cell
        return replace(cell, cause=cause_of(test, undefined, earlier, self.setbacks.values()))

    def give_up_on(
        self, step: Step, ending: str, reply: Message | None = None, ran: bool = True
    ) -> None:
        """Leave the step out from now on. Points that it earned in an earlier process stand."""
        repeated = step.index in self.done and reply is None
        self.done.add(step.index)
        self.cut_short.add(step.index)
        if step.pot == "aside" and ending in ("timeout", "starved"):
            self.say(step, NOT_RUN)
            return
        what = ENDINGS.get(ending, "crashed Python") + f" ({ending})" * ending.startswith("SIG")
        self.troubles.append(f"{step.title} {what}" if ran else "it ran out of time before its end")
        # With no fault of the student's, only a person can say what the notebook would have earned.
        cause = Cause(f"{step.title} {what}", sure=ending == "starved" or step.kind == "setup")
        if step.kind != "test":
            self.setbacks[step.index] = Setback(step, parse(step.source).binds, f"it {what}", cause)
            self.say(step, f"[this cell {what}]")
        elif not repeated:
            self.budget.hung = True
            cell = self.stopped(step, ending, what, ran)
            self.cells[step.index] = replace(cell, cause=cause, error=f"it {what}")

    def stopped(self, test: Step, ending: str, what: str, ran: bool) -> CellResult:
        """The mark for a test that was cut short."""
        mistake, cell = ending if ending in ENDINGS else "crash", self.cells.get(test.index)
        if cell and cell.mistake == "interrupted":  # the checker names the case that hung
            return failure(test, mistake, cell.text.replace("was interrupted", what, 1))
        self.own_words.add(test.index)
        if not ran:
            return failure(test, "not_run", "This test did not run: the time was up before it.")
        text = f"Your code {what} during this test."
        advice = "\n  Look for a loop whose condition never becomes false." * (ending == "timeout")
        return failure(test, mistake, text + advice)

    def say(self, step: Step, remark: str) -> None:
        if step.kind == "own":
            self.outputs[step.index] = f"{self.outputs.get(step.index, '')}\n{remark}".lstrip()

    def has_words_on(self, step: Step) -> bool:
        cell = self.cells.get(step.index)
        said = step.index in self.outputs or bool(cell and cell.text)
        return said and step.index not in self.own_words

    def marks(self) -> dict[str, CellResult]:
        """The mark for every test, by grade id."""
        cause = Cause("Python had to be started again too many times")
        unrun = "This test did not run: the notebook was stopped before it."
        return {
            step.grade_id: self.cells.get(step.index)
            or replace(failure(step, "not_run", unrun), cause=cause)
            for step in self.steps
            if step.kind == "test"
        }


Runner = Callable[[list[Step]], Run]


def _held_up(step: Step, clock: Clock) -> bool:
    """Whether a test that times the answer for itself has had to wait for a core."""
    waited = clock.read_at - clock.started > 1.25 * clock.spent + 0.05
    return step.kind == "test" and waited and bool(READS_THE_CLOCK.search(step.source))
