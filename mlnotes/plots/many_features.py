"""Lesson 04: planes, coefficients, predicted against actual, and mini-batches."""

import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from mlnotes.arrays import Matrix, Vector
from mlnotes.cost import predict
from mlnotes.descent import descent_step
from mlnotes.features import add_intercept
from mlnotes.least_squares import normal_equation
from mlnotes.plots.controls import switch
from mlnotes.plots.descent import cost_curves_on
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.houses import WINDOW
from mlnotes.plots.landscape import PATH, Landscape, lowest_cost, surface_axes, view_from
from mlnotes.plots.style import (
    BASELINE,
    BEST,
    DATA,
    INK,
    MARKERS,
    MODEL,
    SKY,
    Picture,
    panels,
    with_minus,
)

SERIES = [SKY, MODEL, INK]  # colours for up to three curves
PRICE = "price (1,000 dollars)"


def plane(X: Matrix, y: Vector, theta: Vector) -> Picture:
    """Price against size and age in 3-D, with the fitted plane, seen from two sides."""
    figure = Picture(9, 4.1)
    sizes, ages = np.meshgrid(np.linspace(0.4, 3.6, 9), np.linspace(0, 1.3, 9))
    heights = predict(add_intercept(np.column_stack([sizes.ravel(), ages.ravel()])), theta)
    views = [("The plane among the houses", 20, 150), ("The same, nearly edge on", 8, -113)]
    for place, (title, elevation, azimuth) in enumerate(views):
        axes = surface_axes(figure, 1, 2, place + 1)
        axes.plot(X[:, 1], X[:, 2], y, ".", color=DATA, alpha=0.3, markersize=3, markeredgewidth=0)
        mesh = {"color": MODEL, "alpha": 0.15, "shade": False, "edgecolor": MODEL, "lw": 0.5}
        axes.plot_surface(sizes, ages, heights.reshape(sizes.shape), **mesh)
        axes.set(xlabel="size (1,000 sq ft)", ylabel="age (centuries)", zlabel=PRICE, zlim=(0, 600))
        axes.set_title(title)
        view_from(axes, elevation, azimuth, intervals=3)
    return figure


def convergence(curves: Mapping[str, Vector]) -> Picture:
    """Named convergence curves, with the steps on a logarithmic axis."""
    figure, axes = panels(size=(7.6, 3.4))
    cost_curves_on(axes, curves, SERIES)
    axes.set(xscale="log", xlabel="step (log scale)", ylabel="cost J", ylim=(0, 4000))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_title("Each new feature lowers the floor")
    axes.legend()
    return figure


def bedrooms_by_size(size: Vector, bedrooms: Vector, price: Vector) -> Picture:
    """Mean price against bedrooms: over all the houses, and among houses of a similar size."""
    figure, (left, right) = panels(2, size=(9, 3.5), sharex=True, sharey=True)

    def means(chosen: Vector) -> tuple[list[int], list[float]]:
        """Each bedroom count that ten or more chosen houses have, and their mean price."""
        counts = [k for k in range(2, 6) if np.sum(chosen & (bedrooms == k)) >= 10]
        return counts, [price[chosen & (bedrooms == k)].mean() for k in counts]

    left.plot(*means(size > 0), "o-", color=DATA)
    for low, color, marker in zip([2.0, 1.6, 1.2], SERIES[::-1], MARKERS):
        band = f"{1000 * low:,.0f} to {1000 * low + 400:,.0f} sq ft"
        chosen = (low <= size) & (size < low + 0.4)
        right.plot(*means(chosen), marker=marker, color=color, label=band)
    left.set(title="All the houses", xlabel="bedrooms", ylabel=f"mean {PRICE}", xticks=range(2, 6))
    right.set(title="Houses of a similar size", xlabel="bedrooms")
    right.legend()
    return figure


def premiums(
    places: Vector, price: Vector, coefficients: Mapping[str, float], base: str
) -> Picture:
    """For the larger neighbourhoods: how much dearer their houses are, and their coefficients."""
    names = sorted(
        (n for n in coefficients if np.sum(places == n) > 100), key=coefficients.__getitem__
    )
    gaps = [price[places == name].mean() - price[places == base].mean() for name in names]
    fitted = [coefficients[name] for name in names]
    figure, axes = panels(size=(7.6, 3.9))
    axes.axvline(0, color=BASELINE, linewidth=1)
    axes.hlines(names, fitted, gaps, color="#D5D5D5")
    axes.plot(gaps, names, "o", color=DATA, label="difference in mean price")
    axes.plot(fitted, names, "s", color=MODEL, label="coefficient")
    axes.set(xlabel=f"compared with {base} (1,000 dollars)", title="What is an address worth?")
    axes.legend(loc="lower right")
    return figure


