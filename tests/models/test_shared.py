"""The scores, the distances and the progress bar that the models share."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import r2_score

from mlnotes.models import KernelRegression, KNeighborsClassifier, distances, progress


@given(st.integers(0, 999), st.sampled_from([0, 1e4, 1.7e9]), st.sampled_from([0, 1e8]))
def test_distances_are_accurate_far_from_the_origin_and_in_far_apart_groups(seed, offset, gap):
    rng = np.random.default_rng(seed)
    B = rng.normal(size=(20, 3)) + offset + gap * rng.integers(2, size=(20, 1))
    A = np.vstack([B[:4], B[4:9] + rng.normal(size=(5, 3))])
    plain = ((A[:, None] - B) ** 2).sum(axis=2)
    np.testing.assert_allclose(distances.squared_distances(A, B), plain, rtol=1e-7)


def test_blocks_are_bounded_and_cover_the_table(monkeypatch):
    monkeypatch.setattr(distances, "BLOCK", 50)
    A = np.random.default_rng(0).integers(2, size=(23, 6)) * 1.0
    blocks = [block for _, block in distances.distance_blocks(A, A)]
    assert max(block.size for block in blocks) <= 50
    np.testing.assert_array_equal(np.vstack(blocks), ((A[:, None] - A) ** 2).sum(axis=2))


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
    with pytest.raises(ValueError, match="labels such as 0"):
        model.score([[0], [1]], [0, 1])
