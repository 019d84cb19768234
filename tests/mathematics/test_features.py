import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures

from mlnotes.features import add_intercept, interactions, one_hot, polynomial_features
from tests.mathematics.problems import regressions


def test_the_ones_go_in_front():
    assert_array_equal(add_intercept([2, 3]), [[1, 2], [1, 3]])
    assert_array_equal(add_intercept([[2, 3]]), [[1, 2, 3]])


@given(regressions(), st.integers(1, 8))
def test_powers_and_products_agree_with_scikit_learn(problem, degree):
    X, x, _ = problem
    powers = PolynomialFeatures(degree, include_bias=False).fit_transform(x[:, None])
    assert_allclose(polynomial_features(x, degree), powers)
    products = PolynomialFeatures(interaction_only=True).fit_transform(X)[:, 1 + X.shape[1] :]
    assert_allclose(interactions(X), products)


def test_powers_of_integers_do_not_wrap_round_and_overflow_is_refused():
    assert_allclose(polynomial_features(np.array([3000]), 9)[0, -1], 3000.0**9)
    with pytest.raises(ValueError, match="Scale x"):
        polynomial_features([1e100], 4)


@given(st.lists(st.sampled_from(["north", "east", "old town"]), min_size=1))
def test_one_hot_agrees_with_scikit_learn(values):
    expected = OneHotEncoder(sparse_output=False).fit_transform(np.array(values)[:, None])
    assert_array_equal(one_hot(values), expected)


def test_one_hot_keeps_the_given_categories_in_their_order():
    assert_array_equal(one_hot(["a", "b", "c"], ["c", "a"]), [[0, 1], [0, 0], [1, 0]])
    with pytest.raises(ValueError, match="categories has labels like '1'"):
        one_hot([1, 2], ["1", "2"])
