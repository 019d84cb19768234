"""A table of the user's own, turned into features and a target."""

import os
import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal

import numpy as np

from mlnotes.arrays import Vector, one_of, optional
from mlnotes.datasets.columns import Column
from mlnotes.datasets.dataset import Dataset, folded, listed, no_such_column, to_text
from mlnotes.datasets.disguises import are_dates, counts_rows, gap_codes
from mlnotes.datasets.grid import Grid, read_grid
from mlnotes.datasets.summaries import summary_rows

MAX_FEATURE_CELLS = 20_000_000
UNNAMED = re.compile(r"unnamed:? \d+|row\.?names", re.IGNORECASE)


@np.errstate(all="ignore")  # the checks compare with nan, and may divide by 0
def load_table(
    path: Any,
    target: str,
    *,
    ignore: str | Iterable[str] = (),
    categories: str | Iterable[str] = (),
    trust: str | Iterable[str] = (),
    ignore_rows: Iterable[Hashable] = (),
    trust_rows: Iterable[Hashable] = (),
    missing: Literal["error", "drop", "keep", "fill"] = "error",
    missing_codes: Mapping[str, Iterable[float]] = {},
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a CSV file, an xlsx file or a DataFrame, to predict its column `target` from the rest.

    Text columns become one-hot features named "column=value". Whatever is unclear raises a
    ValueError that names the column and the rows; whatever was changed is listed in `.notes`.

    ignore         columns to leave out
    categories     columns to take as categories exactly as written, even if they look like numbers
    trust          columns whose numbers are real, though they look like a counter, a date or a code
    ignore_rows    rows to leave out, by the numbers that a spreadsheet shows or a DataFrame's index
    trust_rows     rows that are examples, though they look like totals or are short of cells
    missing        "drop" leaves out rows with gaps. "keep" leaves nan in X, and "fill" puts in the
                   column's median; both use the category "(missing)", and drop rows with no target
    missing_codes  the numbers that stand for a gap, such as {"age": [-999]}
    decimal        "." or ",", for a table in which 1.234 could be either
    sheet          the sheet of a workbook, if several have the target
    encoding       for a text file that is not in UTF-8, UTF-16 or Windows-1252
    """
    one_of("error", "drop", "keep", "fill")("missing", missing)
    optional(one_of(".", ","))("decimal", decimal)
    if not isinstance(missing_codes, Mapping):
        raise ValueError('missing_codes must name the columns, as in {"age": [-999]}.')
    name = os.path.basename(path) if isinstance(path, str | os.PathLike) else "DataFrame"
    try:
        categories, trust_rows = _each(categories), _each(trust_rows)
        grid = read_grid(path, target, categories, decimal, encoding=encoding, sheet=sheet)
        names = list(grid.cells)
        target = _find(target, names)
        ignored, labelled, trusted = (
            {_find(n, names) for n in _each(given)} for given in (ignore, categories, trust)
        )
        labelled |= set(grid.cells.select_dtypes("category")) - {target}
        if target in ignored:
            raise ValueError(f"The target {target!r} cannot be ignored.")
        codes = {_find(column, names): _each(given) for column, given in missing_codes.items()}
        columns = _examples(grid, target, labelled, _each(ignore_rows), trust_rows, decimal)
        table = _interpret(grid, columns, ignored, trusted, codes, decimal)
        short = grid.cells.index.intersection(grid.short).difference(trust_rows).tolist()
        if short and missing in ("keep", "fill"):
            raise ValueError(
                f"Row {listed(short)} has fewer cells than the header, so values may be in the "
                "wrong columns. Correct it, or if only its last cells are missing, pass "
                f"trust_rows={trust_rows + short}."
            )
        table = _settle_gaps(table, target, missing, grid)
        features = _features(table, target)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return Dataset(name, table | features, features, target, grid.notes)


def _each(given: Any) -> list:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _find(name: str, names: list[str]) -> str:
    """The table's own spelling of a column's name."""
    found = {name} if name in names else {n for n in names if folded(n) == folded(name)}
    if len(found) != 1:
        raise ValueError(no_such_column(str(name), names))
    return found.pop()


def _examples(
    grid: Grid, target: str, labelled: set[str], ignored: list, trusted: list, decimal: str | None
) -> list[Column]:
    """The columns without the ignored rows, or an error if another row sums up its neighbours."""

    def read() -> list[Column]:
        return [Column(cells, n in labelled, n == target) for n, cells in grid.cells.items()]

    columns, rows = read(), grid.cells.index
    if unknown := [row for row in ignored + trusted if row not in rows]:
        raise ValueError(f"There is no row {unknown[0]!r} among the examples.")
    marks = {decimal} if decimal else grid.marks.union(*(column.marks for column in columns))
    if found := [
        r for r in rows[summary_rows(columns, marks)].tolist() if r not in ignored + trusted
    ]:
        cells = grid.cells.loc[[found[0]]].iloc[0].dropna()
        which = f"Rows {listed(found)} are rows" if found[1:] else f"Row {found[0]} is a row"
        raise ValueError(
            f"{which} of totals, averages or the like, by the look of it: row {found[0]} has "
            f"{listed([to_text(cell) for cell in cells], 6)}. Delete such rows, or pass "
            f"ignore_rows={ignored + found}. For real examples, pass trust_rows={trusted + found}."
        )
    if ignored:
        grid.cells = grid.cells.drop(ignored)
        grid.notes.append(f"Left out as asked: row {listed(ignored)}.")
    return read() if ignored else columns


def _interpret(
    grid: Grid,
    columns: list[Column],
    ignored: set[str],
    trusted: set[str],
    codes: Mapping[str, list[float]],
    decimal: str | None,
) -> dict[str, Vector]:
    """Each column as numbers or categories, or one error about all those that are unclear."""
    first = columns[0]
    if (
        UNNAMED.fullmatch(first.name)
        and first.cells.is_unique
        and not (first.is_category or first.is_target)
    ):
        grid.notes.append("Left out the first column, which only names or numbers the rows.")
        ignored = ignored | {first.name}
    columns = [column for column in columns if column.name not in ignored]
    usual = grid.marks.union(*(c.marks for c in columns if not (c.words or c.is_category)))
    table: dict[str, Vector] = {}
    problems = []
    for column in columns:
        name = column.name
        try:
            if name in table:
                raise ValueError("appears twice in the header. Give each column its own name.")
            if UNNAMED.fullmatch(name) and not (column.is_target or column.is_category):
                raise ValueError(f"has values but no name. Name it, or pass ignore=[{name!r}].")
            values = column.values(decimal, usual, grid.separator, name in trusted)
            if name in codes and values.dtype.kind == "f":
                values = np.where(np.isin(values, codes[name]), np.nan, values)
                grid.notes.append(f"{name}: read {listed(codes[name])} as a gap.")
            table[name] = values
            grid.notes += column.notes
        except ValueError as error:
            problems.append(f"Column {name!r} {error}")
    numbers = {name: values for name, values in table.items() if values.dtype.kind == "f"}
    for column in columns:
        if column.name in numbers and column.name not in trusted:
            doubt = _doubt(column, numbers[column.name], has_others=len(columns) > 2)
            problems += [f"Column {column.name!r} {doubt}"] if doubt else []
    if problems:
        raise ValueError("\n".join(problems))
    return table


def _doubt(column: Column, values: Vector, has_others: bool) -> str:
    """Why the numbers may not be measurements, or nothing."""
    name, filled, ways_out = column.name, ~np.isnan(values), column.ways_out("trust")
    if are_dates(values[filled]):
        return f"holds dates written as numbers: {column.show(filled, 2)}. {ways_out}"
    if not column.is_target and has_others and counts_rows(name, values[filled]):
        return (
            f"only identifies the rows, as a counter does: {column.show(filled)}. "
            f"In a sorted table, that gives the target away. {ways_out}"
        )
    if codes := gap_codes(values[filled]):
        return (
            f'seems to have a code for "not measured": {column.show(np.isin(values, codes))}. '
            f"Pass missing_codes={ {name: codes} } to read it as a gap, or trust=[{name!r}] if it "
            "is a real value."
        )
    return ""


def _settle_gaps(
    table: dict[str, Vector], target: str, missing: str, grid: Grid
) -> dict[str, Vector]:
    """The table with no missing values, got in the way that the user chose."""
    gaps = {name: np.isnan(v) if v.dtype.kind == "f" else v == "" for name, v in table.items()}

    def where(gap: Vector) -> str:
        rows = grid.cells.index[gap]
        return f"row{'s' * (len(rows) > 1)} {listed(rows)}"

    places = [f"{name!r} in {where(gap)}" for name, gap in gaps.items() if gap.any()]
    if places and missing == "error":
        raise ValueError(
            f"Values are missing (empty, NA, ? or the like): {'; '.join(places)}.\n"
            'Pass missing="drop" to leave those rows out, missing="keep" to have nan in X, '
            'missing="fill" to fill the gaps, or ignore=[...] to leave out a column.'
        )
    dropped = np.any(list(gaps.values()), axis=0) if missing == "drop" else gaps[target]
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
            filler: Any = "(missing)"
            if values.dtype.kind == "f":
                filler = np.nan if missing == "keep" else float(np.median(values[~gap]))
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
