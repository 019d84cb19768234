import warnings

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special
from sklearn import linear_model, metrics, svm

from mlnotes.losses import (
    classify,
    hinge_loss,
    logistic_loss,
    minimize_loss,
    sigmoid,
    softmax,
    squared_loss,
    total_loss,
)
from tests.mathematics.problems import generators


@given(generators)
def test_the_losses_agree_with_scikit_learn(rng):
    X, y, theta = rng.normal(size=(20, 3)), np.tile([1, -1], 10), rng.normal(size=3)
    for loss, mean in [
        (squared_loss, metrics.mean_squared_error(y, X @ theta)),
        (hinge_loss, metrics.hinge_loss(y, X @ theta)),
        (logistic_loss, metrics.log_loss(y, special.expit(X @ theta))),
    ]:
        assert_allclose(total_loss(loss, X, y, theta), 20 * mean)


def test_extreme_scores_neither_overflow_nor_lose_digits():
    z = np.array([[-1e300, -800, -50, 0], [1e-20, 50, 800, 1e300]])
    with warnings.catch_warnings(action="error"):
        assert_allclose(sigmoid(z), special.expit(z), rtol=1e-14)
        assert_allclose(logistic_loss(1, z), -special.log_expit(z), rtol=1e-14)
        assert_allclose(softmax(z - 900), special.softmax(z - 900, axis=1), rtol=1e-14)


def test_single_numbers_give_single_numbers():
    results = [sigmoid(0), hinge_loss(-1, 2), logistic_loss(1, 0), squared_loss(5, 2)]
    assert results == [0.5, 3, np.log(2), 9]
    assert all(isinstance(result, float) for result in results)


@pytest.mark.parametrize("loss", [hinge_loss, logistic_loss])
@pytest.mark.parametrize("y", [[0, 1], [1, 2], [True, False], 0])
def test_labels_other_than_plus_and_minus_one_are_refused(loss, y):
    with pytest.raises(ValueError, match=r"y contains .*-1 and \+1"):
        loss(y, [0.5, 0.5])


def test_a_score_at_the_threshold_is_positive():
    assert_array_equal(classify([-1, 0, 1]), [-1, 1, 1])
    assert_array_equal(classify([1, 2, 3], 2), [-1, 1, 1])


@pytest.mark.parametrize("seed", range(5))
def test_minimize_loss_does_as_well_as_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(60, 3))
    y = np.where(features @ [2, -1, 0.5] + rng.normal(0.5, 1.5, 60) > 0, 1.0, -1.0)
    X = np.column_stack([np.ones(60), features])
    for loss, peer in [
        (squared_loss, linear_model.LinearRegression()),
        (logistic_loss, linear_model.LogisticRegression(C=1e9, tol=1e-8)),
        (hinge_loss, svm.SVC(kernel="linear", C=100)),
    ]:
        peer.fit(features, y)
        theirs = total_loss(loss, X, y, np.append(peer.intercept_, peer.coef_))
        for units in ([1, 1, 1, 1], [1, 1e4, 1e-3, 7]):
            theta = minimize_loss(loss, X * units, y)
            assert total_loss(loss, X * units, y, theta) == pytest.approx(theirs, rel=1e-3)


@pytest.mark.parametrize("loss", [logistic_loss, hinge_loss])
def test_minimize_loss_parts_classes_that_can_be_parted(loss):
    X, y = np.array([[1, 0], [1, 1], [1, 2], [1, 30]]), np.array([-1, -1, 1, 1])
    assert_array_equal(classify(X @ minimize_loss(loss, X, y)), y)
