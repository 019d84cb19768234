"""Write assignments and scores into nbgrader's tables, many rows at a time.

nbgrader's own methods commit after every cell. Here the caller commits, when a submission is
whole. A person's marks and comments are never changed.
"""

import json
from collections.abc import Mapping, Set
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbformat import NotebookNode
from nbgrader import api, utils
from sqlalchemy.orm import Session

from mlnotes.grading.assignments import Assignment, grade_id
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.record.ledger import RUNS

GRADES, COMMENTS = api.Grade.__table__, api.Comment.__table__
SUBMISSIONS, NOTEBOOKS = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
KEY = api.Assignment.name + "/" + api.Notebook.name
SUBMITTED = (  # each notebook handed in, with its student and its assignment
    sql.join(api.SubmittedNotebook, api.SubmittedAssignment)
    .join(api.Notebook, api.SubmittedNotebook.notebook_id == api.Notebook.id)
    .join(api.Assignment, api.SubmittedAssignment.assignment_id == api.Assignment.id)
)


@dataclass(frozen=True)
class Ids:
    """The gradebook's ids for one notebook of an assignment, and for its cells by grade id."""

    lesson: str
    notebook: str
    graded: dict[str, str]
    commented: dict[str, str]


def register(classroom: Classroom, assignment: Assignment) -> Ids:
    """Bring the gradebook in line with the source: its points, and cells added or removed."""
    db = classroom.db
    wanted = {
        (kind, grade_id(cell)): values
        for cell in assignment.edition.cells
        for kind, values in _rows_for(cell).items()
    }
    _delete_marks(classroom, assignment, but={(kind.__name__, name) for kind, name in wanted})
    with Session(db, autoflush=False) as session:
        lesson = session.query(api.Assignment).filter_by(name=assignment.lesson).one_or_none()
        lesson = lesson or api.Assignment(assignment.lesson, course_id=classroom.course_id)
        notebook = next((n for n in lesson.notebooks if n.name == assignment.notebook), None)
        notebook = notebook or api.Notebook(name=assignment.notebook, assignment=lesson)
        notebook.kernelspec = json.dumps(assignment.edition.metadata.kernelspec)
        old = {(type(c), c.name): c for c in [*notebook._base_cells, *notebook.source_cells]}
        cells = []
        for (kind, name), values in wanted.items():
            cell = old.pop((kind, name), None) or kind(id=api.new_uuid(), name=name)
            cell.notebook = notebook
            for column, value in values.items():
                setattr(cell, column, value)
            cells.append(cell)
        for cell in old.values():
            session.delete(cell)
        session.add_all([lesson, notebook, *cells])
        session.flush()
        graded = {c.name: c.id for c in cells if isinstance(c, api.GradeCell | api.TaskCell)}
        commented = {c.name: c.id for c in cells if isinstance(c, api.SolutionCell | api.TaskCell)}
        ids = Ids(lesson.id, notebook.id, graded, commented)
        session.commit()
    _add_rows_for_new_cells(db, ids)
    # These runs need a regrade even if the edit is undone, since their marks may have gone.
    outdated = (RUNS.c.key == assignment.key) & RUNS.c.stamp.not_in(["", assignment.stamp])
    db.execute(RUNS.update().where(outdated).values(stamp="outdated"))
    return ids


def forget_removed_notebooks(classroom: Classroom) -> None:
    """Drop the notebooks that have left the source and that nobody has handed in."""
    with Session(classroom.db) as session:
        for notebook in session.query(api.Notebook).filter(~api.Notebook.submissions.any()):
            if f"{notebook.assignment.name}/{notebook.name}" not in classroom.assignments:
                for row in [*notebook._base_cells, *notebook.source_cells, notebook]:
                    session.delete(row)
        session.commit()


def _rows_for(cell: NotebookNode) -> dict[Any, dict[str, object]]:
    """The rows that nbgrader keeps for a cell, by their class."""
    rows: dict[Any, dict[str, object]] = {api.SolutionCell: {}} if utils.is_solution(cell) else {}
    for kind, applies in (api.GradeCell, utils.is_grade), (api.TaskCell, utils.is_task):
        if applies(cell):
            points = float(cell.metadata.nbgrader.points)
            rows[kind] = dict(max_score=points, cell_type=cell.cell_type)
    if rows or utils.is_locked(cell):
        rows[api.SourceCell] = dict(
            cell_type="code" if cell.cell_type == "code" else "markdown",
            locked=utils.is_locked(cell),
            source=cell.source,
            checksum=cell.metadata.nbgrader.get("checksum"),
        )
    return rows


