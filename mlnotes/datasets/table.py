"""A table of the user's own, turned into features and a target."""

import os
import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Literal

import numpy as np

from mlnotes.arrays import Vector
from mlnotes.datasets.columns import Column
from mlnotes.datasets.dataset import Dataset, listed, no_such_column
from mlnotes.datasets.files import read_grid
from mlnotes.datasets.grid import Grid, folded

MAX_FEATURE_CELLS = 20_000_000
IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?id|index|row|no\.?|#)|.*[a-z](Id|ID)")
UNNAMED = re.compile(r"unnamed:? \d+", re.IGNORECASE)


def load_table(
    path: Any,
    target: str,
    *,
    ignore: str | Iterable[str] = (),
    categories: str | Iterable[str] = (),
    missing: Literal["error", "drop", "fill"] = "error",
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a CSV file, an xlsx file or a DataFrame, to predict its column `target` from the rest.

    Text columns become one-hot features named "column=value". Whatever is unclear raises a
    ValueError that names the column and the rows; whatever was changed is listed in `.notes`.

    ignore      columns to leave out
    categories  columns to take as categories exactly as written, even if they look like numbers
    missing     "drop" leaves out rows with gaps. "fill" puts in the column's median, or the
                category "(missing)", and leaves out only the rows that have no target
    decimal     "." or ",", for a table in which 1.234 could be either
    sheet       the sheet of a workbook, if several have the target
    encoding    for a text file that is not in UTF-8, UTF-16 or Windows-1252
    """
    if missing not in ("error", "drop", "fill"):
        raise ValueError(f'missing must be "error", "drop" or "fill", not {missing!r}.')
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    name = os.path.basename(path) if isinstance(path, str | os.PathLike) else "DataFrame"
    try:
        grid = read_grid(path, target, encoding, sheet)
        target = _find(target, grid.names)
        ignored, labelled = _find_all(ignore, grid.names), _find_all(categories, grid.names)
        labelled |= grid.categories - {target}
        if target in ignored:
            raise ValueError(f"The target {target!r} cannot be ignored.")
        table = _interpret(grid, target, ignored, labelled, decimal)
        _refuse_totals(table, grid.rows)
        table = _settle_gaps(table, target, missing, grid)
        features = _features(table, target)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return Dataset(name, table | features, features, target, grid.notes)


def _find(name: str, names: list[str]) -> str:
    """The table's own spelling of a column's name."""
    found = {name} if name in names else {n for n in names if folded(n) == folded(name)}
    if len(found) != 1:
        raise ValueError(no_such_column(str(name), names))
    return found.pop()


def _find_all(wanted: str | Iterable[str], names: list[str]) -> set[str]:
    return {_find(name, names) for name in ([wanted] if isinstance(wanted, str) else wanted)}


def _interpret(
    grid: Grid, target: str, ignored: set[str], labelled: set[str], decimal: str | None
) -> dict[str, Vector]:
    """Each column as numbers or categories, or one error about all those that are neither."""
    columns = [
        Column(name, cells, grid.rows, name in labelled, name == target)
        for name, cells in zip(grid.names, grid.columns)
        if name not in ignored
    ]
    proven = {marks.pop() for column in columns if len(marks := column.decimal_marks()) == 1}
    table: dict[str, Vector] = {}
    problems = []
    for column in columns:
        name = column.name
        try:
            if name in table:
                raise ValueError("appears twice in the header. Give each column its own name.")
            values = column.values(decimal, proven, grid.comma_separated)
            if UNNAMED.fullmatch(name) and column is columns[0] and _counts_rows(values):
                grid.notes.append("Left out the unnamed first column, which numbers the rows.")
                continue
            leave_out = f"Leave it out with ignore=[{name!r}]"
            if name != target and name not in labelled:
                if UNNAMED.fullmatch(name):
                    raise ValueError(f"has values but no name. {leave_out}, or name it.")
                if IDENTIFIER.fullmatch(name) and _counts_rows(values):
                    raise ValueError(f"only identifies the rows. {leave_out}, or rename it.")
            table[name] = values
            grid.notes += column.notes
        except ValueError as error:
            problems.append(f"Column {name!r} {error}")
    if problems:
        raise ValueError("\n".join(problems))
    return table


def _counts_rows(values: Vector) -> bool:
    """Whether these are whole numbers, a different one in every row."""
    is_whole = values.dtype.kind == "f" and bool((values % 1 == 0).all())
    return is_whole and len(np.unique(values)) == len(values)


def _refuse_totals(table: dict[str, Vector], rows: Sequence[Hashable]) -> None:
    """Refuse a last row that adds up the others, whatever its label says."""
    numbers = [v for v in table.values() if v.dtype.kind == "f" and not np.isnan(v[-1])]
    sums = [v[-1] != 0 and np.isclose(v[-1], np.nansum(v[:-1]), atol=0) for v in numbers]
    if len(rows) > 3 and len(sums) > 1 and all(sums):
        raise ValueError(f"Row {rows[-1]} is a row of totals, not an example. Delete it.")


def _settle_gaps(
    table: dict[str, Vector], target: str, missing: str, grid: Grid
) -> dict[str, Vector]:
    """The table with no missing values, got in the way that the user chose."""
    gaps = {name: np.isnan(v) if v.dtype.kind == "f" else v == "" for name, v in table.items()}

    def where(gap: Vector) -> str:
        rows = [grid.rows[i] for i in np.flatnonzero(gap)]
        return f"row{'s' * (len(rows) > 1)} {listed(rows)}"

    places = [f"{name!r} in {where(gap)}" for name, gap in gaps.items() if gap.any()]
    if places and missing == "error":
        raise ValueError(
            f"Values are missing (empty, NA, ? or the like): {'; '.join(places)}.\n"
            'Pass missing="drop" to leave those rows out, or missing="fill" to fill the gaps in '
            "features (rows with no target are still left out), or ignore=[...] to drop a column."
        )
    dropped = gaps[target] if missing == "fill" else np.any(list(gaps.values()), axis=0)
    if dropped.all():
        raise ValueError(f"Every row has a missing value: {'; '.join(places)}.")
    if dropped.any():
        grid.notes.append(f"Left out for missing values: {where(dropped)}.")
    settled = {}
    for name, values in table.items():
        values, gap = values[~dropped], gaps[name][~dropped]
        if gap.all():
            raise ValueError(f"Column {name!r} has no value in any row that has a target.")
        if gap.any():
            filler = float(np.median(values[~gap])) if values.dtype.kind == "f" else "(missing)"
            values = np.where(gap, filler, values)
            grid.notes.append(f"{name}: filled {where(gaps[name] & ~dropped)} with {filler}.")
        settled[name] = values
    return settled


def _features(table: dict[str, Vector], target: str) -> dict[str, Vector]:
    """Every column but the target, with each category as a column of zeros and ones."""
    features = {}
    for name, values in table.items():
        if name == target:
            continue
        if values.dtype.kind == "f":
            features[name] = values
            continue
        levels = sorted(set(values.tolist()), key=lambda level: (level.casefold(), level))
        if (len(features) + len(levels)) * len(values) > MAX_FEATURE_CELLS:
            raise ValueError(
                f"The {len(levels)} categories of {name!r} take X past {MAX_FEATURE_CELLS:,} "
                f"numbers. Leave the column out with ignore=[{name!r}], or take fewer rows."
            )
        for level in levels:
            feature = f"{name}={level}"
            if feature in table:
                raise ValueError(f"Column {feature!r} has the name of a one-hot column. Rename it.")
            features[feature] = (values == level).astype(float)
    if not features:
        raise ValueError(f"There is no column to learn from beside the target {target!r}.")
    return features
