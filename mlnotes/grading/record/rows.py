"""Where every file stands now: its score, or the reason that it has none."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlnotes.grading.classroom import Classroom
from mlnotes.grading.collect.students import Student
from mlnotes.grading.record import ledger, review
from mlnotes.grading.record.attempts import (
    NOT_STARTED,
    NOTHING,
    OTHER,
    UNKNOWN,
    attempts_that_count,
    doubts,
    order,
)
from mlnotes.grading.record.ledger import RUNS, SubmittedFile
from mlnotes.grading.wording import counted

GRADED = "graded"
WAITING = "needs marking"
REVIEW = "needs review"
HELD = (REVIEW, WAITING)  # these have a score so far, which must not be uploaded
PENDING = "not graded yet"
SUPERSEDED = "superseded"
OLDER_CHECKS = "its class was partly regraded with newer checks: run mlnotes grade again"
CHANGED = "the answer, its test or its points changed after marking"


@dataclass(slots=True)
class GradeRow:
    """One row of grades.csv. It `counts` if it decides the student's grade for the lesson."""

    student: Student
    file: SubmittedFile
    status: str
    note: str = ""
    score: float | None = None
    max_score: float | None = None
    late: bool = False
    counts: bool = False
    attention: bool = False
    notebook_id: str = ""  # nbgrader's id for the submitted notebook
    remarks: tuple[str, ...] = ()  # the part of the note that the student should read too

    @property
    def lesson(self) -> str:
        return self.file.key.partition("/")[0]


def grade_rows(classroom: Classroom, db: sql.Connection) -> list[GradeRow]:
    """Every file's standing, by lesson and student; the attempt that counts comes last."""
    people, marks, overrides = ledger.people(db), _marks(db), review.overrides(db)
    totals = {key: sum(found.points.values()) for key, found in classroom.assignments.items()}
    by_account = ledger.files(db)
    counting = {account: attempts_that_count(files) for account, files in by_account.items()}
    behind = _behind(marks, counting)
    rows = []
    for account, files in by_account.items():
        chosen = counting[account]
        for file in _current(files, chosen):
            row = GradeRow(people[account], file, file.problem, max_score=totals.get(file.key))
            row.late = file.late
            row.counts = chosen.get(file.key, file) is file and file.problem != NOT_STARTED
            notes, run = [file.note], marks.get((account, file.key))
            if row.counts and not file.problem:
                if cause := _why_pending(file, run, classroom):
                    row.status, row.attention = PENDING, True
                    notes.append(cause)
                elif run:
                    held = [*(run.doubts or ()), *doubts(file, files, row.student)]
                    held += _other_parts(row, files, chosen, classroom)
                    held += [OLDER_CHECKS] * (file.id in behind)
                    settled = review.is_settled(run.review, overrides.get((account, file.key), []))
                    notes += _score(row, run, held, settled)
            elif row.counts:
                row.attention = file.problem != OTHER or bool(file.key) or not chosen
                row.counts = row.attention
                if any(other.key == file.key and not other.problem for other in files):
                    notes.append("it replaces an earlier attempt, whose score no longer counts")
            elif not file.problem:
                row.status = SUPERSEDED
                notes = [f"the attempt that counts is {chosen[file.key].name}"]
            row.note = " ".join(map(_sentence, filter(None, ["late" * row.late, *notes])))
            rows.append(row)
    return sorted(rows, key=lambda r: (r.lesson, r.file.account, r.counts, order(r.file)))


def _current(
    files: list[SubmittedFile], chosen: dict[str, SubmittedFile]
) -> Iterator[SubmittedFile]:
    """All but an older version of a file, and an empty folder that has been filled since."""
    versions = {(file.path, file.key): file for file in sorted(files, key=lambda f: f.batch)}
    versions |= {(file.path, key): file for key, file in chosen.items()}
    latest = {file.path: file for file in sorted(versions.values(), key=lambda f: f.batch)}
    for file in versions.values():
        if file.problem == NOTHING:
            replaced = chosen[file.key] is not file if file.key else len(files) > 1
        else:
            replaced = not file.key and latest[file.path] is not file
        if not replaced:
            yield file


def _why_pending(file: SubmittedFile, run: Any, classroom: Classroom) -> str:
    """Why the gradebook has no score for this very file and today's assignment, if it has none."""
    assignment = classroom.assignments.get(file.key)
    if assignment and assignment.refusal:
        return f"the assignment cannot be graded: {assignment.refusal}"
    if not (run and run.file == file.id and run.stamp):
        return "grading stopped: run mlnotes grade again"
    if assignment and run.stamp != assignment.stamp:
        return "the assignment has changed since it was graded: run mlnotes grade again"
    return ""


