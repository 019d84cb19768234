"""Rows that sum up other rows, found by their arithmetic, since words differ by language.

Any row may equal a sum or a mean by luck. So each match is given a rough chance of being luck, and
rows are reported only if all their matches together are too much of a coincidence.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlnotes.arrays import Array, Matrix, Vector
from mlnotes.datasets.columns import Column
from mlnotes.datasets.luck import WORTH_A_LOOK, rounding, row_chances

TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum):?", re.IGNORECASE)
SUMMARY = re.compile(r"(?i)\b((sub)?totals?|sum|average|avg|mean|median|m(in|ax)(imum)?|count)\b")
COINCIDENCE = 3e-4  # a chance below this is not taken for luck
NEARBY = 300  # beyond this many rows, only the likely ones are tried
LONG = 3000  # rows; a longer table is spared the slowest searches
MOST_FIGURES = 9  # in one block of summary rows

# What the chance is multiplied by where an explanation is less natural.
FOR_EACH_FURTHER_GROUP = 15  # so that many faint matches add up to nothing
FOR_SKIPPING_THE_START = 30
FOR_LEAVING_ROWS_OVER = 1000
HOPELESS = 100


class Block(NamedTuple):
    """Neighbouring rows that sum up the rows above them, and which figure each of them holds."""

    chance: float = 1.0
    start: int = 0
    figures: tuple[int, ...] = ()


def summary_rows(columns: Sequence[Column], marks: set[str]) -> list[int]:
    """The positions of the rows that hold totals, averages, extremes or counts of other rows."""
    m = len(columns[0].cells)
    found = [i for i in (0, m - 1) if any(_is_called_total(column, i) for column in columns)]
    ordinary = np.min([_ordinariness(column) for column in columns], axis=0)
    numbers = [column.rough_numbers(marks) for column in columns]
    # A column that steps evenly from the first row to the last says nothing about any of them.
    numbers = [v for v in numbers if np.isfinite(v).any() and np.diff(v, 2).any()]
    table = np.array(numbers[:20] + numbers[20:][-20:]).T  # enough to go by, in a wide table
    rows = np.arange(m)
    while table.size:
        # Summaries stand below their rows or above them, maybe with others at the far end.
        chance, new = min(
            _chain(table[::way][skip:], ordinary[::way][skip:], rows[::way][skip:], skip > 0)
            for way in (1, -1)
            for skip in range(3 if len(rows) < LONG else 1)
        )
        if chance > COINCIDENCE:
            break
        found, rest = found + new, ~np.isin(rows, new)  # without subtotals, a grand total may show
        table, ordinary, rows = table[rest], ordinary[rest], rows[rest]
    for column in columns if found else ():  # their rare label gives away any that are left
        labels = [column.texts[code] for code in column.codes[found]]
        labelled = column.holds(column.words.intersection(labels))
        if (_ordinariness(column)[labelled] < 0.1).all() and labelled.sum() <= 4 * len(found):
            found += np.flatnonzero(labelled).tolist()
    return sorted(set(found))


def _is_called_total(column: Column, i: int) -> bool:
    code = column.codes[i]
    return bool(TOTAL.fullmatch(column.texts[code])) and (column.codes == code).sum() == 1


def _ordinariness(column: Column) -> Vector:
    """For each row 1, or less if it has a rare gap, a rare label, or a word such as "Total"."""
    odd = ~column.is_number
    chance = max(odd.mean(), 0.05) if odd.sum() > 1 else max(odd.mean() ** 2, 0.003)
    if odd.all():
        alike = np.bincount(column.codes + 1)[column.codes + 1]
        odd = (alike < np.clip(alike.mean() / 3, 1.5, 20)) | (column.codes < 0)
        chance = max(odd.mean() ** 2, 0.003)
    says_so = np.array([bool(SUMMARY.search(text[:50])) for text in column.texts])[column.codes]
    chances = np.where(odd, chance, 1.0)
    return np.where(says_so, chances / 100, chances) if says_so.mean() < 0.5 else chances


def _chain(table: Matrix, ordinary: Vector, rows: Vector, skipped: bool) -> tuple[float, list[int]]:
    """The summaries of one group of rows after another, and the chance that they are all luck."""
    chance: float = FOR_SKIPPING_THE_START if skipped else 1
    found, done, figure = list[int](), 0, None
    while done + 1 < len(rows) and chance <= HOPELESS:
        block = _best_block(table[done:], ordinary[done:], figure)
        if block.chance > WORTH_A_LOOK:
            break
        start, done = done + block.start, done + block.start + len(block.figures)
        chance *= block.chance * (FOR_EACH_FURTHER_GROUP if found else 1)
        figure = block.figures[0]  # the next group is summed up in the same way
        found += rows[start:done].tolist()
    return chance * (FOR_LEAVING_ROWS_OVER if done < len(rows) else 1), found


def _best_block(table: Matrix, ordinary: Vector, figure: int | None) -> Block:
    """The rows that best sum up all the rows above them, with this `figure` if it is given."""
    step = np.quantile(rounding(table[:30]), 0.3, axis=0, method="lower")
    tried = _likely_rows(table, ordinary, step)
    figures = _figures_above(table, tried)
    chances = row_chances(table, tried, figures, step) * ordinary[tried]
    chances = chances.min(axis=0) if figure is None or figure >= len(figures) else chances[figure]
    starts = {i for i in np.argsort(chances * tried)[:4] if chances[i] < WORTH_A_LOOK}
    for i in len(tried) - 1, ordinary[tried].argmin():  # these may hold a median
        if len(table) < LONG or ordinary[tried[i]] < 0.1:
            starts.add(i)
    blocks = [_block_at(tried[i], table, ordinary, figures[:, i], step) for i in starts]
    return min([Block(), *(b for b in blocks if b.figures and figure in (None, *b.figures))])


def _likely_rows(table: Matrix, ordinary: Vector, step: Vector) -> Vector:
    """The first rows and the last, the odd ones, the huge ones, and those nearest the mean."""
    m, sizes = len(table), np.abs(np.nan_to_num(table[:NEARBY]))
    huge = (table > NEARBY / 2 * (np.quantile(sizes, 0.75, axis=0) + step)).any(axis=1)
    cells = np.nan_to_num(table[:, :4])
    misses = np.abs(cells - cells.cumsum(axis=0) / np.arange(1, m + 1)[:, None])
    nearest = np.argsort((misses + 1e-12).prod(axis=1)[NEARBY:])[:20] + NEARBY
    odd = np.flatnonzero(huge | (ordinary < 1))[:50]
    return np.unique(np.r_[1:NEARBY, m - 8 : m, odd, nearest].clip(1, m - 1))


def _figures_above(table: Matrix, at: Vector) -> Array:
    """The total, mean, count, least and greatest of all the rows above each row `at`."""

    def above(combine: np.ufunc, values: Matrix) -> Matrix:
        return combine.accumulate(combine.reduceat(values, np.r_[0, at], dtype=float))[:-1]

    filled = ~np.isnan(table)
    total, count = above(np.add, np.where(filled, table, 0)), above(np.add, filled)
    return np.array([total, total / count, count, above(np.fmin, table), above(np.fmax, table)])


def _block_at(start: int, table: Matrix, ordinary: Vector, figures: Matrix, step: Vector) -> Block:
    """As many rows from `start` on as each hold another figure of the rows above."""
    m, group = len(table), pd.DataFrame(table[:start])
    figures = np.vstack([figures, group.quantile([0.25, 0.5, 0.75]), group.std()])
    below = np.arange(start, min(start + MOST_FIGURES, m))
    chance, held = 1.0, list[int]()
    for chances in (row_chances(table, below, figures[:, None], step) * ordinary[below]).T:
        chances[held] = np.inf  # no figure is given twice
        if chances.min() > WORTH_A_LOOK / (10 if held and below[-1] < m - 1 else 1):
            break
        chance, held = chance * chances.min(), [*held, int(chances.argmin())]
    places = 1 if start + len(held) == m else start  # where else luck could have struck
    return Block(chance * places, start, tuple(held))
