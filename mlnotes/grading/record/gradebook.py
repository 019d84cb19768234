"""Write assignments and scores into nbgrader's tables, many rows at a time.

nbgrader's own methods commit after every cell. Nothing here commits: the caller does, when a
submission is whole. A person's marks and comments are never changed.
"""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbgrader import api, utils
from sqlalchemy import Connection, bindparam
from sqlalchemy.orm import Session

from mlnotes.grading.assignments import Assignment, grade_id
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.record.ledger import RUNS

GRADES, COMMENTS = api.Grade.__table__, api.Comment.__table__
SUBMISSIONS, NOTEBOOKS = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
KINDS = {
    api.GradeCell: utils.is_grade,
    api.SolutionCell: utils.is_solution,
    api.TaskCell: utils.is_task,
}

# Statements that run once a submission are built once.
FIND_SUBMISSION = sql.select(SUBMISSIONS.c.id).where(
    SUBMISSIONS.c.assignment_id == bindparam("lesson"), SUBMISSIONS.c.student_id == bindparam("who")
)
FIND_NOTEBOOK = sql.select(NOTEBOOKS.c.id).where(
    NOTEBOOKS.c.notebook_id == bindparam("notebook"), NOTEBOOKS.c.assignment_id == bindparam("of")
)
ROWS = {t: t.select().where(t.c.notebook_id == bindparam("of")) for t in (GRADES, COMMENTS)}
UPDATE = {t: t.update().where(t.c.id == bindparam("row")) for t in (GRADES, COMMENTS, SUBMISSIONS)}


@dataclass(frozen=True)
class Registered:
    """The gradebook's ids for one notebook of an assignment; the cells are by grade id."""

    assignment: Assignment
    lesson_id: str
    notebook_id: str
    marked: dict[str, str]
    commented: dict[str, str]


def register(classroom: Classroom, db: Connection, assignment: Assignment) -> Registered:
    """Bring the gradebook in line with the source: its points, and cells added or removed."""
    if dropped := _marks_to_be_dropped(db, assignment):
        _back_up(classroom, db, f"{assignment.lesson} no longer has the cells of {dropped}")
    with Session(db, autoflush=False) as session:
        lesson = session.query(api.Assignment).filter_by(name=assignment.lesson).one_or_none()
        course_id = classroom.layout.course_id or "default_course"
        lesson = lesson or api.Assignment(assignment.lesson, course_id=course_id)
        notebook = next((n for n in lesson.notebooks if n.name == assignment.notebook), None)
        notebook = notebook or api.Notebook(name=assignment.notebook, assignment=lesson)
        notebook.kernelspec = json.dumps(assignment.edition.metadata.kernelspec)
        old = {(type(c), c.name): c for c in [*notebook._base_cells, *notebook.source_cells]}
        rows = [lesson, notebook]
        for cell in assignment.edition.cells:
            for kind, values in _describe(cell).items():
                row = old.pop((kind, grade_id(cell)), None)
                row = row or kind(id=api.new_uuid(), name=grade_id(cell), notebook=notebook)
                for name, value in values.items():
                    setattr(row, name, value)
                rows.append(row)
        for row in old.values():
            for table in (GRADES, COMMENTS):
                db.execute(table.delete().where(table.c.cell_id == row.id))
            session.delete(row)
        session.add_all(rows)
        session.flush()
        registered = Registered(
            assignment,
            lesson.id,
            notebook.id,
            {r.name: r.id for r in rows if isinstance(r, api.GradeCell | api.TaskCell)},
            {r.name: r.id for r in rows if isinstance(r, api.SolutionCell | api.TaskCell)},
        )
        session.commit()
    _fill_gaps(db, registered)
    outdated = (RUNS.c.key == assignment.key) & RUNS.c.stamp.not_in(["", assignment.stamp])
    db.execute(RUNS.update().where(outdated).values(stamp="outdated"))  # even if the edit is undone
    return registered


def forget_others(classroom: Classroom, db: Connection) -> None:
    """Drop the notebooks that have left the source and that nobody has handed in."""
    with Session(db) as session:
        for notebook in session.query(api.Notebook).filter(~api.Notebook.submissions.any()):
            if f"{notebook.assignment.name}/{notebook.name}" not in classroom.assignments:
                for row in [*notebook._base_cells, *notebook.source_cells, notebook]:
                    session.delete(row)
        session.commit()


def _describe(cell: Any) -> dict[type, dict[str, object]]:
    """The rows that nbgrader keeps for a cell."""
    rows: dict[type, dict[str, object]] = {kind: {} for kind, test in KINDS.items() if test(cell)}
    for kind in rows.keys() - {api.SolutionCell}:
        rows[kind] = dict(max_score=float(cell.metadata.nbgrader.points), cell_type=cell.cell_type)
    if rows or utils.is_locked(cell):
        rows[api.SourceCell] = dict(
            cell_type="code" if cell.cell_type == "code" else "markdown",
            locked=utils.is_locked(cell),
            source=cell.source,
            checksum=cell.metadata.nbgrader.get("checksum"),
        )
    return rows


