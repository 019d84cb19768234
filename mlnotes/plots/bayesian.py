"""Lesson 16: beliefs as curves, ellipses and bands."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mlnotes.arrays import Vector
from mlnotes.features import add_intercept
from mlnotes.plots.controls import player, slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BEST, DATA, ERROR, GREY, HELD_OUT, MODEL, Picture, panels

SIZES = np.linspace(0, 4, 41)
CIRCLE = np.array([np.cos(np.linspace(0, 2 * np.pi, 100)), np.sin(np.linspace(0, 2 * np.pi, 100))])


def beliefs(counts: Mapping[str, tuple[float, float]]) -> Picture:
    """A panel for each Beta belief about a chance. `counts` maps a title to its (a, b)."""
    figure, row = panels(len(counts), size=(9, 2.8), sharey=True)
    chance = np.linspace(0, 1, 300)
    for axes, (name, (a, b)) in zip(row, counts.items()):
        # The area under the Beta curve, which scales every belief to a total of 1.
        area = math.exp(math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b))
        height = chance ** (a - 1) * (1 - chance) ** (b - 1) / area
        axes.fill_between(chance, height, color=MODEL, alpha=0.2, linewidth=0)
        axes.plot(chance, height, color=MODEL)
        axes.set(title=f"{name}\nBeta({a:g}, {b:g})", xlabel="the chance", xlim=(0, 1))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    row[0].set(ylabel="strength of belief", yticks=[], ylim=(0, None))
    return figure


def explore_posterior(
    size: Vector,
    price: Vector,
    noise_precision: float,
    posterior: Callable[..., Any],
    predictive_variance: Callable[..., Any],
) -> Explorer:
    """The belief about a line after the first few houses, as an ellipse and as lines."""
    X, grid = add_intercept(size), add_intercept(SIZES)
    draws = np.random.default_rng(0).normal(size=(2, 15))

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[1, 1.35])
        left.set(title="The belief about θ", xlim=(-250, 250), ylim=(-250, 250))
        left.set(xlabel="intercept θ₀", ylabel="slope θ₁")
        right.set(title="The same belief, as lines", xlim=(0, 4), ylim=(-100, 600))
        right.set(xlabel="size (1,000 sq ft)", ylabel="price (1,000 dollars)")
        (before,) = left.plot([], [], ":", color=GREY, label="prior")
        (ellipse,) = left.plot([], [], color=MODEL, label="posterior")
        (thetas,) = left.plot([], [], ".", color=MODEL, markersize=4)
        (band,) = right.fill([0], [0], color=HELD_OUT, alpha=0.2, lw=0, label="a new house's price")
        (lines,) = right.plot([], [], color=MODEL, lw=0.7, alpha=0.7, label="plausible lines")
        (houses,) = right.plot([], [], "o", color=DATA, ms=5, mec="white", label="houses seen")
        figure.legend(loc="outside lower center", ncols=5)
        for artist in (before, ellipse, thetas, band, lines, houses):
            artist.set_animated(True)

        def update(seen: int, spread: float) -> str:
            mean, S = np.zeros(2), spread**2 * np.eye(2)
            if seen:
                mean, S = posterior(X[:seen], price[:seen], spread**-2, noise_precision)
            root = np.linalg.cholesky(S)  # root @ root.T = S: it maps a circle to the ellipse
            sampled = mean[:, None] + root @ draws
            before.set_data(*2 * spread * CIRCLE)
            ellipse.set_data(*mean[:, None] + 2 * root @ CIRCLE)
            thetas.set_data(*sampled)
            ends = np.array([[1, 0], [1, 4], [1, np.nan]])  # nan leaves a gap between lines
            lines.set_data(np.tile(ends[:, 1], draws.shape[1]), (ends @ sampled).T.ravel())
            middle, reach = grid @ mean, 2 * np.sqrt(predictive_variance(grid, S, noise_precision))
            outline = np.r_[SIZES, SIZES[::-1]], np.r_[middle - reach, (middle + reach)[::-1]]
            band.set_xy(np.column_stack(outline))
            houses.set_data(size[:seen], price[:seen])
            return (
                f"Houses seen: {seen}. The slope is {mean[1]:.0f} ± {2 * S[1, 1] ** 0.5:.0f}, and "
                f"1,500 sq ft should cost {middle[15]:.0f} ± {reach[15]:.0f} thousand dollars."
            )

        return update

    return Explorer(
        scene,
        size=(9, 4.1),
        using=[posterior, predictive_variance],
        seen=player("houses seen", 0, len(size), start=0, interval=250),
        spread=slider("prior's spread", [5, 10, 20, 50, 100], start=100),
    )


def intervals(price: Vector, ranges: Mapping[str, Sequence[Vector]]) -> Picture:
    """A panel for each method in `ranges`: its (low, high) intervals, and the true prices."""
    figure, row = panels(len(ranges), size=(9, 3.6), sharey=True)
    place = np.arange(len(price)) + 1
    for axes, (name, (low, high)) in zip(row, ranges.items()):
        inside = (low <= price) & (price <= high)
        axes.vlines(place, low, high, color=MODEL, alpha=0.45, linewidth=4, label="interval")
        axes.plot(place[inside], price[inside], "s", color=DATA, ms=3.5, label="price, inside")
        axes.plot(place[~inside], price[~inside], "X", color=ERROR, ms=7, label="price, outside")
        axes.set(title=name, xlabel="test house", ylabel="price (1,000 dollars)")
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def broken_promises(shares: Mapping[str, float], promised: float) -> Picture:
    """How often prices miss their intervals. `shares` maps each group to its coverage."""
    figure, axes = panels(size=(7, 3.3))
    bars = axes.bar(list(shares), [100 * (1 - share) for share in shares.values()], color=HELD_OUT)
    axes.bar_label(bars, fmt="{:.1f}%", padding=2)
    axes.axhline(100 * (1 - promised), color=BEST, linestyle=":", label="promised")
    axes.set(title="The promise holds on average, but not for every kind of house")
    axes.margins(y=0.12)
    axes.set(xlabel="size (sq ft)", ylabel="prices outside their interval (%)")
    figure.legend(loc="outside right center")
    return figure
