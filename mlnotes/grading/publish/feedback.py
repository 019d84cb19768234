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
from mlnotes.grading.publish.titles import Titles
from mlnotes.grading.record.ledger import RUNS
from mlnotes.grading.record.rows import GradeRow

OPENING = re.compile(r"(it|you|your|the|this|that|right|not|no)\b")
CODE = Markup('<pre class="code">{}</pre>')

CELLS = sql.select(RUNS.c.cells).where(
    RUNS.c.account == sql.bindparam("account"), RUNS.c.key == sql.bindparam("key")
)
CELL, GRADE, COMMENT = (table.__table__.c for table in (api.BaseCell, api.Grade, api.Comment))
MARKS = sql.select(
    CELL.name, *GRADE["auto_score", "manual_score", "extra_credit", "needs_manual_grade"]
).where(GRADE.cell_id == CELL.id, GRADE.notebook_id == sql.bindparam("notebook"))
COMMENTS = sql.select(COMMENT.notebook_id, CELL.name, COMMENT.manual_comment).where(
    COMMENT.cell_id == CELL.id, COMMENT.manual_comment != ""
)


@dataclass(slots=True)
class ExerciseFeedback:
    """One cell with points. `tested` is the tests' score, and None where a person marks."""

    name: str
    of: float
    outcome: str  # passed, partial, failed, blank or waiting
    score: float | None
    extra: float
    tested: float | None
    by_hand: bool
    mistake: str | None
    text: str
    answers: list[Markup]
    comments: list[Markup]


class FeedbackReader:
    """Reads the course's marks and comments, a student at a time."""

    def __init__(self, classroom: Classroom, db: sql.Connection) -> None:
        self.classroom, self.db = classroom, db
        self.comments: dict[str, dict[str, str]] = {}
        for notebook, name, text in db.execute(COMMENTS):
            self.comments.setdefault(notebook, {})[name] = text

    def exercises(
        self, row: GradeRow, names: Titles
    ) -> tuple[list[ExerciseFeedback], list[Markup]]:
        """The row's exercises, and the comments that belong to none."""
        if row.score is None:
            return [], []
        account, key = row.file.account, row.file.key
        cells = self.db.scalar(CELLS, dict(account=account, key=key))
        marks = {mark[0]: mark for mark in self.db.execute(MARKS, dict(notebook=row.notebook_id))}
        comments = {id: _rich(text) for id, text in self.comments.get(row.notebook_id, {}).items()}
        written = {
            id for cell in cells.values() if cell["passed"] is None for id in cell["answers"]
        }
        path = self.classroom.file("autograded", account, key) if written else None
        rendered = rendered_cells(path, written) if path else {}
        exercises, shown = [], set(names.assignment.blanks.items())
        for id, cell in cells.items():
            _, auto, manual, extra, waiting = marks[id]
            score, of = auto if manual is None else manual, names.assignment.points[id]
            outcome = "waiting" if waiting else _outcome(cell, score, of, manual is not None)
            answers = [pair for pair in cell["answers"].items() if pair not in shown]
            shown.update(answers)
            exercises.append(
                ExerciseFeedback(
                    name=names.exercises[id],
                    of=of,
                    outcome=outcome,
                    score=score,
                    extra=extra or 0,
                    tested=None if cell["passed"] is None else auto,
                    by_hand=manual is not None,
                    mistake=cell["mistake"],
                    text=names.in_words(_explanation(cell, outcome)),
                    answers=[_answer(a, source, rendered, names) for a, source in answers],
                    comments=[comments.pop(a) for a in [*cell["answers"], id] if a in comments],
                )
            )
        return exercises, list(comments.values())


def _outcome(cell: dict[str, Any], score: float | None, of: float, by_hand: bool) -> str:
    """What the mark says, leaving any extra credit aside."""
    if (score or 0) >= of and (of or by_hand or cell["passed"] is not False):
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
    return text[0].upper() + text[1:] if OPENING.match(text) else text


def _answer(id: str, source: str, rendered: dict[str, tuple[str, str]], names: Titles) -> Markup:
    """One cell of an answer, as it looks in Jupyter."""
    kind, html = rendered.get(id, ("", ""))
    if kind == "markdown":
        return Markup(html)
    if not kind and id in names.texts:
        return _rich(without_hidden(source))
    return CODE.format(without_hidden(source)) + Markup(html)


def _rich(markdown: str) -> Markup:
    from mlnotes.grading.publish.markup import Renderer  # most lessons have nothing to render

    return Markup(Renderer().markdown(markdown))
