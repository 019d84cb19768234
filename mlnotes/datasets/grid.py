"""Where the table is among a sheet's rows: its header, its examples, and the remarks around it."""

import math
import re
import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

from mlnotes.datasets.dataset import listed

Cell: TypeAlias = str | float  # an empty cell is ""
Row: TypeAlias = tuple[Hashable, list[Cell]]  # what its owner calls the row, and its cells

MAX_CELLS = 5_000_000
TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


@dataclass
class Grid:
    """A rectangle of cells that nobody has interpreted yet."""

    names: list[str]
    columns: list[Sequence[Cell]]
    rows: list[Hashable]  # for messages: row numbers, or a DataFrame's index
    notes: list[str] = field(default_factory=list)
    comma_separated: bool = False
    categories: set[str] = field(default_factory=set)  # columns that the source declares as such


def to_cell(value: Any) -> Cell:
    """A float if the value is stored as a number, or else its text with tidy spaces."""
    if not isinstance(value, str):
        if isinstance(value, Real | Decimal) and not isinstance(value, bool):
            return float(value) if math.isfinite(value) else str(value)
        value = "" if value is None else str(value)
    if not value.isascii():
        value = re.sub("[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFC", value))
    return " ".join(value.split())


def to_text(cell: Cell) -> str:
    """The cell as its owner would write it: 3, not 3.0."""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def folded(name: Any) -> str:
    """What is left of a name when letter case and spacing do not count."""
    return to_text(to_cell(name)).casefold()


def check_size(cells: int) -> None:
    """Refuse a table that is too large."""
    if cells > MAX_CELLS:
        raise ValueError(f"The table has more than {MAX_CELLS:,} cells. Take a sample of its rows.")


def find_header(rows: Sequence[Row], target: str) -> int | None:
    """The position of the row that names the target: the widest, since a title may name it too."""
    wanted = folded(target)
    found = [
        at for at, (_, cells) in enumerate(rows) if len(cells) > 1 and wanted in map(folded, cells)
    ]
    return max(found, key=lambda at: len(rows[at][1]), default=None)


def without_remarks(rows: list[Row], header_at: int) -> Grid:
    """The grid under a header, without titles, repeats of the header, comments and footnotes."""
    header = rows[header_at][1]
    skipped, body = rows[:header_at], rows[header_at + 1 :]
    margin = next(at for at, name in enumerate(header) if name != "")
    known = {cell for _, cells in body if len(cells) > margin + 1 for cell in cells[: margin + 1]}

    def is_footnote(cells: list[Cell]) -> bool:
        """Whether the row is a lone first cell, with words that are no category of that column."""
        return len(cells) <= margin + 1 and cells[-1] not in known and _has_words(cells[-1])

    end = len(body)
    while end and is_footnote(body[end - 1][1]):
        end -= 1
    examples: list[Row] = []
    for at, row in enumerate(body):
        cells = row[1]
        comment = len(cells) == 1 and str(cells[0]).startswith("# ")
        (skipped if at >= end or comment or cells == header else examples).append(row)
    grid = to_grid(header, examples)
    if skipped:
        shown = [f"{at} ({' '.join(map(to_text, cells)).strip()[:30]!r})" for at, cells in skipped]
        grid.notes.append(f"Skipped rows that hold no example: {listed(shown)}.")
    return grid


def _has_words(cell: Cell) -> bool:
    return re.search(r"[^\W\d]{2}", str(cell)) is not None


def to_grid(header: list[Cell], rows: list[Row]) -> Grid:
    """The rows as columns, without those rows and nameless columns that are quite empty."""
    rows = [row for row in rows if row[1]]
    if not rows:
        raise ValueError("The table has a header but no rows of data.")
    width = len(header)
    check_size(width * len(rows))
    for at, cells in rows:
        if len(cells) > width:
            raise ValueError(
                f"Row {at} has {len(cells)} cells but the header names {width} columns. Give each "
                'column a name, and put quotes round a value that holds the separator: "1,5".'
            )
    at, cells = rows[-1]
    labels = [cell for cell in cells if isinstance(cell, str) and TOTAL.fullmatch(cell)]
    if labels and not any(labels[0] in others for _, others in rows[:-1]):
        raise ValueError(f"Row {at} is a row of totals ({labels[0]!r}), not an example. Delete it.")
    columns = zip(*(cells + [""] * (width - len(cells)) for _, cells in rows))
    grid = Grid([], [], [at for at, _ in rows])
    for place, (name, column) in enumerate(zip(map(to_text, header), columns), start=1):
        if name or any(cell != "" for cell in column):
            grid.names.append(name or f"unnamed {place}")
            grid.columns.append(column)
    return grid
