"""Lesson 17: ask the question that best unmixes a group, and then ask again on each side."""

import math
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mlnotes.arrays import (
    Array,
    Matrix,
    Vector,
    at_least,
    class_numbers,
    expects,
    one_of,
    optional,
    zeros_and_ones,
)
from mlnotes.features import one_hot
from mlnotes.models.base import (
    Model,
    ProbabilisticClassifier,
    Regressor,
    checks_new_rows,
    checks_training_data,
)
from mlnotes.models.fast_tree import Grower

# A leaf is {"label": 2}. A question is {"feature": 1, "threshold": 6.0, "left": ..., "right": ...}.
Tree: TypeAlias = dict[str, Any]
MaxFeatures: TypeAlias = int | float | str | None


@expects(y=class_numbers)
def gini_impurity(y: Vector) -> float:
    """The chance that two labels drawn from y differ: 1 − Σp²."""
    shares = np.bincount(y) / len(y)
    return float(1 - np.sum(shares**2))


@expects(y=("m", class_numbers), goes_left=("m", zeros_and_ones))
def split_gain(y: Vector, goes_left: Vector) -> float:
    """The impurity of y, less that of its two sides, each weighted by its share of the rows."""
    goes_left = goes_left.astype(bool)
    left, right = y[goes_left], y[~goes_left]
    after = len(left) * gini_impurity(left) + len(right) * gini_impurity(right)
    return gini_impurity(y) - after / len(y)


def midpoints(column: Vector) -> Vector:
    """The thresholds worth trying: halfway between each two neighbouring values."""
    values = np.unique(column)
    return (values[:-1] + values[1:]) / 2


@expects(X="m n", y=("m", class_numbers))
def best_split(X: Matrix, y: Vector) -> tuple[int, float, float]:
    """The feature, threshold and gain of the best question, or zeros if none gains anything."""
    best = (0, 0.0, 0.0)
    for feature, column in enumerate(X.T):
        for threshold in midpoints(column):
            gain = split_gain(y, column <= threshold)
            if gain > best[2] + 1e-12:  # better by more than a rounding error
                best = (feature, float(threshold), gain)
    return best


@expects(X="m n", y=("m", class_numbers), depth=at_least(0))
def grow_tree(X: Matrix, y: Vector, depth: int) -> Tree:
    """The tree of best questions that asks no row more than `depth` of them."""
    feature, threshold, gain = best_split(X, y)
    if depth == 0 or gain == 0:
        return {"label": int(np.bincount(y).argmax())}
    goes_left = X[:, feature] <= threshold
    left = grow_tree(X[goes_left], y[goes_left], depth - 1)
    right = grow_tree(X[~goes_left], y[~goes_left], depth - 1)
    return {"feature": feature, "threshold": threshold, "left": left, "right": right}


def leaves_reached(tree: Tree, X: Matrix) -> Iterator[tuple[Tree, Vector]]:
    """Each leaf that any row reaches, and the numbers of those rows. The rows go down together."""
    waiting = [(tree, np.arange(len(X)))]
    while waiting:
        node, rows = waiting.pop()
        if len(rows) == 0:
            continue
        if "label" in node:
            yield node, rows
        else:
            goes_left = X[:, node["feature"]][rows] <= node["threshold"]
            waiting += [(node["left"], rows[goes_left]), (node["right"], rows[~goes_left])]


@expects(X="m n")
def predict_with_tree(tree: Tree, X: Matrix) -> Array:
    """The label of the leaf that each row of X reaches."""
    labels, leaf_of_row = [], np.zeros(len(X), dtype=int)
    for number, (leaf, rows) in enumerate(leaves_reached(tree, X)):
        labels.append(leaf["label"])
        leaf_of_row[rows] = number
    return np.array(labels)[leaf_of_row]


@expects(x="m", y="m")
def regression_stump(x: Vector, y: Vector) -> tuple[float, float, float]:
    """The threshold that leaves the least squared error, and the mean of y on each side of it."""
    if x.min() == x.max():
        raise ValueError(f"x is {x[0]:g} throughout; a stump needs two different values.")
    options = []
    for threshold in midpoints(x):
        left, right = y[x <= threshold], y[x > threshold]
        error = squared_error(left) + squared_error(right)
        options.append((error, float(threshold), float(left.mean()), float(right.mean())))
    return min(options)[1:]


