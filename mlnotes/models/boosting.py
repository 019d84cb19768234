"""Lesson 19: a sum of small trees, each fitted to what the sum so far still misses."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeAlias

import numpy as np
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from mlnotes.arrays import Array, Matrix, Vector, at_least, expects, positive, real
from mlnotes.features import one_hot
from mlnotes.losses import softmax
from mlnotes.models.base import (
    Model,
    ProbabilisticClassifier,
    Regressor,
    checks_new_rows,
    checks_training_data,
)
from mlnotes.models.progress import progress
from mlnotes.models.tree import DecisionTreeRegressor, MaxFeatures, as_shares, leaves_reached

Predict: TypeAlias = Callable[[Matrix], Vector]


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


def share_of_rows(name: str, value: Any) -> float:
    """The rule for a number above 0 and up to 1."""
    if positive(name, value) > 1:
        raise ValueError(f"{name} is a share of the rows, so at most 1.0, not {value!r}.")
    return float(value)


class GradientBoosting(Model):
    """What both boosted models share: `n_estimators` rounds, at a rate α of `learning_rate`.

    Each round learns from a share `subsample` of the rows, drawn by chance from `seed`. The other
    settings are `DecisionTree`'s. `start_` is F before round 1, `trees_[k]` lists the trees of
    round k + 1, and `train_score_[k]` is the mean loss on all the training rows after it.
    """

    trees_: list[list[DecisionTreeRegressor]]
    rules = DecisionTreeRegressor.rules | {
        "n_estimators": at_least(1),
        "learning_rate": positive,
        "subsample": share_of_rows,
    }

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        subsample: float = 1.0,
        max_depth: int | None = 3,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_features: MaxFeatures = None,
        seed: int | None = 0,
    ) -> None:
        self.n_estimators, self.learning_rate = n_estimators, learning_rate
        self.max_depth, self.max_features, self.subsample = max_depth, max_features, subsample
        self.min_samples_split, self.min_samples_leaf = min_samples_split, min_samples_leaf
        self.seed = seed

    def _draw_rows(self, m: int, rng: np.random.Generator) -> Vector:
        """The numbers of the rows that one round learns from."""
        return np.sort(rng.permutation(m)[: max(1, int(self.subsample * m))])

    def _new_tree(self, rng: np.random.Generator) -> DecisionTreeRegressor:
        return DecisionTreeRegressor(
            max_depth=self.max_depth,
            min_samples_split=self.min_samples_split,
            min_samples_leaf=self.min_samples_leaf,
            max_features=self.max_features,
            seed=int(rng.integers(2**32)),
        )

    def _record(self, losses: list[float]) -> None:
        """Keep the losses so far, from before round 1 on, and speak up if they have grown."""
        self.train_score_ = np.array(losses[1:])
        message = (
            f"Boosting diverged: the training loss rose from {losses[0]:.3g} to {losses[-1]:.3g}. "
            f"Try a learning_rate below {self.learning_rate:g}."
        )
        if losses[-1] > 1e100 * losses[0]:  # stop before the numbers overflow
            raise ValueError(message)
        if losses[-1] > 1.001 * losses[0] and len(self.train_score_) == self.n_estimators:
            warnings.warn(message, ConvergenceWarning, stacklevel=5)

    @property
    def feature_importances_(self) -> Vector:
        """Each feature's share of the squared residuals that the trees removed."""
        check_is_fitted(self)
        gains = [tree.gain_by_feature() for trees in self.trees_ for tree in trees]
        return as_shares(np.sum(gains, axis=0))


class GradientBoostingRegressor(GradientBoosting, Regressor):
    """Starts from the mean of y, and fits one tree a round to the residuals: the squared loss."""

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        rng = np.random.default_rng(self.seed)
        self.start_ = y.mean()
        self.trees_ = []

        def fit_and_keep(X: Matrix, residuals: Vector) -> Predict:
            rows = self._draw_rows(len(X), rng)
            tree = self._new_tree(rng).fit(X[rows], residuals[rows])
            self.trees_.append([tree])
            return tree.predict

        predictions = np.full(len(y), self.start_)
        losses = [np.mean((y - predictions) ** 2)]
        for _ in progress(self.n_estimators, "Boosting"):
            predictions = boosting_round(fit_and_keep, X, y, predictions, self.learning_rate)
            losses.append(np.mean((y - predictions) ** 2))
            self._record(losses)
        return self

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The predictions after the last round."""
        return self.start_ + self.learning_rate * sum(tree.predict(X) for [tree] in self.trees_)

    @checks_new_rows
    def staged_predict(self, X: Matrix) -> Iterator[Vector]:
        """The predictions after one round, after two, and so on."""
        corrections = np.array([tree.predict(X) for [tree] in self.trees_])
        return iter(staged_predictions(self.start_, corrections, self.learning_rate))


class GradientBoostingClassifier(GradientBoosting, ProbabilisticClassifier):
    """Boosts a score for each class, whose softmax is the probabilities: the cross-entropy loss."""

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        rng = np.random.default_rng(self.seed)
        self.classes_, y = np.unique(y, return_inverse=True)
        Y = one_hot(y)
        self.start_ = np.log(Y.mean(axis=0))  # the softmax of these is each class's share
        self.trees_ = []

        scores = np.tile(self.start_, (len(y), 1))
        losses = [cross_entropy(Y, scores)]
        for _ in progress(self.n_estimators, "Boosting"):
            rows = self._draw_rows(len(X), rng)
            each_class = zip(Y[rows].T, softmax(scores[rows]).T)
            trees = [self._fit_tree(X[rows], in_class, p, rng) for in_class, p in each_class]
            self.trees_.append(trees)
            scores = scores + self.learning_rate * correction(trees, X)
            losses.append(cross_entropy(Y, scores))
            self._record(losses)
        return self

    def _fit_tree(
        self, X: Matrix, in_class: Vector, p: Vector, rng: np.random.Generator
    ) -> DecisionTreeRegressor:
        """A tree for one class's pseudo-residuals, with Newton's step in each leaf."""
        residuals, curvatures, k = in_class - p, p * (1 - p), len(self.classes_)
        tree = self._new_tree(rng).fit(X, residuals)
        for leaf, rows in leaves_reached(tree.tree_, X):
            curvature = curvatures[rows].sum() + 1e-12  # never 0, however sure the model is
            leaf["label"] = (k - 1) / k * residuals[rows].sum() / curvature
        return tree

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """The probability of each class after the last round."""
        total = sum(correction(trees, X) for trees in self.trees_)
        return softmax(self.start_ + self.learning_rate * total)

    @checks_new_rows
    def staged_predict_proba(self, X: Matrix) -> Iterator[Matrix]:
        """The probabilities after one round, after two, and so on."""
        corrections = np.array([correction(trees, X) for trees in self.trees_])
        return iter(softmax(staged_predictions(self.start_, corrections, self.learning_rate)))

    def staged_predict(self, X: Any) -> Iterator[Vector]:
        """The likeliest labels after one round, after two, and so on."""
        return (self.classes_[p.argmax(axis=1)] for p in self.staged_predict_proba(X))


def cross_entropy(Y: Matrix, scores: Matrix) -> float:
    """The mean of −log p, where p is the probability of each row's true class. Y is one-hot."""
    return -np.mean(log_softmax(scores, axis=1)[Y == 1])


def correction(trees: list[DecisionTreeRegressor], X: Matrix) -> Matrix:
    """One round's correction to the scores: a column for each class, from that class's tree."""
    return np.column_stack([tree.predict(X) for tree in trees])
