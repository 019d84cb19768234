import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, metrics, svm

from mlnotes.arrays import without_checks
from mlnotes.descent import numerical_gradient
from mlnotes.features import add_intercept
from mlnotes.models import SVM, ConvergenceWarning, ScaleWarning
from mlnotes.models.svm import move_to_kerbs, rbf_kernel, svm_objective, svm_subgradient
from mlnotes.scaling import standardize
from tests.mathematics.problems import generators

pytestmark = pytest.mark.filterwarnings("error")
kernels = pytest.mark.parametrize("kernel", ["linear", "rbf"])
WINE, CANCER = datasets.load_wine(return_X_y=True), datasets.load_breast_cancer(return_X_y=True)


@given(generators)
def test_the_small_steps(rng):
    X, y, theta = rng.normal(size=(9, 3)), rng.choice([-1, 1], 9), rng.normal(size=3)
    measured = numerical_gradient(lambda t: svm_objective(X, y, t, 2), theta, 1e-7)
    assert_allclose(svm_subgradient(X, y, theta, 2), measured, atol=1e-6)
    assert_allclose(rbf_kernel(X, X[:4], 0.3), metrics.pairwise.rbf_kernel(X, X[:4], 0.3))


@kernels
@given(
    generators,
    st.integers(2, 4),
    st.sampled_from([2, 5, 50]),
    st.floats(0.01, 10),
    st.sampled_from(["scale", "auto", 0.7]),
)
def test_the_machine_is_scikit_learns(kernel, rng, classes, n, C, gamma):
    y = np.arange(60) % classes
    X = rng.normal(size=(classes, n))[y] + rng.normal(size=(60, n))
    X /= n**0.5  # or wide rows are all so far apart that the votes are exact ties
    settings = {"C": C, "kernel": kernel, "gamma": gamma, "tol": 1e-9}
    ours = SVM(**settings).fit(X[:41], y[:41])
    peer = svm.SVC(**settings, decision_function_shape="ovo").fit(X[:41], y[:41])
    sign = 1 if classes == 2 else -1  # with more classes, SVC's scores favour a pair's first
    scores = peer.decision_function(X).reshape(len(X), -1)
    assert_allclose(without_checks(ours._scores, X), sign * scores, atol=1e-3)
    assert_array_equal(ours.predict(X), peer.predict(X))
    assert_array_equal(ours.support_, np.sort(peer.support_))
    assert_array_equal(ours.n_support_, peer.n_support_)
    if kernel == "linear":
        assert_allclose(ours.coef_, sign * peer.coef_, atol=1e-3)
        assert_allclose(ours.coef_, ours.dual_coef_ @ ours.support_vectors_, atol=1e-5)


@kernels
@given(generators, st.sampled_from([0.01, 1, 1e4]))
def test_the_rules_of_the_best_street_hold_though_rows_repeat(kernel, rng, C):
    X, y = rng.integers(4, size=(50, 2)), np.resize([-1, 1, 1], 50)
    model = SVM(C, kernel).fit(X, y)
    share = np.zeros(50)  # of C · y, that each β is
    share[model.support_] = model.dual_coef_[0] / (C * y[model.support_])
    margins = y * model.decision_function(X)
    assert share.min() >= 0 and share.max() <= 1
    assert share @ y == pytest.approx(0, abs=1e-7)
    assert (margins[share < 1] > 0.999).all() and (margins[share > 0] < 1.001).all()


@pytest.mark.parametrize(("C", "expected"), [(9, 0.5), (0.2, 0.2)])
def test_two_examples_reach_their_kerbs_or_their_limits(C, expected):
    K, y = np.array([[0, 0], [0, 4]]), np.array([-1.0, 1.0])  # x is 0 and 2, as in the lesson
    beta = move_to_kerbs(K, y, np.zeros(2), np.array([-C, 0]), np.array([0, C]))
    assert_allclose(beta, expected * y)


def test_with_three_classes_the_decision_is_a_count_of_votes():
    model = SVM(kernel="linear").fit([[0], [4], [8]], list("abc"))
    assert model.decision_function([[0], [5], [8]]).tolist() == [[2, 1, 0], [0, 2, 1], [0, 1, 2]]


@pytest.mark.parametrize("C", [1, 1e4, 1e10])
def test_a_hard_margin_worked_by_hand(C):
    model = SVM(C, "linear").fit([[0, 0], [1, 0], [3, 0], [5, 1]], list("aabb"))
    assert_allclose([*model.coef_[0], *model.intercept_], [1, 0, -2], atol=1e-4)
    assert_array_equal(model.support_, [1, 2])


@kernels
@pytest.mark.parametrize(("X", "y"), [WINE, CANCER])
def test_unscaled_real_data_gets_a_good_fit(kernel, X, y):
    X = np.column_stack([X, X[:, 0], np.full(len(y), 0.1)]) + 1e6
    assert SVM(kernel=kernel).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.92


def test_the_linear_machine_reaches_its_optimum_on_unscaled_data():
    X, y = CANCER[0], 2 * CANCER[1] - 1
    model = SVM(kernel="linear", tol=1e-6).fit(X, y)
    theta = np.append(model.intercept_, model.coef_)
    lower_bound = np.abs(model.dual_coef_).sum() - np.sum(model.coef_**2) / 2
    assert_allclose(svm_objective(add_intercept(X), y, theta, 1), lower_bound, rtol=1e-6)


def test_the_default_gamma_is_scikit_learns_where_the_units_are_alike():
    X, y = datasets.load_iris(return_X_y=True)
    assert_array_equal(
        SVM().fit(X, y).dual_coef_, SVM(gamma=1 / (4 * X.var())).fit(X, y).dual_coef_
    )


def test_the_default_gamma_standardises_columns_in_unlike_units():
    X, y = CANCER
    scaled = standardize(X)[0]
    expected = svm.SVC(tol=1e-8).fit(scaled, y).decision_function(scaled)
    assert_allclose(SVM(tol=1e-8).fit(X, y).decision_function(X), expected, atol=1e-5)
    with pytest.warns(ScaleWarning) as caught:
        SVM(gamma="scale").fit(X, y)
    assert caught[0].filename == __file__


@kernels
def test_equal_rows_with_different_labels_get_the_commoner_one(kernel):
    assert SVM(kernel=kernel).fit(np.ones((3, 2)), list("abb")).predict([[1, 1]]) == "b"


def test_a_column_so_wide_that_rounding_spoils_a_straight_street_is_reported():
    X = np.random.default_rng(0).normal(size=(40, 2))
    years_in_seconds = X * [1, 1e8] + [0, 1.7e9]
    with pytest.warns((ScaleWarning, ConvergenceWarning)) as caught:
        SVM(kernel="linear", max_iter=200).fit(years_in_seconds, np.arange(40) % 2)
    assert "Rounding" in str(caught[-1].message) and caught[-1].filename == __file__


@kernels
def test_a_fit_that_is_cut_short_says_so(kernel):
    with pytest.warns(ConvergenceWarning, match="max_iter") as caught:
        SVM(kernel=kernel, max_iter=2).fit(*WINE)
    assert caught[0].filename == __file__
