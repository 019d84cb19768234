"""Drawings that several lessons share: classes, decision regions and confusion matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Rectangle

from mlnotes.arrays import Matrix, Vector
from mlnotes.plots.style import BEST, CLASSES, ERROR, MARKERS, TWO_CLASSES, Picture, panels


def classes_on(
    axes: Axes, X: Matrix, y: Vector, names: Sequence[str] | None = None, **style: Any
) -> None:
    """Two columns as points. Each class, in sorted order, has its colour, marker and legend name.

    With `animated=True` the points are drawn over an explorer's moving regions.
    """
    look: dict[str, Any] = {"markersize": 4.5, "markeredgecolor": "white", "markeredgewidth": 0.4}
    for k, label in enumerate(np.unique(y)):
        name = names[k] if names else str(label)
        axes.plot(*X[y == label].T, MARKERS[k], color=CLASSES[k], label=name, **look | style)


class Regions:
    """A model's decision regions, as colour behind the points. It fixes the axes' limits.

    Run a model on `points`, a grid of (x, y) rows, and pass its results to a `show` method.
    """

    def __init__(self, axes: Axes, steps: int = 100, animated: bool = False) -> None:
        (left, right), (low, high) = axes.get_xlim(), axes.get_ylim()
        middles = (np.arange(steps) + 0.5) / steps
        self.across, self.up = left + (right - left) * middles, low + (high - low) * middles
        self.points = np.column_stack([grid.ravel() for grid in np.meshgrid(self.across, self.up)])
        self.image = axes.imshow(
            np.zeros((steps, steps, 4)),
            extent=(left, right, low, high),
            origin="lower",
            aspect=axes.get_aspect(),
            interpolation="nearest",
            animated=animated,
        )

    def show_classes(self, classes: Vector) -> None:
        """A pale class colour at each point, from class numbers 0, 1, 2…"""
        self.show_shares(np.eye(len(CLASSES))[np.asarray(classes, dtype=int)])

    def show_shares(self, shares: Matrix) -> None:
        """The pale class colours, mixed by a row of probabilities for each point."""
        self._paint(0.72 + 0.28 * shares @ to_rgba_array(CLASSES[: shares.shape[1]]))

    def show_probability(self, second: Vector) -> None:
        """From the first class's colour at 0, through white, to the second's at 1."""
        self._paint(TWO_CLASSES(np.asarray(second, dtype=float)))

    def _paint(self, colors: Matrix) -> None:
        pixels = (255 * colors).round().astype(np.uint8)
        self.image.set_data(pixels.reshape(len(self.up), len(self.across), 4))


class Confusion:
    """A table of counts: a row for each true class, a column for each predicted one."""

    def __init__(self, axes: Axes, names: Sequence[Any], animated: bool = False) -> None:
        k = len(names)
        axes.set(xlim=(-0.5, k - 0.5), ylim=(k - 0.5, -0.5), xlabel="predicted", ylabel="truth")
        axes.set_xticks(range(k), map(str, names))
        axes.set_yticks(range(k), map(str, names))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        font: dict[str, Any] = {"ha": "center", "va": "center", "size": 13 if k < 5 else 8}
        self.cells = []
        for i, j in np.ndindex(k, k):
            color = BEST if i == j else ERROR
            tile = Rectangle((j - 0.48, i - 0.48), 0.96, 0.96, fc=color, animated=animated)
            axes.add_patch(tile)
            self.cells.append((tile, axes.text(j, i, "", animated=animated, **font)))

    def show(self, counts: Matrix) -> None:
        """Right answers are green and mistakes pink, deeper for a larger share of their row."""
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        for (tile, text), count, share in zip(self.cells, counts.flat, shares.flat):
            tile.set_alpha(0.05 + 0.6 * share**0.5)
            text.set_text(f"{count:,.0f}")


def confusion_matrix(counts: Matrix, names: Sequence[Any], title: str) -> Picture:
    """A `Confusion` table as a figure: counts[i, j] examples of class i were predicted as j."""
    figure, axes = panels(size=(4.4, 3.2) if len(names) < 5 else (5.0, 4.6))
    Confusion(axes, names).show(counts)
    axes.set_title(title)
    return figure
