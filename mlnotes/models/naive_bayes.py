"""Naive Bayes: Bayes' rule, with the features taken to be independent within each class."""

import warnings
from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, expects, not_negative, positive, real
from mlnotes.models.logistic import softmax
from mlnotes.models.old_base import ProbabilisticClassifier, ScaleWarning, optional


def class_priors(y: Vector) -> Vector:
    """The share of the rows in each class, in the sorted order of the labels."""
    return np.unique(y, return_counts=True)[1] / len(y)


@expects(X="m n", alpha=not_negative)
def smoothed_likelihoods(X: Matrix, y: Vector, alpha: float = 1.0) -> Matrix:
    """P(feature is 1 | class) for an X of 0s and 1s: (ones + α) / (rows + 2α), a row a class."""
    members = np.unique(y)[:, None] == y
    return (members @ X + alpha) / (members.sum(axis=1, keepdims=True) + 2 * alpha)


@expects(X="m n", priors="k", likelihoods="k n")
def bernoulli_log_joint(X: Matrix, priors: Vector, likelihoods: Matrix) -> Matrix:
    """log P(class) + log P(row | class), shape (m, k). Its softmax is the posterior.

    A feature that is 0 is evidence too: it brings log(1 − p).
    """
    p = np.clip(likelihoods, 1e-300, 1 - 1e-16)  # a certainty would give 0 × ∞
    return np.log(priors) + X @ np.log(p).T + (1 - X) @ np.log1p(-p).T


@expects(X="m n", priors="k", means="k n", variances="k n")
def gaussian_log_joint(X: Matrix, priors: Vector, means: Matrix, variances: Matrix) -> Matrix:
    """log P(class) + log p(row | class), shape (m, k), with a bell curve for each feature."""
    surprises = [
        (X - mean) ** 2 @ (1 / variance) + np.log(2 * np.pi * variance).sum()
        for mean, variance in zip(means, variances)
    ]
    return np.log(priors) - np.transpose(surprises) / 2


class BernoulliNB(ProbabilisticClassifier):
    """Naive Bayes for features that are present or absent, such as the words of an email.

    A value above `binarize` is present; with None, X must hold 0s and 1s already. `alpha` is the
    smoothing. A fit gives `class_prior_` and `feature_prob_`, one row a class.
    """

    _rules = {"alpha": positive, "binarize": optional(real)}

    def __init__(self, alpha: float = 1.0, binarize: float | None = 0.0) -> None:
        self.alpha, self.binarize = alpha, binarize

    def _fit(self, X: Matrix, y: Vector) -> None:
        present = self._present(X)
        varying = np.count_nonzero(np.ptp(X, axis=0))
        lost = varying - np.count_nonzero(np.ptp(present, axis=0))
        if lost > varying / 2:
            warnings.warn(
                f"{lost} columns lie wholly on one side of binarize={self.binarize}, so they tell "
                "this model nothing. Use GaussianNB for measurements, or scale the features.",
                ScaleWarning,
                stacklevel=3,
            )
        self.class_prior_ = class_priors(y)
        self.feature_prob_ = smoothed_likelihoods(present, y, self.alpha)

    def predict_proba(self, X: Any) -> Matrix:
        """The posterior probability of each class, in the order of `classes_`."""
        present = self._present(self._checked(X))
        return softmax(bernoulli_log_joint(present, self.class_prior_, self.feature_prob_))

    def _present(self, X: Matrix) -> Matrix:
        if self.binarize is not None:
            return (self.binarize < X).astype(float)
        if (others := X[(X != 0) & (X != 1)]).size:
            raise ValueError(f"X contains {others[0]:g}; with binarize=None, expected 0s and 1s.")
        return X


class GaussianNB(ProbabilisticClassifier):
    """Naive Bayes for measurements: a bell curve for each feature in each class.

    So that no curve has zero width, every variance grows by `var_smoothing` times the largest
    column's. A fit gives `class_prior_`, the means `theta_` and the variances `var_`.
    """

    _rules = {"var_smoothing": positive}

    def __init__(self, var_smoothing: float = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    def _fit(self, X: Matrix, y: Vector) -> None:
        variances = X.var(axis=0)[np.ptp(X, axis=0) > 0]
        extra = self.var_smoothing * (variances.max() if len(variances) else 1)
        if len(variances) and np.mean(variances < extra) >= 0.5:
            warnings.warn(
                "One column is so much wider than the others that var_smoothing drowns them. "
                "Scale the features first, or lower var_smoothing.",
                ScaleWarning,
                stacklevel=3,
            )
        groups = [X[y == label] for label in range(len(self.classes_))]
        self.class_prior_ = class_priors(y)
        self.theta_ = np.array([group.mean(axis=0) for group in groups])
        self.var_ = np.array([group.var(axis=0) for group in groups]) + extra

    def predict_proba(self, X: Any) -> Matrix:
        """The posterior probability of each class, in the order of `classes_`."""
        X = self._checked(X)
        return softmax(gaussian_log_joint(X, self.class_prior_, self.theta_, self.var_))
