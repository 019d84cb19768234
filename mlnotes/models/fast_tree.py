"""Lesson 17's `grow_tree`, made quick. The tests compare it with the plain functions in tree.py.

Two things make those slow, and each has a cure:

1. `best_split` counts both sides afresh for every threshold. Here a node's rows are sorted by the
   feature. One side of a threshold is then a slice of them, and a running total sums every slice.
2. `grow_tree` makes a Python call for every node. Here the tree grows a level at a time, and each
   numpy call works on all the nodes of the level.

One search serves both kinds of tree. A one-hot column whose mean is p has a variance of p(1 − p),
and over the classes these add up to 1 − Σp². So the Gini impurity is a squared error too.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy.special import entr

from mlnotes.arrays import Array, Matrix, Vector

Node: TypeAlias = dict[str, Any]  # a leaf has a "label"; a question has a "left" and a "right"

BLOCK = 2**15  # about how many values are sorted at a time, so that memory stays small
TIE = 1e-9  # two gains are tied if they differ by less than this share of the node's squared error


class Level:
    """Some nodes, with their rows end to end: `sizes[0]` rows of the first node, then the next's.

    With rows = [4, 0, 2, 1, 3] and sizes = [2, 3], one node has rows 4 and 0, and one the rest.
    Y is the whole tree's targets, with a column for each row of X: (1, m), or (classes, m).
    """

    def __init__(self, Y: Matrix, rows: Vector, sizes: Vector) -> None:
        self.Y, self.rows, self.sizes = Y, rows, sizes
        self.starts = sizes.cumsum() - sizes
        self.targets = Y.take(rows, axis=1)

        # Measured from a node's first target, equal targets have errors of exactly 0.
        first = self.targets.take(self.starts, axis=1)
        distances = self.targets - self.for_each_row(first)
        mean_distance = self.total(distances) / sizes
        self.means = first + mean_distance
        self.errors = distances - self.for_each_row(mean_distance)
        self.squared_error = self.total(np.sum(self.errors**2, axis=0))

    def for_each_row(self, of_each_node: Array) -> Array:
        """Each node's entry, repeated for each of its rows."""
        return of_each_node.repeat(self.sizes, axis=-1)

    def total(self, of_each_row: Array) -> Array:
        """Each node's sum over its rows."""
        return np.add.reduceat(of_each_row, self.starts, axis=-1)

    def only(self, keep: Vector) -> "Level":
        """The nodes for which `keep` is true."""
        if keep.all():
            return self
        return Level(self.Y, self.rows[self.for_each_row(keep)], self.sizes[keep])

    def children(self, X: Matrix, features: Vector, thresholds: Vector, splits: Vector) -> "Level":
        """The next level: the left side of each node that splits, then the right side of each."""
        goes_left = X[self.rows, self.for_each_row(features)] <= self.for_each_row(thresholds)
        sides = np.array([goes_left, ~goes_left]) & self.for_each_row(splits)
        rows = np.concatenate([self.rows[side] for side in sides])
        return Level(self.Y, rows, self.total(sides)[:, splits].ravel())


class Candidates:
    """The splits that the nodes of a level could make. `offered` has a column of features a node.

    A group is the values of one feature in one node. The groups lie end to end, each one sorted,
    and each value stands for a split: it goes right, and so does the rest of its group.
    """

    def __init__(self, X: Matrix, level: Level, offered: Matrix) -> None:
        values = X[level.rows, level.for_each_row(offered)]  # (features, rows)
        # numpy sorts whole numbers fastest in the smallest type that holds them.
        numbers = np.arange(offered.size, dtype=np.min_scalar_type(offered.size))
        groups = level.for_each_row(numbers.reshape(offered.shape))

        # A group's lowest value goes left whatever the threshold, so those rows are left out.
        # In a one-hot column or a count of words, that is nearly all of them.
        lowest = np.minimum.reduceat(values, level.starts, axis=1)
        order = np.flatnonzero(values > level.for_each_row(lowest))
        order = order[values.take(order).argsort()]
        order = order[groups.take(order).argsort(kind="stable")]  # a group's values stay in order
        group = groups.take(order).astype(int)

        nth_feature = group // len(level.sizes)
        self.feature, self.node = offered.take(group), group - nth_feature * len(level.sizes)
        self.row = order - nth_feature * len(level.rows)  # a place in level.rows
        # The threshold lies between a value and the one before it, or else the group's lowest.
        self.above, self.below = values.take(order), lowest.take(group)
        np.copyto(self.below[1:], self.above[:-1], where=group[1:] == group[:-1])
        self.end_of_group = np.bincount(group).cumsum()[group]
        self.m_right = self.end_of_group - np.arange(len(group))
        self.m_left = level.sizes[self.node] - self.m_right

    def total_on_right(self, of_each_row: Vector) -> Vector:
        """For each split, the sum over the rows that go right."""
        running = np.concatenate([[0], of_each_row[self.row].cumsum()])
        return running[self.end_of_group] - running[:-1]


