"""Support vector machines: the boundary with the widest margin, straight or bent by a kernel."""

import itertools
import warnings
from typing import Any

import numpy as np

from mlnotes.arrays import Array, Matrix, Vector, at_least, expects, positive
from mlnotes.losses import hinge_loss, margin, total_loss
from mlnotes.models.distances import BLOCK, squared_distances, warn_if_lopsided
from mlnotes.models.old_base import Classifier, ConvergenceWarning, one_of, optional
from mlnotes.models.progress import progress
from mlnotes.models.svm_solvers import solve_linear, solve_rbf
from mlnotes.regularization import l2_penalty
from mlnotes.scaling import is_constant, standardize


@expects(X="m n", y="m", theta="n", C=positive)
def svm_objective(X: Matrix, y: Vector, theta: Vector, C: float) -> float:
    """Half the L2 penalty plus C times the total hinge loss. X starts with its column of ones."""
    return l2_penalty(theta) / 2 + C * total_loss(hinge_loss, X, y, theta)


@expects(X="m n", y="m", theta="n", C=positive)
def svm_subgradient(X: Matrix, y: Vector, theta: Vector, C: float) -> Vector:
    """A slope of the objective. Only the examples with a margin below 1 pull on θ."""
    inside = margin(y, X @ theta) < 1
    return np.append(0, theta[1:]) - C * y[inside] @ X[inside]


@expects(gamma=positive)
def rbf_kernel(A: Matrix, B: Matrix, gamma: float) -> Matrix:
    """The (m, p) table of exp(−γ‖a − b‖²), for each row a of A and each row b of B."""
    return np.exp(-gamma * squared_distances(A, B))


def _gamma_rule(name: str, value: Any) -> Any:
    return (one_of("scale", "auto") if isinstance(value, str) else optional(positive))(name, value)


class SVM(Classifier):
    """The classifier that minimises ½‖w‖² + C · Σ hinge loss, with a "linear" or "rbf" kernel.

    `gamma` is a number, "scale" for 1 / (n · X.var()) or "auto" for 1 / n, as in scikit-learn.
    Left out, it is "scale", unless that would all but ignore a column in small units: then it is
    1 / n on standardised columns.

    With more than two classes, one machine is trained for each pair, and they vote. Each has a row
    in `dual_coef_` (α · y for every support vector), `intercept_` and, if linear, `coef_`.
    """

    _rules = {
        "C": positive,
        "kernel": one_of("linear", "rbf"),
        "gamma": _gamma_rule,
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

    def _fit(self, X: Matrix, y: Vector) -> None:
        k = len(self.classes_)
        self.pairs_ = np.array([(1, 0)] if k == 2 else list(itertools.combinations(range(k), 2)))
        if self.kernel == "rbf":
            self.gamma_ = self._gammas(X)
            if self.gamma is not None:
                warn_if_lopsided(X)
        machines = []
        for p in progress(len(self.pairs_), "SVM"):
            plus, minus = self.pairs_[p]
            rows = np.flatnonzero((y == plus) | (y == minus))
            signs = np.where(y[rows] == plus, 1.0, -1.0)
            if self.kernel == "linear":
                machine = solve_linear(X[rows], signs, self.C, self.max_iter or 200)
            else:
                limit = self.max_iter or max(200_000, 100 * len(rows))
                machine = solve_rbf(X[rows] * self.gamma_**0.5, signs, self.C, self.tol, limit)
            machines.append((rows, machine))
        if not all(machine.converged for _, machine in machines):
            warnings.warn(
                "SVM did not converge. Lower C, scale the features or raise max_iter.",
                ConvergenceWarning,
                stacklevel=3,
            )

        dual = np.zeros((len(machines), len(y)))
        for row, (rows, machine) in zip(dual, machines):
            row[rows] = machine.dual
        support = np.flatnonzero(dual.any(axis=0))
        self.support_ = support[np.argsort(y[support], kind="stable")]
        self.support_vectors_ = X[self.support_]
        self.n_support_ = np.bincount(y[support], minlength=k)
        self.dual_coef_ = dual[:, self.support_]
        self.intercept_ = np.array([machine.intercept for _, machine in machines])
        if self.kernel == "linear":
            self.coef_ = np.array([machine.weights for _, machine in machines])

    def _gammas(self, X: Matrix) -> Vector:
        """The γ of each column."""
        n = X.shape[1]
        sigma = np.where(is_constant(X), np.inf, standardize(X)[2])
        if self.gamma is None and X.std() > 10 * sigma.min():
            return 1 / (n * sigma**2)
        if self.gamma in (None, "scale"):
            return np.full(n, 1 / (n * X.var() or 1))
        return np.full(n, 1 / n if self.gamma == "auto" else self.gamma)

    def _pair_scores(self, X: Matrix) -> Matrix:
        """One column for each pair of classes, positive where the first of the pair wins."""
        if "coef_" in vars(self):
            return X @ self.coef_.T + self.intercept_
        X, support = X * self.gamma_**0.5, self.support_vectors_ * self.gamma_**0.5
        height = max(64, BLOCK // len(support))
        blocks = np.split(X, range(height, len(X), height))
        scores = [rbf_kernel(block, support, 1) @ self.dual_coef_.T for block in blocks]
        return np.vstack(scores) + self.intercept_

    def _tally(self, for_first: Matrix, for_second: Matrix) -> Matrix:
        """Each class's total over the pairs that it is in."""
        first, second = np.eye(len(self.classes_))[self.pairs_.T]
        return for_first @ first + for_second @ second

    def decision_function(self, X: Any) -> Array:
        """With two classes, the score: positive for `classes_[1]`, and ±1 at the margin's edges.

        With more, each class's votes, plus less than a third of a vote for how clear they were.
        """
        scores = self._pair_scores(self._checked(X))
        if len(self.classes_) == 2:
            return scores[:, 0]
        lead = self._tally(scores, -scores)
        return self._tally(scores >= 0, scores < 0) + lead / (3 * (np.abs(lead) + 1))

    def predict(self, X: Any) -> Vector:
        """The label with the most votes for each row of X."""
        scores = self._pair_scores(self._checked(X))
        return self.classes_[self._tally(scores >= 0, scores < 0).argmax(axis=1)]
