"""k-means: give each row to its closest centre, move each centre to its rows' mean, and repeat."""

import warnings
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects, not_negative, numbers
from mlnotes.models.distances import distance_blocks, squared_distances, warn_if_lopsided
from mlnotes.models.old_base import ConvergenceWarning, Model, one_of
from mlnotes.models.progress import progress


@expects(X="m n", centers="k n")
def assign_clusters(X: Matrix, centers: Matrix) -> Vector:
    """The index of the closest centre to each row."""
    return np.concatenate([block.argmin(axis=1) for _, block in distance_blocks(X, centers)])


@expects(X="m n", centers="k n")
def update_centers(X: Matrix, labels: Vector, centers: Matrix) -> Matrix:
    """The mean of each cluster's rows. A centre that has no rows stays where it is."""
    counts = np.bincount(labels, minlength=len(centers))[:, None]
    sums = np.transpose([np.bincount(labels, column, len(centers)) for column in X.T])
    return np.where(counts > 0, sums / np.maximum(counts, 1), centers)


@expects(X="m n", centers="k n")
def inertia(X: Matrix, labels: Vector, centers: Matrix) -> float:
    """The sum of the squared distances from each row to its own centre."""
    return float(np.sum((X - centers[labels]) ** 2))


@expects(X="m n", k=at_least(1), tries=at_least(1))
def kmeans_plus_plus(X: Matrix, k: int, rng: np.random.Generator, tries: int = 1) -> Matrix:
    """k rows to start from, each drawn in proportion to its squared distance from those so far.

    With more `tries`, each turn draws that many and keeps the one that lowers the inertia most.
    """
    chosen = [rng.integers(len(X))]
    closest = squared_distances(X[chosen], X)[0]
    while len(chosen) < k:
        if not closest.any():
            raise ValueError(f"X has only {len(chosen)} different rows: too few for {k} clusters.")
        drawn = rng.choice(len(X), tries, p=closest / closest.sum())
        outcomes = np.minimum(closest, squared_distances(X[drawn], X))
        best = outcomes.sum(axis=1).argmin()
        chosen.append(drawn[best])
        closest = outcomes[best]
    return X[chosen]


@expects(X="m n", centers="k n", tol=not_negative)
def kmeans_steps(X: Matrix, centers: Matrix, tol: float = 0) -> Iterator[tuple[Matrix, Vector]]:
    """The centres and the rows' labels at the start, then after each update until they settle.

    They have settled when no label changes, or the centres' squared moves sum to `tol` or less.
    """
    labels = assign_clusters(X, centers)
    yield centers.copy(), labels
    while True:
        old_centers, old_labels = centers, labels
        centers = update_centers(X, labels, centers)
        empty = np.flatnonzero(np.bincount(labels, minlength=len(centers)) == 0)
        if len(empty):  # such a centre starts again, on one of the worst-served rows
            worst = np.argsort(-((X - centers[labels]) ** 2).sum(axis=1))
            centers[empty] = X[np.resize(worst, len(empty))]
        labels = assign_clusters(X, centers)
        yield centers, labels
        if (labels == old_labels).all() or np.sum((centers - old_centers) ** 2) <= tol:
            return


class KMeans(Model):
    """The best of `n_init` runs of k-means, judged by inertia.

    `init` is "k-means++", "random" (any rows) or the starting centres themselves. `tol` is
    relative to the columns' mean variance. A fit gives `cluster_centers_`, `labels_`, `inertia_`
    and `n_iter_`.
    """

    _rules = {
        "n_clusters": at_least(1),
        "n_init": at_least(1),
        "max_iter": at_least(1),
        "tol": not_negative,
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
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.seed = max_iter, tol, seed

    def _fit(self, X: Matrix, y: Vector) -> None:
        if self.n_clusters > len(X):
            raise ValueError(f"n_clusters is {self.n_clusters}, but X has only {len(X)} rows.")
        X = np.asfortranarray(X)  # every step works a column at a time
        warn_if_lopsided(X)
        rng = np.random.default_rng(self.seed)
        starts = self.n_init if isinstance(self.init, str) else 1
        runs = (self._run(X, self._first_centers(X, rng)) for _ in range(starts))
        best = min(runs, key=lambda run: run[0])
        self.inertia_, self.cluster_centers_, self.labels_, self.n_iter_, settled = best
        if not settled:
            message = f"k-means did not converge in {self.max_iter} iterations. Raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        elif (found := len(np.unique(self.labels_))) < self.n_clusters:
            message = f"Only {found} of the {self.n_clusters} clusters have any rows."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _first_centers(self, X: Matrix, rng: np.random.Generator) -> Matrix:
        k = self.n_clusters
        if not isinstance(self.init, str):
            centers = numbers("init", self.init)
            if centers.shape != (k, X.shape[1]):
                raise ValueError(
                    f"init has shape {centers.shape}; expected {(k, X.shape[1])}, "
                    "a row for each of n_clusters."
                )
            return centers
        if one_of("k-means++", "random")("init", self.init) == "random":
            return rng.choice(X, k, replace=False)
        return kmeans_plus_plus(X, k, rng, tries=2 + int(np.log(k)))

    def _run(self, X: Matrix, start: Matrix) -> tuple[float, Matrix, Vector, int, bool]:
        """One run's inertia, centres, labels and number of updates, and whether it settled."""
        steps = kmeans_steps(X, start, self.tol * X.var(axis=0).mean())
        numbered = zip(progress(self.max_iter + 1, "k-means"), steps)
        updates, (centers, labels) = deque(numbered, maxlen=1).pop()
        return inertia(X, labels, centers), centers, labels, updates, next(steps, None) is None

    def predict(self, X: Any) -> Vector:
        """The index of the closest centre to each row of X."""
        return assign_clusters(self._checked(X), self.cluster_centers_)

    def fit_predict(self, X: Any, y: Any = None) -> Vector:
        """Fit, and give each row's cluster."""
        return self.fit(X).labels_

    def transform(self, X: Any) -> Matrix:
        """The distance from each row of X to each centre."""
        return np.sqrt(squared_distances(self._checked(X), self.cluster_centers_))

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the inertia of X, so that higher is better."""
        labels = self.predict(X)
        return -inertia(X, labels, self.cluster_centers_)
