"""Compare a student's notebook with an assignment, in every form in which it was given out."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from nbformat import NotebookNode

from mlnotes.course.outline import as_given, grading

BOUND = re.compile(r"^(?:def +|(?=\w+ *=))(\w+)", re.MULTILINE)
EXAM = re.compile(r"quiz|(?<![a-z])exam(?![a-z])|midterm|_question_(?=\d+_\d+_)")


@dataclass(frozen=True)
class Outline:
    """What a notebook holds, apart from the answers in it."""

    notebook: NotebookNode

    @cached_property
    def texts(self) -> set[str]:
        return self._texts(self.notebook["cells"])

    @cached_property
    def locked(self) -> set[str]:
        """The texts that came from an instructor, and not from the student."""
        cells = self.notebook["cells"]
        return self._texts(c for c in cells if grading(c).get("locked") or grading(c).get("grade"))

    @cached_property
    def prose(self) -> set[str]:
        return self._texts(c for c in self.notebook["cells"] if c["cell_type"] == "markdown")

    @cached_property
    def slots(self) -> dict[str, object]:
        """The points of each answer or test cell, by grade id."""
        marks = map(grading, self.notebook["cells"])
        kept = (mark for mark in marks if mark.get("solution") or mark.get("grade"))
        return {str(mark.get("grade_id")): mark.get("points") for mark in kept}

    @cached_property
    def exercises(self) -> set[str]:
        """The names that its answers define, and its tests."""
        cells = self.notebook["cells"]
        names = {n for c in cells if grading(c).get("solution") for n in BOUND.findall(c["source"])}
        return names | self._texts(cell for cell in cells if grading(cell).get("grade"))

    @cached_property
    def points(self) -> set[str]:
        return {f"{id} is worth {worth}".removesuffix(".0") for id, worth in self.slots.items()}

    @cached_property
    def clues(self) -> set[str]:
        return self.texts | self.points

    @cached_property
    def title(self) -> str:
        texts = (c["source"] for c in self.notebook["cells"] if c["cell_type"] == "markdown")
        return next((t.partition("\n")[0].strip("# \r") for t in texts if t.startswith("#")), "")

    @staticmethod
    def _texts(cells: Iterable[NotebookNode]) -> set[str]:
        return {as_given(c["source"]) for c in cells if not grading(c).get("solution")} - {""}


class Editions:
    """One assignment: as it is now, as it was released, and as mlnotes ships it."""

    def __init__(self, key: str, notebooks: list[NotebookNode]) -> None:
        self.key, self.forms = key, [Outline(notebook) for notebook in notebooks]
        self.slots = {id for form in self.forms for id in form.slots}
        self.ever = set[str]().union(*(form.clues for form in self.forms))
        self.always = set.intersection(*(form.texts for form in self.forms))

    def is_twin_of(self, other: "Editions") -> bool:
        """Whether one was made by copying the other."""
        shared = len(self.ever & other.ever)
        return 2 * shared >= min(len(self.forms[0].clues), len(other.forms[0].clues)) > 0

    def could_be(self, work: Outline, path: str) -> bool:
        """Whether the work shares more with this than a template and ids such as q1."""
        if self.always and self.always <= work.texts and work.locked <= self.ever:
            return True
        held = work.texts | {n for c in work.notebook["cells"] for n in BOUND.findall(c["source"])}
        parts = [form.texts | form.exercises for form in self.forms]
        mostly = any(2 * len(held & part) >= len(part) for part in parts)
        exercises = any(held & form.exercises for form in self.forms)
        named = f"{self.key.partition('/')[2]}.ipynb" in path
        return mostly + exercises + (work.locked <= self.ever) + named >= 2

    def signs(self, work: Outline, other: "Editions") -> tuple[int, int]:
        """For this against its twin: the cells that only this has, and the twin's that it lacks."""
        ours, theirs = self.ever - other.ever, other.always - self.ever
        return len(ours & work.clues), len(theirs - work.texts)

    def differences(self, work: Outline, grade_ids: Collection[str]) -> dict[str, bool]:
        """How the work departs from every form, with True for what a student would hardly do.

        `grade_ids` are those of the whole course, from where a student may have pasted a cell.
        """
        found = dict.fromkeys((work.locked | work.prose | work.points) - self.ever, False)
        found |= {f"it lacks {text}": False for text in self.always - work.texts}
        titles = [form.title for form in self.forms]
        if work.title and work.title not in titles:
            kept = any(title in text for title in titles for text in work.prose)
            found[f"its title is '{work.title[:60]}'"] = not kept or bool(
                self.other_names(work.title)
            )
        for id in work.slots.keys() - self.slots:
            found[f"it has another exercise, {id[:40]}"] = id not in grade_ids
        gone = min(len(form.slots.keys() - work.slots.keys()) for form in self.forms)
        if work.slots and gone > 2 and 3 * gone >= len(self.slots):
            found["it lacks many of the exercises"] = True
        return found

    def other_names(self, text: str) -> list[str]:
        """The signs, in a path or a title, that it is of a quiz, if this assignment is not."""
        own = " ".join([self.key, *(form.title for form in self.forms)]).lower()
        called = (word.strip("_") for word in EXAM.findall(text.lower()))
        return [f"it has '{word}' in its name" for word in called if word not in own]
