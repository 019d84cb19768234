"""`mlnotes accept`: make held scores final as they stand."""

from pathlib import Path

from mlnotes.course.lessons import CourseError
from mlnotes.grading.classroom import open_classroom, require_course
from mlnotes.grading.names import lesson_called
from mlnotes.grading.publish.pages import publish
from mlnotes.grading.record import review
from mlnotes.grading.record.rows import GradeRow, grade_rows
from mlnotes.grading.record.status import HELD, Status
from mlnotes.grading.wording import counted, format_score


def accept(course: Path, students: list[str], lesson: str | None) -> bool:
    """Accept these students' held rows, or with no names every row that needs review.

    Returns whether each student named now has a final score.
    """
    require_course(course)
    with open_classroom(course) as classroom:
        rows = [row for row in grade_rows(classroom) if row.counts]
        if lesson is not None:
            name = lesson_called(lesson, sorted({row.lesson for row in rows if row.lesson}))
            rows = [row for row in rows if row.lesson == name]
        chosen = [row for who in students for row in _rows_of(who, rows)]
        chosen = chosen if students else [row for row in rows if row.status == Status.NEEDS_REVIEW]
        for row in chosen:
            if row.status in HELD:
                review.accept(classroom.db, row.file, row.notebook_id)
        classroom.db.commit()
        rows = publish(classroom)
    files = {row.file.id for row in chosen}
    after = [row for row in rows if row.file.id in files]
    for row in after:
        final = f"{format_score(row.score)} of {format_score(row.max_score)} is final."
        said = final if row.final else f"not final: {row.status}. {row.note}"
        print(f"{row.student}, {row.lesson}: {said}")
    if not after:
        print("No score needs review.")
    if not students and (waiting := sum(row.status == Status.NEEDS_MARKING for row in rows)):
        print(
            f"{counted(waiting, 'notebook')} with marks to give or confirm: mlnotes teach {course}"
        )
    return not students or all(row.final for row in after)


def _rows_of(who: str, rows: list[GradeRow]) -> list[GradeRow]:
    """The rows that a student's id, account or name means: those held, if any are."""
    found = [row for row in rows if who in (row.student.id, row.file.account)]
    found = found or [row for row in rows if row.student.name.casefold() == who.casefold()]
    if not found:
        raise CourseError(
            f"Nobody called {who} has handed this in, and nothing was changed. "
            "Give the id in the student column of grades.csv."
        )
    held = [row for row in found if row.status in HELD]
    held = [row for row in held if row.status == Status.NEEDS_REVIEW] or held
    if len({row.file.account for row in held}) > 1:
        options = [f"{row.student}: {row.file.account} --lesson {row.lesson}" for row in held]
        heading = f"{who} could be several people, and nothing was changed. Accept one of:"
        raise CourseError("\n  ".join([heading, *options]))
    return held or found
