"""Random forests: many deep trees, each made different by chance, and their average."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, at_least
from mlnotes.features import one_hot
from mlnotes.models.old_base import ProbabilisticClassifier, Regressor
from mlnotes.models.progress import progress
from mlnotes.models.tree import CLASSIFIER_RULES, MaxFeatures, TreeModel
from mlnotes.models.tree_growth import Sample
from mlnotes.models.tree_nodes import importances
from mlnotes.validation import r_squared


def _yes_or_no(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


FOREST_RULES = {"n_estimators": at_least(1), "bootstrap": _yes_or_no, "oob_score": _yes_or_no}


class _Forest(TreeModel):
    n_estimators: int
    bootstrap: bool
    oob_score: bool

    def _grow(self, X: Matrix, targets: Matrix, criterion: str) -> None:
        if self.oob_score and not self.bootstrap:
            raise ValueError("oob_score needs bootstrap=True: without it no row is left out.")
        m, rng = len(X), np.random.default_rng(self.seed)
        self.in_bag_ = np.empty((self.n_estimators, m), dtype=bool)

        def samples() -> Iterator[Sample]:
            for tree in progress(self.n_estimators, "Growing trees"):
                drawn = rng.integers(m, size=m) if self.bootstrap else np.arange(m)
                times = np.bincount(drawn, minlength=m)
                self.in_bag_[tree] = times > 0
                rows = np.flatnonzero(times)
                yield Sample(rows, times[rows].astype(float), targets.take(rows, axis=1))

        self.trees_ = list(self._grower(X, criterion, rng).grow(samples()))

    def _average(self, X: Any) -> Matrix:
        X = self._checked(X)
        return np.divide(sum(tree.predict(X) for tree in self.trees_), len(self.trees_))

    def _out_of_bag(self, X: Matrix) -> tuple[Matrix, Vector]:
        """Each row's average over the trees that never saw it, and which rows have such a tree."""
        votes = np.sum(~self.in_bag_, axis=0)
        if not votes.any():
            raise ValueError("Every tree saw every row: oob_score needs more rows or more trees.")
        if not votes.all():
            message = f"oob_score_ leaves out {np.sum(votes == 0)} rows that every tree saw."
            warnings.warn(f"{message} Raise n_estimators to include them.", stacklevel=4)
        total = np.zeros((len(X), self.trees_[0].value.shape[1]))
        for tree, seen in zip(self.trees_, self.in_bag_):
            total[~seen] += tree.predict(X[~seen])
        return total / np.where(votes, votes, np.nan)[:, None], votes > 0

    @property
    def feature_importances_(self) -> Vector:
        """Each feature's share of the impurity removed, averaged over the trees."""
        self._require_fit()
        return importances(self.trees_, self.n_features_in_, equally=True)


class RandomForestClassifier(_Forest, ProbabilisticClassifier):
    """Averages the class shares of `n_estimators` trees, each grown on a bootstrap sample.

    `trees_` holds the trees, and `in_bag_[tree, row]` says whether a tree saw a row. With
    `oob_score=True`, `oob_decision_function_` is each row's probabilities from the trees that did
    not, and `oob_score_` their accuracy. `TreeModel` has the other settings.
    """

    _rules = {**CLASSIFIER_RULES, **FOREST_RULES}

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_features: MaxFeatures = "sqrt",
        bootstrap: bool = True,
        oob_score: bool = False,
        seed: int | None = 0,
    ) -> None:
        self.n_estimators, self.bootstrap, self.oob_score = n_estimators, bootstrap, oob_score
        self.criterion, self.max_depth, self.max_features = criterion, max_depth, max_features
        self.min_samples_split, self.min_samples_leaf = min_samples_split, min_samples_leaf
        self.seed = seed

    def _fit(self, X: Matrix, y: Vector) -> None:
        self._grow(X, one_hot(y).T.copy(), self.criterion)
        if self.oob_score:
            shares, known = self._out_of_bag(X)
            self.oob_decision_function_ = shares
            self.oob_score_ = float(np.mean(shares[known].argmax(axis=1) == y[known]))

    def predict_proba(self, X: Any) -> Matrix:
        """The share of each class, averaged over the trees."""
        return self._average(X)

    def tree_predictions(self, X: Any) -> Array:
        """(trees, m): the label that each tree would give on its own."""
        X = self._checked(X)
        return self.classes_[np.array([tree.predict(X).argmax(axis=1) for tree in self.trees_])]


class RandomForestRegressor(_Forest, Regressor):
    """Averages the predictions of `n_estimators` trees, each grown on a bootstrap sample.

    It is like `RandomForestClassifier`, with `oob_prediction_`, and R² as its `oob_score_`.
    """

    _rules = {**TreeModel._rules, **FOREST_RULES}

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_features: MaxFeatures = 1.0,
        bootstrap: bool = True,
        oob_score: bool = False,
        seed: int | None = 0,
    ) -> None:
        self.n_estimators, self.bootstrap, self.oob_score = n_estimators, bootstrap, oob_score
        self.max_depth, self.max_features, self.seed = max_depth, max_features, seed
        self.min_samples_split, self.min_samples_leaf = min_samples_split, min_samples_leaf

    def _fit(self, X: Matrix, y: Vector) -> None:
        self._grow(X, y[None], "squared_error")
        if self.oob_score:
            means, known = self._out_of_bag(X)
            self.oob_prediction_ = means[:, 0]
            self.oob_score_ = r_squared(y[known], means[known, 0])

    def predict(self, X: Any) -> Vector:
        """The mean of the trees' predictions."""
        return self._average(X)[:, 0]

    def tree_predictions(self, X: Any) -> Matrix:
        """(trees, m): what each tree would predict on its own."""
        X = self._checked(X)
        return np.array([tree.predict(X)[:, 0] for tree in self.trees_])
