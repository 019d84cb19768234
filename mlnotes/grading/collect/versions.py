"""Compare a student's notebook with an assignment, in every form in which it was given out."""

import re
from collections.abc import Collection
from functools import cached_property

from nbformat import NotebookNode

from mlnotes.course.cells import as_given, nbgrader_metadata

BOUND = re.compile(r"^(?:def +|(?=\w+ *=))(\w+)", re.MULTILINE)
EXAM = re.compile(r"quiz|(?<![a-z])exam(?![a-z])|midterm|_question_(?=\d+_\d+_)")


class Contents:
    """What a notebook holds, apart from the answers in it."""

    def __init__(self, notebook: NotebookNode) -> None:
        self.cells = notebook["cells"]
        self.texts: set[str] = set()
        self.locked: set[str] = set()  # the texts that an instructor wrote, and not the student
        self.prose: list[str] = []
        self.slots: dict[str, object] = {}  # the points of each answer or test, by grade id
        for cell in self.cells:
            marks = nbgrader_metadata(cell)
            answer, graded = marks.get("solution"), marks.get("grade")
            if answer or graded:
                self.slots[str(marks.get("grade_id"))] = marks.get("points")
            if not answer and (text := as_given(cell["source"])):
                self.texts.add(text)
                if graded or marks.get("locked"):
                    self.locked.add(text)
                if cell["cell_type"] == "markdown":
                    self.prose.append(text)
        self.points = {f"{id} is worth {n}".removesuffix(".0") for id, n in self.slots.items()}
        self.clues = self.texts | self.points
        headings = (text.partition("\n")[0] for text in self.prose if text.startswith("#"))
        self.title = next(headings, "").strip("# ")

    @cached_property
    def exercises(self) -> set[str]:
        """The names that its answers define, and its tests."""
        answers = (cell["source"] for cell in self.cells if nbgrader_metadata(cell).get("solution"))
        tests = {
            as_given(cell["source"]) for cell in self.cells if nbgrader_metadata(cell).get("grade")
        }
        return set(BOUND.findall("\n".join(answers))) | (tests & self.texts)


class Versions:
    """One assignment: as it is now, as it was released, and as mlnotes ships it."""

    def __init__(self, key: str, notebooks: list[NotebookNode]) -> None:
        self.key, self.forms = key, [Contents(notebook) for notebook in notebooks]
        self.slots = {id for form in self.forms for id in form.slots}
        self.ever = set[str]().union(*(form.clues for form in self.forms))
        self.always = set.intersection(*(form.texts for form in self.forms))

    def is_twin_of(self, other: "Versions") -> bool:
        """Whether one was made by copying the other."""
        shared = len(self.ever & other.ever)
        return 2 * shared >= min(len(self.forms[0].clues), len(other.forms[0].clues)) > 0

    def could_be(self, work: Contents, path: str) -> bool:
        """Whether the work shares more with this than a template and ids such as q1."""
        if self.always and self.always <= work.texts and work.locked <= self.ever:
            return True
        held = work.texts | {n for c in work.cells for n in BOUND.findall(c["source"])}
        parts = [form.texts | form.exercises for form in self.forms]
        mostly = any(2 * len(held & part) >= len(part) for part in parts)
        kept = max(len(held & form.exercises) for form in self.forms)
        exercises = bool(kept) + (2 * kept > max(len(self.forms[0].exercises), 4))
        named = f"{self.key.partition('/')[2]}.ipynb" in path
        shape = work.title, work.slots.keys()
        shaped = bool(work.title) and any(shape == (f.title, f.slots.keys()) for f in self.forms)
        return mostly + exercises + (work.locked <= self.ever) + named + shaped >= 2

    def signs(self, work: Contents, other: "Versions") -> tuple[int, int]:
        """For this against its twin: the cells that only this has, and the twin's that it lacks."""
        ours, theirs = self.ever - other.ever, other.always - self.ever
        return len(ours & work.clues), len(theirs - work.texts)

    def differences(self, work: Contents, grade_ids: Collection[str]) -> dict[str, bool]:
        """How the work departs from every form, with True for what a student would hardly do.

        `grade_ids` are those of the whole course, from where a student may have pasted a cell.
        """
        found = dict.fromkeys({*work.locked, *work.prose, *work.points} - self.ever, False)
        found |= {f"it lacks {text}": False for text in self.always - work.texts}
        titles = [form.title for form in self.forms]
        if work.title and work.title not in titles:
            kept = any(title in text for title in titles for text in work.prose)
            odd = not kept or bool(self.other_names(work.title))
            found[f"its title is '{work.title[:60]}'"] = odd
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
