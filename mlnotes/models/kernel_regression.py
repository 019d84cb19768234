"""Kernel regression (lesson 14): a mean of the labels in which closer rows count for more."""

from typing import Self

import numpy as np

from mlnotes.arrays import Matrix, Vector, expects, optional, positive
from mlnotes.models.base import Regressor, checks_new_rows, checks_training_data
from mlnotes.models.support import batches, warn_if_lopsided
from mlnotes.models.support import fast_squared_distances as squared_distances
from mlnotes.scaling import standardize


@expects(squared="m p", bandwidth=positive)
def kernel_weights(squared: Matrix, bandwidth: float) -> Matrix:
    """The bumps exp(−d² / 2h²) for squared distances d², as weights that sum to 1 in each row."""
    powers = -squared / (2 * bandwidth**2)
    # As in the softmax, the shift changes no ratio. Far from the data it prevents 0 / 0.
    bumps = np.exp(powers - powers.max(axis=1, keepdims=True))
    return bumps / bumps.sum(axis=1, keepdims=True)


@expects(X="m n", y="m", X_new="p n", bandwidth=positive)
def nadaraya_watson(X: Matrix, y: Vector, X_new: Matrix, bandwidth: float) -> Vector:
    """The kernel-weighted mean of y at each row of X_new."""
    squared = squared_distances(X_new, X)
    return kernel_weights(squared, bandwidth) @ y


@expects(X="m n", y="m", bandwidths="b")
def leave_one_out_errors(X: Matrix, y: Vector, bandwidths: Vector) -> Vector:
    """Each bandwidth's mean squared error when a row is predicted from all the others.

    At most 500 rows take a turn at being left out, which is enough to compare bandwidths.
    """
    turns = np.random.default_rng(0).permutation(len(X))[:500]
    errors = np.zeros(len(bandwidths))
    for left_out in batches(turns, len(X)):  # a few at a time, to save memory
        squared = squared_distances(X[left_out], X)
        for row, itself in enumerate(left_out):
            squared[row, itself] = np.inf  # infinitely far away, so its own weight is 0
        for i, bandwidth in enumerate(bandwidths):
            errors[i] += np.sum((kernel_weights(squared, bandwidth) @ y - y[left_out]) ** 2)
    return errors / len(turns)


def best_bandwidth(X: Matrix, y: Vector) -> float:
    """The bandwidth of least leave-one-out error, for standardised features."""
    if len(X) == 1:
        return 1.0  # there is no other row to predict from, and any bandwidth will do
    coarse = np.geomspace(0.0028, 4, 8)  # 8 widths in equal ratios, from hair-thin to very wide
    rough = coarse[leave_one_out_errors(X, y, coarse).argmin()]
    fine = rough * np.geomspace(0.5, 2, 5)  # then 5 from half to twice the best of those
    return fine[leave_one_out_errors(X, y, fine).argmin()]


class KernelRegression(Regressor):
    """The Nadaraya–Watson estimate.

    `bandwidth` is the bump's width, in the units of X. Left out, it is chosen by leave-one-out
    error on standardised features, so they need no scaling. `bandwidth_` holds the width in use
    along each column.
    """

    rules = {"bandwidth": optional(positive)}

    def __init__(self, bandwidth: float | None = None) -> None:
        self.bandwidth = bandwidth

    @checks_training_data
    def fit(self, X: Matrix, y: Vector) -> Self:
        """Remember the rows and their labels, and settle the bandwidth."""
        self.X_, self.y_ = X.copy(), y.copy()
        if self.bandwidth is None:
            scaled, _, sigma = standardize(X)
            self.bandwidth_ = best_bandwidth(scaled, y) * sigma  # back in each column's own units
        else:
            warn_if_lopsided(X)
            self.bandwidth_ = np.full(X.shape[1], self.bandwidth)
        return self

    @checks_new_rows
    def predict(self, X: Matrix) -> Vector:
        """The kernel-weighted mean of the training labels at each row of X."""
        known, new = self.X_ / self.bandwidth_, X / self.bandwidth_  # in these units the width is 1
        return np.concatenate(  # joins the batches' predictions
            [nadaraya_watson(known, self.y_, rows, 1) for rows in batches(new, len(known))]
        )
