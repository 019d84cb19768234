"""k-means (lesson 22): each row joins its closest centre, and each centre moves to their mean."""

from typing import Self

import numpy as np
from sklearn.base import ClusterMixin, TransformerMixin

from mlnotes.arrays import Matrix, Vector, at_least, class_numbers, expects
from mlnotes.models import support
from mlnotes.models.base import Model, checks_new_rows, checks_training_data
from mlnotes.models.progress import progress
from mlnotes.models.support import fast_squared_distances as squared_distances


@expects(X="m n", centers="k n")
def assign_clusters(X: Matrix, centers: Matrix) -> Vector:
    """The number of the closest centre to each row."""
    return squared_distances(X, centers).argmin(axis=1)


@expects(X="m n", labels=("m", class_numbers), centers="k n")
def update_centers(X: Matrix, labels: Vector, centers: Matrix) -> Matrix:
    """The mean of each cluster's rows. A centre that has no rows stays where it is."""
    moved = centers.copy()
    for j in range(len(centers)):
        members = X[labels == j]
        if len(members) > 0:
            moved[j] = members.mean(axis=0)
    return moved


@expects(X="m n", labels=("m", class_numbers), centers="k n")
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
    closest = squared_distances(centers, X).min(axis=0)  # quicker with a row for each centre
    if closest.sum() == 0:
        raise ValueError(f"X has only {len(np.unique(X, axis=0))} different rows, each a centre.")
    return closest / closest.sum()


@expects(X="m n", centers="k n")
def typical_rows(X: Matrix, centers: Matrix) -> Vector:
    """The number of the closest row to each centre."""
    return squared_distances(X, centers).argmin(axis=0)


def kmeans_plus_plus(X: Matrix, k: int, rng: np.random.Generator, tries: int = 5) -> Matrix:
    """k rows to start from. Each turn draws `tries` rows, and keeps the one of least inertia."""
    seeds = X[[rng.integers(len(X))]]
    while len(seeds) < k:
        drawn = X[rng.choice(len(X), tries, p=seeding_chances(X, seeds))]
        closest = squared_distances(seeds, X).min(axis=0)  # from each row to its closest seed
        # With a drawn row among the seeds, each row would pay the smaller of two distances.
        inertias = np.minimum(closest, squared_distances(drawn, X)).sum(axis=1)
        seeds = np.vstack([seeds, drawn[inertias.argmin()]])
    return seeds


def settle(X: Matrix, centers: Matrix, max_iter: int, tol: float) -> tuple[Matrix, Vector, int]:
    """`run_kmeans` until the centres all but stop moving. It also counts its iterations."""
    tiny = tol * X.var(axis=0).mean()  # so that the units of X do not matter
    for done in progress(max_iter, "k-means"):  # `range`, with a bar if it takes long
        labels = assign_clusters(X, centers)
        before, centers = centers, update_centers(X, labels, centers)
        if np.sum((centers - before) ** 2) <= tiny:
            return centers, assign_clusters(X, centers), done + 1
    return centers, assign_clusters(X, centers), max_iter


class KMeans(ClusterMixin, TransformerMixin, Model):
    """The best of `n_init` runs of k-means, judged by inertia.

    `init` is "k-means++", "random" (any rows) or the starting centres of a single run. A run is
    over when the centres' squared moves add up to at most `tol` times the columns' mean variance.
    A fit gives `cluster_centers_`, `labels_`, `inertia_` and `n_iter_`.

    The two mixins are scikit-learn's, and add `fit_predict` and `fit_transform`. Its tools pass a
    `y` to every model, and this one ignores it.
    """

    rules = support.KMEANS_RULES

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
        support.check_enough_rows(X, "n_clusters", self.n_clusters)
        support.warn_if_lopsided(X)
        runs = []
        for start in self._starts(X):
            centers, labels, iters = settle(X, start, self.max_iter, self.tol)
            runs.append((centers, labels, inertia(X, labels, centers), iters))
        best = min(runs, key=lambda run: run[2])
        self.cluster_centers_, self.labels_, self.inertia_, self.n_iter_ = best
        support.warn_if_cut_short(self.n_iter_, self.max_iter, "Loosen tol")
        support.warn_if_clusters_are_empty(self.labels_, self.n_clusters)
        return self

    def _starts(self, X: Matrix) -> list[Matrix]:
        """The first centres of each run."""
        k, rng = self.n_clusters, np.random.default_rng(self.seed)
        if not isinstance(self.init, str):
            return [support.given_centers(self.init, k, X.shape[1])]
        if self.init == "random":
            return [rng.choice(X, k, replace=False) for _ in range(self.n_init)]
        return [kmeans_plus_plus(X, k, rng) for _ in range(self.n_init)]

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The number of the closest centre to each row of X."""
        return assign_clusters(X, self.cluster_centers_)

    @checks_new_rows
    def transform(self, X: Matrix) -> Matrix:
        """The distance from each row of X to each centre."""
        return np.sqrt(squared_distances(X, self.cluster_centers_))

    @checks_new_rows
    def score(self, X: Matrix, y: None = None) -> float:
        """Minus the inertia of X, so that higher is better."""
        return -inertia(X, self.predict(X), self.cluster_centers_)
