"""Logistic regression (lesson 12): linear scores, turned into probabilities."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import Array, Matrix, Vector, at_least, expects, positive, zeros_and_ones
from mlnotes.features import add_intercept, one_hot
from mlnotes.losses import logistic_loss, sigmoid, softmax
from mlnotes.models.base import ProbabilisticClassifier, checks_new_rows, checks_training_data
from mlnotes.scaling import apply_scaling, standardize, unscale_theta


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
    scores = np.asfortranarray(X @ Theta)  # the same table, stored so that numpy is quicker on it
    log_probabilities = log_softmax(scores, axis=1)  # log(softmax), safe for tiny shares
    return -np.sum(Y * log_probabilities) / len(Y)


@expects(X="m n", Y="m k", Theta="n k")
def softmax_gradient(X: Matrix, Y: Matrix, Theta: Matrix) -> Matrix:
    """The slope of that cost along each parameter: Xᵀ(softmax(XΘ) − Y) / m."""
    errors = softmax(X @ Theta) - Y
    return X.T @ errors / len(Y)


def penalized_cost(parameters: Vector, X: Matrix, Y: Matrix, lam: Matrix) -> tuple[float, Vector]:
    """The cost plus Σλθ² / 2m, and its gradient. `lam` is a column: a λ for each row of Θ.

    `minimize` keeps all the parameters in one flat vector, and wants the gradient flat too.
    """
    Theta = parameters.reshape(X.shape[1], Y.shape[1])
    if Y.shape[1] == 1:
        y, theta = Y[:, 0], Theta[:, 0]
        cost, gradient = logistic_cost(X, y, theta), logistic_gradient(X, y, theta)
    else:
        cost, gradient = softmax_cost(X, Y, Theta), softmax_gradient(X, Y, Theta)
    penalty, penalty_gradient = np.sum(lam * Theta**2) / (2 * len(Y)), lam * Theta / len(Y)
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
        self.classes_, y = np.unique(y, return_inverse=True)
        Y = y[:, None] if len(self.classes_) == 2 else one_hot(y)

        # Descent is quickest on standardised columns. The penalty is on the original weights,
        # θ / scale, so each θ gets its own λ. A tiny scale would give a huge λ, and with it a
        # steep and narrow valley: hence the lower limit.
        _, mu, sigma = standardize(X)
        scale = np.maximum(sigma, 1 / np.sqrt(self.C))
        design = add_intercept(apply_scaling(X, mu, scale))
        lam = np.append(0, 1 / (self.C * scale**2))[:, None]  # the intercept is free

        result = minimize(
            penalized_cost,
            np.zeros(design.shape[1] * Y.shape[1]),
            args=(design, Y, lam),
            jac=True,  # the function returns its gradient too
            method="L-BFGS-B",  # it chooses each step from the last `maxcor` gradients
            options={"maxcor": 30, "maxiter": self.max_iter, "gtol": self.tol, "ftol": 0},
        )
        if result.status == 1:  # it ran out of steps
            warnings.warn(
                f"LogisticRegression did not converge in max_iter = {self.max_iter} steps. "
                "Raise max_iter, or lower C.",
                ConvergenceWarning,
                stacklevel=4,
            )
        Theta = result.x.reshape(design.shape[1], Y.shape[1])
        unscaled = np.array([unscale_theta(theta, mu, scale) for theta in Theta.T])
        self.intercept_, self.coef_, self.n_iter_ = unscaled[:, 0], unscaled[:, 1:], result.nit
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
            return np.column_stack([sigmoid(-scores), sigmoid(scores)])
        return softmax(scores)
