"""An instructor's notebook, made ready to have a student's answers put into it."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path

from nbformat import NotebookNode

from mlnotes.course.analysis import parse
from mlnotes.course.cells import nbgrader_metadata
from mlnotes.grading.running.jobs import ModelAnswers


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
    solutions: Mapping[str, str] = field(default_factory=dict)  # none for a lesson as shipped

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
    def model(self) -> ModelAnswers | None:
        cells = [
            NotebookNode(cell, source=self.solutions.get(grade_id(cell), cell.source))
            for cell in self.edition.cells
        ]
        names = frozenset(name for text in self.solutions.values() for name in parse(text).binds)
        return ModelAnswers(NotebookNode(cells=cells), names) if self.solutions else None

    @cached_property
    def blanks(self) -> dict[str, str]:
        """What each answer cell holds before the student starts."""
        return {grade_id(c): c.source for c in self.edition.cells if is_answer(c)}

    def unanswered(self, rebuilt: NotebookNode) -> set[str]:
        """The answer cells that a student has left as they were given."""
        answers = {grade_id(cell): cell["source"].strip() for cell in rebuilt.cells}
        return {name for name, blank in self.blanks.items() if answers[name] == blank.strip()}


def grade_id(cell: NotebookNode) -> str:
    return nbgrader_metadata(cell).get("grade_id", "")


def is_answer(cell: NotebookNode) -> bool:
    return bool(nbgrader_metadata(cell).get("solution"))


def is_marked(cell: NotebookNode) -> bool:
    return bool((marks := nbgrader_metadata(cell)).get("grade") or marks.get("task"))


def is_test(cell: NotebookNode) -> bool:
    return (
        cell["cell_type"] == "code"
        and bool(nbgrader_metadata(cell).get("grade"))
        and not is_answer(cell)
    )


def marked_cells(
    notebook: NotebookNode, added: Set[int] = frozenset(), blank: Set[str] = frozenset()
) -> Iterator[tuple[NotebookNode, dict[int, NotebookNode]]]:
    """Each cell that carries points, with the cells that answer it, by index.

    What a person marks includes the cells that the student has `added` to it.
    """
    cells = notebook.cells
    answers: list[int] = []
    fresh: list[int] = []
    for index, cell in enumerate(cells):
        if is_answer(cell):
            fresh.append(index)
        if is_marked(cell):
            answers, fresh = fresh or ([] if nbgrader_metadata(cell).get("task") else answers), []
            more = [] if is_test(cell) else _added_to(index, cells, added, grade_id(cell) in blank)
            yield cell, {at: cells[at] for at in sorted([*answers, *more])}


def _added_to(index: int, cells: list[NotebookNode], added: Set[int], blank: bool) -> list[int]:
    """The added cells straight below an answer. With no answer, any that could stand for one."""
    written = [at for at in sorted(added) if cells[at].source.strip()]
    below = [at for at in written if _continues(at, cells, added) == index]
    if not blank and not nbgrader_metadata(cells[index]).get("task"):
        return below
    in_words = blank and cells[index].cell_type != "code"
    loose = [at for at in written if _continues(at, cells, added) is None]
    loose = [at for at in loose if not (in_words and cells[at].cell_type == "code")]
    bounds = [at for at, cell in enumerate(cells) if is_marked(cell) or is_answer(cell)]
    start = max((at for at in bounds if at < index), default=-1) if blank else index
    end = min((at for at in bounds if at > index), default=len(cells))
    near = below + [at for at in loose if start < at < end]
    return near or [at for at in loose if blank and cells[at].cell_type != "code"]


def _continues(index: int, cells: list[NotebookNode], added: Set[int]) -> int | None:
    """The hand-marked cell that an added one stands under, with only added cells between."""
    above = next(at for at in count(index, -1) if at not in added)
    return above if above >= 0 and is_marked(cells[above]) and not is_test(cells[above]) else None


def digest(*things: object) -> str:
    """A short fingerprint of bytes, or of anything that JSON can hold."""
    total = hashlib.sha256()
    for thing in things:
        total.update(thing if isinstance(thing, bytes) else json.dumps(thing).encode())
    return total.hexdigest()[:20]
