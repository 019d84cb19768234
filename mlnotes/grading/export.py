"""`mlnotes export`: today's grades, manual marks included, in the sheet that the LMS takes back."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mlnotes.course.lessons import CourseError
from mlnotes.course.storage import write
from mlnotes.grading import ledger
from mlnotes.grading.classroom import CONFIG, Classroom, open_classroom
from mlnotes.grading.publish import COLUMNS, publish
from mlnotes.grading.roster import match_pupils, names_lesson
from mlnotes.grading.senders import Sender
from mlnotes.grading.sheets import Column, Sheet, read_sheet
from mlnotes.grading.standings import WAITING, Standing, count, standings
from mlnotes.grading.tables import figure, number, to_csv


@dataclass(frozen=True)
class Grade:
    """One student's result for one lesson, over all of its notebooks."""

    score: float | None
    max_score: float | None
    status: str
    note: str
    late: bool


Grades = dict[str, dict[Sender, Grade]]  # by lesson; "" holds files of no known lesson


def export(
    course: Path,
    sheet: Path | None = None,
    lesson: str | None = None,
    column: str | None = None,
    output: Path | None = None,
) -> None:
    """Fill in a copy of the sheet, or write a plain table. The pages are refreshed as well."""
    if not (course / CONFIG).is_file():
        raise CourseError(f"{course} is not a course. Name yours with --course, or grade first.")
    if output and output.is_dir():
        raise CourseError(f"{output} is a folder. Give --output the name of a file.")
    if output and sheet and output.resolve() == sheet.resolve():
        raise CourseError(f"{sheet} is your original. Give --output another name.")
    found = read_sheet(sheet) if sheet else None
    with open_classroom(course) as classroom, ledger.open_gradebook(classroom) as db:
        rows = standings(classroom, db)
        publish(classroom, db, rows)
        grades = _grades(classroom, rows)
        lessons = _chosen([name for name in grades if name], lesson, course)
        if sheet and found:
            output = output or sheet.with_name(f"{sheet.stem}-filled.csv")
            known = {assignment.lesson for assignment in classroom.assignments.values()}
            for name, target in _targets(found, grades, lessons, column, None if lesson else known):
                _fill(found, target, name, grades.get("", {}) | grades[name])
            data = to_csv(found.table.rows, found.table.delimiter, found.table.encoding)
        else:
            output = output or course / "export.csv"
            data = _plain({name: grades[name] for name in (lessons if lesson else grades)})
        write(output, data)
    print(f"Wrote {output}" + (f", to upload to {found.lms.title()}." if found else "."))


def _grades(classroom: Classroom, rows: list[Standing]) -> Grades:
    notebooks: dict[str, dict[str, float]] = defaultdict(dict)
    for key, assignment in classroom.assignments.items():
        notebooks[assignment.lesson][key] = sum(assignment.points.values())
    parts = defaultdict(list)
    for row in rows:
        if row.counts:
            parts[row.lesson, row.sender].append(row)
    grades: Grades = defaultdict(dict)
    for (lesson, sender), mine in parts.items():
        scores = [row.score for row in mine if row.score is not None]
        worst = max(mine, key=lambda row: (row.score is None, row.status == WAITING))
        missing = notebooks[lesson].keys() - {row.file.key for row in mine}
        notes = [row.note for row in mine] + [
            f"{key} was not handed in." for key in sorted(missing)
        ]
        grades[lesson][sender] = Grade(
            sum(scores) if len(scores) == len(mine) else None,
            sum(notebooks[lesson].values()) or worst.max_score,
            WAITING if missing and worst.score is not None else worst.status,
            " ".join(filter(None, notes)),
            any(row.late for row in mine),
        )
    return dict(grades)


def _chosen(graded: list[str], wanted: str | None, course: Path) -> list[str]:
    """The lessons to export: all, or the one with this name, number or part of a name."""
    if not graded:
        raise CourseError(f"Nothing has been graded in {course}. Run mlnotes grade first.")
    if wanted is None:
        return graded
    part = wanted.removesuffix(".ipynb")
    found = [name for name in graded if name == part] or [
        name
        for name in graded
        if (name.startswith(f"{part:0>2}_") if part.isdigit() else part.lower() in name.lower())
    ]
    if len(found) != 1:
        raise CourseError(f"--lesson {wanted} must name one of these: {', '.join(graded)}.")
    return found


