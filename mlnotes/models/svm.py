"""Support vector machines (lesson 13): the widest street, straight or bent by a kernel."""

import functools
import itertools
import warnings
from collections.abc import Callable
from typing import Any, Self, TypeAlias

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import (
    Matrix,
    Vector,
    at_least,
    expects,
    one_of,
    optional,
    positive,
    real,
    signs,
)
from mlnotes.losses import hinge_loss, margin
from mlnotes.models.base import Classifier, ScaleWarning, checks_new_rows, checks_training_data
from mlnotes.models.neighbors import batches, warn_if_lopsided
from mlnotes.models.progress import progress
from mlnotes.scaling import column_deviations, is_constant

Kernel: TypeAlias = Callable[[Matrix, Matrix], Matrix]  # (A, B) -> the similarity of each pair


@expects(X="m n", y=("m", signs), theta="n")
def geometric_margin(X: Matrix, y: Vector, theta: Vector) -> float:
    """The least distance from an example to the boundary: negative on the wrong side."""
    margins = margin(y, X @ theta)
    return float(margins.min() / np.linalg.norm(theta[1:]))


@expects(X="m n", y=("m", signs), theta="n", C=positive)
def svm_objective(X: Matrix, y: Vector, theta: Vector, C: float) -> float:
    """½‖w‖² plus C times the total hinge loss. X starts with its column of ones."""
    fines = hinge_loss(y, X @ theta)
    return float(np.sum(theta[1:] ** 2) / 2 + C * fines.sum())


@expects(X="m n", y=("m", signs), theta="n", C=positive)
def svm_subgradient(X: Matrix, y: Vector, theta: Vector, C: float) -> Vector:
    """A slope of the objective. Only the examples with a margin below 1 pull on θ."""
    inside = margin(y, X @ theta) < 1
    return np.append(0, theta[1:]) - C * (y[inside] @ X[inside])


@expects(A="m n", B="p n", gamma=positive)
def rbf_kernel(A: Matrix, B: Matrix, gamma: float) -> Matrix:
    """The (m, p) table of exp(−γ‖a − b‖²), for each row a of A and each row b of B."""
    squared = cdist(A, B, "sqeuclidean")  # scipy's quick way to ‖a − b‖² for each pair
    return np.exp(-gamma * squared)


@expects(X_new="m n", centers="p n", heights="p", intercept=real, gamma=positive)
def kernel_scores(
    X_new: Matrix, centers: Matrix, heights: Vector, intercept: float | Vector, gamma: float
) -> Vector:
    """The intercept plus a bump of the given height on each centre, at each row of X_new."""
    return intercept + rbf_kernel(X_new, centers, gamma) @ heights


def linear_kernel(A: Matrix, B: Matrix) -> Matrix:
    """The (m, p) table of a · b: the kernel of a straight street."""
    return A @ B.T


def kerb_changes(K: Matrix, shortfalls: Vector) -> Vector:
    """The changes of β that would put each member of a group on its kerb. K is their kernel.

    There is an equation for each member, K @ changes + intercept = shortfalls, and a last one
    that makes the changes add up to 0. A tiny ridge penalty keeps them solvable if rows repeat.
    """
    equations = np.ones((len(K) + 1, len(K) + 1))
    equations[:-1, :-1] = K + 1e-13 * (1 + K.max()) * np.eye(len(K))
    equations[-1, -1] = 0
    return np.linalg.solve(equations, np.concatenate([shortfalls, [0]]))[:-1]


def move_to_kerbs(K: Matrix, shortfalls: Vector, beta: Vector, low: Vector, high: Vector) -> Vector:
    """A group's new βs: each member ends on its kerb, or with its β at a limit."""
    beta, moving = beta.copy(), np.arange(len(beta))
    while len(moving) > 1:
        changes = kerb_changes(K[moving][:, moving], shortfalls[moving])
        limits = np.where(changes > 0, high[moving], low[moving])
        # The share of its change that each β has room for. The 1e-100 prevents 0 / 0.
        room = (abs(limits - beta[moving]) + 1e-100) / (abs(changes) + 1e-100)
        share = min(1, room.min())
        stopped = room <= share * (1 + 1e-9)  # at its limit, give or take rounding
        beta[moving] = np.where(stopped, limits, beta[moving] + share * changes)
        if share == 1:
            break
        moving, shortfalls = moving[~stopped], (1 - share) * shortfalls
    return beta


