"""An instructor's notebook, and a student's answers put into it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from nbformat import NotebookNode

from mlnotes.course.analysis import parse
from mlnotes.course.cells import nbgrader_metadata
from mlnotes.course.rebuild import rebuild
from mlnotes.grading.running.jobs import ModelAnswers


@dataclass(frozen=True)
class Assignment:
    """One notebook of an nbgrader assignment."""

    lesson: str
    notebook: str  # the file's name, without .ipynb
    edition: NotebookNode  # as the students get it, but with the hidden tests
    files: list[Path]  # the data and modules beside it
    stamp: str  # changes with anything in its folder that could change a score
    refusal: str  # why the grader cannot run it, if it cannot
    solutions: Mapping[str, str]  # by grade id; empty for an unedited lesson

    @property
    def key(self) -> str:
        return f"{self.lesson}/{self.notebook}"

    @cached_property
    def points(self) -> dict[str, float]:
        cells = filter(has_points, self.edition.cells)
        return {grade_id(cell): float(cell.metadata.nbgrader.points) for cell in cells}

    @cached_property
    def max_score(self) -> float:
        return sum(self.points.values())

    @cached_property
    def model_answers(self) -> ModelAnswers | None:
        """The notebook with the instructor's answers, to run when a test may itself be at fault."""
        cells = [
            NotebookNode(cell, source=self.solutions.get(grade_id(cell), cell.source))
            for cell in self.edition.cells
        ]
        names = frozenset(name for text in self.solutions.values() for name in parse(text).binds)
        return ModelAnswers(NotebookNode(cells=cells), names) if self.solutions else None

    @cached_property
    def blanks(self) -> dict[str, str]:
        """What each answer cell holds before the student starts, by grade id."""
        return {grade_id(c): c.source for c in self.edition.cells if is_answer(c)}


class Submission:
    """A student's work in a clean copy of the assignment, with what answers each question."""

    def __init__(self, assignment: Assignment, saved: NotebookNode) -> None:
        rebuilt = rebuild(saved, assignment.edition)
        self.assignment, self.notebook, self.repairs = assignment, rebuilt.notebook, rebuilt.notes
        self.added = rebuilt.added  # the indices of the student's own cells
        cells = self.notebook.cells
        typed = {grade_id(cell): cell.source.strip() for cell in cells}
        # The grade ids of the answer cells that are as they were handed out.
        self.untouched = {id for id, text in assignment.blanks.items() if typed[id] == text.strip()}
        # For each cell with points, by grade id: the cells that answer it, by index.
        self.answers: dict[str, dict[int, NotebookNode]] = {}
        self.marked_by_hand = frozenset[int]()
        above: list[int] = []
        since_last: list[int] = []
        for index, cell in enumerate(cells):
            if is_answer(cell):
                since_last.append(index)
            if has_points(cell):
                is_task = nbgrader_metadata(cell).get("task")
                if since_last or is_task:  # else it tests the same answers again
                    above, since_last = since_last, []
                found = above if is_test(cell) else sorted(above + self._added_for(index))
                self.answers[grade_id(cell)] = {at: cells[at] for at in found}
                self.marked_by_hand |= set() if is_test(cell) else set(found)
        answered_elsewhere = {id for id, found in self.answers.items() if self.added & found.keys()}
        self.blank = self.untouched - answered_elsewhere

    def _added_for(self, index: int) -> list[int]:
        """The student's own cells that belong to a question that is marked by hand.

        Those straight below it always do. If it has no answer, so do the others up to the
        neighbouring questions, or failing that, any text that they have added anywhere.
        """
        cells = self.notebook.cells
        blank = grade_id(cells[index]) in self.untouched
        under = {at: self._question_above(at) for at in self.added if cells[at].source.strip()}
        below = [at for at in under if under[at] == index]
        if not blank and not nbgrader_metadata(cells[index]).get("task"):
            return below
        loose = [at for at in under if under[at] is None]
        text = [at for at in loose if cells[at].cell_type != "code"]
        wants_text = blank and cells[index].cell_type != "code"
        questions = [at for at, cell in enumerate(cells) if has_points(cell) or is_answer(cell)]
        start = max((at for at in questions if at < index), default=-1) if blank else index
        end = min((at for at in questions if at > index), default=len(cells))
        near = below + [at for at in (text if wants_text else loose) if start < at < end]
        return near or (text if blank else [])

    def _question_above(self, index: int) -> int | None:
        """The hand-marked cell that an added one stands under, with only added cells between."""
        above = next(at for at in count(index, -1) if at not in self.added)
        cell = self.notebook.cells[above]
        return above if above >= 0 and has_points(cell) and not is_test(cell) else None


def lesson_of_key(key: str) -> str:
    return key.partition("/")[0]


def grade_id(cell: NotebookNode) -> str:
    return nbgrader_metadata(cell).get("grade_id", "")


def is_answer(cell: NotebookNode) -> bool:
    return bool(nbgrader_metadata(cell).get("solution"))


def has_points(cell: NotebookNode) -> bool:
    return bool((marks := nbgrader_metadata(cell)).get("grade") or marks.get("task"))


def is_test(cell: NotebookNode) -> bool:
    return (
        cell["cell_type"] == "code"
        and bool(nbgrader_metadata(cell).get("grade"))
        and not is_answer(cell)
    )


def digest(*things: object) -> str:
    """A short fingerprint of bytes, or of anything that JSON can hold."""
    total = hashlib.sha256()
    for thing in things:
        total.update(thing if isinstance(thing, bytes) else json.dumps(thing).encode())
    return total.hexdigest()[:20]
