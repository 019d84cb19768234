"""`mlnotes accept`: make held scores final as they stand."""

from pathlib import Path

import sqlalchemy as sql

from mlnotes.course.lessons import CourseError
from mlnotes.grading import ledger
from mlnotes.grading.classroom import open_classroom, require_course
from mlnotes.grading.gradebook import GRADES
from mlnotes.grading.ledger import RUNS
from mlnotes.grading.names import lesson_called
from mlnotes.grading.publish import publish
from mlnotes.grading.standings import GRADED, HELD, REVIEW, WAITING, Standing, count, standings
from mlnotes.grading.tables import figure


def accept(course: Path, students: list[str], lesson: str | None) -> bool:
    """Accept these students' held rows, or with no names every row that needs review.

    Returns whether each student named now has a final score.
    """
    require_course(course)
    with open_classroom(course) as classroom, ledger.open_gradebook(classroom) as db:
        rows = [row for row in standings(classroom, db) if row.counts]
        if lesson is not None:
            name = lesson_called(lesson, sorted({row.lesson for row in rows if row.lesson}))
            rows = [row for row in rows if row.lesson == name]
        chosen = [row for student in students for row in _rows_of(student, rows)]
        chosen = chosen if students else [row for row in rows if row.status == REVIEW]
        for row in chosen:
            if row.status in HELD:
                _settle(db, row)
        db.commit()
        rows = standings(classroom, db)
        publish(classroom, db, rows)
    files = {row.file.id for row in chosen}
    after = [row for row in rows if row.file.id in files]
    for row in after:
        final = f"{figure(row.score)} of {figure(row.max_score)} is final."
        said = final if row.status == GRADED else f"not final: {row.status}. {row.note}"
        print(f"{row.sender}, {row.lesson}: {said}")
    if not after:
        print("No score needs review.")
    if not students and (waiting := sum(row.status == WAITING for row in rows)):
        print(f"{count(waiting, 'notebook')} with marks to give or confirm: mlnotes teach {course}")
    return not students or all(row.status == GRADED for row in after)


def _rows_of(student: str, rows: list[Standing]) -> list[Standing]:
    """The rows that a student's id, account or name means: those held, if any are."""
    found = [row for row in rows if student in (row.sender.student, row.file.account)]
    found = found or [row for row in rows if row.sender.name.casefold() == student.casefold()]
    if not found:
        raise CourseError(
            f"Nobody called {student} has handed this in, and nothing was changed. "
            "Give the id in the student column of grades.csv."
        )
    held = [row for row in found if row.status == REVIEW] or [r for r in found if r.status in HELD]
    if len({row.file.account for row in held}) > 1:
        options = [f"{row.sender}: {row.file.account} --lesson {row.lesson}" for row in held]
        heading = f"{student} could be several people, and nothing was changed. Accept one of:"
        raise CourseError("\n  ".join([heading, *options]))
    return held or found


def _settle(db: sql.Connection, row: Standing) -> None:
    """Accept the doubts, and confirm the marks given. An answer with no mark still needs one."""
    run = (RUNS.c.account == row.file.account) & (RUNS.c.key == row.file.key)
    review = db.scalar(sql.select(RUNS.c.review).where(run)) or {}
    db.execute(RUNS.update().where(run).values(review=review | {"accepted": True}))
    marked = (GRADES.c.notebook_id == row.notebook_id) & GRADES.c.manual_score.is_not(None)
    db.execute(GRADES.update().where(marked).values(needs_manual_grade=False))
