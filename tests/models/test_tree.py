import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import tree as peer
from sklearn.datasets import load_wine, make_classification, make_friedman1

from mlnotes.models import DecisionTreeClassifier, DecisionTreeRegressor, tree_splits
from mlnotes.models.tree import features_to_try
from mlnotes.models.tree_nodes import LEAF


def single(X):
    """scikit-learn rounds X to single precision, so both get numbers that survive it."""
    return X.astype(np.float32).astype(float)


@pytest.mark.parametrize(
    "settings", [{"max_depth": 3}, {"min_samples_leaf": 12}, {"min_samples_split": 90}]
)
def test_regression_equals_scikit_learn(settings):
    X, y = make_friedman1(900, 6, noise=1, random_state=0)
    X = single(X)
    ours = DecisionTreeRegressor(**settings).fit(X[:600], y[:600])
    theirs = peer.DecisionTreeRegressor(**settings, random_state=0).fit(X[:600], y[:600])
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())


def reading_order(tree, node=0):
    """A node, all to its left, then all to its right."""
    below = [reading_order(tree, child) for child in tree.children[node] if child != LEAF]
    return sum(below, [node])


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("classes", [2, 5])
def test_classification_equals_scikit_learn_node_for_node(criterion, classes):
    X, y = make_classification(1500, 8, n_informative=6, n_classes=classes, random_state=1)
    X, settings = single(X), {"criterion": criterion, "max_depth": 4, "min_samples_leaf": 25}
    ours = DecisionTreeClassifier(**settings).fit(X, y)
    theirs = peer.DecisionTreeClassifier(**settings, random_state=0).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)
    tree, nodes = ours.tree_, reading_order(ours.tree_)
    assert_array_equal(tree.n_samples[nodes], theirs.tree_.n_node_samples)
    assert_allclose(tree.impurity[nodes], theirs.tree_.impurity, atol=1e-12)
    assert_allclose(
        [tree.threshold[node] for node in nodes if tree.feature[node] != LEAF],
        theirs.tree_.threshold[theirs.tree_.feature >= 0],
    )


def test_one_hot_and_mostly_zero_columns_equal_scikit_learn():
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.1, (800, 10))
    X = np.hstack([np.eye(30)[rng.integers(30, size=800)], counts, -counts[::-1]])
    y = X @ rng.normal(size=50) + rng.normal(size=800)
    theirs = peer.DecisionTreeRegressor(min_samples_leaf=5, random_state=0).fit(X, y)
    assert_allclose(
        DecisionTreeRegressor(min_samples_leaf=5).fit(X, y).predict(X), theirs.predict(X)
    )


def slow_splits(X, targets, leaf):
    """Each node's (feature, threshold) in reading order, by trying every cut in exact fractions."""

    def error(part):
        return int((part**2).sum()) - Fraction(int((part.sum(axis=0) ** 2).sum()), len(part))

    options = []
    for feature, column in enumerate(X.T):
        values = np.unique(column)
        for threshold in (values[1:] + values[:-1]) / 2:
            left = column <= threshold
            if leaf <= left.sum() <= len(X) - leaf:
                options.append((error(targets[left]) + error(targets[~left]), feature, threshold))
    if not options or error(targets) == 0:
        return [None]
    _, feature, threshold = min(options)
    left = X[:, feature] <= threshold
    below = [slow_splits(X[side], targets[side], leaf) for side in (left, ~left)]
    return [(feature, threshold), *below[0], *below[1]]


def splits(model):
    tree = model.tree_
    asked = [(tree.feature[node], tree.threshold[node]) for node in reading_order(tree)]
    return [None if feature == LEAF else (feature, threshold) for feature, threshold in asked]


