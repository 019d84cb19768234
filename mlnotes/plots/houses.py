"""Lessons 01 to 04: the houses' prices against their sizes, and lines through them."""

import numpy as np
from matplotlib.axes import Axes

from mlnotes.arrays import Matrix, Vector
from mlnotes.cost import cost_grid
from mlnotes.features import add_intercept
from mlnotes.plots.style import DATA, INK

WINDOW = (-70, 140), (-20, 200)  # the ranges of θ₀ and θ₁ that a map of the cost shows
ENDS = add_intercept(np.array([0.0, 4.0]))  # houses at the picture's two edges, to draw a line


def houses_on(axes: Axes, X: Matrix, y: Vector) -> None:
    """A dot for each house. X holds a column of ones, then the sizes."""
    axes.plot(X[:, 1], y, ".", color=DATA, alpha=0.25, markersize=4, markeredgewidth=0)
    axes.set(xlabel="size (1,000 sq ft)", ylabel="price (1,000 dollars)")
    axes.set(xlim=(0, 4), ylim=(0, 650))


def cost_by_slope_on(axes: Axes, X: Matrix, y: Vector, linewidth: float = 2) -> None:
    """The cost against the slope θ₁, with θ₀ held at 0."""
    slopes = np.linspace(0, 240, 200)
    axes.plot(slopes, cost_grid(X, y, np.zeros(1), slopes)[0], color=INK, linewidth=linewidth)
