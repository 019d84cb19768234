"""Whether a person has settled a score that was held for review.

They do so with `mlnotes accept`, or by giving or confirming a mark on a test in Formgrader.
The `review` column of a run remembers it, with these entries:

    of        a digest of the student's files and automatic scores; when it changes, all is reset
    marks     the marks that the tests had at that moment, which therefore settle nothing
    accepted  True after `mlnotes accept`
"""

from collections import defaultdict
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlnotes.grading.record import ledger
from mlnotes.grading.record.gradebook import GRADES, KEY, SUBMITTED

Marks = list[list[Any]]  # for each test: its name, mark and extra credit, and whether to confirm it


def marks_on_tests(db: sql.Connection) -> dict[tuple[str, str], Marks]:
    """The marks that a person has given to tests, by account and key."""
    cell, written = api.GradeCell, sql.select(api.SolutionCell.notebook_id, api.SolutionCell.name)
    query = (
        sql.select(api.SubmittedAssignment.student_id, KEY, cell.name)
        .add_columns(*GRADES.c["manual_score", "extra_credit", "needs_manual_grade"])
        .select_from(SUBMITTED)
        .join(GRADES, GRADES.c.notebook_id == api.SubmittedNotebook.id)
        .join(cell, GRADES.c.cell_id == cell.id)
        .where(GRADES.c.manual_score.is_not(None) | GRADES.c.extra_credit.is_not(None))
        .where(sql.tuple_(cell.notebook_id, cell.name).not_in(written.correlate(None)))
    )
    found = defaultdict(list)
    for account, key, *mark in db.execute(query):
        found[account, key].append(mark)
    return found


def is_settled(review: dict[str, Any] | None, marks: Marks) -> bool:
    review = review or {}
    fresh = (mark for mark in marks if mark not in review.get("marks", []))
    return bool(review.get("accepted")) or any(not to_confirm for *_, to_confirm in fresh)


def accept(db: sql.Connection, file: ledger.SubmittedFile, notebook_id: str) -> None:
    """Settle the doubts, and confirm the marks given. An answer with no mark still needs one."""
    review = ledger.last_run(db, file).review or {}
    ledger.update_run(db, file, review=review | {"accepted": True})
    marked = (GRADES.c.notebook_id == notebook_id) & GRADES.c.manual_score.is_not(None)
    db.execute(GRADES.update().where(marked).values(needs_manual_grade=False))
