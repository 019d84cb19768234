import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import cluster, datasets

from mlnotes.models import ConvergenceWarning, KMeans
from mlnotes.models.kmeans import inertia, kmeans_plus_plus, run_kmeans


@given(st.integers(0, 999), st.integers(1, 5))
def test_from_the_same_start_it_equals_scikit_learn(seed, k):
    X = np.random.default_rng(seed).normal(size=(60, 3))
    ours, theirs = (kind(k, init=X[:k], n_init=1).fit(X) for kind in (KMeans, cluster.KMeans))
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-9)
    np.testing.assert_allclose(ours.transform(X + 1), theirs.transform(X + 1))
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_array_equal(ours.fit_predict(X), theirs.labels_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_) == -ours.score(X)


@given(st.integers(0, 999))
def test_no_iteration_raises_the_inertia_and_the_class_ends_where_run_kmeans_does(seed):
    rng = np.random.default_rng(seed)
    X, start = rng.normal(size=(40, 2)), rng.normal(size=(3, 2))
    X[:3] = start  # so that each centre has a row
    model = KMeans(3, init=start, tol=0).fit(X)
    steps = [run_kmeans(X, start, iters) for iters in range(model.n_iter_ + 1)]
    assert np.diff([inertia(X, labels, centers) for centers, labels in steps]).max() < 1e-9
    np.testing.assert_array_equal(model.cluster_centers_, steps[-1][0])
    np.testing.assert_array_equal(model.labels_, steps[-1][1])


def test_a_centre_with_no_rows_stays_where_it_is_and_is_reported():
    with pytest.warns(ConvergenceWarning, match="Only 1 of the 2") as caught:
        model = KMeans(2, init=[[0], [99]]).fit([[1], [2], [3]])
    assert model.cluster_centers_.tolist() == [[2], [99]]
    assert caught[0].filename == __file__


def test_kmeans_plus_plus_draws_by_squared_distance():
    X, rng = np.array([[0], [1], [3]]), np.random.default_rng(0)
    pairs = np.array([kmeans_plus_plus(X, 2, rng, tries=1)[:, 0] for _ in range(900)])
    assert np.mean(pairs[pairs[:, 0] == 0, 1] == 3) == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_default_is_as_tight_as_scikit_learn(offset):
    X, _ = datasets.make_blobs(400, 5, centers=8, random_state=3)
    assert (
        KMeans().fit(X + offset).inertia_ <= 1.001 * cluster.KMeans(random_state=0).fit(X).inertia_
    )


def test_what_cannot_be_done_is_said():
    X = np.random.default_rng(0).normal(size=(200, 2))
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert KMeans(max_iter=1).fit(X).n_iter_ == 1
    with pytest.raises(ValueError, match="only 3 rows"):
        KMeans().fit(X[:3])
    with pytest.raises(ValueError, match="only 2 different rows"):
        KMeans(3).fit(X[[0, 1, 0, 1]])
    with pytest.warns(ConvergenceWarning, match="Only 2 of the 3"):
        KMeans(3, init="random").fit(X[[0, 1, 0, 1]])
    with pytest.raises(ValueError, match="init has shape"):
        KMeans(3, init=X[:2]).fit(X)