@given(st.integers(0, 10**6), st.integers(2, 60), st.integers(1, 3), st.sampled_from([1, 2**15]))
def test_every_split_is_the_first_of_the_best(seed, m, leaf, block):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(5, size=(m, 3)), np.array([0, 1, *rng.integers(3, size=m - 2)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tree_splits, "BLOCK", block)
        regressor = DecisionTreeRegressor(min_samples_leaf=leaf).fit(X, y)
        classifier = DecisionTreeClassifier(min_samples_leaf=leaf).fit(X, y)
    assert splits(regressor) == slow_splits(X, y[:, None], leaf)
    assert splits(classifier) == slow_splits(X, np.eye(3, dtype=int)[y], leaf)


@given(arrays(float, 20, elements=st.floats(allow_nan=False, allow_infinity=False), unique=True))
def test_any_different_floats_can_be_told_apart(x):
    y = np.arange(20.0)
    assert_array_equal(DecisionTreeRegressor().fit(x[:, None], y).predict(x[:, None]), y)


def test_neighbouring_floats_can_be_told_apart():
    X = 1 + np.arange(4)[:, None] * np.finfo(float).eps
    assert DecisionTreeClassifier().fit(X, list("abab")).predict(X).tolist() == list("abab")


@pytest.mark.parametrize("scale, shift", [(2.0**-200, 0), (2.0**200, 0), (1, 2.0**45)])
def test_the_units_of_the_target_do_not_change_the_tree(scale, shift):
    X, y = make_friedman1(200, 5, random_state=0)
    plain = DecisionTreeRegressor().fit(X, y.round())
    assert splits(DecisionTreeRegressor().fit(X, y.round() * scale + shift)) == splits(plain)


def test_a_tree_can_be_deeper_than_pythons_recursion_limit():
    X, y = np.arange(1100)[:, None], np.arange(1100) % 2
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier().fit(X, y)))
    assert model.get_depth() == 1099
    assert model.score(X, y) == 1


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_a_split_that_gains_nothing_still_leads_on_to_exclusive_or(criterion):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert DecisionTreeClassifier(criterion=criterion).fit(X, y).score(X, y) == 1


def test_identical_rows_make_a_single_leaf():
    model = DecisionTreeClassifier().fit(np.ones((4, 2)), ["no", "yes", "yes", "yes"])
    assert_allclose(model.predict_proba([[0, 5]]), [[0.25, 0.75]])
    assert_array_equal(model.feature_importances_, [0, 0])
    assert model.get_n_leaves() == 1


def test_constant_features_do_not_end_the_search():
    X = np.zeros((30, 9))
    X[:, 4] = y = np.arange(30)
    assert DecisionTreeRegressor(max_features=1).fit(X, y).score(X, y) == 1


def test_following_the_nodes_gives_the_prediction():
    X, y = load_wine(return_X_y=True)
    model = DecisionTreeClassifier(max_depth=3).fit(X, y)
    for row, shares in zip(X, model.predict_proba(X)):
        tree, node = model.tree_, 0
        while tree.feature[node] != LEAF:
            left, right = tree.children[node]
            node = left if row[tree.feature[node]] <= tree.threshold[node] else right
        assert_array_equal(tree.value[node], shares)


def test_max_features_is_read_as_scikit_learn_reads_it():
    settings = [None, "sqrt", "log2", 1, 1.0, 0.5, 0.001, np.int64(3)]
    assert [features_to_try(setting, 57) for setting in settings] == [57, 7, 5, 1, 57, 28, 1, 3]


@pytest.mark.parametrize(
    "name, value",
    [("max_features", value) for value in (0, 3, 1.5, "all", True)]
    + [("max_depth", 0), ("min_samples_split", 1), ("min_samples_leaf", 0), ("criterion", "mse")],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        DecisionTreeClassifier(**{name: value}).fit(np.eye(2), [0, 1])


def test_too_many_rows_are_refused():
    with pytest.raises(ValueError, match="at most 2,097,152"):
        DecisionTreeRegressor().fit(np.zeros((2**21 + 1, 1)), np.zeros(2**21 + 1))
