"""Linear regression: plain, with an L2 penalty (ridge), and with an L1 penalty (lasso)."""

import warnings
from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, not_negative, positive, true_or_false
from mlnotes.least_squares import normal_equation
from mlnotes.models.algebra import Compact, centered, damped
from mlnotes.models.old_base import ConvergenceWarning, Regressor
from mlnotes.models.progress import progress
from mlnotes.regularization import ridge_solve, soft_threshold
from mlnotes.scaling import column_means


class LinearModel(Regressor):
    """A model that predicts `X @ coef_ + intercept_`.

    The best line passes through the means, so the weights are fitted to centred data and the
    intercept follows from them. That also keeps it out of any penalty.
    """

    fit_intercept: bool

    def _fit(self, X: Matrix, y: Vector) -> None:
        y_mean = column_means(y) if self.fit_intercept else 0.0
        self.coef_ = self._weights(X, y - y_mean)
        self.intercept_ = float(y_mean - X.mean(axis=0) @ self.coef_) if self.fit_intercept else 0.0

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        raise NotImplementedError

    def predict(self, X: Any) -> Vector:
        """One prediction for each row of X."""
        return self._checked(X) @ self.coef_ + self.intercept_


class LinearRegression(LinearModel):
    """The weights w that minimise ‖y − Xw‖²."""

    _rules = {"fit_intercept": true_or_false}

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        data = Compact.of(X, self.fit_intercept)
        return data.weights(normal_equation(data.X, y))


class Ridge(LinearModel):
    """The weights that minimise ‖y − Xw‖² + alpha · Σwⱼ². `alpha` is the λ of `ridge_cost`."""

    _rules = {"alpha": not_negative, "fit_intercept": true_or_false}

    def __init__(self, alpha: float = 1.0, fit_intercept: bool = True) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        data = Compact.of(X, self.fit_intercept)
        no_intercept = np.zeros(len(y))  # in the place of the ones, which ridge_solve would spare
        theta = ridge_solve(np.column_stack([no_intercept, data.X]), y, self.alpha)
        return data.weights(theta[1:])


class Lasso(LinearModel):
    """The weights that minimise ‖y − Xw‖² / 2m + alpha · Σ|wⱼ|. Many come out exactly zero.

    Coordinate descent chooses which weights are in use, and a solve then settles them together.
    """

    _rules = {
        "alpha": not_negative,
        "fit_intercept": true_or_false,
        "max_iter": at_least(1),
        "tol": positive,
    }

    def __init__(
        self,
        alpha: float = 1.0,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-10,
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        columns = np.ascontiguousarray(centered(X, self.fit_intercept)[0].T)
        lengths = np.linalg.norm(columns, axis=1)
        lengths[lengths == 0] = 1
        lam, w = len(y) * self.alpha, np.zeros(len(columns))
        for k in progress(self.max_iter + 1, "Lasso"):
            self.n_iter_ = k
            # At the best w, the residuals pull on a weight by just ±λ, or by less if it is zero.
            residuals = y - w @ columns
            pull = columns @ residuals
            excess = np.where(w == 0, soft_threshold(pull, lam), pull - lam * np.sign(w))
            excess = np.abs(excess) / lengths
            if excess.max() <= self.tol * np.linalg.norm(y):
                return w
            if k == self.max_iter:
                break
            for j in np.argsort(-excess)[: 10 + np.count_nonzero(w) // 2]:
                best = soft_threshold(columns[j] @ residuals + lengths[j] ** 2 * w[j], lam)
                best /= lengths[j] ** 2
                residuals -= (best - w[j]) * columns[j]
                w[j] = best
            used = np.flatnonzero(w)
            w[used] = _settle(columns[used], residuals, w[used], lam)
        warnings.warn(
            f"Lasso did not converge in max_iter = {self.max_iter} rounds. "
            "Raise max_iter or alpha, or drop columns that nearly repeat others.",
            ConvergenceWarning,
            stacklevel=4,
        )
        return w


def _settle(columns: Matrix, residuals: Vector, w: Vector, lam: float) -> Vector:
    """The best weights that keep these signs, where the penalty is a plain slope, λ · sign(w).

    A weight that would change sign stops at zero, and the rest go on without it.
    """
    curvature = damped(columns @ columns.T)
    downhill = columns @ residuals - lam * np.sign(w)
    while len(used := np.flatnonzero(w)):
        step = np.zeros(len(w))
        step[used] = np.linalg.solve(curvature[np.ix_(used, used)], downhill[used])
        crossing = np.flatnonzero(w * (w + step) < 0)
        if len(crossing) == 0:
            return w + step
        first = crossing[np.argmin(-w[crossing] / step[crossing])]
        step *= -w[first] / step[first]
        w, downhill = w + step, downhill - curvature @ step
        w[first] = 0
    return w
