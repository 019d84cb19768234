"""Where every file stands now: its score, or the reason that it has none."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlnotes.grading import ledger
from mlnotes.grading.attempts import (
    NOT_STARTED,
    NOTHING,
    OTHER,
    UNANSWERED,
    counting,
    doubts,
    order,
)
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.ledger import RUNS, File
from mlnotes.grading.senders import Sender

GRADED = "graded"
WAITING = "needs marking"
REVIEW = "needs review"
HELD = (REVIEW, WAITING)  # these have a score so far, which must not be uploaded
PENDING = "not graded yet"
SUPERSEDED = "superseded"
CHANGED = "the answer, its test or its points changed after marking"


@dataclass(slots=True)
class Standing:
    """One row of grades.csv. It `counts` if it decides the student's grade for the lesson."""

    sender: Sender
    file: File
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


def standings(classroom: Classroom, db: sql.Connection) -> list[Standing]:
    """Every file's standing, by lesson and student; the attempt that counts comes last."""
    people, marks = ledger.people(db), _marks(db)
    totals = {key: sum(found.points.values()) for key, found in classroom.assignments.items()}
    rows = []
    for account, files in ledger.files(db).items():
        chosen = counting(files)
        for file in _current(files, chosen):
            row = Standing(people[account], file, file.problem, max_score=totals.get(file.key))
            row.late = file.late
            row.counts = chosen.get(file.key, file) is file and file.problem != NOT_STARTED
            notes = [file.note]
            if row.counts and not file.problem:
                notes += _score(row, marks.get((account, file.key)), classroom)
                if unclear := doubts(file, files, row.sender):
                    row.attention = True
                    notes += unclear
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


def _current(files: list[File], chosen: dict[str, File]) -> Iterator[File]:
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


def _score(row: Standing, marks: Any, classroom: Classroom) -> list[str]:
    """Fill in the score, if the gradebook has one for this very file and today's assignment."""
    assignment = classroom.assignments.get(row.file.key)
    current = marks and marks.file == row.file.id and marks.stamp
    if not current or (assignment and marks.stamp != assignment.stamp):
        row.status, row.attention = PENDING, True
        cause = "the assignment has changed since it was graded" if current else "grading stopped"
        return [f"{cause}: run mlnotes grade again"]
    row.score, row.notebook_id = marks.score, marks.id
    row.max_score = row.max_score if assignment else marks.max_score
    row.status = WAITING if marks.waiting else GRADED
    row.attention = bool(marks.waiting or marks.trouble or marks.flagged or row.file.note)
    row.attention |= UNANSWERED in marks.notes
    if marks.duedate and marks.timestamp:
        row.late |= marks.timestamp > marks.duedate + (marks.extension or timedelta())
    row.remarks = tuple(map(_sentence, filter(None, [marks.trouble, *marks.notes])))
    unmarked = marks.waiting - marks.doubted
    return [
        f"{count(unmarked, 'answer')} to mark in Formgrader" * bool(unmarked),
        f"{count(marks.doubted, 'manual mark')} to confirm: {CHANGED}" * bool(marks.doubted),
        "flagged in Formgrader" * bool(marks.flagged),
        *row.remarks,
    ]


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


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _sentence(text: str) -> str:
    """The text on one line, as a sentence. A name from the code keeps its small letter."""
    text = " ".join(text.split())
    if text.partition(" ")[0].rstrip(":").isalpha():
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else f"{text}."
