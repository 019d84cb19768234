"""Linear regression: plain (lesson 07), and with ridge's penalty (lesson 10)."""

from typing import Any, Self

import numpy as np

from mlnotes.arrays import Matrix, Vector, not_negative, true_or_false
from mlnotes.least_squares import normal_equation
from mlnotes.models.base import Regressor, checks_new_rows, checks_training_data
from mlnotes.regularization import ridge_solve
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
        X = np.asfortranarray(X)  # the same table, stored by columns, which can halve the time
        self.X_mean_, y_mean = np.zeros(X.shape[1]), 0.0
        if self.fit_intercept:
            self.X_mean_, y_mean = column_means(X), column_means(y)
            X, constant = X - self.X_mean_, is_constant(X)
            X[:, constant] = 0  # exactly, or the rounding errors left in it would get a weight
        self.coef_ = self._weights(X, y - y_mean)
        self.intercept_ = float(y_mean - self.X_mean_ @ self.coef_)
        return self

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        """Each kind of linear model writes its own."""
        raise NotImplementedError

    @checks_new_rows
    def predict(self, X: Any) -> Vector:
        """One prediction for each row of X."""
        return X @ self.coef_ + self.intercept_


class LinearRegression(LinearModel):
    """The weights of least squared error."""

    rules = {"fit_intercept": true_or_false}

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        m, n = X.shape
        if n < m:
            return normal_equation(X, y)
        return np.linalg.lstsq(X, y)[0]  # many fits are perfect, and lstsq picks the smallest


class Ridge(LinearModel):
    """The weights of least ridge cost. `alpha` is lesson 10's λ."""

    rules = {"alpha": not_negative, "fit_intercept": true_or_false}

    def __init__(self, alpha: float = 1.0, fit_intercept: bool = True) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        m, n = X.shape
        if n < m:  # ridge_solve keeps column 0 for the intercept, which `fit` has seen to
            return ridge_solve(np.column_stack([np.zeros(m), X]), y, self.alpha)[1:]
        # With fewer examples than weights, this is quicker. The gradient is zero where
        # Xᵀ(y − Xw) = λw. Put in w = Xᵀa, and that holds if (XXᵀ + λI)a = y: only m equations.
        a = np.linalg.lstsq(X @ X.T + self.alpha * np.eye(m), y)[0]
        return X.T @ a
