"""Write what people read: grades.csv, a feedback page for each student, and the class report."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import mean, median
from typing import Any

import jinja2
import sqlalchemy as sql
from nbgrader import api

from mlnotes.course.storage import write
from mlnotes.grading.assignments import Assignment
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.ledger import RUNS
from mlnotes.grading.standings import WAITING, Standing, count
from mlnotes.grading.tables import figure, to_csv

COLUMNS = ["student", "name", "lesson", "score", "max_score", "status", "note"]
NO_MISTAKE = (None, "not_started", "earlier_answer")  # the last is counted where it was made
OPENING = re.compile(r"(it|you|your|the|this|that|right|not|no)\b")
GRADES, REPORT = "grades.csv", "report.html"

PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("mlnotes.grading"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
PAGES.filters.update(figure=figure, counted=count)

CELLS = sql.select(RUNS.c.cells).where(
    RUNS.c.account == sql.bindparam("account"), RUNS.c.key == sql.bindparam("key")
)
MARKS = (
    sql.select(
        api.BaseCell.name,
        api.Grade.score.label("score"),
        api.Grade.manual_score,
        api.Grade.extra_credit,
        api.Grade.needs_manual_grade,
    )
    .join(api.BaseCell, api.Grade.cell_id == api.BaseCell.id)
    .where(api.Grade.notebook_id == sql.bindparam("notebook"))
)
COMMENTS = (
    sql.select(api.BaseCell.name, api.Comment.manual_comment)
    .join(api.BaseCell, api.Comment.cell_id == api.BaseCell.id)
    .where(api.Comment.notebook_id == sql.bindparam("notebook"), api.Comment.manual_comment != "")
)


@dataclass
class Tally:
    """How a class did on one notebook."""

    title: str
    points: dict[str, float]
    scores: list[float] = field(default_factory=list)
    outcomes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    mistakes: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], str] = field(default_factory=dict)

    def add(self, score: float, exercises: list[dict[str, Any]]) -> None:
        self.scores.append(score)
        for exercise in exercises:
            self.outcomes[exercise["name"]][exercise["outcome"]] += 1
            if exercise["mistake"] not in NO_MISTAKE:
                mistake = exercise["name"], exercise["mistake"]
                self.mistakes[mistake] += 1
                self.examples.setdefault(mistake, exercise["text"].partition("\n\n")[0][:400])

    def summary(self) -> dict[str, Any]:
        total = sum(self.points.values())
        if total <= 20 and all(score == int(score) for score in [*self.scores, total]):
            steps, labels = int(total), [str(n) for n in range(int(total) + 1)]
        else:
            steps, labels = 10, [f"{n}%+" for n in range(0, 100, 10)] + ["100%"]
        places = (int(steps * score / (total or 1) + 1e-9) for score in self.scores)
        heights = Counter(min(max(place, 0), steps) for place in places)
        bars = [(label, heights[place]) for place, label in enumerate(labels)]
        return dict(total=total, mean=mean(self.scores), median=median(self.scores), bars=bars)


def write_grades(classroom: Classroom, rows: list[Standing]) -> None:
    lines = (
        [row.sender.student, row.sender.name, row.lesson, figure(row.score), figure(row.max_score)]
        + [row.status, row.note, row.file.path]
        for row in rows
    )
    write(classroom.root / GRADES, to_csv([[*COLUMNS, "file"], *lines]))


def publish(classroom: Classroom, db: sql.Connection, rows: list[Standing]) -> None:
    """Bring all three up to date with the gradebook, manual marks included."""
    write_grades(classroom, rows)
    tallies = {key: Tally(_title(a), a.points) for key, a in classroom.assignments.items()}
    page = PAGES.get_template("feedback.html")
    for row in rows:
        if row.counts and (tally := tallies.get(row.file.key)):
            exercises, comments = _exercises(db, row, tally.points)
            if row.score is not None:
                tally.add(row.score, exercises)
            html = page.render(row=row, title=tally.title, exercises=exercises, comments=comments)
            path = classroom.file("feedback", row.file.account, row.file.key, ".html")
            write(path, html.encode("utf-8", "replace"), sync=False)
    attention = sorted((row for row in rows if row.attention), key=lambda r: r.status == WAITING)
    graded = [tally for tally in tallies.values() if tally.scores]
    html = PAGES.get_template(REPORT).render(lessons=graded, attention=attention, files=len(rows))
    write(classroom.root / REPORT, html.encode("utf-8", "replace"))


def _exercises(
    db: sql.Connection, row: Standing, points: dict[str, float]
) -> tuple[list[dict[str, Any]], list[str]]:
    """What the page says about each cell with points, and the comments that belong to none."""
    if row.score is None:
        return [], []
    cells = db.scalar(CELLS, dict(account=row.file.account, key=row.file.key))
    marks = {mark.name: mark for mark in db.execute(MARKS, dict(notebook=row.notebook_id))}
    comments = {name: text for name, text in db.execute(COMMENTS, dict(notebook=row.notebook_id))}
    exercises, shown = [], set()
    for name, cell in cells.items():
        mark = marks[name]
        if mark.needs_manual_grade:
            outcome = "waiting"
        elif mark.score >= points[name] and (points[name] or cell["passed"] is not False):
            outcome = "passed"
        else:
            outcome = "blank" if cell["mistake"] == "not_started" else "failed"
        exercises.append(
            cell
            | dict(text="Not answered." if outcome == "blank" else _explanation(cell["text"]))
            | dict(name=name.removeprefix("check_"), outcome=outcome, mark=mark, of=points[name])
            | dict(answers=[text for id, text in cell["answers"].items() if id not in shown])
            | dict(comments=[comments.pop(id) for id in [*cell["answers"], name] if id in comments])
        )
        shown.update(cell["answers"])
    return exercises, list(comments.values())


def _explanation(text: str) -> str:
    """The checker's words without their heading. A name from the code keeps its small letter."""
    text = re.sub(r"\A[✓✗○] \w+: ", "", text).replace("\n  ", "\n")
    return text[0].upper() + text[1:] if OPENING.match(text) else text


def _title(assignment: Assignment) -> str:
    """The notebook's first heading, or else its name."""
    texts = (cell.source for cell in assignment.edition.cells if cell.cell_type == "markdown")
    first = next(texts, "").strip().partition("\n")[0]
    return first.lstrip("# ") if first.startswith("#") else assignment.notebook
