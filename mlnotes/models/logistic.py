"""Logistic regression: a linear score for each class, turned into probabilities."""

import warnings
from typing import Any

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, at_least, expects, positive
from mlnotes.features import add_intercept, one_hot
from mlnotes.losses import logistic_loss, sigmoid, softmax
from mlnotes.models.algebra import Compact, damped
from mlnotes.models.old_base import ConvergenceWarning, ProbabilisticClassifier
from mlnotes.models.progress import progress
from mlnotes.regularization import l2_penalty


@expects(X="m n", y="m", theta="n")
def logistic_gradient(X: Matrix, y: Vector, theta: Vector) -> Vector:
    """The slope of the mean logistic loss: Xᵀ(σ(Xθ) − t) / m, where t is 1 for y = 1, else 0.

    The other class may be labelled 0 or −1.
    """
    if not (((y == 1) | (y == 0)).all() or (np.abs(y) == 1).all()):
        raise ValueError(f"y has the labels {np.unique(y)}; expected 0 and 1, or -1 and +1.")
    return X.T @ (sigmoid(X @ theta) - (y == 1)) / len(y)


@expects(X="m n", Y="m k", Theta="n k")
def softmax_gradient(X: Matrix, Y: Matrix, Theta: Matrix) -> Matrix:
    """The slope of the mean cross-entropy, for one-hot Y: Xᵀ(softmax(XΘ) − Y) / m."""
    return X.T @ (softmax(X @ Theta) - Y) / len(Y)


class LogisticRegression(ProbabilisticClassifier):
    """The weights that minimise C · Σ loss + ½Σwⱼ², so a smaller C is a stronger penalty.

    Two classes share one score and the sigmoid; more have one each and the softmax. It is trained
    by Newton's method, which, unlike gradient descent, does not mind unscaled features.
    """

    _rules = {"C": positive, "max_iter": at_least(1), "tol": positive}

    def __init__(self, C: float = 1.0, max_iter: int = 100, tol: float = 1e-10) -> None:
        self.C = C
        self.max_iter = max_iter
        self.tol = tol

    def _fit(self, X: Matrix, y: Vector) -> None:
        data = Compact.of(X)
        Y = y[:, None] if len(self.classes_) == 2 else one_hot(y)
        Theta = self._newton(add_intercept(data.X), Y, lam=1 / (self.C * len(y)))
        self.coef_ = data.weights(Theta[1:].T)
        self.intercept_ = Theta[0] - self.coef_ @ data.mu

    def _newton(self, X: Matrix, Y: Matrix, lam: float) -> Matrix:
        Theta = np.zeros((X.shape[1], Y.shape[1]))
        penalty = np.append(0, np.full(X.shape[1] - 1, lam))[:, None]
        cost = _cost(X, Y, Theta, lam)
        for k in progress(self.max_iter, "LogisticRegression"):
            self.n_iter_ = k + 1
            gradient = _gradient(X, Y, Theta) + penalty * Theta
            step = _newton_step(X, _probabilities(X @ Theta), penalty, gradient)
            promised = np.vdot(gradient, step)  # the fall in cost, if it were as steep all the way
            if promised <= self.tol * max(cost, 1e-4):
                return Theta - step
            while (lower := _cost(X, Y, Theta - step, lam)) > cost - promised / 100:
                step, promised = step / 2, promised / 2
            Theta, cost = Theta - step, lower
        warnings.warn(
            f"LogisticRegression did not converge in max_iter = {self.max_iter} steps. "
            "Raise max_iter, or lower C.",
            ConvergenceWarning,
            stacklevel=4,
        )
        return Theta

    def decision_function(self, X: Any) -> Array:
        """The scores: one for each class, or with two classes a single one, for `classes_[1]`."""
        scores = self._checked(X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Matrix:
        """One row of probabilities for each row of X, in the order of `classes_`."""
        scores = self.decision_function(X)
        return sigmoid(np.column_stack([-scores, scores])) if scores.ndim == 1 else softmax(scores)


def _probabilities(scores: Matrix) -> Matrix:
    return sigmoid(scores) if scores.shape[1] == 1 else softmax(scores)


def _cost(X: Matrix, Y: Matrix, Theta: Matrix, lam: float) -> float:
    """The mean of −log(the probability of the right class), plus λ/2 times the L2 penalty."""
    scores = X @ Theta
    if Y.shape[1] == 1:
        losses = logistic_loss(2 * Y - 1, scores)
    else:
        scores -= scores.max(axis=1, keepdims=True)
        losses = np.log(np.exp(scores).sum(axis=1)) - scores[Y == 1]
    return losses.mean() + lam / 2 * sum(map(l2_penalty, Theta.T))


def _gradient(X: Matrix, Y: Matrix, Theta: Matrix) -> Matrix:
    if Y.shape[1] == 1:
        return logistic_gradient(X, Y[:, 0], Theta[:, 0])[:, None]
    return softmax_gradient(X, Y, Theta)


def _newton_step(X: Matrix, P: Matrix, penalty: Matrix, gradient: Matrix) -> Matrix:
    """The step that solves H · step = gradient, where H is the curvature of the cost."""
    rooted = (X * root[:, None] for root in np.sqrt(P * (1 - P) / len(X)).T)
    blocks = np.array([damped(A.T @ A + np.diagflat(penalty)) for A in rooted])  # one a class
    if len(blocks) == 1:
        return np.linalg.solve(blocks[0], gradient)

    # With many classes H is too large to write down. Conjugate gradients need only its product
    # with a direction, and a rough inverse, which comes from taking each class on its own.
    inverses = np.linalg.inv(blocks)

    def times_H(V: Matrix) -> Matrix:
        change = P * (X @ V)
        return X.T @ (change - P * change.sum(axis=1, keepdims=True)) / len(X) + penalty * V

    def rough_solve(V: Matrix) -> Matrix:
        return _balanced((inverses @ V.T[:, :, None])[:, :, 0].T)

    step, left = np.zeros_like(gradient), _balanced(gradient)
    direction = rough_solve(left)
    size = np.vdot(left, direction)
    small_enough = size * np.clip(abs(size) ** 0.5, 1e-6, 0.01)
    for _ in range(2 * gradient.size):
        bent = times_H(direction)
        if size <= small_enough or (curvature := np.vdot(direction, bent)) <= 0:
            break
        step, left = step + size / curvature * direction, left - size / curvature * bent
        rough = rough_solve(left)
        size, before = np.vdot(left, rough), size
        direction = rough + size / before * direction
    return step


def _balanced(V: Matrix) -> Matrix:
    """V with each row summing to zero: raising every class's score alike changes nothing."""
    return V - V.mean(axis=1, keepdims=True)
