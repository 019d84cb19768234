"""The scores, the distances and the progress bar that the models share."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import r2_score

from mlnotes.models import SVM, KernelRegression, KMeans, KNeighborsClassifier, distances, progress
from mlnotes.models.support import batches


@given(st.integers(0, 999), st.sampled_from([0, 1e4, 1.7e9]), st.sampled_from([0, 1e8]))
def test_distances_are_accurate_far_from_the_origin_and_in_far_apart_groups(seed, offset, gap):
    rng = np.random.default_rng(seed)
    B = rng.normal(size=(20, 3)) + offset + gap * rng.integers(2, size=(20, 1))
    A = np.vstack([B[:4], B[4:9] + rng.normal(size=(5, 3))])
    plain = ((A[:, None] - B) ** 2).sum(axis=2)
    np.testing.assert_allclose(distances.squared_distances(A, B), plain, rtol=1e-7)
    model = KMeans(20, init=B).fit(B)
    np.testing.assert_allclose(model.transform(A) ** 2, plain, rtol=1e-7)


@given(st.integers(1, 40), st.integers(1, 400_000))
def test_batches_are_bounded_and_cover_the_rows(m, width):
    parts = batches(np.arange(m), width)
    assert all(len(part) == 1 or len(part) * width <= 250_000 for part in parts)
    assert np.concatenate(parts).tolist() == list(range(m))


@pytest.mark.parametrize("model", [SVM(), KNeighborsClassifier(), KernelRegression(3)], ids=repr)
def test_a_prediction_never_holds_the_whole_table_of_distances(model):
    X = np.random.default_rng(0).normal(size=(8000, 16))
    model.fit(X[:400], np.arange(400) % 2)
    tracemalloc.start()
    predictions = model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000 * 400 * 8 / 2
    np.testing.assert_allclose(predictions[-3:], model.predict(X[-3:]))


def test_a_bar_appears_only_when_a_loop_is_slow(monkeypatch, capsys):
    assert list(progress.progress(3, "Fitting")) == [0, 1, 2]
    assert capsys.readouterr().err == ""
    steps = progress.progress(3, "Fitting")
    assert next(steps) == 0
    monkeypatch.setattr(progress, "PATIENCE", 0)
    assert list(steps) == [1, 2]
    assert "Fitting" in capsys.readouterr().err


@pytest.mark.parametrize("y", [[1, 5, 2], [4, 4, 4]])
def test_a_regressor_scores_r_squared(y):
    X = [[0], [1], [2]]
    model = KernelRegression(1).fit(X, [1, 2, 4])
    assert model.score(X, y) == pytest.approx(r2_score(y, model.predict(X)))


def test_scoring_with_another_kind_of_label_is_refused():
    model = KNeighborsClassifier(1).fit([[0], [1]], ["no", "yes"])
    with pytest.raises(ValueError, match="like 0"):
        model.score([[0], [1]], [0, 1])
