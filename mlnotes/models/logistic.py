"""Logistic regression (lesson 12): linear scores, turned into probabilities."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import Array, Matrix, Vector, at_least, expects, positive, zeros_and_ones
from mlnotes.features import add_intercept, one_hot
from mlnotes.losses import logistic_loss, sigmoid, softmax
from mlnotes.models.base import ProbabilisticClassifier, checks_new_rows, checks_training_data
from mlnotes.scaling import apply_scaling, unscale_theta


def logistic_cost(X: Matrix, y: Vector, theta: Vector) -> float:
    """The mean of −log(the probability given to the true label), for labels of 0 and 1."""
    return logistic_loss(2 * y - 1, X @ theta).mean()  # the loss takes labels of −1 and +1


@expects(X="m n", y=("m", zeros_and_ones), theta="n")
def logistic_gradient(X: Matrix, y: Vector, theta: Vector) -> Vector:
    """The slope of that cost along each parameter: Xᵀ(σ(Xθ) − y) / m."""
    errors = sigmoid(X @ theta) - y
    return X.T @ errors / len(y)


def softmax_cost(X: Matrix, Y: Matrix, Theta: Matrix) -> float:
    """The mean of −log(the probability given to the true class), for a one-hot Y."""
    scores = np.asfortranarray(X @ Theta)  # the same table, stored so that softmax is quicker
    given = softmax(scores)[Y == 1]  # from each row, the entry where Y has its 1
    return -np.mean(np.log(given + 1e-300))  # a probability can round to 0, which has no log


@expects(X="m n", Y="m k", Theta="n k")
def softmax_gradient(X: Matrix, Y: Matrix, Theta: Matrix) -> Matrix:
    """The slope of that cost along each parameter: Xᵀ(softmax(XΘ) − Y) / m."""
    errors = softmax(X @ Theta) - Y
    return X.T @ errors / len(Y)


def penalized_cost(parameters: Vector, X: Matrix, Y: Matrix, lam: Matrix) -> tuple[float, Vector]:
    """The cost plus Σλθ² / 2m, and its gradient. `lam` is a column: a λ for each row of Θ.

    `minimize` keeps all the parameters in one flat vector. `reshape` folds that into a table, and
    `ravel` lays a table out flat again.
    """
    Theta = parameters.reshape(X.shape[1], Y.shape[1])
    if Y.shape[1] == 1:  # two classes, and so one score
        y, theta = Y[:, 0], Theta[:, 0]
        cost, gradient = logistic_cost(X, y, theta), logistic_gradient(X, y, theta)
    else:
        cost, gradient = softmax_cost(X, Y, Theta), softmax_gradient(X, Y, Theta)
    penalty = np.sum(lam * Theta**2) / (2 * len(Y))
    penalty_gradient = lam * Theta / len(Y)
    return cost + penalty, gradient.ravel() + penalty_gradient.ravel()


class LogisticRegression(ProbabilisticClassifier):
    """The weights of least cost, under an L2 penalty with λ = 1 / C.

    Two classes share one score and the sigmoid; more have a score each and the softmax. Training
    stops when no slope is steeper than `tol`.
    """

    rules = {"C": positive, "max_iter": at_least(1), "tol": positive}

    def __init__(self, C: float = 1.0, max_iter: int = 1000, tol: float = 1e-6) -> None:
        self.C = C
        self.max_iter = max_iter
        self.tol = tol

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> "LogisticRegression":
        """Learn `coef_` and `intercept_`, with a row and an entry for each score."""
        self.classes_, y = np.unique(y, return_inverse=True)  # y is now 0, 1, 2, …
        Y = y[:, None] if len(self.classes_) == 2 else one_hot(y)  # a column for each score

        # Descend on scaled columns, but charge for the original weights, θ / scale.
        lam = 1 / self.C
        mu, scale = X.mean(axis=0), np.maximum(X.std(axis=0), np.sqrt(lam))  # no charge above 1
        design = add_intercept(apply_scaling(X, mu, scale))
        charges = np.append(0, lam / scale**2)[:, None]  # the intercept is free

        result = minimize(
            penalized_cost,
            np.zeros(design.shape[1] * Y.shape[1]),
            args=(design, Y, charges),  # the rest of penalized_cost's arguments
            jac=True,  # the function returns its gradient too
            method="L-BFGS-B",  # it chooses each step from the last `maxcor` gradients
            # It stops on small slopes (`gtol`), not because the cost falls slowly (`ftol`).
            options={"maxcor": 30, "maxiter": self.max_iter, "gtol": self.tol, "ftol": 0},
        )
        if result.status == 1:  # it ran out of steps
            warnings.warn(
                f"LogisticRegression did not converge in max_iter = {self.max_iter} steps. "
                "Raise max_iter, or lower C.",
                ConvergenceWarning,
                stacklevel=4,  # the warning points at the line that called fit
            )
        Theta = result.x.reshape(design.shape[1], Y.shape[1])  # x is where it stopped
        unscaled = np.array([unscale_theta(theta, mu, scale) for theta in Theta.T])
        self.intercept_, self.coef_ = unscaled[:, 0], unscaled[:, 1:]
        self.n_iter_ = result.nit  # the number of steps
        return self

    @checks_new_rows
    def decision_function(self, X: Any) -> Array:
        """The scores: one for each class, or with two classes a single one, for `classes_[1]`."""
        scores = X @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    @checks_new_rows
    def predict_proba(self, X: Any) -> Matrix:
        """One row of probabilities for each row of X, in the order of `classes_`."""
        scores = self.decision_function(X)
        if len(self.classes_) == 2:
            p = sigmoid(scores)
            return np.column_stack([1 - p, p])
        return softmax(scores)
