"""Find the students and the grade columns in a Canvas gradebook or a Moodle worksheet."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from mlnotes.course.lessons import CourseError
from mlnotes.grading.tables import Table, number, read_table

ASSIGNMENT = re.compile(r".*\(\d+\)", re.DOTALL)  # Canvas: "Title (id)"
PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")  # Moodle: "Participant 7", in any language
ANY_MARK = ["0.5"]  # where it only matters that a cell holds a number
GROUP = re.compile(r"groupe?|grupp?[aeo]?|groep")


@dataclass(frozen=True, eq=False)
class Pupil:
    """A student's row. `id` is the LMS's, and `aliases` are logins, addresses and other ids."""

    cells: list[str]
    id: str
    names: list[str]
    aliases: list[str]
    group: str = ""

    def __str__(self) -> str:
        return f"{self.names[0]} ({self.id})".encode("utf-8", "replace").decode()


@dataclass(frozen=True)
class Column:
    """`written` is what the sheet has for the maximum."""

    title: str
    index: int
    maximum: float | None
    written: str = ""

    def __str__(self) -> str:
        return self.title.encode(errors="replace").decode()


@dataclass(frozen=True)
class Sheet:
    """The pupils' cells are the table's own, so filling them in changes the table."""

    lms: str
    table: Table
    pupils: list[Pupil]
    columns: list[Column]


def read_sheet(path: Path) -> Sheet:
    table = read_table(path)
    sheet = _canvas(table) or _moodle(table, path)
    if sheet is None:
        raise CourseError(
            f"{path} is neither a Canvas gradebook, which has the columns Student and ID, nor a "
            "Moodle grading worksheet, which has an identifier such as 'Participant 7' in each row."
        )
    return sheet


def _plain(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.casefold()))


def _canvas(table: Table) -> Sheet | None:
    for start, row in enumerate(table.rows):
        header = [_plain(cell) for cell in row]
        names = [i for i, h in enumerate(header) if h in ("student", "lastname", "firstname")]
        if names and "id" in header:
            del table.rows[:start]  # Canvas wants the header first
            break
    else:
        return None
    id_column = header.index("id")
    aliases = [i for i, h in enumerate(header) if h.startswith("sis ") or h == "integration id"]
    body = table.rows[1:]
    possible = next((r for r in body if "points possible" in map(_plain, r)), [""] * len(header))
    pupils = [
        Pupil(r, _whole(r[id_column]), [", ".join(r[i] for i in names)], [r[i] for i in aliases])
        for r in body
        if r[id_column].strip()
    ]
    marked = [
        i
        for i, title in enumerate(table.rows[0])
        if ASSIGNMENT.fullmatch(title.strip()) and "read only" not in possible[i]
    ]
    numbers = [row[i] for row in body for i in marked]
    columns = [
        Column(table.rows[0][i].strip(), i, number(possible[i], numbers), possible[i].strip())
        for i in marked
    ]
    return Sheet("canvas", table, pupils, columns)


def _whole(cell: str) -> str:
    """An id without the decimals or the thousands' marks that a spreadsheet may give it."""
    return re.sub(r"[\s,.']", "", re.sub(r"[.,]00?$", "", cell.strip()))


def _moodle(table: Table, path: Path) -> Sheet | None:
    """Moodle translates its headers, so the columns are known by what is in them."""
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
    if min(ids) == 0:
        return None
    rows = [table.rows[i] for i in ids]
    del table.rows[: min(ids) - 1]
    header = table.rows[0]
    column = _moodle_column(header, rows)
    if column is None:
        raise CourseError(
            f"{path} has no grade column with one maximum grade beside it. If it is a Moodle "
            "worksheet, the assignment must be graded in points, and not on a scale."
        )
    about = [i for i in range(len(header)) if i not in (id_column, column.index)]
    groups = [i for i in about if GROUP.fullmatch(_plain(header[i]))]
    pupils = [
        Pupil(
            row,
            id,
            [*(row[i] for i in about), label],
            [row[i] for i in about if i < column.index],
            row[groups[0]] if groups else "",
        )
        for id, row in zip(ids.values(), rows)
    ]
    return Sheet("moodle", table, pupils, [column])


def _moodle_column(header: list[str], rows: list[list[str]]) -> Column | None:
    """The grade is just before the maximum, which is the same number in every row."""
    titles = [_plain(title) for title in header]
    if "grade" in titles and "maximum grade" in titles:
        grade, top = titles.index("grade"), titles.index("maximum grade")
        cells = list(dict.fromkeys(row[top].strip() for row in rows if row[top].strip()))
        maxima = {number(cell, (row[grade] for row in rows)) for cell in cells}
        maximum = maxima.pop() if len(maxima) == 1 else None
        return Column(header[grade].strip(), grade, maximum, "; ".join(cells[:3]))
    for grade, top in ((i - 1, i) for i in range(len(header) - 1, 1, -1)):
        marks = [row[grade].strip() for row in rows]
        maximum, *others = {number(row[top], ANY_MARK) for row in rows}
        numeric = all(mark in ("", "-") or number(mark, ANY_MARK) is not None for mark in marks)
        if maximum and not others and numeric:
            written = rows[0][top].strip()
            return Column(header[grade].strip(), grade, number(written, marks), written)
    return None
