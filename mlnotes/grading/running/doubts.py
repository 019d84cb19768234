"""Tell a failure that is surely the answer's from one that may come from outside it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from mlnotes.course.analysis import Names, check_calls, dependencies, excerpt, parse
from mlnotes.grading.running.jobs import Cause, CellResult, Job
from mlnotes.grading.running.steps import Step

READS_THE_MACHINE = re.compile(
    r"\b(open|exists|is_?file|glob|listdir|getenv|input)\(|\.environ\b|except.*(Import|NotFound)Error"
)
COMMENT_OR_STRING = re.compile(r"""#.*|("{3}|'{3})[\s\S]*?\1|".*?"|'.*?'""")
NEXT_STATEMENT = re.compile(r"\n(?=[^\s#)\]}])")  # an unindented line


@dataclass(frozen=True)
class FailedCell:
    """A cell, other than a test, that did not run to its end."""

    step: Step
    unbound: Names  # what the rest of it would have defined
    error: str
    cause: Cause | None  # None if the fault is in the cell itself, as a syntax error is

    def would_define(self, name: str) -> bool:
        """Whether it would have defined the name. `import *` and `%run` can define any."""
        any_name = self.cause and self.cause.sure and (not self.unbound or "*" in self.unbound)
        return bool(name and (name in self.unbound or any_name))


def outside_cause(
    test: Step, undefined: str, earlier: Sequence[Step], failed: Collection[FailedCell]
) -> Cause | None:
    """What outside the answer may be why a test failed. `undefined` is its NameError's name."""
    statements = [
        s for step in earlier if step.kind != "test" for s in parse(step.source).statements
    ]
    tested = parse(test.source).reads
    relied_on = dependencies(tested, statements)
    reached = tested.union(*(statement.reads for statement in relied_on))
    for cell in failed:
        if cell.cause and (cell.unbound & reached or cell.would_define(undefined)):
            return cell.cause
        if cell.unbound & reached and _has_stray_line(cell.step.source, reached):
            return Cause(f"{cell.step.title} has a stray line that is not Python")
    if undefined and not any(cell.would_define(undefined) for cell in failed):
        return Cause(f"the name {undefined} is not defined above its test", undefined=True)
    if not test.is_course_check:
        return None
    # The rest are ways in which the same function may have given other results to the learner.
    if any(step.kind == "own" and _reads_the_machine(step.source, reached) for step in earlier):
        return Cause("an answer depends on the student's files or machine", sure=True)
    answers = tested | {step.grade_id for step in earlier}
    definitions = (s for s in relied_on if s.is_function or s.is_assignment)
    for name, times in Counter(name for s in definitions for name in s.binds - answers).items():
        if times > 1:
            return Cause(f"an answer relies on {name}, which the notebook sets more than once")
    return None


def _has_stray_line(source: str, reached: Names) -> bool:
    """Whether a cell has a syntax error, but in no function and no value that a test reaches."""
    broken = [part for part in NEXT_STATEMENT.split(source) if not parse(part).valid]
    in_answer = (re.match(r"(def|class)\b", part) or parse(part).binds & reached for part in broken)
    return not parse(source).valid and not any(in_answer)


def _reads_the_machine(source: str, reached: Names) -> bool:
    """Whether the part of a cell that a test reaches looks for a file, a variable or a module."""
    return bool(READS_THE_MACHINE.search(COMMENT_OR_STRING.sub("", excerpt(source, reached))))


def checked_elsewhere(test: Step, steps: Sequence[Step]) -> Cause | None:
    """For an answer left blank: whether the learner gave `check` something else in its place."""
    calls = [call for step in steps if step.kind == "own" for call in check_calls(step.source)]
    for name in test.exercises:
        if any(call.exercise == name and call.answer not in ("", name) for call in calls):
            return Cause(f"{name} is left blank, and another cell checks something in its place")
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
    """Whether the test had passed when the notebook was saved. This clue earns no points."""
    if test.exercises:
        return job.ticks.issuperset(test.exercises)
    cell = job.notebook["cells"][test.index]
    errors = any(output.get("output_type") == "error" for output in cell.get("outputs", []))
    return bool(cell.get("execution_count")) and not errors