def _delete_marks(classroom: Classroom, assignment: Assignment, but: Set[tuple[str, str]]) -> None:
    """Delete the marks and comments of all cells `but` these, which are given by type and name.

    If a person gave any of them, the gradebook is copied first.
    """
    db, cell = classroom.db, api.BaseCell
    query = sql.select(cell.id, cell.type, cell.name).join(api.Notebook).join(api.Assignment)
    cells = db.execute(query.where(assignment.key == KEY))
    gone = [id for id, kind, name in cells if (kind, name) not in but]
    by_hand = {
        GRADES: sql.func.coalesce(GRADES.c.manual_score, GRADES.c.extra_credit),
        COMMENTS: COMMENTS.c.manual_comment,
    }
    counts = (sql.select(sql.func.count(by_hand[t])).where(t.c.cell_id.in_(gone)) for t in by_hand)
    lost = sum(db.scalar(count) or 0 for count in counts)
    if lost and db.dialect.name == "sqlite":
        db.commit()
        copy = classroom.root / f"gradebook-{datetime.now():%Y%m%d-%H%M%S-%f}.db"
        db.exec_driver_sql("VACUUM INTO ?", (str(copy),))
        print(
            f"{assignment.lesson} no longer has the cells of {lost} of your marks and comments. "
            f"They are kept in {copy}."
        )
    for table in by_hand:
        db.execute(table.delete().where(table.c.cell_id.in_(gone)))


def _add_rows_for_new_cells(db: sql.Connection, ids: Ids) -> None:
    """Formgrader expects every submission to have a row for every cell."""
    for table, cells in (GRADES, ids.graded), (COMMENTS, ids.commented):
        for cell_id in cells.values():
            lacking = sql.select(NOTEBOOKS.c.id).where(
                NOTEBOOKS.c.notebook_id == ids.notebook,
                NOTEBOOKS.c.id.not_in(sql.select(table.c.notebook_id).filter_by(cell_id=cell_id)),
            )
            if rows := [dict(cell_id=cell_id, notebook_id=row) for row in db.scalars(lacking)]:
                db.execute(table.insert(), rows)


def record(
    db: sql.Connection,
    ids: Ids,
    account: str,
    scores: Mapping[str, float | None],
    blank: Set[str] = frozenset(),
    changed: Set[str] = frozenset(),
    timestamp: datetime | None = None,
) -> None:
    """Save one notebook's automatic scores, by grade id; None is for a person to mark.

    A manual mark stays. It is flagged for a second look if the answer under it or the cell's
    points have `changed`, or if the tests now score it differently.
    """
    submission = _find_or_add(db, SUBMISSIONS, assignment_id=ids.lesson, student_id=account)
    if timestamp:
        db.execute(SUBMISSIONS.update().filter_by(id=submission).values(timestamp=timestamp))
    notebook = _find_or_add(db, NOTEBOOKS, notebook_id=ids.notebook, assignment_id=submission)
    grades = {
        cell: dict(auto_score=scores.get(name), needs_manual_grade=scores.get(name) is None)
        for name, cell in ids.graded.items()
    }
    changed_cells = {ids.graded.get(name) for name in changed}
    for old in db.execute(GRADES.select().filter_by(notebook_id=notebook)):
        if old.manual_score is not None and (new := grades.get(old.cell_id)):
            moved = len({new["auto_score"], old.auto_score} - {None}) == 2
            flagged = old.needs_manual_grade or old.cell_id in changed_cells or moved
            new["needs_manual_grade"] = flagged
    comments = {
        cell: dict(auto_comment="No response." if name in blank else None)
        for name, cell in ids.commented.items()
    }
    _save(db, GRADES, notebook, grades)
    _save(db, COMMENTS, notebook, comments)


def _find_or_add(db: sql.Connection, table: sql.Table, **values: str) -> str:
    """The id of the row with these values."""
    id = db.scalar(sql.select(table.c.id).filter_by(**values))
    if id is None:
        db.execute(table.insert(), dict(values, id=(id := api.new_uuid())))
    return id


def _save(db: sql.Connection, table: sql.Table, notebook: str, values: dict[str, Any]) -> None:
    """Update or add a row of one submitted notebook for each cell."""
    query = sql.select(table.c.cell_id, table.c.id).filter_by(notebook_id=notebook)
    old = {cell: id for cell, id in db.execute(query)}
    if known := [dict(row, row=old[cell]) for cell, row in values.items() if cell in old]:
        db.execute(table.update().where(table.c.id == sql.bindparam("row")), known)
    new = [dict(row, cell_id=c, notebook_id=notebook) for c, row in values.items() if c not in old]
    if new:
        db.execute(table.insert(), new)
