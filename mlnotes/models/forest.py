"""Lesson 18: many deep trees, each made different by chance, and their vote."""

from collections.abc import Callable
from dataclasses import field
from typing import Self

import numpy as np

from mlnotes.arrays import (
    Array,
    Matrix,
    Vector,
    at_least,
    class_numbers,
    expects,
    labels,
    shuffled,
    zeros_and_ones,
)
from mlnotes.features import one_hot
from mlnotes.models.base import (
    ProbabilisticClassifier,
    Regressor,
    checks_new_rows,
    checks_training_data,
)
from mlnotes.models.tree import TreeModel, importances
from mlnotes.models.tree_support import (
    CRITERION_RULE,
    FOREST_RULES,
    keeps_settings,
    rows_with_a_jury,
)
from mlnotes.validation import accuracy, r_squared


@expects(X="m n", y=("m", labels), drawn=class_numbers)
def bootstrap_sample(X: Matrix, y: Vector, drawn: Vector) -> tuple[Matrix, Vector, Vector]:
    """The drawn rows of X and of y, and for each original row whether it is in the bag."""
    in_bag = np.zeros(len(y), dtype=bool)
    in_bag[drawn] = True
    return X[drawn], y[drawn], in_bag


@expects(votes=("trees m", zeros_and_ones))
def forest_vote(votes: Matrix) -> Vector:
    """For each column, 1 if more than half of the trees say 1, and otherwise 0."""
    return (votes.mean(axis=0) > 0.5).astype(int)


@expects(votes=("forests trees m", zeros_and_ones), n_trees=at_least(1))
def forest_variance(votes: Array, n_trees: int) -> float:
    """How much the share of 1s varies between forests of n_trees, averaged over the m rows."""
    shares = votes[:, :n_trees].mean(axis=1)
    return float(shares.var(axis=0).mean())


@expects(
    votes=("trees m", zeros_and_ones), in_bag=("trees m", zeros_and_ones), y=("m", zeros_and_ones)
)
def out_of_bag_error(votes: Matrix, in_bag: Matrix, y: Vector) -> float:
    """The share of rows misjudged by the trees that never saw them, among rows with such a tree."""
    if in_bag.all():
        raise ValueError("Every tree saw every row, so no row has a jury.")
    wrong = []
    for i in range(len(y)):
        jury = votes[in_bag[:, i] == 0, i]  # 0 is the same as False
        if len(jury) > 0:
            wrong.append((jury.mean() > 0.5) != y[i])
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


@keeps_settings
class RandomForest(TreeModel):
    """What both forests share. `in_bag_[t, i]` says whether `trees_[t]` saw row i."""

    rules = FOREST_RULES
    n_estimators: int = field(default=100, kw_only=False)  # how many trees; it may go unnamed
    bootstrap: bool = True  # with False, every tree sees every row
    oob_score: bool = False  # with True, `oob_score_` is the score out of the bag

    def _grow(self, X: Matrix, targets: Array, criterion: str) -> None:
        m, rng = len(X), np.random.default_rng(self.seed)
        samples, bags = [], []
        for _ in range(self.n_estimators):
            drawn = rng.integers(m, size=m) if self.bootstrap else np.arange(m)
            _, _, in_bag = bootstrap_sample(X, targets, drawn)
            samples.append(drawn)
            bags.append(in_bag)
        grower = self._grower(X, criterion, ties_by_chance=True)
        self.trees_ = grower.grow_each(targets, samples)  # each on X[drawn] and targets[drawn]
        self.in_bag_ = np.array(bags)
        self.feature_importances_ = importances(self.trees_, X.shape[1])

    def _mean_vote(self, X: Matrix) -> Array:
        """For each row, the mean of what the trees predict."""
        total = sum(tree.predict(X) for tree in self.trees_)
        return np.divide(total, len(self.trees_))

    def _jury_totals(self, X: Matrix, targets: Array) -> Array:
        """For each training row, the sum of the votes of the trees that never saw it."""
        totals = np.zeros(targets.shape)
        for tree, in_bag in zip(self.trees_, self.in_bag_):
            totals[~in_bag] += tree.predict(X[~in_bag])
        return totals


@keeps_settings
class RandomForestClassifier(RandomForest, ProbabilisticClassifier):
    """Averages the class shares in its trees' leaves. With pure leaves, that is `forest_vote`."""

    rules = FOREST_RULES | CRITERION_RULE
    criterion: str = "gini"  # or "entropy"
    max_features: int | float | str | None = "sqrt"  # the square root of the number of features

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        Y = one_hot(y)
        self._grow(X, Y, self.criterion)
        if self.oob_score:  # one minus `out_of_bag_error`, for any number of classes
            judged = rows_with_a_jury(self.in_bag_)
            verdicts = self._jury_totals(X, Y).argmax(axis=1)
            self.oob_score_ = accuracy(y[judged], verdicts[judged])
        return self

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """The share of each class, averaged over the trees."""
        return self._mean_vote(X)

    @checks_new_rows
    def tree_predictions(self, X: Matrix) -> Matrix:
        """Every tree's likeliest label for every row: (trees, m)."""
        return np.array([self.classes_[tree.predict(X).argmax(axis=1)] for tree in self.trees_])


@keeps_settings
class RandomForestRegressor(RandomForest, Regressor):
    """Takes the mean of its trees' predictions."""

    max_features: int | float | str | None = 1.0  # a share of the features: here, all of them

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        self._grow(X, y, "squared_error")
        if self.oob_score:  # the R² of each jury's mean
            judged = rows_with_a_jury(self.in_bag_)
            totals, jury_sizes = self._jury_totals(X, y), np.sum(~self.in_bag_, axis=0)
            self.oob_score_ = r_squared(y[judged], totals[judged] / jury_sizes[judged])
        return self

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The mean of the trees' predictions."""
        return self._mean_vote(X)

    @checks_new_rows
    def tree_predictions(self, X: Matrix) -> Matrix:
        """Every tree's prediction for every row: (trees, m)."""
        return np.array([tree.predict(X) for tree in self.trees_])
