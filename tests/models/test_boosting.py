import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble as peer
from sklearn.datasets import load_wine, make_classification, make_friedman1

from mlnotes.models import ConvergenceWarning, GradientBoostingClassifier, GradientBoostingRegressor

X, y = make_friedman1(400, 6, noise=1, random_state=0)
X = X.astype(np.float32).astype(float)  # as scikit-learn sees it
SETTINGS = {"n_estimators": 20, "min_samples_leaf": 20}  # small nodes would have tied splits


def test_regression_equals_scikit_learn_at_every_stage():
    ours = GradientBoostingRegressor(**SETTINGS).fit(X[:300], y[:300])
    theirs = peer.GradientBoostingRegressor(**SETTINGS, random_state=0).fit(X[:300], y[:300])
    assert_allclose(list(ours.staged_predict(X)), list(theirs.staged_predict(X)))
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
def test_classification_equals_scikit_learn_at_every_stage(classes):
    X, y = make_classification(900, 8, n_informative=6, n_classes=classes, random_state=0)
    X, y = X.astype(np.float32), np.array(["a", "b", "c"])[y]
    ours = GradientBoostingClassifier(**SETTINGS, max_depth=2).fit(X, y)
    theirs = peer.GradientBoostingClassifier(**SETTINGS, max_depth=2, random_state=0).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))
    assert_array_equal(list(ours.staged_predict(X)), list(theirs.staged_predict(X)))


def test_subsampling_uses_that_share_of_the_rows_and_the_seed():
    a, b, c = (
        GradientBoostingRegressor(n_estimators=40, subsample=0.5, seed=seed).fit(X, y)
        for seed in (1, 1, 2)
    )
    full = GradientBoostingRegressor(n_estimators=3, subsample=0.5, max_depth=None).fit(X, y)
    assert {tree.count_leaves() for tree in full.trees_} == {200}  # a leaf for each row
    assert a.score(X, y) > 0.85
    assert_array_equal(a.predict(X), b.predict(X))
    assert not np.allclose(a.predict(X), c.predict(X))


@pytest.mark.filterwarnings("error")
def test_certainty_and_constant_targets_cause_no_trouble():
    wines, kinds = load_wine(return_X_y=True)
    assert GradientBoostingClassifier(learning_rate=1).fit(wines, kinds).score(wines, kinds) == 1
    flat = GradientBoostingRegressor(n_estimators=5).fit(X, np.full(len(X), 0.1))
    assert_allclose(flat.predict(X), 0.1)


def test_divergence_is_reported():
    with pytest.warns(ConvergenceWarning, match="learning_rate below 2.5") as caught:
        GradientBoostingRegressor(n_estimators=10, learning_rate=2.5).fit(X, y)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.raises(ValueError, match="diverged"):
        GradientBoostingRegressor(learning_rate=1000).fit(X, y)
    with np.errstate(all="ignore"), pytest.raises(ValueError, match="diverged"):
        GradientBoostingClassifier(learning_rate=1e308).fit(X, np.arange(len(X)) % 3)


def test_staged_predictions_check_their_input_at_once():
    with pytest.raises(ValueError, match="not fitted"):
        GradientBoostingClassifier().staged_predict(X)


@pytest.mark.parametrize(
    "name, value", [("subsample", 1.5), ("subsample", 0), ("learning_rate", 0), ("n_estimators", 0)]
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        GradientBoostingRegressor(**{name: value}).fit(X, y)
