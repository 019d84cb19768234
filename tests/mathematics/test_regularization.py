import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge

from mlnotes.descent import numerical_gradient
from mlnotes.regularization import (
    l1_penalty,
    l2_penalty,
    ridge_cost,
    ridge_gradient,
    ridge_solve,
    soft_threshold,
)
from tests.mathematics.problems import regressions


def test_the_penalties_spare_the_intercept():
    assert (l1_penalty([9, 3, -4]), l2_penalty([9, 3, -4])) == (7, 25)
    assert (l1_penalty([9]), l2_penalty([9])) == (0, 0)
    assert ridge_cost([[1, 1], [1, 2]], [1, 3], [1, 2], 3) == 2 + 3


@given(regressions(), st.floats(0, 100))
def test_the_gradient_agrees_with_finite_differences(problem, lam):
    X, y, theta = problem
    measured = numerical_gradient(lambda t: ridge_cost(X, y, t, lam), theta, 1e-4)
    assert_allclose(ridge_gradient(X, y, theta, lam), measured, atol=1e-6)


@given(regressions(), st.floats(0, 100))
def test_the_ridge_cost_is_least_at_scikit_learns_answer(problem, lam):
    X, y, _ = problem
    peer, theta = Ridge(lam).fit(X[:, 1:], y), ridge_solve(X, y, lam)
    assert_allclose(theta, np.append(peer.intercept_, peer.coef_))
    assert_allclose(ridge_gradient(X, y, theta, lam), 0, atol=1e-9)


def test_soft_threshold_stops_at_zero():
    assert_array_equal(soft_threshold([-5, -2, -1, 0, 1, 2, 5], 2), [-3, 0, 0, 0, 0, 0, 3])
