import warnings

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from sklearn.metrics import mean_squared_error

from mlnotes.cost import compute_cost, compute_gradient, cost_grid, predict
from mlnotes.descent import (
    DivergenceWarning,
    descent_step,
    gradient_descent,
    minibatch_epoch,
    numerical_gradient,
)
from tests.mathematics.problems import regressions

X, y = np.array([[1.0, -1], [1, 1]]), np.array([1.0, 3])  # descent is stable for alpha below 2


@given(regressions())
def test_the_cost_is_half_the_mean_squared_error(problem):
    X, y, theta = problem
    assert_allclose(compute_cost(X, y, theta), mean_squared_error(y, predict(X, theta)) / 2)


@given(regressions())
def test_the_gradient_agrees_with_finite_differences(problem):
    X, y, theta = problem
    measured = numerical_gradient(lambda t: compute_cost(X, y, t), theta, 1e-4)
    assert_allclose(compute_gradient(X, y, theta), measured, atol=1e-6)


@given(regressions())
def test_the_grid_holds_the_cost_of_each_line(problem):
    X, y, intercepts, slopes = problem[0][:, :2], problem[1], [-1, 0, 2], [0.5, 3]
    for m in (1, 2, len(y)):
        expected = [[compute_cost(X[:m], y[:m], [a, b]) for b in slopes] for a in intercepts]
        assert_allclose(cost_grid(X[:m], y[:m], intercepts, slopes), expected)


@given(regressions())
def test_each_cost_is_the_one_after_its_step(problem):
    X, y, theta = problem
    final, costs = gradient_descent(X, y, theta, 1e-4, 4)
    for cost in costs:
        theta = descent_step(X, y, theta, 1e-4)
        assert_allclose(cost, compute_cost(X, y, theta))
    assert_allclose(final, theta)


@given(regressions())
def test_a_stable_descent_never_warns_even_at_the_minimum(problem):
    X, y, theta = problem
    alpha = 1.99 / np.linalg.eigvalsh(X.T @ X / len(y))[-1]
    best = np.linalg.lstsq(X, y)[0]
    with warnings.catch_warnings(action="error"):
        gradient_descent(X, y, theta, alpha, 50)
        assert_allclose(gradient_descent(X, y, best, alpha, 500)[0], best)
        assert_allclose(gradient_descent(X, X @ theta, theta + 1e-15, alpha, 500)[0], theta)


def test_descent_reaches_the_minimum_and_no_steps_go_nowhere():
    assert_allclose(gradient_descent(X, y, [0, 0], 0.5, 100)[0], [2, 1])
    np.testing.assert_equal(gradient_descent(X, y, [5, 6], 9, 0), ([5, 6], []))


@pytest.mark.parametrize(("alpha", "iters"), [(2, 50), (2.001, 1), (3, 20), (1e6, 2000)])
def test_a_descent_that_overshoots_says_so_and_can_be_drawn(alpha, iters):
    with pytest.warns(DivergenceWarning, match="smaller alpha") as caught:
        _, costs = gradient_descent(X, y, [0, 0], alpha, iters)
    assert [warning.filename for warning in caught] == [__file__]
    assert len(costs) == iters and (costs >= 2.5).all()


def test_a_step_of_zero_is_refused():
    with pytest.raises(ValueError, match="alpha must be a positive"):
        gradient_descent(X, y, [0, 0], 0, 1)


def test_an_epoch_follows_the_order_and_uses_the_short_batch():
    # With alpha = 1/2, each step goes half way to the batch's mean: 0 → 3 → 2.5.
    assert_allclose(minibatch_epoch(np.ones((3, 1)), [4, 2, 8], [0], 0.5, [2, 0, 1], 2), [2.5])
