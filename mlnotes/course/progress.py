"""The learner's progress through the course, read from the checks saved in their notebooks."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from mlnotes.course.folder import editions, lesson_of, notebooks_in
from mlnotes.course.marks import saved_marks
from mlnotes.course.outline import grading
from mlnotes.course.reading import Unreadable, read_file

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
        rows = "".join(map(_row, self.lessons))
        onward = "You have finished the course."
        if self.next:
            lesson, step = self.next
            where = f"<code>{escape(step.name)}</code> in lesson {lesson.number}"
            onward = f"Next: {lesson.link(where, step)}"
        return (
            f"<p><strong>{self.passed} of {self.total} exercises passed.</strong> {onward}</p>"
            f'<table style="margin-left: 0; font-size: 100%">{rows}</table>'
            + "".join(f"<p>{escape(problem)}</p>" for problem in self.unreadable)
            + "<p><small>✓ passed &ensp; ✗ not right yet &ensp; ○ not started. This counts saved "
            "work: save a lesson, then run this cell again.</small></p>"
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
    lessons = editions()
    best = {name: _lesson(name, blank, f"{name}.ipynb", {}) for name, blank in lessons.items()}
    unreadable = []
    for path in notebooks_in(Path(folder)):
        try:
            notebook = read_file(path)
        except Unreadable as error:
            unreadable.append(f"{path.name} is not counted. {error}")
            continue
        if name := lesson_of(path, notebook, lessons):
            copy = _lesson(name, lessons[name], path.name, _marks(notebook))
            best[name] = max(best[name], copy, key=lambda c: _merit(c, Path(folder), name))
    return Progress(tuple(best.values()), tuple(unreadable))


def _merit(copy: Lesson, folder: Path, name: str) -> tuple[int, int, bool, bool]:
    """Of several copies of a lesson, the one that has come furthest counts."""
    tried = sum(step.state != "not started" for step in copy.steps)
    return copy.passed, tried, (folder / copy.file).exists(), copy.file == f"{name}.ipynb"


def _marks(notebook: NotebookNode) -> dict[str, str]:
    """What each check said: the lesson's own, or else one that the learner ran elsewhere."""
    marks = {}
    for cell in sorted(notebook.cells, key=lambda cell: bool(grading(cell).get("grade"))):
        marks.update({n: s for n, s in saved_marks(cell).items() if s != "not started"})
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
        elif grading(cell).get("solution"):
            exercise = grading(cell)["grade_id"]
            steps.append(Step(exercise, anchor, marks.get(exercise, "not started")))
    headings = _headings(edition.cells[0])
    title = re.sub(r"^(Lesson )?\d+\W+", "", headings[0]) if headings else name
    return Lesson(name[:2], title, file, tuple(steps))