def _targets(
    sheet: Sheet, grades: Grades, lessons: list[str], column: str | None, known: set[str] | None
) -> list[tuple[str, Column]]:
    """Which lesson goes in which column. `known` is every lesson, unless one was asked for."""
    columns = sheet.columns
    if column is not None:
        text = column.casefold()
        exact = [
            c
            for c in columns
            if text in (c.title.casefold(), c.title.casefold().rpartition(" (")[0])
        ]
        columns = exact or [c for c in columns if text in c.title.casefold()]
        if len(columns) != 1:
            raise CourseError(f"--column {column} must name one of these: {_titles(sheet)}.")
    if not columns:
        raise CourseError("The sheet has no assignment column. Publish one, and download it again.")
    if sheet.lms == "moodle" and len(lessons) > 1:  # a worksheet's numbers are one assignment's
        fits = Counter({name: len(match_pupils(grades[name], sheet)) for name in lessons})
        (best, first), (_, second) = fits.most_common(2)
        lessons = [best] if first > 2 * second else lessons
    named = [(name, c) for name in lessons for c in columns if names_lesson(c.title, name)]
    if named and len(named) == len(dict(named)) == len({c for _, c in named}):
        for name in sorted(set(lessons) - dict(named).keys()):
            print(f"{name} is left out: no column is named after it. Use --lesson and --column.")
        return named
    taken = any(names_lesson(columns[0].title, name) for name in known or ())
    if len(lessons) == len(columns) == 1 and (column or not taken):
        return [(lessons[0], columns[0])]
    raise CourseError(
        "It is not clear which grades go in which column. Say so with --lesson and --column.\n"
        f"  Lessons graded: {', '.join(lessons)}\n  Columns: {_titles(sheet)}"
    )


def _titles(sheet: Sheet) -> str:
    return "; ".join(column.title for column in sheet.columns).encode(errors="replace").decode()


def _fill(sheet: Sheet, column: Column, lesson: str, grades: dict[Sender, Grade]) -> None:
    """Write one lesson's scores into one column, and say what a person should know."""
    matched = match_pupils(grades, sheet)
    if not matched:
        raise CourseError(
            f"Nobody who handed in {lesson} is in this sheet, so it may be for another class or "
            f"assignment. The sheet has {', '.join(map(str, sheet.pupils[:3])) or 'no students'}; "
            f"the grades are for {', '.join(map(str, list(grades)[:3]))}."
        )
    lists, scales, filled = defaultdict(list), set(), 0
    for pupil, sender in matched.items():
        grade, before = grades[sender], pupil.cells[column.index].strip()
        if grade.score is None or before.upper() == "EX":
            reason = f"{grade.status}. {grade.note}" if grade.score is None else "excused."
            kept = f" The sheet's {before} stays." * (number(before) is not None)
            lists["Not filled in"].append(f"{pupil}: {reason}{kept}")
            continue
        score = grade.score
        if column.maximum and grade.max_score and column.maximum != grade.max_score:
            score *= column.maximum / grade.max_score
            scales.add(
                f", scaled from {figure(grade.max_score)} to {figure(column.maximum)} points"
            )
        pupil.cells[column.index] = figure(score)
        filled += 1
        if grade.status == WAITING:
            lists["Waiting for a person, so not final"].append(f"{pupil}: {grade.note}")
        if before not in ("", "-") and number(before) != number(figure(score)):
            lists["Changed from the sheet's grade"].append(f"{pupil}: {before} to {figure(score)}")
        if grade.late:
            lists["Late, with nothing taken off"].append(str(pupil))
        if sheet.lms == "moodle" and column.maximum and score > column.maximum + 0.005:
            lists["Above the maximum, which Moodle will not take"].append(str(pupil))
    placed = set(matched.values())
    lists["Handed in, but not matched to one row of the sheet"] = [
        f"{sender}: {figure(grade.score) or grade.status}"
        for sender, grade in grades.items()
        if sender not in placed
    ]
    lists["In the sheet, with no submission"] = [str(p) for p in sheet.pupils if p not in matched]
    title = column.title.encode(errors="replace").decode()
    print(f"{lesson}: {count(filled, 'grade')} in the column '{title}'{''.join(scales)}.")
    for heading, lines in lists.items():
        _list(heading, lines)


def _plain(grades: Grades) -> bytes:
    rows = [(name, sender, g) for name, found in grades.items() for sender, g in found.items()]
    for heading, listed in (
        ("With no score", [row for row in rows if row[2].score is None]),
        ("Waiting for a person, so not final", [row for row in rows if row[2].status == WAITING]),
    ):
        _list(heading, (f"{sender}, {name}: {g.status}. {g.note}" for name, sender, g in listed))
    lines = (
        [s.student, s.name, name, figure(g.score), figure(g.max_score), g.status, g.note]
        for name, s, g in rows
    )
    return to_csv([COLUMNS, *lines])


def _list(heading: str, lines: Iterable[str]) -> None:
    if lines := list(lines):
        print(f"{heading} ({len(lines)}):", *lines, sep="\n  ")
