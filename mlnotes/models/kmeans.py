"""k-means (lesson 22): each row joins its closest centre, and each centre moves to their mean.

`cdist(X, centers, "sqeuclidean")` is scipy's quicker `squared_distances(X, centers)`.
"""

import functools
import warnings
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import (
    Matrix,
    Vector,
    at_least,
    expects,
    not_negative,
    numbers,
    one_of,
    optional,
    whole_numbers,
)
from mlnotes.models.base import Model, checks_new_rows, checks_training_data
from mlnotes.models.neighbors import squared_distances, warn_if_lopsided
from mlnotes.models.progress import progress

cluster_numbers = functools.partial(whole_numbers, smallest=0)  # the rule for `labels`


@expects(X="m n", centers="k n")
def assign_clusters(X: Matrix, centers: Matrix) -> Vector:
    """The number of the closest centre to each row."""
    return cdist(X, centers, "sqeuclidean").argmin(axis=1)


@expects(X="m n", labels=("m", cluster_numbers), centers="k n")
def update_centers(X: Matrix, labels: Vector, centers: Matrix) -> Matrix:
    """The mean of each cluster's rows. A centre that has no rows stays where it is."""
    moved = centers.copy()
    for j in range(len(centers)):
        members = X[labels == j]
        if len(members) > 0:
            moved[j] = members.mean(axis=0)
    return moved


@expects(X="m n", labels=("m", cluster_numbers), centers="k n")
def inertia(X: Matrix, labels: Vector, centers: Matrix) -> float:
    """The total squared distance from each row to its own centre."""
    return float(np.sum((X - centers[labels]) ** 2))


@expects(X="m n", centers="k n", iters=at_least(0))
def run_kmeans(X: Matrix, centers: Matrix, iters: int) -> tuple[Matrix, Vector]:
    """The centres after `iters` iterations, and each row's closest among them."""
    for _ in range(iters):
        labels = assign_clusters(X, centers)
        centers = update_centers(X, labels, centers)
    return centers, assign_clusters(X, centers)


@expects(X="m n", centers="k n")
def seeding_chances(X: Matrix, centers: Matrix) -> Vector:
    """Each row's chance of being the next centre: its share of the inertia."""
    closest = cdist(centers, X, "sqeuclidean").min(axis=0)
    if not closest.any():
        different = len(np.unique(X, axis=0))
        raise ValueError(f"X has only {different} different rows: too few for another centre.")
    return closest / closest.sum()


@expects(X="m n", centers="k n")
def typical_rows(X: Matrix, centers: Matrix) -> Vector:
    """The number of the closest row to each centre."""
    return squared_distances(X, centers).argmin(axis=0)


def kmeans_plus_plus(X: Matrix, k: int, rng: np.random.Generator, tries: int = 5) -> Matrix:
    """k rows to start from. Each turn draws `tries` rows, and keeps the one of least inertia."""
    seeds = X[[rng.integers(len(X))]]
    closest = cdist(seeds, X, "sqeuclidean")[0]  # from each row to its closest seed
    while len(seeds) < k:
        drawn = X[rng.choice(len(X), tries, p=seeding_chances(X, seeds))]
        closest_with = np.minimum(closest, cdist(drawn, X, "sqeuclidean"))  # a row for each try
        best = closest_with.sum(axis=1).argmin()
        seeds, closest = np.vstack([seeds, drawn[best]]), closest_with[best]
    return seeds


def init_rule(name: str, value: Any) -> Any:
    """The value, if it is "k-means++", "random" or an array of numbers."""
    rule = one_of("k-means++", "random") if isinstance(value, str) else numbers
    return rule(name, value)


class KMeans(ClusterMixin, TransformerMixin, Model):
    """The best of `n_init` runs of k-means, judged by inertia.

    `init` is "k-means++", "random" (any rows) or the starting centres themselves. A run is over
    when the centres' squared moves add up to at most `tol` times the columns' mean variance.
    A fit gives `cluster_centers_`, `labels_`, `inertia_` and `n_iter_`.
    """

    rules = {
        "n_clusters": at_least(1),
        "init": init_rule,
        "n_init": at_least(1),
        "max_iter": at_least(1),
        "tol": not_negative,
        "seed": optional(at_least(0)),
    }

    def __init__(
        self,
        n_clusters: int = 8,
        init: str | Matrix = "k-means++",
        n_init: int = 3,
        max_iter: int = 300,
        tol: float = 1e-4,
        seed: int | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.seed = seed

    @checks_training_data
    def fit(self, X: Matrix, y: None = None) -> Self:
        """Run k-means from each start, and keep the run with the lowest inertia."""
        if self.n_clusters > len(X):
            raise ValueError(f"n_clusters is {self.n_clusters}, but X has only {len(X)} rows.")
        warn_if_lopsided(X)
        runs = [self._run(X, centers) for centers in self._starts(X)]
        best = min(runs, key=lambda run: run[0])
        self.inertia_, self.cluster_centers_, self.labels_, self.n_iter_, settled = best
        if not settled:
            message = f"k-means did not converge in {self.max_iter} iterations. Raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        elif (found := len(np.unique(self.labels_))) < self.n_clusters:
            message = f"Only {found} of the {self.n_clusters} clusters have any rows."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return self

    def _starts(self, X: Matrix) -> list[Matrix]:
        """The first centres of each run."""
        k, rng = self.n_clusters, np.random.default_rng(self.seed)
        if not isinstance(self.init, str):
            if (shape := np.shape(self.init)) != (k, X.shape[1]):
                raise ValueError(
                    f"init has shape {shape}; expected {(k, X.shape[1])}, a row for each cluster."
                )
            return [np.array(self.init, dtype=float)]
        if self.init == "random":
            return [rng.choice(X, k, replace=False) for _ in range(self.n_init)]
        return [kmeans_plus_plus(X, k, rng) for _ in range(self.n_init)]

    def _run(self, X: Matrix, centers: Matrix) -> tuple[float, Matrix, Vector, int, bool]:
        """The loop of `run_kmeans`, which here stops once the centres have settled."""
        tiny_move = self.tol * X.var(axis=0).mean()
        iters, settled = 0, False
        for _ in progress(self.max_iter, "k-means"):
            moved = update_centers(X, assign_clusters(X, centers), centers)
            settled = np.sum((moved - centers) ** 2) <= tiny_move
            centers, iters = moved, iters + 1
            if settled:
                break
        labels = assign_clusters(X, centers)
        return inertia(X, labels, centers), centers, labels, iters, settled

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The number of the closest centre to each row of X."""
        return assign_clusters(X, self.cluster_centers_)

    @checks_new_rows
    def transform(self, X: Matrix) -> Matrix:
        """The distance from each row of X to each centre."""
        return np.sqrt(cdist(X, self.cluster_centers_, "sqeuclidean"))

    @checks_new_rows
    def score(self, X: Matrix, y: None = None) -> float:
        """Minus the inertia of X, so that higher is better."""
        return -inertia(X, self.predict(X), self.cluster_centers_)
