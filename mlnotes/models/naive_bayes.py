"""Naive Bayes (lesson 15): Bayes' rule, with the features independent within each class."""

import warnings
from typing import Any

import numpy as np
from sklearn.utils import Tags

from mlnotes.arrays import (
    Matrix,
    Vector,
    class_numbers,
    expects,
    labels,
    not_negative,
    optional,
    positive,
    real,
)
from mlnotes.models.base import (
    ProbabilisticClassifier,
    ScaleWarning,
    checks_new_rows,
    checks_training_data,
)
from mlnotes.scaling import is_constant


@expects(y=class_numbers)
def class_priors(y: Vector) -> Vector:
    """Each class's share of the labels. The classes are numbered from 0."""
    return np.bincount(y) / len(y)


@expects(priors="k", likelihoods="k")
def bayes_rule(priors: Vector, likelihoods: Vector) -> Vector:
    """The posterior of each class: its share of prior × likelihood."""
    joint = priors * likelihoods
    return joint / joint.sum()


@expects(X="m n", y=("m", labels), alpha=not_negative)
def smoothed_likelihoods(X: Matrix, y: Vector, alpha: float = 1.0) -> Matrix:
    """P(word | class) for an X of 0s and 1s, with a row for each class."""
    table = []
    for c in np.unique(y):
        rows = X[y == c]
        table.append((rows.sum(axis=0) + alpha) / (len(rows) + 2 * alpha))
    return np.array(table)


@expects(X="m n", priors="k", likelihoods="k n")
def bernoulli_log_joint(X: Matrix, priors: Vector, likelihoods: Matrix) -> Matrix:
    """log(prior × likelihood) of each row in each class. An absent word is evidence too."""
    present = X @ np.log(likelihoods).T
    absent = (1 - X) @ np.log(1 - likelihoods).T
    return np.log(priors) + present + absent


@expects(X="m n", priors="k", means="k n", variances="k n")
def gaussian_log_joint(X: Matrix, priors: Vector, means: Matrix, variances: Matrix) -> Matrix:
    """The same for measurements, with a bell curve as each feature's likelihood."""
    log_likelihoods = [
        -np.sum((X - mean) ** 2 / variance + np.log(2 * np.pi * variance), axis=1) / 2
        for mean, variance in zip(means, variances)
    ]
    return np.log(priors) + np.column_stack(log_likelihoods)


@expects(log_joint="m k")
def log_posterior(log_joint: Matrix) -> Matrix:
    """Bayes' rule in logarithms, for each row. The shift keeps the total from rounding to 0."""
    shifted = log_joint - log_joint.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


@expects(email="n", likelihoods="2 n")
def word_pushes(email: Vector, likelihoods: Matrix) -> Vector:
    """What each word, present or absent, adds to the log-odds of spam."""
    ham, spam = likelihoods
    return np.where(email == 1, np.log(spam / ham), np.log((1 - spam) / (1 - ham)))


class BernoulliNB(ProbabilisticClassifier):
    """Naive Bayes for features that are present or absent, such as the words of an email.

    A value above `binarize` is present; with None, X must hold 0s and 1s already. `alpha` is the
    smoothing.
    """

    rules = {"alpha": positive, "binarize": optional(real)}

    def __init__(self, alpha: float = 1.0, binarize: float | None = 0.0) -> None:
        self.alpha = alpha
        self.binarize = binarize

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> "BernoulliNB":
        """Count the priors, `class_prior_`, and the likelihoods, `feature_prob_`."""
        self.classes_, y = np.unique(y, return_inverse=True)  # y is now 0, 1, 2, …
        present = self._present(X)
        self.class_prior_ = class_priors(y)
        self.feature_prob_ = smoothed_likelihoods(present, y, self.alpha)
        _warn_if_columns_are_lost(X, present, self.binarize)
        return self

    @checks_new_rows
    def predict_proba(self, X: Any) -> Matrix:
        """The posterior of each class, in the order of `classes_`."""
        log_joint = bernoulli_log_joint(self._present(X), self.class_prior_, self.feature_prob_)
        return np.exp(log_posterior(log_joint))

    def _present(self, X: Matrix) -> Matrix:
        """1 where a feature is present, and 0 where it is absent."""
        if self.binarize is not None:
            return np.where(self.binarize < X, 1.0, 0.0)
        others = X[(X != 0) & (X != 1)]
        if len(others) > 0:
            raise ValueError(f"X contains {others[0]:g}; with binarize=None, expected 0s and 1s.")
        return X

    def __sklearn_tags__(self) -> Tags:
        """Tell scikit-learn's checks, whose data are measurements, not to expect a good score."""
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class GaussianNB(ProbabilisticClassifier):
    """Naive Bayes for measurements: a bell curve for each feature in each class.

    So that no curve has zero width, every variance grows by `var_smoothing` times the largest
    column's.
    """

    rules = {"var_smoothing": positive}

    def __init__(self, var_smoothing: float = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> "GaussianNB":
        """Learn each class's prior, means and variances, under scikit-learn's names for them."""
        self.classes_, y = np.unique(y, return_inverse=True)  # y is now 0, 1, 2, …
        groups = [X[y == c] for c in np.unique(y)]
        self.class_prior_ = class_priors(y)
        self.theta_ = np.array([rows.mean(axis=0) for rows in groups])
        self.var_ = np.array([rows.var(axis=0) for rows in groups])

        variances = X.var(axis=0)[~is_constant(X)]
        smoothing = self.var_smoothing * max(variances, default=1.0)  # 1 if no column varies
        self.var_ += smoothing
        _warn_if_columns_are_drowned(variances, smoothing)
        return self

    @checks_new_rows
    def predict_proba(self, X: Any) -> Matrix:
        """The posterior of each class, in the order of `classes_`."""
        log_joint = gaussian_log_joint(X, self.class_prior_, self.theta_, self.var_)
        return np.exp(log_posterior(log_joint))


# Each model has one way of going wrong that its answers would not show, so it warns of it.


def _warn_if_columns_are_lost(X: Matrix, present: Matrix, binarize: float | None) -> None:
    """Warn if most of the columns that vary are always present, or always absent."""
    varying = ~is_constant(X)
    lost = varying & is_constant(present)
    if lost.sum() > varying.sum() / 2:
        warnings.warn(
            f"{lost.sum()} columns lie wholly on one side of binarize={binarize}, so they "
            "tell this model nothing. Use GaussianNB for measurements, or scale the features.",
            ScaleWarning,
            stacklevel=5,  # the warning points at the line that called fit
        )


def _warn_if_columns_are_drowned(variances: Vector, smoothing: float) -> None:
    """Warn if the smoothing is larger than the variances of half the columns."""
    drowned = variances < smoothing
    if drowned.any() and drowned.mean() >= 0.5:
        warnings.warn(
            "One column is so much wider than the others that var_smoothing drowns them. "
            "Scale the features first, or lower var_smoothing.",
            ScaleWarning,
            stacklevel=5,  # the warning points at the line that called fit
        )
