"""The best split of every node in a level, found for all of them at once.

The method is the textbook one: sort a node's examples by a feature, and try a cut between each
two different values. A loop over nodes would be slow, so their examples lie end to end in one
array. Sorting by (node, value) sorts every node, and one running sum scores every cut.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector

BITS = 21  # three numbers of this many bits are packed into one 63-bit sort key
MASK = 2**BITS - 1
BLOCK = 2**15  # values sorted at a time: this bounds memory, and suits the processor's cache
TIE = 1e-9  # gains this close, relative to their size, differ by rounding alone


class Columns:
    """X, with each value replaced by its rank in its column: whole numbers sort faster."""

    def __init__(self, X: Matrix) -> None:
        self.m, self.n = X.shape
        if self.m > 2**BITS:
            raise ValueError(f"X has {self.m:,} rows; a tree takes at most {2**BITS:,}.")
        self.ranks = np.empty((self.n, self.m), dtype=np.int32)
        self.values = np.empty((self.n, self.m))  # values[feature, rank] undoes the ranking
        for feature, column in enumerate(X.T):
            distinct, self.ranks[feature] = np.unique(column, return_inverse=True)
            self.values[feature, : len(distinct)] = distinct
        self.density = np.count_nonzero(self.ranks) / self.ranks.size

    def midpoints(self, feature: Vector, below: Vector, above: Vector) -> Vector:
        """Thresholds halfway between two ranks, or on the lower if no float lies between."""
        low, high = self.values[feature, below], self.values[feature, above]
        middle = low / 2 + high / 2
        return np.where(middle < high, middle, low)


class Level:
    """Some nodes and their examples: `sizes[0]` for the first node, then the next node's, ...

    `targets` has a column for each example. For regression it has one row; for classification
    a row of zeros and ones for each class, whose mean is that class's share and whose variances
    add up to the Gini impurity. That is how one tree does both jobs.
    """

    def __init__(self, rows: Vector, weights: Vector, targets: Matrix, sizes: Vector) -> None:
        self.rows, self.weights, self.targets, self.sizes = rows, weights, targets, sizes
        self.starts = sizes.cumsum() - sizes
        self.node = np.arange(len(sizes)).repeat(sizes)
        self.weight = self.total(weights)

        # Measuring each node from its own first target, in units of its own spread, keeps every
        # digit, however large the targets are and however little they differ.
        first = targets.take(self.starts, axis=1)
        shifted = targets - self.spread_out(first)
        spread = np.maximum.reduceat(np.abs(shifted).max(axis=0), self.starts)
        shift = self.total(shifted * weights) / self.weight
        self.pure = spread == 0
        self.mean = first + shift
        deviations = (shifted - self.spread_out(shift)) / self.spread_out(spread + self.pure)
        self.errors = deviations * weights  # these add up to zero in every node
        self.variance = self.total((deviations * self.errors).sum(axis=0)) / self.weight * spread**2

    def total(self, each_example: Array) -> Array:
        """The sum over each node's examples."""
        return np.add.reduceat(each_example, self.starts, axis=-1)

    def spread_out(self, each_node: Array) -> Array:
        """Each node's entry, once for each of its examples."""
        return each_node.repeat(self.sizes, axis=-1)

    def regrouped(self, examples: Vector, sizes: Vector) -> Self:
        """A level of these examples, in nodes of these sizes."""
        targets = self.targets.take(examples, axis=1)
        return type(self)(self.rows[examples], self.weights[examples], targets, sizes)

    def only(self, keep: Vector) -> Self:
        """The level with just the nodes where `keep` is true."""
        if keep.all():
            return self
        return self.regrouped(np.flatnonzero(self.spread_out(keep)), self.sizes[keep])

    def impurity(self, criterion: str) -> Vector:
        """How mixed each node's targets are."""
        return -_x_log_x(self.mean).sum(axis=0) if criterion == "entropy" else self.variance