def batch_paths(
    X: Matrix, y: Vector, alpha: float, order: Vector, batch_sizes: Sequence[int]
) -> Picture:
    """Every step of one epoch from θ = 0 on the contour map, for each size of batch."""
    figure, row = panels(len(batch_sizes), size=(9, 3.5), sharey=True)
    land = Landscape.of(X, y, *WINDOW)
    for axes, size in zip(row, batch_sizes):
        path = [np.zeros(2)]
        for rows in np.split(order, range(size, len(y), size)):
            path.append(descent_step(X[rows], y[rows], path[-1], alpha))
        land.contour_map(axes)
        axes.plot(*np.transpose(path), **PATH | {"markersize": 2.5, "linewidth": 0.6})
        steps = f"{len(path) - 1} steps" if len(path) > 2 else "1 step"
        axes.set(title=f"Batches of {size:,}: {steps}", aspect="equal")
        axes.label_outer()
    return figure


def batch_curves(X: Matrix, y: Vector, curves: Mapping[int, Sequence[float]]) -> Picture:
    """The cost after each epoch, for each size of batch."""
    figure, (whole, close) = panels(2, size=(9, 3.5))
    lowest = lowest_cost(X, y)
    for axes in (whole, close):
        for (size, costs), color, marker in zip(curves.items(), SERIES, MARKERS):
            look = {"marker": marker, "markersize": 4, "linewidth": 1.5, "color": color}
            axes.plot(np.arange(len(costs)) + 1, costs, label=f"batches of {size:,}", **look)
        axes.axhline(lowest, color=BEST, linestyle=":", label="lowest possible")
        axes.set(xlabel="epoch", ylabel="cost J, over all the houses")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    whole.set(title="The cost after each epoch", ylim=(0, None))
    close.set(title="A closer look", ylim=(0.97 * lowest, 1.6 * lowest))
    whole.legend()
    return figure


def explore_features(
    features: Mapping[str, Matrix],
    y: Vector,
    error: Callable[..., float],
    explained: Callable[..., float],
) -> Explorer:
    """A switch for each feature: the best fit's predictions against the truth, and its θ."""
    single = [name for name, columns in features.items() if columns.ndim == 1]  # not one-hot

    @functools.cache
    def fit(chosen: tuple[str, ...]) -> tuple[Vector, dict[str, float]]:
        X = np.column_stack([np.ones(len(y)), *(features[name] for name in chosen)])
        theta = normal_equation(X, y)
        return predict(X, theta), dict(zip(chosen, theta[1:]))

    def scene(figure: Picture) -> Update:
        cloud, weights = figure.subplots(1, 2)
        cloud.plot([0, 650], [0, 650], color=BEST, linewidth=1.2, label="a perfect prediction")
        cloud.set(
            xlim=(0, 650), ylim=(-30, 650), xlabel=f"actual {PRICE}", ylabel="predicted price"
        )
        cloud.set_title("Predicted against actual")
        cloud.legend(loc="upper left")
        look = {"color": DATA, "alpha": 0.3, "markersize": 4, "markeredgewidth": 0}
        (dots,) = cloud.plot(y, y, ".", animated=True, **look)
        bars = weights.barh(single, 0, height=0.55, color=MODEL, animated=True)
        labels = [weights.text(0, k, "", va="center", animated=True) for k in range(len(single))]
        weights.axvline(0, color=BASELINE, linewidth=1)
        weights.set(xlim=(-160, 190), ylim=(len(single) - 0.5, -0.5), title="The coefficients")
        weights.set_xlabel("1,000 dollars for one unit more")

        def update(**switches: bool) -> str:
            on = [name for name in features if switches[f"use_{name}"]]
            on.sort(key=lambda name: name not in single)  # single columns first, to match up with θ
            predictions, theta = fit(tuple(on))
            dots.set_ydata(predictions)
            for name, bar, label in zip(single, bars, labels):
                bar.set_width(value := theta.get(name, 0.0))
                words = with_minus(f"{value:+.0f}") if name in theta else ""
                label.set(x=max(value, 0) + 5, text=words)
            scores = error(y, predictions), explained(y, predictions)
            return "RMSE {:.1f} thousand dollars, R² {:z.2f}.".format(*scores)

        return update

    switches = {f"use_{name}": switch(name, start=name == "size") for name in features}
    return Explorer(scene, (9, 3.9), [error, explained], **switches)
