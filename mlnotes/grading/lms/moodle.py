"""Moodle: how it names a downloaded submission, and its grading worksheet."""

import re
from collections import Counter
from pathlib import Path

from mlnotes.course.lessons import CourseError
from mlnotes.grading.lms.sheets import GradeColumn, GradeSheet, SheetRow, plain_heading
from mlnotes.grading.tables import CsvTable, number

# "Full Name_7_assignsubmission_file" is a folder, or the start of a file's name. The number
# belongs to one assignment: in the next, it may be another student's.
IN_EVERY_NAME = "_assignsubmission_"
FILE_NAME = re.compile(rf"(?P<name>.*?)_(?P<id>\d+){IN_EVERY_NAME}[a-z]+(_.*)?")

PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")  # "Participant 7", in any language
GROUP_HEADING = re.compile(r"groupe?|grupp?[aeo]?|groep")


def read_worksheet(table: CsvTable, path: Path) -> GradeSheet | None:
    """The table as a Moodle worksheet, or None if it is not one.

    Moodle translates the headings, so the columns are recognised by what is in them.
    """
    found = Counter(
        (i, match[1])
        for row in table.rows
        for i, cell in enumerate(row)
        if (match := PARTICIPANT.fullmatch(cell.strip()))
    )
    if not found:
        return None
    (id_column, label), _ = found.most_common(1)[0]
    matches = [PARTICIPANT.fullmatch(row[id_column].strip()) for row in table.rows]
    ids = {i: match[2] for i, match in enumerate(matches) if match and match[1] == label}
    if min(ids) == 0:  # there is no header above the first student
        return None
    body = [table.rows[i] for i in ids]
    del table.rows[: min(ids) - 1]
    header = table.rows[0]
    column = _grade_column(header, body)
    if column is None:
        raise CourseError(
            f"{path} has no grade column with one maximum grade beside it. If it is a Moodle "
            "worksheet, the assignment must be graded in points, and not on a scale."
        )
    others = [i for i in range(len(header)) if i not in (id_column, column.index)]
    groups = [i for i in others if GROUP_HEADING.fullmatch(plain_heading(header[i]))]
    rows = [
        SheetRow(
            cells,
            id,
            # Blind marking names everyone "Participant", so the label counts as a name too.
            names=[*(cells[i] for i in others), label],
            aliases=[cells[i] for i in others if i < column.index],
            group=cells[groups[0]] if groups else "",
        )
        for id, cells in zip(ids.values(), body)
    ]
    return GradeSheet("moodle", table, rows, [column])


def _grade_column(header: list[str], rows: list[list[str]]) -> GradeColumn | None:
    """The column headed Grade, or else the one just before the maximum grade.

    The maximum is the last column that has the same number in every row.
    """
    titles = [plain_heading(title) for title in header]
    if "grade" in titles and "maximum grade" in titles:
        grade, top = titles.index("grade"), titles.index("maximum grade")
        cells = list(dict.fromkeys(row[top].strip() for row in rows if row[top].strip()))
        maxima = {number(cell, (row[grade] for row in rows)) for cell in cells}
        maximum = maxima.pop() if len(maxima) == 1 else None
        return GradeColumn(header[grade].strip(), grade, maximum, "; ".join(cells[:3]))
    for top in range(len(header) - 1, 1, -1):
        marks = [row[top - 1].strip() for row in rows]
        maximum, *others = {_any_number(row[top]) for row in rows}
        numeric = all(mark in ("", "-") or _any_number(mark) is not None for mark in marks)
        if maximum and not others and numeric:
            text = rows[0][top].strip()
            return GradeColumn(header[top - 1].strip(), top - 1, number(text, marks), text)
    return None


def _any_number(cell: str) -> float | None:
    """The number in a cell, for telling numbers from text. "1,000" is taken to be a thousand."""
    return number(cell, ["0.5"])
