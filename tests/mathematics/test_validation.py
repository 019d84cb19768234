import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics, model_selection
from sklearn.linear_model import Ridge

from mlnotes.validation import (
    accuracy,
    confusion_counts,
    cross_validated_error,
    k_folds,
    learning_curve,
    precision_and_recall,
    r_squared,
    rmse,
    train_test_split,
)
from tests.mathematics.problems import generators, regressions

RMSE = "neg_root_mean_squared_error"


def ridge(X, y, X_new):
    return Ridge().fit(X, y).predict(X_new)


@given(generators)
def test_the_scores_agree_with_scikit_learn(rng):
    y, guess = rng.normal(size=(2, 8))
    assert_allclose(rmse(y, guess), metrics.root_mean_squared_error(y, guess))
    assert_allclose(r_squared(y, guess), metrics.r2_score(y, guess))
    y, guess = rng.choice(["ham", "spam"], (2, 4))
    assert accuracy(y, guess) == metrics.accuracy_score(y, guess)
    expected = metrics.precision_recall_fscore_support(
        y, guess, labels=["spam"], average=None, zero_division=0
    )
    assert_allclose(precision_and_recall(y, guess, "spam"), np.ravel(expected[:2]))


def test_the_split_keeps_each_row_with_its_label():
    parts = train_test_split([10, 11, 12, 13], list("abcd"), [2, 0, 3, 1], 0.25)
    assert [part.tolist() for part in parts] == [[10, 13, 11], [12], ["a", "d", "b"], ["c"]]


@given(regressions(), st.integers(2, 5))
def test_cross_validation_agrees_with_scikit_learn(problem, k):
    X, y, _ = problem
    order = np.random.default_rng(k).permutation(len(y))
    scores = model_selection.cross_val_score(Ridge(), X[order], y[order], cv=k, scoring=RMSE)
    assert_allclose(cross_validated_error(ridge, X, y, k_folds(order, k)), -scores.mean())


@given(regressions())
def test_the_learning_curve_agrees_with_scikit_learn(problem):
    X, y, _ = problem
    split = [(np.arange(5), np.arange(5, len(y)))]
    _, *scores = model_selection.learning_curve(
        Ridge(), X, y, train_sizes=[2, 5], cv=split, scoring=RMSE
    )
    curves = learning_curve(ridge, X[:5], y[:5], X[5:], y[5:], [2, 5])
    assert_allclose(curves, -np.squeeze(scores))


three = [1, 2, 3]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (r_squared, ([0.1] * 3, three), "y is constant"),
        (accuracy, (three, list("123")), "predictions has labels like '1'"),
        (precision_and_recall, (["a"], ["a"]), "label has labels like 1"),
        (train_test_split, (three, three, [0, 1, 1]), "order repeats"),
        (train_test_split, (three, three, [0, 1]), "order has shape .2,.; expected m = 3"),
        (train_test_split, (three, three, three), "order contains 3"),
        (train_test_split, (three, three, [0, 1, 2], 0.01), "one side empty"),
        (train_test_split, (three, three, [0, 1, 2], 20), "test_fraction must be"),
        (k_folds, ([0, 1], 3), "k is 3"),
        (cross_validated_error, (ridge, three, three, []), "folds is empty"),
        (cross_validated_error, (ridge, three, three, [[0, 1, 2]]), "holds every row"),
        (learning_curve, (ridge, three, three, three, three, [4]), "sizes contains 4"),
    ],
)
def test_what_would_give_a_meaningless_score_is_refused(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@given(generators, st.sampled_from([0.0, 0.3, 0.5, 1.0]))
def test_confusion_counts_agree_with_scikit_learn(rng, threshold):
    y, probabilities = rng.integers(2, size=12), rng.integers(11, size=12) / 10
    expected = metrics.confusion_matrix(y, probabilities >= threshold, labels=[0, 1])
    assert_allclose(confusion_counts(y, probabilities, threshold), expected)


def test_confusion_counts_refuse_signed_labels():
    with pytest.raises(ValueError, match="y contains -1"):
        confusion_counts([1, -1], [0.2, 0.7], 0.5)
