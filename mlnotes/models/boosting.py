"""Lesson 19: a sum of small trees, each fitted to what the sum so far still misses."""

from collections.abc import Callable, Iterator
from typing import Self, TypeAlias

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, at_least, expects, positive, real
from mlnotes.features import one_hot
from mlnotes.losses import softmax
from mlnotes.models.base import (
    ProbabilisticClassifier,
    Regressor,
    checks_new_rows,
    checks_training_data,
)
from mlnotes.models.fast_tree import FastTree
from mlnotes.models.mlp import cross_entropy
from mlnotes.models.progress import progress
from mlnotes.models.tree import TreeModel, importances
from mlnotes.models.tree_support import BOOSTING_RULES, keeps_settings, warn_if_diverging

Predict: TypeAlias = Callable[[Matrix], Vector]  # a function that takes X and gives predictions


@expects(slots="m", y="m", new_slots="p")
def timetable_forecast(slots: Vector, y: Vector, new_slots: Vector) -> Vector:
    """The mean of y in each new slot, or the mean of all of y for a slot that never occurred."""
    forecast = []
    for slot in new_slots:
        alike = y[slots == slot]
        forecast.append(alike.mean() if len(alike) > 0 else y.mean())
    return np.array(forecast)


@expects(X="m n", y="m", predictions="m", rate=real)
def boosting_round(
    fit: Callable[[Matrix, Vector], Predict], X: Matrix, y: Vector, predictions: Vector, rate: float
) -> Vector:
    """The predictions after one more round: F + α · tree(x), for a tree fitted to y − F."""
    tree = fit(X, y - predictions)
    return predictions + rate * tree(X)


@expects(start=real, corrections="rounds m", rate=real)
def staged_predictions(start: float | Vector, corrections: Array, rate: float) -> Array:
    """The predictions after one round, after two, and so on: a row for each."""
    return start + rate * np.cumsum(corrections, axis=0)


@expects(errors="rounds", patience=at_least(1))
def early_stopping(errors: Vector, patience: int) -> int:
    """How many rounds to keep: the best one seen before `patience` in a row set no new low."""
    best = 0
    for k in range(len(errors)):
        if errors[k] < errors[best]:
            best = k
        if k - best >= patience:
            break
    return best + 1


@expects(y="m", predictions="m", cap=positive)
def pseudo_residuals(y: Vector, predictions: Vector, cap: float) -> Vector:
    """Minus the slope of the Huber loss: the residuals, held between −cap and cap."""
    return np.clip(y - predictions, -cap, cap)


@keeps_settings
class GradientBoosting(TreeModel):
    """The settings of both boosted models, beside `seed` and the others that they get from trees.

    `start_` is F before the first round. `_grower` gives a quick `DecisionTreeRegressor` that keeps
    X, so that `grow(targets, rows)` fits a tree to those rows of it.
    """

    rules = BOOSTING_RULES
    n_estimators: int = 100  # how many rounds
    learning_rate: float = 0.1  # α
    subsample: float = 1.0  # the share of the rows that each round learns from
    max_depth: int | None = 3

    def _draw_rows(self, m: int, rng: np.random.Generator) -> Vector:
        """The numbers of the rows that one round learns from: at least one, and none twice."""
        return rng.choice(m, max(1, int(self.subsample * m)), replace=False)


class GradientBoostingRegressor(GradientBoosting, Regressor):
    """Starts from the mean of y, and fits one tree a round to the residuals: the squared loss."""

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        rng = np.random.default_rng(self.seed)
        grower = self._grower(X, "squared_error")
        self.start_ = y.mean()
        self.trees_: list[FastTree] = []

        def fit_and_keep(X: Matrix, residuals: Vector) -> Predict:
            self.trees_.append(grower.grow(residuals, self._draw_rows(len(X), rng)))
            return self.trees_[-1].predict

        predictions = np.full(len(y), self.start_)
        losses = [np.mean((y - predictions) ** 2)]  # kept only to warn if they rise
        for _ in progress(self.n_estimators, "Boosting"):  # `range`, with a bar if it takes long
            predictions = boosting_round(fit_and_keep, X, y, predictions, self.learning_rate)
            losses.append(np.mean((y - predictions) ** 2))
            warn_if_diverging(losses, self.n_estimators, self.learning_rate)
        self.feature_importances_ = importances(self.trees_, X.shape[1])
        return self

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The predictions after the last round."""
        return self.start_ + self.learning_rate * sum(tree.predict(X) for tree in self.trees_)

    @checks_new_rows
    def staged_predict(self, X: Matrix) -> Iterator[Vector]:
        """The predictions after one round, after two, and so on. `iter` hands them out in turn."""
        corrections = np.array([tree.predict(X) for tree in self.trees_])
        return iter(staged_predictions(self.start_, corrections, self.learning_rate))


class GradientBoostingClassifier(GradientBoosting, ProbabilisticClassifier):
    """Boosts a score for each class. `trees_[r][c]` is the tree of round r for class c."""

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        rng = np.random.default_rng(self.seed)
        grower = self._grower(X, "squared_error")
        self.classes_, y = np.unique(y, return_inverse=True)
        Y, k = one_hot(y), len(self.classes_)
        self.start_ = np.log(Y.mean(axis=0))  # the softmax of these is each class's share
        self.trees_: list[list[FastTree]] = []

        scores = np.full(Y.shape, self.start_)
        losses = [cross_entropy(scores, y)]
        for _ in progress(self.n_estimators, "Boosting"):
            rows, p = self._draw_rows(len(X), rng), softmax(scores)
            residuals, curvatures = Y - p, p * (1 - p)
            trees = [grower.grow(residuals[:, c], rows) for c in range(k)]
            for c, tree in enumerate(trees):
                take_newton_steps(tree, X[rows], residuals[rows, c], curvatures[rows, c], k)
            self.trees_.append(trees)
            scores = scores + self.learning_rate * correction(trees, X)
            losses.append(cross_entropy(scores, y))
            warn_if_diverging(losses, self.n_estimators, self.learning_rate)
        all_trees = [tree for trees in self.trees_ for tree in trees]
        self.feature_importances_ = importances(all_trees, X.shape[1])
        return self

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """The probability of each class after the last round."""
        total = sum(correction(trees, X) for trees in self.trees_)
        return softmax(self.start_ + self.learning_rate * total)

    @checks_new_rows
    def staged_predict(self, X: Matrix) -> Iterator[Vector]:
        """The label with the highest score after one round, after two, and so on."""
        corrections = np.array([correction(trees, X) for trees in self.trees_])
        scores = staged_predictions(self.start_, corrections, self.learning_rate)  # (rounds, m, k)
        return iter(self.classes_[scores.argmax(axis=2)])


def take_newton_steps(
    tree: FastTree, X: Matrix, residuals: Vector, curvatures: Vector, k: int
) -> None:
    """Change the label of each leaf to Newton's step for the rows of X that reach it."""
    reached = tree.leaves(X)  # a leaf's number for each row
    for leaf in np.unique(reached):
        curvature = curvatures[reached == leaf].sum() + 1e-12  # never 0, however sure the model is
        tree.label[leaf] = (k - 1) / k * residuals[reached == leaf].sum() / curvature


def correction(trees: list[FastTree], X: Matrix) -> Matrix:
    """One round's correction to the scores: a column for each class, from that class's tree."""
    return np.column_stack([tree.predict(X) for tree in trees])
