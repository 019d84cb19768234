"""Nearest neighbours (lesson 14): measure the distances, pick the closest rows, and vote."""

import warnings
from typing import Self

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.utils import gen_batches

from mlnotes.arrays import Array, Matrix, Vector, at_least, expects, one_of
from mlnotes.models.base import (
    ProbabilisticClassifier,
    ScaleWarning,
    checks_new_rows,
    checks_training_data,
)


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


def batches(rows: Array, width: int) -> list[Array]:
    """The rows a few at a time, so that a table with `width` numbers for each fits in 2 MB."""
    return [rows[batch] for batch in gen_batches(len(rows), max(1, 250_000 // width))]


def warn_if_lopsided(X: Matrix) -> None:
    """Warn if one column is so wide that half of the others barely count in a distance."""
    spans = X.max(axis=0) - X.min(axis=0)
    varying = np.sort(spans[spans > 0])
    if len(varying) > 1 and varying[-1] > 30 * (typical := varying[(len(varying) - 1) // 2]):
        warnings.warn(
            f"Column {spans.argmax()} spans {spans.max():.3g} and a typical column {typical:.3g}, "
            "so distances all but ignore the narrow ones. Scale the features first, for example "
            "with standardize.",
            ScaleWarning,
            stacklevel=5,  # points at the line that called fit
        )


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
        if self.n_neighbors > len(X):
            raise ValueError(f"n_neighbors is {self.n_neighbors}, but X has only {len(X)} rows.")
        warn_if_lopsided(X)
        self.X_ = X.copy()
        self.classes_, self.y_ = np.unique(y, return_inverse=True)
        # With few features, a k-d tree finds the neighbours without measuring to every row.
        self.tree_ = KDTree(self.X_) if X.shape[1] <= 15 else None
        return self

    @checks_new_rows
    def kneighbors(self, X: Matrix) -> tuple[Matrix, Matrix]:
        """The distances to each row's neighbours, closest first, and their training rows."""
        if self.tree_ is not None:
            return self.tree_.query(X, range(1, self.n_neighbors + 1))  # 1st closest, 2nd, ...
        distances, neighbors = [], []
        for rows in batches(X, len(self.X_)):
            squared = cdist(rows, self.X_, "sqeuclidean")  # scipy's quicker squared_distances
            closest = nearest(squared, self.n_neighbors)
            distances.append(np.take_along_axis(squared, closest, axis=1) ** 0.5)  # row by row
            neighbors.append(closest.copy())  # a slice would keep the whole ranking in memory
        return np.vstack(distances), np.vstack(neighbors)

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """Each class's share of the vote, in the order of `classes_`."""
        distances, neighbors = self.kneighbors(X)
        labels, n_classes = self.y_[neighbors], len(self.classes_)
        if self.weights == "uniform":
            return vote_shares(labels, n_classes)
        weights = 1 / np.maximum(distances, 1e-100)  # a row at distance 0 outvotes all others
        votes = np.column_stack([np.sum(weights * (labels == c), axis=1) for c in range(n_classes)])
        return votes / votes.sum(axis=1, keepdims=True)
