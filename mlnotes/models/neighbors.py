"""Nearest neighbours: a new row takes the label that is commonest among the rows closest to it."""

from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects
from mlnotes.models.distances import distance_blocks, warn_if_lopsided
from mlnotes.models.old_base import ProbabilisticClassifier, one_of


@expects(distances="m p", k=at_least(1))
def nearest(distances: Matrix, k: int) -> Matrix:
    """The columns of the k smallest distances in each row, closest first: (m, k)."""
    if k > distances.shape[1]:
        raise ValueError(f"k is {k}, but there are only {distances.shape[1]} rows to choose from.")
    columns = np.argpartition(distances, k - 1, axis=1)[:, :k]  # quicker than sorting them all
    order = np.take_along_axis(distances, columns, axis=1).argsort(axis=1)
    return np.take_along_axis(columns, order, axis=1)


def vote(labels: Matrix, n_classes: int, weights: Matrix | float = 1.0) -> Matrix:
    """Each class's share of the votes, from the (m, k) neighbours' labels 0, 1, 2…"""
    votes = np.zeros((len(labels), n_classes))
    np.add.at(votes, (np.arange(len(labels))[:, None], labels), weights)
    return votes / votes.sum(axis=1, keepdims=True)


class KNeighborsClassifier(ProbabilisticClassifier):
    """The `n_neighbors` closest training rows vote; a tie goes to the class that sorts first.

    With `weights="distance"` each vote counts 1 / distance. Distances are in the columns' own
    units, so scale the features first.
    """

    _rules = {"n_neighbors": at_least(1), "weights": one_of("uniform", "distance")}

    def __init__(self, n_neighbors: int = 5, weights: str = "uniform") -> None:
        self.n_neighbors, self.weights = n_neighbors, weights

    def _fit(self, X: Matrix, y: Vector) -> None:
        if self.n_neighbors > len(X):
            raise ValueError(f"n_neighbors is {self.n_neighbors}, but X has only {len(X)} rows.")
        warn_if_lopsided(X)
        self.X_, self.y_ = X.copy(), y

    def kneighbors(self, X: Any) -> tuple[Matrix, Matrix]:
        """The distances to each row's neighbours, closest first, and their training rows."""
        X = self._checked(X)
        squared = np.empty((len(X), self.n_neighbors))
        neighbors = np.empty(squared.shape, dtype=int)
        for rows, block in distance_blocks(X, self.X_):
            neighbors[rows] = nearest(block, self.n_neighbors)
            squared[rows] = np.take_along_axis(block, neighbors[rows], axis=1)
        return np.sqrt(squared), neighbors

    def predict_proba(self, X: Any) -> Matrix:
        """Each class's share of the vote, in the order of `classes_`."""
        distances, neighbors = self.kneighbors(X)
        weights = np.ones_like(distances)
        if self.weights == "distance":  # relative to the closest, so an exact match takes all
            np.divide(distances[:, :1], distances, out=weights, where=distances > 0)
        return vote(self.y_[neighbors], len(self.classes_), weights)
