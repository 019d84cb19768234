import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

from mlnotes.bias_variance import (
    bias_and_variance,
    bias_variance_experiment,
    divide,
    expected_error,
    model_bias_variance,
)
from tests.mathematics.problems import generators

x_test = np.linspace(-0.8, 0.8, 9)
truth = np.sin(3 * x_test)


def sample(m):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, m)
    return x, np.sin(3 * x) + rng.normal(0, 0.3, m)


def test_bias_is_the_error_of_the_mean_prediction():
    assert bias_and_variance([[1, 0], [3, 0]], [2, 2]) == (2, 0.5)
    assert expected_error([[1, 0], [3, 0]], [2, 2], 3) == 11.5


@given(generators)
def test_bias_and_variance_add_up_to_the_error(rng):
    predictions = rng.normal(size=(5, 9))
    assert_allclose(sum(bias_and_variance(predictions, truth)), np.mean((predictions - truth) ** 2))


def test_every_example_lands_in_one_part():
    np.testing.assert_equal(divide([1, 2, 3], [4, 5, 6], 2), [([1, 2], [4, 5]), ([3], [6])])


@given(generators, st.integers(2, 6), st.lists(st.integers(0, 14), min_size=1, max_size=4))
def test_each_fit_is_numpys_even_on_unscaled_x_and_unequal_parts(rng, parts, degrees):
    x, y, new = rng.uniform(1900, 2010, 241), rng.normal(size=241), 1955 + 50 * x_test
    result = bias_variance_experiment(x, y, new, truth, degrees, parts)
    expected = [
        [np.polynomial.Polynomial.fit(*part, degree)(new) for part in divide(x, y, parts)]
        for degree in degrees
    ]
    assert_allclose(result.predictions, expected, rtol=1e-6, atol=1e-8)
    halves = np.transpose([bias_and_variance(rows, truth) for rows in expected])
    assert_allclose([result.bias_squared, result.variance], halves, rtol=1e-6)


def test_just_enough_points_are_interpolated():
    x = np.array([0, 2, 1, 5, 3, 4])
    result = bias_variance_experiment(x, x**2, [7], [49], [2], 2)
    assert_allclose(result.predictions, 49)
    assert_allclose(bias_variance_experiment([1, 1], [2, 4], [7], [3], [0], 2).variance, [1])


def test_a_sorted_sample_gives_the_same_picture():
    x, y = sample(6000)
    usual = bias_variance_experiment(x, y, x_test, truth, [1, 5], 200)
    for order in (np.argsort(x), np.argsort(-x), np.argsort(y)):
        result = bias_variance_experiment(x[order], y[order], x_test, truth, [1, 5], 200)
        assert_allclose(result.variance, usual.variance, rtol=0.5)
        assert_allclose(result.bias_squared, usual.bias_squared, atol=0.01)


def test_a_seed_chooses_the_parts():
    x, y = sample(100)
    a, b, c = (bias_variance_experiment(x, y, x_test, truth, [1], 4, seed) for seed in (0, 0, 1))
    assert a.variance == b.variance != c.variance


@pytest.mark.parametrize(
    ("decimals", "degrees", "parts", "message"),
    [
        (9, [5], 20, "needs 6 different values of x.*leaves one with 5"),
        (0, [3], 2, "needs 4 different values of x.*leaves one with 3"),
        (9, [0], 101, "parts is 101"),
        (9, [1], 1, "parts must be"),
        (9, [1.5], 2, "degrees contains 1.5"),
        (9, [-1], 2, "degrees contains -1"),
    ],
)
def test_an_impossible_experiment_is_refused(decimals, degrees, parts, message):
    x, y = sample(100)
    with pytest.raises(ValueError, match=message):
        bias_variance_experiment(x.round(decimals), y, x_test, truth, degrees, parts)


def test_any_model_can_take_the_place_of_the_polynomials():
    (x, y), model = sample(103), LinearRegression(tol=0)
    expected = bias_variance_experiment(x, y, x_test, truth, [1], 5)
    for models in (model, [model]):
        result = model_bias_variance(x[:, None], y, x_test[:, None], truth, models, 5)
        assert_allclose(result.predictions, expected.predictions)
    assert not hasattr(model, "coef_")
    with pytest.raises(ValueError, match="objects with fit and predict"):
        model_bias_variance(x[:, None], y, x_test[:, None], truth, LinearRegression, 5)
