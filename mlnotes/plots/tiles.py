"""Lesson 00: small arrays drawn as tiles, to show what an operation does to their shapes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from mlnotes.arrays import Array, Matrix, Vector
from mlnotes.plots.style import CLASSES, GREY, INK, Picture, panels, with_minus


def tiles(
    axes: Axes, values: Array, left: float, top: float, color_axis: int, pale_from: float = np.inf
) -> None:
    """A table with a colour for each row (axis 0) or column (1). Rows from `pale_from` are pale."""
    for place, value in np.ndenumerate(np.atleast_2d(values)):
        x, y, pale = left + place[1], top + place[0], place[0] >= pale_from
        color = to_rgba(CLASSES[place[color_axis]], 0.08 if pale else 0.3)
        axes.add_patch(Rectangle((x + 0.04, y + 0.04), 0.92, 0.92, facecolor=color))
        centered_text(axes, x + 0.5, y + 0.5, with_minus(f"{value:g}"), color=GREY if pale else INK)


def centered_text(
    axes: Axes, x: float, y: float, words: str, size: int = 11, color: str = INK
) -> None:
    axes.text(x, y, words, ha="center", va="center", size=size, color=color)


def bare_axes(axes: Axes, title: str, width: float, height: float) -> None:
    """A titled area, measured in tiles from its top left corner, with no ticks or frame."""
    axes.set(xlim=(0, width), ylim=(height, -0.2), aspect="equal", title=title)
    axes.axis("off")


def two_axes(X: Matrix) -> Picture:
    """The sums of a small table down its columns, and along its rows."""
    (m, n), (figure, (down, along)) = X.shape, panels(2, size=(6.4, 2.7))
    for axis, axes in enumerate([down, along]):
        bare_axes(axes, f"sum(axis={axis}): shape {X.sum(axis=axis).shape}", n + 3.5, m + 1.8)
        tiles(axes, X, 0, 0, color_axis=1 - axis)
    centered_text(down, n / 2, m + 0.4, "↓", 15)
    tiles(down, X.sum(axis=0), 0, m + 0.8, color_axis=1)
    centered_text(along, n + 0.5, m / 2, "→", 15)
    tiles(along, X.sum(axis=1)[:, None], n + 1, 0, color_axis=0)
    return figure


def product(X: Matrix, weights: Vector) -> Picture:
    """A small table times a vector, with the working for each row."""
    (m, n), (figure, axes) = X.shape, panels(size=(6.4, 2.1))
    bare_axes(axes, f"{X.shape} @ {weights.shape} gives {(X @ weights).shape}", 2 * n + 8, m)
    tiles(axes, X, 0, 0, color_axis=1)
    centered_text(axes, n + 0.5, m / 2, "@", 14)
    tiles(axes, weights, n + 1, (m - 1) / 2, color_axis=1)
    centered_text(axes, 2 * n + 1.5, m / 2, "=", 14)
    for i, row in enumerate(X):
        working = " + ".join(f"{x:g} × {w:g}" for x, w in zip(row, weights))
        centered_text(axes, 2 * n + 4.2, i + 0.5, f"{working}  =  {row @ weights:g}")
    return figure


def broadcast(X: Matrix, row: Vector) -> Picture:
    """A row added to a small table, with pale copies where numpy repeats it."""
    (m, n), (figure, axes) = X.shape, panels(size=(6.4, 2.1))
    bare_axes(axes, f"{X.shape} + {row.shape} gives {X.shape}", 3 * n + 6, m)
    tiles(axes, X, 0, 0, color_axis=1)
    tiles(axes, np.tile(row, (m, 1)), n + 1, 0, color_axis=1, pale_from=1)
    tiles(axes, X + row, 2 * n + 2, 0, color_axis=1)
    centered_text(axes, n + 0.5, m / 2, "+", 14)
    centered_text(axes, 2 * n + 1.5, m / 2, "=", 14)
    return figure
