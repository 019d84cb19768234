"""The linear algebra that the linear models share."""

from dataclasses import dataclass

import numpy as np

from mlnotes.arrays import Matrix, Vector
from mlnotes.scaling import column_means, is_constant


def centered(X: Matrix, fit_intercept: bool = True) -> tuple[Matrix, Vector]:
    """X less its column means, and those means. A model with no intercept must stay where it is."""
    if not fit_intercept:
        return X, np.zeros(X.shape[1])
    X = np.asfortranarray(X)  # stored by column, which makes work on columns several times faster
    mu = column_means(X)
    return np.where(is_constant(X), 0.0, X - mu), mu


def damped(curvature: Matrix) -> Matrix:
    """The matrix with its diagonal a hair larger, so that repeated columns leave it solvable."""
    return curvature + np.diag(1e-13 * curvature.diagonal() + 1e-300)


@dataclass(frozen=True)
class Compact:
    """The same examples, centred, in no more columns than there are rows.

    Under an L2 penalty the best weights are a mixture of the rows. So a wide table can be turned
    to axes that span its rows, which changes no score and no penalty, and fitted there.
    """

    X: Matrix
    mu: Vector
    axes: Matrix | None

    @classmethod
    def of(cls, X: Matrix, fit_intercept: bool = True) -> "Compact":
        X, mu = centered(X, fit_intercept)
        if X.shape[1] < len(X) or not X.any():
            return cls(X, mu, None)
        _, lengths, axes = np.linalg.svd(X, full_matrices=False)
        axes = axes[lengths > lengths[0] * max(X.shape) * np.finfo(float).eps]
        return cls(X @ axes.T, mu, axes)

    def weights(self, fitted: Matrix) -> Matrix:
        """Weights fitted to these columns, one row a set, as weights for the original columns."""
        return fitted if self.axes is None else fitted @ self.axes
