import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import datasets, naive_bayes

from mlnotes.models import BernoulliNB, GaussianNB, ScaleWarning
from mlnotes.models.naive_bayes import (
    bayes_rule,
    bernoulli_log_joint,
    class_priors,
    log_posterior,
    smoothed_likelihoods,
    word_pushes,
)


def test_the_steps_by_hand():
    X, y = [[1, 0], [1, 1], [0, 0]], [1, 1, 0]
    priors, likelihoods = class_priors(y), smoothed_likelihoods(X, y)
    np.testing.assert_allclose(priors, [1 / 3, 2 / 3])
    np.testing.assert_allclose(likelihoods, [[1 / 3, 1 / 3], [3 / 4, 1 / 2]])
    joint = np.exp(bernoulli_log_joint([[1, 0]], priors, likelihoods))
    np.testing.assert_allclose(joint, [[2 / 27, 1 / 4]])


@given(st.integers(0, 999))
def test_logarithms_pushes_and_bayes_rule_give_one_posterior(seed):
    rng = np.random.default_rng(seed)
    priors, p, email = rng.dirichlet([3, 3]), rng.uniform(0.1, 0.9, (2, 6)), rng.integers(2, size=6)
    expected = bayes_rule(priors, np.where(email, p, 1 - p).prod(axis=1))
    (logs,) = log_posterior(bernoulli_log_joint([email], priors, p))
    np.testing.assert_allclose(np.exp(logs), expected)
    log_odds = np.log(priors[1] / priors[0]) + word_pushes(email, p).sum()
    assert logs[1] - logs[0] == pytest.approx(log_odds)


@given(st.integers(0, 999), st.floats(0.01, 10), st.sampled_from([5, 3000]))
def test_bernoulli_equals_scikit_learn(seed, alpha, n):
    X, y = np.random.default_rng(seed).poisson(0.7, (30, n)), np.arange(20) % 3
    ours, theirs = (
        kind(alpha=alpha).fit(X[:20], y).predict_proba(X)
        for kind in (BernoulliNB, naive_bayes.BernoulliNB)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_iris, datasets.load_digits])
def test_gaussian_equals_scikit_learn(load):
    X, y = load(return_X_y=True)
    ours, theirs = (
        kind().fit(X[::2], y[::2]).predict_proba(X) for kind in (GaussianNB, naive_bayes.GaussianNB)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_constant_columns_leave_the_prior():
    model = GaussianNB().fit(np.ones((4, 2)), [0, 1, 1, 1])
    np.testing.assert_allclose(model.predict_proba([[1, 1]]), [[0.25, 0.75]])


def test_columns_that_the_model_cannot_see_get_a_warning():
    X, y = datasets.load_iris(return_X_y=True)
    with pytest.warns(ScaleWarning, match="GaussianNB") as caught:
        BernoulliNB().fit(X, y)
    assert caught[0].filename == __file__
    with pytest.warns(ScaleWarning, match="var_smoothing") as caught:
        GaussianNB().fit(X * [1e8, 1, 1, 1], y)
    assert caught[0].filename == __file__
    with pytest.raises(ValueError, match="0s and 1s"):
        BernoulliNB(binarize=None).fit(X, y)
