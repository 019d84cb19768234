"""Kernel regression: a mean of the training targets in which closer rows count for more."""

from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, expects, positive
from mlnotes.models.distances import distance_blocks, warn_if_lopsided
from mlnotes.models.old_base import Regressor, optional

CANDIDATES = np.geomspace(0.002, 4, 23)  # bandwidths to try, in standard deviations


@expects(squared="m p", bandwidth=positive)
def kernel_weights(squared: Matrix, bandwidth: float) -> Matrix:
    """The weights exp(−d² / 2h²) for squared distances d², scaled so that each row sums to 1.

    Taking each row's smallest d² off first changes no ratio, and far from the data it leaves the
    closest row with all the weight where the plain formula gives 0 / 0.
    """
    exponents = (squared.min(axis=1, keepdims=True) - squared) / (2 * bandwidth) / bandwidth
    weights = np.exp(np.maximum(exponents, -600))  # exp is slow where it all but underflows
    return weights / weights.sum(axis=1, keepdims=True)


@expects(X="m n", y="m", X_new="p n", bandwidth=positive)
def nadaraya_watson(X: Matrix, y: Vector, X_new: Matrix, bandwidth: float) -> Vector:
    """The kernel-weighted mean of y at each row of X_new."""
    blocks = distance_blocks(X_new, X)
    return np.concatenate([kernel_weights(squared, bandwidth) @ y for _, squared in blocks])


@expects(X="m n", y="m", bandwidths="b")
def leave_one_out_errors(X: Matrix, y: Vector, bandwidths: Vector) -> Vector:
    """Each bandwidth's mean squared error when a row is predicted from all the others.

    At most 500 rows take a turn at being left out, so that the time grows only as m does.
    """
    turns = np.random.default_rng(0).permutation(len(X))[:500]
    errors = np.zeros(len(bandwidths))
    for rows, squared in distance_blocks(X[turns], X):
        own = turns[rows]
        squared[np.arange(len(own)), own] = 1e200  # too far away to have a say
        errors += [np.sum((kernel_weights(squared, h) @ y - y[own]) ** 2) for h in bandwidths]
    return errors / len(turns)


class KernelRegression(Regressor):
    """The Nadaraya–Watson estimate with a Gaussian kernel.

    `bandwidth` is the kernel's standard deviation, in the units of X. Left out, it is chosen by
    leave-one-out error, in proportion to each column's spread, so the features need no scaling.
    `bandwidth_` holds the one in use for each column.
    """

    _rules = {"bandwidth": optional(positive)}

    def __init__(self, bandwidth: float | None = None) -> None:
        self.bandwidth = bandwidth

    def _fit(self, X: Matrix, y: Vector) -> None:
        self.X_, self.y_ = X.copy(), y.copy()
        if self.bandwidth is not None:
            warn_if_lopsided(X)
            self.bandwidth_ = np.full(X.shape[1], float(self.bandwidth))
            return
        spread = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
        coarse = 1 + 3 * leave_one_out_errors(X / spread, y, CANDIDATES[1::3]).argmin()
        close = CANDIDATES[max(0, coarse - 2) : coarse + 3]
        self.bandwidth_ = spread * close[leave_one_out_errors(X / spread, y, close).argmin()]

    def predict(self, X: Any) -> Vector:
        """The kernel-weighted mean of the training targets at each row of X."""
        X = self._checked(X)
        return nadaraya_watson(self.X_ / self.bandwidth_, self.y_, X / self.bandwidth_, 1)
