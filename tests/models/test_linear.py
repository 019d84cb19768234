import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, linear_model

from mlnotes.models import ConvergenceWarning, Lasso, LinearRegression, Ridge
from tests.mathematics.problems import generators, regressions

pytestmark = pytest.mark.filterwarnings("error")
DIABETES = datasets.load_diabetes(return_X_y=True, scaled=False)


def assert_same_fits(X, y, alpha, **settings):
    for ours, peer in [
        (LinearRegression(**settings), linear_model.LinearRegression(tol=0, **settings)),
        (Ridge(alpha, **settings), linear_model.Ridge(alpha, **settings)),
        (
            Lasso(alpha, **settings),
            linear_model.Lasso(alpha, tol=1e-14, max_iter=10**6, **settings),
        ),
    ]:
        assert_allclose(ours.fit(X, y).coef_, peer.fit(X, y).coef_, rtol=1e-6, atol=1e-8)
        assert_array_equal(ours.coef_ == 0, peer.coef_ == 0)
        assert_allclose(ours.predict(X), peer.predict(X), atol=1e-6)


@given(regressions(), st.floats(0.01, 10), st.booleans())
def test_the_fits_are_scikit_learns(problem, alpha, fit_intercept):
    assert_same_fits(problem[0][:, 1:], problem[1], alpha, fit_intercept=fit_intercept)


def test_the_fits_to_unscaled_real_data_are_scikit_learns():
    assert_same_fits(*DIABETES, alpha=1.0)


@given(generators)
def test_more_columns_than_rows(rng):
    X, y = rng.normal(3, 1, (8, 30)), rng.normal(size=8)
    shortest = np.linalg.pinv(X - X.mean(axis=0), rtol=1e-10) @ y
    assert_allclose(LinearRegression().fit(X, y).coef_, shortest)
    assert_allclose(Ridge().fit(X, y).coef_, linear_model.Ridge().fit(X, y).coef_)
    peer = linear_model.Lasso(0.02, tol=1e-13, max_iter=10**6).fit(X, y)
    assert_allclose(Lasso(0.02).fit(X, y).coef_, peer.coef_, atol=1e-7)


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(0), Lasso(0), Lasso(0.1)])
def test_repeated_and_constant_columns_and_offsets_change_nothing(model):
    X, y = DIABETES
    expected = model.fit(X, y).predict(X)
    tenths = np.where(y > 100, 0.3, 0.1 + 0.2)
    for changed in (X + 1e6, np.column_stack([X, X[:, 2], X[:, 3] + 273.15, tenths])):
        assert_allclose(model.fit(changed, y).predict(changed), expected, rtol=1e-6)
    assert model.coef_[-1] == 0


@pytest.mark.parametrize("kind", [LinearRegression, Ridge, Lasso])
def test_one_row_or_a_constant_target_gives_a_flat_line(kind):
    assert kind().fit([[1, 2]], [5]).predict([[9, 9]]) == 5
    assert kind().fit([[1], [2], [4]], [0.1] * 3).predict([[9]]) == 0.1


@given(generators, st.floats(1e-5, 1))
def test_the_lasso_reaches_its_optimum_on_nearly_equal_columns(rng, alpha):
    x = rng.uniform(0, 2, 30)
    X, y = x[:, None] ** np.arange(1, 13), np.sin(4 * x) + rng.normal(0, 0.2, 30)
    model = Lasso(alpha).fit(X, y)
    pull, used = (y - model.predict(X)) @ X / 30, model.coef_ != 0
    assert_allclose(pull[used], alpha * np.sign(model.coef_[used]), atol=1e-7)
    assert (np.abs(pull) <= alpha + 1e-7).all()


@given(generators, st.sampled_from([(60, 8), (15, 40)]), st.floats(1e-3, 10))
def test_the_lasso_reaches_its_optimum_on_correlated_columns_in_any_units(rng, shape, alpha):
    Z = rng.normal(size=shape) + 3 * rng.normal(size=(shape[0], 1))
    units = 10 ** rng.uniform(-3, 4, shape[1])
    X, y = (Z + 50) * units, Z[:, :4] @ rng.normal(0, 5, 4) + rng.normal(size=len(Z))
    model = Lasso(alpha).fit(X, y)
    pull = (y - model.predict(X)) @ (X - X.mean(axis=0)) / len(y)
    expected = np.where(model.coef_ == 0, pull.clip(-alpha, alpha), alpha * np.sign(model.coef_))
    assert_allclose(pull / units, expected / units, atol=1e-6)


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(), Lasso(0.01)])
def test_the_gap_between_two_timestamps_is_found(model):
    rng = np.random.default_rng(0)
    start, gap = 1.7e9 + rng.uniform(0, 3e7, 200), rng.uniform(0, 60, 200)
    assert_allclose(model.fit(np.c_[start, start + gap], 2 * gap).coef_, [-2, 2], rtol=1e-3)


def test_a_lasso_that_is_cut_short_says_so():
    with pytest.warns(ConvergenceWarning, match="max_iter") as caught:
        Lasso(max_iter=1).fit(*DIABETES)
    assert caught[0].filename == __file__
