"""Support vector machines (lesson 13): the widest street, straight or bent by a kernel."""

from itertools import combinations
from typing import Self

import numpy as np

from mlnotes.arrays import Matrix, Vector, expects, positive, real, signs
from mlnotes.losses import hinge_loss, margin
from mlnotes.models import support
from mlnotes.models.base import Classifier, checks_new_rows, checks_training_data
from mlnotes.models.progress import progress

ROUNDING = 1e-13  # a float has about 16 digits, and we do not trust the last three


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
    squared = support.fast_squared_distances(A, B)  # ‖a − b‖² for each pair
    return np.exp(-gamma * squared)


@expects(X_new="m n", centers="p n", heights="p", intercept=real, gamma=positive)
def kernel_scores(
    X_new: Matrix, centers: Matrix, heights: Vector, intercept: float | Vector, gamma: float
) -> Vector:
    """The intercept plus a bump of the given height on each centre, at each row of X_new."""
    return intercept + rbf_kernel(X_new, centers, gamma) @ heights


def kerb_changes(K: Matrix, shortfalls: Vector) -> Vector:
    """The changes of β that would put a whole group on its kerbs. K holds its similarities."""
    size = len(K)
    ridge = ROUNDING * (1 + K.max()) * np.eye(size)  # tiny, but keeps the equations solvable
    equations = np.zeros((size + 1, size + 1))  # the unknowns are the changes, then the intercept
    equations[:size, :size] = K + ridge  # for each member, K @ changes ...
    equations[:size, size] = 1  # ... plus the intercept is its shortfall
    equations[size, :size] = 1  # and the changes add up to 0
    return np.linalg.solve(equations, np.append(shortfalls, 0))[:size]


def move_to_kerbs(K: Matrix, shortfalls: Vector, beta: Vector, low: Vector, high: Vector) -> Vector:
    """A group's new βs: each member ends on its kerb, or with its β at a limit."""
    beta, moving = beta.copy(), np.arange(len(beta))
    while len(moving) > 1:  # one β cannot move alone, as their sum must stay 0
        changes = kerb_changes(K[moving][:, moving], shortfalls[moving])  # their rows and columns
        wanted = beta[moving] + changes
        allowed = np.minimum(np.maximum(wanted, low[moving]), high[moving])
        over = allowed != wanted
        if not over.any():
            beta[moving] = wanted
            break
        room = np.ones(len(moving))  # the share of its change that each β has room for
        room[over] = (allowed - beta[moving])[over] / changes[over]
        share = room.min()
        stopped = room <= share * (1 + ROUNDING)  # two βs often meet their limits together
        beta[moving] = np.where(stopped, allowed, beta[moving] + share * changes)
        # The rest is left to make up. An amount that all members share goes into the intercept.
        moving, shortfalls = moving[~stopped], (1 - share) * shortfalls
    return beta


def train_machine(
    X: Matrix, y: Vector, kernel: support.Kernel, C: float, tol: float, max_iter: int
) -> tuple[Vector, float, int]:
    """Each example's β, the intercept, and the number of rounds taken. y holds −1 and +1."""
    similarities = support.cached_similarities(kernel, X)
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)  # each β stays between 0 and C · y
    beta, shortfalls, on_kerb = np.zeros(len(y)), y, np.array([], dtype=int)
    for rounds in progress(max_iter, "SVM"):  # `range`, with a bar if it takes long
        # 1. Pick the β that most needs to rise, and the one that most needs to fall.
        rise = np.where(beta < high, shortfalls, -np.inf).argmax()  # −∞ is never the highest
        fall = np.where(beta > low, shortfalls, np.inf).argmin()
        intercept = (shortfalls[rise] + shortfalls[fall]) / 2
        if shortfalls[rise] - shortfalls[fall] < tol:
            return beta, intercept, rounds
        # 2. Group them with up to 50 others on their kerbs: more would be slow to solve.
        others = on_kerb[(on_kerb != rise) & (on_kerb != fall)]
        group = np.append([rise, fall], others[:50])
        K = similarities(group)  # a row for each member, and a column for each example
        # 3. Move the group's βs. As each example's score rises, its shortfall falls.
        moved = move_to_kerbs(K[:, group], shortfalls[group], beta[group], low[group], high[group])
        shortfalls = shortfalls - (moved - beta[group]) @ K
        beta[group] = moved
        on_kerb = group[(low[group] < moved) & (moved < high[group])]
    return beta, intercept, max_iter


