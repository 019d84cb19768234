"""Lesson 11: bundles of fits, dartboards, and the three parts of the error."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.ticker import StrMethodFormatter

from mlnotes.arrays import Array, Matrix, Vector
from mlnotes.bias_variance import bias_variance_experiment
from mlnotes.plots.animation import animate
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BEST, DATA, HELD_OUT, INK, MODEL, PINK, SKY, Picture, panels

HOURS = np.arange(24.0)
ERROR_PARTS = {"noise": "#D0D0D0", "bias²": SKY, "variance": PINK}  # from the bottom of a bar
CEILING = 20_000  # the largest squared error that the axes show
FITS_SHOWN = 30  # at most, in the explorer


def day_axes(axes: Axes, top: float = 480) -> None:
    axes.set(xlabel="hour of the day", ylabel="rentals", xlim=(-0.5, 23.5), ylim=(-60, top))
    axes.set_xticks(range(0, 24, 4))


def as_one_line(rows: Matrix) -> tuple[Vector, Vector]:
    """The x and y of all the fits, with a nan as a gap after each. One line is quicker to draw."""
    rows = np.column_stack([rows.clip(-5000, 5000), np.full(len(rows), np.nan)])
    return np.tile(np.append(HOURS, np.nan), len(rows)), rows.ravel()


def bundle_on(axes: Axes, rows: Matrix, truth: Vector | None) -> list[Line2D]:
    """The fits, their mean, and the truth if it is known."""
    day_axes(axes)
    lines = axes.plot(
        *as_one_line(rows), color=MODEL, linewidth=0.6, alpha=0.5, label="single fits"
    )
    lines += axes.plot(HOURS, rows.mean(axis=0), "--", color=INK, label="mean fit", zorder=4)
    if truth is not None:
        lines += axes.plot(HOURS, truth, color=BEST, label="truth", zorder=3)
    return lines


def small_samples(samples: Sequence[Sequence[Vector]], rows: Matrix) -> Picture:
    """A few parts, each with the curve that was fitted to it."""
    figure, row = panels(len(samples), size=(9, 3), sharey=True)
    for i, (axes, (x, y)) in enumerate(zip(row, samples)):
        axes.plot(x, y, "o", color=DATA, markersize=3.5)
        axes.plot(HOURS, rows[i], color=MODEL)
        day_axes(axes, 620)
        axes.set_title(f"Part {i + 1}: {len(y)} hours")
        axes.label_outer()
    return figure


def bundles(predictions: Mapping[str, Matrix], truth: Vector | None = None) -> Picture:
    """Named tables of predictions, with a row for each fit and a column for each hour."""
    figure, row = panels(len(predictions), size=(9, 3.8), sharey=True)
    for axes, (name, rows) in zip(row, predictions.items()):
        lines = bundle_on(axes, rows, truth)
        axes.set(title=name, ylim=(-250, 550))
        axes.label_outer()
    figure.legend(handles=lines, loc="outside lower center", ncols=3)
    return figure


def truth_among(x: Vector, y: Vector, truth: Vector) -> Picture:
    """The held-out hours, spread sideways a little so that they can be seen, and their means."""
    figure, axes = panels(size=(7.6, 3.6))
    spread = np.random.default_rng(0).uniform(-0.25, 0.25, len(x))
    axes.plot(x + spread, y, "s", color=HELD_OUT, ms=2, mew=0, alpha=0.6, label="held-out hours")
    axes.plot(HOURS, truth, "o-", color=BEST, markersize=4, label="their mean: our truth")
    day_axes(axes, 660)
    axes.set(title="The truth is an average, and the rest is noise", ylim=(0, None))
    axes.legend(loc="upper left", markerscale=1.5)
    return figure


def dartboards(misses: Mapping[str, Matrix], across: str, up: str) -> Picture:
    """A dartboard for each of four named tables, from the top left to the bottom right.

    A table has a row for each model: its prediction minus the truth at two points, which are
    drawn across and up.
    """
    figure, grid = panels(2, 2, size=(7.6, 7.6), sharex=True, sharey=True)
    for axes, (name, darts) in zip(grid.flat, misses.items()):
        for ring, radius in enumerate([250, 200, 150, 100, 50]):
            shade = "#F1EFE6" if ring % 2 == 0 else "white"
            axes.add_patch(Circle((0, 0), radius, facecolor=shade, edgecolor="#CFCFCF", lw=0.7))
        axes.plot(0, 0, "*", color=BEST, markersize=17, mec="white", label="the truth", zorder=4)
        axes.plot(*darts.T, "o", color=MODEL, ms=5.5, mec="white", mew=0.5, label="one model")
        center = darts.mean(axis=0)
        axes.plot(*center, "X", color=INK, ms=9, mec="white", label="their mean", zorder=5)
        axes.plot([0, center[0]], [0, center[1]], color=INK, linewidth=1, label="bias")
        axes.set(xlim=(-260, 260), ylim=(-260, 260), aspect="equal", xlabel=across, ylabel=up)
        axes.set_title(name, loc="center", size=10)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        axes.label_outer()
    heading: dict[str, Any] = {"size": 12, "weight": "bold", "ha": "center", "va": "center"}
    for level, top, side in zip(["Low", "High"], grid[0], grid[:, 0]):
        top.text(0.5, 1.14, f"{level} variance", transform=top.transAxes, **heading)
        side.text(-0.3, 0.5, f"{level} bias", transform=side.transAxes, rotation=90, **heading)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def error_parts_on(axes: Axes, places: Any, *heights: Any) -> list[Any]:
    """Stacked bars of noise, bias² and variance."""
    base, bars = np.zeros(len(places)), []
    for (name, color), height in zip(ERROR_PARTS.items(), heights):
        bars.append(axes.bar(places, height, bottom=base, color=color, label=name))
        base = base + height
    axes.set(ylabel="expected squared error", ylim=(0, CEILING))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return bars


def decomposition(
    places: Any, bias_squared: Vector, variance: Vector, noise: float, label: str = ""
) -> Picture:
    """The three parts of the error of each model. A bar that leaves the chart shows its total."""
    figure, axes = panels(size=(8, 3.7))
    error_parts_on(axes, places, noise, bias_squared, variance)
    totals = noise + bias_squared + variance
    for i in np.flatnonzero(totals > CEILING):
        axes.text(i, 0.98 * CEILING, f"{totals[i]:,.0f} →", rotation=90, ha="center", va="top")
    axes.plot(totals.argmin(), totals.min() + 900, "*", color=BEST, markersize=14, label="lowest")
    axes.set(title="Where the error comes from", xlabel=label, xticks=range(len(places)))
    figure.legend(loc="outside right center", reverse=True)
    return figure


def explore_trade(
    x: Vector, y: Vector, truth: Vector, sigma: float, bias_and_variance: Callable[..., Any]
) -> Explorer:
    """The whole experiment. The noise control scales each example's distance from the truth."""
    degrees, typical = range(13), truth[x.astype(int)]

    @functools.cache
    def experiment(rows: int, noise: float) -> tuple[Array, Matrix]:
        """The predictions, and a row of bias² and variance for each degree."""
        quieter = typical + noise * (y - typical)
        found = bias_variance_experiment(x, quieter, HOURS, truth, degrees, len(y) // rows)
        return found.predictions, np.array([bias_and_variance(p, truth) for p in found.predictions])

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2)
        fits, mean, true = bundle_on(left, truth[None], truth)
        bars = error_parts_on(right, degrees, *np.ones((3, len(degrees))))
        left.set_title("The bundle of fits")
        right.set(title="The error at each degree", xlabel="degree", xticks=degrees)
        figure.legend(loc="outside lower center", ncols=6)
        frame = right.axvspan(-0.5, 0.5, fill=False, edgecolor=INK, linewidth=1.5, zorder=5)
        animate(fits, mean, true, frame, *bars[0], *bars[1], *bars[2])

        def update(degree: int, rows: int, noise: float) -> str:
            predictions, found = experiment(rows, noise)
            fits.set_data(*as_one_line(predictions[degree, :FITS_SHOWN]))
            mean.set_ydata(predictions[degree].mean(axis=0).clip(-5000, 5000))
            heights = np.column_stack([np.full(len(found), (noise * sigma) ** 2), found])
            # Cutting off a tall bar would hide its variance, so squeeze it in proportion.
            room = (CEILING - heights[:, 0]) / found.sum(axis=1)
            squeezed = np.column_stack([heights[:, 0], found * room.clip(max=1)[:, None]])
            for stack, sizes in zip(zip(*bars), squeezed):
                for bar, base, height in zip(stack, sizes.cumsum() - sizes, sizes):
                    bar.set(y=base, height=height)
            frame.set_x(degree - 0.5)
            totals = heights.sum(axis=1)
            terms = " + ".join(f"{name} {h:,.0f}" for name, h in zip(ERROR_PARTS, heights[degree]))
            return (
                f"{len(y) // rows} fits of degree {degree}: {terms} = {totals[degree]:,.0f}. "
                f"The best degree here is {totals.argmin()}."
            )

        return update

    return Explorer(
        scene,
        size=(9, 3.9),
        using=[bias_and_variance],
        degree=slider("degree", degrees, start=3),
        rows=slider("hours in a part", [40, 50, 60, 100, 150, 240, 400, 600], start=60),
        noise=slider("noise kept", [0, 0.25, 0.5, 0.75, 1], start=1, show="{:.0%}".format),
    )
