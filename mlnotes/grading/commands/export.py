"""`mlnotes export`: today's grades, manual marks included, in the sheet that the LMS takes back."""

from collections.abc import Mapping
from pathlib import Path

from mlnotes.course.lessons import CourseError
from mlnotes.course.storage import write
from mlnotes.grading.classroom import open_classroom, require_course
from mlnotes.grading.export import columns
from mlnotes.grading.export.filling import fill_column, plain_table
from mlnotes.grading.export.roster import Roster
from mlnotes.grading.export.totals import by_lesson, with_names
from mlnotes.grading.lms import canvas, moodle
from mlnotes.grading.lms.sheets import GradeSheet
from mlnotes.grading.names import lesson_called
from mlnotes.grading.publish.pages import publish
from mlnotes.grading.tables import read_table, to_csv


def export(
    course: Path,
    path: Path | None,
    lesson: str | None,
    column: str | None,
    output: Path | None,
    points: float | None,
    matches: Mapping[str, str],
) -> None:
    """Fill in a copy of the sheet at `path`, or write a plain table. It also renews the pages."""
    require_course(course)
    if output and output.is_dir():
        raise CourseError(f"{output} is a folder. Give --output the name of a file.")
    if output and path and output.resolve() == path.resolve():
        raise CourseError(f"{path} is your original. Give --output another name.")
    sheet = read_sheet(path) if path else None
    with open_classroom(course) as classroom:
        rows = publish(classroom)
    totals = by_lesson(rows, classroom.assignments.values())
    lessons = [name for name in totals if name]
    if not lessons:
        raise CourseError(f"Nothing has been graded in {course}. Run mlnotes grade first.")
    if lesson is not None:
        lessons = [lesson_called(lesson, lessons)]
    if not (path and sheet):
        chosen = [
            total for name in (lessons if lesson else totals) for total in totals[name].values()
        ]
        write(output := output or course / "export.csv", plain_table(chosen, course))
        print(f"Wrote {output}.")
        return

    roster = Roster(sheet, matches, {row.student.id for row in rows})
    # A student whose only file is of no known lesson is listed under every lesson.
    totals = {name: totals.get("", {}) | with_names(totals[name]) for name in lessons}
    matched = {name: roster.match(totals[name]) for name in lessons}
    if not any(matched.values()):
        raise roster.nobody_found(totals)
    if sheet.lms == "canvas":
        targets = columns.for_canvas(sheet.columns, lessons, column, classroom.assignments)
    else:
        targets = {lessons[0] if lesson else columns.moodle_lesson(matched, rows): sheet.columns[0]}
    for name, target in columns.with_maxima(targets, points).items():
        if not matched[name]:
            raise roster.nobody_found({name: totals[name]})
        fill_column(sheet, target, name, totals[name], matched[name], course)
    output = output or path.with_name(f"{path.stem}-filled.csv")
    write(output, to_csv(sheet.table.rows, sheet.table.delimiter, sheet.table.encoding))
    print(f"Wrote {output}, to upload to {sheet.lms.title()}.")


def read_sheet(path: Path) -> GradeSheet:
    table = read_table(path)
    sheet = canvas.read_gradebook(table) or moodle.read_worksheet(table, path)
    if sheet is None:
        raise CourseError(
            f"{path} is neither a Canvas gradebook, which has the columns Student and ID, nor a "
            "Moodle grading worksheet, which has an identifier such as 'Participant 7' in each row."
        )
    return sheet
