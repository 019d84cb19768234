"""The cells of a lesson's edition, each with its role: prose, demonstration, answer or test."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from nbformat import NotebookNode

from mlnotes.course.analysis import Names, parse
from mlnotes.course.cells import as_given, nbgrader_metadata


@dataclass(eq=False)
class LessonCell:
    """One cell of the edition, as the learner was given it."""

    index: int
    node: NotebookNode
    id: str
    label: str  # its grade id, or else its id
    role: Literal["prose", "demonstration", "answer", "test"]
    text: str  # normalized, and without hidden tests
    names: Names = frozenset()  # what an answer must define, and no other answer does
    test: "LessonCell | None" = None  # the first test after an answer

    @property
    def name(self) -> str:
        """What to call it in a sentence: not an id that nbgrader made up."""
        if not self.label.startswith("cell-"):
            return self.label
        return min(self.names, default=f"no. {self.index + 1}")


def outline(edition: NotebookNode) -> list[LessonCell]:
    """The cells of `edition`, in order."""
    originals = [_lesson_cell(index, cell) for index, cell in enumerate(edition["cells"])]
    owners = Counter(name for original in originals for name in original.names)
    test = None
    for original in reversed(originals):
        if original.role == "test":
            test = original
        elif original.role == "answer":
            original.names = frozenset(name for name in original.names if owners[name] == 1)
            original.test = test
    return originals


def _lesson_cell(index: int, cell: NotebookNode) -> LessonCell:
    metadata, is_code = nbgrader_metadata(cell), cell["cell_type"] == "code"
    cell_id = cell.get("id") or f"lesson-{index}"
    label = metadata.get("grade_id") or cell_id
    original = LessonCell(index, cell, cell_id, label, "prose", as_given(cell["source"]))
    if metadata.get("solution"):
        original.role = "answer"
        original.names = _asked_for(cell["source"], label) if is_code else frozenset()
    elif is_code:
        original.role = "test" if metadata.get("grade") else "demonstration"
    return original


def _asked_for(blank: str, label: str) -> Names:
    """The names that a blank answer asks the learner to define."""
    code = parse(blank)
    if label in code.binds:
        return frozenset({label})
    functions = [statement for statement in code.statements if statement.is_function]
    assignments = [statement for statement in code.statements if statement.is_assignment]
    return frozenset(name for statement in functions or assignments for name in statement.binds)
