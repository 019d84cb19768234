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

TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum):?", re.IGNORECASE)
SUMMARY = re.compile(r"(?i)\b((sub)?totals?|sum|average|avg|mean|median|m(in|ax)(imum)?|count)\b")
COINCIDENCE = 3e-4  # a chance below this is not taken for luck
WORTH_A_LOOK = 0.3
MISMATCH = 30  # how much a cell that does not match speaks against its row
NEARBY = 300  # beyond this many rows, only the last and those that stand out are tried


class SummaryRows(NamedTuple):
    """Neighbouring rows that sum up the rows above them, and which figure each of them holds."""

    chance: float = 1.0
    start: int = 0
    figures: tuple[int, ...] = ()


def summary_rows(columns: Sequence[Column], marks: set[str]) -> list[int]:
    """The positions of the rows that hold totals, averages, extremes or counts of other rows."""
    rows = np.arange(len(columns[0].cells))
    found = [i for i in (0, rows[-1]) if any(_is_called_total(column, i) for column in columns)]
    ordinary = np.min([_ordinariness(column) for column in columns], axis=0)
    numbers = [column.rough_numbers(marks) for column in columns]
    # A column that steps evenly from the first row to the last says nothing about any of them.
    numbers = [
        values for values in numbers if np.isfinite(values).any() and np.diff(values, 2).any()
    ]
    table = np.array(numbers[:20] + numbers[20:][-20:]).T  # enough to go by, in a wide table
    while table.size:
        # Summaries stand below their rows or above them, maybe with others at the far end.
        skips = (0, 1, 2) if len(rows) < 10 * NEARBY else (0,)
        chance, new = min(
            _chain(table[::way][skip:], ordinary[::way][skip:], rows[::way][skip:], skip > 0)
            for way in (1, -1)
            for skip in skips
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


def rounding(values: Array) -> Array:
    """The step that each value seems rounded to: 0.01 for 2.75, and 100 for 1200."""
    steps = 10.0 ** np.arange(3, -10, -1)
    multiples = values[..., None] / steps
    fits = np.abs(multiples - multiples.round()) <= 1e-12 * np.abs(multiples)
    found = np.where(fits.any(axis=-1), steps[fits.argmax(axis=-1)], steps[-1])
    return np.where(np.abs(values) > 0, found, 1)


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
    chance, found, done, first = 30.0 if skipped else 1.0, list[int](), 0, None
    while done + 1 < len(rows):
        run = _best_summary(table[done:], ordinary[done:], first)
        if run.chance > WORTH_A_LOOK or chance > 100:
            break
        start, done = done + run.start, done + run.start + len(run.figures)
        chance *= run.chance * (15 if found else 1)  # many faint matches add up to nothing
        first = run.figures[0]
        found += rows[start:done].tolist()
    return chance * (1000 if done < len(rows) else 1), found


def _best_summary(table: Matrix, ordinary: Vector, first: int | None) -> SummaryRows:
    """The rows that best sum up all the rows above them, with the figure `first` if it is given."""
    m, sample = len(table), table[:NEARBY]
    step = np.quantile(rounding(sample[:30]), 0.3, axis=0, method="lower")
    usual = np.quantile(np.abs(np.nan_to_num(sample)), 0.75, axis=0)
    stands_out = (ordinary < 1) | (table > NEARBY / 2 * (usual + step)).any(axis=1)
    tried = np.unique(np.r_[1:NEARBY, np.flatnonzero(stands_out)[:50], m - 8 : m].clip(1, m - 1))

    def above(combine: np.ufunc, values: Matrix) -> Matrix:
        return combine.accumulate(combine.reduceat(values, np.r_[0, tried], dtype=float))[:-1]

    filled = ~np.isnan(table)
    total, count = above(np.add, np.where(filled, table, 0)), above(np.add, filled)
    figures = np.array([total, total / count, count, above(np.fmin, table), above(np.fmax, table)])
    chances = _chances(table, tried, figures, step) * ordinary[tried]
    chances = chances.min(axis=0) if first is None or first >= len(figures) else chances[first]
    hopeful = [i for i in np.argsort(chances * tried)[:4] if chances[i] < WORTH_A_LOOK]
    runs = [SummaryRows()]
    # Quartiles and deviations are slow, so in a long table only a row that stands out gets them.
    others = {len(tried) - 1, ordinary[tried].argmin()}
    for i in {*hopeful, *(i for i in others if m < 10 * NEARBY or ordinary[tried[i]] < 0.1)}:
        start, rows = tried[i], pd.DataFrame(table[: tried[i]])
        more = [*rows.quantile([0.25, 0.5, 0.75]).to_numpy(), rows.std()]
        below = np.arange(start, min(start + 9, m))
        chance, held = 1.0, list[int]()
        for row in _chances(table, below, np.vstack([figures[:, i], more])[:, None], step).T:
            row = row * ordinary[start + len(held)]
            row[held] = np.inf  # no figure is given twice
            if row.min() > WORTH_A_LOOK / (10 if held and below[-1] < m - 1 else 1):
                break
            chance, held = chance * row.min(), [*held, int(row.argmin())]
        places = 1 if start + len(held) == m else start  # where else luck could have struck
        if held and first in (None, *held):
            runs.append(SummaryRows(chance * places, start, tuple(held)))
    return min(runs)


def _chances(table: Matrix, at: Vector, figures: Array, step: Vector) -> Matrix:
    """For each figure and each row `at`, the chance that an example would match as well by luck.

    `step` is each column's rounding. The figures start: total, mean, count, least, greatest.
    """
    _, mean, count, least, greatest, *_ = figures
    rows, sample = table[at], table[np.unique(np.r_[at, 0 : len(table) : 1 + len(table) // NEARBY])]
    own_step = np.fmin(rounding(rows), np.fmax(step, np.abs(rows) / 100).clip(1))
    slack = np.zeros((len(figures), *rows.shape)) + own_step / 2
    slack[0] += step * np.sqrt(count)  # the parts of a total may have been rounded too
    slack[1] += step / np.sqrt(count) / 2
    slack[2:5] = 0
    miss, distance = np.abs(rows - figures), np.abs(figures - mean)
    matches = miss <= slack + 1e-9 * np.abs(rows)

    # Luck is likelier where the match is loose, where the column is crowded, and in few rows.
    width = 2 * miss + np.fmin(own_step, step)
    spread = (greatest - least) / np.sqrt(np.fmin(count, 9)) + step
    chances = width / (spread + distance) / (1 + distance / np.fmax(spread, np.abs(mean)))
    ties = (np.diff(np.sort(sample, axis=0), axis=0) == 0).mean(axis=0)
    chances[3:5] = np.fmax(chances[3:5], ties / count)
    which, i, j = cells = np.nonzero(matches)
    crowd = (np.abs(sample[:, j] - rows[i, j]) < width[cells] / 2).sum(axis=0) - 1
    crowd -= which > 2  # an extreme or a median has to equal the cell that it comes from
    chances[cells] = np.fmax(chances[cells], crowd / (len(sample) - 1))
    chances[:, (rows == table[at - 1]) & (least <= rows) & (rows <= greatest)] = 1  # a mere repeat
    chances = np.where(matches, np.fmin(chances, 1), np.where(np.isnan(rows), 1, MISMATCH))
    chances[0] = np.fmin(chances[0], np.where(matches[1], np.fmin(5 * chances[1], 1), MISMATCH))

    wrong = (chances == MISMATCH).sum(axis=2)
    allowed = (chances < 0.01).sum(axis=2)  # a row of totals may also hold rates, years or ids
    products = np.exp(np.log(chances).sum(axis=2))
    products[2:] *= 3  # totals and means are the usual figures
    for figure, i in zip(*np.nonzero((products < WORTH_A_LOOK) & (wrong <= allowed))):
        copies = (sample == rows[i])[:, matches[figure, i]].all(axis=1).sum() - 1
        products[figure, i] = max(products[figure, i], copies / len(sample))
    return np.where(matches.any(axis=2) & (wrong <= allowed), products, np.inf)
