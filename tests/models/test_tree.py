import copy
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

from mlnotes.models import DecisionTreeClassifier, DecisionTreeRegressor, fast_tree
from mlnotes.models.tree import (
    best_split,
    gini_impurity,
    grow_tree,
    predict_with_tree,
    regression_stump,
    split_gain,
)
from mlnotes.models.tree_support import features_offered

CRITERIA = st.sampled_from(["gini", "entropy"])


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


def reading_order(node):
    """A node, all to its left, then all to its right."""
    if "label" in node:
        return [node]
    return [node, *reading_order(node["left"]), *reading_order(node["right"])]


def numbers_in_reading_order(tree, node=0):
    below = [] if tree.feature[node] == fast_tree.LEAF else tree.children[node]
    return np.concatenate([[node], *(numbers_in_reading_order(tree, child) for child in below)])


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("classes", [2, 5])
def test_classification_equals_scikit_learn_node_for_node(criterion, classes):
    X, y = make_classification(1500, 8, n_informative=6, n_classes=classes, random_state=1)
    X, settings = single(X), {"criterion": criterion, "max_depth": 4, "min_samples_leaf": 25}
    ours = DecisionTreeClassifier(**settings).fit(X, y)
    theirs = peer.DecisionTreeClassifier(**settings, random_state=0).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)
    tree, asks = theirs.tree_, theirs.tree_.feature >= 0
    questions = [node for node in reading_order(ours.tree_) if "label" not in node]
    assert_allclose([node["threshold"] for node in questions], tree.threshold[asks])
    mixing = tree.impurity * tree.n_node_samples
    removed = mixing - mixing[tree.children_left] - mixing[tree.children_right]
    fast, numbers = ours.fast_tree_, numbers_in_reading_order(ours.fast_tree_)
    assert_allclose(fast.weighted_gain[numbers][asks], removed[asks])
    assert_array_equal(numbers[theirs.apply(X)], fast.leaves(X))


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
    nodes = reading_order(model.tree_)
    return [None if "label" in node else (node["feature"], node["threshold"]) for node in nodes]


def assert_same_tree(fast, node, plain, X, y, classes):
    if "label" in plain:
        if fast.feature[node] == fast_tree.LEAF:
            assert classes[np.argmax(np.round(fast.label[node], 9))] == plain["label"]
        else:  # the one difference: the class goes on where nothing is gained yet
            assert fast.weighted_gain[node] == pytest.approx(0) and gini_impurity(y) > 0
        return
    assert (fast.feature[node], fast.threshold[node]) == (plain["feature"], plain["threshold"])
    assert fast.weighted_gain[node] == pytest.approx(len(y) * best_split(X, y)[2])
    goes_left = X[:, plain["feature"]] <= plain["threshold"]
    for child, side, rows in zip(fast.children[node], ["left", "right"], [goes_left, ~goes_left]):
        assert_same_tree(fast, child, plain[side], X[rows], y[rows], classes)


@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(1, 6), st.sampled_from([2, 4, 50]))
def test_the_class_grows_the_lessons_tree(seed, m, depth, values):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(values, size=(m, 3)) - 1.0, np.array([0, 1, *rng.integers(4, size=m - 2)])
    model = DecisionTreeClassifier(max_depth=depth).fit(X, y)
    assert_same_tree(model.fast_tree_, 0, grow_tree(X, y, depth), X, y, model.classes_)


@given(st.integers(0, 10**6), st.integers(2, 60))
def test_a_regression_tree_of_depth_one_is_the_lessons_stump(seed, m):
    rng = np.random.default_rng(seed)
    x, y = np.array([0, 1, *rng.integers(-9, 9, size=m - 2)]), rng.normal(size=m)
    tree = DecisionTreeRegressor(max_depth=1).fit(x[:, None], y).tree_
    stump = tree["threshold"], tree["left"]["label"], tree["right"]["label"]
    assert stump == pytest.approx(regression_stump(x, y))


