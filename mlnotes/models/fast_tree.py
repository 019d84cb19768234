"""Lesson 17's `grow_tree`, made quick. The tests compare it with the plain functions in tree.py.

Two things make those slow, and each has a cure:

1. `best_split` counts both sides afresh for every threshold. Here a node's rows are sorted by the
   feature. One side of a threshold is then a slice of them, and a running total sums every slice.
2. `grow_tree` makes a Python call for every node. Here the tree grows a level at a time, and each
   numpy call works on all the nodes of the level.

One search serves both kinds of tree. A one-hot column whose mean is p has a variance of p(1 − p),
and over the classes these add up to 1 − Σp². So the Gini impurity is a squared error too.

Start with `Grower.grow`, near the end. The classes before it are its steps, in order.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy.special import entr

from mlnotes.arrays import Array, Matrix, Vector

Node: TypeAlias = dict[str, Any]  # a leaf has a "label"; a question has a "left" and a "right"

BLOCK = 2**16  # about how many values are sorted at a time, so that memory stays small
TIE = 1e-9  # two gains are tied if they differ by less than this share of the node's squared error


class Groups:
    """Groups that lie end to end in one array. With sizes [2, 3], the second starts at entry 2."""

    def __init__(self, sizes: Vector) -> None:
        self.sizes, self.ends = sizes, sizes.cumsum()
        self.starts = self.ends - sizes

    def repeat(self, of_each_group: Array) -> Array:
        """Each group's value, once for each of its entries: [7, 9] becomes [7, 7, 9, 9, 9]."""
        return of_each_group.repeat(self.sizes, axis=-1)

    def total(self, of_each_entry: Array) -> Array:
        """Each group's sum: [1, 2, 3, 4, 5] becomes [3, 12]."""
        return np.add.reduceat(of_each_entry, self.starts, axis=-1)


class Level(Groups):
    """The nodes at one depth. Each is a group of `rows`, which are row numbers of X.

    Y has the targets, with a column for each row of X. It is (1, m), or one-hot (classes, m).
    """

    def __init__(self, Y: Matrix, rows: Vector, sizes: Vector) -> None:
        super().__init__(sizes)
        self.Y, self.rows, self.targets = Y, rows, Y.take(rows, axis=1)

        # Measured from a node's first target, equal targets have errors of exactly 0.
        first = self.targets.take(self.starts, axis=1)
        distances = self.targets - self.repeat(first)
        mean_distance = self.total(distances) / sizes
        self.means = first + mean_distance
        errors = distances - self.repeat(mean_distance)
        self.squared_error = self.total(np.sum(errors**2, axis=0))

        # The nodes will share one running total. Scaling each to a squared error of 1 keeps a node
        # with huge errors from rounding away the errors of the next.
        self.mixed = self.squared_error > 0
        self.errors = errors / self.repeat(np.where(self.mixed, np.sqrt(self.squared_error), 1))

    def children(self, X: Matrix, best: "BestSplits") -> "Level":
        """The next level: the left side of each node that splits, then the right side of each."""
        goes_left = X[self.rows, self.repeat(best.feature)] <= self.repeat(best.threshold)
        sides = np.array([goes_left, ~goes_left]) & self.repeat(best.found)
        rows = np.concatenate([self.rows[side] for side in sides])
        return Level(self.Y, rows, self.total(sides)[:, best.found].ravel())


class Candidates(Groups):
    """The splits that a level's `waiting` nodes could make, each on its column of `offered`.

    A group is the sorted values of one feature in one node. Each value stands for a split: it goes
    right, and so does the rest of its group. Each attribute set here has an entry a split.
    """

    def __init__(self, X: Matrix, level: Level, waiting: Vector, offered: Matrix) -> None:
        nodes, places = Groups(level.sizes[waiting]), np.flatnonzero(level.repeat(waiting))
        values = X[level.rows[places], nodes.repeat(offered)]  # (features, rows)

        # A group's lowest value goes left whatever the threshold, so those rows are left out.
        # In a one-hot column or a count of words, that is nearly all of them.
        lowest = np.minimum.reduceat(values, nodes.starts, axis=1)
        kept = np.flatnonzero(values > nodes.repeat(lowest))

        # Sort by value, then by group: a stable sort leaves each group's values in order.
        # numpy sorts whole numbers fastest in the smallest type that holds them.
        numbers = np.arange(offered.size, dtype=np.min_scalar_type(offered.size))
        by_value = kept[values.take(kept).argsort()]
        group = nodes.repeat(numbers.reshape(offered.shape)).take(by_value)
        order = by_value[group.argsort(kind="stable")]

        sizes = np.bincount(group, minlength=offered.size).reshape(offered.shape)
        i, j = sizes.nonzero()  # the groups that have any split: feature i of waiting node j
        super().__init__(sizes[i, j])
        self.feature = self.repeat(offered[i, j])
        self.node = self.repeat(np.flatnonzero(waiting)[j])
        self.place = places[order - self.repeat(i * len(places))]  # in level.rows
        self.m_right = self.repeat(self.ends) - np.arange(len(order))
        self.m_left = self.repeat(nodes.sizes[j]) - self.m_right

        # The threshold lies between a value and the one before it, or else the group's lowest.
        self.above = values.take(order)
        self.below = np.roll(self.above, 1)
        self.below[self.starts] = lowest[i, j]

    def total_on_right(self, of_each_row: Vector) -> Vector:
        """For each split, the sum over the rows that go right."""
        running = np.zeros(len(self.place) + 1)
        of_each_row[self.place].cumsum(out=running[1:])
        return self.repeat(running[self.ends]) - running[:-1]


