"""Read a sheet that a spreadsheet may have saved, and write CSV in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlnotes.course.lessons import CourseError
from mlnotes.spreadsheets.numerals import marks_shown, read_numeral

NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?")


@dataclass
class CsvTable:
    """Rows of equal length, and the way to write them back so that no other cell changes."""

    rows: list[list[str]]
    delimiter: str = ","
    encoding: str = "utf-8"


def read_table(path: Path) -> CsvTable:
    """The CSV file, or a workbook's frontmost visible sheet that has a table on it."""
    from mlnotes.spreadsheets import files  # here, since most commands have no need of pandas

    try:
        sheets = files.open_sheets(path)
        sheet = min(sheets, key=lambda s: (s.hidden, (s.cells().count(axis=1) > 2).sum() < 2))
        cells = sheet.cells().to_numpy(object, na_value="")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CourseError(f"{path} cannot be read as CSV or .xlsx: {cause}") from error
    if (cells == files.UNCALCULATED).any():
        raise CourseError(f"{path} has formulas with no stored value. Recalculate and save it.")
    rows = [["" if cell == files.MERGED else str(cell) for cell in row] for row in cells]
    rows = [row for row in rows if any(cell.strip() for cell in row)]
    used = [i for row in rows for i, cell in enumerate(row) if cell.strip()] or [0]
    margin, width = min(used), max(used) + 1
    return CsvTable(
        [row[margin:width] for row in rows],
        ";" if sheet.separator == ";" else ",",  # neither LMS takes tabs, or UTF-16, by default
        "utf_8" if sheet.encoding == "utf_16" else sheet.encoding,
    )


def to_csv(rows: Iterable[Sequence[str]], delimiter: str = ",", encoding: str = "utf-8") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode(encoding)


def inert(cell: str) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would take it for a formula."""
    text = cell.strip()
    formula = text.startswith(("=", "+", "-", "@")) and len(text) > 1
    return f"'{cell}" if formula and not NUMBER.fullmatch(text.removesuffix("%")) else cell


def number(cell: str, beside: Iterable[str] = ()) -> float | None:
    """The number in a cell, in any country's way of writing it.

    `1,000` is one or a thousand, so it is None unless the cells `beside` it show the decimal mark.
    """
    numeral = read_numeral(cell.strip().lstrip("'"))
    if numeral is None or numeral.unit:
        return None
    if numeral.with_point == numeral.with_comma:
        return numeral.with_point
    marks = marks_shown([numeral]) or marks_shown(map(read_numeral, beside))
    return {".": numeral.with_point, ",": numeral.with_comma}.get("".join(marks))
