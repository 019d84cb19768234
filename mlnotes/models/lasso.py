"""The lasso (lesson 10), by an active-set method: choose the weights in use, then solve."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import Matrix, Vector, at_least, not_negative, positive, true_or_false
from mlnotes.cost import compute_cost
from mlnotes.least_squares import residual_products
from mlnotes.models.linear import LinearModel
from mlnotes.models.progress import progress
from mlnotes.regularization import soft_threshold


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