@dataclass(frozen=True)
class Splitter:
    """What counts as a good split of these columns, and the search for it."""

    columns: Columns
    criterion: str
    min_samples_leaf: int

    def best(self, level: Level, candidates: Matrix) -> Matrix:
        """Each node's best feature and the ranks either side of its cut, as three rows.

        `candidates` has a column of features for each node; among equally good cuts the first
        wins. A node with no possible cut gets -1 throughout.
        """
        count = len(level.sizes)
        best, best_gain = np.full((3, count), -1), np.full(count, -1.0)
        step = max(1, int(BLOCK / len(level.rows) / max(self.columns.density, 1 / 16)))
        for first in range(0, len(candidates), step):
            features = candidates[first : first + step]
            order, pair, rank = self._sorted(level, features)

            # A cut sends right the run of a pair from `starts`, where a new rank begins, to `ends`.
            begins = np.ones(len(order), dtype=bool)
            begins[1:] = (rank[1:] != rank[:-1]) | (pair[1:] != pair[:-1])
            starts = np.flatnonzero(begins)
            ends = np.bincount(pair).cumsum()[pair[starts]]
            node = level.node[order[starts]]
            on_right = ends - starts
            roomy = np.minimum(on_right, level.sizes[node] - on_right) >= self.min_samples_leaf
            starts, ends, node = starts[roomy], ends[roomy], node[roomy]
            gain = self._gains(level, order, starts, ends, node)

            top = np.full(count, -np.inf)
            np.maximum.at(top, node, gain)
            improved = top > best_gain * (1 + TIE)
            tied = np.flatnonzero(gain >= np.where(improved, top * (1 - TIE), np.inf)[node])
            earliest = np.full(count, len(order))
            np.minimum.at(earliest, node[tied], starts[tied])
            cut = earliest[improved]
            below = np.where((cut > 0) & (pair[cut - 1] == pair[cut]), rank[cut - 1], 0)
            best[:, improved] = features.take(pair[cut]), below, rank[cut]
            best_gain[improved] = top[improved]
        return best

    def _sorted(self, level: Level, features: Matrix) -> tuple[Vector, Vector, Vector]:
        """Examples sorted by (pair, rank), then the pair and the rank of each.

        A pair is one candidate feature of one node, numbered by its place in `features`.
        A column's lowest value is left of every cut, so its examples need no sorting and are left
        out. In one-hot columns and word counts that is nearly all of them.
        """
        ranks = self.columns.ranks.take(level.spread_out(features * self.columns.m) + level.rows)
        kept = np.flatnonzero(ranks > 0)
        candidate = kept // len(level.rows)
        example = kept - candidate * len(level.rows)
        keys = candidate * len(level.sizes) + level.node[example]
        for part in (ranks.take(kept), example):
            keys <<= BITS
            keys |= part
        keys.sort()
        return keys & MASK, keys >> 2 * BITS, keys >> BITS & MASK

    def _gains(
        self, level: Level, order: Vector, starts: Vector, ends: Vector, node: Vector
    ) -> Vector:
        """How much each cut lowers its node's total impurity, in that node's own units."""
        running = np.zeros(len(order) + 1)

        def on_right(amounts: Vector) -> Vector:
            amounts[order].cumsum(out=running[1:])
            return running[ends] - running[starts]

        whole, right = level.weight[node], on_right(level.weights)
        left = whole - right
        if self.criterion == "entropy":
            gain = _x_log_x(whole) - _x_log_x(left) - _x_log_x(right)
            for errors, mean in zip(level.errors, level.mean):
                share = mean[node]
                count, gone = np.rint(share * whole), np.rint(on_right(errors) + share * right)
                gain += _x_log_x(gone) + _x_log_x(count - gone) - _x_log_x(count)
        else:
            # If the errors on the right add up to s, those on the left add up to -s, and giving
            # each side its own mean lowers the squared error by s²/left + s²/right.
            needed = level.errors[:1] if len(level.errors) == 2 else level.errors  # mirror images
            gain = sum(on_right(errors) ** 2 for errors in needed) * whole / (left * right)
        return gain.clip(min=TIE**2)  # so that cuts which gain nothing are tied too


def _x_log_x(x: Array) -> Array:
    """x log₂ x, which tends to 0 as x does."""
    return x * np.log2(np.maximum(x, 1e-300))
