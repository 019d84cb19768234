"""Where the table is among a sheet's cells: its header, its rows, and the remarks around it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from mlnotes.datasets.dataset import folded, listed, no_such_column, to_text
from mlnotes.spreadsheets.files import HEAD, MERGED, CsvSheet, ExcelSheet, check_size, open_sheets
from mlnotes.spreadsheets.numerals import MONEY, marks_shown, read_numeral

WORD = r"[^\W\d]{2}"


@dataclass
class Grid:
    """Cells that nobody has interpreted yet. The index says what their owner calls each row."""

    cells: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    separator: str = ""
    marks: set[str] = field(default_factory=set)  # decimal marks in the numbers that pandas read
    short: list[int] = field(default_factory=list)  # rows with fewer cells than the header


def read_grid(
    source: Any, target: str, as_text: list[str], decimal: str | None, **options: str | None
) -> Grid:
    """The table in `source` whose header holds `target`. The columns `as_text` stay as written."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"Expected a file's path or a DataFrame, not a {type(source).__name__}.")
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file at {path.resolve()}.")
    sheets = open_sheets(path, **options)
    sheet = sheets[0] if len(sheets) == 1 else _sheet_with(target, sheets)
    notes = ([f"Read the sheet {sheet.name!r}."] if sheets[1:] else []) + sheet.notes
    head = _texts(sheet.cells(count=HEAD))
    row = _header_row(head, target)
    if not row:
        raise ValueError(_why_no_header(max(head.values(), key=len, default=[]), target))
    header, marks, short = head[row], set[str](), []
    if isinstance(sheet, CsvSheet):
        wanted = set(map(folded, as_text))
        texts = {j for j, name in enumerate(header) if folded(name) in wanted or MONEY.search(name)}
        cells, marks = _with_numbers(sheet, row, texts, decimal)
        short = cells.index[sheet.lengths[row : row + len(cells)] < len(header)].tolist()
    else:
        cells = sheet.cells(row)
    cells, remarks = _without_remarks(cells, header)
    if remarks := {at: title for at, title in head.items() if at < row} | remarks:
        shown = [f"{at} ({' '.join(remark).strip()[:30]!r})" for at, remark in remarks.items()]
        notes.append(f"Skipped rows that hold no example: {listed(shown)}.")
    for at, long in _texts(cells[cells.iloc[:, len(header) :].notna().any(axis=1)][:1]).items():
        raise ValueError(
            f"Row {at} has {len(long)} cells but the header names {len(header)} columns. Give each "
            'column a name, and put quotes round a value that holds the separator: "1,5".'
        )
    return Grid(_named(cells, header), notes, sheet.separator, marks, short)


def _from_frame(frame: pd.DataFrame) -> Grid:
    check_size(frame.size)
    notes = ["The index is not a feature; .reset_index() would make it one."]
    cells = frame if frame.index.is_unique else frame.reset_index(drop=True)
    cells = _named(cells.dropna(how="all"), list(map(to_text, frame.columns)))
    for j in np.flatnonzero(cells.dtypes == "object"):  # a cell may hold a list, or anything
        cells.isetitem(j, cells.iloc[:, j].map(lambda cell: cell if is_scalar(cell) else str(cell)))
    return Grid(cells, notes if any(frame.index.names) else [])


def _sheet_with(target: str, sheets: list[CsvSheet | ExcelSheet]) -> CsvSheet | ExcelSheet:
    having = [sheet for sheet in sheets if _header_row(_texts(sheet.cells(count=HEAD)), target)]
    visible = [sheet for sheet in having if not sheet.hidden]
    if len(visible) != 1:
        names = [repr(sheet.name) + " (hidden)" * sheet.hidden for sheet in having or sheets]
        raise ValueError(
            f"{len(visible) or 'No visible'} sheets have a column {target!r}. "
            f"Choose one with sheet=, from {listed(names)}."
        )
    return visible[0]