def _score(row: GradeRow, run: Any, held: list[str], settled: bool) -> list[str]:
    """Fill in the score and the status, and return the notes on them."""
    row.score, row.notebook_id = run.score, run.id
    row.max_score = run.max_score if row.max_score is None else row.max_score
    row.status = REVIEW if held and not settled else WAITING if run.waiting else GRADED
    row.attention = row.status in HELD or bool(run.flagged or row.file.note)
    if run.duedate and run.timestamp:
        row.late |= run.timestamp > run.duedate + (run.extension or timedelta())
    row.remarks = tuple(map(_sentence, filter(None, [run.trouble, *run.notes])))
    unmarked = run.waiting - run.doubted
    return [
        *(["settled by the instructor"] if held and settled else held),
        f"{counted(unmarked, 'answer')} to mark in Formgrader" * bool(unmarked),
        f"{counted(run.doubted, 'manual mark')} to confirm: {CHANGED}" * bool(run.doubted),
        "flagged in Formgrader" * bool(run.flagged),
        *(text for text in row.remarks if settled or text[1:-1] not in " ".join(held)),
    ]


def _other_parts(
    row: GradeRow,
    files: list[SubmittedFile],
    chosen: dict[str, SubmittedFile],
    classroom: Classroom,
) -> list[str]:
    """Why the total of an assignment of several notebooks may be short of one of them."""
    parts = {key: a for key, a in classroom.assignments.items() if a.lesson == row.lesson}
    handed_in = {key for key, file in chosen.items() if file.problem not in (NOTHING, NOT_STARTED)}
    missing = [
        key for key, part in parts.items() if key not in handed_in and any(part.points.values())
    ]
    gone = [key for key in handed_in - parts.keys() if parts and key.startswith(f"{row.lesson}/")]
    if any(file.problem == UNKNOWN and file.batch == row.file.batch for file in files):
        gone += [f"{row.lesson}/{p.stem}" for p in classroom.skipped if p.parent.name == row.lesson]
    notes = [f"{key} was not handed in" for key in missing]
    return notes + [f"{key} may belong to the total, but is left out of source/" for key in gone]


def _behind(
    marks: dict[tuple[str, str], Any], counting: dict[str, dict[str, SubmittedFile]]
) -> set[str]:
    """The files that a regrade with newer checks has not reached, because it was stopped."""
    runs = [
        marks[account, key]
        for account, chosen in counting.items()
        for key, file in chosen.items()
        if (account, key) in marks and marks[account, key].file == file.id
    ]
    versions = Counter(key for key, _ in {(run.key, run.checks) for run in runs})
    return {r.file for r in runs if versions[r.key] > 1 and r.checks != review.checks_version()}


def _marks(db: sql.Connection) -> dict[tuple[str, str], Any]:
    """The total of each submitted notebook, with the run that it came from."""
    grade, submitted, submission = api.Grade, api.SubmittedNotebook, api.SubmittedAssignment
    waiting = sql.cast(grade.needs_manual_grade, sql.Integer)
    totals = (
        sql.select(
            grade.notebook_id,
            sql.func.sum(grade.score).label("score"),
            sql.func.sum(waiting).label("waiting"),
            sql.func.sum(sql.case((grade.manual_score.is_not(None), waiting), else_=0)).label(
                "doubted"
            ),
        )
        .group_by(grade.notebook_id)
        .subquery()
    )
    key = api.Assignment.name + "/" + api.Notebook.name
    query = (
        sql.select(
            *RUNS.c["account", "key", "file", "stamp", "trouble", "notes"],
            *RUNS.c["checks", "doubts", "review"],
            *(
                sql.func.coalesce(c, 0).label(c.name)
                for c in totals.c["score", "waiting", "doubted"]
            ),
            submitted.id,
            submitted.flagged,
            submission.timestamp,
            submission.extension,
            api.Assignment.duedate,
            api.Notebook.max_score.label("max_score"),
        )
        .select_from(submitted)
        .join(submission, submitted.assignment_id == submission.id)
        .join(api.Notebook, submitted.notebook_id == api.Notebook.id)
        .join(api.Assignment, submission.assignment_id == api.Assignment.id)
        .join(RUNS, (RUNS.c.account == submission.student_id) & (RUNS.c.key == key))
        .outerjoin(totals, totals.c.notebook_id == submitted.id)
    )
    return {(row.account, row.key): row for row in db.execute(query)}


def scores(db: sql.Connection) -> dict[str, float]:
    """The total last recorded for each file, by its id, whether or not it is up to date."""
    return {run.file: run.score for run in _marks(db).values()}


def _sentence(text: str) -> str:
    """The text on one line, as a sentence. A name from the code keeps its small letter."""
    text = " ".join(text.split())
    if text.partition(" ")[0].rstrip(":").isalpha():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else f"{text}."