class SVM(Classifier):
    """The classifier that minimises ½‖w‖² + C · Σ hinge loss, with a "linear" or "rbf" kernel.

    `gamma` is a number, "scale" for 1 / (n · X.var()) or "auto" for 1 / n, as in scikit-learn.
    Left out, it is "scale", and the RBF kernel first standardises columns of very different scales.
    `scale_` is then each column's σ, and otherwise 1.

    Each pair of classes gets a machine, whose score is positive for the later class, and the
    machines vote. Each has a row in `dual_coef_` (the β of every support vector), `intercept_`
    and, if linear, `coef_`. `n_support_` counts the support vectors of each class.
    """

    rules = support.SVM_RULES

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
        self.classes_, y = np.unique(y, return_inverse=True)  # y as 0, 1, 2, ...
        self.pairs_ = list(combinations(range(len(self.classes_)), 2))  # (0, 1), (0, 2), ...
        self.scale_, self.gamma_ = support.scale_and_gamma(X, self.kernel, self.gamma)
        mu = X.mean(axis=0)
        features = (X - mu) / self.scale_  # centred, so that dot products stay small
        max_iter = self.max_iter or 200 * len(X)  # if it is None, far more than is usually needed
        betas, self.intercept_, self.n_iter_ = self._train(features, y, max_iter)
        support.warn_if_cut_short(self.n_iter_.max(), max_iter, "Lower C, scale X")

        self.support_ = np.arange(len(X))[(betas != 0).any(axis=0)]  # the rows that pull
        self.support_vectors_, self.dual_coef_ = X[self.support_], betas[:, self.support_]
        self.n_support_ = np.bincount(y[self.support_], minlength=len(self.classes_))
        if self.kernel == "linear":
            self.coef_ = betas @ features  # w = Σ β x
            self.intercept_ -= self.coef_ @ mu  # undoes the centring, as in unscale_theta
            support.warn_if_rounding_matters(betas, features)
        return self

    def _train(self, X: Matrix, y: Vector, max_iter: int) -> tuple[Matrix, Vector, Vector]:
        """Each machine's row of βs, its intercept and its number of rounds."""
        count = len(self.pairs_)
        betas, intercepts, rounds = np.zeros((count, len(X))), np.zeros(count), np.zeros(count, int)
        for p in progress(count, "SVM"):
            minus, plus = self.pairs_[p]
            rows = (y == minus) | (y == plus)  # | is "or"
            labels = np.where(y[rows] == plus, 1.0, -1.0)
            betas[p, rows], intercepts[p], rounds[p] = train_machine(
                X[rows], labels, self._similarities, self.C, self.tol, max_iter
            )
        return betas, intercepts, rounds

    def _similarities(self, A: Matrix, B: Matrix) -> Matrix:
        """The kernel of each row of A with each row of B."""
        return A @ B.T if self.kernel == "linear" else rbf_kernel(A, B, self.gamma_)

    def _scores(self, X: Matrix) -> Matrix:
        """A column of scores for each machine."""
        if self.kernel == "linear":
            return self.intercept_ + X @ self.coef_.T
        centers = self.support_vectors_ / self.scale_  # no centring: a shift changes no distance
        heights = self.dual_coef_.T  # a column for each machine, like the softmax's Θ
        parts = support.batches(X / self.scale_, len(centers))  # a few rows each, to save memory
        return np.vstack(  # the parts' rows, one below another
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
