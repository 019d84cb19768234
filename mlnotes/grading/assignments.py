"""An instructor's notebook, made ready to have a student's answers put into it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils


@dataclass(frozen=True)
class Assignment:
    """One notebook of an nbgrader assignment. `edition` has the hidden tests, and no solutions.

    `stamp` changes with anything in the assignment's folder that could change a score.
    `refusal` says why the grader cannot run it, if it cannot.
    """

    lesson: str
    notebook: str
    edition: NotebookNode
    files: list[Path]
    stamp: str
    refusal: str = ""

    @property
    def key(self) -> str:
        return f"{self.lesson}/{self.notebook}"

    @cached_property
    def points(self) -> dict[str, float]:
        cells = filter(is_marked, self.edition.cells)
        return {grade_id(cell): float(cell.metadata.nbgrader.points) for cell in cells}

    @cached_property
    def tests(self) -> dict[str, str]:
        """The source of each cell that the grader marks."""
        return {grade_id(c): c.source for c in self.edition.cells if is_test(c)}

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


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and utils.is_grade(cell) and not utils.is_solution(cell)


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
