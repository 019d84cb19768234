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


def choose_signs(X: Matrix, y: Vector, w: Vector, lam: float) -> Vector:
    """+1 or −1 for each feature that is in, and 0 for the rest."""
    signs = np.sign(w)
    excess = soft_threshold(residual_products(X, y, w), lam)  # how far each pull is beyond λ
    excess[w != 0] = 0  # these are in already
    room = 10 + np.count_nonzero(w)  # let in too many at once, and most must drop out again
    hardest = np.argsort(np.abs(excess))[-room:]
    signs[hardest] += np.sign(excess[hardest])
    return signs


def stop_at_zero(w: Vector, target: Vector, crossing: Vector) -> tuple[Vector, Vector]:
    """The weights moved towards `target` until the first reaches zero, and which have done so."""
    shares = np.ones(len(w))  # how much of the way each weight can go
    shares[crossing] = w[crossing] / (w[crossing] - target[crossing])
    stopped = shares == shares.min()
    return np.where(stopped, 0, w + shares.min() * (target - w)), stopped


def solve_with_signs(X: Matrix, y: Vector, w: Vector, signs: Vector, lam: float) -> Vector:
    """Weights that keep these signs or drop out at zero. The pull on each that stays is λ·sign."""
    XtX = X.T @ X
    XtX += 1e-13 * np.diag(XtX.diagonal())  # a trace of ridge, so twin columns are not singular
    while True:
        used, target = signs != 0, w.copy()
        excess = residual_products(X, y, w) - lam * signs
        target[used] += np.linalg.solve(XtX[used][:, used], excess[used])  # XᵀX·move = excess
        crossing = signs * target < 0  # the weights whose target is on the other side of zero
        if not crossing.any():
            return target
        w, stopped = stop_at_zero(w, target, crossing)
        signs = np.where(stopped, 0, signs)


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
        lam, w, cost = self.alpha * len(y), np.zeros(X.shape[1]), np.inf
        for k in progress(self.max_iter, "Lasso"):  # `range`, with a bar if it takes long
            self.n_iter_ = k + 1
            signs = choose_signs(X, y, w, lam)
            used = signs != 0
            w[used] = solve_with_signs(X[:, used], y, w[used], signs[used], lam)
            before, cost = cost, compute_cost(X, y, w) + self.alpha * np.abs(w).sum()
            if before - cost <= self.tol * cost:
                return w
        warnings.warn(
            f"Lasso did not converge in max_iter = {self.max_iter} rounds. "
            "Raise max_iter or alpha.",
            ConvergenceWarning,
            stacklevel=5,  # the warning points at the line that called fit
        )
        return w