def squared_error_removed(level: Level, splits: Candidates) -> Vector:
    """How much each split lowers its node's squared error.

    A node's errors add up to 0. So if those on the right add up to s, those on the left add up to
    −s, and giving each side its own mean removes s² / m_left + s² / m_right.
    """
    # The nodes share one running total. Scaling each to a squared error of 1 keeps a node with
    # huge errors from rounding away the errors of the next.
    errors = level.errors / level.for_each_row(np.sqrt(level.squared_error))
    s_squared = sum(splits.total_on_right(each) ** 2 for each in errors)
    share_removed = s_squared / splits.m_left + s_squared / splits.m_right
    return share_removed * level.squared_error[splits.node]


def entropy_removed(level: Level, splits: Candidates) -> Vector:
    """How much each split lowers its node's entropy, −Σ p log₂ p, times the node's rows."""
    m, m_left, m_right = level.sizes[splits.node], splits.m_left, splits.m_right
    removed = np.zeros(len(m))
    for in_class in level.targets:
        count, right = level.total(in_class)[splits.node], splits.total_on_right(in_class)
        after = m_left * entr((count - right) / m_left) + m_right * entr(right / m_right)
        removed += m * entr(count / m) - after  # entr(p) is −p ln p
    return removed / np.log(2)


class BestSplits:
    """The best split so far of each node in a level. Its gain is −∞ until there is one."""

    def __init__(self, level: Level) -> None:
        self.tie = TIE * level.squared_error
        self.feature = np.zeros(len(level.sizes), dtype=int)
        self.threshold = np.zeros(len(level.sizes))
        self.gain = np.full(len(level.sizes), -np.inf)

    def consider(self, splits: Candidates, node: Vector, gain: Vector) -> None:
        """Keep each node's split of highest gain. Of tied ones, the first to be seen wins."""
        highest = self.gain.copy()
        np.maximum.at(highest, node, gain)
        enough = highest - self.tie
        winners = np.flatnonzero(gain >= np.where(enough > self.gain, enough, np.inf)[node])
        improved, first = np.unique(node[winners], return_index=True)
        best = winners[first]

        below, above = splits.below[best], splits.above[best]
        halfway = below / 2 + above / 2  # between neighbouring floats, this may round up
        self.threshold[improved] = np.where(halfway < above, halfway, below)
        self.feature[improved], self.gain[improved] = splits.feature[best], gain[best]


@dataclass
class Grower:
    """The settings by which a tree grows. `DecisionTree` says what they mean."""

    criterion: str
    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    rng: np.random.Generator | None  # shuffles each node's features; None leaves them in order

    def grow(self, X: Matrix, y: Array) -> list[list[Node]]:
        """The tree's nodes, in a list for each level from the top. y is (m,), or one-hot."""
        X = np.asfortranarray(X)  # stored column by column, as the search reads it
        level = Level(np.atleast_2d(y.T).copy(), np.arange(len(X)), np.array([len(X)]))
        levels: list[list[Node]] = [[{}]]  # a node is an empty dictionary until its turn comes
        while True:
            best = self.best_splits(X, level, depth=len(levels) - 1)
            labels = level.means.T if y.ndim == 2 else level.means[0]
            found = (each.tolist() for each in (labels, best.feature, best.threshold, best.gain))
            left, right = [], []
            for node, label, feature, threshold, gain in zip(levels[-1], *found):
                if gain == -np.inf:
                    node["label"] = label
                else:
                    node.update(feature=feature, threshold=threshold, left={}, right={})
                    node["weighted_gain"] = gain
                    left.append(node["left"])
                    right.append(node["right"])
            if not left:
                return levels
            levels.append(left + right)
            level = level.children(X, best.feature, best.threshold, best.gain > -np.inf)

    def best_splits(self, X: Matrix, level: Level, depth: int) -> BestSplits:
        """The best split of each node that is allowed one."""
        best = BestSplits(level)
        if depth == self.max_depth:
            return best
        fewest_rows = max(self.min_samples_split, 2 * self.min_samples_leaf)
        waiting = (level.squared_error > 0) & (level.sizes >= fewest_rows)
        untried = np.arange(X.shape[1])[:, None].repeat(waiting.sum(), axis=1)  # a column a node
        if self.rng is not None:
            untried = self.rng.permuted(untried, axis=0)

        while untried.size:  # a node whose features allow no split at all is offered more
            offered, untried = untried[: self.max_features], untried[self.max_features :]
            searched, nodes = level.only(waiting), np.flatnonzero(waiting)
            step = 1 + BLOCK // len(searched.rows)
            for k in range(0, len(offered), step):
                splits = Candidates(X, searched, offered[k : k + step])
                best.consider(splits, nodes[splits.node], self.gains(searched, splits))
            waiting &= best.gain == -np.inf
            untried = untried[:, waiting[nodes]]
        return best

    def gains(self, level: Level, splits: Candidates) -> Vector:
        """Each split's gain times its node's rows, or −∞ if the split cannot be made."""
        removed = entropy_removed if self.criterion == "entropy" else squared_error_removed
        large_enough = np.minimum(splits.m_left, splits.m_right) >= self.min_samples_leaf
        possible = large_enough & (splits.below < splits.above)
        return np.where(possible, removed(level, splits), -np.inf)
