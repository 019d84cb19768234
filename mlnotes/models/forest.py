"""Lesson 18: many deep trees, each made different by chance, and their vote."""

import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mlnotes.arrays import (
    Array,
    Matrix,
    Vector,
    at_least,
    class_numbers,
    expects,
    labels,
    shuffled,
    true_or_false,
    zeros_and_ones,
)
from mlnotes.models.base import (
    Model,
    ProbabilisticClassifier,
    Regressor,
    checks_new_rows,
    checks_training_data,
)
from mlnotes.models.progress import progress
from mlnotes.models.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    MaxFeatures,
    as_shares,
)
from mlnotes.validation import accuracy, r_squared


def yes_or_no(name: str, value: Any) -> Array:
    """The rule for a table of votes: each entry is 0 or 1."""
    return zeros_and_ones(name, np.ravel(value)).reshape(np.shape(value))


@expects(X="m n", y=("m", labels), drawn=class_numbers)
def bootstrap_sample(X: Matrix, y: Vector, drawn: Vector) -> tuple[Matrix, Vector, Vector]:
    """The drawn rows of X and of y, and for each original row whether it is in the bag."""
    in_bag = np.zeros(len(y), dtype=bool)
    in_bag[drawn] = True
    return X[drawn], y[drawn], in_bag


@expects(votes=("trees m", yes_or_no))
def forest_vote(votes: Matrix) -> Vector:
    """For each column, 1 if more than half of the trees say 1, and otherwise 0."""
    return (votes.mean(axis=0) > 0.5).astype(int)


@expects(votes=("forests trees m", yes_or_no), n_trees=at_least(1))
def forest_variance(votes: Array, n_trees: int) -> float:
    """How much the share of 1s varies between forests of n_trees, averaged over the m rows."""
    shares = votes[:, :n_trees].mean(axis=1)
    return float(shares.var(axis=0).mean())


@expects(votes=("trees m", yes_or_no), in_bag=("trees m", yes_or_no), y=("m", yes_or_no))
def out_of_bag_error(votes: Matrix, in_bag: Matrix, y: Vector) -> float:
    """The share of rows misjudged by the trees that never saw them, among rows with such a tree."""
    if in_bag.all():
        raise ValueError("Every tree saw every row, so no row has a jury.")
    wrong = []
    for i in range(len(y)):
        jury = votes[in_bag[:, i] == 0, i]
        if len(jury) > 0:
            wrong.append(forest_vote(jury) != y[i])
    return float(np.mean(wrong))


@expects(X="m n", y=("m", labels), order=("m", shuffled))
def permutation_importance(
    predict: Callable[[Matrix], Vector], X: Matrix, y: Vector, order: Vector
) -> Vector:
    """The rise in error when each column alone is shuffled into this order."""
    before = np.mean(predict(X) != y)
    rises = []
    for j in range(X.shape[1]):
        spoilt = X.copy()
        spoilt[:, j] = X[order, j]
        rises.append(np.mean(predict(spoilt) != y) - before)
    return np.array(rises)


FOREST_RULES = {"n_estimators": at_least(1), "bootstrap": true_or_false, "oob_score": true_or_false}