def squared_error_removed(level: Level, splits: Candidates) -> Vector:
    """How much each split lowers its node's squared error.

    A node's errors add up to 0. So if those on the right add up to s, those on the left add up to
    −s, and giving each side its own mean removes s² / m_left + s² / m_right.
    """
    s_squared = sum(splits.total_on_right(errors) ** 2 for errors in level.errors)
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
    """The best split so far of each node in a level. `found` says which nodes have one."""

    def __init__(self, level: Level) -> None:
        self.tie = TIE * level.squared_error
        self.found = np.zeros(len(level.sizes), dtype=bool)
        self.feature = np.zeros(len(level.sizes), dtype=int)
        self.threshold = np.zeros(len(level.sizes))
        self.gain = np.full(len(level.sizes), -np.inf)

    def consider(self, splits: Candidates, gain: Vector) -> None:
        """Keep each node's split of highest gain. Of tied ones, the first to be seen wins."""
        highest, node = self.gain.copy(), splits.node
        np.maximum.at(highest, node, gain)
        enough = highest - self.tie  # a gain this high is tied for first place
        enough[self.gain >= enough] = np.inf  # these nodes keep the split that they have
        winners = np.flatnonzero(gain >= enough[node])
        improved, first = np.unique(node[winners], return_index=True)  # each node's first winner
        best = winners[first]

        below, above = splits.below[best], splits.above[best]
        halfway = below / 2 + above / 2  # between neighbouring floats, this may round up
        self.threshold[improved] = np.where(halfway < above, halfway, below)
        self.feature[improved], self.gain[improved] = splits.feature[best], gain[best]
        self.found[improved] = True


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
        """The tree's nodes, in a list for each level, the deepest first. y is (m,), or one-hot."""
        X = np.asfortranarray(X)  # stored column by column, as the search reads it
        level = Level(np.atleast_2d(y.T).copy(), np.arange(len(X)), np.array([len(X)]))
        searched: list[tuple[BestSplits, Array]] = []
        while True:
            best = self.best_splits(X, level, depth=len(searched))
            labels = level.means.T if y.ndim == 2 else level.means[0]
            searched.append((best, labels[~best.found]))
            if not best.found.any():
                return as_dictionaries(searched)
            level = level.children(X, best)

    def best_splits(self, X: Matrix, level: Level, depth: int) -> BestSplits:
        """The best split of each node that is allowed one."""
        best = BestSplits(level)
        if depth == self.max_depth:
            return best
        fewest_rows = max(self.min_samples_split, 2 * self.min_samples_leaf)
        waiting = level.mixed & (level.sizes >= fewest_rows)
        untried = np.arange(X.shape[1])[:, None].repeat(waiting.sum(), axis=1)  # a column a node
        if self.rng is not None:
            untried = self.rng.permuted(untried, axis=0)

        while untried.size:  # a node whose features allow no split at all is offered more
            offered, untried = untried[: self.max_features], untried[self.max_features :]
            step = 1 + BLOCK // level.sizes[waiting].sum()
            for k in range(0, len(offered), step):
                splits = Candidates(X, level, waiting, offered[k : k + step])
                best.consider(splits, self.gains(level, splits))
            untried, waiting = untried[:, ~best.found[waiting]], waiting & ~best.found
        return best

    def gains(self, level: Level, splits: Candidates) -> Vector:
        """Each split's gain times its node's rows, or −∞ if the split cannot be made."""
        removed = entropy_removed if self.criterion == "entropy" else squared_error_removed
        large_enough = np.minimum(splits.m_left, splits.m_right) >= self.min_samples_leaf
        possible = large_enough & (splits.below < splits.above)
        return np.where(possible, removed(level, splits), -np.inf)


def as_dictionaries(searched: list[tuple[BestSplits, Array]]) -> list[list[Node]]:
    """Each level's splits and leaf labels as the lesson's nodes, built from the bottom up."""
    levels = []
    below: list[Node] = []
    for best, labels in reversed(searched):
        splits = (each[best.found].tolist() for each in (best.feature, best.threshold, best.gain))
        lefts, rights = below[: len(below) // 2], below[len(below) // 2 :]
        questions = (
            {"feature": j, "threshold": t, "left": left, "right": right, "weighted_gain": gain}
            for j, t, gain, left, right in zip(*splits, lefts, rights)
        )
        leaves = ({"label": label} for label in labels.tolist())
        below = [next(questions if found else leaves) for found in best.found.tolist()]
        levels.append(below)
    return levels
