"""Tell which of a course's assignments a file is."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from nbformat import NotebookNode

from mlnotes.course import lessons
from mlnotes.course.outline import grading
from mlnotes.course.recognition import recognize
from mlnotes.grading.assignments import Assignment, grade_id
from mlnotes.grading.classroom import Classroom

TELLING = 8  # this many locked cells settle the matter, whatever else a notebook holds


class Recognizer:
    """Content decides. A file's name speaks only where the content cannot."""

    def __init__(self, classroom: Classroom) -> None:
        self.classroom = classroom
        self._seen: dict[int, str | None] = {}

    def assignment_of(self, notebook: NotebookNode, path: str) -> Assignment | None:
        """The assignment; a lesson that the course lacks is added to it."""
        key = self._by_content(notebook)
        if key is None and (named := self.named_in(path)):  # as between two copies of a lesson
            key = recognize(notebook, {named: self.classroom.assignments[named].edition}, 0.5)
        if key:
            return self.classroom.assignments[key]
        if name := recognize(notebook, self._missing, 0.5):
            del self._missing[name]
            self._seen.clear()
            return self.classroom.add_lesson(name)
        return None

    def named_in(self, path: str) -> str:
        """The key of the assignment whose name is in this path, or ""."""

        def letters(name: str) -> int:
            whole = name in path and re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", path)
            return len(name) if whole else 0

        return self._best(lambda found: letters(found.lesson) + letters(found.notebook))

    def traced_in(self, wreck: bytes) -> str:
        """The key of the assignment whose grade ids are left in a damaged file, or ""."""
        ids = set(map(bytes.decode, re.findall(rb'"grade_id": ?"([\w-]+)"', wreck[:5_000_000])))
        return self._best(lambda found: len(ids & set(map(grade_id, found.edition.cells))))

    def _by_content(self, notebook: NotebookNode) -> str | None:
        """Most of a class has the very same locked cells, so the search is made once for them."""
        locked = tuple(c["source"] for c in notebook["cells"] if grading(c).get("locked"))
        if len(locked) < TELLING or hash(locked) not in self._seen:
            editions = {key: found.edition for key, found in self.classroom.assignments.items()}
            self._seen[hash(locked)] = recognize(notebook, editions)
        return self._seen[hash(locked)]

    @cached_property
    def _missing(self) -> dict[str, NotebookNode]:
        return {name: lessons.blank(name) for name in self.classroom.missing_lessons()}

    def _best(self, score: Callable[[Assignment], int]) -> str:
        scores = Counter({key: score(found) for key, found in self.classroom.assignments.items()})
        (key, first), (_, second) = [*scores.most_common(2), ("", 0), ("", 0)][:2]
        return key if first > second else ""