def _texts(cells: pd.DataFrame) -> dict[int, list[str]]:
    """The rows that have something in them, each as text up to its last filled cell."""
    rows = {}
    for at, row in zip(cells.index, cells.to_numpy(object, na_value="")):
        texts = ["" if cell == MERGED else to_text(cell) for cell in row]
        if filled := [j for j, text in enumerate(texts) if text]:
            rows[at] = texts[: filled[-1] + 1]
    return rows


def _header_row(head: dict[int, list[str]], target: str) -> int | None:
    """The row that names the target: the fullest, since a title may name it too."""
    wanted = folded(target)
    found = [at for at, row in head.items() if len(row) > 1 and wanted in map(str.casefold, row)]
    return max(found, key=lambda at: (len(head[at]), -head[at][1:].count("")), default=None)


def _why_no_header(widest: list[str], target: str) -> str:
    if len(widest) == 1:
        return "Found only one column. Columns are separated by commas, semicolons, tabs or |."
    return no_such_column(target, widest) if widest else "The file is empty."


def _with_numbers(
    sheet: CsvSheet, skip: int, texts: set[int], decimal: str | None
) -> tuple[pd.DataFrame, set[str]]:
    """The rows, and their decimal mark. Only numbers that can mean nothing else are converted."""
    sample = [cells[cells != ""] for cells in sheet.cells(skip, 30).to_numpy(na_value="").T]
    proofs = ((marks_shown([read_numeral(cell)]) for cell in cells) for cells in sample)
    shown = [next(filter(None, proof), set[str]()) for proof in proofs]
    mark = decimal or ("," if {","} in shown else ".")
    cells = sheet.cells(skip, dtype=None, decimal=mark, na_values=["", "NA", "NaN", "nan", "?"])
    for j, column in cells.select_dtypes(float).items():
        ordinary = (sheet.separator, mark) == (",", ".") and {"." in c for c in sample[j]} == {True}
        if not (shown[j] == {mark} or ordinary) or np.isinf(column).any():
            texts.add(j)
    if texts:
        cells[sorted(texts)] = sheet.cells(skip, usecols=texts)
    return cells, {mark for j in cells.select_dtypes(float) if shown[j]}


def _without_remarks(cells: pd.DataFrame, header: list[str]) -> tuple[pd.DataFrame, dict]:
    """The examples, and apart from them the repeats of the header, comments and footnotes."""
    margin = next(j for j, name in enumerate(header) if name)
    texts = cells.select_dtypes([object, "string"])
    spaces = {j: [cell for cell in texts[j].unique() if str(cell).isspace()] for j in texts}
    cells = cells.replace({j: found for j, found in spaces.items() if found}, None)
    filled = cells.notna().to_numpy()
    cells, alone = cells[filled.any(axis=1)], ~filled[filled.any(axis=1), margin + 1 :].any(axis=1)
    if margin not in texts:
        return cells, {}
    first, last_example = cells[margin], cells.index[~alone].max()
    known = set(first[~alone].unique())
    repeats = first.isin([cell for cell in known if to_text(cell) == header[margin]])
    remarks = {}
    for at, row in _texts(cells[alone | repeats]).items():
        is_footnote = at > last_example and row[-1] not in known and re.search(WORD, row[-1])
        if is_footnote or row == header or (len(row) == 1 and row[0].startswith("# ")):
            remarks[at] = row
    return cells.drop(list(remarks)), remarks


def _named(cells: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """The cells under their names, without the columns that have neither a name nor a value."""
    if cells.empty:
        raise ValueError("The table has a header but no rows of data.")
    header = header + [""] * (cells.shape[1] - len(header))
    used = [j for j, name in enumerate(header) if name or cells.iloc[:, j].notna().any()]
    return cells.iloc[:, used].set_axis([header[j] or f"unnamed {j + 1}" for j in used], axis=1)
