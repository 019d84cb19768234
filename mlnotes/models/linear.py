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
    """The weights of least squared error."""

    rules = {"fit_intercept": true_or_false}

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def _weights(self, X: Matrix, y: Vector) -> Vector:
        m, n = X.shape
        if n < m:
            return normal_equation(X, y)
        return np.linalg.lstsq(X, y)[0]  # a wide table has many perfect fits: take the smallest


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
        # A wide table has fewer examples than weights, so it is quicker to solve for one number
        # an example. The gradient is zero where λw = Xᵀ·residuals, so w = Xᵀa for some vector a.
        return X.T @ np.linalg.lstsq(X @ X.T + self.alpha * np.eye(m), y)[0]
