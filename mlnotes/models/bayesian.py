"""Bayesian models: a belief about the parameters, narrowed by each example."""

import warnings
from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects, positive, true_or_false
from mlnotes.models.algebra import centered
from mlnotes.models.linear import LinearModel
from mlnotes.models.old_base import ConvergenceWarning, optional

HAIR = 1e-12  # keeps a precision finite when the fit is perfect, or there is nothing to fit


@expects(a=positive, b=positive, outcomes="m")
def beta_update(a: float, b: float, outcomes: Vector) -> tuple[float, float]:
    """The Beta(a, b) belief about a chance, after these outcomes: ones add to a, zeros to b."""
    if (wrong := (outcomes != 0) & (outcomes != 1)).any():
        raise ValueError(f"outcomes contains {outcomes[wrong][0]:g}; expected only 0 and 1.")
    return a + float(outcomes.sum()), b + float((1 - outcomes).sum())


@expects(X="m n", y="m", prior_precision=positive, noise_precision=positive)
def posterior(
    X: Matrix, y: Vector, prior_precision: float, noise_precision: float
) -> tuple[Vector, Matrix]:
    """The mean and the covariance S of the belief about θ. A precision is 1 / variance.

    S = (prior_precision · I + noise_precision · XᵀX)⁻¹, and the mean is noise_precision · SXᵀy.
    """
    # The prior counts as one made-up example for each parameter, which says that it is zero.
    # Then QR gives RᵀR = S⁻¹ without forming XᵀX, and the mean is a least-squares fit.
    n = X.shape[1]
    seen = noise_precision**0.5 * np.column_stack([X, y])
    triangle = _triangle(np.vstack([seen, prior_precision**0.5 * np.eye(n, n + 1)]))
    root = np.linalg.inv(triangle[:n, :n])
    return root @ triangle[:n, n], root @ root.T


@expects(X="m n", covariance="n n", noise_precision=positive)
def predictive_variance(X: Matrix, covariance: Matrix, noise_precision: float) -> Vector:
    """For each row x, the doubt about θ plus the noise: xᵀSx + 1 / noise_precision."""
    return np.maximum((X @ covariance * X).sum(axis=1), 0) + 1 / noise_precision


def _triangle(table: Matrix) -> Matrix:
    """The R of QR: the same sums of squares and products, in fewer rows."""
    return np.asarray(np.linalg.qr(table, mode="r"))


class BayesianLinearRegression(LinearModel):
    """Linear regression that says how sure it is: `predict(X, return_std=True)`.

    The weights have a Gaussian prior around zero, and the intercept a flat one. A precision that
    is left out is learned, as the one that makes the data likeliest. As in scikit-learn's
    BayesianRidge, `lambda_` is then the prior's, `alpha_` the noise's, and `sigma_` the covariance
    of `coef_`. The mean is that of `Ridge(alpha=lambda_ / alpha_)`.
    """

    _rules = {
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
        X, self.X_offset_ = centered(X, self.fit_intercept)
        table = _triangle(np.column_stack([X, y]))
        R, Qty = table[:, :-1], table[:, -1]
        self.lambda_, self.alpha_ = self._precisions(R, Qty, len(y))
        mean, self.sigma_ = posterior(R, Qty, self.lambda_, self.alpha_)
        self.offset_variance_ = 1 / (self.alpha_ * len(y)) if self.fit_intercept else 0.0
        return mean

    def _precisions(self, X: Matrix, y: Vector, m: int) -> tuple[float, float]:
        """The precisions of the prior and of the noise, by MacKay's (1992) updates."""
        U, lengths, _ = np.linalg.svd(X, full_matrices=False)
        along = y @ U  # y along each of the data's axes
        unexplained = np.sum((y - U @ along) ** 2)

        # Start wide: y could be all noise, or all the work of the column in the smallest units.
        y_size, x_sizes = (y @ y) / m or 1.0, (X**2).sum(axis=0) / m
        x_sizes = x_sizes[x_sizes > 0] if x_sizes.any() else np.ones(1)
        prior = self.prior_precision or x_sizes.min() / y_size
        noise = self.noise_precision or 1 / y_size
        if self.fit_intercept and X.shape[1] >= m - 1:
            m -= 1  # centring used a row up; counting it would take a perfect fit for no noise

        before = np.inf
        for k in range(self.max_iter):
            self.n_iter_ = k + 1
            spread = prior + noise * lengths**2
            trust = noise * lengths**2 / spread  # on each axis: 0 keeps the prior, 1 the data
            if np.abs(trust - before).max() < self.tol:
                break
            before, used = trust, trust.sum()
            weights = np.sum((noise * lengths * along / spread) ** 2)
            errors = np.sum((prior * along / spread) ** 2) + unexplained
            least_weights = HAIR * y_size / x_sizes.max()
            prior = self.prior_precision or (used + HAIR) / (weights + least_weights)
            noise = self.noise_precision or (max(m - used, 0) + HAIR) / (errors + HAIR * y_size)
        else:
            warnings.warn(
                f"BayesianLinearRegression did not converge in max_iter = {self.max_iter} rounds. "
                "Raise max_iter, or give prior_precision and noise_precision.",
                ConvergenceWarning,
                stacklevel=5,
            )
        return float(prior), float(noise)

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The mean prediction for each row, and if asked the standard deviation of a new y there.

        That counts the noise, the doubt about the weights and the doubt about the intercept.
        """
        mean = super().predict(X)
        if not return_std:
            return mean
        variance = predictive_variance(self._checked(X) - self.X_offset_, self.sigma_, self.alpha_)
        return mean, np.sqrt(variance + self.offset_variance_)
