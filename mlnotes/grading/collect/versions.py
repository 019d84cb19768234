"""Compare a student's notebook with every version of an assignment that they may have had."""

import re
from collections.abc import Collection
from functools import cached_property

from nbformat import NotebookNode

from mlnotes.course.cells import as_given, nbgrader_metadata

DEFINED_NAME = re.compile(r"^(?:def +|(?=\w+ *=))(\w+)", re.MULTILINE)
QUIZ_WORD = re.compile(r"quiz|(?<![a-z])exam(?![a-z])|midterm|_question_(?=\d+_\d+_)")


class Contents:
    """What a notebook holds, apart from the answers in it."""

    def __init__(self, notebook: NotebookNode) -> None:
        self.cells = notebook["cells"]
        self.texts: set[str] = set()  # of every cell that is not an answer
        self.locked: set[str] = set()  # those that an instructor wrote, and not the student
        self.prose: list[str] = []  # those in Markdown
        self.exercises: dict[str, object] = {}  # the points of each answer or test, by grade id
        for cell in self.cells:
            marks = nbgrader_metadata(cell)
            answer, graded = marks.get("solution"), marks.get("grade")
            if answer or graded:
                self.exercises[str(marks.get("grade_id"))] = marks.get("points")
            if not answer and (text := as_given(cell["source"])):
                self.texts.add(text)
                if graded or marks.get("locked"):
                    self.locked.add(text)
                if cell["cell_type"] == "markdown":
                    self.prose.append(text)
        self.points = {f"{id} is worth {n}".removesuffix(".0") for id, n in self.exercises.items()}
        self.clues = self.texts | self.points  # all that can tell one assignment from another
        headings = (text.partition("\n")[0] for text in self.prose if text.startswith("#"))
        self.title = next(headings, "").strip("# ")

    @cached_property
    def tasks(self) -> set[str]:
        """What it asks for: the names that its answers define, and the texts of its tests."""
        answers = (cell["source"] for cell in self.cells if nbgrader_metadata(cell).get("solution"))
        tests = {
            as_given(cell["source"]) for cell in self.cells if nbgrader_metadata(cell).get("grade")
        }
        return set(DEFINED_NAME.findall("\n".join(answers))) | (tests & self.texts)


class Versions:
    """One assignment: first as it is in source/, then as in release/ and as mlnotes ships it."""

    def __init__(self, key: str, notebooks: list[NotebookNode]) -> None:
        self.key, self.all = key, [Contents(notebook) for notebook in notebooks]
        self.current = self.all[0]
        self.exercises = {id for version in self.all for id in version.exercises}
        self.in_any = set[str]().union(*(version.clues for version in self.all))
        self.in_every = set.intersection(*(version.texts for version in self.all))

    def is_copy_of(self, other: "Versions") -> bool:
        """Whether they share half of the shorter one, as when a quiz is made from a lesson."""
        shorter = min(len(self.current.clues), len(other.current.clues))
        return 2 * len(self.in_any & other.in_any) >= shorter > 0

    def could_be(self, work: Contents, path: str) -> bool:
        """Whether the work has all of this and nothing foreign, or else two signs of being this.

        One is not enough, since two assignments may share a template, and ids such as q1.
        """
        nothing_foreign = work.locked <= self.in_any
        if self.in_every and self.in_every <= work.texts and nothing_foreign:
            return True
        has = work.texts | {name for c in work.cells for name in DEFINED_NAME.findall(c["source"])}
        tasks = max(len(has & version.tasks) for version in self.all)
        shapes = [(version.title, version.exercises.keys()) for version in self.all]
        signs = [
            nothing_foreign,
            any(2 * len(has & (v.texts | v.tasks)) >= len(v.texts | v.tasks) for v in self.all),
            tasks > 0,
            2 * tasks > max(len(self.current.tasks), 4),
            f"{self.key.partition('/')[2]}.ipynb" in path,
            bool(work.title) and (work.title, work.exercises.keys()) in shapes,
        ]
        return sum(signs) >= 2

    def evidence(self, work: Contents, rival: "Versions") -> tuple[int, int]:
        """How many cells the work has that only this has, and how many of the rival's it lacks."""
        only_ours, only_theirs = self.in_any - rival.in_any, rival.in_every - self.in_any
        return len(only_ours & work.clues), len(only_theirs - work.texts)

    def differences(self, work: Contents, grade_ids: Collection[str]) -> dict[str, bool]:
        """How the work departs from every version, with True for what a student would hardly do.

        `grade_ids` are those of the whole course, from where a student may have pasted a cell.
        """
        found = dict.fromkeys({*work.locked, *work.prose, *work.points} - self.in_any, False)
        found |= {f"it lacks {text}": False for text in self.in_every - work.texts}
        titles = [version.title for version in self.all]
        if work.title and work.title not in titles:
            still_there = any(title in text for title in titles for text in work.prose)
            odd = not still_there or bool(self.quiz_words(work.title))
            found[f"its title is '{work.title[:60]}'"] = odd
        for id in work.exercises.keys() - self.exercises:
            found[f"it has another exercise, {id[:40]}"] = id not in grade_ids
        gone = min(len(version.exercises.keys() - work.exercises.keys()) for version in self.all)
        if work.exercises and gone > 2 and 3 * gone >= len(self.exercises):
            found["it lacks many of the exercises"] = True
        return found

    def quiz_words(self, text: str) -> list[str]:
        """A difference for each word such as "quiz" that a path or a title has, and this lacks."""
        own = " ".join([self.key, *(version.title for version in self.all)]).lower()
        called = (word.strip("_") for word in QUIZ_WORD.findall(text.lower()))
        return [f"it has '{word}' in its name" for word in called if word not in own]
