"""The cells of a CSV file or a workbook, as DataFrames whose index is the row number, from 1."""

import io
import re
import warnings
import zipfile
from collections import Counter
from itertools import repeat
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd
from openpyxl.utils import column_index_from_string, range_boundaries

MAX_MEGABYTES = 50
MAX_UNPACKED_MEGABYTES = 100  # a workbook is a zip archive
MAX_CELLS = 5_000_000
HEAD = 100  # the header is among this many first rows

# The first that fits is right. Latin-1 fits any bytes, so that they can be written back unchanged.
ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
SEPARATORS = "\t;|,"
QUOTED = re.compile(rf'"(?<![^{SEPARATORS}\r\n ]")[^"]*+(?:""[^"]*+)*+" *(?![^{SEPARATORS}\r\n])')

# What stands in a workbook's cell when the file does not say what its value is.
MERGED, UNCALCULATED = "#MERGED", "#FORMULA"
FILLED_CELL = re.compile(rb'c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
FORMULA = re.compile(
    rb'c r="([A-Z]+)(\d+)"([^>]*)>\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*<[^>]*>)\s*(?:<[\w:]+>([^<]*))?'
)


def open_sheets(
    path: Path, encoding: str | None = None, sheet: str | None = None
) -> list["CsvSheet | ExcelSheet"]:
    """A workbook's sheets, the one in front first, or only the named one. A CSV file is one."""
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise ValueError(f"The file is larger than {MAX_MEGABYTES} MB. Take a sample of its rows.")
    if not zipfile.is_zipfile(path):
        return [CsvSheet(path.read_bytes(), encoding)]
    try:
        with zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 10**6:
                raise ValueError(f"The workbook unpacks to more than {MAX_UNPACKED_MEGABYTES} MB.")
            never_opened = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
            with pd.ExcelFile(path, engine="openpyxl") as file:
                names = sorted(file.sheet_names, key=lambda name: name != file.book.active.title)
                chosen = [n for n in names if not sheet or n.casefold() == str(sheet).casefold()]
                if not chosen:
                    raise ValueError(f"There is no sheet {sheet!r}. The sheets are {names}.")
                return [ExcelSheet(file, name, never_opened) for name in chosen]
    except (LookupError, OSError, SyntaxError, TypeError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"This is not an xlsx workbook that can be read ({error}). Save it as xlsx or as CSV."
        ) from None


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise ValueError(f"The table has more than {MAX_CELLS:,} cells. Take a sample of its rows.")


class CsvSheet:
    """A CSV file, with its `separator`, its `encoding`, and the `lengths` of its rows in cells."""

    name, hidden = "", False

    def __init__(self, raw: bytes, encoding: str | None) -> None:
        self.encoding = encoding or _encoding_of(raw)
        guessed = not encoding and not self.encoding.startswith("utf")
        self.notes = [f"Read as {self.encoding}; encoding= chooses another."] if guessed else []
        text = raw.decode(self.encoding).removeprefix("\ufeff")
        if "\0" in text:
            raise ValueError(
                "This is neither an xlsx workbook nor a text file that can be read. Save it as "
                'xlsx or as "CSV UTF-8", or name its encoding, such as encoding="utf-16-le".'
            )
        end = len(text.rstrip(f"{SEPARATORS}\r\n"))
        text = text[:end] + re.split("[\r\n]", text[end:], maxsplit=1)[0]  # no empty rows below
        outline = QUOTED.sub("\0", text)  # here, every separator and line end is a real one
        lines = outline.encode().splitlines() or [b""]
        self.separator = max(SEPARATORS, key=lambda mark: _agreeing(lines[:HEAD], mark.encode()))
        if '"' in outline and (stray := re.search(rf'(?<![^{self.separator}\r\n]) *"', outline)):
            raise ValueError(
                f"Row {len(outline[: stray.end()].splitlines())} cannot be read. Look there for a "
                "quotation mark that is not closed, or not doubled inside a quoted value."
            )
        self.lengths = 1 + np.array([*map(bytes.count, lines, repeat(self.separator.encode()))])
        self.width = self.lengths.max()
        check_size(int(self.width) * len(lines))
        self._spaced = " \0" in outline  # as in: 1, "two"
        # A row 0 of full width lets the others be of any length.
        self._data = f"{self.separator * (self.width - 1)} \n{text}".encode()

    def cells(self, skip: int = 0, count: int | None = None, **options: Any) -> pd.DataFrame:
        """The rows after the first `skip`, as text or nan, unless pandas' `options` say more."""
        cells = pd.read_csv(
            io.BytesIO(self._data),
            sep=self.separator,
            names=range(self.width),
            header=0,
            skiprows=range(1, skip + 1),
            nrows=count,
            skip_blank_lines=False,
            skipinitialspace=self._spaced,
            keep_default_na=False,
            low_memory=False,
            **{"dtype": object, "na_values": [""], **options},
        )
        return cells.set_axis(cells.index + skip + 1)


def _encoding_of(raw: bytes) -> str:
    fits = charset_normalizer.from_bytes(raw, cp_isolation=ENCODINGS, threshold=99)
    fit = min(fits, key=lambda fit: ENCODINGS.index(fit.encoding))
    return "utf_8_sig" if fit.bom and fit.encoding == "utf_8" else fit.encoding


def _agreeing(lines: list[bytes], separator: bytes) -> int:
    """How many lines this separator splits, and above all how many it splits alike."""
    counts = Counter(line.count(separator) for line in lines if separator in line)
    return counts.total() + 2 * max(counts.values(), default=0)


class ExcelSheet:
    """One sheet of a workbook. A cell that is merged downwards has its value in each row."""

    separator, encoding = "", "utf_8"

    def __init__(self, file: pd.ExcelFile, name: str, never_opened: bool) -> None:
        self.name, self.hidden = name, file.book[name].sheet_state != "visible"
        xml = file.book[name]._get_source().read()  # pandas shows no merges and no formulas
        filled = FILLED_CELL.findall(xml)
        width = max(map(_column, {letters for letters, _ in filled}), default=0) + 1
        height = int(filled[-1][1]) if filled else 0
        check_size(height * width)
        cells = file.parse(name, header=None, dtype=object, keep_default_na=False, na_values=[""])
        grid = np.full(np.maximum(cells.shape, (height, width)), None)
        grid[: len(cells), : cells.shape[1]] = cells
        for letters, row, kind, value in FORMULA.findall(xml):
            # A program that writes formulas stores no value, or 0, until a spreadsheet opens them.
            if (not value and b'"str"' not in kind) or (never_opened and value == b"0"):
                grid[int(row) - 1, _column(letters)] = UNCALCULATED
        self.notes: list[str] = []
        for span in MERGED_RANGE.findall(xml):
            left, top, right, bottom = range_boundaries(span.decode())
            block = grid[top - 1 : bottom, left - 1 : right]
            if block.size and pd.notna(value := block[0, 0]):
                block[:, 1:] = None
                block[:, 0] = value
                if bottom > top:
                    self.notes = ["Cells that are merged downwards have their value in each row."]
                if pd.notna(grid[top - 1]).sum() > 1:  # alone in its row, it is a title or a remark
                    block[:, 1:] = MERGED
        self._cells = pd.DataFrame(grid, index=range(1, len(grid) + 1), dtype=object)

    def cells(self, skip: int = 0, count: int | None = None) -> pd.DataFrame:
        """The rows after the first `skip`: text, numbers, dates, or nan."""
        return self._cells.iloc[skip:].iloc[:count]


def _column(letters: bytes) -> int:
    return column_index_from_string(letters.decode()) - 1
