"""What holds a score for review, beyond what its run shows, and what settles it.

A run's `review` lasts as long as `of` does, a digest of the files and the automatic scores.
The row is settled once that is `accepted`, or once a person has given or confirmed a mark on a
test, other than the `marks` that it had at the start.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbformat import NotebookNode
from nbgrader import api

import mlnotes
from mlnotes.grading.assignments import Assignment, digest
from mlnotes.grading.record.ledger import SubmittedFile
from mlnotes.grading.running.jobs import Result
from mlnotes.paths import DATA

Review = dict[str, Any]
Marks = list[list[Any]]

NOTHING = re.compile(r"^\s*(#.*|pass|\.\.\.)\s*$", re.MULTILINE)
IMPORTED = re.compile(r"^\s*(?:from|import|%run)\s+(?:-\w\s+)?([\w ,]+)", re.MULTILINE)


@cache
def checks_version() -> str:
    """A digest of all in this mlnotes that could change a score."""
    code = sorted(Path(mlnotes.__file__).parent.rglob("*.py"))
    return digest(*(path.read_bytes() for path in [*code, *sorted(DATA.glob("*.csv"))]))


def overrides(db: sql.Connection) -> dict[tuple[str, str], Marks]:
    """The marks that a person has given to tests, by account and key."""
    grade, submitted, submission = api.Grade, api.SubmittedNotebook, api.SubmittedAssignment
    written = sql.select(api.SolutionCell.notebook_id, api.SolutionCell.name)
    cell = api.GradeCell
    query = (
        sql.select(submission.student_id, api.Assignment.name + "/" + api.Notebook.name, cell.name)
        .add_columns(grade.manual_score, grade.extra_credit, grade.needs_manual_grade)
        .select_from(grade)
        .join(cell, grade.cell_id == cell.id)
        .join(submitted, grade.notebook_id == submitted.id)
        .join(submission, submitted.assignment_id == submission.id)
        .join(api.Notebook, submitted.notebook_id == api.Notebook.id)
        .join(api.Assignment, submission.assignment_id == api.Assignment.id)
        .where(grade.manual_score.is_not(None) | grade.extra_credit.is_not(None))
        .where(sql.tuple_(cell.notebook_id, cell.name).not_in(written.correlate(None)))
    )
    found = defaultdict(list)
    for account, key, *mark in db.execute(query):
        found[account, key].append(mark)
    return found


def is_settled(review: Review | None, marks: Marks) -> bool:
    review = review or {}
    fresh = (mark for mark in marks if mark not in review.get("marks", []))
    return bool(review.get("accepted")) or any(not to_confirm for *_, to_confirm in fresh)


def empty_tests(assignment: Assignment) -> Iterator[str]:
    for name, source in assignment.tests.items():
        if assignment.points[name] and not NOTHING.sub("", source).strip():
            yield f"the test {name} has no code, so it gives its points to everyone"


def newer_python(saved: NotebookNode, result: Result) -> Iterator[str]:
    """What is a syntax error here may have been none where the notebook was saved."""
    info = saved.metadata.get("language_info")
    version = re.match(r"3\.(\d\d?)\b", str(info.get("version")) if isinstance(info, dict) else "")
    saw_it = any(o.get("ename") == "SyntaxError" for c in saved.cells for o in c.get("outputs", []))
    if version and int(version[1]) > sys.version_info.minor and not saw_it:
        yield from {
            f"an answer has a syntax error here, but was written for Python {version[0]}"
            for cell in result.cells.values()
            if "SyntaxError" in cell.text
        }


def own_modules(
    assignment: Assignment,
    notebook: NotebookNode,
    beside: list[SubmittedFile],
    *,
    lost_points: bool,
) -> Iterator[str]:
    """The modules that came with a notebook and were not run, where that may matter."""
    paths = [file.path for file in beside if file.name.endswith(".py")]
    if not paths:
        return
    names = {file.stem for file in assignment.files if file.suffix == ".py"}
    if lost_points:
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        names |= set(re.findall(r"\w+", " ".join(IMPORTED.findall(code)))) - {"mlnotes"}
    for name in sorted(names):
        renamed = rf"(^|[/_]){re.escape(name)}((-\d+| ?\(\d+\))?\.py$|/)"  # as an LMS may have it
        if any(re.search(renamed, path) for path in paths):
            yield f"the student handed in a module of their own, {name}, which was not run"
