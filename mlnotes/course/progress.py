"""The learner's progress through the course, read from the checks saved in their notebooks."""

import hashlib
import os
import re
from dataclasses import dataclass
from datetime import datetime
from html import escape
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from mlnotes.course import ticks
from mlnotes.course.cells import nbgrader_metadata
from mlnotes.course.folder import editions, lesson_of, notebooks_in
from mlnotes.course.reading import Unreadable, read_file
from mlnotes.exercises import session

SERVED = "MLNOTES_FOLDER"  # the variable in which `mlnotes start` names the folder that it serves
_HEADING = re.compile(r"^```[\s\S]*?^```|^#{1,6} +(.+?)[ #]*$", re.MULTILINE)
_SIGNS = {"passed": "✓", "failed": "✗", "not started": "○"}
# JupyterLab's theme supplies the colours. The shapes say the same to those who cannot see them.
_COLORS = {
    "passed": "var(--jp-success-color1, #2e8b57)",
    "failed": "var(--jp-warn-color1, #d55e00)",
    "not started": "var(--jp-ui-font-color2, #808080)",
}
_LEFT = 'style="text-align: left"'


@dataclass(frozen=True)
class Step:
    """One exercise, the anchor of its text, and what its check last said."""

    name: str
    anchor: str
    state: str


@dataclass(frozen=True)
class Lesson:
    """One lesson, and the file that holds the learner's work on it."""

    number: str
    title: str
    file: str
    steps: tuple[Step, ...]

    @property
    def passed(self) -> int:
        return sum(step.state == "passed" for step in self.steps)

    def link(self, text: str, step: Step | None = None) -> str:
        anchor = f"#{step.anchor}" if step else ""
        return f'<a href="{quote(self.file)}{anchor}">{text}</a>'


@dataclass(frozen=True, repr=False)
class Progress:
    """The whole course. A notebook shows it as a table of links."""

    lessons: tuple[Lesson, ...]
    unreadable: tuple[str, ...]
    counted: datetime
    version: str | None  # of the folder, if `mlnotes start` is serving it and can count again

    @property
    def passed(self) -> int:
        return sum(lesson.passed for lesson in self.lessons)

    @property
    def total(self) -> int:
        return sum(len(lesson.steps) for lesson in self.lessons)

    @property
    def next(self) -> tuple[Lesson, Step] | None:
        """The first exercise that has not passed."""
        steps = ((lesson, step) for lesson in self.lessons for step in lesson.steps)
        return next((pair for pair in steps if pair[1].state != "passed"), None)

    def __repr__(self) -> str:
        lines = [f"{self.passed} of {self.total} exercises passed."]
        if self.next:
            lines[0] += f" Next: {self.next[1].name}, in {self.next[0].file}"
        width = max((len(lesson.title) for lesson in self.lessons), default=0)
        for lesson in self.lessons:
            signs = "".join(_SIGNS[step.state] for step in lesson.steps)
            count = f"{lesson.passed}/{len(lesson.steps)}"
            lines.append(f"{lesson.number}  {lesson.title:{width}}  {count:>5}  {signs}")
        return "\n".join([*lines, *self.unreadable])

    def _repr_html_(self) -> str:
        script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        return f"{self.table()}<script>{script}</script>" if self.version else self.table()

    def table(self) -> str:
        rows = "".join(map(_row, self.lessons))
        onward = "You have finished the course."
        if self.next:
            lesson, step = self.next
            where = f"<code>{escape(step.name)}</code> in lesson {lesson.number}"
            onward = f"Next: {lesson.link(where, step)}"
        live = f' class="mlnotes-progress" data-version="{self.version}"' if self.version else ""
        again = "" if self.version else " Run this cell to count again."
        return (
            f"<div{live}>"
            f"<p><strong>{self.passed} of {self.total} exercises passed.</strong> {onward}</p>"
            f'<table style="margin-left: 0; font-size: 100%">{rows}</table>'
            + "".join(f"<p>{escape(problem)}</p>" for problem in self.unreadable)
            + "<p><small>✓ passed &ensp; ✗ not right yet &ensp; ○ not checked yet. This is the "
            f"work saved by {self.counted:%H:%M on %d %B %Y}.{again}</small></p></div>"
        )