class RandomForest(Model):
    """What both forests share. `trees_` holds `n_estimators` trees, each from a bootstrap sample.

    `in_bag_[t, i]` says whether tree t saw row i. With `bootstrap=False` every tree sees every row,
    and `oob_score=True` asks for the out-of-bag score. The other settings are `DecisionTree`'s.
    """

    def _grow(self, kind: type, X: Matrix, y: Vector, **settings: Any) -> None:
        """Grow the trees, which are of this kind, with the forest's settings and these."""
        if self.oob_score and not self.bootstrap:
            raise ValueError("oob_score needs bootstrap=True: without it no row is left out.")
        m, rng = len(X), np.random.default_rng(self.seed)
        self.trees_, bags = [], []
        for _ in progress(self.n_estimators, "Growing trees"):
            drawn = rng.integers(m, size=m) if self.bootstrap else np.arange(m)
            X_bag, y_bag, in_bag = bootstrap_sample(X, y, drawn)
            tree = kind(
                max_depth=self.max_depth,
                min_samples_split=self.min_samples_split,
                min_samples_leaf=self.min_samples_leaf,
                # A share of 1.0 is all the features too, but then the trees break ties differently.
                max_features=1.0 if self.max_features is None else self.max_features,
                seed=int(rng.integers(2**32)),
                **settings,
            )
            self.trees_.append(tree.fit(X_bag, y_bag))
            bags.append(in_bag)
        self.in_bag_ = np.array(bags)

    def _vote(self, tree: Any, X: Matrix) -> Array:
        """What one tree says about each row of X."""
        return tree.predict(X)

    def _mean_vote(self, X: Matrix) -> Array:
        total: Any = sum(self._vote(tree, X) for tree in self.trees_)
        return total / len(self.trees_)

    def _out_of_bag(self, X: Matrix) -> tuple[Array, Vector]:
        """Each row's mean vote from the trees that never saw it, and which rows have such a jury.

        A row with no jury gets nan.
        """
        jury_size = np.sum(~self.in_bag_, axis=0)
        judged = jury_size > 0
        if not judged.any():
            raise ValueError("Every tree saw every row: oob_score needs more rows or more trees.")
        if not judged.all():
            message = f"oob_score_ leaves out {np.sum(~judged)} rows that every tree saw."
            warnings.warn(f"{message} Raise n_estimators to include them.", stacklevel=5)
        # Transposed, a tree's class shares are (classes, m), which lines up with a bag's (m,).
        total = sum(self._vote(tree, X).T * ~bag for tree, bag in zip(self.trees_, self.in_bag_))
        return (total / np.where(judged, jury_size, np.nan)).T, judged

    @property
    def feature_importances_(self) -> Vector:
        """Each feature's share of the impurity removed, averaged over the trees."""
        check_is_fitted(self)
        return as_shares(np.mean([tree.feature_importances_ for tree in self.trees_], axis=0))


class RandomForestClassifier(RandomForest, ProbabilisticClassifier):
    """Averages the class shares in its trees' leaves. With pure leaves, that is `forest_vote`.

    With `oob_score=True`, `oob_decision_function_` holds each row's shares from the trees that
    never saw it, and `oob_score_` is their accuracy: one minus the out-of-bag error.
    """

    rules = DecisionTreeClassifier.rules | FOREST_RULES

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

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        self._grow(DecisionTreeClassifier, X, y, criterion=self.criterion)
        if self.oob_score:
            shares, judged = self._out_of_bag(X)
            self.oob_decision_function_ = shares
            self.oob_score_ = accuracy(y[judged], shares[judged].argmax(axis=1))
        return self

    def _vote(self, tree: DecisionTreeClassifier, X: Matrix) -> Matrix:
        """One tree's share for each class. A class that was not in its bag gets 0."""
        shares = np.zeros((len(X), len(self.classes_)))
        shares[:, tree.classes_] = tree.predict_proba(X)
        return shares

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """The share of each class, averaged over the trees."""
        return self._mean_vote(X)

    @checks_new_rows
    def tree_predictions(self, X: Matrix) -> Matrix:
        """Every tree's label for every row: (trees, m)."""
        return self.classes_[np.array([tree.predict(X) for tree in self.trees_])]


class RandomForestRegressor(RandomForest, Regressor):
    """Takes the mean of its trees' predictions.

    With `oob_score=True`, `oob_prediction_` holds each row's prediction from the trees that never
    saw it, and `oob_score_` is their R².
    """

    rules = DecisionTreeRegressor.rules | FOREST_RULES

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

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        self._grow(DecisionTreeRegressor, X, y)
        if self.oob_score:
            self.oob_prediction_, judged = self._out_of_bag(X)
            self.oob_score_ = r_squared(y[judged], self.oob_prediction_[judged])
        return self

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The mean of the trees' predictions."""
        return self._mean_vote(X)

    @checks_new_rows
    def tree_predictions(self, X: Matrix) -> Matrix:
        """Every tree's prediction for every row: (trees, m)."""
        return np.array([tree.predict(X) for tree in self.trees_])
