"""A grown tree: flat arrays to predict with, and linked nodes to read or draw."""

from collections.abc import Iterator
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

    @property
    def root(self) -> "Node":
        """The first question, from which `left` and `right` lead to all the others."""
        return Node(self, 0)

    def walk(self) -> Iterator["Node"]:
        """Every node, in reading order: a node, all to its left, then all to its right."""
        waiting = [self.root]
        while waiting:
            node = waiting.pop()
            yield node
            if not node.is_leaf:
                waiting += [node.right, node.left]

    def __repr__(self) -> str:
        return f"<Tree of {len(self.feature)} nodes, depth {self.depth.max()}>"


class Node:
    """One node of a tree, with that tree's entries for it as plain attributes."""

    def __init__(self, tree: Tree, index: int) -> None:
        self.tree, self.index = tree, index
        self.feature = int(tree.feature[index])
        self.threshold = float(tree.threshold[index])
        self.value = tree.value[index]
        self.n_samples = int(tree.n_samples[index])
        self.impurity = float(tree.impurity[index])
        self.depth = int(tree.depth[index])
        self.is_leaf = self.feature == LEAF

    @property
    def left(self) -> "Node":
        """Where rows at or below the threshold go."""
        return self._child(0)

    @property
    def right(self) -> "Node":
        """Where rows above the threshold go."""
        return self._child(1)

    def _child(self, side: int) -> "Node":
        if self.is_leaf:
            raise ValueError("A leaf has no children: test node.is_leaf first.")
        return Node(self.tree, int(self.tree.children[self.index, side]))

    def __repr__(self) -> str:
        says = f"leaf {self.value}" if self.is_leaf else f"x[{self.feature}] <= {self.threshold:g}"
        return f"<Node: {says}, {self.n_samples} rows>"


def importances(trees: list[Tree], n_features: int, equally: bool = False) -> Vector:
    """Each feature's share of the impurity removed; `equally` gives every tree the same say."""
    gains = [tree.gains(n_features) for tree in trees]
    return _shares(np.sum([_shares(gain) for gain in gains] if equally else gains, axis=0))


def _shares(amounts: Vector) -> Vector:
    return amounts / (amounts.sum() or 1)
