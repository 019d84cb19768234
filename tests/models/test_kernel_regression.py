import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets, neighbors

from mlnotes.models import KernelRegression
from mlnotes.models.kernel_regression import leave_one_out_errors, nadaraya_watson


@given(st.integers(0, 999), st.floats(0.3, 5))
def test_it_equals_a_gaussian_weighted_mean_of_all_the_neighbours(seed, h):
    rng = np.random.default_rng(seed)
    X, y, new = rng.normal(size=(20, 2)), rng.normal(size=20), rng.normal(size=(7, 2))
    theirs = neighbors.KNeighborsRegressor(20, weights=lambda d: np.exp(-(d**2) / (2 * h**2)))
    ours = KernelRegression(h).fit(X, y).predict(new)
    np.testing.assert_allclose(ours, theirs.fit(X, y).predict(new), atol=1e-9)


def test_far_from_the_data_it_gives_the_closest_target():
    model = KernelRegression(0.01).fit([[0], [1], [2]], [5, 6, 7])
    assert model.predict([[-1e6], [1e6]]).tolist() == [5, 7]


def test_leave_one_out_errors_match_a_loop():
    X, y = datasets.make_friedman1(15, random_state=0)
    guesses = [nadaraya_watson(np.delete(X, i, 0), np.delete(y, i), X[[i]], 0.4) for i in range(15)]
    assert leave_one_out_errors(X, y, [0.4]) == pytest.approx(np.mean((np.ravel(guesses) - y) ** 2))


@pytest.mark.parametrize("waves", [1, 15])
def test_the_default_bandwidth_follows_the_curve_in_any_units(waves):
    rng = np.random.default_rng(0)
    x = rng.random(900)
    X, truth = 1.7e9 + 1e3 * x[:, None], np.sin(2 * np.pi * waves * x)
    model = KernelRegression().fit(X[:600], truth[:600] + rng.normal(0, 0.2, 600))
    assert model.score(X[600:], truth[600:]) > 0.95


def test_the_default_does_as_well_as_nearest_neighbours_on_unscaled_data():
    X, y = datasets.load_diabetes(return_X_y=True, scaled=False)
    ours, theirs = (
        model.fit(X[::2], y[::2]).score(X[1::2], y[1::2])
        for model in (KernelRegression(), neighbors.KNeighborsRegressor())
    )
    assert ours > theirs


def test_one_row_and_a_constant_column():
    assert KernelRegression().fit([[1, 2]], [3]).predict([[0, 0]]) == 3
