"""Turn a rebuilt notebook into the steps that its process is asked to run."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from mlnotes.grading.running.skipping import needed
from mlnotes.paths import DATA

if TYPE_CHECKING:
    from nbformat import NotebookNode

DEMONSTRATION = re.compile(r"cell-[0-9a-f]{8}")  # ids from nbgrader's toolbar have 16 digits
CHECK = re.compile(r"""(?<![\w.])(?:mlnotes\.)?check(\(\s*["'](\w+)["'])""")
RECORDED_CHECK = re.compile(r"""^__check__\(\s*["'](\w+)["']""", re.MULTILINE)
DATA_SET = re.compile(r"\bdatasets(?:\.| import )(\w{1,40})")
ONE_CHECK = re.compile(r"""__check__\(["']\w+["'], \w+\)\s*""")
HIDDEN = re.compile(
    r"^[^\n]*BEGIN HIDDEN TESTS.*?(END HIDDEN TESTS[^\n]*|\Z)", re.MULTILINE | re.DOTALL
)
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
    """One cell's code. `kind` is "own" (the learner's), "demonstration", "setup" or "test"."""

    index: int
    kind: str
    source: str
    grade_id: str = ""
    points: float = 0

    @property
    def visible(self) -> str:
        """The source as the student was given it."""
        return HIDDEN.sub("", self.source) if self.kind == "test" else self.source

    @property
    def exercises(self) -> list[str]:
        """The course's exercises that must be confirmed for this test to pass."""
        return RECORDED_CHECK.findall(self.source) if self.kind == "test" else []

    @property
    def is_course_check(self) -> bool:
        """Whether it is nothing but the `check` of one exercise, which takes milliseconds."""
        return self.kind == "test" and bool(ONE_CHECK.fullmatch(self.source))


def steps_of(notebook: NotebookNode) -> list[Step]:
    """The notebook's code in order, without the demonstrations that nothing depends on."""
    cells = [
        (index, cell, kind_of(cell))
        for index, cell in enumerate(notebook["cells"])
        if cell["cell_type"] == "code"
    ]
    sources = needed(
        [
            recording(cell["source"]) if kind == "test" else cell["source"]
            for _, cell, kind in cells
        ],
        [kind == "demonstration" for _, _, kind in cells],
    )
    steps = []
    for (index, cell, kind), source in zip(cells, sources):
        marks = cell["metadata"].get("nbgrader", {})
        if kind == "test":
            steps.append(Step(index, kind, source, marks["grade_id"], float(marks["points"])))
        elif source.strip():
            answer = marks.get("grade_id", "") if marks.get("solution") else ""
            steps.append(Step(index, kind, source, answer))
    return steps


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
