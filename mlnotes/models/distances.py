"""Squared distances between rows: all at once, or a block at a time to bound the memory."""

from collections.abc import Iterator

import numpy as np

from mlnotes.arrays import Matrix, expects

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
