"""Lesson 03: slopes, paths down the cost surface, and convergence curves."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from mlnotes.arrays import Matrix, Vector
from mlnotes.cost import compute_cost, compute_gradient, predict
from mlnotes.plots.controls import player, slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.houses import ENDS, WINDOW, cost_by_slope_on, houses_on
from mlnotes.plots.landscape import PATH, Landscape, lowest_cost, surface_axes
from mlnotes.plots.style import BEST, INK, MODEL, SKY, Picture, panels, with_minus


def cost_curves_on(axes: Axes, curves: Mapping[str, Vector], colors: list[str]) -> None:
    """Each named list of costs against the number of its step, counted from 1."""
    for (name, costs), color in zip(curves.items(), colors):
        axes.plot(np.arange(len(costs)) + 1, costs, color=color, label=name)


def log_cost_axes(axes: Axes, lowest: float, highest: float) -> None:
    """Axes for convergence curves: logarithmic, with the lowest possible cost marked."""
    axes.axhline(lowest, color=BEST, linestyle=":", label="lowest possible")
    axes.set(xlabel="step", ylabel="cost J (log scale)", yscale="log", ylim=(0.8 * lowest, highest))
    axes.set_yticks(
        [t for t in np.outer(10.0 ** np.arange(9), [1, 2, 5]).flat if lowest < t < highest]
    )
    axes.yaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())


def starting_point(X: Matrix, y: Vector, theta: Vector) -> Picture:
    """A line through the houses, and the same line as a point on the cost surface."""
    figure, land = Picture(9, 3.9), Landscape.of(X, y, *WINDOW)
    left, right = figure.add_subplot(1, 2, 1), surface_axes(figure, 1, 2, 2)
    houses_on(left, X, y)
    left.plot(ENDS[:, 1], predict(ENDS, theta), color=MODEL, clip_on=False, zorder=3)
    left.set_title("The starting line")
    land.surface(right)
    cost = compute_cost(X, y, theta)
    right.plot(*theta[:, None], [cost], "o", color=MODEL, markersize=8, zorder=4)
    right.set_title("The same line, as a point on the cost surface")
    return figure


def tangents(X: Matrix, y: Vector, slopes: list[float]) -> Picture:
    """The cost against θ₁ with θ₀ held at 0, and the way downhill from each of these θ₁."""
    figure, axes = panels()
    cost_by_slope_on(axes, X, y)
    for theta1 in slopes:
        theta = np.array([0, theta1])
        cost, slope = compute_cost(X, y, theta), compute_gradient(X, y, theta)[1]
        reach = np.array([-22, 22])
        axes.plot(theta1 + reach, cost + slope * reach, color=MODEL)
        axes.plot(theta1, cost, "o", color=MODEL)
        tail, head = (theta1, cost + 1300), (theta1 - 0.2 * slope, cost + 1300)
        axes.annotate("", head, tail, arrowprops={"arrowstyle": "-|>", "color": BEST, "lw": 2})
        words = with_minus(f"slope {slope:+.0f}")
        axes.text(theta1, cost + 2000, words, ha="left" if slope < 0 else "right")
    axes.set(xlabel="θ₁ (1,000 dollars per 1,000 sq ft)", ylabel="cost J", ylim=(0, None))
    axes.set_title("Downhill is against the sign of the slope")
    return figure


def path_map(X: Matrix, y: Vector, paths: Mapping[str, Any]) -> Picture:
    """Named paths of θ over the contour map."""
    figure, axes = panels(size=(5.8, 4.6))
    filled = Landscape.of(X, y, *WINDOW).contour_map(axes)
    for (name, path), color in zip(paths.items(), [MODEL, INK]):
        axes.plot(*np.transpose(path), **PATH | {"color": color, "label": name})
    figure.colorbar(filled, label="cost J", format="{x:,.0f}")
    axes.set(title="The way down, seen from above", aspect="equal")
    axes.legend(loc="lower right", frameon=True)
    return figure


def convergence(X: Matrix, y: Vector, curves: Mapping[str, Vector]) -> Picture:
    """Named convergence curves, beside the lowest cost that any line has."""
    figure, axes = panels(size=(7.6, 3.6))
    cost_curves_on(axes, curves, [SKY, MODEL, INK])
    log_cost_axes(axes, lowest_cost(X, y), 5 * compute_cost(X, y, np.zeros(2)))
    axes.set_title("The cost after each step")
    figure.legend(loc="outside right center")
    return figure


def explore_descent(
    X: Matrix, y: Vector, descend: Callable[..., Any], alphas: list[float], steps: int = 80
) -> Explorer:
    """A descent from θ = 0, step by step: on the surface, among the houses, and as a curve."""
    land, start = Landscape.of(X, y, *WINDOW), np.zeros(2)

    @functools.cache
    def descent(alpha: float) -> tuple[Matrix, Vector]:
        """Every θ and its cost. `descend` returns only its last θ, so it runs a step at a time."""
        thetas, costs = [start], [compute_cost(X, y, start)]
        for _ in range(steps):
            theta, cost = descend(X, y, thetas[-1], alpha, 1)
            thetas.append(theta)
            costs.append(cost[0])
        return np.array(thetas), np.array(costs)

    def scene(figure: Picture) -> Update:
        grid = figure.add_gridspec(2, 2, width_ratios=[1.3, 1])
        bowl = surface_axes(figure, grid[:, 0])
        fit, curve = figure.add_subplot(grid[0, 1]), figure.add_subplot(grid[1, 1])
        land.surface(bowl)
        houses_on(fit, X, y)
        log_cost_axes(curve, land.lowest, 4 * compute_cost(X, y, start))
        bowl.set_title("The path on the cost surface")
        fit.set_title("The line")
        curve.set(title="The cost", xlim=(0, steps))
        (path,) = bowl.plot([], [], [], **PATH, animated=True)
        (line,) = fit.plot([], [], color=MODEL, animated=True)
        (history,) = curve.plot([], [], color=MODEL, animated=True)

        def update(alpha: float, step: int) -> str:
            thetas, costs = (values[: step + 1] for values in descent(alpha))
            path.set_data_3d(*land.on_surface(thetas, costs))
            line.set_data(ENDS[:, 1], predict(ENDS, thetas[-1]))
            history.set_data(np.arange(step + 1), costs)
            rising = costs[-1] > costs.min() + 1
            trend = " The cost is rising: this descent diverges." if rising else ""
            theta0, theta1 = thetas[-1]
            now = f"θ₀ = {theta0:,.1f}, θ₁ = {theta1:,.1f}, cost {costs[-1]:,.0f}"
            return f"After step {step}: {now}.{trend}"

        return update

    return Explorer(
        scene,
        size=(9, 4.6),
        using=[descend],
        alpha=slider("step size α", alphas, start=0.1),
        step=player("step", 0, steps, start=steps),
    )
