"""Lesson 17: ask the question that best unmixes a group, and then ask again on each side."""

from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.utils.validation import check_is_fitted

from mlnotes.arrays import Array, Matrix, Vector, at_least, class_numbers, expects, zeros_and_ones
from mlnotes.features import one_hot
from mlnotes.models.base import (
    Model,
    ProbabilisticClassifier,
    Regressor,
    checks_new_rows,
    checks_training_data,
)
from mlnotes.models.fast_tree import FastTree, Grower
from mlnotes.models.tree_support import CRITERION_RULE, TREE_RULES, features_offered, keeps_settings

# A leaf is {"label": 2}. A question is {"feature": 1, "threshold": 6.0, "left": ..., "right": ...}.
Tree: TypeAlias = dict[str, Any]


@expects(y=class_numbers)
def gini_impurity(y: Vector) -> float:
    """The chance that two labels drawn from y differ: 1 − Σp²."""
    shares = np.bincount(y) / len(y)
    return float(1 - np.sum(shares**2))


@expects(y=("m", class_numbers), goes_left=("m", zeros_and_ones))
def split_gain(y: Vector, goes_left: Vector) -> float:
    """The impurity of y, less that of its two sides, each weighted by its share of the rows."""
    goes_left = goes_left == 1  # so that 1 and 0 will do for True and False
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


@expects(X="m n")
def predict_with_tree(tree: Tree, X: Matrix) -> Array:
    """The label of the leaf that each row of X reaches."""
    labels = []
    for row in X:
        node = tree
        while "label" not in node:
            node = node["left"] if row[node["feature"]] <= node["threshold"] else node["right"]
        labels.append(node["label"])
    return np.array(labels)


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


@keeps_settings
class TreeModel(Model):
    """The settings of any model that is made of trees."""

    rules = TREE_RULES
    max_depth: int | None = None  # the most questions that a row is asked; None for no limit
    min_samples_split: int = 2  # a group with fewer rows stays a leaf
    min_samples_leaf: int = 1  # no question may leave fewer rows on a side
    max_features: int | float | str | None = None  # how many features a question may try; None: all
    seed: int | None = 0  # for whatever is drawn by chance

    def _grower(self, X: Matrix, criterion: str, ties_by_chance: bool = False) -> Grower:
        """A quick `grow_tree` for X, with these settings.

        A tie goes to the first feature that is tried. They are tried in order, or in a random
        order if `max_features` or `ties_by_chance` is set.
        """
        by_chance = ties_by_chance or self.max_features is not None
        return Grower(
            X,
            criterion,
            self.max_depth,
            self.min_samples_split,
            self.min_samples_leaf,
            max_features=features_offered(self.max_features, X.shape[1]),
            rng=np.random.default_rng(self.seed) if by_chance else None,
        )


class DecisionTree(TreeModel):
    """What both kinds of tree share. A leaf's label is the mean of its rows' targets."""

    def _grow(self, X: Matrix, targets: Array, criterion: str) -> None:
        self.fast_tree_ = self._grower(X, criterion).grow(targets, rows=np.arange(len(X)))
        self.feature_importances_ = importances([self.fast_tree_], X.shape[1])

    @property  # so it is read like a variable: model.tree_
    def tree_(self) -> Tree:
        """The tree as dictionaries, like those from `grow_tree`."""
        check_is_fitted(self)
        return self.fast_tree_.as_dictionaries()

    def get_depth(self) -> int:
        """The most questions that any row is asked."""
        check_is_fitted(self)
        return int(self.fast_tree_.depth.max())

    def get_n_leaves(self) -> int:
        """The number of regions that the tree cuts."""
        check_is_fitted(self)
        return self.fast_tree_.count_leaves()


class DecisionTreeRegressor(DecisionTree, Regressor):
    """Asks the questions that leave the least squared error."""

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        self._grow(X, y, "squared_error")
        return self

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The mean of y in the leaf that each row reaches."""
        return self.fast_tree_.predict(X)


@keeps_settings
class DecisionTreeClassifier(DecisionTree, ProbabilisticClassifier):
    """Asks the questions that remove the most impurity."""

    rules = TREE_RULES | CRITERION_RULE
    criterion: str = "gini"  # or "entropy"

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)  # the names, and y as their numbers
        self._grow(X, one_hot(y), self.criterion)
        return self

    @checks_new_rows
    def predict_proba(self, X: Matrix) -> Matrix:
        """The share of each class in the leaf that each row reaches."""
        return self.fast_tree_.predict(X)


def importances(trees: list[FastTree], n: int) -> Vector:
    """Each of the n features' share of the impurity that the trees removed, if they removed any."""
    gains = np.sum([tree.gain_by_feature(n) for tree in trees], axis=0)
    return gains / gains.sum() if gains.sum() > 0 else np.zeros(n)
