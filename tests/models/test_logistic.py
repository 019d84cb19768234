import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import datasets, linear_model

from mlnotes.descent import numerical_gradient
from mlnotes.losses import logistic_loss, softmax
from mlnotes.models import ConvergenceWarning, LogisticRegression
from mlnotes.models.logistic import logistic_gradient, penalized_cost, softmax_gradient
from tests.mathematics.problems import generators

pytestmark = pytest.mark.filterwarnings(
    "error:::mlnotes", "error::mlnotes.models.ConvergenceWarning"
)
REAL = [datasets.load_wine(return_X_y=True), datasets.load_breast_cancer(return_X_y=True)]


@given(generators)
def test_the_gradients_agree_with_finite_differences(rng):
    X, y, theta = rng.normal(size=(9, 3)), rng.choice([-1, 1], 9), rng.normal(size=3)
    measured = numerical_gradient(lambda t: logistic_loss(y, X @ t).mean(), theta, 1e-5)
    assert_allclose(logistic_gradient(X, y > 0, theta), measured, atol=1e-8)

    Y, Theta = np.eye(4)[rng.integers(4, size=9)], rng.normal(size=(3, 4))
    measured = numerical_gradient(
        lambda t: -np.log(softmax(X @ t.reshape(3, 4))[Y == 1]).mean(), Theta.ravel(), 1e-5
    )
    assert_allclose(softmax_gradient(X, Y, Theta).ravel(), measured, atol=1e-8)


@given(generators, st.sampled_from([1, 3]))
def test_the_penalized_cost_has_the_slopes_that_it_reports(rng, k):
    Y = rng.integers(2, size=(9, 1)) if k == 1 else np.eye(k)[rng.integers(k, size=9)]
    data, parameters = (
        (rng.normal(size=(9, 4)), Y, rng.uniform(0, 5, (4, 1))),
        rng.normal(size=4 * k),
    )
    measured = numerical_gradient(lambda t: penalized_cost(t, *data)[0], parameters, 1e-5)
    assert_allclose(penalized_cost(parameters, *data)[1], measured, atol=1e-8)


@pytest.mark.parametrize("other", [2, -1])
def test_the_gradient_refuses_other_labels(other):
    with pytest.raises(ValueError, match=f"y contains {other}"):
        logistic_gradient([[1], [1]], [1, other], [0])


def assert_same_fit(X, y, C):
    ours = LogisticRegression(C, tol=1e-12).fit(X, y)
    peer = linear_model.LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(X, y)
    assert_allclose(ours.coef_, peer.coef_, atol=1e-6)
    assert_allclose(ours.decision_function(X), peer.decision_function(X), atol=1e-5)
    assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=1e-7)


@given(generators, st.integers(2, 5), st.sampled_from([1, 4, 40]), st.floats(0.01, 100))
def test_the_fit_is_scikit_learns(rng, classes, n, C):
    y = np.arange(31) % classes
    assert_same_fit(rng.normal(2, 1, (classes, n))[y] + rng.normal(size=(31, n)), y, C)


@pytest.mark.parametrize(("X", "y"), REAL)
def test_the_fit_to_unscaled_real_data_is_scikit_learns(X, y):
    assert_same_fit(X, y, 1.0)


@pytest.mark.parametrize(("X", "y"), REAL)
@pytest.mark.parametrize("C", [1e-4, 1, 100])
def test_the_default_tolerance_is_enough_for_columns_in_any_units(X, y, C):
    X = X * np.resize([1, 1e-6, 1e3], X.shape[1])
    peer = linear_model.LogisticRegression(C=C, solver="newton-cg", tol=1e-10, max_iter=1000)
    expected = peer.fit(X - X.mean(axis=0), y).predict_proba(X - X.mean(axis=0))
    assert_allclose(LogisticRegression(C).fit(X, y).predict_proba(X), expected, atol=2e-3)


@pytest.mark.parametrize(("X", "y"), REAL)
@pytest.mark.parametrize(("C", "unit"), [(1e10, 1), (1, 1e6)])
def test_separable_classes_with_awkward_columns_still_converge(X, y, C, unit):
    X = np.column_stack([X, X[:, 0], np.full(len(y), 0.1)]) * unit + 1e6
    assert LogisticRegression(C).fit(X, y).score(X, y) > 0.99


def test_columns_that_say_nothing_give_the_shares_of_the_classes():
    model = LogisticRegression().fit(np.ones((4, 2)), list("aabc"))
    assert_allclose(model.predict_proba([[5, 6]]), [[0.5, 0.25, 0.25]])


def test_a_fit_that_is_cut_short_says_so():
    with pytest.warns(ConvergenceWarning, match="max_iter") as caught:
        LogisticRegression(max_iter=2).fit(*REAL[0])
    assert caught[0].filename == __file__
