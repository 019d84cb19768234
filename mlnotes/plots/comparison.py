"""The picture of a failed check whose result is a curve."""

from typing import Any

import numpy as np

from mlnotes.plots.style import BEST, MODEL, Picture, panels

Points = tuple[Any, Any]


def yours_and_expected(yours: Points, expected: Points, x_label: str, y_label: str) -> Picture:
    """The learner's curve and the expected one, on the same axes."""
    figure, axes = panels(size=(5.6, 2.8))
    for points, style, color, label in (
        (expected, "o-", BEST, "expected"),
        (yours, "x--", MODEL, "yours"),
    ):
        x, y = (np.asarray(values, dtype=float) for values in points)
        order = np.argsort(x)
        if len(x) != len(y):
            raise ValueError("a curve needs one y for each x")
        drawable = np.where(abs(y) < 1e100, y, np.nan)[order]
        axes.plot(x[order], drawable, style, color=color, markersize=5)[0].set_label(label)
    axes.set(title="Yours beside the expected curve", xlabel=x_label, ylabel=y_label)
    axes.legend()
    return figure
