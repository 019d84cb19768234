"""An instructor's notebook, made ready to have a student's answers put into it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils
from traitlets.config import Config

from mlnotes.course.lessons import CourseError
from mlnotes.course.reading import read_file
from mlnotes.paths import NOTEBOOKS, SOLUTIONS


@dataclass(frozen=True)
class Assignment:
    """One notebook of an nbgrader assignment. `edition` has the hidden tests, and no solutions.

    `stamp` changes whenever something that could change a score does.
    """

    lesson: str
    notebook: str
    edition: NotebookNode
    files: list[Path]
    stamp: str

    @property
    def key(self) -> str:
        return f"{self.lesson}/{self.notebook}"

    @cached_property
    def points(self) -> dict[str, float]:
        cells = filter(is_marked, self.edition.cells)
        return {grade_id(cell): float(cell.metadata.nbgrader.points) for cell in cells}

    @cached_property
    def blanks(self) -> dict[str, str]:
        """What each answer cell holds before the student starts."""
        return {grade_id(c): c.source for c in self.edition.cells if utils.is_solution(c)}

    def unanswered(self, rebuilt: NotebookNode) -> set[str]:
        """The answer cells that a student has left as they were given."""
        answers = {grade_id(cell): cell["source"].strip() for cell in rebuilt.cells}
        return {name for name, blank in self.blanks.items() if answers[name] == blank.strip()}


def grade_id(cell: NotebookNode) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def is_marked(cell: NotebookNode) -> bool:
    return utils.is_grade(cell) or utils.is_task(cell)


def marked_cells(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, list[NotebookNode]]]:
    """Each cell that carries points, with the answer cells that lead up to it."""
    answers: list[NotebookNode] = []
    fresh: list[NotebookNode] = []
    for cell in notebook.cells:
        if utils.is_solution(cell):
            fresh.append(cell)
        if is_marked(cell):
            answers, fresh = fresh or ([] if utils.is_task(cell) else answers), []
            yield cell, answers


def digest(*things: object) -> str:
    """A short fingerprint of bytes, or of anything that JSON can hold."""
    total = hashlib.sha256()
    for thing in things:
        total.update(thing if isinstance(thing, bytes) else json.dumps(thing).encode())
    return total.hexdigest()[:20]


def load(path: Path, files: list[Path], config: Config) -> Assignment:
    """Read a source notebook."""
    try:
        notebook = read_file(NOTEBOOKS / path.name) if _as_shipped(path) else _cleared(path, config)
        notebook.metadata.setdefault("kernelspec", {"name": "python3", "display_name": "Python 3"})
        _refuse_generated_tests(notebook)
    except Exception as error:  # nbgrader's preprocessors raise many kinds
        cause = str(error.__context__ or error).splitlines()[0]
        raise CourseError(
            f"{path} cannot be used as an assignment: {cause}\n"
            "Correct it, or move it out of the course, and run this again."
        ) from error
    scored = [
        (grade_id(cell), cell.source, cell.metadata.get("nbgrader", {}).get("points"))
        for cell in notebook.cells
        if cell.cell_type == "code" or is_marked(cell) or utils.is_solution(cell)
    ]
    contents = [inner for file in files for inner in [file, *sorted(file.rglob("*"))]]
    stamp = digest(scored, [digest(file.read_bytes()) for file in contents if file.is_file()])
    return Assignment(path.parent.name, path.stem, notebook, files, stamp)


def _as_shipped(path: Path) -> bool:
    """Whether this is an unedited lesson whose learner's edition has all of its tests."""
    shipped, data = SOLUTIONS / path.name, path.read_bytes()
    whole = b"BEGIN HIDDEN TESTS" not in data and b"BEGIN MARK SCHEME" not in data
    return whole and (NOTEBOOKS / path.name).is_file() and shipped.read_bytes() == data


def _cleared(path: Path, config: Config) -> NotebookNode:
    """The source without its solutions. These imports are slow, and most courses need neither."""
    from nbgrader import preprocessors

    from mlnotes.course.edition import ClearAnswers, UnlockPractice

    notebook = read_file(path)
    for step in (
        preprocessors.CheckCellMetadata,
        preprocessors.LockCells,
        ClearAnswers,
        preprocessors.ClearOutput,
        preprocessors.ComputeChecksums,
        UnlockPractice,
    ):
        notebook, _ = step(config=config).preprocess(notebook, {})
    return notebook


def _refuse_generated_tests(notebook: NotebookNode) -> None:
    """Such a line is a comment until nbgrader expands it, and a comment always passes."""
    for cell in filter(utils.is_grade, notebook.cells):
        if "### AUTOTEST" in cell.source or "### HASHED AUTOTEST" in cell.source:
            raise ValueError(f"the cell {grade_id(cell)} uses AUTOTEST; write its tests out")
