"""What the class report says: who needs the instructor, where everyone stands, what went wrong."""

import os
import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median
from typing import Any
from urllib.parse import quote

from mlnotes.grading.classroom import Classroom
from mlnotes.grading.publish.feedback import ExerciseFeedback
from mlnotes.grading.publish.titles import Titles
from mlnotes.grading.record.rows import GRADED, REVIEW, WAITING, GradeRow

NO_MISTAKE = ("not_started", "earlier_answer")  # the last is counted where it was made
ORDER = {REVIEW: -1, GRADED: 1, WAITING: 2}  # marking comes last, as it may be the whole class


@dataclass
class ClassResults:
    """How a class did on one notebook."""

    total: float
    scores: list[float] = field(default_factory=list)
    outcomes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    mistakes: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], str] = field(default_factory=dict)

    def add(self, score: float, exercises: list[ExerciseFeedback]) -> None:
        self.scores.append(score)
        for exercise in exercises:
            self.outcomes[exercise.name][exercise.outcome] += 1
            if exercise.mistake and exercise.mistake not in NO_MISTAKE:
                mistake = exercise.name, exercise.mistake
                self.mistakes[mistake] += 1
                self.examples.setdefault(mistake, exercise.text.partition("\n\n")[0][:400])

    def summary(self) -> dict[str, Any]:
        total = self.total
        if total <= 20 and all(score == int(score) for score in [*self.scores, total]):
            steps, labels = int(total), [str(n) for n in range(int(total) + 1)]
        else:
            steps, labels = 10, [f"{n}%+" for n in range(0, 100, 10)] + ["100%"]
        places = (int(steps * score / (total or 1) + 1e-9) for score in self.scores)
        heights = Counter(min(max(place, 0), steps) for place in places)
        bars = [(label, heights[place]) for place, label in enumerate(labels)]
        return dict(mean=mean(self.scores), median=median(self.scores), bars=bars)


@dataclass(slots=True)
class Line:
    """One row of a table. Its links start at the report, and are empty where there is no file."""

    row: GradeRow
    note: str
    feedback: str
    notebook: str


class Report:
    """Gathers the rows as they are published."""

    def __init__(self, classroom: Classroom, names: dict[str, Titles]) -> None:
        self.root, self.names = classroom.layout.root, names
        self.course = shlex.quote(self.root)  # in full: the page is read from anywhere
        self.lines: dict[str, list[Line]] = defaultdict(list)
        self.tallies = {
            key: ClassResults(sum(n.assignment.points.values())) for key, n in names.items()
        }

    def add(self, row: GradeRow, page: Path | None) -> None:
        names = self.names.get(row.file.key)
        note = names.in_words(row.note) if names else row.note
        feedback = _link(os.path.relpath(page, self.root)) if page else ""
        notebook = _link(str(row.file.kept_at)) if row.file.digest else ""
        self.lines[row.file.key].append(Line(row, note, feedback, notebook))

    def title(self, key: str) -> str:
        return self.names[key].title if key in self.names else key or "In no lesson"

    def attention(self) -> dict[str, list[Line]]:
        """The rows that need the instructor, by status."""
        lines = [line for found in self.lines.values() for line in found if line.row.attention]
        groups = defaultdict(list)
        for line in sorted(lines, key=lambda line: ORDER.get(line.row.status, 0)):
            groups[line.row.status].append(line)
        return groups

    def accept(self, row: GradeRow) -> str:
        """The command that settles a held row."""
        student, lesson = shlex.quote(row.file.account), shlex.quote(row.lesson)
        options = f"--lesson {lesson} --course {self.course}"
        if student.startswith("-"):
            return f"mlnotes accept {options} -- {student}"
        return f"mlnotes accept {student} {options}"


def _link(path: str) -> str:
    return quote(path.replace(os.sep, "/"), errors="replace")
