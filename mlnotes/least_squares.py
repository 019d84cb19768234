"""The parameters of least squared error, found in one solve."""

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects, positive, real
from mlnotes.features import polynomial_features
from mlnotes.scaling import standardize


@expects(X="m n", y="m")
def normal_equation(X: Matrix, y: Vector) -> Vector:
    """The θ that solves XᵀXθ = Xᵀy. Repeated columns share their weight equally.

    XᵀX is never formed, because that would lose twice as many digits.
    """
    size = np.abs(X).max(axis=0)
    size[size == 0] = 1
    A = X / size  # so that a column in small units is not mistaken for an empty one
    theta = np.linalg.lstsq(A, y)[0]
    theta += np.linalg.lstsq(A, y - A @ theta)[0]  # fit what rounding left over
    return theta / size


@expects(X="m n", y="m")
def qr_solve(X: Matrix, y: Vector) -> Vector:
    """The least-squares θ from X = QR: the solution of Rθ = Qᵀy. Needs independent columns."""
    Q, R = np.linalg.qr(X)
    lengths = np.linalg.norm(X, axis=0)
    if len(R) < len(lengths) or (np.abs(R.diagonal()) <= 1e-14 * lengths).any():
        raise ValueError(
            "X has a column that is a combination of the others; expected independent columns. "
            "normal_equation copes with that."
        )
    return np.linalg.solve(R, Q.T @ y)


@expects(X="m n", y="m", theta="n")
def residual_products(X: Matrix, y: Vector, theta: Vector) -> Vector:
    """Each column's dot product with the residuals, Xᵀ(y − Xθ): all zero at the best θ."""
    return X.T @ (y - X @ theta)


@expects(x="m", y="m", degree=at_least(0))
def fit_polynomial(x: Vector, y: Vector, degree: int) -> tuple[Vector, float, float]:
    """The least-squares polynomial in z = (x − μ) / σ: its `degree + 1` parameters, μ and σ."""
    z, mu, sigma = standardize(x[:, None])
    theta = normal_equation(_powers(z[:, 0], degree), y)
    return theta, float(mu[0]), float(sigma[0])


@expects(x="m", theta="n", mu=real, sigma=positive)
def predict_polynomial(x: Vector, theta: Vector, mu: float, sigma: float) -> Vector:
    """The height at each x of the curve that `fit_polynomial` returned."""
    return _powers((x - mu) / sigma, len(theta) - 1) @ theta


def _powers(z: Vector, degree: int) -> Matrix:
    """The columns 1, z, z², …"""
    return np.column_stack([np.ones(len(z)), polynomial_features(z, degree)])