def _row(lesson: Lesson) -> str:
    signs = " ".join(
        lesson.link(
            f'<span title="{escape(step.name)}: {step.state}" '
            f'style="color: {_COLORS[step.state]}">{_SIGNS[step.state]}</span>',
            step,
        )
        for step in lesson.steps
    )
    return (
        f"<tr><td>{lesson.number}</td><td {_LEFT}>{lesson.link(escape(lesson.title))}</td>"
        f"<td>{lesson.passed}/{len(lesson.steps)}</td><td {_LEFT}>{signs}</td></tr>"
    )


def progress(folder: str | Path = ".") -> Progress:
    """How far the notebooks saved in `folder` have come. Nothing is run, and nothing is written."""
    folder, lessons = Path(folder), editions()
    current = version(folder) if os.environ.get(SERVED) == str(folder.resolve()) else None
    best = {name: _lesson(name, blank, f"{name}.ipynb", {}) for name, blank in lessons.items()}
    unreadable = []
    for path in notebooks_in(folder):
        try:
            notebook = read_file(path)
        except Unreadable as error:
            unreadable.append(f"{path.name} is not counted. {error}")
            continue
        if name := lesson_of(path, notebook, lessons):
            copy = _lesson(name, lessons[name], path.name, _marks(path, notebook, lessons[name]))
            best[name] = max(best[name], copy, key=lambda c: _merit(c, folder, name))
    return Progress(tuple(best.values()), tuple(unreadable), datetime.now(), current)


def version(folder: Path) -> str:
    """A word that changes whenever a notebook in `folder` is saved, renamed or removed."""
    files = [(path.name, path.stat().st_mtime_ns) for path in notebooks_in(folder) if path.exists()]
    return hashlib.sha256(ascii(files).encode()).hexdigest()[:16]


def _merit(copy: Lesson, folder: Path, name: str) -> tuple[int, int, bool, bool]:
    """Of several copies of a lesson, the one that has come furthest counts."""
    tried = sum(step.state != "not started" for step in copy.steps)
    return copy.passed, tried, (folder / copy.file).exists(), copy.file == f"{name}.ipynb"


def _marks(path: Path, notebook: NotebookNode, edition: NotebookNode) -> dict[str, str]:
    """The last word on each exercise: remembered, saved, or said in this kernel since the save."""
    known = ticks.remembered(path.parent) - set(ticks.fingerprints(edition).values())
    marks = {name: "passed" for name, word in ticks.fingerprints(notebook).items() if word in known}
    marks |= ticks.verdicts(notebook)
    if path.parent.resolve() == Path.cwd():
        for name, (verdict, when) in session.latest.items():
            if when > path.stat().st_mtime and verdict.mistake != "not_started":
                marks[name] = "passed" if verdict.passed else "failed"
    return marks


def _headings(cell: NotebookNode) -> list[str]:
    return [re.sub(r"[`*]", "", heading) for heading in _HEADING.findall(cell.source) if heading]


def _anchor(prose: NotebookNode) -> str:
    """The cell's last heading, or else the cell. JupyterLab cannot follow a quoted anchor."""
    anchor = "".join(_headings(prose)[-1:]).replace(" ", "-")
    return anchor if re.fullmatch(r"[\w:,?-]+", anchor, re.ASCII) else f"cell-id={prose.id}"


def _lesson(name: str, edition: NotebookNode, file: str, marks: dict[str, str]) -> Lesson:
    anchor, steps = "", []
    for cell in edition.cells:
        if cell.cell_type == "markdown":
            anchor = _anchor(cell)
        elif nbgrader_metadata(cell).get("solution"):
            exercise = nbgrader_metadata(cell)["grade_id"]
            steps.append(Step(exercise, anchor, marks.get(exercise, "not started")))
    headings = _headings(edition.cells[0])
    title = re.sub(r"^(Lesson )?\d+\W+", "", headings[0]) if headings else name
    return Lesson(name[:2], title, file, tuple(steps))
