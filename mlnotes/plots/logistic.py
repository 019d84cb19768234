"""Lesson 12: probabilities, thresholds, and what a softmax model learns of digits."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlnotes.arrays import Matrix, Vector
from mlnotes.plots.common import Confusion, Regions, classes_on
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BASELINE, CLASSES, INK, MARKERS, MODEL, Picture, panels

DIAGNOSES = ["benign", "malignant"]
RADIUS = "mean radius of the nuclei"


def diagnoses(radius: Vector, y: Vector, line: Vector) -> Picture:
    """Labels of 0 and 1 against the radius, and the line with these two parameters."""
    figure, axes = panels(size=(7.2, 3.3))
    classes_on(axes, np.column_stack([radius, y]), y, DIAGNOSES, alpha=0.5)
    across = np.array([6, 29])
    axes.plot(across, line[0] + line[1] * across, color=MODEL, label="least squares")
    axes.axhspan(0, 1, color=BASELINE, alpha=0.18, linewidth=0)
    axes.set(xlabel=RADIUS, ylabel="label, and prediction", title="A line is no probability")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.25))
    return figure


def probability_map(
    X: Matrix, y: Vector, probability: Callable[[Matrix], Vector], new: Vector
) -> Picture:
    """The probability of malignancy over radius and texture, with one new sample marked."""
    figure, axes = panels(size=(7.2, 4.2))
    classes_on(axes, X, y, DIAGNOSES)
    regions = Regions(axes)
    p = probability(regions.points)
    regions.show_probability(p)
    grid = regions.across, regions.up, p.reshape(len(regions.up), -1)
    lines = axes.contour(*grid, [0.1, 0.5, 0.9], colors=MODEL, linewidths=[1, 2, 1])
    rows = regions.points[:, 1] == regions.up[-12]  # label the three contours near the top
    spots = [regions.points[rows][abs(p[rows] - level).argmin()] for level in lines.levels]
    axes.clabel(lines, manual=spots)
    axes.plot(*np.ravel(new), "*", color=INK, mec="white", markersize=15, label="our sample")
    axes.set(xlabel=RADIUS, ylabel="texture", title="The probability of malignancy")
    figure.legend(loc="outside right center")
    return figure


def probabilities_on(axes: Axes, y: Vector, probabilities: Vector) -> None:
    """A strip of dots for each class, scattered up and down so that they do not overlap."""
    heights = y + np.random.default_rng(0).uniform(-0.33, 0.33, len(y))
    for k in (0, 1):
        axes.plot(probabilities[y == k], heights[y == k], MARKERS[k], color=CLASSES[k], ms=3)
    axes.set(xlabel="probability of malignancy", xlim=(-0.03, 1.03), ylim=(1.5, -0.5))
    axes.set_yticks([0, 1], DIAGNOSES, rotation=90, va="center")


def explore_threshold(
    y: Vector, probabilities: Vector, count: Callable[..., Any], score: Callable[..., Any]
) -> Explorer:
    """One threshold, seen among the probabilities, in the confusion matrix and on the ROC curve."""

    def rates(counts: Matrix) -> Vector:
        """The share of each class that is flagged: one point of the ROC curve."""
        return counts[:, 1] / counts.sum(axis=1)

    cutoffs = [*np.sort(probabilities), 2.0]  # 2 flags none
    roc = [rates(count(y, probabilities, t)) for t in cutoffs]

    def scene(figure: Picture) -> Update:
        strip, table, curve = figure.subplots(1, 3, width_ratios=[1.35, 1, 1])
        probabilities_on(strip, y, probabilities)
        strip.set_title("Right of the line is flagged")
        line = strip.axvline(0.5, color=MODEL, animated=True)
        confusion = Confusion(table, DIAGNOSES, animated=True)
        table.set_yticks([0, 1], DIAGNOSES, rotation=90, va="center")
        table.set_title("The confusion matrix")
        curve.plot(*np.transpose(roc), color=INK, linewidth=1.5)
        curve.plot([0, 1], [0, 1], ":", color=BASELINE, label="guessing")
        curve.set(xlabel="share of benign flagged", ylabel="recall", title="The ROC curve")
        curve.legend(loc="lower right")
        (dot,) = curve.plot([], [], "o", color=MODEL, markersize=9, animated=True)

        def update(threshold: float) -> str:
            counts = count(y, probabilities, threshold)
            precision, recall = score(y, (probabilities >= threshold).astype(float), 1)
            line.set_xdata([threshold, threshold])
            confusion.show(counts)
            dot.set_data(*rates(counts)[:, None])
            return (
                f"Cancers missed: {counts[1, 0]}. False alarms: {counts[0, 1]}. Precision "
                f"{precision:.0%}, recall {recall:.0%}, accuracy {np.trace(counts) / len(y):.0%}."
            )

        return update

    thresholds = slider("threshold", np.arange(0, 101, 2) / 100, start=0.5, show="{:.2f}".format)
    return Explorer(scene, size=(9, 3.2), using=[count, score], threshold=thresholds)


def templates(weights: Matrix) -> Picture:
    """Each digit's 64 weights, a column of the table, as a picture."""
    figure, row = panels(10, size=(9, 1.5))
    limit = abs(weights).max()
    for digit, axes in enumerate(row):
        axes.imshow(weights[:, digit].reshape(8, 8), cmap="RdBu_r", vmin=-limit, vmax=limit)
        axes.set_title(str(digit), loc="center")
        axes.set_axis_off()
    figure.suptitle("Ink on red counts for the digit, and ink on blue against it", size=11)
    return figure


def readings(images: dict[str, Matrix], probabilities: Callable[[Matrix], Matrix]) -> Picture:
    """A row of digits for each title in `images`, with the model's reading and how sure it is."""
    figure = Picture(9, 1.55 * len(images))
    strips = figure.subfigures(len(images), squeeze=False)[:, 0]
    for strip, (name, rows) in zip(strips, images.items()):
        strip.suptitle(name, x=0.01, ha="left", size=11)
        for axes, image, p in zip(strip.subplots(1, len(rows)), rows, probabilities(rows)):
            axes.imshow(image.reshape(8, 8), cmap="gray_r")
            axes.set(xticks=[], yticks=[], xlabel=f"{p.argmax()}: {p.max():.0%}")
            axes.spines[:].set_visible(True)
    figure.suptitle("What the model reads, and how sure it is", size=11)
    return figure
