"""Gradient boosting: a sum of small trees, each fitted to what the sum so far gets wrong."""

import warnings
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, positive
from mlnotes.features import one_hot
from mlnotes.models.old_base import ConvergenceWarning, ProbabilisticClassifier, Regressor
from mlnotes.models.progress import progress
from mlnotes.models.tree import MaxFeatures, TreeModel
from mlnotes.models.tree_growth import Sample
from mlnotes.models.tree_nodes import LEAF, Tree, importances


def _share(name: str, value: Any) -> float:
    if positive(name, value) > 1:
        raise ValueError(f"{name} is a share of the rows, so at most 1.0, not {value!r}.")
    return float(value)


class _Boosting(TreeModel):
    """Gradient descent on the scores themselves. They have a row for each tree of a round."""

    _rules = {
        **TreeModel._rules,
        "n_estimators": at_least(1),
        "learning_rate": positive,
        "subsample": _share,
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

    def _loss_and_residuals(self, targets: Matrix, scores: Matrix) -> tuple[float, Matrix]:
        """The mean loss, and the direction in which each score should move to lower it."""
        raise NotImplementedError

    def _set_leaves(self, tree: Tree, leaves: Vector, targets: Vector, residuals: Vector) -> None:
        """Give each leaf the step that suits the loss. For squared error the mean already does."""

    def _boost(self, X: Matrix, targets: Matrix, start: Vector) -> None:
        m, rng = len(X), np.random.default_rng(self.seed)
        grower = self._grower(X, "squared_error", rng)
        rows, weights = np.arange(m), np.ones(max(1, int(self.subsample * m)))
        self.start_, self._rate = start, self.learning_rate
        self.trees_: list[list[Tree]] = []
        self.train_score_ = np.empty(self.n_estimators)

        scores = start[:, None].repeat(m, axis=1)
        first_loss, residuals = self._loss_and_residuals(targets, scores)
        for stage in progress(self.n_estimators, "Boosting"):
            if self.subsample < 1:
                rows = rng.choice(m, len(weights), replace=False)
            trees = list(grower.grow(Sample(rows, weights, r[None, rows]) for r in residuals))
            for tree, score, target, residual in zip(trees, scores, targets, residuals):
                leaves = tree.apply(X)
                self._set_leaves(tree, leaves[rows], target[rows], residual[rows])
                score += self.learning_rate * tree.value[leaves, 0]
            self.trees_.append(trees)
            loss, residuals = self._loss_and_residuals(targets, scores)
            self.train_score_[stage] = loss
            if loss > 1e100 * first_loss:  # stop short of overflow
                raise ValueError(self._diverged(first_loss, loss))
        if loss > 1.001 * first_loss:
            warnings.warn(self._diverged(first_loss, loss), ConvergenceWarning, stacklevel=4)

    def _diverged(self, first_loss: float, loss: float) -> str:
        return (
            f"Boosting diverged: the training loss rose from {first_loss:.3g} to {loss:.3g}. "
            f"Try a learning_rate below {self.learning_rate:g}."
        )

    def _stages(self, X: Matrix) -> Iterator[Matrix]:
        """The scores after each round."""
        scores = self.start_[:, None]
        for trees in self.trees_:
            scores = scores + self._rate * np.array([tree.predict(X)[:, 0] for tree in trees])
            yield scores

    def _scores(self, X: Any) -> Matrix:
        """The scores after the last round."""
        return deque(self._stages(self._checked(X)), maxlen=1).pop()

    @property
    def feature_importances_(self) -> Vector:
        """Each feature's share of the squared residuals that the splits removed."""
        self._require_fit()
        return importances([tree for trees in self.trees_ for tree in trees], self.n_features_in_)


class GradientBoostingRegressor(_Boosting, Regressor):
    """Starts from the mean, and adds `learning_rate` times a tree fitted to the residuals.

    It does so for `n_estimators` rounds, each on a `subsample` of the rows. `trees_[k]` lists the
    trees of round k, and `train_score_[k]` is the mean squared error on all the training rows
    after it. `TreeModel` has the other settings.
    """

    def _fit(self, X: Matrix, y: Vector) -> None:
        self._boost(X, y[None], start=np.array([y.mean()]))

    def _loss_and_residuals(self, targets: Matrix, scores: Matrix) -> tuple[float, Matrix]:
        residuals = targets - scores
        return float(np.mean(residuals**2)), residuals

    def predict(self, X: Any) -> Vector:
        """The prediction for each row of X after the last round."""
        return self._scores(X)[0]

    def staged_predict(self, X: Any) -> Iterator[Vector]:
        """The predictions after one round, after two, and so on."""
        return (scores[0].copy() for scores in self._stages(self._checked(X)))


class GradientBoostingClassifier(_Boosting, ProbabilisticClassifier):
    """Boosts log-odds to lower the cross-entropy, which is its `train_score_`.

    A round adds a tree for each class, or a single tree if there are only two. In all else it is
    like `GradientBoostingRegressor`.
    """

    def _fit(self, X: Matrix, y: Vector) -> None:
        targets = one_hot(y).T
        start = np.log(targets.mean(axis=1))
        if len(targets) == 2:  # the first class keeps a score of zero
            targets, start = targets[1:], start[1:] - start[0]
        self._boost(X, targets, start)

    def _loss_and_residuals(self, targets: Matrix, scores: Matrix) -> tuple[float, Matrix]:
        log_p = _log_probabilities(scores)
        every_class = targets if len(targets) > 1 else np.vstack([1 - targets, targets])
        loss = -np.sum(every_class * log_p) / targets.shape[1]
        return float(loss), targets - np.exp(log_p[-len(targets) :])

    def _set_leaves(self, tree: Tree, leaves: Vector, targets: Vector, residuals: Vector) -> None:
        """One Newton step: the leaf's slope over its curvature (Friedman 2001)."""
        p, k = targets - residuals, len(self.classes_)
        slope = np.bincount(leaves, residuals, len(tree.value))
        curvature = np.bincount(leaves, p * (1 - p), len(tree.value))
        step = slope / np.where(curvature > 1e-150, curvature, np.inf)
        is_leaf = tree.feature == LEAF
        tree.value[is_leaf, 0] = step[is_leaf] * ((k - 1) / k if k > 2 else 1)

    def predict_proba(self, X: Any) -> Matrix:
        """The probability of each class after the last round."""
        return np.exp(_log_probabilities(self._scores(X))).T

    def staged_predict_proba(self, X: Any) -> Iterator[Matrix]:
        """The probabilities after one round, after two, and so on."""
        return (np.exp(_log_probabilities(scores)).T for scores in self._stages(self._checked(X)))

    def staged_predict(self, X: Any) -> Iterator[Vector]:
        """The likeliest labels after one round, after two, and so on."""
        return (self.classes_[p.argmax(axis=1)] for p in self.staged_predict_proba(X))


def _log_probabilities(scores: Matrix) -> Matrix:
    """The logarithm of the softmax of each column. A lone score competes with zero."""
    if len(scores) == 1:
        scores = np.vstack([np.zeros_like(scores), scores])
    scores = scores - scores.max(axis=0)
    return scores - np.log(np.exp(scores).sum(axis=0))