@given(st.integers(0, 10**6), st.integers(2, 60), st.integers(1, 3), st.sampled_from([1, 2**15]))
def test_every_split_is_the_first_of_the_best(seed, m, leaf, block):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(5, size=(m, 3)), np.array([0, 1, *rng.integers(3, size=m - 2)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fast_tree, "BLOCK", block)
        regressor = DecisionTreeRegressor(min_samples_leaf=leaf).fit(X, y)
        classifier = DecisionTreeClassifier(min_samples_leaf=leaf).fit(X, y)
    assert splits(regressor) == slow_splits(X, y[:, None], leaf)
    assert splits(classifier) == slow_splits(X, np.eye(3, dtype=int)[y], leaf)


@given(st.integers(0, 10**6), CRITERIA, st.sampled_from([None, 2]))
def test_tallying_and_sorting_grow_the_same_tree(seed, criterion, max_features):
    rng = np.random.default_rng(seed)
    X = rng.integers(-2, 3, (50, 6)) * (rng.random((50, 6)) < [0, 0.05, 0.1, 0.3, 0.6, 1])
    y = np.array([0, 1, *rng.integers(3, size=48)])
    model = DecisionTreeClassifier(criterion=criterion, max_features=max_features, seed=seed)
    trees = []
    for rows_a_bin in (0, 2, 100):  # always tally, do both, always sort
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(fast_tree, "ROWS_A_BIN", rows_a_bin)
            trees.append(model.fit(X, y).tree_)
    assert trees[0] == trees[1] == trees[2]


@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from([2, 50]), CRITERIA)
def test_trees_grown_together_are_those_grown_on_each_sample(seed, leaf, values, criterion):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(values, size=(40, 3)), rng.permutation(40) % 3
    samples = [rng.choice(40, size) for size in (40, 25, 40)]
    model = DecisionTreeClassifier(min_samples_leaf=leaf, criterion=criterion)
    grown = model._grower(X, criterion).grow_each(np.eye(3)[y], samples)
    for tree, drawn in zip(grown, samples, strict=True):
        model.fit(X[drawn], y[drawn])
        assert_array_equal(tree.leaves(X), model.fast_tree_.leaves(X))
        assert_allclose(tree.predict(X)[:, model.classes_], model.predict_proba(X), atol=1e-12)
        assert tree.depth.max() == model.get_depth()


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


def test_huge_targets_in_one_node_do_not_disturb_the_next():
    X, y = make_friedman1(400, 5, random_state=0)
    huge = np.arange(400) < 200
    X[huge, 0], y[huge] = -1, 1e18 * (y[huge] + 100)
    alone = DecisionTreeRegressor(max_depth=3).fit(X[~huge], y[~huge])
    together = DecisionTreeRegressor(max_depth=4).fit(X, y)
    assert_allclose(together.predict(X[~huge]), alone.predict(X[~huge]))


def test_a_tree_can_be_deeper_than_pythons_recursion_limit():
    X, y = np.arange(1100)[:, None], np.arange(1100) % 2
    model = copy.deepcopy(pickle.loads(pickle.dumps(DecisionTreeClassifier().fit(X, y))))
    assert model.get_depth() == 1099
    assert (model.get_n_leaves(), model.feature_importances_) == (1100, [1])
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
    assert_array_equal(predict_with_tree(model.tree_, X), model.predict_proba(X))


def test_max_features_is_read_as_scikit_learn_reads_it():
    settings = [None, "sqrt", "log2", 1, 1.0, 0.5, 0.001, np.int64(3)]
    assert [features_offered(setting, 57) for setting in settings] == [57, 7, 5, 1, 57, 28, 1, 3]


@pytest.mark.parametrize(
    "name, value",
    [("max_features", value) for value in (0, 3, 1.5, "all", True)]
    + [("max_depth", 0), ("min_samples_split", 1), ("min_samples_leaf", 0), ("criterion", "mse")],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        DecisionTreeClassifier(**{name: value}).fit(np.eye(2), [0, 1])


@pytest.mark.parametrize(
    "function, arguments, cause",
    [
        (gini_impurity, ([0, 0.5],), "whole numbers"),
        (split_gain, ([0, 1, 1], [True, False]), "goes_left has shape"),
        (split_gain, ([0, 1, 1], [0, 1, 2]), "goes_left contains 2"),
        (grow_tree, ([[1], [2]], [0, 1], -1), "depth"),
        (predict_with_tree, ({"label": 1}, [[np.nan]]), "finite"),
        (regression_stump, ([3, 3], [1, 2]), "two different values"),
    ],
)
def test_the_lessons_functions_refuse_bad_input(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)


@pytest.mark.parametrize("method", ["get_depth", "get_n_leaves", "tree_"])
def test_an_unfitted_tree_says_so(method):
    with pytest.raises(ValueError, match="not fitted"):
        getattr(DecisionTreeRegressor(), method)()
