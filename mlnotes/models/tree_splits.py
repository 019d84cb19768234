"""The best split of every node in a level, found for all of them at once.

The method is the textbook one: sort a node's examples by a feature, and try a cut between each
two different values. A loop over nodes would be slow, so their examples lie end to end in one
array. Sorting by (node, value) sorts every node, and one running sum scores every cut.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector

BITS = 21  # a node, a rank and a position are packed into one 63-bit sort key
BLOCK = 2**15  # values sorted at a time: this bounds memory, and suits the processor's cache
TIE = 1e-11  # gains this close, relative to their size, differ by rounding alone


class Columns:
    """X, with each value replaced by its rank in its column: whole numbers sort faster."""

    def __init__(self, X: Matrix) -> None:
        self.m, self.n = X.shape
        if self.m > 2**BITS:
            raise ValueError(f"X has {self.m:,} rows; a tree takes at most {2**BITS:,}.")
        self.ranks = np.empty((self.n, self.m), dtype=np.int64)
        self.values = np.empty((self.n, self.m))  # values[feature, rank] undoes the ranking
        for feature, column in enumerate(X.T):
            distinct, self.ranks[feature] = np.unique(column, return_inverse=True)
            self.values[feature, : len(distinct)] = distinct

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
        position = np.arange(len(level.rows))
        on_left = position + 1 - level.spread_out(level.starts)
        roomy = (
            np.minimum(on_left, level.spread_out(level.sizes) - on_left) >= self.min_samples_leaf
        )
        tags = level.node << 2 * BITS | position
        best, best_gain = np.full((3, len(level.sizes)), -1), np.full(len(level.sizes), -1.0)

        step = max(1, BLOCK // len(position))
        for first in range(0, len(candidates), step):
            features = candidates[first : first + step]
            keys = self.columns.ranks.take(level.spread_out(features * self.columns.m) + level.rows)
            keys <<= BITS
            keys |= tags
            keys.sort(axis=1)
            order = keys & (2**BITS - 1)
            keys >>= BITS  # leaves (node, rank)

            can_cut = np.zeros(keys.shape, dtype=bool)  # just after this position
            can_cut[:, :-1] = (keys[:, :-1] != keys[:, 1:]) & roomy[:-1]
            cuts = np.flatnonzero(can_cut)
            node = keys.take(cuts) >> BITS
            gain = self._gains(level, order, cuts, node)

            top = np.full(len(level.sizes), -np.inf)
            np.maximum.at(top, node, gain)
            improved = top > best_gain * (1 + TIE)
            tied = np.flatnonzero(gain >= np.where(improved, top * (1 - TIE), np.inf)[node])
            earliest = np.full(len(level.sizes), keys.size)
            np.minimum.at(earliest, node[tied], cuts[tied])
            cut = earliest[improved]
            best_gain[improved] = top[improved]
            best[0, improved] = features[cut // len(position), improved]
            best[1:, improved] = keys.take([cut, cut + 1]) & (2**BITS - 1)
        return best

    def _gains(self, level: Level, order: Matrix, cuts: Vector, node: Vector) -> Vector:
        """How much each cut lowers its node's total impurity, in that node's own units."""

        def running(amounts: Vector) -> Vector:
            return amounts.take(order).cumsum(axis=1).take(cuts)

        whole = level.weight[node]
        left = running(level.weights) - (level.weight.cumsum() - level.weight)[node]
        right = whole - left
        if self.criterion == "entropy":
            gain = _x_log_x(whole) - _x_log_x(left) - _x_log_x(right)
            for errors, mean in zip(level.errors, level.mean):
                share = mean[node]
                count, count_left = np.rint(share * whole), np.rint(running(errors) + share * left)
                gain += _x_log_x(count_left) + _x_log_x(count - count_left) - _x_log_x(count)
            return gain.clip(min=0)
        # If the errors on the left add up to s, those on the right add up to -s, and giving each
        # side its own mean lowers the squared error by s²/left + s²/right.
        needed = level.errors[:1] if len(level.errors) == 2 else level.errors  # two classes mirror
        return sum(running(errors) ** 2 for errors in needed) * whole / (left * right)


def _x_log_x(x: Array) -> Array:
    """x log₂ x, which tends to 0 as x does."""
    return x * np.log2(np.maximum(x, 1e-300))
