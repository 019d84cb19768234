"""The cost of a two-parameter model, drawn as a contour map or as a surface."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator

from mlnotes.arrays import Matrix, Vector
from mlnotes.cost import compute_cost, cost_grid
from mlnotes.least_squares import normal_equation
from mlnotes.plots.style import BEST, COST, MODEL, Picture

Range = tuple[float, float]
PATH: dict[str, Any] = {"color": MODEL, "marker": "o", "markersize": 3, "linewidth": 1.2}  # of θ


def lowest_cost(X: Matrix, y: Vector) -> float:
    """The cost of the best fit."""
    return compute_cost(X, y, normal_equation(X, y))


@dataclass(frozen=True)
class Landscape:
    """The cost over a window of (θ₀, θ₁), and its lowest point."""

    intercepts: Vector
    slopes: Vector
    costs: Matrix  # costs[i, j] belongs to intercepts[i] and slopes[j]
    best: Vector
    lowest: float

    @classmethod
    def of(cls, X: Matrix, y: Vector, intercepts: Range, slopes: Range) -> "Landscape":
        """The landscape between these lowest and highest intercepts and slopes."""
        across, up = np.linspace(*intercepts, 121), np.linspace(*slopes, 121)
        best = normal_equation(X, y)
        return cls(across, up, cost_grid(X, y, across, up), best, compute_cost(X, y, best))

    def contour_map(self, axes: Axes, rings: int = 12) -> Any:
        """Rings of equal cost, paler downhill, and a star at the minimum."""
        levels = self.lowest + (self.costs.max() - self.lowest) * np.linspace(0, 1, rings + 1) ** 2
        grid = (self.intercepts, self.slopes, self.costs.T)
        filled = axes.contourf(*grid, levels, cmap=COST, norm=self.shading())
        axes.contour(*grid, levels[1:], colors="#4A72A6", linewidths=0.5, alpha=0.6)
        axes.plot(*self.best, "*", color=BEST, markersize=14, markeredgecolor="white", zorder=3)
        self.show_window(axes)
        return filled

    def surface(self, axes: Any, elevation: float = 30, azimuth: float = -42) -> None:
        """The cost as a height. The axes come from `surface_axes`."""
        across, up = np.meshgrid(self.intercepts, self.slopes, indexing="ij")
        mesh = {"rcount": 24, "ccount": 24, "linewidth": 0.2, "edgecolor": "#4A72A680"}
        axes.plot_surface(across, up, self.costs, cmap=COST, norm=self.shading(), **mesh)
        star = {"color": BEST, "markersize": 12, "markeredgecolor": "white", "zorder": 3}
        axes.plot(*self.best[:, None], [self.lowest], "*", **star)
        self.show_window(axes)
        axes.set(zlim=(0, self.costs.max()), xlabel="θ₀", ylabel="θ₁")
        axes.text2D(1.0, 0.77, "cost J", transform=axes.transAxes, ha="center")
        view_from(axes, elevation, azimuth, intervals=4)
        axes.tick_params(axis="z", pad=5)

    def shading(self) -> PowerNorm:
        """Colour by the square root of the cost, so that the valley's floor keeps its detail."""
        return PowerNorm(0.5, self.lowest, self.costs.max())

    def show_window(self, axes: Axes) -> None:
        """Limit the axes to this range of θ, and label them."""
        axes.set(xlim=self.intercepts[[0, -1]], ylim=self.slopes[[0, -1]])
        axes.set(xlabel="intercept θ₀", ylabel="slope θ₁")

    def on_surface(self, thetas: Matrix, costs: Vector) -> tuple[Vector, Vector, Vector]:
        """A path's points in 3-D, without those outside the window: 3-D axes do not clip."""
        low = [self.intercepts[0], self.slopes[0]]
        high = [self.intercepts[-1], self.slopes[-1]]
        inside = ((thetas >= low) & (thetas <= high)).all(axis=1)
        across, up, height = np.where(inside, [*thetas.T, costs], np.nan)
        return across, up, height


def surface_axes(figure: Picture, *position: Any) -> Any:
    """3-D axes that draw in the order given, so that a path stays on top of its surface."""
    axes: Any = figure.add_subplot(*position, projection="3d", computed_zorder=False)
    axes.set_box_aspect((1, 1, 0.75), zoom=0.95)
    return axes


def view_from(axes: Any, elevation: float, azimuth: float, intervals: int) -> None:
    """Turn 3-D axes to these angles, with white walls and at most so many gaps between ticks."""
    axes.view_init(elevation, azimuth)
    axes.tick_params(labelsize=8, pad=0)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_major_locator(MaxNLocator(intervals))
        axis.set_pane_color("white")
