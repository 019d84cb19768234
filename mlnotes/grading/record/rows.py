"""The rows of grades.csv, worked out afresh from the gradebook: a score, or why there is none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlnotes.grading.assignments import Assignment, lesson_of_key
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.record import ledger, review
from mlnotes.grading.record.attempts import attempts_that_count, doubts, order
from mlnotes.grading.record.gradebook import GRADES, KEY, SUBMITTED
from mlnotes.grading.record.ledger import RUNS, Student, SubmittedFile
from mlnotes.grading.record.status import HELD, NO_ATTEMPT, Status
from mlnotes.grading.wording import counted, format_score

COLUMNS = ["student", "name", "lesson", "score", "max_score", "status", "note"]
OLDER_CHECKS = "its class was partly regraded with newer checks: run mlnotes grade again"
CHANGED = "the answer, its test or its points changed after marking"


@dataclass(slots=True)
class GradeRow:
    """Where one file stands now. For an export, one row adds up all the notebooks of a lesson."""

    student: Student
    file: SubmittedFile
    status: str
    note: str = ""
    score: float | None = None
    max_score: float | None = None
    late: bool = False
    counts: bool = False  # it decides the student's grade
    attention: bool = False  # the instructor should look at it
    notebook_id: str = ""  # nbgrader's id for the submitted notebook
    remarks: Sequence[str] = ()  # the part of the note that the student should read too

    @property
    def lesson(self) -> str:
        return lesson_of_key(self.file.key)

    @property
    def final(self) -> bool:
        return self.score is not None and self.status not in HELD

    def cells(self) -> list[str]:
        """The text under each of `COLUMNS`."""
        scores = format_score(self.score), format_score(self.max_score)
        return [self.student.id, self.student.name, self.lesson, *scores, self.status, self.note]


def grade_rows(classroom: Classroom) -> list[GradeRow]:
    """A row for every file, by lesson and student. The attempt that counts comes last."""
    db = classroom.db
    students, runs, marks = ledger.students(db), scored_runs(db), review.marks_on_tests(db)
    by_account = ledger.files(db)
    counting = {account: attempts_that_count(files) for account, files in by_account.items()}
    behind = _missed_by_a_regrade(runs, counting)
    rows = []
    for account, files in by_account.items():
        chosen = counting[account]
        for file in _listed(files, chosen):
            assignment, run = classroom.assignments.get(file.key), runs.get((account, file.key))
            row = GradeRow(students[account], file, file.problem, late=file.late)
            row.max_score = assignment.max_score if assignment else None
            row.counts = chosen.get(file.key, file) is file and file.problem != Status.NOT_STARTED
            notes = [file.note]
            if not row.counts:
                if not file.problem:
                    row.status = Status.SUPERSEDED
                    notes = [f"the attempt that counts is {chosen[file.key].name}"]
            elif file.problem:
                extra = file.problem == Status.NOT_A_NOTEBOOK and not file.key and bool(chosen)
                row.counts = row.attention = not extra  # such as a PDF beside a good notebook
                if any(other.key == file.key and not other.problem for other in files):
                    notes.append("it replaces an earlier attempt, whose score no longer counts")
            elif cause := _why_not_graded(file, run, assignment):
                row.status, row.attention = Status.NOT_GRADED, True
                notes.append(cause)
            elif run:
                held = [*(run.doubts or ()), *doubts(file, files, row.student)]
                held += _missing_notebooks(row, files, chosen, classroom)
                held += [OLDER_CHECKS] if file.id in behind else []
                settled = review.is_settled(run.review, marks[account, file.key])
                notes += _fill_in_score(row, run, held, settled)
            row.note = " ".join(map(_sentence, filter(None, ["late" * row.late, *notes])))
            rows.append(row)
    return sorted(rows, key=lambda r: (r.lesson, r.file.account, r.counts, order(r.file)))


def _listed(
    files: list[SubmittedFile], chosen: dict[str, SubmittedFile]
) -> Iterator[SubmittedFile]:
    """All but an older version of a file, and an empty folder that has been filled since."""
    versions = {(file.path, file.key): file for file in sorted(files, key=lambda f: f.batch)}
    versions |= {(file.path, key): file for key, file in chosen.items()}
    latest = {file.path: file for file in sorted(versions.values(), key=lambda f: f.batch)}
    for file in versions.values():
        if file.problem == Status.NOTHING:
            replaced = chosen[file.key] is not file if file.key else len(files) > 1
        else:
            replaced = not file.key and latest[file.path] is not file
        if not replaced:
            yield file


def _why_not_graded(file: SubmittedFile, run: Any, assignment: Assignment | None) -> str:
    """Why the gradebook has no score for this very file and today's assignment, if it has none."""
    if assignment and assignment.refusal:
        return f"the assignment cannot be graded: {assignment.refusal}"
    if not (run and run.file == file.id and run.stamp):
        return "grading stopped: run mlnotes grade again"
    if assignment and run.stamp != assignment.stamp:
        return "the assignment has changed since it was graded: run mlnotes grade again"
    return ""


