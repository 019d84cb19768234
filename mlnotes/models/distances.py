"""Squared distances between rows: all at once, or a block at a time to bound the memory."""

import warnings
from collections.abc import Iterator

import numpy as np

from mlnotes.arrays import Matrix, expects
from mlnotes.models.old_base import ScaleWarning

BLOCK = 2**18  # distances in a block: 2 MB


@expects(A="m n", B="p n")
def squared_distances(A: Matrix, B: Matrix) -> Matrix:
    """The (m, p) table of ‖a − b‖², for each row a of A and each row b of B."""
    table = np.empty((len(A), len(B)))
    for rows, block in distance_blocks(A, B):
        table[rows] = block
    return table


def distance_blocks(A: Matrix, B: Matrix) -> Iterator[tuple[slice, Matrix]]:
    """That table a few rows at a time, as pairs `rows, squared_distances(A[rows], B)`.

    ‖a − b‖² = ‖a‖² − 2a·b + ‖b‖² takes one matrix product, but far from the origin it is a small
    difference of huge numbers. So the origin moves to a middling value of each column first, and
    distances that are still tiny beside ‖a‖² are worked out again the plain way.
    """
    sample = B[:: 1 + len(B) // 64]
    origin = np.sort(sample, axis=0)[len(sample) // 2]
    moved = B - origin
    b_squared, minus_2b = np.einsum("ij,ij->i", moved, moved), -2 * moved.T
    height = max(1, BLOCK // max(B.shape))
    for start in range(0, len(A), height):
        rows = slice(start, start + height)
        a = A[rows] - origin
        a_squared = np.einsum("ij,ij->i", a, a)[:, None]
        block = a @ minus_2b
        block += a_squared
        block += b_squared
        doubtful = np.flatnonzero(block < 1e-7 * a_squared)
        for first in range(0, len(doubtful), step := max(1, BLOCK // B.shape[1])):
            i, j = np.divmod(doubtful[first : first + step], len(B))
            block[i, j] = ((A[start + i] - B[j]) ** 2).sum(axis=1)
        yield rows, block


def warn_if_lopsided(X: Matrix) -> None:
    """Say so if one column is so wide that half of the others barely count in a distance."""
    spans = np.ptp(X, axis=0)
    varying = np.sort(spans[spans > 0])
    if len(varying) and varying[-1] > 30 * (typical := varying[(len(varying) - 1) // 2]):
        warnings.warn(
            f"Column {spans.argmax()} spans {spans.max():.3g} and a typical column {typical:.3g}, "
            "so distances all but ignore the narrow ones. Scale the features first, for example "
            "with standardize.",
            ScaleWarning,
            stacklevel=4,
        )
