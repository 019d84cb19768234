"""Tell a failure that may come from a notebook's surroundings from one that is the answer's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from mlnotes.course.analysis import Statement, excerpt, needed, parse
from mlnotes.grading.running.jobs import Cause, CellResult, Job
from mlnotes.grading.running.steps import Step

LOOKS_AROUND = re.compile(
    r"\b(open|exists|is_?file|glob|listdir|getenv|input)\(|\.environ\b|except.*(Import|NotFound)Error"
)
WORDS = re.compile(r"""#.*|("{3}|'{3})[\s\S]*?\1|".*?"|'.*?'""")  # comments and strings
MARGIN = re.compile(r"\n(?=[^\s#)\]}])")  # where a cell's next statement starts


@dataclass(frozen=True)
class Setback:
    """A cell that did not finish: the names that it left undone, and what it said.

    It has no `cause` if the fault is in the cell itself, as a syntax error is.
    """

    step: Step
    names: frozenset[str]
    error: str
    cause: Cause | None

    def left_out(self, name: str) -> bool:
        """Whether it would have defined the name. `import *` and `%run` can define any."""
        anything = self.cause and self.cause.sure and (not self.names or "*" in self.names)
        return bool(name and (name in self.names or anything))


def cause_of(
    test: Step, undefined: str, earlier: Sequence[Step], setbacks: Iterable[Setback]
) -> Cause | None:
    """What outside the answer may be why a test failed. `undefined` is a name that it missed."""
    setbacks = list(setbacks)
    statements = [
        s for step in earlier if step.kind != "test" for s in parse(step.source).statements
    ]
    asked = parse(test.source).uses
    relied_on = needed(asked, statements)
    reached = asked.union(*(statement.uses for statement in relied_on))
    for setback in setbacks:
        if setback.cause and (setback.names & reached or setback.left_out(undefined)):
            return setback.cause
        if setback.names & reached and _has_stray_line(setback.step.source, reached):
            return Cause(f"{setback.step.title} has a stray line that is not Python")
    if undefined and not any(setback.left_out(undefined) for setback in setbacks):
        return Cause(f"the name {undefined} is not defined above its test", undefined=True)
    if test.is_course_check:
        return _unsteady(asked, relied_on, earlier)
    return None


def checked_elsewhere(test: Step, steps: Sequence[Step]) -> Cause | None:
    """For an answer left blank: whether the learner gave `check` something else in its place."""
    for name in test.exercises:
        call = re.compile(rf"""\bcheck\(\s*["']{name}["']\s*,(?!\s*{name}\s*\))""")
        if any(step.kind == "own" and call.search(step.source) for step in steps):
            return Cause(f"{name} is left blank, and another cell checks something in its place")
    return None


def _has_stray_line(source: str, reached: frozenset[str]) -> bool:
    """Whether a cell has a syntax error, but in no function and no value that a test reaches."""
    broken = [part for part in MARGIN.split(source) if not parse(part).valid]
    in_answer = (re.match(r"(def|class)\b", part) or parse(part).binds & reached for part in broken)
    return not parse(source).valid and not any(in_answer)


def _unsteady(
    asked: frozenset[str], relied_on: list[Statement], earlier: Sequence[Step]
) -> Cause | None:
    """What may have been different when the learner ran the same function."""
    for step in earlier:
        if step.kind == "own" and LOOKS_AROUND.search(step.source):
            names = asked.union(*(statement.uses for statement in relied_on))
            code = WORDS.sub("", excerpt(step.source, names))
            if LOOKS_AROUND.search(code):
                return Cause("an answer depends on the student's files or machine", sure=True)
    made = (statement for statement in relied_on if statement.function or statement.assignment)
    answers = asked | {step.grade_id for step in earlier}
    for name, times in Counter(name for s in made for name in s.binds - answers).items():
        if times > 1:
            return Cause(f"an answer relies on {name}, which the notebook sets more than once")
    return None


def doubts(job: Job, steps: Sequence[Step], cells: Mapping[str, CellResult]) -> tuple[str, ...]:
    """A sentence for each cause that a person must weigh, with the points at stake."""
    ticked = {step.grade_id for step in steps if step.kind == "test" and _had_passed(job, step)}
    at_stake = defaultdict[str, float](float)
    for name, cell in cells.items():
        if cell.cause and cell.max_points and (cell.cause.sure or name in ticked):
            passed = "" if cell.cause.sure else ", though the saved notebook shows a pass"
            at_stake[cell.cause.text + passed] += (cell.max_points - cell.points) or cell.points
    said = [f"{text} ({points:g} point{'s' * (points != 1)})" for text, points in at_stake.items()]
    return tuple(said[:5])


def _had_passed(job: Job, test: Step) -> bool:
    """Whether the test had passed when the notebook was saved. A clue, which earns nothing."""
    if test.exercises:
        return job.ticks.issuperset(test.exercises)
    cell = job.notebook["cells"][test.index]
    errors = any(output.get("output_type") == "error" for output in cell.get("outputs", []))
    return bool(cell.get("execution_count")) and not errors
