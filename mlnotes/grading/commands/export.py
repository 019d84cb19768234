"""`mlnotes export`: today's grades, manual marks included, in the sheet that the LMS takes back."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from mlnotes.course.lessons import CourseError
from mlnotes.course.storage import write
from mlnotes.grading.classroom import open_classroom, require_course
from mlnotes.grading.collect.students import Student
from mlnotes.grading.export.columns import targets
from mlnotes.grading.export.roster import Roster
from mlnotes.grading.export.totals import LessonGrade, LessonGrades, by_lesson, unmasked
from mlnotes.grading.lms import canvas, moodle
from mlnotes.grading.lms.sheets import GradeColumn, GradeSheet, SheetRow
from mlnotes.grading.names import lesson_called
from mlnotes.grading.publish.pages import COLUMNS, publish
from mlnotes.grading.record import ledger
from mlnotes.grading.record.rows import HELD, WAITING, grade_rows
from mlnotes.grading.tables import number, read_table, to_csv
from mlnotes.grading.wording import counted, format_score

ANONYMOUS = (
    "Canvas hid the students' ids, because the assignment is graded anonymously. Turn that off in "
    "Canvas, download the submissions again, and run mlnotes grade on the new zip. Your marks stay"
)
SAY_WHO = "To say who one is, add --match STUDENT=ID, with the id that the sheet has."


def export(
    course: Path,
    sheet: Path | None = None,
    lesson: str | None = None,
    column: str | None = None,
    output: Path | None = None,
    points: float | None = None,
    matches: Mapping[str, str] | None = None,
) -> None:
    """Fill in a copy of the sheet, or write a plain table. The pages are refreshed as well."""
    require_course(course)
    if output and output.is_dir():
        raise CourseError(f"{output} is a folder. Give --output the name of a file.")
    if output and sheet and output.resolve() == sheet.resolve():
        raise CourseError(f"{sheet} is your original. Give --output another name.")
    found = read_sheet(sheet) if sheet else None
    with open_classroom(course) as classroom, ledger.open_gradebook(classroom) as db:
        rows = grade_rows(classroom, db)
        publish(classroom, db, rows)
        grades = by_lesson(classroom, rows)
        lessons = _chosen([name for name in grades if name], lesson, course)
        if sheet and found:
            output = output or sheet.with_name(f"{sheet.stem}-filled.csv")
            roster = Roster(found, matches or {}, {row.student.id for row in rows})
            grades = {name: grades.get("", {}) | unmasked(grades[name]) for name in lessons}
            matched = {name: roster.match(grades[name]) for name in lessons}
            if not any(matched.values()):
                raise _nobody(found, grades)
            if found.lms == "canvas":
                pairs = targets(found.columns, lessons, column, classroom.assignments)
            else:
                pairs = [(lessons[0] if lesson else _own_lesson(grades, matched), found.columns[0])]
            for name, target in _with_points(pairs, points):
                if not matched[name]:
                    raise _nobody(found, {name: grades[name]})
                _fill(found, target, name, grades[name], matched[name], course)
            data = to_csv(found.table.rows, found.table.delimiter, found.table.encoding)
        else:
            output = output or course / "export.csv"
            data = _plain({name: grades[name] for name in (lessons if lesson else grades)}, course)
        write(output, data)
    print(f"Wrote {output}" + (f", to upload to {found.lms.title()}." if found else "."))


def read_sheet(path: Path) -> GradeSheet:
    table = read_table(path)
    sheet = canvas.read_gradebook(table) or moodle.read_worksheet(table, path)
    if sheet is None:
        raise CourseError(
            f"{path} is neither a Canvas gradebook, which has the columns Student and ID, nor a "
            "Moodle grading worksheet, which has an identifier such as 'Participant 7' in each row."
        )
    return sheet


def _chosen(graded: list[str], wanted: str | None, course: Path) -> list[str]:
    """The lessons to export: all, or the one that is wanted."""
    if not graded:
        raise CourseError(f"Nothing has been graded in {course}. Run mlnotes grade first.")
    return graded if wanted is None else [lesson_called(wanted, graded)]


def _nobody(sheet: GradeSheet, grades: dict[str, LessonGrades]) -> CourseError:
    senders = [student for found in grades.values() for student in found]
    start = f"Nobody who handed in {' or '.join(grades)} is in this sheet"
    if any(student.anonymous for student in senders):
        return CourseError(f"{start}. {ANONYMOUS}.")
    return CourseError(
        f"{start} for certain, so it may be for another class or assignment. The sheet has "
        f"{', '.join(map(str, sheet.rows[:3])) or 'no students'}; "
        f"the grades are for {', '.join(map(str, senders[:3]))}. {SAY_WHO}"
    )


def _own_lesson(
    grades: dict[str, LessonGrades], matched: dict[str, dict[SheetRow, Student]]
) -> str:
    """A Moodle worksheet has no title, but its participants' numbers are one assignment's.

    So it is for the lesson that came with those numbers, a few stray files in that zip aside.
    """
    numbered = {
        name: [grades[name][s] for p, s in rows.items() if (s.lms, s.id) == ("moodle", p.id)]
        for name, rows in matched.items()
    }
    batches = {name: {f.batch for g in numbered[name] for f in g.files} for name in numbered}
    best, *others = sorted(numbered, key=lambda name: -len(numbered[name]))
    if numbered[best] and all(
        2 * len(numbered[name]) < len(numbered[best]) and batches[name] <= batches[best]
        for name in others
    ):
        return best
    raise CourseError(
        "Nothing shows which assignment this worksheet is for, so nothing was written. Say so, "
        f"with {' or '.join(f'--lesson {shlex.quote(name)}' for name in grades if matched[name])}"
    )


def _with_points(
    pairs: list[tuple[str, GradeColumn]], points: float | None
) -> list[tuple[str, GradeColumn]]:
    """The pairs, each with a column whose maximum is known."""
    if points and len(pairs) > 1:
        raise CourseError("--points is for one column. Choose it with --lesson.")
    for lesson, column in pairs:
        if not (points or column.maximum):
            shown = f"'{column.maximum_text}'" if column.maximum_text else "nothing"
            raise CourseError(
                f"It is not clear how many points '{column}' is out of: the sheet has {shown} as "
                "its Points Possible, or maximum grade. Nothing was written. Say how many, with "
                f"--lesson {shlex.quote(lesson)} --points NUMBER"
            )
    return [(name, replace(column, maximum=points or column.maximum)) for name, column in pairs]


def _fill(
    sheet: GradeSheet,
    column: GradeColumn,
    lesson: str,
    grades: LessonGrades,
    matched: dict[SheetRow, Student],
    course: Path,
) -> None:
    """Write one lesson's final scores into one column, and say what a person should know."""
    lists, scales, filled = defaultdict(list), set(), 0
    for row, student in matched.items():
        grade, before = grades[student], row.cells[column.index].strip()
        kept = f" The sheet's {before} stays." * (number(before) is not None)
        if before.upper() == "EX":
            lists["Not filled in"].append(f"{row}: excused.")
        elif grade.score is None:
            lists["Not filled in"].append(f"{row}: {grade.status}. {grade.note}{kept}")
        elif not grade.max_score:
            lists["Not filled in"].append(f"{row}: {lesson} has no points.{kept}")
        elif grade.status in HELD:
            held = f"{row}: {_so_far(grade)}{kept} {_to_settle(grade, lesson, course)}"
            lists["Held, and left as the sheet had them"].append(held)
        else:
            top = column.maximum or grade.max_score
            score = format_score(grade.score * top / grade.max_score)
            row.cells[column.index] = score
            filled += 1
            if top != grade.max_score:
                scales.add(
                    f", scaled from {format_score(grade.max_score)} to {format_score(top)} points"
                )
            if before not in ("", "-") and number(before) != number(score):
                lists["Changed from the sheet's grade"].append(f"{row}: {before} to {score}")
            if grade.late:
                lists["Late, with nothing taken off"].append(str(row))
            if sheet.lms == "moodle" and float(score) > top + 0.005:
                lists["Above the maximum, which Moodle will not take"].append(str(row))
    print(f"{lesson}: {counted(filled, 'grade')} in the column '{column}'{''.join(scales)}.")
    for heading, lines in lists.items():
        _list(heading, lines)
    placed = set(matched.values())
    lost = {student: grade for student, grade in grades.items() if student not in placed}
    _list(
        "Handed in, but not matched to one row of the sheet",
        (
            f"{student}: {format_score(g.score) if g.final else g.status}"
            for student, g in lost.items()
        ),
    )
    if lost:
        print(f"  {ANONYMOUS}." if any(student.anonymous for student in lost) else f"  {SAY_WHO}")
    _list("In the sheet, with no submission", (str(p) for p in sheet.rows if p not in matched))


