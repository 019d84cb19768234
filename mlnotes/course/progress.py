"""The learner's progress through the course, read from the checks saved in their notebooks."""

import hashlib
import os
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader
from nbformat import NotebookNode

from mlnotes.course import ticks
from mlnotes.course.cells import SIGNS, nbgrader_metadata
from mlnotes.course.folder import editions, lesson_of, notebooks_in
from mlnotes.course.reading import Unreadable, read_file
from mlnotes.exercises import session

SERVED = "MLNOTES_FOLDER"  # the variable in which `mlnotes start` names the folder that it serves
_HEADING = re.compile(r"^```[\s\S]*?^```|^#{1,6} +(.+?)[ #]*$", re.MULTILINE)  # not inside code
_TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True)


@dataclass(frozen=True)
class ExerciseProgress:
    """One exercise, the anchor of its text, and what its check last said."""

    name: str
    anchor: str
    state: str


@dataclass(frozen=True)
class LessonProgress:
    """One lesson, and the file that holds the learner's work on it."""

    number: str
    title: str
    file: str
    exercises: tuple[ExerciseProgress, ...]

    @property
    def passed(self) -> int:
        return sum(exercise.state == "passed" for exercise in self.exercises)


@dataclass(frozen=True, repr=False)
class Progress:
    """The whole course. A notebook shows it as a table of links."""

    lessons: tuple[LessonProgress, ...]
    unreadable: tuple[str, ...]
    counted: datetime
    version: str | None  # of the folder, if `mlnotes start` is serving it and can count again

    @property
    def passed(self) -> int:
        return sum(lesson.passed for lesson in self.lessons)

    @property
    def total(self) -> int:
        return sum(len(lesson.exercises) for lesson in self.lessons)

    @property
    def next(self) -> tuple[LessonProgress, ExerciseProgress] | None:
        """The first exercise that has not passed."""
        pairs = ((lesson, exercise) for lesson in self.lessons for exercise in lesson.exercises)
        return next((pair for pair in pairs if pair[1].state != "passed"), None)

    def __repr__(self) -> str:
        lines = [f"{self.passed} of {self.total} exercises passed."]
        if self.next:
            lines[0] += f" Next: {self.next[1].name}, in {self.next[0].file}"
        width = max((len(lesson.title) for lesson in self.lessons), default=0)
        for lesson in self.lessons:
            signs = "".join(SIGNS[exercise.state] for exercise in lesson.exercises)
            count = f"{lesson.passed}/{len(lesson.exercises)}"
            lines.append(f"{lesson.number}  {lesson.title:{width}}  {count:>5}  {signs}")
        return "\n".join([*lines, *self.unreadable])

    def _repr_html_(self) -> str:
        return _TEMPLATES.get_template("progress.html").render(progress=self, signs=SIGNS)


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
            copy = _lesson(name, lessons[name], path.name, _states(path, notebook, lessons[name]))
            best[name] = max(best[name], copy, key=lambda each: _merit(each, folder, name))
    return Progress(tuple(best.values()), tuple(unreadable), datetime.now(), current)


def version(folder: Path) -> str:
    """A hash that changes whenever a notebook in `folder` is saved, renamed or removed."""
    files = [(path.name, path.stat().st_mtime_ns) for path in notebooks_in(folder) if path.exists()]
    return hashlib.sha256(ascii(files).encode()).hexdigest()[:16]


def _merit(copy: LessonProgress, folder: Path, name: str) -> tuple[int, int, bool, bool]:
    """Of several copies of a lesson, the one that has come furthest counts."""
    tried = sum(exercise.state != "not started" for exercise in copy.exercises)
    return copy.passed, tried, (folder / copy.file).exists(), copy.file == f"{name}.ipynb"


def _states(path: Path, notebook: NotebookNode, edition: NotebookNode) -> dict[str, str]:
    """What each check last said: as remembered, as saved, or in this kernel since the save."""
    passed = ticks.remembered(path.parent) - set(ticks.fingerprints(edition).values())
    states = {name: "passed" for name, key in ticks.fingerprints(notebook).items() if key in passed}
    states |= ticks.saved(notebook)
    if path.parent.resolve() == Path.cwd():
        for name, (verdict, when) in session.latest.items():
            if when > path.stat().st_mtime and verdict.mistake != "not_started":
                states[name] = "passed" if verdict.passed else "failed"
    return states


def _headings(cell: NotebookNode) -> list[str]:
    return [re.sub(r"[`*]", "", heading) for heading in _HEADING.findall(cell.source) if heading]


def _anchor(prose: NotebookNode) -> str:
    """The cell's last heading or, if JupyterLab could not follow a link to that, its id."""
    anchor = "".join(_headings(prose)[-1:]).replace(" ", "-")
    return anchor if re.fullmatch(r"[\w:,?-]+", anchor, re.ASCII) else f"cell-id={prose.id}"


def _lesson(name: str, edition: NotebookNode, file: str, states: dict[str, str]) -> LessonProgress:
    anchor, exercises = "", []
    for cell in edition.cells:
        if cell.cell_type == "markdown":
            anchor = _anchor(cell)
        elif nbgrader_metadata(cell).get("solution"):
            label = nbgrader_metadata(cell)["grade_id"]
            exercises.append(ExerciseProgress(label, anchor, states.get(label, "not started")))
    headings = _headings(edition.cells[0])
    title = re.sub(r"^(Lesson )?\d+\W+", "", headings[0]) if headings else name
    return LessonProgress(name[:2], title, file, tuple(exercises))
