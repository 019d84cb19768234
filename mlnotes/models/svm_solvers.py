"""Training one support vector machine, on labels of −1 and +1.

Subgradient descent heads for the same answer, but needs millions of steps to pin it down. Both
methods here give each example a weight α between 0 and C; the support vectors have α above 0.
"""

import functools
from dataclasses import dataclass

import numpy as np

from mlnotes.arrays import Matrix, Vector
from mlnotes.features import add_intercept
from mlnotes.models.algebra import Compact, damped
from mlnotes.models.progress import progress

REMEMBERED = 2**24  # kernel values kept between steps: 134 MB


@dataclass(frozen=True)
class Machine:
    """A boundary between two classes."""

    dual: Vector  # α · y for each example
    intercept: float
    converged: bool
    weights: Vector | None = None  # of a linear one


def solve_rbf(X: Matrix, y: Vector, C: float, tol: float, max_iter: int) -> Machine:
    """The machine for the kernel exp(−‖a − b‖²), by sequential minimal optimisation.

    Each step moves weight between two examples: the one whose score is furthest too low, and the
    partner that gains most (Fan, Chen and Lin, 2005).
    """
    X = X - X.mean(axis=0)
    squares = np.einsum("ij,ij->i", X, X)

    @functools.lru_cache(maxsize=max(2, REMEMBERED // len(y)))
    def kernel(i: int) -> Vector:
        return np.exp(np.minimum(X @ (2 * X[i]) - squares - squares[i], 0))

    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    dual, residuals = np.zeros(len(y)), y.copy()  # y − score, leaving out the intercept
    at_high, at_low = np.where(y < 0, np.inf, 0), np.where(y > 0, np.inf, 0)  # inf bars a move
    for step in progress(max_iter, "SVM"):
        i = (residuals - at_high).argmax()
        gaps = np.maximum(residuals[i] - residuals - at_low, 0)
        if converged := step > 0 and gaps.max() < tol:
            break
        curvatures = 2 + 1e-12 - 2 * kernel(i)
        j = (gaps * gaps / curvatures).argmax()
        room_i, room_j = high[i] - dual[i], dual[j] - low[j]
        move = min(gaps[j] / curvatures[j], room_i, room_j)
        dual[i] = high[i] if move == room_i else dual[i] + move
        dual[j] = low[j] if move == room_j else dual[j] - move
        at_high[i], at_low[i] = np.inf if move == room_i else 0, 0
        at_low[j], at_high[j] = np.inf if move == room_j else 0, 0
        residuals -= move * (kernel(i) - kernel(j))
    return Machine(dual, _best_intercept(residuals, y), converged)


def solve_linear(X: Matrix, y: Vector, C: float, max_iter: int) -> Machine:
    """The linear machine, by an interior-point method, which does not mind unscaled features.

    Each example has margin = 1 + spare − hinge. At the optimum α · spare and (C − α) · hinge are
    both zero. Newton's method shrinks those products while it keeps all four factors positive.
    """
    data = Compact.of(X)
    A = y[:, None] * add_intercept(data.X)  # the margins are Aθ
    theta, penalized = np.zeros(A.shape[1]), np.arange(A.shape[1]) > 0
    state = np.outer([C / 2, C / 2, 1, 2], np.ones(len(y)))  # α, C − α, spare, hinge
    unfinished = 1.0  # the share of the first mismatch between w and Σαyx that is left
    for _ in progress(max_iter, "SVM"):
        products = state[:2] * state[2:]
        objective = theta[1:] @ theta[1:] / 2 + C * state[3].sum()
        if converged := products.sum() < 1e-10 * objective and unfinished < 1e-10:
            break
        D = 1 / (state[2:] / state[:2]).sum(axis=0)
        curvature = damped(A.T * D @ A + np.diag(penalized))
        newton = functools.partial(_newton_step, A, D, curvature, penalized * theta, state)

        # A trial step that aims at zero shows how much to ask of the real one (Mehrotra, 1992).
        _, trial = newton(-products)
        ahead = state + _reach(state, trial) * trial
        aim = products.mean() * ((ahead[:2] * ahead[2:]).sum() / products.sum()) ** 3
        d_theta, d_state = newton(aim - products - trial[:2] * trial[2:])
        length = 0.99 * _reach(state, d_state)
        theta, state = theta + length * d_theta, state + length * d_state
        unfinished *= 1 - length
    alpha, _, spare, _ = state
    dual = np.where(alpha / alpha.max() > spare, alpha * y, 0)
    weights = data.weights(theta[1:])
    intercept = _best_intercept(y - data.X @ theta[1:], y) - data.mu @ weights
    return Machine(dual, intercept, converged, weights)


def _newton_step(
    A: Matrix, D: Vector, curvature: Matrix, w: Vector, state: Matrix, wanted: Matrix
) -> tuple[Vector, Matrix]:
    """The changes in θ and the state that make w = Σαyx, and change the products as wanted."""
    push = wanted[0] / state[0] - wanted[1] / state[1]
    d_theta = np.linalg.solve(curvature, (state[0] + D * push) @ A - w)
    d_weights = np.outer([1, -1], D * (push - A @ d_theta))
    return d_theta, np.vstack([d_weights, (wanted - state[2:] * d_weights) / state[:2]])


def _reach(state: Matrix, step: Matrix) -> float:
    """The share of the step that can be taken before something reaches zero."""
    return 1 / max(1, (-step / state).max())


def _best_intercept(residuals: Vector, y: Vector) -> float:
    """The intercept of least hinge loss: it has one residual below it for each positive label."""
    positives = np.count_nonzero(y > 0)
    return float(np.sort(residuals)[positives - 1 : positives + 1].mean())
