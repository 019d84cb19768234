"""Lesson 05: the shape of the cost's valley, before and after scaling."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.ticker import StrMethodFormatter

from mlnotes.arrays import Matrix, Vector
from mlnotes.cost import compute_cost
from mlnotes.descent import descent_step
from mlnotes.features import add_intercept
from mlnotes.least_squares import normal_equation
from mlnotes.plots.controls import player, slider
from mlnotes.plots.descent import cost_curves_on, log_cost_axes
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.landscape import PATH, Landscape, lowest_cost, surface_axes
from mlnotes.plots.style import INK, MODEL, PINK, SKY, Picture, panels


def descent_path(X: Matrix, y: Vector, alpha: float, steps: int) -> tuple[Matrix, Vector]:
    """Every θ of a descent from zero, and its cost. It stops early once θ has plainly diverged."""
    thetas = [np.zeros(X.shape[1])]
    while len(thetas) <= steps and abs(thetas[-1]).max() < 1e5:
        thetas.append(descent_step(X, y, thetas[-1], alpha))
    return np.array(thetas), np.array([compute_cost(X, y, theta) for theta in thetas])


def around_best(X: Matrix, y: Vector) -> Landscape:
    """A square window with the minimum at its centre and θ = 0 inside it."""
    best = normal_equation(X, y)
    reach = 1.2 * abs(best).max()
    across, up = ((middle - reach, middle + reach) for middle in best)
    return Landscape.of(X, y, across, up)


def race(X: Matrix, y: Vector, curves: Mapping[str, Vector]) -> Picture:
    """Named convergence curves of very different lengths, beside the lowest possible cost."""
    figure, axes = panels(size=(8.2, 3.4))
    cost_curves_on(axes, curves, [INK, SKY, PINK, MODEL])
    highest = 1.2 * max(costs[0] for costs in curves.values())
    log_cost_axes(axes, lowest_cost(X, y), highest)
    axes.set(title="The cost after each step", xscale="log", xlabel="step (log scale)")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    figure.legend(loc="outside right center")
    return figure


def zigzag(X: Matrix, y: Vector, alpha: float, steps: int) -> Picture:
    """A descent on centred sizes and ages, on the surface and from above."""
    figure, land = Picture(9, 3.8), Landscape.of(X, y, (-10, 130), (-55, 25))
    grid = figure.add_gridspec(1, 2, width_ratios=[1, 1.25])
    bowl, above = surface_axes(figure, grid[0]), figure.add_subplot(grid[1])
    thetas, costs = descent_path(X, y, alpha, steps)
    land.surface(bowl, elevation=32, azimuth=-155)
    bowl.plot(*land.on_surface(thetas, costs), **PATH, zorder=4)
    bowl.set(title="Steep walls, a nearly level floor", xlabel="θ₁, size", ylabel="θ₂, age")
    bowl.texts[-1].set_x(0.0)  # the label of the cost's axis, which is on the left from here
    land.contour_map(above)
    above.plot(*thetas.T, **PATH)
    above.set(title=f"{steps} steps of α = {alpha}, from above", aspect="equal")
    above.set(xlabel="θ₁, for size (narrow range)", ylabel="θ₂, for age (wide range)")
    return figure


def bowls(features: Mapping[str, Vector], y: Vector, alpha: float, steps: int) -> Picture:
    """For each version of one feature, its cost surface, and below that a descent on its map."""
    figure, n = Picture(9, 6), len(features)
    for column, (name, x) in enumerate(features.items(), start=1):
        X = add_intercept(x)
        land = around_best(X, y)
        bowl, above = surface_axes(figure, 2, n, column), figure.add_subplot(2, n, n + column)
        land.surface(bowl, azimuth=-55)
        bowl.set(title=name, zticks=[])
        bowl.texts[-1].set_position((1.08, 0.55))  # the label of the cost's axis
        land.contour_map(above)
        above.plot(*descent_path(X, y, alpha, steps)[0].T, **PATH)
        above.set(title=f"{steps} steps of α = {alpha}", aspect="equal")
    return figure


def explore_scaling(x: Vector, y: Vector, scale: Callable[..., Any], steps: int = 40) -> Explorer:
    """Two descents with one step size: on the feature as it is, and on the feature scaled."""
    designs = {"Unscaled": add_intercept(x), "Standardised": add_intercept(scale(x[:, None])[0])}
    lands = {name: around_best(X, y) for name, X in designs.items()}
    lowest = lands["Unscaled"].lowest

    @functools.cache
    def descent(name: str, alpha: float) -> tuple[Matrix, Vector]:
        return descent_path(designs[name], y, alpha, steps)

    def status(costs: Vector) -> str:
        if costs[-1] > costs[0]:
            return "diverging"
        return f"cost {costs[-1]:,.1f}"

    def scene(figure: Picture) -> Update:
        *maps, curve = figure.subplots(1, 3)
        curve.set(title="Cost above the lowest", xlabel="step", xlim=(0, steps))
        curve.set(yscale="log", ylim=(0.1, 1e5), yticks=10.0 ** np.arange(6))
        curve.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        lines = {}
        for (name, land), axes, color in zip(lands.items(), maps, [INK, MODEL]):
            land.contour_map(axes)
            axes.set_aspect("equal")
            axes.set_title(name, color=color)
            lines[name] = [
                *axes.plot([], [], **PATH | {"color": color}, animated=True),
                *curve.plot([], [], color=color, animated=True),
            ]

        def update(alpha: float, step: int) -> str:
            words = []
            for name, (path, history) in lines.items():
                thetas, costs = (values[: step + 1] for values in descent(name, alpha))
                path.set_data(*thetas.T)
                history.set_data(np.arange(len(costs)), np.maximum(costs - lowest, 1e-3))
                words.append(f"{name}: {status(costs)}.")
            return f"After step {step}. {' '.join(words)} The lowest possible is {lowest:,.1f}."

        return update

    alphas = [0.03, 0.1, 0.2, 0.3, 0.5, 0.58, 0.6, 0.8, 1, 1.2, 1.5, 1.9, 2.1]
    return Explorer(
        scene,
        size=(9, 3.2),
        using=[scale],
        alpha=slider("step size α", alphas, start=0.5),
        step=player("step", 0, steps, start=steps, interval=150),
    )
