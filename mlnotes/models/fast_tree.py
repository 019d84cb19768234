"""Lesson 17's `grow_tree` and `predict_with_tree`, made quick. The tests compare the two ways.

Three things make the lesson's functions slow, and each has a cure:

1. `best_split` counts both sides afresh for every threshold. Here a node's rows are sorted by the
   feature, so that one running total gives the left side of every threshold.
2. It sorts the same floats again in every node. Here each column is sorted once. From then on a
   value is known by its place in that order, and whole numbers sort much faster.
3. There is a Python step for every node. Here each numpy call works on a whole level of the tree,
   or of several trees of a forest.

A column with few different values, such as a one-hot column or a count of words, need not be sorted
at all: it is quicker to tally the rows that have each value.

One search serves both kinds of tree. A one-hot column whose mean is p has a variance of p(1 − p),
and over the classes these add up to 1 − Σp². So the Gini impurity is a squared error too.

Start with `Grower.grow_together`, near the end.
"""

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy.special import xlogy

from mlnotes.arrays import Array, Matrix, Vector
from mlnotes.models.progress import progress

LEAF = -1  # what a leaf has in place of a feature
BLOCK = 2**16  # about how many values are searched at a time, so that memory stays small
ROWS_A_BIN = 2  # a tally beats a sort if nodes have this many rows for each value of a feature
TIE = 1e-9  # two splits are tied if their gains differ by less than this


@dataclass(repr=False, eq=False)
class FastTree:
    """A tree whose nodes are numbered from 0, level by level. The arrays go by these numbers."""

    children: Matrix  # (nodes, 2): the numbers of its left child and its right child
    depth: Vector
    feature: Vector
    threshold: Vector
    weighted_gain: Vector  # the gain of its question times its number of rows
    label: Array  # the mean of its rows' targets

    def leaves(self, X: Matrix) -> Vector:
        """The number of the leaf that each row of X reaches. The rows go down together."""
        reached, rows = np.zeros(len(X), dtype=int), np.arange(len(X))
        for _ in range(self.depth[-1]):
            rows = rows[self.feature[reached[rows]] != LEAF]
            node = reached[rows]
            goes_right = X[rows, self.feature[node]] > self.threshold[node]
            reached[rows] = self.children.take(2 * node + goes_right)
        return reached

    def predict(self, X: Matrix) -> Array:
        """The label of the leaf that each row of X reaches."""
        return self.label.take(self.leaves(X), axis=0)

    def count_leaves(self) -> int:
        return int(np.sum(self.feature == LEAF))

    def gain_by_feature(self, n: int) -> Vector:
        """For each of the n features, the sum of the weighted gains of the questions about it."""
        asks = self.feature != LEAF
        return np.bincount(self.feature[asks], self.weighted_gain[asks], minlength=n)

    def as_dictionaries(self) -> dict[str, Any]:
        """The same tree in the form that `grow_tree` gives."""
        nodes: list[dict[str, Any]] = [{} for _ in self.feature]
        for i, node in enumerate(nodes):
            if self.feature[i] == LEAF:
                node["label"] = self.label[i].tolist()
            else:
                node["feature"], node["threshold"] = int(self.feature[i]), float(self.threshold[i])
                node["left"], node["right"] = (nodes[child] for child in self.children[i])
        return nodes[0]


class Groups:
    """Groups that lie end to end in one array. With sizes [2, 3], the second starts at entry 2."""

    def __init__(self, sizes: Vector) -> None:
        self.sizes, self.starts = sizes, sizes.cumsum() - sizes

    def repeat(self, of_each_group: Array) -> Array:
        """Each group's value, once for each of its entries: [7, 9] becomes [7, 7, 9, 9, 9]."""
        return of_each_group.repeat(self.sizes, axis=-1)

    def total(self, of_each_entry: Array) -> Array:
        """Each group's sum: [1, 2, 3, 4, 5] becomes [3, 12]."""
        return np.add.reduceat(of_each_entry, self.starts, axis=-1)

    def owners(self) -> Vector:
        """The number of each entry's group: [0, 0, 1, 1, 1]."""
        return self.repeat(np.arange(len(self.sizes)))


