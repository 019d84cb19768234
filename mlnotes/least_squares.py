"""Lessons 06 and 07: the parameters of least squared error, found in one solve."""

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects, positive, real
from mlnotes.features import add_intercept, polynomial_features
from mlnotes.scaling import column_sizes, standardize


@expects(X="m n", y="m", theta="n")
def residual_products(X: Matrix, y: Vector, theta: Vector) -> Vector:
    """Each column's dot product with the residuals, Xᵀ(y − Xθ): all zero at the best θ."""
    return X.T @ (y - X @ theta)


@expects(X="m n", y="m")
def normal_equation(X: Matrix, y: Vector) -> Vector:
    """The θ that solves XᵀXθ = Xᵀy. Repeated columns share their weight equally.

    As lesson 07 advises, it calls `lstsq` on scaled columns: forming XᵀX loses twice the digits.
    """
    scale = column_sizes(X)
    scaled = X / scale
    theta = np.linalg.lstsq(scaled, y)[0]
    theta += np.linalg.lstsq(scaled, y - scaled @ theta)[0]  # fit what rounding left over
    return theta / scale


@expects(X="m n", y="m")
def parameter_wobble(X: Matrix, y: Vector, samples: Matrix) -> Vector:
    """Each parameter's standard deviation over the fits to these samples of row numbers."""
    thetas = [normal_equation(X[rows], y[rows]) for rows in samples]
    return np.std(thetas, axis=0)


@expects(R="n n", b="n")
def back_substitute(R: Matrix, b: Vector) -> Vector:
    """The θ with Rθ = b, for an R that is zero below its diagonal."""
    theta = np.zeros(len(b))
    for j in reversed(range(len(b))):
        theta[j] = (b[j] - R[j] @ theta) / R[j, j]  # the unknown entries of θ are still 0
    return theta


@expects(X="m n", y="m")
def qr_solve(X: Matrix, y: Vector) -> Vector:
    """The least-squares θ from X = QR: the solution of Rθ = Qᵀy. Needs independent columns."""
    Q, R = np.linalg.qr(X)
    # R[j, j] is the length of the part of column j that the earlier columns cannot make. If that
    # is lost in the last of the column's 16 digits, the column adds nothing.
    lengths = np.linalg.norm(X, axis=0)
    if len(R) < len(lengths) or (np.abs(R.diagonal()) <= 1e-14 * lengths).any():
        raise ValueError(
            "X has a column that is a combination of the others; expected independent columns. "
            "normal_equation copes with that."
        )
    return back_substitute(R, Q.T @ y)


@expects(x="m", y="m", degree=at_least(0))
def fit_polynomial(x: Vector, y: Vector, degree: int) -> tuple[Vector, float, float]:
    """The least-squares polynomial in z = (x − μ) / σ: its `degree + 1` parameters, μ and σ."""
    z, mu, sigma = standardize(x[:, None])
    powers = polynomial_features(z[:, 0], degree)
    return normal_equation(add_intercept(powers), y), mu.item(), sigma.item()


@expects(x="m", theta="n", mu=real, sigma=positive)
def predict_polynomial(x: Vector, theta: Vector, mu: float, sigma: float) -> Vector:
    """The height at each x of the curve that `fit_polynomial` returned."""
    powers = polynomial_features((x - mu) / sigma, len(theta) - 1)
    return add_intercept(powers) @ theta
