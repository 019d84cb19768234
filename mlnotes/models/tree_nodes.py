"""A grown tree: its nodes lie in flat arrays, so that many rows can go down it at once."""

from dataclasses import dataclass

import numpy as np

from mlnotes.arrays import Matrix, Vector

LEAF = -1  # what a leaf has in place of a feature and of children


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """One entry for each node in every array. Node 0 is the root.

    A row goes to the left child if `row[feature] <= threshold`, and otherwise to the right.
    """

    feature: Vector
    threshold: Vector
    children: Matrix  # (nodes, 2): left, right
    value: Matrix  # (nodes, 1): the mean target; or (nodes, classes): the share of each class
    n_samples: Vector  # the training rows that came here, counting a bootstrap's repeats
    impurity: Vector
    depth: Vector

    def apply(self, X: Matrix) -> Vector:
        """The leaf that each row of X lands in. All rows take each step down together."""
        at = np.zeros(len(X), dtype=np.intp)
        moving = np.flatnonzero(self.feature[at] != LEAF)
        while len(moving):
            node = at[moving]
            goes_right = X[moving, self.feature[node]] > self.threshold[node]
            at[moving] = child = self.children.take(2 * node + goes_right)
            moving = moving[self.feature[child] != LEAF]
        return at

    def predict(self, X: Matrix) -> Matrix:
        """The value of the leaf that each row of X lands in."""
        return self.value.take(self.apply(X), axis=0)

    def gains(self, n_features: int) -> Vector:
        """How much impurity the splits on each feature removed, summed over the training rows."""
        total, splits = self.impurity * self.n_samples, self.feature != LEAF
        removed = total[splits] - total[self.children[splits]].sum(axis=1)
        return np.bincount(self.feature[splits], removed.clip(min=0), n_features)

    def __repr__(self) -> str:
        return f"<Tree of {len(self.feature)} nodes, depth {self.depth.max()}>"


def importances(trees: list[Tree], n_features: int, equally: bool = False) -> Vector:
    """Each feature's share of the impurity removed; `equally` gives every tree the same say."""
    gains = [tree.gains(n_features) for tree in trees]
    return _shares(np.sum([_shares(gain) for gain in gains] if equally else gains, axis=0))


def _shares(amounts: Vector) -> Vector:
    return amounts / (amounts.sum() or 1)
