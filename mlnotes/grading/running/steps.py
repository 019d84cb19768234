"""Turn a rebuilt notebook into the steps that its process is asked to run."""

import re
from collections.abc import Callable, Set
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from nbformat import NotebookNode

from mlnotes.course.cells import without_hidden
from mlnotes.grading.running.skipping import needed
from mlnotes.paths import DATA

DEMONSTRATION = re.compile(r"cell-[0-9a-f]{8}")  # ids from nbgrader's toolbar have 16 digits
CHECK = re.compile(r"""(?<![\w.])(?:mlnotes\.)?check(\(\s*["'](\w+)["'])""")
RECORDED_CHECK = re.compile(r"""^__check__\(\s*["'](\w+)["']""", re.MULTILINE)
DATA_SET = re.compile(r"\bdatasets(?:\.| import )(\w{1,40})")
ONE_CHECK = re.compile(r"""__check__\(["']\w+["'], \w+\)\s*""")
SLOW_IMPORTS = {  # a pattern in a notebook's code, and a library to load once for all submissions
    r"\b(matplotlib|seaborn|pylab|plots)\b": "matplotlib.pyplot",
    r"\bpandas\b": "pandas",
    r"\b(ipywidgets|plots)\b": "ipywidgets",
    r"\bmodels\b": "mlnotes.models",
    r"\bdatasets\b": "mlnotes.datasets",
    r"\b(mlnotes|__check__)\b": "mlnotes.exercises.session",
}


@dataclass(frozen=True)
class Step:
    """One cell's code. `kind` is "own" (the learner's), "demonstration", "setup" or "test".

    Its time comes out of `pot` in the budget. If it is `shown`, its pictures are kept.
    """

    index: int
    kind: str
    source: str
    grade_id: str = ""
    points: float = 0
    pot: str = "work"
    shown: bool = False

    @property
    def title(self) -> str:
        if not self.grade_id or self.grade_id.startswith("cell-"):
            return f"cell {self.index + 1}"
        return f"the {'test' if self.kind == 'test' else 'answer to'} {self.grade_id}"

    @property
    def visible(self) -> str:
        """The source as the student was given it."""
        return self.source if self.kind == "own" else without_hidden(self.source)

    @property
    def exercises(self) -> list[str]:
        """The course's exercises that must be confirmed for this test to pass."""
        return RECORDED_CHECK.findall(self.source) if self.kind == "test" else []

    @property
    def is_course_check(self) -> bool:
        """Whether it is nothing but the `check` of one exercise."""
        return self.kind == "test" and bool(ONE_CHECK.fullmatch(self.source))


def steps_of(
    notebook: NotebookNode, added: Set[int] = frozenset(), shown: Set[int] = frozenset()
) -> list[Step]:
    """The notebook's code in order, without the demonstrations that nothing depends on."""
    steps = [
        _step(index, cell, "added" if index in added else "work", index in shown)
        for index, cell in enumerate(notebook["cells"])
        if cell["cell_type"] == "code"
    ]
    sources = _needed(steps, lambda step: step.kind == "demonstration")
    steps = [
        replace(s, source=text)
        for s, text in zip(steps, sources)
        if text.strip() or s.kind == "test"
    ]
    if not any(step.pot == "added" for step in steps):
        return steps
    spare = {s.index for s in steps if s.kind == "demonstration" or s.index in added - shown}
    sources = _needed(steps, lambda step: step.index in spare)
    return [
        replace(step, pot="aside") if step.index in spare and not source else step
        for step, source in zip(steps, sources)
    ]


def still_needed(steps: list[Step], done: Set[int]) -> list[Step]:
    """The steps that are left after a restart, and those done before that they depend on."""
    if not done:
        return steps
    sources = _needed(steps, lambda step: step.index in done)
    return [step for step, source in zip(steps, sources) if source or step.index not in done]


def _needed(steps: list[Step], optional: Callable[[Step], bool]) -> list[str]:
    return needed([step.source for step in steps], [optional(step) for step in steps])


def _step(index: int, cell: NotebookNode, pot: str, shown: bool) -> Step:
    kind, marks = kind_of(cell), cell["metadata"].get("nbgrader", {})
    if kind == "test":
        points = float(marks["points"])
        return Step(index, kind, recording(cell["source"]), marks["grade_id"], points)
    answer = marks.get("grade_id", "") if marks.get("solution") else ""
    return Step(index, kind, cell["source"], answer, pot=pot, shown=shown)


def kind_of(cell: NotebookNode) -> str:
    marks = cell["metadata"].get("nbgrader", {})
    if marks.get("solution") or marks.get("task"):
        return "own"
    if marks.get("grade"):
        return "test"
    if not marks.get("locked"):
        return "own"
    return "demonstration" if DEMONSTRATION.fullmatch(marks.get("grade_id", "")) else "setup"


@lru_cache(maxsize=1024)
def recording(test: str) -> str:
    """The test, with each `check` of a course exercise sent to a function that keeps evidence."""
    if not CHECK.search(test):
        return test
    from mlnotes.exercises import find

    def replace(call: re.Match[str]) -> str:
        try:
            find(call[2])
        except LookupError:  # an instructor's own function of that name
            return call[0]
        return f"__check__{call[1]}"

    return CHECK.sub(replace, test)


def needs_of(steps: list[Step]) -> dict[str, Any]:
    """What the warm process should have ready. It learns nothing else about a submission."""
    code = "\n".join(step.source for step in steps)
    modules = [module for pattern, module in SLOW_IMPORTS.items() if re.search(pattern, code)]
    lesson = "\n".join(step.source for step in steps if step.kind == "demonstration")
    plots = re.findall(r"^from mlnotes\.plots import (\w+)", lesson, re.MULTILINE)
    return {
        "modules": modules + [f"mlnotes.plots.{name}" for name in plots],
        "data": sorted(
            {name for name in DATA_SET.findall(code) if (DATA / f"{name}.csv").exists()}
        ),
        "exercises": [name for step in steps for name in step.exercises],
    }
