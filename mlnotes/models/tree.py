"""Decision trees: ask the question that best separates the targets, then ask again on each side."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least
from mlnotes.features import one_hot
from mlnotes.models.old_base import Model, ProbabilisticClassifier, Regressor, one_of, optional
from mlnotes.models.tree_growth import Grower, Sample
from mlnotes.models.tree_nodes import LEAF, importances
from mlnotes.models.tree_splits import Columns, Splitter

MaxFeatures = int | float | str | None


def features_to_try(max_features: Any, n: int) -> int:
    """How many of the n features each split chooses among."""
    match max_features:
        case None:
            return n
        case "sqrt":
            return math.isqrt(n)
        case "log2":
            return max(1, int(math.log2(n)))
        case bool():
            pass
        case Integral() if 1 <= int(max_features) <= n:
            return int(max_features)
        case Real() if 0 < float(max_features) <= 1:
            return max(1, int(float(max_features) * n))
    raise ValueError(
        f"max_features must be a count from 1 to {n}, a share above 0 and up to 1.0, "
        f"'sqrt', 'log2' or None, not {max_features!r}."
    )


class TreeModel(Model):
    """The settings that trees, forests and boosting have in common.

    A node stays a leaf at `max_depth`, or with fewer than `min_samples_split` rows. No split
    leaves fewer than `min_samples_leaf` rows on a side. Each split chooses among `max_features`
    features, drawn at random with `seed`.
    """

    max_depth: int | None
    min_samples_split: int
    min_samples_leaf: int
    max_features: MaxFeatures
    seed: int | None
    _rules = {
        "max_depth": optional(at_least(1)),
        "min_samples_split": at_least(2),
        "min_samples_leaf": at_least(1),
    }

    def _grower(self, X: Matrix, criterion: str, rng: np.random.Generator | None) -> Grower:
        return Grower(
            Splitter(Columns(X), criterion, self.min_samples_leaf),
            self.max_depth or math.inf,
            self.min_samples_split,
            features_to_try(self.max_features, X.shape[1]),
            rng,
        )


CLASSIFIER_RULES = {**TreeModel._rules, "criterion": one_of("gini", "entropy")}


class _DecisionTree(TreeModel):
    def _grow(self, X: Matrix, targets: Matrix, criterion: str) -> None:
        rng = None if self.max_features is None else np.random.default_rng(self.seed)
        everything = Sample(np.arange(len(X)), np.ones(len(X)), targets)
        (self.tree_,) = self._grower(X, criterion, rng).grow([everything])

    @property
    def feature_importances_(self) -> Vector:
        """Each feature's share of the impurity that the splits removed."""
        self._require_fit()
        return importances([self.tree_], self.n_features_in_)

    def apply(self, X: Any) -> Vector:
        """The number of the leaf that each row of X lands in."""
        X = self._checked(X)
        return self.tree_.apply(X)

    def get_depth(self) -> int:
        """The most questions that any row is asked."""
        self._require_fit()
        return int(self.tree_.depth.max())

    def get_n_leaves(self) -> int:
        """The number of regions that the tree divides the rows into."""
        self._require_fit()
        return int(np.sum(self.tree_.feature == LEAF))


class DecisionTreeClassifier(_DecisionTree, ProbabilisticClassifier):
    """Splits to lower the "gini" impurity or the "entropy"; a leaf holds the share of each class.

    Of equally good splits, the first feature and the lowest threshold win. `tree_` holds the fitted
    nodes, and `TreeModel` has the settings.
    """

    _rules = CLASSIFIER_RULES

    def __init__(
        self,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_features: MaxFeatures = None,
        seed: int | None = 0,
    ) -> None:
        self.criterion, self.max_depth, self.max_features = criterion, max_depth, max_features
        self.min_samples_split, self.min_samples_leaf = min_samples_split, min_samples_leaf
        self.seed = seed

    def _fit(self, X: Matrix, y: Vector) -> None:
        self._grow(X, one_hot(y).T, self.criterion)

    def predict_proba(self, X: Any) -> Matrix:
        """The share of each class in the leaf that each row of X lands in."""
        leaves = self.apply(X)
        return self.tree_.value[leaves]


class DecisionTreeRegressor(_DecisionTree, Regressor):
    """Splits to lower the squared error; a leaf holds the mean of its targets.

    In all else it is like `DecisionTreeClassifier`.
    """

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        max_features: MaxFeatures = None,
        seed: int | None = 0,
    ) -> None:
        self.max_depth, self.max_features, self.seed = max_depth, max_features, seed
        self.min_samples_split, self.min_samples_leaf = min_samples_split, min_samples_leaf

    def _fit(self, X: Matrix, y: Vector) -> None:
        self._grow(X, y[None], "squared_error")

    def predict(self, X: Any) -> Vector:
        """The mean target in the leaf that each row of X lands in."""
        leaves = self.apply(X)
        return self.tree_.value[leaves, 0]