def _fill_gaps(db: Connection, registered: Registered) -> None:
    """Give earlier submissions a row for each cell added since, as Formgrader expects."""
    for table, cells in ((GRADES, registered.marked), (COMMENTS, registered.commented)):
        for cell_id in cells.values():
            lacking = sql.select(NOTEBOOKS.c.id).where(
                NOTEBOOKS.c.notebook_id == registered.notebook_id,
                NOTEBOOKS.c.id.not_in(sql.select(table.c.notebook_id).filter_by(cell_id=cell_id)),
            )
            if rows := [dict(cell_id=cell_id, notebook_id=row) for row in db.scalars(lacking)]:
                db.execute(table.insert(), rows)


def _marks_to_be_dropped(db: Connection, assignment: Assignment) -> int:
    """How many manual marks and comments are on cells that the source no longer has."""
    count = 0
    for table, kept, given in (
        (
            GRADES,
            assignment.points,
            sql.func.coalesce(GRADES.c.manual_score, GRADES.c.extra_credit),
        ),
        (COMMENTS, {**assignment.blanks, **assignment.points}, COMMENTS.c.manual_comment),
    ):
        query = (
            sql.select(sql.func.count(given))
            .select_from(table.join(api.BaseCell).join(api.Notebook).join(api.Assignment))
            .where(api.Assignment.name == assignment.lesson)
            .where(api.Notebook.name == assignment.notebook, api.BaseCell.name.not_in(list(kept)))
        )
        count += db.scalar(query) or 0
    return count


def _back_up(classroom: Classroom, db: Connection, loss: str) -> None:
    db.commit()
    copy = classroom.root / f"gradebook-{datetime.now():%Y%m%d-%H%M%S-%f}.db"
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("VACUUM INTO ?", (str(copy),))
        print(f"{loss} of your marks and comments. They are kept in {copy}.")


def record(
    db: Connection,
    registered: Registered,
    account: str,
    scores: dict[str, float | None],
    *,
    blank: set[str],
    changed: set[str],
    timestamp: datetime | None = None,
) -> None:
    """Save one notebook's automatic scores, by grade id; None is for a person to mark.

    A manual mark stays. It is flagged for a second look if the answer under it or the cell's
    points have `changed`, or if the tests now score it differently.
    """
    notebook = _submitted_notebook(db, registered, account, timestamp)
    old = {row.cell_id: row for row in db.execute(ROWS[GRADES], {"of": notebook})}
    grades = {}
    for name, cell_id in registered.marked.items():
        score, row = scores.get(name), old.get(cell_id)
        waiting = score is None
        if row and row.manual_score is not None:
            moved = None not in (score, row.auto_score) and score != row.auto_score
            waiting = row.needs_manual_grade or name in changed or moved
        grades[cell_id] = dict(auto_score=score, needs_manual_grade=waiting)
    _save(db, GRADES, notebook, grades, old)
    old = {row.cell_id: row for row in db.execute(ROWS[COMMENTS], {"of": notebook})}
    comments = {
        cell_id: dict(auto_comment="No response." if name in blank else None)
        for name, cell_id in registered.commented.items()
    }
    _save(db, COMMENTS, notebook, comments, old)


def _submitted_notebook(
    db: Connection, registered: Registered, account: str, timestamp: datetime | None
) -> str:
    submission = db.scalar(FIND_SUBMISSION, {"lesson": registered.lesson_id, "who": account})
    if submission is None:
        submission = api.new_uuid()
        row = dict(id=submission, assignment_id=registered.lesson_id, student_id=account)
        db.execute(SUBMISSIONS.insert(), row)
    if timestamp:
        db.execute(UPDATE[SUBMISSIONS], {"row": submission, "timestamp": timestamp})
    notebook = db.scalar(FIND_NOTEBOOK, {"notebook": registered.notebook_id, "of": submission})
    if notebook is None:
        notebook = api.new_uuid()
        row = dict(id=notebook, notebook_id=registered.notebook_id, assignment_id=submission)
        db.execute(NOTEBOOKS.insert(), row)
    return notebook


def _save(
    db: Connection, table: sql.Table, notebook: str, values: dict[str, Any], old: dict[str, Any]
) -> None:
    if known := [{**row, "row": old[cell].id} for cell, row in values.items() if cell in old]:
        db.execute(UPDATE[table], known)
    new = [dict(row, cell_id=c, notebook_id=notebook) for c, row in values.items() if c not in old]
    if new:
        db.execute(table.insert(), new)
