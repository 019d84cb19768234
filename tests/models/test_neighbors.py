import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets, neighbors
from sklearn.preprocessing import scale

from mlnotes.models import KNeighborsClassifier, ScaleWarning
from mlnotes.models.neighbors import nearest, squared_distances, vote_shares


def test_the_steps_by_hand():
    assert nearest([[5, 1, 9, 0]], 3).tolist() == [[3, 1, 0]]
    assert squared_distances([[1, 2]], [[3, 4], [1, 0]]).tolist() == [[8, 4]]
    assert vote_shares([[2, 0, 2, 2]], 3).tolist() == [[0.25, 0, 0.75]]


@pytest.mark.parametrize("n", [3, 20])  # with the k-d tree, and without
@given(st.integers(0, 999), st.integers(1, 30), st.sampled_from(["uniform", "distance"]))
def test_it_equals_scikit_learn(n, seed, k, weights):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(40, n)) + 1.7e9 * rng.integers(2), np.arange(30) % 4
    ours = KNeighborsClassifier(k, weights).fit(X[:30], y)
    theirs = neighbors.KNeighborsClassifier(k, weights=weights, algorithm="kd_tree").fit(X[:30], y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)
    np.testing.assert_allclose(ours.kneighbors(X), theirs.kneighbors(X), atol=1e-9)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))


def test_unscaled_columns_get_a_warning_and_scaled_ones_a_good_fit():
    X, y = datasets.load_wine(return_X_y=True)
    with pytest.warns(ScaleWarning, match="Column 12") as caught:
        KNeighborsClassifier().fit(X, y)
    assert caught[0].filename == __file__
    X = scale(X)
    assert KNeighborsClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9


def test_more_neighbours_than_rows():
    with pytest.raises(ValueError, match="only 2 rows"):
        KNeighborsClassifier().fit([[0], [1]], [0, 1])
