"""The bias-variance experiment and gradient descent, beside the usual ways."""

from collections.abc import Iterator

import numpy as np
from mlxtend.evaluate import bias_variance_decomp
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from benchmarks.timing import Row, once, peak_megabytes, seconds
from mlnotes.arrays import Matrix, Vector
from mlnotes.bias_variance import bias_variance_experiment
from mlnotes.descent import gradient_descent
from mlnotes.features import add_intercept


def bias_variance(parts: int, size: int = 60) -> Row:
    rng, degrees = np.random.default_rng(1), range(1, 13)
    x, x_test = rng.uniform(-1, 1, parts * size), np.linspace(-0.9, 0.9, 100)
    y, truth = np.sin(3 * x) + rng.normal(0, 0.3, len(x)), np.sin(3 * x_test)

    def ours() -> None:
        bias_variance_experiment(x, y, x_test, truth, degrees, parts)

    def peer() -> None:  # as many fits, each to a resample of one part
        data = x[:size, None], y[:size], x_test[:, None], truth
        for degree in degrees:
            model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
            bias_variance_decomp(model, *data, loss="mse", num_rounds=parts, random_seed=1)

    return Row(
        f"bias_variance_experiment, 12 degrees, {parts:,} parts of {size}",
        seconds(ours),
        once(peer),
        "mlxtend's bias_variance_decomp",
        target=50,
        note=f"peak {peak_megabytes(ours):.0f} MB",
    )


def regression(m: int, n: int) -> tuple[Matrix, Vector]:
    rng = np.random.default_rng(1)
    X = add_intercept(rng.normal(size=(m, n)))
    return X, X @ rng.normal(size=n + 1) + rng.normal(size=m)


def descent(m: int, n: int = 4, alpha: float = 0.01, iters: int = 1000) -> Row:
    X, y = regression(m, n)

    def plain_loop() -> None:
        theta, costs = np.zeros(n + 1), np.empty(iters)
        for k in range(iters):
            theta = theta - alpha / m * (X.T @ (X @ theta - y))
            errors = X @ theta - y
            costs[k] = errors @ errors / (2 * m)

    return Row(
        f"gradient_descent, {m:,} × {n + 1}, {iters:,} steps",
        seconds(lambda: gradient_descent(X, y, np.zeros(n + 1), alpha, iters)),
        seconds(plain_loop),
        "the plain numpy loop",
    )


def rows() -> Iterator[Row]:
    for measure, size in [(bias_variance, 200), (descent, 1000)]:
        yield measure(size)
        yield measure(10 * size)
