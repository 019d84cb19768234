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
from mlnotes.grading.record.rows import GradeRow
from mlnotes.grading.record.status import Status

NO_MISTAKE = ("not_started", "earlier_answer")  # a wrong earlier answer is counted once, there
# The order of the rows that need attention. Marking comes last, since it may be the whole class.
ORDER: dict[str, int] = {Status.NEEDS_REVIEW: -1, Status.GRADED: 1, Status.NEEDS_MARKING: 2}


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
        """The mean, the median, and a histogram with a bar for each point or else each tenth."""
        total = self.total
        if total <= 20 and all(score == int(score) for score in [*self.scores, total]):
            steps, labels = int(total), [str(n) for n in range(int(total) + 1)]
        else:
            steps, labels = 10, [f"{n}%+" for n in range(0, 100, 10)] + ["100%"]
        bins = (int(steps * score / (total or 1) + 1e-9) for score in self.scores)
        heights = Counter(min(max(bin, 0), steps) for bin in bins)
        bars = [(label, heights[bin]) for bin, label in enumerate(labels)]
        return dict(mean=mean(self.scores), median=median(self.scores), bars=bars)


@dataclass(slots=True)
class ReportLine:
    """One row of a table. Its links start at the report, and are empty where there is no file."""

    row: GradeRow
    note: str
    feedback: str
    notebook: str


class Report:
    """Gathers the rows as they are published."""

    def __init__(self, classroom: Classroom, titles: dict[str, Titles]) -> None:
        self.root, self.titles = classroom.layout.root, titles
        self.course = shlex.quote(self.root)  # an absolute path, for commands to copy
        self.lines: dict[str, list[ReportLine]] = defaultdict(list)
        self.results = {
            key: ClassResults(each.assignment.max_score) for key, each in titles.items()
        }

    def add(self, row: GradeRow, page: Path | None) -> None:
        titles = self.titles.get(row.file.key)
        note = titles.replace_ids(row.note) if titles else row.note
        feedback = _link(os.path.relpath(page, self.root)) if page else ""
        notebook = _link(str(row.file.kept_at)) if row.file.digest else ""
        self.lines[row.file.key].append(ReportLine(row, note, feedback, notebook))

    def title(self, key: str) -> str:
        return self.titles[key].title if key in self.titles else key or "In no lesson"

    def attention(self) -> dict[str, list[ReportLine]]:
        """The rows that need the instructor, by status."""
        lines = [line for found in self.lines.values() for line in found if line.row.attention]
        groups = defaultdict(list)
        for line in sorted(lines, key=lambda line: ORDER.get(line.row.status, 0)):
            groups[line.row.status].append(line)
        return groups

    def accept_command(self, row: GradeRow) -> str:
        """The command that settles a held row."""
        student, lesson = shlex.quote(row.file.account), shlex.quote(row.lesson)
        options = f"--lesson {lesson} --course {self.course}"
        if student.startswith("-"):
            return f"mlnotes accept {options} -- {student}"
        return f"mlnotes accept {student} {options}"


def _link(path: str) -> str:
    return quote(path.replace(os.sep, "/"), errors="replace")
