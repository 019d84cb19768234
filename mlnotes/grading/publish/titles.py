"""What to call an assignment and its exercises, from the text that the students were given."""

import re
from collections import Counter
from functools import cached_property
from textwrap import shorten

from mlnotes.course.cells import without_hidden
from mlnotes.grading.assignments import Assignment, grade_id, has_points, is_answer, is_test

GENERATED_ID = re.compile(r"cell-[0-9a-f]+\b|[0-9a-f]{8}")
HEADING = re.compile(r"^ {0,3}#{1,6} +(.+)", re.MULTILINE)
DEFINED = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
FENCED = re.compile(r"```.*?```", re.DOTALL)
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|!?\[(?=[^\[\]]*\]\()|\]\([^()]*\)|[*`$#\\]")


class Titles:
    """The title of one assignment, and those of its exercises."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.text_cells = {
            grade_id(c) for c in assignment.edition.cells if c.cell_type == "markdown"
        }

    @cached_property
    def title(self) -> str:
        """The notebook's first heading, or else its name."""
        texts = (c.source for c in self.assignment.edition.cells if c.cell_type == "markdown")
        heading = HEADING.match(without_hidden(next(texts, "")).strip())
        return _plain(heading[1], 200) if heading else self.assignment.notebook

    @cached_property
    def exercises(self) -> dict[str, str]:
        """A distinct name for each cell with points, by grade id.

        It is the first that there is of: the cell's id, its answer's id, the functions in that
        answer, and the question above it. An id that nbgrader generated does not count.
        """
        names: dict[str, str] = {}
        question = subject = last = ""
        for cell in self.assignment.edition.cells:
            id, text = grade_id(cell), without_hidden(cell.source)
            if is_answer(cell):
                defined = ", ".join(DEFINED.findall(text)[:3]) if cell.cell_type == "code" else ""
                subject = _unless_generated(id) or defined or subject
            elif cell.cell_type == "markdown":
                question = self._question(text, question)
            if has_points(cell):
                found = _unless_generated(id) or subject or question
                another_test = last if is_test(cell) else ""  # it tests the same answer again
                names[id] = last = found or another_test or f"Question {len(names) + 1}"
                question = subject = ""
        times, seen = Counter(names.values()), Counter[str]()
        for id, name in names.items():
            if times[name] > 1:
                seen[name] += 1
                names[id] = f"{name} ({seen[name]} of {times[name]})"
        return names

    def replace_ids(self, text: str) -> str:
        """The text with the exercise's name in place of each generated id."""
        for id, name in self._generated.items():
            text = text.replace(id, f"“{name}”")
        return text

    @cached_property
    def _generated(self) -> dict[str, str]:
        """The name for each generated id, longest id first. An answer is named after its test."""
        names, name = {}, "the last answer"
        for cell in reversed(self.assignment.edition.cells):
            name = self.exercises.get(id := grade_id(cell), name)
            if (has_points(cell) or is_answer(cell)) and not _unless_generated(id):
                names[id] = name
        return dict(sorted(names.items(), key=lambda pair: -len(pair[0])))

    def _question(self, text: str, so_far: str) -> str:
        """The text's last heading, or else its first words if nothing has named the question."""
        text = FENCED.sub("", text)
        headings = [found for found in HEADING.findall(text) if _plain(found, 200) != self.title]
        return _plain(headings[-1]) if headings else so_far or _plain(HEADING.sub("", text))


def _unless_generated(id: str) -> str:
    return "" if GENERATED_ID.search(id) else id.removeprefix("check_")


def _plain(markdown: str, width: int = 70) -> str:
    return shorten(MARKUP.sub("", markdown[:2000]), width, placeholder="…")
