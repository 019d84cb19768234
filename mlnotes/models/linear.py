"""Linear regression: plain (lesson 07), and with the penalties of ridge and the lasso (10)."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import Matrix, Vector, at_least, not_negative, positive, true_or_false
from mlnotes.cost import compute_cost
from mlnotes.least_squares import normal_equation, residual_products
from mlnotes.models.base import Regressor, checks_new_rows, checks_training_data
from mlnotes.models.progress import progress
from mlnotes.regularization import ridge_solve, soft_threshold
from mlnotes.scaling import column_means, is_constant


class LinearModel(Regressor):
    """A model that predicts `X @ coef_ + intercept_`. Each kind finds its `_weights` its own way.

    The residuals of the best fit add up to zero, so it passes through the means. The weights are
    therefore fitted to data with the means taken off, and the intercept follows from them.
    """

    fit_intercept: bool

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        """Learn `coef_` and `intercept_`."""
        X = np.asfortranarray(X)  # the same table, stored so that work on its columns is quick
        self.X_offset_, y_offset = np.zeros(X.shape[1]), 0.0
        if self.fit_intercept:
            self.X_offset_, y_offset = column_means(X), column_means(y)
            X = (X - self.X_offset_) * ~is_constant(X)  # or its rounding errors would get a weight
        self.coef_ = self._weights(X, y - y_offset)
        self.intercept_ = float(y_offset - self.X_offset_ @ self.coef_)
        return self

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        raise NotImplementedError

    @checks_new_rows
    def predict(self, X: Any) -> Vector:
        """One prediction for each row of X."""
        return X @ self.coef_ + self.intercept_


class LinearRegression(LinearModel):
    """The weights of least squared error. If many fit perfectly, the smallest of those."""

    rules = {"fit_intercept": true_or_false}

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        m, n = X.shape
        return normal_equation(X, y) if n < m else np.linalg.lstsq(X, y)[0]


class Ridge(LinearModel):
    """The weights of least ridge cost. `alpha` is lesson 10's λ."""

    rules = {"alpha": not_negative, "fit_intercept": true_or_false}

    def __init__(self, alpha: float = 1.0, fit_intercept: bool = True) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        m, n = X.shape
        if n < m:  # zeros stand in for the column of ones, since `fit` sees to the intercept
            return ridge_solve(np.column_stack([np.zeros(m), X]), y, self.alpha)[1:]
        # Far quicker for a wide table: give each example a column of its own, whose weight must be
        # residual / √λ for a perfect fit. lstsq picks the perfect fit with the least sum of squared
        # weights, Σw² + Σresidual² / λ, and that is the ridge cost times a constant.
        return np.linalg.lstsq(np.hstack([X, np.sqrt(self.alpha) * np.eye(m)]), y)[0][:n]


def solve_with_signs(X: Matrix, y: Vector, w: Vector, signs: Vector, lam: float) -> Vector:
    """The weights moved downhill on the lasso's cost, each staying on its own side of zero.

    While the signs hold, the penalty is a steady pull of λ·sign, so the move to the bottom solves
    XᵀX·move = Xᵀ(y − Xw) − λ·signs. A weight that reaches zero on the way stays there, and the
    rest go on without it.
    """
    XtX = X.T @ X
    XtX += 1e-13 * np.diag(XtX.diagonal())  # a trace of ridge, so that it is never singular
    pulls = residual_products(X, y, w) - lam * signs
    free = np.ones(len(w), dtype=bool)
    while True:
        move = np.zeros(len(w))
        move[free] = np.linalg.solve(XtX[free][:, free], pulls[free])
        crossing = np.flatnonzero(signs * (w + move) < 0)
        if len(crossing) == 0:
            return w + move
        fractions = -w[crossing] / move[crossing]  # how much of the move takes each to zero
        free[crossing[fractions == fractions.min()]] = False
        w = np.where(free, w + fractions.min() * move, 0)
        pulls *= 1 - fractions.min()  # the same share of each pull is used up


def lasso_round(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    """Better weights: let in features that pull harder than λ, and solve for all that are in."""
    excess = soft_threshold(residual_products(X, y, w), lam) * (w == 0)
    hardest = np.argsort(-np.abs(excess))[: 10 + np.count_nonzero(w)]  # too many would be slow
    signs = np.sign(w)
    signs[hardest] += np.sign(excess[hardest])
    used, better = signs != 0, np.zeros(len(w))
    better[used] = solve_with_signs(X[:, used], y, w[used], signs[used], lam)
    return better


class Lasso(LinearModel):
    """The weights of least lasso cost, many of them exactly zero. `alpha` is lesson 10's λ / m.

    Training stops when a round lowers the cost by no more than `tol` times itself.
    """

    rules = {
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
        w, cost = np.zeros(X.shape[1]), np.inf
        for k in progress(self.max_iter, "Lasso"):
            self.n_iter_ = k + 1
            w = lasso_round(X, y, w, lam=self.alpha * len(y))
            before, cost = cost, compute_cost(X, y, w) + self.alpha * np.abs(w).sum()
            if before - cost <= self.tol * cost:
                return w
        warnings.warn(
            f"Lasso did not converge in max_iter = {self.max_iter} rounds. "
            "Raise max_iter or alpha.",
            ConvergenceWarning,
            stacklevel=5,
        )
        return w