def train_machine(
    X: Matrix, y: Vector, kernel: Kernel, C: float, tol: float, max_iter: int
) -> tuple[Vector, float, int]:
    """Each example's β, the intercept, and the number of rounds taken. y holds −1 and +1."""

    @functools.lru_cache(maxsize=20_000_000 // len(y))  # keeps the latest 160 MB of results
    def similarities(i: int) -> Vector:
        return kernel(X[i, None], X)[0]

    low, high = np.minimum(0, C * y), np.maximum(0, C * y)  # each β stays between 0 and C · y
    beta, shortfalls = np.zeros(len(y)), y.copy()  # label − score, with no intercept in the score
    group = np.array([], dtype=int)
    for rounds in progress(max_iter, "SVM"):
        # 1. Pick the β that most needs to rise, and the one that most needs to fall.
        rise = np.where(beta < high, shortfalls, -np.inf).argmax()
        fall = np.where(beta > low, shortfalls, np.inf).argmin()
        intercept = (shortfalls[rise] + shortfalls[fall]) / 2
        if rounds > 0 and shortfalls[rise] - shortfalls[fall] < tol:
            break  # all obey the rules, and the first round has made some support vectors
        # 2. Group them with up to 30 examples that the last round left on their kerbs.
        on_kerb = (low[group] < beta[group]) & (beta[group] < high[group])
        staying = group[on_kerb & (group != rise) & (group != fall)]
        group = np.concatenate([[rise, fall], staying[:30]])
        # 3. Move the group's βs, which changes every example's score.
        K = np.array([similarities(i) for i in group.tolist()])
        moved = move_to_kerbs(K[:, group], shortfalls[group], beta[group], low[group], high[group])
        shortfalls -= (moved - beta[group]) @ K
        beta[group] = moved
    else:
        message = "SVM did not converge. Lower C, scale the features or raise max_iter."
        warnings.warn(message, ConvergenceWarning, stacklevel=5)
    return beta, intercept, rounds + 1


def gamma_rule(name: str, value: Any) -> Any:
    """The value, if it is "scale", "auto", a positive number or None."""
    rule = one_of("scale", "auto") if isinstance(value, str) else optional(positive)
    return rule(name, value)


class SVM(Classifier):
    """The classifier that minimises ½‖w‖² + C · Σ hinge loss, with a "linear" or "rbf" kernel.

    `gamma` is a number, "scale" for 1 / (n · X.var()) or "auto" for 1 / n, as in scikit-learn.
    Left out, it is "scale", after standardising the columns if their scales are very different.

    Each pair of classes gets a machine, whose score is positive for the later class, and the
    machines vote. Each has a row in `dual_coef_` (the β of every support vector), `intercept_`
    and, if linear, `coef_`.
    """

    rules = {
        "C": positive,
        "kernel": one_of("linear", "rbf"),
        "gamma": gamma_rule,
        "tol": positive,
        "max_iter": optional(at_least(1)),
    }

    def __init__(
        self,
        C: float = 1.0,
        kernel: str = "rbf",
        gamma: float | str | None = None,
        tol: float = 1e-3,
        max_iter: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.tol = tol
        self.max_iter = max_iter

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        """Train a machine for each pair of classes, and keep the support vectors."""
        self.classes_, y = np.unique(y, return_inverse=True)
        self.pairs_ = list(itertools.combinations(range(len(self.classes_)), 2))
        kernel: Kernel = linear_kernel
        mu = X.mean(axis=0)
        features = X - mu  # the street is the same, and the dot products stay small
        if self.kernel == "rbf":
            if self.gamma is not None:
                warn_if_lopsided(X)
            self.scale_, self.gamma_ = self._scale_and_gamma(X)
            kernel, features = functools.partial(rbf_kernel, gamma=self.gamma_), X / self.scale_

        betas = np.zeros((len(self.pairs_), len(y)))
        self.intercept_, self.n_iter_ = np.zeros(len(betas)), np.zeros(len(betas), dtype=int)
        for p in progress(len(self.pairs_), "SVM"):
            minus, plus = self.pairs_[p]
            rows = (y == minus) | (y == plus)
            labels = np.where(y[rows] == plus, 1.0, -1.0)
            betas[p, rows], self.intercept_[p], self.n_iter_[p] = train_machine(
                features[rows], labels, kernel, self.C, self.tol, self.max_iter or 200 * len(labels)
            )

        self.support_ = np.flatnonzero(betas.any(axis=0))
        self.support_vectors_, self.dual_coef_ = X[self.support_], betas[:, self.support_]
        if self.kernel == "linear":
            self.coef_ = betas @ features  # w = Σ β x
            self.intercept_ -= self.coef_ @ mu  # the same street, for X as it came
            if abs(betas).max() * abs(features).max() ** 2 > 1e13:  # a float has only 16 digits
                message = "Rounding may have spoilt this street. Scale the features or lower C."
                warnings.warn(message, ScaleWarning, stacklevel=4)
        return self

    def _scale_and_gamma(self, X: Matrix) -> tuple[Vector | float, float]:
        """What to divide the columns by, and the γ to use then."""
        n, sigma = X.shape[1], column_deviations(X)
        if self.gamma is None and any(X.std() > 10 * sigma[~is_constant(X)]):
            return sigma, 1 / n
        if self.gamma in (None, "scale"):
            return 1, 1 / (n * X.var() or 1)
        return 1, 1 / n if self.gamma == "auto" else float(self.gamma)

    def _scores(self, X: Matrix) -> Matrix:
        """A column of scores for each machine."""
        if self.kernel == "linear":
            return self.intercept_ + X @ self.coef_.T
        centers = self.support_vectors_ / self.scale_
        heights = self.dual_coef_.T  # a column for each machine
        parts = batches(X / self.scale_, len(centers))
        return np.vstack(
            [kernel_scores(rows, centers, heights, self.intercept_, self.gamma_) for rows in parts]
        )

    def _votes(self, X: Matrix) -> Matrix:
        """For each row of X, how many machines choose each class."""
        votes = np.zeros((len(X), len(self.classes_)))
        for (minus, plus), scores in zip(self.pairs_, self._scores(X).T):
            votes[:, plus] += scores >= 0
            votes[:, minus] += scores < 0
        return votes

    @checks_new_rows
    def decision_function(self, X: Matrix) -> Vector | Matrix:
        """With two classes, the score, which is ±1 on the kerbs. With more, each class's votes."""
        return self._scores(X)[:, 0] if len(self.classes_) == 2 else self._votes(X)

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The label with the most votes for each row of X."""
        return self.classes_[self._votes(X).argmax(axis=1)]
