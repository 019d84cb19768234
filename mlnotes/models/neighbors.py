"""Nearest neighbours (lesson 14): measure the distances, pick the closest rows, and vote."""

from typing import Self

import numpy as np
from scipy.spatial import KDTree

from mlnotes.arrays import Matrix, Vector, at_least, expects, one_of
from mlnotes.models import support
from mlnotes.models.base import ProbabilisticClassifier, checks_new_rows, checks_training_data


@expects(A="m n", B="p n")
def squared_distances(A: Matrix, B: Matrix) -> Matrix:
    """The (m, p) table of ‖a − b‖², for each row a of A and each row b of B."""
    differences = A[:, None, :] - B[None, :, :]
    return np.sum(differences**2, axis=2)


@expects(distances="m p", k=at_least(1))
def nearest(distances: Matrix, k: int) -> Matrix:
    """The positions of the k smallest distances in each row, closest first: (m, k)."""
    if k > distances.shape[1]:
        raise ValueError(f"k is {k}, but there are only {distances.shape[1]} rows to choose from.")
    return np.argsort(distances, axis=1)[:, :k]


@expects(labels="m k", n_classes=at_least(1))
def vote_shares(labels: Matrix, n_classes: int) -> Matrix:
    """Each class's share of the labels in each row. The classes are numbered from 0."""
    return np.column_stack([np.mean(labels == c, axis=1) for c in range(n_classes)])


def pick(table: Matrix, positions: Matrix) -> Matrix:
    """From each row of the table, the entries at that row's own positions."""
    return np.take_along_axis(table, positions, axis=1)


class KNeighborsClassifier(ProbabilisticClassifier):
    """The `n_neighbors` closest training rows vote, and a tie goes to the first class.

    With `weights="distance"` each vote counts 1 / distance. Distances are in the columns' own
    units, so scale the features first.
    """

    rules = {"n_neighbors": at_least(1), "weights": one_of("uniform", "distance")}

    def __init__(self, n_neighbors: int = 5, weights: str = "uniform") -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        """Remember the rows and their labels: there is nothing to train."""
        support.check_enough_rows(X, "n_neighbors", self.n_neighbors)
        support.warn_if_lopsided(X)
        self.X_ = X.copy()
        self.classes_, self.y_ = np.unique(y, return_inverse=True)
        # With few features, a k-d tree finds the neighbours without measuring to every row.
        self.tree_ = KDTree(self.X_) if X.shape[1] <= 15 else None
        return self

    @checks_new_rows
    def kneighbors(self, X: Matrix) -> tuple[Matrix, Matrix]:
        """The distances to each row's neighbours, closest first, and their training rows."""
        k = self.n_neighbors
        if self.tree_ is not None:
            return self.tree_.query(X, range(1, k + 1))  # the 1st closest, the 2nd, ... the kth
        distances, neighbors = np.zeros((len(X), k)), np.zeros((len(X), k), dtype=int)
        for rows in support.batches(np.arange(len(X)), len(self.X_)):  # to save memory
            squared = support.fast_squared_distances(X[rows], self.X_)
            # Sorting a whole row is slow. argpartition finds its k smallest, in no special order.
            shortlist = np.argpartition(squared, k - 1, axis=1)[:, :k]
            order = nearest(pick(squared, shortlist), k)
            neighbors[rows] = pick(shortlist, order)
            distances[rows] = np.sqrt(pick(squared, neighbors[rows]))
        return distances, neighbors

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """Each class's share of the vote, in the order of `classes_`."""
        distances, neighbors = self.kneighbors(X)
        labels, n_classes = self.y_[neighbors], len(self.classes_)
        if self.weights == "uniform":
            return vote_shares(labels, n_classes)
        weights = 1 / np.maximum(distances, 1e-100)  # at distance 0, a huge vote in place of 1 / 0
        votes = np.column_stack([np.sum(weights * (labels == c), axis=1) for c in range(n_classes)])
        return votes / votes.sum(axis=1, keepdims=True)
