import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble as peer
from sklearn.datasets import load_diabetes, load_wine, make_classification

from mlnotes.models import DecisionTreeRegressor, RandomForestClassifier, RandomForestRegressor
from mlnotes.models.tree_growth import Grower, Sample
from mlnotes.models.tree_splits import Columns, Splitter

X, y = load_diabetes(return_X_y=True)


def test_weighted_trees_grown_together_equal_trees_grown_alone_on_repeated_rows():
    draws = np.random.default_rng(0).integers(len(X), size=(4, len(X)))
    counted = [np.unique(drawn, return_counts=True) for drawn in draws]
    grower = Grower(Splitter(Columns(X), "squared_error", 1), np.inf, 2, X.shape[1], None)
    trees = grower.grow(Sample(rows, 1.0 * times, y[None, rows]) for rows, times in counted)
    for tree, drawn in zip(trees, draws, strict=True):
        alone = DecisionTreeRegressor().fit(X[drawn], y[drawn])
        assert_allclose(tree.predict(X)[:, 0], alone.predict(X))
        assert_array_equal(tree.n_samples, alone.tree_.n_samples)


def test_without_chance_a_forest_is_one_tree():
    forest = RandomForestRegressor(3, bootstrap=False, max_depth=3).fit(X, y)
    tree = DecisionTreeRegressor(max_depth=3).fit(X, y)
    assert_allclose(forest.predict(X), tree.predict(X))
    assert_allclose(forest.feature_importances_, tree.feature_importances_)


def test_prediction_and_out_of_bag_prediction_are_averages_of_the_trees():
    forest = RandomForestRegressor(130, max_depth=4, oob_score=True).fit(X, y)
    each = forest.tree_predictions(X)
    unseen = np.mean(each, axis=0, where=~forest.in_bag_)
    assert each.shape == (130, len(X))
    assert_allclose(forest.predict(X), each.mean(axis=0))
    assert_allclose(forest.oob_prediction_, unseen)
    assert forest.oob_score_ == pytest.approx(1 - np.mean((y - unseen) ** 2) / y.var())
    assert forest.in_bag_.mean() == pytest.approx(1 - 1 / np.e, abs=0.01)


def test_out_of_bag_accuracy_is_not_fooled_by_memorised_noise():
    labels = np.random.default_rng(0).choice(["heads", "tails"], len(X))
    forest = RandomForestClassifier(40, oob_score=True).fit(X, labels)
    assert forest.score(X, labels) > 0.99
    assert forest.oob_score_ == pytest.approx(0.5, abs=0.08)


def test_probabilities_are_the_votes_of_full_trees_even_for_a_class_of_one():
    X, y = load_wine(return_X_y=True)
    labels = np.array(["a", "b", "c", "rare"])[[3, *y[1:]]]
    forest = RandomForestClassifier(15).fit(X, labels)
    votes = forest.tree_predictions(X)[:, :, None] == forest.classes_
    assert_allclose(forest.predict_proba(X), votes.mean(axis=0))


def test_the_seed_decides_the_forest():
    a, b, c = (RandomForestRegressor(3, seed=seed).fit(X, y).predict(X) for seed in (1, 1, 2))
    assert_array_equal(a, b)
    assert not np.allclose(a, c)


def test_rows_that_no_tree_left_out_are_reported():
    with pytest.warns(UserWarning, match="Raise n_estimators"):
        forest = RandomForestRegressor(2, oob_score=True).fit(X, y)
    assert_array_equal(np.isnan(forest.oob_prediction_), forest.in_bag_.all(axis=0))
    assert np.isfinite(forest.oob_score_)
    with pytest.raises(ValueError, match="needs bootstrap"):
        RandomForestRegressor(oob_score=True, bootstrap=False).fit(X, y)


@pytest.mark.parametrize(
    "model, data",
    [
        (RandomForestRegressor, (X, y)),
        (RandomForestClassifier, make_classification(2300, n_informative=8, random_state=0)),
    ],
)
def test_held_out_score_is_near_scikit_learns(model, data):
    X, y = data
    ours, theirs = (
        forest.fit(X[:300], y[:300]).score(X[300:], y[300:])
        for forest in (model(), getattr(peer, model.__name__)(random_state=0))
    )
    assert ours == pytest.approx(theirs, abs=0.03)
