"""Read a sheet that a spreadsheet may have saved, and write CSV in which text stays text."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mlnotes.course.lessons import CourseError

MAX_BYTES = 50_000_000
NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d\d?)?")
GROUPED = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(_\d{3})+)(\.\d+)?([eE][-+]?\d\d?)?")


@dataclass
class Table:
    """Rows of equal length, and the way to write them back so that no other cell changes."""

    rows: list[list[str]]
    delimiter: str = ","
    encoding: str = "utf-8"


def read_table(path: Path) -> Table:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CourseError(
                f"{path} is over {MAX_BYTES // 10**6} MB: too large for a grade sheet."
            )
        data = path.read_bytes()
        table = _workbook(data) if data.startswith(b"PK\x03\x04") else _text(data)
    except CourseError:
        raise
    except Exception as error:  # openpyxl has no one kind of error
        cause = getattr(error, "strerror", None) or error
        raise CourseError(f"{path} cannot be read as CSV or .xlsx: {cause}.") from error
    rows = [row for row in table.rows if any(cell.strip() for cell in row)]
    width = max((i + 1 for row in rows for i, cell in enumerate(row) if cell.strip()), default=0)
    table.rows = [(row + [""] * width)[:width] for row in rows]
    return table


def _text(data: bytes) -> Table:
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape")  # other bytes go back out as they came
    text = re.sub(r"\Asep=.[\r\n]+", "", text)
    delimiter = max(",;\t", key=lambda mark: _columns(text[:20_000], mark))
    rows = list(_reader(text, delimiter))
    wide = not encoding.startswith("utf-8")  # neither LMS takes UTF-16, or tabs, by default
    return Table(rows, delimiter.replace("\t", ","), "utf-8" if wide else encoding)


def _reader(text: str, delimiter: str) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _columns(text: str, delimiter: str) -> int:
    """The most cells that start with a letter in any row: the header's, if this is its mark."""
    rows = _reader(text, delimiter)
    return max((sum(c.strip(' "')[:1].isalpha() for c in row) for row in rows), default=0)


def _workbook(data: bytes) -> Table:
    import openpyxl

    sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).active
    rows = sheet.iter_rows(values_only=True)
    return Table([["" if cell is None else str(cell) for cell in row] for row in rows if any(row)])


def to_csv(rows: Iterable[Sequence[str]], delimiter: str = ",", encoding: str = "utf-8") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode(encoding, "surrogateescape")


def inert(cell: str) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would take it for a formula."""
    text = cell.strip()
    formula = text.startswith(("=", "+", "-", "@")) and len(text) > 1
    return f"'{cell}" if formula and not NUMBER.fullmatch(text.removesuffix("%")) else cell


def number(cell: str, beside: Iterable[str] = ()) -> float | None:
    """The number in a cell, in any country's way of writing it.

    `1,000` is one or a thousand, so it is None unless the cells `beside` it show the decimal mark.
    """
    values = _values(cell)
    if len(set(values.values())) > 1:
        shown = {mark for other in beside if len(marks := _values(other)) == 1 for mark in marks}
        return values[shown.pop()] if len(shown) == 1 else None
    return next(iter(values.values()), None)


def _values(cell: str) -> dict[str, float]:
    """What the cell means with each decimal mark that it could have been written with."""
    text = re.sub(r"[\s'’]", "_", unicodedata.normalize("NFKC", cell).strip().lstrip("'"))
    values = {}
    for decimal, thousands in ".,", ",.":
        plain = text.replace(thousands, "_").replace(decimal, ".")
        if GROUPED.fullmatch(plain):
            values[decimal] = float(plain)
    return values
