"""Turn a rebuilt notebook into the steps that its process is asked to run."""

import re
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Literal

from nbformat import NotebookNode

from mlnotes.course.analysis import check_calls
from mlnotes.course.cells import nbgrader_metadata, without_hidden
from mlnotes.exercises import find
from mlnotes.grading.running.skipping import trim
from mlnotes.paths import DATA

DEMONSTRATION = re.compile(r"cell-[0-9a-f]{8}")  # ids from nbgrader's toolbar have 16 digits
DATA_SET = re.compile(r"\bdatasets(?:\.| import )(\w{1,40})")
SLOW_IMPORTS = {  # a pattern in a notebook's code, and a library to load once for all submissions
    r"\b(matplotlib|seaborn|pylab|plots)\b": "matplotlib.pyplot",
    r"\bpandas\b": "pandas",
    r"\b(ipywidgets|plots)\b": "ipywidgets",
    r"\b(from|import) sklearn\b": "sklearn",
    r"\bmlnotes(\.| import (\([^)]*|[\w, ]*))\bmodels\b": "mlnotes.models",
    r"\bdatasets\b": "mlnotes.datasets",
}


@dataclass(frozen=True)
class Step:
    """One code cell to run.

    Its `kind` is "own" for the learner's code, "demonstration" for a lesson's locked cell, "setup"
    for an instructor's locked cell, or "test".
    """

    index: int  # of its cell
    kind: Literal["own", "demonstration", "setup", "test"]
    source: str
    grade_id: str = ""  # only an answer or a test has one
    points: float = 0
    allowance: str = "assignment"  # the part of the Budget that pays for its time
    shown: bool = False  # a person will mark it, so its pictures are kept

    @property
    def title(self) -> str:
        if not self.grade_id or self.grade_id.startswith("cell-"):
            return f"cell {self.index + 1}"
        return f"the {'test' if self.kind == 'test' else 'answer to'} {self.grade_id}"

    @property
    def visible(self) -> str:
        """The source as the student was given it."""
        return self.source if self.kind == "own" else without_hidden(self.source)

    @cached_property
    def exercises(self) -> list[str]:
        """The course's exercises that must be confirmed for this test to pass."""
        calls = check_calls(self.source, "__check__") if self.kind == "test" else []
        return [call.exercise for call in calls if call.top_level]

    @property
    def is_course_check(self) -> bool:
        """Whether it is nothing but the `check` of one exercise."""
        if not self.exercises:
            return False
        call = check_calls(self.source, "__check__")[0]
        alone = f'__check__("{call.exercise}", {call.answer})'
        return call.answer.isidentifier() and self.source.rstrip().replace("'", '"') == alone


def steps_of(
    notebook: NotebookNode, added: Set[int] = frozenset(), shown: Set[int] = frozenset()
) -> list[Step]:
    """The notebook's code in order, without the demonstrations that nothing depends on."""
    steps = [
        _step(index, cell, "added" if index in added else "assignment", index in shown)
        for index, cell in enumerate(notebook["cells"])
        if cell["cell_type"] == "code"
    ]
    demonstrations = {step.index for step in steps if step.kind == "demonstration"}
    steps = [replace(step, source=source) for step, source in _trimmed(steps, demonstrations)]
    steps = [step for step in steps if step.source.strip() or step.kind == "test"]
    if not any(step.allowance == "added" for step in steps):
        return steps
    optional = demonstrations | (added - shown)
    return [
        replace(step, allowance="unneeded") if step.index in optional and not source else step
        for step, source in _trimmed(steps, optional)
    ]


def still_needed(steps: list[Step], done: Set[int]) -> list[Step]:
    """The steps that are left after a restart, and those done before that they depend on."""
    if not done:
        return steps
    return [step for step, source in _trimmed(steps, done) if source or step.index not in done]


def _trimmed(steps: list[Step], optional: Set[int]) -> list[tuple[Step, str]]:
    """Each step with its source or, if it is optional, with the part that other steps need."""
    sources = trim([step.source for step in steps], [step.index in optional for step in steps])
    return list(zip(steps, sources))


def _step(index: int, cell: NotebookNode, allowance: str, shown: bool) -> Step:
    metadata, source = nbgrader_metadata(cell), cell["source"]
    grade_id = metadata.get("grade_id", "")
    step = Step(index, "own", source, allowance=allowance, shown=shown)
    if metadata.get("solution"):
        return replace(step, grade_id=grade_id)
    if metadata.get("task") or not (metadata.get("grade") or metadata.get("locked")):
        return step
    if metadata.get("grade"):
        return Step(index, "test", _with_evidence(source), grade_id, float(metadata["points"]))
    return replace(step, kind="demonstration" if DEMONSTRATION.fullmatch(grade_id) else "setup")


@lru_cache(maxsize=1024)
def _with_evidence(test: str) -> str:
    """The test, with each `check` of a course exercise renamed `__check__`.

    inside/testing.py defines that name, as a check that also sends the answer's results back.
    """
    for call in reversed(check_calls(test)):
        if call.function in ("check", "mlnotes.check"):
            with suppress(LookupError):  # an instructor's own function of that name
                find(call.exercise)
                test = f"{test[: call.start]}__check__{test[call.start + len(call.function) :]}"
    return test


def preloads(steps: list[Step]) -> dict[str, Any]:
    """What to load before the steps are timed. The fork server learns nothing else about them."""
    code = "\n".join(step.source for step in steps)
    modules = [module for pattern, module in SLOW_IMPORTS.items() if re.search(pattern, code)]
    lesson = "\n".join(step.source for step in steps if step.kind == "demonstration")
    plots = re.findall(r"^from mlnotes\.plots import (\w+)", lesson, re.MULTILINE)
    data = {name for name in DATA_SET.findall(code) if (DATA / f"{name}.csv").exists()}
    return {
        "modules": modules + [f"mlnotes.plots.{name}" for name in plots],
        "data": sorted(data),
        "exercises": [name for step in steps for name in step.exercises],
    }
