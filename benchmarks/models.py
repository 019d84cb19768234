"""Each model's fit plus predict, beside scikit-learn's. Both k-means make as many starts."""

import statistics
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn import (
    cluster,
    datasets,
    ensemble,
    kernel_ridge,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    svm,
    tree,
)

from benchmarks.timing import Row, once, seconds
from mlnotes import models


def classes(m: int) -> tuple:
    return datasets.make_classification(m, 12, n_informative=6, n_classes=3, random_state=1)


def quantities(m: int) -> tuple:
    return datasets.make_friedman1(m, 8, noise=1.0, random_state=1)


def sparse_weights(m: int) -> tuple:
    return datasets.make_regression(m, 8, n_informative=4, noise=20, random_state=1)


def blobs(m: int) -> tuple:
    return datasets.make_blobs(m, 4, centers=8, cluster_std=2.0, random_state=1)


def images(m: int) -> tuple:
    """Noisy 8 × 8 pictures of one of four patterns, somewhere in the frame."""
    rng = np.random.default_rng(1)
    patterns, y = rng.choice([-1, 1], (4, 4, 4)), rng.integers(4, size=m)
    X = rng.normal(0, 0.5, (m, 8, 8))
    for image, label, (top, left) in zip(X, y, rng.integers(5, size=(m, 2))):
        image[top : top + 4, left : left + 4] += patterns[label]
    return X.reshape(m, 64), y


class Case(NamedTuple):
    name: str  # in mlnotes.models
    peer: Callable[[], Any]
    data: Callable[[int], tuple]
    m: int = 1000  # training rows at lesson size


CASES = [
    Case("LinearRegression", linear_model.LinearRegression, quantities),
    Case("Ridge", linear_model.Ridge, quantities),
    Case("Lasso", linear_model.Lasso, sparse_weights),
    Case("BayesianLinearRegression", linear_model.BayesianRidge, quantities),
    Case("LogisticRegression", linear_model.LogisticRegression, classes),
    Case("SVM", svm.SVC, classes),
    Case("KNeighborsClassifier", neighbors.KNeighborsClassifier, classes),
    Case("KernelRegression", partial(kernel_ridge.KernelRidge, kernel="rbf"), quantities, 400),
    Case("BernoulliNB", naive_bayes.BernoulliNB, classes),
    Case("GaussianNB", naive_bayes.GaussianNB, classes),
    Case("DecisionTreeClassifier", tree.DecisionTreeClassifier, classes),
    Case("DecisionTreeRegressor", tree.DecisionTreeRegressor, quantities),
    Case("RandomForestClassifier", ensemble.RandomForestClassifier, classes),
    Case("RandomForestRegressor", ensemble.RandomForestRegressor, quantities),
    Case("GradientBoostingClassifier", ensemble.GradientBoostingClassifier, classes),
    Case("GradientBoostingRegressor", ensemble.GradientBoostingRegressor, quantities),
    Case("KMeans", partial(cluster.KMeans, n_init=models.KMeans().n_init), blobs),
    Case("MLPClassifier", neural_network.MLPClassifier, classes),
    Case("ConvNet", neural_network.MLPClassifier, images),  # scikit-learn has no convolutions
]


def measure(make: Callable[[], Any], X: Any, y: Any, m: int) -> tuple[float, float]:
    """The time to fit m rows and predict the rest, and the score on the rest."""
    model = make()

    def job() -> None:
        model.fit(X[:m], y[:m]).predict(X[m:])

    with warnings.catch_warnings(action="ignore"):
        first = once(job)
        return first if first > 1 else seconds(job), model.score(X[m:], y[m:])


def compare(case: Case, times: int) -> Row:
    m = case.m * times
    X, y = case.data(m + m // 4)
    ours, our_score = measure(getattr(models, case.name), X, y, m)
    peer, peer_score = measure(case.peer, X, y, m)
    return Row(
        f"{case.name}, {m:,} × {X.shape[1]}",
        ours,
        peer,
        f"scikit-learn's {type(case.peer()).__name__}",
        target=0.1,
        note=f"held-out score {our_score:.3f} beside {peer_score:.3f}",
    )


def rows() -> Iterator[Row]:
    for times, size in [(1, "lesson size"), (10, "ten times lesson size")]:
        table = []
        for case in CASES:
            table.append(compare(case, times))
            yield table[-1]
        yield Row(
            f"Geometric mean of {len(table)} models, {size}",
            statistics.geometric_mean(row.ours for row in table),
            statistics.geometric_mean(row.peer for row in table),
            "scikit-learn",
            target=1 / 1.25,
        )
