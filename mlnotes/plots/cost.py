"""Lesson 02: lines among the houses, and each line as a point on the cost surface."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from mlnotes.arrays import Matrix, Vector
from mlnotes.cost import compute_cost, predict
from mlnotes.features import add_intercept
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.houses import ENDS, WINDOW, cost_by_slope_on, houses_on
from mlnotes.plots.landscape import Landscape, surface_axes
from mlnotes.plots.style import BEST, COST, DATA, ERROR, INK, MODEL, Picture, panels, with_minus

DOT: dict[str, Any] = {"marker": "o", "color": MODEL, "markeredgecolor": "white", "zorder": 4}


def few_houses(X: Matrix, count: int = 24) -> Vector:
    """The rows of houses with evenly spread sizes: few enough to draw the error of each."""
    return abs(X[:, 1] - np.linspace(0.6, 3.3, count)[:, None]).argmin(axis=1)


def vertical_segments(x: Vector, low: Vector, high: Vector) -> tuple[Vector, Vector]:
    """The x and y of one line that draws them all: matplotlib leaves a gap at each nan."""
    return np.repeat(x, 3), np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()


def line_with_errors(axes: Axes, X: Matrix, y: Vector, animated: bool = False) -> Callable:
    """Draw the houses, and return `show(hypothesis, θ)`, which draws a line and a few errors."""
    rows = few_houses(X)
    houses_on(axes, X, y)
    axes.plot(X[rows, 1], y[rows], "o", color=DATA, markersize=4)
    (errors,) = axes.plot([], [], color=ERROR, linewidth=1.5, animated=animated)
    (line,) = axes.plot([], [], color=MODEL, animated=animated)

    def show(hypothesis: Callable[..., Vector], theta: Vector) -> None:
        line.set_data(ENDS[:, 1], hypothesis(ENDS, theta))
        errors.set_data(*vertical_segments(X[rows, 1], y[rows], hypothesis(X[rows], theta)))

    return show


def sales(size: Vector, price: Vector, asked: float) -> Picture:
    """The houses, and the size whose price is wanted."""
    figure, axes = panels()
    houses_on(axes, add_intercept(size), price)
    axes.axvline(asked, color=INK, linestyle="--", linewidth=1)
    axes.text(asked - 0.05, 590, "our house", ha="right")
    axes.set_title("Houses sold in Ames, Iowa")
    return figure


def lines(X: Matrix, y: Vector, rules: Mapping[str, Vector]) -> Picture:
    """Each named line among the houses, with a few of its errors."""
    figure, row = panels(len(rules), size=(9, 3.2), sharey=True)
    for axes, (name, theta) in zip(row, rules.items()):
        line_with_errors(axes, X, y)(predict, theta)
        axes.set_title(f"{name}:  h(x) = {theta[0]:g} + {theta[1]:g}x")
        axes.label_outer()
    return figure


def one_parameter(X: Matrix, y: Vector, slopes: Vector, costs: Vector) -> Picture:
    """Lines through the origin, and each of them as a point on the curve of the cost."""
    figure, (left, right) = panels(2, size=(9, 3.5))
    houses_on(left, X, y)
    cost_by_slope_on(right, X, y, linewidth=1.2)
    for slope, cost in zip(slopes, costs):
        left.plot([0, 3.1], [0, 3.1 * slope], color=MODEL, linewidth=1.5)
        left.text(3.15, 3.1 * slope, f"θ₁ = {slope:g}", va="center")
        right.plot(slope, cost, markersize=9, **DOT)
    left.set_title("Lines with θ₀ = 0")
    right.set(xlabel="slope θ₁", ylabel="cost J", ylim=(0, None), xticks=slopes)
    right.set_title("One point for each line")
    return figure


def cost_table(costs: Matrix, intercepts: Vector, slopes: Vector) -> Picture:
    """A grid with each cost written in it. θ₀ runs across and θ₁ upwards, as on a contour map."""
    figure, axes = panels(size=(8, 4.2))
    axes.pcolormesh(intercepts, slopes, costs.T, cmap=COST, norm=PowerNorm(0.5))
    for (i, j), cost in np.ndenumerate(costs):
        color = "white" if cost > 0.6 * costs.max() else INK
        look: dict[str, Any] = {"color": color, "ha": "center", "va": "center", "fontsize": 8.5}
        axes.text(intercepts[i], slopes[j], f"{cost:,.0f}", **look)
    axes.set(xticks=intercepts, yticks=slopes, xlabel="intercept θ₀", ylabel="slope θ₁")
    axes.set_title(f"The costs of {costs.size} lines")
    return figure


def surface_and_map(X: Matrix, y: Vector, rules: Mapping[str, Vector]) -> Picture:
    """The cost as a surface and as a contour map, with each named line as a point on both."""
    figure, land = Picture(9, 4.2), Landscape.of(X, y, (-110, 200), (-20, 200))
    bowl, flat = surface_axes(figure, 1, 2, 1), figure.add_subplot(1, 2, 2)
    land.surface(bowl)
    figure.colorbar(land.contour_map(flat, rings=16), label="cost J", format="{x:,.0f}")
    for name, theta in rules.items():
        cost = compute_cost(X, y, theta)
        bowl.plot(*theta[:, None], [cost], markersize=8, **DOT)
        bowl.text(*theta, cost, f"{name}  ", ha="right", va="top", weight="bold", zorder=5)
        flat.plot(*theta, markersize=9, **DOT)
        flat.annotate(name, tuple(theta), (-14, -11), textcoords="offset points", weight="bold")
    bowl.set_title("The cost surface")
    flat.set_title("The same from above: a contour map")
    return figure


def chords(curves: Mapping[str, tuple[Vector, Vector]]) -> Picture:
    """Named curves of cost against θ₁, each with a chord and its local minima marked."""
    figure, row = panels(len(curves), size=(9, 3.2))
    for axes, (name, (thetas, costs)) in zip(row, curves.items()):
        dips = 1 + np.flatnonzero((costs[1:-1] < costs[:-2]) & (costs[1:-1] < costs[2:]))
        ends = [4 * len(thetas) // 10, 9 * len(thetas) // 10]
        axes.plot(thetas, costs, color=INK)
        axes.plot(thetas[ends], costs[ends], "o--", color=MODEL, linewidth=1.5, label="a chord")
        axes.plot(thetas[dips], costs[dips], "^", color=BEST, markersize=8, label="a dip")
        axes.set(title=name, xlabel="θ₁", ylabel="cost J")
    row[0].legend(loc="upper center")
    return figure


def explore_line(
    X: Matrix, y: Vector, hypothesis: Callable[..., Vector], cost: Callable[..., float]
) -> Explorer:
    """A line to move by hand: among the houses, on the contour map and on the surface."""
    land = Landscape.of(X, y, *WINDOW)

    def scene(figure: Picture) -> Update:
        grid = figure.add_gridspec(2, 2, width_ratios=[1, 1.2])
        fit, flat = figure.add_subplot(grid[0, 0]), figure.add_subplot(grid[1, 0])
        bowl = surface_axes(figure, grid[:, 1])
        show_line = line_with_errors(fit, X, y, animated=True)
        land.contour_map(flat, rings=16)
        land.surface(bowl)
        fit.set_title("The line, and a few of its errors")
        flat.set_title("Its point on the contour map")
        bowl.set_title("Its point on the cost surface")
        (on_map,) = flat.plot([], [], markersize=9, clip_on=False, animated=True, **DOT)
        (on_bowl,) = bowl.plot([], [], [], markersize=9, animated=True, **DOT)

        def update(theta0: float, theta1: float) -> str:
            theta = np.array([theta0, theta1], dtype=float)
            height = cost(X, y, theta)
            show_line(hypothesis, theta)
            on_map.set_data([theta0], [theta1])
            on_bowl.set_data_3d([theta0], [theta1], [height])
            formula = with_minus(f"h(x) = {theta0} + {theta1}x".replace("+ -", "- "))
            return f"{formula} has a cost of {height:,.0f}. The lowest is {land.lowest:,.0f}."

        return update

    return Explorer(
        scene,
        size=(9, 5),
        using=[hypothesis, cost],
        theta0=slider("intercept θ₀", range(-70, 141, 2), start=100),
        theta1=slider("slope θ₁", range(-20, 201, 2), start=120),
    )
