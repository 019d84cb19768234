"""What a student's page says about each exercise: the mark, why, the comments, and their answer."""

import re
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql
from markupsafe import Markup
from nbgrader import api

from mlnotes.course.cells import without_hidden
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.publish.autograded import rendered_cells
from mlnotes.grading.publish.markup import Renderer
from mlnotes.grading.publish.titles import Titles
from mlnotes.grading.record import ledger
from mlnotes.grading.record.rows import GradeRow

ORDINARY_FIRST_WORD = re.compile(r"(it|you|your|the|this|that|right|not|no)\b")
CODE = Markup('<pre class="code">{}</pre>')

CELL, GRADE, COMMENT = (table.__table__.c for table in (api.BaseCell, api.Grade, api.Comment))
MARKS = sql.select(
    CELL.name, *GRADE["auto_score", "manual_score", "extra_credit", "needs_manual_grade"]
).where(GRADE.cell_id == CELL.id, GRADE.notebook_id == sql.bindparam("notebook"))
COMMENTS = sql.select(CELL.name, COMMENT.manual_comment).where(
    COMMENT.cell_id == CELL.id,
    COMMENT.notebook_id == sql.bindparam("notebook"),
    COMMENT.manual_comment != "",
)


@dataclass(slots=True)
class ExerciseFeedback:
    """What the page says about one cell with points."""

    name: str
    points: float
    outcome: str  # passed, partial, failed, blank or waiting
    score: float | None
    extra_credit: float
    test_score: float | None  # None where there is no test
    by_hand: bool  # a person gave the score
    mistake: str | None
    text: str
    answers: list[Markup]
    comments: list[Markup]


def feedback_for(
    classroom: Classroom, row: GradeRow, titles: Titles
) -> tuple[list[ExerciseFeedback], list[Markup]]:
    """The feedback on each of a row's exercises, and the comments that belong to none."""
    if row.score is None:
        return [], []
    db, notebook = classroom.db, dict(notebook=row.notebook_id)
    cells = ledger.last_run(db, row.file).cells
    marks = {name: mark for name, *mark in db.execute(MARKS, notebook)}
    comments = {name: _markdown(text) for name, text in db.execute(COMMENTS, notebook)}
    written = {id for cell in cells.values() if cell["passed"] is None for id in cell["answers"]}
    path = classroom.file("autograded", row.file.key, row.file.account)
    rendered = rendered_cells(path, written) if written else {}
    exercises = []
    shown = set(titles.assignment.blanks.items())  # an answer is shown once, and a blank never
    for id, cell in cells.items():
        auto, manual, extra_credit, waiting = marks[id]
        score, points = auto if manual is None else manual, titles.assignment.points[id]
        outcome = "waiting" if waiting else _outcome(cell, score, points, manual is not None)
        answers = [pair for pair in cell["answers"].items() if pair not in shown]
        shown.update(answers)
        exercises.append(
            ExerciseFeedback(
                name=titles.exercises[id],
                points=points,
                outcome=outcome,
                score=score,
                extra_credit=extra_credit or 0,
                test_score=None if cell["passed"] is None else auto,
                by_hand=manual is not None,
                mistake=cell["mistake"],
                text=titles.replace_ids(_explanation(cell, outcome)),
                answers=[_answer(a, source, rendered, titles) for a, source in answers],
                comments=[comments.pop(a) for a in [*cell["answers"], id] if a in comments],
            )
        )
    return exercises, list(comments.values())


def _outcome(cell: dict[str, Any], score: float | None, points: float, by_hand: bool) -> str:
    """What the mark says, leaving any extra credit aside."""
    if (score or 0) >= points and (points or by_hand or cell["passed"] is not False):
        return "passed"
    if score:
        return "partial"
    unanswered = cell["mistake"] == "not_started" or (cell["passed"] is None and not by_hand)
    return "blank" if unanswered else "failed"


def _explanation(cell: dict[str, Any], outcome: str) -> str:
    """The checker's words without their heading. A name from the code keeps its small letter."""
    if outcome == "blank" or cell["mistake"] == "not_started":
        return "Not answered."
    text = re.sub(r"\A[✓✗○] [\w-]+: ", "", cell["text"]).replace("\n  ", "\n")
    return text[0].upper() + text[1:] if ORDINARY_FIRST_WORD.match(text) else text


def _answer(id: str, source: str, rendered: dict[str, tuple[str, str]], titles: Titles) -> Markup:
    """One cell of an answer, as it looks in Jupyter."""
    kind, html = rendered.get(id, ("", ""))
    if kind == "markdown":
        return Markup(html)
    if not kind and id in titles.text_cells:
        return _markdown(without_hidden(source))
    return CODE.format(without_hidden(source)) + Markup(html)


def _markdown(text: str) -> Markup:
    return Markup(Renderer().markdown(text))
