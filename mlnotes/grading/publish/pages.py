"""Write what people read: grades.csv, a feedback page for each student, and the class report."""

import jinja2

from mlnotes.course.storage import write
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.publish.feedback import feedback_for
from mlnotes.grading.publish.report import Report
from mlnotes.grading.publish.titles import Titles
from mlnotes.grading.record.rows import COLUMNS, GradeRow, grade_rows
from mlnotes.grading.record.status import HELD, Status
from mlnotes.grading.tables import to_csv
from mlnotes.grading.wording import counted, format_score

GRADES, REPORT = "grades.csv", "report.html"

PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("mlnotes.grading.publish"),
    autoescape=True,
    auto_reload=False,
    optimized=False,  # optimising the templates takes longer than it saves
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
PAGES.filters.update(format_score=format_score, counted=counted)


def write_grades(classroom: Classroom) -> list[GradeRow]:
    """Bring grades.csv up to date with the gradebook, and return its rows."""
    rows = grade_rows(classroom)
    lines = ([*row.cells(), row.file.path] for row in rows)
    write(classroom.root / GRADES, to_csv([[*COLUMNS, "file"], *lines]))
    return rows


def publish(classroom: Classroom) -> list[GradeRow]:
    """Bring grades.csv, the feedback pages and the report up to date, and return the rows.

    A row that waits for a regrade keeps the page that it has.
    """
    rows = write_grades(classroom)
    titles = {key: Titles(assignment) for key, assignment in classroom.assignments.items()}
    report = Report(classroom, titles)
    for row in rows:
        key, account = row.file.key, row.file.account
        page = classroom.file("feedback", key, account, ".html") if key and row.counts else None
        if page and row.status != Status.NOT_GRADED and key in titles:
            exercises, comments = feedback_for(classroom, row, titles[key])
            if row.score is not None:
                report.results[key].add(row.score, exercises)
            about = dict(row=row, held=row.status in HELD, titles=titles[key])
            html = _render("feedback.html", **about, exercises=exercises, comments=comments)
            write(page, html, sync=False)
        report.add(row, page if page and page.exists() else None)
    write(classroom.root / REPORT, _render(REPORT, report=report, files=len(rows), held=HELD))
    return rows


def _render(template: str, **values: object) -> bytes:
    return PAGES.get_template(template).render(values).encode("utf-8", "replace")
