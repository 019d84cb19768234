import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import datasets, gaussian_process, linear_model

from mlnotes.models import BayesianLinearRegression, ConvergenceWarning, Ridge
from mlnotes.models.bayesian import beta_update, posterior, predictive_variance
from tests.mathematics.problems import generators, regressions

pytestmark = pytest.mark.filterwarnings("error")
DIABETES = datasets.load_diabetes(return_X_y=True, scaled=False)


def test_each_outcome_adds_to_its_own_side():
    assert beta_update(2, 1, [1, 0, 1]) == (4, 2)
    with pytest.raises(ValueError, match="outcomes contains -1"):
        beta_update(1, 1, [1, -1])


@given(regressions())
def test_the_posterior_predicts_like_a_gaussian_process_with_a_linear_kernel(problem):
    X, y, _ = problem
    kernel = 0.5 * gaussian_process.kernels.DotProduct(0, "fixed")
    peer = gaussian_process.GaussianProcessRegressor(kernel, alpha=0.25, optimizer=None)
    for m in (1, len(y)):
        mean, covariance = posterior(X[:m], y[:m], 2, 4)
        expected, doubt = peer.fit(X[:m], y[:m]).predict(X, return_std=True)
        assert_allclose(X @ mean, expected, atol=1e-7)
        assert_allclose(predictive_variance(X, covariance, 4), doubt**2 + 0.25)


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_the_learned_precisions_are_scikit_learns(fit_intercept):
    X, y = DIABETES
    ours = BayesianLinearRegression(tol=1e-10, fit_intercept=fit_intercept).fit(X, y)
    flat = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0)
    peer = linear_model.BayesianRidge(tol=1e-10, fit_intercept=fit_intercept, **flat).fit(X, y)
    for name in ("alpha_", "lambda_", "coef_", "intercept_"):
        assert_allclose(getattr(ours, name), getattr(peer, name), rtol=1e-5)
    assert_allclose(ours.axes_.T @ ours.covariance_ @ ours.axes_, peer.sigma_, atol=1e-5)


def test_either_learned_precision_leads_to_the_other():
    both = BayesianLinearRegression().fit(*DIABETES)
    for known in ({"prior_precision": both.lambda_}, {"noise_precision": both.alpha_}):
        one = BayesianLinearRegression(**known).fit(*DIABETES)
        assert_allclose([one.lambda_, one.alpha_], [both.lambda_, both.alpha_], rtol=1e-5)


@given(regressions())
def test_given_precisions_make_it_ridge_with_a_flat_prior_on_the_intercept(problem):
    X, y, _ = problem
    mean, std = BayesianLinearRegression(6, 2).fit(X[:, 1:], y).predict(X[:, 1:], return_std=True)
    assert_allclose(mean, Ridge(3).fit(X[:, 1:], y).predict(X[:, 1:]))
    covariance = np.linalg.inv(2 * X.T @ X + np.diag([0] + [6] * (X.shape[1] - 1)))
    assert_allclose(std**2, predictive_variance(X, covariance, 2))


@pytest.mark.parametrize(("m", "n"), [(300, 5), (40, 120)])
def test_the_intervals_hold_about_as_many_new_points_as_they_claim(m, n):
    X, y = datasets.make_regression(m + 2000, n, noise=30, random_state=0)
    mean, std = BayesianLinearRegression().fit(X[:m], y[:m]).predict(X[m:], return_std=True)
    assert 0.88 < np.mean(np.abs(mean - y[m:]) < 1.96 * std) < 0.99


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-8, 1e8), (1e8, 1e-8)])
def test_units_make_no_difference(x_unit, y_unit):
    X, y = DIABETES
    expected = BayesianLinearRegression().fit(X, y).predict(X, return_std=True)
    model = BayesianLinearRegression().fit(X * x_unit, y * y_unit)
    assert_allclose(np.divide(model.predict(X * x_unit, return_std=True), y_unit), expected)


def test_timestamps_that_repeat_or_nearly_repeat_spoil_neither_mean_nor_deviation():
    rng = np.random.default_rng(0)
    start, gap = 1.7e9 + rng.uniform(0, 3e7, 300), rng.uniform(0, 60, 300)
    X, y = np.c_[start, start, start + gap], 2 * gap + rng.normal(size=300)
    mean, std = BayesianLinearRegression().fit(X, y).predict(X, return_std=True)
    assert_allclose(mean, 2 * gap, atol=0.5)
    assert_allclose(std, 1, atol=0.15)


def test_a_column_in_small_units_is_not_lost():
    X = np.random.default_rng(0).normal(size=(100, 3))
    X, y = X * [1e6, 1, 1e-4], X.sum(axis=1)
    assert BayesianLinearRegression().fit(X, y).score(X, y) > 0.999


@pytest.mark.parametrize("y", [[2, 4, 6, 10], [0.1] * 4])
def test_a_perfect_fit_with_awkward_columns_stays_finite(y):
    X = [[x, x, 0.1] for x in (1, 2, 3, 5)]
    mean, std = BayesianLinearRegression().fit(X, y).predict(X, return_std=True)
    assert_allclose(mean, y)
    assert (std < 1e-3).all()


@given(generators, st.integers(1, 12), st.integers(1, 12), st.booleans())
def test_noiseless_labels_are_fitted_on_a_table_of_any_shape(rng, m, n, fit_intercept):
    X = rng.normal(size=(m, n))
    X, y = np.c_[X, X[:, 0]], X @ rng.normal(size=n)
    model = BayesianLinearRegression(fit_intercept=fit_intercept).fit(X, y)
    mean, std = model.predict(X, return_std=True)
    assert np.isfinite(std).all()
    assert (np.abs(mean - y) <= 4 * std + 1e-9).all()


@given(generators)
def test_with_more_columns_than_rows_the_doubt_is_that_of_the_whole_posterior(rng):
    X, y, new = rng.normal(size=(4, 9)), rng.normal(size=4), rng.normal(size=(5, 9))
    model = BayesianLinearRegression(6, 2, fit_intercept=False).fit(X, y)
    weights, covariance = posterior(X, y, 6, 2)
    mean, std = model.predict(new, return_std=True)
    assert_allclose(mean, new @ weights)
    assert_allclose(std**2, predictive_variance(new, covariance, 2))


def test_a_fit_that_is_cut_short_says_so():
    with pytest.warns(ConvergenceWarning, match="max_iter") as caught:
        BayesianLinearRegression(max_iter=1).fit(*DIABETES)
    assert caught[0].filename == __file__
