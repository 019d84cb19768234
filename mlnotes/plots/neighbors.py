"""Lesson 14: who the neighbours are, how they vote, and kernel-weighted curves."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlnotes.arrays import Matrix, Vector
from mlnotes.plots.common import Regions, classes_on
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import DATA, HELD_OUT, INK, MODEL, Picture, panels
from mlnotes.validation import accuracy, rmse

SPECIES = ["Adelie", "Chinstrap", "Gentoo"]


def penguins_on(axes: Axes, X: Matrix, y: Vector, **style: Any) -> None:
    """Draw the three species, by bill length and mass."""
    classes_on(axes, X, y, SPECIES, **style)
    axes.set(xlabel="bill length (mm)", ylabel="body mass (g)", xlim=(31, 61), ylim=(2500, 6500))


def stranger(X: Matrix, y: Vector, new: Matrix, neighbors: Mapping[str, Vector]) -> Picture:
    """A new bird among the known ones. Each panel joins it to one named set of neighbours."""
    figure, row = panels(len(neighbors), sharey=True, squeeze=False)
    for axes, (name, rows) in zip(row[0], neighbors.items()):
        for bird in X[rows]:
            axes.plot(*np.transpose([new[0], bird]), color=INK, linewidth=0.7)
            axes.plot(*bird, "o", mfc="none", mec=INK, markersize=9)
        penguins_on(axes, X, y)
        axes.plot(*new.T, "*", color=MODEL, mec="white", markersize=14, label="our bird")
        axes.set_title(name)
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def maps(X: Matrix, y: Vector, voters: Mapping[str, Callable[[Matrix], Matrix]]) -> Picture:
    """The winning species everywhere, for each named function that gives shares of the vote."""
    figure, row = panels(len(voters), sharey=True)
    for axes, (name, shares) in zip(row, voters.items()):
        penguins_on(axes, X, y)
        regions = Regions(axes, 80)
        regions.show_classes(shares(regions.points).argmax(axis=1))
        axes.set_title(name)
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def errors_on(axes: Axes, settings: list[Any], training: Any, held_out: Any) -> Any:
    """Plot the training and held-out errors. Return an upright line, to mark the chosen setting."""
    axes.plot(settings, training, ".-", color=DATA, label="training")
    axes.plot(settings, held_out, ".--", color=HELD_OUT, label="held-out")
    axes.set_xscale("log")
    axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    axes.minorticks_off()
    axes.legend(loc="upper left")
    return axes.axvline(settings[0], color=MODEL, linewidth=1.5, animated=True)


def explore_neighbors(
    X: Matrix,
    y: Vector,
    X_test: Matrix,
    y_test: Vector,
    ranking: Callable[[Matrix], Matrix],
    vote_shares: Callable[..., Matrix],
) -> Explorer:
    """The vote for each k. `ranking(rows)` lists all of X's row numbers, closest first."""
    ks = [1, 3, 5, 9, 15, 25, 45, 75, 125, 175, len(X)]

    def voter(rows: Matrix) -> Callable[[int], Vector]:
        """A function that takes k, and gives the winning species for each of these rows."""
        labels = y[ranking(rows)]
        return functools.cache(lambda k: vote_shares(labels[:, :k], 3).argmax(axis=1))

    seen, unseen = (
        {k: 1 - accuracy(truth, winners(k)) for k in ks}
        for winners, truth in [(voter(X), y), (voter(X_test), y_test)]
    )

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[1.4, 1])
        penguins_on(left, X, y, animated=True)
        left.set_title("The winning species")
        regions = Regions(left, 80, animated=True)
        everywhere = voter(regions.points)
        marker = errors_on(right, ks, list(seen.values()), list(unseen.values()))
        right.set(xlabel="k (log scale)", title="The share of birds misnamed")

        def update(k: int) -> str:
            regions.show_classes(everywhere(k))
            marker.set_xdata([k, k])
            return f"k = {k} misnames {seen[k]:.0%} of training birds, {unseen[k]:.0%} of held-out."

        return update

    return Explorer(scene, using=[vote_shares], k=slider("neighbours k", ks, start=5))


def cars_on(axes: Axes, X: Matrix, y: Vector) -> None:
    """Draw the cars, by horsepower and miles per gallon."""
    axes.plot(X[:, 0], y, ".", color=DATA, alpha=0.45, markeredgewidth=0)
    axes.set(xlabel="horsepower", ylabel="miles per gallon", xlim=(35, 240), ylim=(5, 50))


def weighted_cars(X: Matrix, y: Vector, weights: Vector, at: float) -> Picture:
    """The cars, each with an area in proportion to its weight in one prediction."""
    figure, axes = panels(size=(6.4, 3.5))
    cars_on(axes, X, y)
    axes.scatter(X[:, 0], y, s=120 * weights / weights.max(), c=DATA, alpha=0.45, ec="white")
    axes.plot(at, weights @ y, "*", color=MODEL, mec="white", markersize=17, label="prediction")
    axes.set_title(f"Who has a say at {at:g} horsepower")
    axes.legend()
    return figure


def explore_bandwidth(
    X: Matrix, y: Vector, X_test: Matrix, y_test: Vector, estimate: Callable[..., Vector]
) -> Explorer:
    """The Nadaraya–Watson curve for each bandwidth, and its errors."""
    widths = [1.0, 1.5, 2.0, 3.0, 5.0, 8.0, 12.0, 20.0, 30.0, 50.0, 100.0, 200.0]
    across = np.linspace(40, 235, 196)[:, None]
    fitted = functools.cache(lambda h: estimate(X, y, across, h))
    seen, unseen = (
        {h: rmse(truth, estimate(X, y, rows, h)) for h in widths}
        for rows, truth in [(X, y), (X_test, y_test)]
    )

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[1.4, 1])
        cars_on(left, X, y)
        left.set_title("The curve through the training cars")
        (curve,) = left.plot([], [], color=MODEL, animated=True)
        marker = errors_on(right, widths, list(seen.values()), list(unseen.values()))
        right.set(xlabel="bandwidth (horsepower, log scale)", title="RMSE (miles per gallon)")

        def update(h: float) -> str:
            curve.set_data(across, fitted(h))
            marker.set_xdata([h, h])
            return f"RMSE {seen[h]:.1f} on the training cars, and {unseen[h]:.1f} on held-out ones."

        return update

    return Explorer(scene, using=[estimate], h=slider("bandwidth h", widths, start=8))
