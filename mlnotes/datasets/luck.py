"""The rough chance that an ordinary row would match a total, a mean or the like by luck.

A chance of 1 says nothing, and one above 1 speaks against the match, so chances can be multiplied.
The arrays go by figure, then by row, then by column.
"""

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector

TOTAL, MEAN, COUNT, LEAST, GREATEST = range(5)  # the figures, in order; quartiles may follow
MISMATCH = 30  # the "chance" of a cell that does not match
WORTH_A_LOOK = 0.3
SAMPLE = 300  # about how many rows show what the ordinary ones are like


def rounding(values: Array) -> Array:
    """The step that each value seems rounded to: 0.01 for 2.75, and 100 for 1200."""
    steps = 10.0 ** np.arange(3, -10, -1)
    multiples = values[..., None] / steps
    fits = np.abs(multiples - multiples.round()) <= 1e-12 * np.abs(multiples)
    found = np.where(fits.any(axis=-1), steps[fits.argmax(axis=-1)], steps[-1])
    return np.where(np.abs(values) > 0, found, 1)


def row_chances(table: Matrix, at: Vector, figures: Array, step: Vector) -> Matrix:
    """For each figure and each row `at`, the chance of so good a match; inf where there is none.

    `step` is each column's rounding.
    """
    rows, sample = table[at], table[np.union1d(at, range(0, len(table), 1 + len(table) // SAMPLE))]
    matches, chances = _cell_chances(rows, figures, step, sample)
    in_range = (figures[LEAST] <= rows) & (rows <= figures[GREATEST])
    chances[:, in_range & (rows == table[at - 1])] = 1  # it merely repeats the cell above
    chances = np.where(matches, np.fmin(chances, 1), np.where(np.isnan(rows), 1, MISMATCH))

    # A row of totals may hold the mean of a rate. For each cell that is most unlikely to be luck,
    # it may also hold one that fits nothing, such as a year.
    as_mean = np.where(matches[MEAN], np.fmin(5 * chances[MEAN], 1), MISMATCH)
    chances[TOTAL] = np.fmin(chances[TOTAL], as_mean)
    fits = matches.any(axis=2) & ((chances == MISMATCH).sum(axis=2) <= (chances < 0.01).sum(axis=2))

    together = np.where(fits, np.exp(np.log(chances).sum(axis=2)), np.inf)
    together[COUNT:] *= 3  # totals and means are the usual figures
    for figure, i in np.argwhere(together < WORTH_A_LOOK):  # columns may go together, so count too
        copies = (sample == rows[i])[:, matches[figure, i]].all(axis=1).sum() - 1
        together[figure, i] = max(together[figure, i], copies / len(sample))
    return together


def _cell_chances(
    rows: Matrix, figures: Array, step: Vector, sample: Matrix
) -> tuple[Array, Array]:
    """Whether each cell matches each figure but for rounding, and the chance of coming as near."""
    _, mean, count, least, greatest, *_ = figures
    own_step = np.fmin(rounding(rows), np.fmax(step, np.abs(rows) / 100).clip(1))
    slack = np.zeros((len(figures), *rows.shape)) + own_step / 2
    slack[TOTAL] += step * np.sqrt(count)  # the rows may have been rounded after they were added
    slack[MEAN] += step / np.sqrt(count) / 2
    slack[[COUNT, LEAST, GREATEST]] = 0
    miss = np.abs(rows - figures)
    matches = miss <= slack + 1e-9 * np.abs(rows)

    # The chance is that of landing in a window of this width round the figure. It falls off with
    # the figure's distance from the middle of the column.
    width, distance = 2 * miss + np.fmin(own_step, step), np.abs(figures - mean)
    spread = (greatest - least) / np.sqrt(np.fmin(count, 9)) + step
    chances = width / (spread + distance) / (1 + distance / np.fmax(spread, np.abs(mean)))

    # In a column with many ties, an extreme often comes again.
    ties = (np.diff(np.sort(sample, axis=0), axis=0) == 0).mean(axis=0)
    chances[[LEAST, GREATEST]] = np.fmax(chances[[LEAST, GREATEST]], ties / count)

    # And the chance is at least the share of the other cells that did land in the window.
    figure, i, j = cells = np.nonzero(matches)
    others = (np.abs(sample[:, j] - rows[i, j]) < width[cells] / 2).sum(axis=0) - 1
    others -= figure > COUNT  # an extreme or a median has to equal the cell that it comes from
    chances[cells] = np.fmax(chances[cells], others / (len(sample) - 1))
    return matches, chances
