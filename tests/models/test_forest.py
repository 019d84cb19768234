import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble as peer
from sklearn.datasets import load_diabetes, load_wine, make_classification
from sklearn.metrics import r2_score

from mlnotes.models import DecisionTreeRegressor, RandomForestClassifier, RandomForestRegressor
from mlnotes.models.forest import forest_vote, out_of_bag_error

X, y = load_diabetes(return_X_y=True)


def test_each_tree_has_memorised_its_own_bag():
    forest = RandomForestRegressor(4).fit(X, y)
    for predictions, in_bag in zip(forest.tree_predictions(X), forest.in_bag_, strict=True):
        assert_array_equal(predictions[in_bag], y[in_bag])
        assert np.mean(predictions[~in_bag] == y[~in_bag]) < 0.1


@given(st.integers(0, 10**6), st.integers(1, 8))
@settings(max_examples=15)
@pytest.mark.filterwarnings("ignore:oob_score_ leaves out")
def test_the_class_votes_and_scores_as_the_lesson_does(seed, n_trees):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(30, 4)), rng.permutation(30) % 2
    forest = RandomForestClassifier(n_trees, oob_score=True, seed=seed).fit(X, y)
    votes = forest.tree_predictions(X)
    assert_array_equal(forest.predict(X), forest_vote(votes))
    assert forest.oob_score_ == pytest.approx(1 - out_of_bag_error(votes, forest.in_bag_, y))


def test_the_lessons_functions_refuse_what_they_cannot_judge():
    with pytest.raises(ValueError, match="votes contains 2"):
        forest_vote([[0, 2], [1, 1]])
    with pytest.raises(ValueError, match="no row has a jury"):
        out_of_bag_error([[0, 1]], [[True, True]], [0, 1])


@pytest.mark.parametrize("max_features", [None, 1.0])
def test_twin_columns_share_their_importance(max_features):
    forest = RandomForestRegressor(30, max_features=max_features).fit(X[:80, [2, 2]], y[:80])
    assert_allclose(forest.feature_importances_, 0.5, atol=0.2)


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
    with pytest.warns(UserWarning, match="Raise n_estimators") as caught:
        forest = RandomForestRegressor(2, oob_score=True).fit(X, y)
    assert caught[0].filename == __file__
    judged = ~forest.in_bag_.all(axis=0)
    assert f"leaves out {np.sum(~judged)} rows" in str(caught[0].message)
    unseen = np.mean(forest.tree_predictions(X)[:, judged], 0, where=~forest.in_bag_[:, judged])
    assert forest.oob_score_ == pytest.approx(r2_score(y[judged], unseen))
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
