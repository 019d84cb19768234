"""Growing trees a level at a time: the one grower behind trees, forests and boosting."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlnotes.arrays import Matrix, Vector
from mlnotes.models.tree_nodes import LEAF, Tree
from mlnotes.models.tree_splits import BLOCK, Level, Splitter


class Sample(NamedTuple):
    """What one tree learns from."""

    rows: Vector  # which rows of X, each once
    weights: Vector  # how many times each counts
    targets: Matrix  # one column for each of those rows: see Level


@dataclass(frozen=True)
class Grower:
    """The rules by which trees grow."""

    splitter: Splitter
    max_depth: float
    min_samples_split: int
    max_features: int
    rng: np.random.Generator | None  # shuffles each node's features; None keeps them in order

    def grow(self, samples: Iterable[Sample]) -> Iterator[Tree]:
        """A tree for each sample. Small trees grow side by side, as one tree with many roots."""
        columns = self.splitter.columns
        room = min(BLOCK, 128 * BLOCK // columns.n)  # every node holds a list of all features
        batch: list[Sample] = []
        for sample in samples:
            if batch and (len(batch) + 1) * len(sample.rows) > room:
                yield from self._grow_together(batch)
                batch = []
            batch.append(sample)
        yield from self._grow_together(batch)

    def _grow_together(self, samples: list[Sample]) -> Iterator[Tree]:
        columns = self.splitter.columns
        rows, weights, targets = (np.concatenate(part, axis=-1) for part in zip(*samples))
        level = Level(rows, weights, targets, np.array([len(sample.rows) for sample in samples]))
        owner = np.arange(len(samples))  # the tree that each node of the level belongs to
        levels: list[tuple[Vector, ...]] = []
        numbered = 0
        while True:
            count, depth = len(owner), len(levels)
            feature, below, above = self._splits(level, depth)
            splits = np.flatnonzero(feature != LEAF)
            threshold, children = np.full(count, np.nan), np.full((count, 2), LEAF)
            numbered += count
            nodes = (feature, threshold, children, level.mean.T, level.weight.astype(int))
            impurity = level.impurity(self.splitter.criterion)
            levels.append((owner, *nodes, impurity, np.full(count, depth)))
            if not len(splits):
                return _separated(*map(np.concatenate, zip(*levels)))

            # The next level is all the left children, followed by all the right ones.
            threshold[splits] = columns.midpoints(feature[splits], below[splits], above[splits])
            children[splits] = numbered + np.arange(2 * len(splits)).reshape(2, -1).T
            rank = columns.ranks.take(level.spread_out(feature * columns.m) + level.rows)
            goes_left = rank <= level.spread_out(below)
            sides = np.array([goes_left, ~goes_left]) & level.spread_out(feature != LEAF)
            level = level.regrouped(sides.nonzero()[1], level.total(sides)[:, splits].ravel())
            owner = np.concatenate([owner[splits]] * 2)

    def _splits(self, level: Level, depth: int) -> Matrix:
        """As `Splitter.best`, with -1 for the nodes that are to stay leaves."""
        best = np.full((3, len(level.sizes)), LEAF)
        smallest = max(self.min_samples_split, 2 * self.splitter.min_samples_leaf)
        searching = ~level.pure & (level.sizes >= smallest) & (depth < self.max_depth)
        features = np.arange(self.splitter.columns.n)[:, None].repeat(searching.sum(), axis=1)
        if self.rng is not None:
            features = self.rng.permuted(features, axis=0)
        # A node whose candidates allow no cut draws some more, until it has tried them all.
        while features.size:
            found = self.splitter.best(level.only(searching), features[: self.max_features])
            best[:, searching] = found
            searching &= best[0] == LEAF
            features = features[self.max_features :, found[0] == LEAF]
        return best


def _separated(
    owner: Vector, feature: Vector, threshold: Vector, children: Matrix, *rest: Vector
) -> Iterator[Tree]:
    """The trees that grew together, each with its own nodes numbered from 0."""
    number = np.full(len(owner) + 1, LEAF)  # the spare last entry maps LEAF to itself
    for mine in np.split(owner.argsort(kind="stable"), np.bincount(owner).cumsum()[:-1]):
        number[mine] = np.arange(len(mine))
        yield Tree(
            feature[mine], threshold[mine], number[children[mine]], *(part[mine] for part in rest)
        )
