"""Add up each student's notebooks into one grade for each lesson."""

from collections import defaultdict
from dataclasses import dataclass, replace

from mlnotes.grading.classroom import Classroom
from mlnotes.grading.collect.students import Student
from mlnotes.grading.record.ledger import SubmittedFile
from mlnotes.grading.record.rows import HELD, REVIEW, GradeRow
from mlnotes.grading.wording import format_score


@dataclass(frozen=True)
class LessonGrade:
    """One student's result for one lesson. `files` are all that they handed in for it."""

    score: float | None
    max_score: float | None
    status: str
    note: str
    late: bool
    files: list[SubmittedFile]

    @property
    def final(self) -> bool:
        return self.score is not None and self.status not in HELD


LessonGrades = dict[Student, LessonGrade]


def by_lesson(classroom: Classroom, rows: list[GradeRow]) -> dict[str, LessonGrades]:
    """The grades of each lesson; "" holds files of no known lesson."""
    totals: dict[str, float] = defaultdict(float)
    for assignment in classroom.assignments.values():
        totals[assignment.lesson] += sum(assignment.points.values())
    handed_in = defaultdict(list)
    for row in rows:
        handed_in[row.lesson, row.student].append(row)
    grades: dict[str, LessonGrades] = defaultdict(dict)
    for (lesson, student), mine in handed_in.items():
        parts = [row for row in mine if row.counts]
        parts = [row for row in parts if row.max_score != 0] or parts
        if parts:
            scores = [row.score for row in parts if row.score is not None]
            worst = max(
                parts, key=lambda r: (r.score is None, r.status == REVIEW, r.status in HELD)
            )
            grades[lesson][student] = LessonGrade(
                sum(scores) if len(scores) == len(parts) else None,
                totals[lesson] or worst.max_score,
                worst.status,
                " ".join(dict.fromkeys(row.note for row in parts if row.note)),
                any(row.late for row in parts),
                [row.file for row in mine],
            )
    return dict(grades)


def unmasked(grades: LessonGrades) -> LessonGrades:
    """The grades, with work that was marked anonymously under the name that it came with later."""
    named = {_upload(grade): student for student, grade in grades.items() if not student.anonymous}
    found = dict(grades)
    for hidden in grades:
        if hidden.anonymous and (student := named.get(_upload(grades[hidden]))):
            first, second = found.pop(hidden), grades[student]
            if first.final and not second.final:
                found[student] = replace(first, files=second.files)
            elif first.final and format_score(first.score) != format_score(second.score):
                note = (
                    f"The same work has {format_score(first.score)} as {hidden}: "
                    "give both the same marks in Formgrader."
                )
                found[student] = replace(second, score=None, status=REVIEW, note=note)
    return found


def _upload(grade: LessonGrade) -> tuple[int, str]:
    return max((file.attempt, file.digest) for file in grade.files)