class Nodes(Groups):
    """The nodes with these `numbers` in a level. Each is a group of `rows`.

    Trees that grow together number the m rows apart: in tree t, row i of X is row t * m + i.
    """

    def __init__(self, numbers: Vector, rows: Vector, sizes: Vector, m: int) -> None:
        super().__init__(sizes)
        self.numbers, self.rows, self.m = numbers, rows, m
        self.rows_of_X = rows - self.repeat(rows[self.starts] // m * m)

    def only(self, wanted: Vector) -> "Nodes":
        if wanted.all():
            return self
        rows = self.rows[self.repeat(wanted)]
        return Nodes(self.numbers[wanted], rows, self.sizes[wanted], self.m)

    def varies(self, X: Matrix) -> Matrix:
        """For each feature and each node, whether the node's rows differ in that feature."""
        first = self.repeat(self.rows_of_X[self.starts])
        return np.logical_or.reduceat(X[self.rows_of_X] != X[first], self.starts).T


class Level(Nodes):
    """All the nodes at one depth: how mixed each is, and the best split found for it so far.

    Y has the targets, with a column for each row number: one target, or a 0 or 1 for each class.
    """

    def __init__(self, Y: Matrix, rows: Vector, sizes: Vector, m: int) -> None:
        super().__init__(np.arange(len(sizes)), rows, sizes, m)
        # Measured from a node's first target, equal targets have errors of exactly 0.
        targets = Y.take(rows, axis=1)
        first = targets.take(self.starts, axis=1)
        distances = targets - self.repeat(first)
        mean_distance = self.total(distances) / sizes
        errors = distances - self.repeat(mean_distance)
        self.Y, self.means = Y, first + mean_distance
        self.squared_error = self.total((errors**2).sum(axis=0))

        # The nodes will share one running total. Scaling each to a squared error of 1 keeps a node
        # with huge errors from rounding away the errors of the next.
        self.mixed = self.squared_error > 0
        errors /= self.repeat(np.where(self.mixed, np.sqrt(self.squared_error), 1))
        self.errors = np.empty_like(Y)  # laid out like Y, so that a row's number finds its error
        for by_number, in_level_order in zip(self.errors, errors):
            by_number[rows] = in_level_order

        self.feature = np.full(len(sizes), LEAF)
        self.threshold, self.gain = np.zeros(len(sizes)), np.full(len(sizes), -1.0)

    def keep_best(self, splits: "Splits", gain: Matrix) -> None:
        """Give each node the best of its splits, if that beats the one that it has."""
        numbers, groups, width = splits.nodes.numbers, splits.groups, gain.shape[1]
        highest = np.maximum.reduceat(gain.max(axis=0), groups.starts)
        improved = highest > self.gain[numbers] + TIE
        winners = np.flatnonzero(gain >= groups.repeat(np.where(improved, highest - TIE, np.inf)))
        first_winner = np.full(len(highest), gain.size)
        np.minimum.at(first_winner, groups.owners()[winners % width], winners)

        best, node = first_winner[improved], numbers[improved]
        below, above = splits.values.take(best), splits.values.take(best + 1)
        halfway = below / 2 + above / 2  # between neighbouring floats, this may round up
        self.threshold[node] = np.where(halfway < above, halfway, below)
        self.feature[node] = splits.features[best // width, improved]
        self.gain[node] = gain.take(best)

    def children(self, X: Matrix) -> "Level":
        """The next level: the left side of each node that splits, then the right side of each."""
        asks = self.feature != LEAF
        goes_left = X[self.rows_of_X, self.repeat(self.feature)] <= self.repeat(self.threshold)
        sides = np.array([goes_left, ~goes_left]) & self.repeat(asks)
        rows = np.concatenate([self.rows.compress(side) for side in sides])
        return Level(self.Y, rows, self.total(sides)[:, asks].ravel(), self.m)


class Columns:
    """What sorting tells us about the columns of X. A table here has a row for each feature."""

    def __init__(self, X: Matrix) -> None:
        order = X.T.argsort(axis=1)
        values = np.take_along_axis(X.T, order, axis=1)

        # A place is an index into all the sorted columns, laid end to end. X[i, j] has place[j, i].
        self.row_at, self.value_at = order.ravel(), values.ravel()
        self.place = np.empty(order.shape, dtype=int)
        np.put_along_axis(self.place, order, np.arange(X.size).reshape(order.shape), axis=1)

        # A value's rank is how many different values of its column are below it.
        is_new = np.ones(order.shape, dtype=bool)
        is_new[:, 1:] = values[:, 1:] > values[:, :-1]
        ranks = is_new.cumsum(axis=1) - 1
        self.rank, self.median_rank = ranks.take(self.place), ranks[:, len(X) // 2].copy()
        self.off_median = self.rank != self.median_rank[:, None]

        # The different values of each column, in order, as a group for each column.
        self.different_values, self.different = values[is_new], Groups(ranks[:, -1] + 1)


class SortedSplits:
    """The splits that some nodes could make. `features` has a column of features for each node.

    `values` has a row for each row of `features`. In that row each node has one of the `groups`,
    which holds its values in rising order. Each value stands for the split just after it, which
    sends `m_left` rows left.
    """

    def __init__(self, columns: Columns, nodes: Nodes, features: Matrix) -> None:
        places = columns.place.take(nodes.repeat(features * nodes.m) + nodes.rows_of_X)
        # Lifting each node's places above those of the node before lets one sort serve them all.
        lift = nodes.owners() * columns.place.size
        places += lift
        places.sort(axis=1)
        places -= lift
        self.nodes, self.groups, self.features = nodes, nodes, features
        self.rows, self.values = columns.row_at.take(places), columns.value_at.take(places)
        self.rows += nodes.rows - nodes.rows_of_X  # as each node's tree numbers them
        self.m_left = np.arange(1, len(nodes.rows) + 1) - nodes.repeat(nodes.starts)

    def total_on_left(self, of_each_row: Vector) -> Matrix:
        """For each split, the sum over the rows that go left."""
        running = of_each_row.take(self.rows).cumsum(axis=1)
        up_to_node_end = running[0, self.nodes.starts[1:] - 1]  # the same for every feature
        running -= self.nodes.repeat(np.append(0, up_to_node_end))
        return running


class TalliedSplits:
    """The same as `SortedSplits`, but a group has a bin for each rank, in place of each row.

    Rows that have their column's median are never visited: their bin gets what the others leave of
    the node's total. In a column that is mostly one value, that skips nearly every row.
    """

    def __init__(self, columns: Columns, nodes: Nodes, features: Matrix) -> None:
        bins = columns.different.sizes[features].max()
        self.nodes, self.features, self.shape = nodes, features, (*features.shape, bins)
        self.groups = Groups(np.full(len(nodes.sizes), bins))
        cells = nodes.repeat(features * nodes.m) + nodes.rows_of_X  # in the tables of `columns`
        visited = np.flatnonzero(columns.off_median.take(cells))
        line, entry = np.divmod(visited, len(nodes.rows))
        first_bin = np.arange(features.size).reshape(features.shape) * bins
        self.rows = nodes.rows[entry]
        self.bin = first_bin[line, nodes.owners()[entry]] + columns.rank.take(cells.take(visited))
        self.median_bin = first_bin + columns.median_rank[features]

        # An empty bin takes the value of the next full one, so that it stands for no split.
        counts = self.tally(np.ones(nodes.rows.max() + 1))
        index = columns.different.starts[features][:, :, None] + np.arange(bins)
        values = np.where(counts > 0, columns.different_values.take(index, mode="clip"), np.inf)
        values = np.minimum.accumulate(values[:, :, ::-1], axis=2)[:, :, ::-1]
        self.values = values.reshape(len(features), -1)
        self.m_left = counts.cumsum(axis=2).reshape(self.values.shape).astype(int)

    def tally(self, of_each_row: Vector) -> Array:
        """The sum over the rows in each bin: (features, nodes, bins)."""
        sums = np.bincount(self.bin, of_each_row[self.rows], math.prod(self.shape))
        sums = sums.astype(float).reshape(self.shape)  # bincount gives integers if it has no rows
        sums.put(self.median_bin, self.nodes.total(of_each_row[self.nodes.rows]) - sums.sum(axis=2))
        return sums

    def total_on_left(self, of_each_row: Vector) -> Matrix:
        """For each split, the sum over the rows that go left."""
        return self.tally(of_each_row).cumsum(axis=2).reshape(self.values.shape)


Splits: TypeAlias = SortedSplits | TalliedSplits


def squared_error_removed(level: Level, splits: Splits, m_right: Array) -> Matrix:
    """The share of its node's squared error that each split removes.

    A node's errors add up to 0. So if those on the left add up to s, those on the right add up to
    −s, and giving each side its own mean removes s² / m_left + s² / m_right.
    """
    if len(level.errors) == 2:  # with two classes, one's errors are minus the other's
        s_squared = 2 * splits.total_on_left(level.errors[0]) ** 2
    else:
        s_squared = np.zeros(splits.values.shape)
        for errors in level.errors:
            s_squared += splits.total_on_left(errors) ** 2
    return s_squared * (1 / np.maximum(splits.m_left, 1) + 1 / np.maximum(m_right, 1))


def entropy_removed(level: Level, splits: Splits, m_right: Array) -> Matrix:
    """How much each split lowers its node's entropy, −Σ p log₂ p.

    With f(c) = c log₂ c, the entropy of m rows is (f(m) − Σ f(the rows in each class)) / m.
    """
    nodes, m = splits.nodes, splits.m_left + m_right
    c = np.arange(nodes.sizes.max() + 1)
    f = xlogy(c, c) / np.log(2)  # a table, since looking up is quicker than a logarithm
    removed = f[m] - f[splits.m_left] - f[m_right]
    for in_class in level.Y:
        both = splits.groups.repeat(nodes.total(in_class[nodes.rows]).astype(int))
        left = splits.total_on_left(in_class).astype(int)
        removed = removed + (f.take(left) + f.take(both - left) - f.take(both))
    return removed / m


@dataclass
class Grower:
    """Grows any number of trees on rows of X. `TreeModel` says what the settings mean."""

    X: Matrix
    criterion: str
    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    rng: np.random.Generator | None  # shuffles each node's features; None leaves them in order

    def __post_init__(self) -> None:
        self.columns = Columns(self.X)

    def grow(self, targets: Array, rows: Vector) -> FastTree:
        """The tree for X[rows] and targets[rows]. The targets are (m,), or one-hot (m, classes)."""
        return self.grow_together(targets, [rows])[0]

    def grow_each(self, targets: Array, samples: list[Vector]) -> list[FastTree]:
        """The tree that `grow` gives for each sample of rows. Small trees grow several at once."""
        m, n = self.X.shape
        # Leave room in a block for four features, and in memory for each node's list of all n.
        together = 1 + min(BLOCK // 4, 2**23 // n) // m
        trees: list[FastTree] = []
        for t in progress(len(samples), "Growing trees"):
            if t == len(trees):
                trees += self.grow_together(targets, samples[t : t + together])
        return trees

    def grow_together(self, targets: Array, samples: list[Vector]) -> list[FastTree]:
        """A tree for each sample of rows. Their roots are the nodes of the first level."""
        m, sizes = len(self.X), np.array([len(rows) for rows in samples])
        Y = np.tile(np.array(targets.T, dtype=float, order="C", ndmin=2), len(samples))
        rows = np.concatenate([t * m + rows for t, rows in enumerate(samples)])
        level, numbered = Level(Y, rows, sizes, m), 0
        levels: list[tuple[Array, ...]] = []  # each has its nodes' trees, then `FastTree`'s arrays
        while True:
            if len(levels) != self.max_depth:
                self.find_splits(level)
            asks = level.feature != LEAF
            numbered += len(asks)
            left = numbered + asks.cumsum() - 1  # as `Level.children` orders them
            children = np.array([left, left + asks.sum()]).T * asks[:, None]  # a leaf has zeros
            weight = level.sizes if self.criterion == "entropy" else level.squared_error
            gain = weight * np.maximum(level.gain, 0)
            label = level.means.T if targets.ndim == 2 else level.means[0]
            tree, depth = level.rows[level.starts] // m, np.full(len(asks), len(levels))
            levels.append((tree, children, depth, level.feature, level.threshold, gain, label))
            if not asks.any():
                return separate_trees(*map(np.concatenate, zip(*levels)))
            level = level.children(self.X)

    def find_splits(self, level: Level) -> None:
        """Give each node of the level its best split, if it is allowed one."""
        fewest_rows = max(self.min_samples_split, 2 * self.min_samples_leaf)
        waiting = level.mixed & (level.sizes >= fewest_rows)
        untried = np.arange(self.X.shape[1])[:, None].repeat(waiting.sum(), axis=1)  # a column each
        if self.rng is not None:
            untried = self.rng.permuted(untried, axis=0)

        while untried.size:  # a node whose features allow no split at all is offered more
            offered, untried = untried[: self.max_features], untried[self.max_features :]
            nodes = level.only(waiting)
            step = 1 + BLOCK // len(nodes.rows)
            for k in range(0, len(offered), step):
                self.search(level, nodes, offered[k : k + step])
            again = waiting & (level.feature == LEAF)
            if not (len(untried) and again.any()):
                break
            untried, waiting = untried[:, again[waiting]], again
            varies = np.take_along_axis(level.only(waiting).varies(self.X), untried, axis=0)

            # Each node skips the offers in which no feature varies, and gives up if that is all.
            skipped = varies.argmax(axis=0) // self.max_features * self.max_features
            ahead = np.minimum(np.arange(len(untried))[:, None] + skipped, len(untried) - 1)
            untried = np.take_along_axis(untried, ahead, axis=0)[:, varies.any(axis=0)]
            waiting[waiting] = varies.any(axis=0)

    def search(self, level: Level, nodes: Nodes, features: Matrix) -> None:
        """Try each node's column of features: by a tally if it needs few bins, or else a sort."""
        bins = self.columns.different.sizes[features].max(axis=0)
        few = bins * ROWS_A_BIN <= nodes.sizes.mean()
        if few.any():
            tallied = TalliedSplits(self.columns, nodes.only(few), features[:, few])
            level.keep_best(tallied, self.gains(level, tallied))
        if not few.all():
            in_order = SortedSplits(self.columns, nodes.only(~few), features[:, ~few])
            level.keep_best(in_order, self.gains(level, in_order))

    def gains(self, level: Level, splits: Splits) -> Matrix:
        """Each split's gain, or −1 if the split cannot be made."""
        m_right = splits.groups.repeat(splits.nodes.sizes) - splits.m_left
        removed = entropy_removed if self.criterion == "entropy" else squared_error_removed
        possible = np.zeros(splits.values.shape, dtype=bool)
        possible[:, :-1] = splits.values[:, :-1] < splits.values[:, 1:]
        possible &= np.minimum(splits.m_left, m_right) >= self.min_samples_leaf
        return np.where(possible, removed(level, splits, m_right), -1)


def separate_trees(tree: Vector, children: Matrix, *other_arrays: Array) -> list[FastTree]:
    """The trees that grew together, each numbered from 0. `tree` says whose each node is."""
    trees, new_number = [], np.zeros(len(tree), dtype=int)
    for t in range(tree.max() + 1):
        nodes = np.flatnonzero(tree == t)
        new_number[nodes] = np.arange(len(nodes))
        trees.append(FastTree(new_number[children[nodes]], *(each[nodes] for each in other_arrays)))
    return trees
