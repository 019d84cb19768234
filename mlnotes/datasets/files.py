"""From a CSV file, a workbook or a DataFrame to a grid of cells under a header."""

import csv
import io
import itertools
import os
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mlnotes.datasets.dataset import listed, no_such_column
from mlnotes.datasets.grid import (
    Grid,
    Row,
    check_size,
    find_header,
    to_cell,
    to_grid,
    to_text,
    without_remarks,
)

MAX_MEGABYTES = 50
MAX_UNPACKED_MEGABYTES = 100  # a workbook is a zip archive
HEAD = 100  # the header is among this many first rows
SEPARATORS = "\t;|,"


def read_grid(source: Any, target: str, encoding: str | None, sheet: str | None) -> Grid:
    """The table in `source` whose header holds `target`."""
    if not isinstance(source, str | os.PathLike):
        return _from_frame(source)
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {path.resolve()}.")
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise ValueError(f"The file is larger than {MAX_MEGABYTES} MB. Take a sample of its rows.")
    if zipfile.is_zipfile(path):
        return _from_workbook(path, target, sheet)
    return _from_text(path, target, encoding)


def _from_frame(frame: Any) -> Grid:
    import pandas

    if not isinstance(frame, pandas.DataFrame):
        raise TypeError(f"Expected a file's path or a DataFrame, not a {type(frame).__name__}.")
    check_size(frame.size)
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    header = [to_cell(name) for name in frame.columns]
    grid = to_grid(header, [(at, cells) for at, (_, cells) in zip(frame.index, _rows(values))])
    grid.categories = {to_text(to_cell(name)) for name in frame.select_dtypes("category")}
    if any(frame.index.names):
        grid.notes.append("The index is not a feature; .reset_index() would make it one.")
    return grid


def _from_text(path: Path, target: str, encoding: str | None) -> Grid:
    from bs4.dammit import UnicodeDammit

    raw = path.read_bytes()
    if not raw:
        raise ValueError("The file is empty.")
    if encoding:
        raw = raw.decode(encoding).encode("utf-8")
    decoded = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text or decoded.contains_replacement_characters:
        raise ValueError(
            "This is neither an xlsx workbook nor a text file that can be read. Save it as xlsx "
            'or as "CSV UTF-8", or name its encoding, such as encoding="utf-16-le".'
        )
    start = "".join(itertools.islice(io.StringIO(text, newline=None), HEAD))

    def promise(separator: str) -> tuple[bool, int]:
        """Whether this separator reveals the target, and how many lines it splits."""
        rows = _rows(_split(start, separator, strict=False))
        return find_header(rows, target) is not None, sum(len(cells) > 1 for _, cells in rows)

    separator = max(SEPARATORS, key=promise)
    check_size(re.subn(rf"[^{separator}\r\n]+", "", text)[1])  # far quicker than reading them
    grid = _below_header(_rows(_split(text, separator, strict=True)), target)
    grid.comma_separated = separator == ","
    if decoded.original_encoding != "utf-8":
        grid.notes.append(f"Read as {decoded.original_encoding}; encoding= chooses another.")
    return grid


def _split(text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    """The fields of each row of a CSV text."""
    text = re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text)  # csv allows no space after a quote
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    finished = 0
    try:
        for fields in reader:
            finished = reader.line_num
            yield fields
    except csv.Error as error:
        if strict:
            raise ValueError(
                f"Line {finished + 1} cannot be read ({error}). Look there for a quotation mark "
                "that is not closed, or not doubled inside a quoted value."
            ) from None


def _from_workbook(path: Path, target: str, sheet: str | None) -> Grid:
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which are not read
        try:
            unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            if unpacked > MAX_UNPACKED_MEGABYTES * 10**6:
                raise ValueError(f"The workbook unpacks to more than {MAX_UNPACKED_MEGABYTES} MB.")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            page = _choose_sheet(book.worksheets, target, sheet)
            rows = _rows(page.values)
        except (KeyError, OSError, SyntaxError, zipfile.BadZipFile) as error:
            raise ValueError(
                f"This is not an xlsx workbook that can be read ({error}). "
                "Save the table as xlsx or as CSV."
            ) from None
    grid = _below_header(rows, target)
    if len(book.worksheets) > 1:
        grid.notes.append(f"Read the sheet {page.title!r}.")
    return grid


def _choose_sheet(pages: Sequence[Any], target: str, sheet: str | None) -> Any:
    """The sheet of that name, or else the only one that has the target."""
    for page in pages:
        page.reset_dimensions()  # some programs record the wrong size
    if sheet is not None:
        chosen = [page for page in pages if page.title.casefold() == str(sheet).casefold()]
        problem = f"There is no sheet {sheet!r}"
    elif len(pages) > 1:
        heads = [_rows(itertools.islice(page.values, HEAD)) for page in pages]
        chosen = [p for p, head in zip(pages, heads) if find_header(head, target) is not None]
        problem = f"{len(chosen) or 'No'} sheets have a column {target!r}"
    else:
        return pages[0]
    if len(chosen) != 1:
        titles = listed([repr(page.title) for page in pages])
        raise ValueError(f"{problem}. Choose one with sheet=, from {titles}.")
    return chosen[0]


def _rows(values: Iterable[Sequence[Any]]) -> list[Row]:
    """Each row's number, as a spreadsheet shows it, and its cells up to the last filled one."""
    rows: list[Row] = []
    size = 0
    for number, row in enumerate(values, start=1):
        cells = ["" if value is None else to_cell(value) for value in row]
        while cells and cells[-1] == "":
            cells.pop()
        size += max(len(cells), 1 + len(row) // 100)  # formatted but empty cells count for little
        check_size(size)
        rows.append((number, cells))
    return rows


def _below_header(rows: list[Row], target: str) -> Grid:
    """The table in a file, without its titles and its empty rows."""
    rows = [row for row in rows if row[1]]
    if not rows:
        raise ValueError("The file is empty.")
    widest = max((cells for _, cells in rows[:HEAD]), key=len)
    if len(widest) < 2:
        raise ValueError(
            "Found only one column, and a target needs features beside it. "
            "Columns are separated by commas, semicolons, tabs or |."
        )
    at = find_header(rows[:HEAD], target)
    if at is None:
        raise ValueError(no_such_column(target, [to_text(cell) for cell in widest]))
    return without_remarks(rows, at)
