import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from mlnotes.features import add_intercept
from mlnotes.scaling import apply_scaling, mean_normalize, standardize, unscale_theta
from tests.mathematics.problems import regressions

both = pytest.mark.parametrize("scaler", [mean_normalize, standardize])


@given(regressions())
def test_the_scalers_agree_with_scikit_learn(problem):
    X = problem[0]
    peer, ranges = StandardScaler().fit(X), MinMaxScaler().fit(X)
    for ours, theirs in zip(standardize(X), [peer.transform(X), peer.mean_, peer.scale_]):
        assert_allclose(ours, theirs, atol=1e-12)
    expected = [(X - peer.mean_) * ranges.scale_, peer.mean_, 1 / ranges.scale_]
    for ours, theirs in zip(mean_normalize(X), expected):
        assert_allclose(ours, theirs, atol=1e-12)


@both
@pytest.mark.parametrize("value", [0, 0.1, -1 / 3, 1e15 + 0.5, 1e-200])
@pytest.mark.parametrize("m", [1, 3, 1001])
def test_a_constant_column_becomes_zeros(scaler, value, m):
    scaled, mu, scale = scaler(np.full((m, 2), value))
    np.testing.assert_equal((scaled, mu, scale), (np.zeros((m, 2)), [value] * 2, [1, 1]))


@both
def test_rounding_is_not_blown_up_into_a_feature(scaler):
    assert_allclose(scaler([[0.3], [0.1 + 0.2]])[0], 0, atol=1e-15)


@both
@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e13)])
def test_units_make_no_difference(scaler, unit, offset):
    X = np.array([[1.0], [2], [6]])
    assert_allclose(scaler(X * unit + offset)[0], scaler(X)[0])


@both
@given(regressions())
def test_unscaled_parameters_predict_the_same_for_new_rows(scaler, problem):
    X, theta = problem[0][:, 1:], problem[2]
    scaled, mu, scale = scaler(X[3:])
    assert_array_equal(apply_scaling(X[3:], mu, scale), scaled)
    expected = add_intercept(apply_scaling(X[:3], mu, scale)) @ theta
    assert_allclose(add_intercept(X[:3]) @ unscale_theta(theta, mu, scale), expected)


def test_a_zero_scale_or_a_missing_intercept_is_refused():
    with pytest.raises(ValueError, match="scale contains 0"):
        apply_scaling([[1]], [1], [0])
    with pytest.raises(ValueError, match="theta has 1 entries; expected 2"):
        unscale_theta([1], [1], [1])