def squared_error(y: Vector) -> float:
    """How mixed a group of numbers is: Σ(y − ȳ)²."""
    return float(np.sum((y - y.mean()) ** 2))


class DecisionTree(Model):
    """What both kinds of tree share. `tree_` is a tree of dictionaries, as from `grow_tree`.

    A node stays a leaf at `max_depth`, or with fewer than `min_samples_split` rows, and no question
    leaves fewer than `min_samples_leaf` rows on a side. Each question is offered `max_features`
    features, drawn by chance from `seed`. With None it is offered all, and a tie goes to the first.
    """

    rules = {
        "max_depth": optional(at_least(1)),
        "min_samples_split": at_least(2),
        "min_samples_leaf": at_least(1),
        "seed": optional(at_least(0)),
    }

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

    def _grow(self, X: Matrix, targets: Array, criterion: str) -> None:
        """`grow_tree` by a faster route. A leaf's label is the mean of its rows' targets.

        A question also keeps its "weighted_gain": its gain times its number of rows.
        """
        offered = features_offered(self.max_features, X.shape[1])
        rng = None if self.max_features is None else np.random.default_rng(self.seed)
        limits = self.max_depth, self.min_samples_split, self.min_samples_leaf
        # The nodes of each level, the deepest first. Python saves a model in this order, and so
        # never has to recurse down the tree, which it can do for only a few hundred levels.
        self.levels_ = Grower(criterion, *limits, offered, rng).grow(X, targets)
        [self.tree_] = self.levels_[-1]

    def _nodes(self) -> list[Tree]:
        check_is_fitted(self)
        return [node for level in self.levels_ for node in level]

    def get_depth(self) -> int:
        """The most questions that any row is asked."""
        check_is_fitted(self)
        return len(self.levels_) - 1

    def get_n_leaves(self) -> int:
        """The number of regions that the tree cuts."""
        return sum("label" in node for node in self._nodes())

    def gain_by_feature(self) -> Vector:
        """For each feature, the sum of the weighted gains of the questions about it."""
        questions = [node for node in self._nodes() if "label" not in node]
        gains = np.zeros(self.n_features_in_)
        for question in questions:
            gains[question["feature"]] += question["weighted_gain"]
        return gains

    @property
    def feature_importances_(self) -> Vector:
        """Each feature's share of the impurity that the tree removed."""
        return as_shares(self.gain_by_feature())


class DecisionTreeRegressor(DecisionTree, Regressor):
    """Asks the questions that leave the least squared error. A leaf's label is its mean y."""

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        self._grow(X, y, "squared_error")
        return self

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The mean of y in the leaf that each row reaches."""
        return predict_with_tree(self.tree_, X)


class DecisionTreeClassifier(DecisionTree, ProbabilisticClassifier):
    """Asks the questions that remove the most "gini" impurity, or the most "entropy".

    A leaf's label is the share of each class among its rows: the mean of their one-hot labels.
    """

    rules = DecisionTree.rules | {"criterion": one_of("gini", "entropy")}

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

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        self._grow(X, one_hot(y), self.criterion)
        return self

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """The share of each class in the leaf that each row reaches."""
        return predict_with_tree(self.tree_, X)


def as_shares(amounts: Vector) -> Vector:
    """The amounts divided by their sum, unless all are 0."""
    return amounts / amounts.sum() if amounts.any() else amounts


def features_offered(max_features: Any, n: int) -> int:
    """How many of the n features each question chooses among."""
    match max_features:
        case None:
            return n
        case "sqrt":
            return math.isqrt(n)
        case "log2":
            return max(1, int(math.log2(n)))
        case bool():  # Python counts True as the number 1, but here it is surely a slip
            pass
        case Integral() if 1 <= int(max_features) <= n:
            return int(max_features)
        case Real() if 0 < float(max_features) <= 1:
            return max(1, int(float(max_features) * n))
    raise ValueError(
        f"max_features must be a count from 1 to {n}, a share above 0 and up to 1.0, "
        f"'sqrt', 'log2' or None, not {max_features!r}."
    )
