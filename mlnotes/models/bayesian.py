"""Bayesian models (lesson 16): a belief about the parameters, narrowed by each example."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import (
    Matrix,
    Vector,
    at_least,
    expects,
    optional,
    positive,
    true_or_false,
    zeros_and_ones,
)
from mlnotes.models.base import checks_new_rows
from mlnotes.models.linear import LinearModel


@expects(a=positive, b=positive, outcomes=("m", zeros_and_ones))
def beta_update(a: float, b: float, outcomes: Vector) -> tuple[float, float]:
    """The Beta(a, b) belief about a chance, after these outcomes: ones add to a, zeros to b."""
    ones = int(np.sum(outcomes))
    return a + ones, b + len(outcomes) - ones


@expects(a=positive, b=positive, outcomes=("m", zeros_and_ones))
def chance_of_next(a: float, b: float, outcomes: Vector) -> float:
    """The chance that the next outcome is 1: the mean of the updated belief."""
    a, b = beta_update(a, b, outcomes)
    return a / (a + b)


@expects(X="m n", y="m", prior_precision=positive, noise_precision=positive)
def posterior(
    X: Matrix, y: Vector, prior_precision: float, noise_precision: float
) -> tuple[Vector, Matrix]:
    """The belief about θ: its mean, qSXᵀy, and its covariance, S = (pI + qXᵀX)⁻¹."""
    precision = prior_precision * np.eye(X.shape[1]) + noise_precision * (X.T @ X)
    covariance = np.linalg.inv(precision)
    return noise_precision * (covariance @ (X.T @ y)), covariance


@expects(X="m n", covariance="n n", noise_precision=positive)
def predictive_variance(X: Matrix, covariance: Matrix, noise_precision: float) -> Vector:
    """For each row x, the doubt about the line plus the noise: xᵀSx + 1/q."""
    return np.sum((X @ covariance) * X, axis=1) + 1 / noise_precision


@expects(X="m n", mean="n", covariance="n n", noise_precision=positive)
def predictive_interval(
    X: Matrix, mean: Vector, covariance: Matrix, noise_precision: float
) -> tuple[Vector, Vector]:
    """For each row, the prediction minus and plus two standard deviations."""
    reach = 2 * np.sqrt(predictive_variance(X, covariance, noise_precision))
    return X @ mean - reach, X @ mean + reach


@expects(y="m", low="m", high="m")
def interval_coverage(y: Vector, low: Vector, high: Vector) -> float:
    """The share of the labels that lie in their intervals, ends included."""
    return float(np.mean((low <= y) & (y <= high)))


def precision_of(values: Vector, count: float) -> float:
    """1 / variance: a count over a sum of squares. The tiny numbers keep both from being 0."""
    return (count + 1e-100) / (values @ values + 1e-100)


class BayesianLinearRegression(LinearModel):
    """Linear regression that says how sure it is: `predict(X, return_std=True)`.

    The weights have a prior around zero, and the intercept a flat one. A precision that is left
    out is learned. As in scikit-learn, `lambda_` is the prior's p, and `alpha_` is the noise's q.
    """

    rules = {
        "prior_precision": optional(positive),
        "noise_precision": optional(positive),
        "fit_intercept": true_or_false,
        "max_iter": at_least(1),
        "tol": positive,
    }

    def __init__(
        self,
        prior_precision: float | None = None,
        noise_precision: float | None = None,
        fit_intercept: bool = True,
        max_iter: int = 10_000,
        tol: float = 1e-7,
    ) -> None:
        self.prior_precision = prior_precision
        self.noise_precision = noise_precision
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        """The posterior's mean. `LinearModel.fit` calls this, with the means taken off X and y."""
        # Only the axes are needed: a row for each, and no more of them than there are examples.
        _, _, self.axes_ = np.linalg.svd(X, full_matrices=False)
        rotated = X @ self.axes_.T
        self.lambda_, self.alpha_ = self._precisions(rotated, y)
        mean, self.covariance_ = posterior(rotated, y, self.lambda_, self.alpha_)
        # The intercept has a column of ones and a flat prior, so its variance is 1 / (0 + q·m).
        self.intercept_variance_ = 1 / (self.alpha_ * len(y)) if self.fit_intercept else 0.0
        return mean @ self.axes_  # rotated back

    def _precisions(self, X: Matrix, y: Vector) -> tuple[float, float]:
        """p and q, each as given or else by MacKay's updates. The columns of X are orthogonal."""
        m, n = X.shape
        squares, products = np.sum(X**2, axis=0), X.T @ y
        # The first guess: weights as large as those of least squares, and noise as large as y.
        # `a or b` is a, unless that is None.
        p = self.prior_precision or precision_of(np.linalg.lstsq(X, y)[0], n)
        q = self.noise_precision or precision_of(y, m)
        largest_q = 1e12 * q  # a perfect fit would raise q for ever
        pinned = np.inf  # so that the first round never looks settled
        for k in range(self.max_iter):
            self.n_iter_ = k + 1
            variances = 1 / (p + q * squares)  # `posterior`, for each column on its own
            mean = q * variances * products
            before, pinned = pinned, np.sum(1 - p * variances)
            p = self.prior_precision or precision_of(mean, pinned)
            q = self.noise_precision or min(precision_of(X @ mean - y, m - pinned), largest_q)
            if abs(pinned - before) <= self.tol:
                return p, q
        warnings.warn(
            f"BayesianLinearRegression did not converge in max_iter = {self.max_iter} rounds. "
            "Raise max_iter, or give prior_precision and noise_precision.",
            ConvergenceWarning,
            stacklevel=6,  # the warning points at the line that called fit
        )
        return p, q

    @checks_new_rows
    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean prediction for each row, and if asked the standard deviation of a new y there.

        That counts the noise, the doubt about the weights, and the doubt about the intercept.
        """
        mean = super().predict(X)  # the base class's `predict`
        if not return_std:
            return mean
        centered = X - self.X_mean_  # as in training
        rotated = centered @ self.axes_.T
        variance = predictive_variance(rotated, self.covariance_, self.alpha_)
        # With fewer examples than features, the axes miss some directions. Along those the data
        # has said nothing, so the doubt is still the prior's.
        missed = centered - rotated @ self.axes_
        variance += np.sum(missed**2, axis=1) / self.lambda_
        return mean, np.sqrt(variance + self.intercept_variance_)
