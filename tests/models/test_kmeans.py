import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import cluster, datasets

from mlnotes.models import ConvergenceWarning, KMeans
from mlnotes.models.kmeans import inertia, kmeans_plus_plus, kmeans_steps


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
def test_no_step_raises_the_inertia_and_no_cluster_stays_empty(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 2))
    steps = list(kmeans_steps(X, rng.normal(0, 5, (4, 2))))
    assert np.diff([inertia(X, labels, centers) for centers, labels in steps]).max() < 1e-9
    assert set(steps[-1][1]) == {0, 1, 2, 3}


def test_kmeans_plus_plus_draws_by_squared_distance():
    rng = np.random.default_rng(0)
    pairs = np.array([kmeans_plus_plus([[0], [1], [3]], 2, rng)[:, 0] for _ in range(900)])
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