def _fill_in_score(row: GradeRow, run: Any, held: list[str], settled: bool) -> list[str]:
    """Give the row its score and its status, and return the notes on them."""
    row.score, row.notebook_id = run.score or 0, run.notebook_id
    row.max_score = run.max_score if row.max_score is None else row.max_score
    row.status = Status.NEEDS_MARKING if run.to_mark or run.to_confirm else Status.GRADED
    if held and not settled:
        row.status = Status.NEEDS_REVIEW
    row.attention = row.status in HELD or bool(run.flagged or row.file.note)
    if run.duedate and run.timestamp:
        row.late |= run.timestamp > run.duedate + (run.extension or timedelta())
    row.remarks = [_sentence(text) for text in [run.trouble, *run.notes] if text]
    notes = ["settled by the instructor"] if held and settled else list(held)
    if run.to_mark:
        notes.append(f"{counted(run.to_mark, 'answer')} to mark in Formgrader")
    if run.to_confirm:
        notes.append(f"{counted(run.to_confirm, 'manual mark')} to confirm: {CHANGED}")
    if run.flagged:
        notes.append("flagged in Formgrader")
    # A doubt may quote a remark, but for its capital and its full stop.
    return notes + [text for text in row.remarks if settled or text[1:-1] not in " ".join(held)]


def _missing_notebooks(
    row: GradeRow, files: list[SubmittedFile], chosen: dict[str, SubmittedFile], course: Classroom
) -> list[str]:
    """Why the total of an assignment of several notebooks may be short of one of them."""
    parts = course.notebooks_of(row.lesson)
    handed_in = {key for key, file in chosen.items() if file.problem not in NO_ATTEMPT}
    missing = [key for key, part in parts.items() if key not in handed_in and part.max_score]
    gone = [key for key in handed_in - parts.keys() if parts and key.startswith(f"{row.lesson}/")]
    if any(f.problem == Status.UNKNOWN_LESSON and f.batch == row.file.batch for f in files):
        gone += [f"{row.lesson}/{p.stem}" for p in course.left_out if p.parent.name == row.lesson]
    notes = [f"{key} was not handed in" for key in missing]
    return notes + [f"{key} may belong to the total, but is left out of source/" for key in gone]


def _missed_by_a_regrade(
    runs: dict[tuple[str, str], Any], counting: dict[str, dict[str, SubmittedFile]]
) -> set[str]:
    """The ids of the files that a regrade with newer checks did not reach before it was stopped."""
    ids = {(file.id, key) for chosen in counting.values() for key, file in chosen.items()}
    current = [run for run in runs.values() if (run.file, run.key) in ids]
    versions = Counter(key for key, _ in {(run.key, run.checks) for run in current})
    return {r.file for r in current if versions[r.key] > 1 and r.checks != ledger.checks_version()}


def scored_runs(db: sql.Connection) -> dict[tuple[str, str], Any]:
    """Each run by account and key, with its total in nbgrader's tables, manual marks included."""
    submitted, submission = api.SubmittedNotebook, api.SubmittedAssignment
    waiting, marked = GRADES.c.needs_manual_grade, GRADES.c.manual_score.is_not(None)
    totals = (
        sql.select(
            GRADES.c.notebook_id,
            sql.func.sum(api.Grade.score).label("score"),
            sql.func.count(sql.case((waiting & ~marked, 1))).label("to_mark"),
            sql.func.count(sql.case((waiting & marked, 1))).label("to_confirm"),
        )
        .group_by(GRADES.c.notebook_id)
        .subquery()
    )
    query = (
        sql.select(*(column for column in RUNS.c if column.name != "cells"))  # which is large
        .add_columns(*totals.c["score", "to_mark", "to_confirm"], submitted.id.label("notebook_id"))
        .add_columns(submitted.flagged, submission.timestamp, submission.extension)
        .add_columns(api.Assignment.duedate, api.Notebook.max_score.label("max_score"))
        .select_from(SUBMITTED)
        .join(RUNS, (RUNS.c.account == submission.student_id) & (RUNS.c.key == KEY))
        .outerjoin(totals, totals.c.notebook_id == submitted.id)
    )
    return {(row.account, row.key): row for row in db.execute(query)}


def _sentence(text: str) -> str:
    """The text on one line, as a sentence. A name from the code keeps its small letter."""
    text = " ".join(text.split())
    if text.partition(" ")[0].rstrip(":").isalpha():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else f"{text}."
