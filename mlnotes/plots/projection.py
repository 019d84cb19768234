"""Lesson 07: least squares as a projection, and what nearly equal columns do to it."""

import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.patches import Polygon

from mlnotes.arrays import Matrix, Vector
from mlnotes.cost import predict
from mlnotes.features import add_intercept
from mlnotes.least_squares import normal_equation
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BASELINE, BEST, DATA, ERROR, INK, MODEL, SKY, Picture, panels
from mlnotes.scaling import standardize


def shadow(X: Matrix, y: Vector) -> Picture:
    """The best line through three examples, and the same fit as y's projection on a plane."""
    figure, (left, right) = panels(2, size=(9, 3.5), width_ratios=[1, 1.5])
    fitted = predict(X, normal_equation(X, y))
    left.vlines(X[:, 1], y, fitted, color=ERROR)
    left.plot(X[:, 1], fitted, "o-", color=MODEL)
    left.plot(X[:, 1], y, "o", color=DATA, markersize=8)
    left.set(title="One point for each example", xlabel="x", ylabel="y", xticks=X[:, 1])

    # `to_page` takes a 3-D vector to its place in the drawing. Q rotates the plane of X's columns
    # into a level floor, with y above it, and the numbers draw that floor receding to the right.
    Q, R = np.linalg.qr(np.column_stack([X, y]))
    to_page = Q * np.sign(R.diagonal()) @ [[1, 0], [0.6, 0.55], [0, 1]]
    floor = [(-1.2, -0.45), (6.5, -0.45), (8.6, 1.5), (0.9, 1.5)]
    right.add_patch(Polygon(floor, facecolor=SKY, alpha=0.3))
    arrows = [
        (0 * y, X[:, 0], INK, "column of ones", (4, -7)),
        (0 * y, X[:, 1], INK, "column x", (4, 0)),
        (0 * y, y, DATA, "prices y", (-58, 0)),
        (0 * y, fitted, MODEL, "predictions Xθ", (2, -16)),
        (fitted, y, ERROR, "residuals", (6, -40)),
    ]
    for tail, head, color, name, offset in arrows:
        look = {"arrowstyle": "-|>", "color": color, "lw": 2, "shrinkA": 0, "shrinkB": 0}
        right.annotate("", head @ to_page, tail @ to_page, arrowprops=look)
        right.annotate(name, head @ to_page, offset, textcoords="offset points", color=color)
    # The small square that marks the right angle.
    up, back = (0.35 * v / np.linalg.norm(v) for v in (y - fitted, -fitted))
    right.plot(*((fitted + np.array([up, up + back, back])) @ to_page).T, color=INK, linewidth=1)
    right.set(title="One arrow for each column", xlim=(-1.3, 8.7), ylim=(-0.6, 3.6), aspect="equal")
    right.set_axis_off()
    return figure


def wobble_bars(models: Mapping[str, tuple[Sequence[str], Vector, Vector]]) -> Picture:
    """For each model's (names, θ, standard deviations), its slopes ± two deviations."""
    figure, row = panels(len(models), size=(9, 2.5), sharex=True)
    for axes, (title, (names, theta, wobbles)) in zip(row, models.items()):
        axes.axvline(0, color=BASELINE, linewidth=0.8)
        axes.errorbar(theta[1:], names, xerr=2 * wobbles[1:], fmt="o", color=MODEL, capsize=4)
        axes.set(title=title, xlabel="dollars for a square foot", ylim=(2.5, -0.5))
    return figure


def digits_kept(degrees: Sequence[int], errors: Mapping[str, Sequence[float]]) -> Picture:
    """How many decimal places each named solver gets right, from its largest error."""
    figure, axes = panels(size=(7.6, 3.4))
    for (name, sizes), color, marker in zip(errors.items(), [INK, SKY, MODEL], "s^o"):
        digits = -np.log10(np.clip(sizes, 1e-16, 1))
        axes.plot(degrees, digits, marker=marker, color=color, label=name, clip_on=False)
    axes.set(title="Correct digits in θ", xlabel="degree of the polynomial", ylabel="digits")
    axes.set(xticks=degrees, ylim=(0, 16.5), yticks=range(0, 17, 4))
    figure.legend(loc="outside right center")
    return figure


def explore_collinearity(x: Vector, fit: Callable[[Matrix, Vector], Vector]) -> Explorer:
    """Fits to many noisy sets of made-up prices, as a second feature grows more like x."""
    rng, truth = np.random.default_rng(0), np.array([180, 30, 30])
    first = standardize(x[:, None])[0][:, 0]
    other, line = rng.normal(size=len(x)), add_intercept(first)
    other -= predict(line, normal_equation(line, other))  # the residuals are uncorrelated with x
    noises = rng.normal(scale=40, size=(60, len(x)))

    @functools.cache
    def experiment(correlation: float) -> tuple[Matrix, Matrix]:
        """X with two features of this correlation, and the θ fitted to each set of prices."""
        second = correlation * first + np.sqrt(1 - correlation**2) * other / other.std()
        X = np.column_stack([line, second])
        return X, np.array([fit(X, predict(X, truth) + noise) for noise in noises])

    def scene(figure: Picture) -> Update:
        columns, cloud, price = figure.subplots(1, 3, width_ratios=[1, 1, 0.75])
        columns.set(title="The two features", xlabel="x₁", ylabel="x₂")
        columns.set(xlim=(-3.5, 3.5), ylim=(-3.5, 3.5))
        cloud.set(title=f"θ from {len(noises)} fits", xlabel="θ₁", ylabel="θ₂")
        cloud.set(xlim=(-70, 130), ylim=(-70, 130))
        price.set(title="One house's price", xlabel="fit", ylabel="1,000 dollars")
        price.set(xlim=(0, len(noises)), ylim=(140, 340))
        price.axhline(truth.sum(), color=BEST, linestyle=":")
        cloud.axhline(truth[2], color=BEST, linestyle=":", linewidth=1)
        cloud.axvline(truth[1], color=BEST, linestyle=":", linewidth=1)
        (houses,), (fits,), (prices,) = (
            axes.plot([], [], "o", color=color, markersize=3.5, alpha=0.7, animated=True)
            for axes, color in [(columns, DATA), (cloud, MODEL), (price, MODEL)]
        )

        def update(correlation: float) -> str:
            X, thetas = experiment(correlation)
            predictions = thetas.sum(axis=1)  # for the house with x₁ = x₂ = 1
            houses.set_data(*X[:, 1:].T)
            fits.set_data(*thetas[:, 1:].T)
            prices.set_data(np.arange(len(thetas)), predictions)
            return (
                f"θ₁ wobbles by {thetas[:, 1].std():.1f}, and the price of a house with "
                f"x₁ = x₂ = 1 by {predictions.std():.1f}. The dotted lines are the truth."
            )

        return update

    stops = [0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.97, 0.98, 0.99]
    control = slider("correlation", stops, start=0.5)
    return Explorer(scene, size=(9, 3.3), using=[fit], correlation=control)
