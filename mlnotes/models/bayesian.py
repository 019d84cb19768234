"""Bayesian models (lesson 16): a belief about the parameters, narrowed by each example."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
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


@expects(a=positive, b=positive, outcomes=zeros_and_ones)
def beta_update(a: float, b: float, outcomes: Vector) -> tuple[float, float]:
    """The Beta(a, b) belief about a chance, after these outcomes: ones add to a, zeros to b."""
    ones = int(np.sum(outcomes))
    return a + ones, b + len(outcomes) - ones


@expects(a=positive, b=positive, outcomes=zeros_and_ones)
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


def rotate(X: Matrix) -> tuple[Matrix, Matrix]:
    """The same examples on new axes, where the columns are orthogonal, and those axes."""
    m, n = X.shape
    directions, lengths, axes = np.linalg.svd(X, full_matrices=m < n)
    rotated = np.zeros((m, n))  # this will be X @ axes.T, with none of that product's rounding
    rotated[:, : len(lengths)] = directions * lengths
    return rotated, axes.T


def evidence_cost(R: float, squares: Vector, lam: float, q: float, m: int) -> float:
    """−2 log(evidence), apart from a constant. `squares` holds each column's sum of squares."""
    return q * R + np.sum(np.log(1 + squares / lam)) - m * np.log(q)


class BayesianLinearRegression(LinearModel):
    """Linear regression that says how sure it is: `predict(X, return_std=True)`.

    The weights have a prior around zero, and the intercept a flat one. A precision that is left
    out is learned. The names are those of scikit-learn's BayesianRidge: `lambda_` is the prior's
    precision p, `alpha_` is the noise's q, and `sigma_` is the covariance S of `coef_`.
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
        rotated, self.axes_ = rotate(X)
        if self.prior_precision and self.noise_precision:
            self.lambda_, self.alpha_, self.n_iter_ = self.prior_precision, self.noise_precision, 0
        else:
            self.lambda_, self.alpha_ = self._precisions(rotated, y)
        mean, self.rotated_sigma_ = posterior(rotated, y, self.lambda_, self.alpha_)
        self.sigma_ = self.axes_ @ self.rotated_sigma_ @ self.axes_.T
        self.offset_variance_ = 1 / (self.alpha_ * len(y)) if self.fit_intercept else 0.0
        return self.axes_ @ mean

    def _precisions(self, X: Matrix, y: Vector) -> tuple[float, float]:
        """The p and q that make the data most probable, for an X with orthogonal columns."""
        m, n = X.shape
        if self.fit_intercept and n >= m - 1:
            m = max(m - 1, 1)  # the intercept uses up an example, and the weights need all the rest
        squares, products = np.sum(X**2, axis=0), X.T @ y  # the diagonal of XᵀX, and Xᵀy
        x_squares, y_squares = squares.max() or 1, y @ y

        def ridge_sum(lam: float) -> float:
            """The lesson's R: squared errors + λ × squared weights, at its lowest."""
            least = y_squares - np.sum(products**2 / (squares + lam))
            return max(least, 1e-12 * (y_squares or 1))  # a perfect fit would make q infinite

        def noise_precision(lam: float) -> float:
            """The q that goes with this λ = p / q: set by a given precision, or else the best."""
            if self.prior_precision:
                return self.prior_precision / lam
            return self.noise_precision or m / ridge_sum(lam)

        def cost(power: float) -> float:
            lam = x_squares * 10.0**power  # λ matters only beside the size of XᵀX
            return evidence_cost(ridge_sum(lam), squares, lam, noise_precision(lam), m)

        # The cost can have several dips, so try each power of ten, then search around the best.
        roughly = min(range(-35, 13), key=cost)
        options = {"maxiter": self.max_iter, "xatol": self.tol}
        result = minimize_scalar(cost, bounds=(roughly - 1, roughly + 1), options=options)
        if not result.success:
            warnings.warn(
                f"BayesianLinearRegression did not converge in max_iter = {self.max_iter} steps. "
                "Raise max_iter, or give prior_precision and noise_precision.",
                ConvergenceWarning,
                stacklevel=6,
            )
        lam, self.n_iter_ = x_squares * 10.0**result.x, result.nit
        q = noise_precision(lam)
        return self.prior_precision or float(lam * q), float(q)

    @checks_new_rows
    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean prediction for each row, and if asked the standard deviation of a new y there.

        That counts the noise, the doubt about the weights, and the doubt about the intercept,
        which is the variance of a mean of m noisy labels.
        """
        mean = super().predict(X)
        if not return_std:
            return mean
        rotated = (X - self.X_offset_) @ self.axes_
        variance = predictive_variance(rotated, self.rotated_sigma_, self.alpha_)
        return mean, np.sqrt(variance + self.offset_variance_)
