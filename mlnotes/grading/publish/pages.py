"""Write what people read: grades.csv, a feedback page for each student, and the class report."""

import jinja2
import sqlalchemy as sql

from mlnotes.course.storage import write
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.publish.feedback import FeedbackReader
from mlnotes.grading.publish.report import Report
from mlnotes.grading.publish.titles import Titles
from mlnotes.grading.record.rows import HELD, PENDING, GradeRow
from mlnotes.grading.tables import to_csv
from mlnotes.grading.wording import counted, format_score

COLUMNS = ["student", "name", "lesson", "score", "max_score", "status", "note"]
GRADES, REPORT = "grades.csv", "report.html"

PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("mlnotes.grading.publish"),
    autoescape=True,
    auto_reload=False,
    optimized=False,  # it takes longer than it saves
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
PAGES.filters.update(format_score=format_score, counted=counted)


def write_grades(classroom: Classroom, rows: list[GradeRow]) -> None:
    lines = (
        [
            row.student.id,
            row.student.name,
            row.lesson,
            format_score(row.score),
            format_score(row.max_score),
        ]
        + [row.status, row.note, row.file.path]
        for row in rows
    )
    write(classroom.root / GRADES, to_csv([[*COLUMNS, "file"], *lines]))


def publish(classroom: Classroom, db: sql.Connection, rows: list[GradeRow]) -> None:
    """Bring all three up to date with the gradebook, manual marks included.

    A row that waits for a regrade keeps the page that it has.
    """
    write_grades(classroom, rows)
    named = {key: Titles(assignment) for key, assignment in classroom.assignments.items()}
    reader, report = FeedbackReader(classroom, db), Report(classroom, named)
    for row in rows:
        key = row.file.key
        page = classroom.file("feedback", row.file.account, key, ".html") if key else None
        if page and row.counts and row.status != PENDING and (names := named.get(key)):
            exercises, comments = reader.exercises(row, names)
            if row.score is not None:
                report.tallies[key].add(row.score, exercises)
            about = dict(row=row, held=row.status in HELD, names=names)
            html = _render("feedback.html", **about, exercises=exercises, comments=comments)
            write(page, html, sync=False)
        report.add(row, page if page and row.counts and page.exists() else None)
    write(classroom.root / REPORT, _render(REPORT, report=report, files=len(rows), held=HELD))


def _render(template: str, **values: object) -> bytes:
    return PAGES.get_template(template).render(values).encode("utf-8", "replace")
