"""The places in a lesson: its prose, demonstrations, answers and tests."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from nbformat import NotebookNode

from mlnotes.course.analysis import parse
from mlnotes.course.cells import as_given, nbgrader_metadata


@dataclass(eq=False)
class LessonCell:
    """One cell of the edition."""

    index: int
    cell: NotebookNode
    id: str
    label: str  # what nbgrader calls it
    role: Literal["prose", "demonstration", "answer", "test"]
    text: str  # as the learner was given it, made plain
    names: frozenset[str] = frozenset()  # what an answer defines, and no other answer does
    test: "LessonCell | None" = None  # the first test after an answer

    @property
    def name(self) -> str:
        """What to call it in a sentence: not an id that nbgrader made up."""
        if not self.label.startswith("cell-"):
            return self.label
        return min(self.names, default=f"no. {self.index + 1}")


def outline(edition: NotebookNode) -> list[LessonCell]:
    """A place for each cell of `edition`."""
    places = [_place(index, cell) for index, cell in enumerate(edition["cells"])]
    owners = Counter(name for place in places for name in place.names)
    test = None
    for place in reversed(places):
        if place.role == "test":
            test = place
        elif place.role == "answer":
            place.names = frozenset(name for name in place.names if owners[name] == 1)
            place.test = test
    return places


def _place(index: int, cell: NotebookNode) -> LessonCell:
    marks, is_code = nbgrader_metadata(cell), cell["cell_type"] == "code"
    cell_id = cell.get("id") or f"lesson-{index}"
    label = marks.get("grade_id") or cell_id
    place = LessonCell(index, cell, cell_id, label, "prose", as_given(cell["source"]))
    if marks.get("solution"):
        place.role = "answer"
        place.names = _asked_for(cell["source"], label) if is_code else frozenset()
    elif is_code:
        place.role = "test" if marks.get("grade") else "demonstration"
    return place


def _asked_for(blank: str, label: str) -> frozenset[str]:
    """The names that a blank answer asks the learner to define."""
    code = parse(blank)
    if label in code.binds:
        return frozenset({label})
    asked = [s for s in code.statements if s.function] or [
        s for s in code.statements if s.assignment
    ]
    return frozenset(name for statement in asked for name in statement.binds)