def _so_far(grade: LessonGrade) -> str:
    return f"{grade.status}, with {format_score(grade.score)} so far. {grade.note}"


def _to_settle(grade: LessonGrade, lesson: str, course: Path) -> str:
    where = [] if course == Path("my-class") else ["--course", str(course)]
    if grade.status == WAITING:
        return f"To mark it: {shlex.join(['mlnotes', 'teach', *where[1:]])}"
    command = ["mlnotes", "accept", grade.files[0].account, "--lesson", lesson, *where]
    return f"To make it final: {shlex.join(command)}"


def _plain(grades: dict[str, LessonGrades], course: Path) -> bytes:
    rows = [(name, student, g) for name, found in grades.items() for student, g in found.items()]
    _list(
        "With no score",
        (f"{s}, {name}: {g.status}. {g.note}" for name, s, g in rows if g.score is None),
    )
    _list(
        "Held, so not final",
        (
            f"{student}, {name}: {_so_far(g)} {_to_settle(g, name, course)}"
            for name, student, g in rows
            if g.status in HELD
        ),
    )
    lines = (
        [s.id, s.name, name, format_score(g.score), format_score(g.max_score), g.status, g.note]
        for name, s, g in rows
    )
    return to_csv([COLUMNS, *lines])


def _list(heading: str, lines: Iterable[str]) -> None:
    if lines := list(lines):
        print(f"{heading} ({len(lines)}):", *lines, sep="\n  ")
