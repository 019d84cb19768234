import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

from mlnotes.least_squares import (
    fit_polynomial,
    normal_equation,
    predict_polynomial,
    qr_solve,
    residual_products,
)
from tests.mathematics.problems import generators, regressions

both = pytest.mark.parametrize("solve", [normal_equation, qr_solve])


@both
@given(regressions())
def test_the_solution_is_scikit_learns_in_any_units(solve, problem):
    X, y, _ = problem
    expected = LinearRegression(fit_intercept=False, tol=0).fit(X, y).coef_
    assert_allclose(solve(X, y), expected)
    units = np.logspace(-30, 30, X.shape[1])
    assert_allclose(solve(X * units, y) * units, expected)
    assert_allclose(residual_products(X, y, expected), 0, atol=1e-9)


def test_residual_products_point_towards_the_data():
    assert_allclose(residual_products([[1, 1], [1, 2]], [1, 3], [0, 0]), [4, 7])


@given(regressions())
def test_repeated_columns_share_their_weight_and_an_empty_one_gets_none(problem):
    X, y, _ = problem
    theta, wider = normal_equation(X, y), np.column_stack([X, X, 0 * y])
    assert_allclose(normal_equation(wider, y), [*theta / 2, *theta / 2, 0], atol=1e-10)
    with pytest.raises(ValueError, match="independent columns"):
        qr_solve(wider[:, :-1], y)


@given(regressions())
def test_fewer_rows_than_columns_are_fitted_exactly(problem):
    X, y = problem[0].T, problem[2]
    assert_allclose(X @ normal_equation(X, y), y)


@both
def test_raw_powers_keep_their_digits(solve):
    X = np.vander(np.arange(1.0, 31), 10)  # whole numbers, so the right answer is known exactly
    theta = 30.0 ** np.arange(10)
    assert_allclose(solve(X, X @ theta), theta, rtol=1e-6)


@given(generators, st.integers(0, 10))
def test_a_curve_through_unscaled_x_is_numpys(rng, degree):
    x, y, new = rng.uniform(1900, 2010, 40), rng.normal(size=40), np.array([1930, 1980])
    expected = np.polynomial.Polynomial.fit(x, y, degree)(new)
    assert_allclose(predict_polynomial(new, *fit_polynomial(x, y, degree)), expected, atol=1e-8)
