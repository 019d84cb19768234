"""Lesson 08: losses against the margin, and the boundaries that they choose."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from mlnotes.arrays import Matrix, Vector
from mlnotes.cost import predict
from mlnotes.features import add_intercept
from mlnotes.losses import Loss, margin, minimize_loss
from mlnotes.plots.animation import animate
from mlnotes.plots.common import classes_on
from mlnotes.plots.controls import choice, slider, switch
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BASELINE, CLASSES, INK, MARKERS, MODEL, SKY, Picture, panels

NAMES = ["benign (−1)", "malignant (+1)"]
AREA = "area of the largest nuclei (thousands)"
MARGINS = np.linspace(-3, 4, 141)


def score_lines(x: Vector, y: Vector, thetas: Mapping[str, Vector]) -> Picture:
    """Labels against one feature, with each named model's scores and where they cross zero."""
    figure, axes = panels(size=(9, 3.5))
    jitter = np.random.default_rng(0).uniform(-0.12, 0.12, len(y))
    classes_on(axes, np.column_stack([x, y + jitter]), y, NAMES, markersize=4)
    axes.axhline(0, color=BASELINE, linewidth=0.8)
    ends = np.array([0, 1.03 * x.max()])
    for (name, theta), color in zip(thetas.items(), [MODEL, INK]):
        axes.plot(ends, predict(add_intercept(ends), theta), color=color, label=name)
        axes.axvline(-theta[0] / theta[1], color=color, linestyle="--", linewidth=1)
    axes.set(xlabel=AREA, ylabel="label, and score", xlim=ends, ylim=(-1.8, 4.2))
    axes.set_title("A tumour to the right of the dashed line is called malignant")
    figure.legend(loc="outside right center")
    return figure


def margin_axes(axes: Axes) -> None:
    """Axes for loss against margin, with the side of the wrong answers shaded."""
    axes.axvspan(MARGINS[0], 0, color=BASELINE, alpha=0.22, linewidth=0)
    axes.text(-0.12, 5.9, "wrong", ha="right", va="top")
    axes.text(0.12, 5.9, "right", va="top")
    axes.set(xlabel="margin, y · score", ylabel="loss", xlim=MARGINS[[0, -1]], ylim=(-0.2, 6))


def loss_curves(losses: Mapping[str, Loss]) -> Picture:
    """Named losses against the margin, beside the count of mistakes."""
    figure, axes = panels(size=(7.6, 3.6))
    margin_axes(axes)
    axes.plot([-3, 0, 0, 4], [1, 1, 0, 0], ":", color=INK, label="counting mistakes", zorder=3)
    for (name, loss), color, style in zip(losses.items(), [MODEL, INK, SKY], ["-", "-", "--"]):
        axes.plot(MARGINS, loss(np.ones_like(MARGINS), MARGINS), style, color=color, label=name)
    axes.set_title("What one example pays")
    figure.legend(loc="outside right center")
    return figure


def explore_losses(
    points: Matrix, y: Vector, losses: Mapping[str, Loss], classify: Callable[..., Any]
) -> Explorer:
    """The boundary of least loss on areas and textures, with one made-up tumour to move."""
    X = add_intercept(points)
    textures = np.array([10, 52])  # at the bottom and the top of the picture
    texture = 28  # of the made-up tumour

    @functools.cache
    def fit(loss: str, area: float | None = None, label: float = 1) -> Vector:
        """The θ of least loss, with a made-up tumour of this area and label if there is one."""
        if area is None:
            return minimize_loss(losses[loss], X, y)
        return minimize_loss(losses[loss], np.vstack([X, [1, area, texture]]), np.append(y, label))

    def boundary(theta: Vector, threshold: float) -> Vector:
        """The area at which the score equals the threshold, for each of the two textures."""
        return (threshold - theta[0] - theta[2] * textures) / theta[1]

    def scene(figure: Picture) -> Update:
        plane, by_margin = figure.subplots(1, 2, width_ratios=[1.7, 1])
        classes_on(plane, points, y, NAMES)
        plane.set(title="The boundary", xlabel=AREA, ylabel="texture", xlim=(0, 7.3), ylim=textures)
        margin_axes(by_margin)
        by_margin.set_title("What each tumour pays")
        tint = Polygon([(0, 0)], color=CLASSES[1], alpha=0.12, linewidth=0, animated=True)
        plane.add_patch(tint)
        (before,) = plane.plot([], [], "--", color=INK, linewidth=1, label="without the extra one")
        (after,) = plane.plot([], [], color=MODEL, label="with it")
        plane.legend(loc="lower right")
        (curve,) = by_margin.plot([], [], color=MODEL)
        (tumors,) = by_margin.plot([], [], "o", color=INK, markersize=3, alpha=0.6)
        extra_markers = [
            axes.plot([], [], markersize=10, mec=INK)[0] for axes in (plane, by_margin)
        ]
        animate(before, after, curve, tumors, *extra_markers)

        def update(loss: str, area: float, mislabeled: bool, threshold: float) -> str:
            label, loss_of = -1.0 if mislabeled else 1.0, losses[loss]
            theta = fit(loss, area, label)
            edge, scores = boundary(theta, threshold), predict(X, theta)
            before.set_data(boundary(fit(loss), threshold), textures)
            after.set_data(edge, textures)
            tint.set_xy(np.array([*zip(edge, textures), (99, textures[1]), (99, textures[0])]))
            curve.set_data(MARGINS, loss_of(np.ones_like(MARGINS), MARGINS))
            tumors.set_data(margin(y, scores), loss_of(y, scores))
            score = theta @ [1, area, texture]
            paid = loss_of(np.array([label]), np.array([score]))[0]
            for marker, place in zip(extra_markers, [(area, texture), (label * score, paid)]):
                marker.set_data([place[0]], [place[1]])
                marker.set(marker=MARKERS[not mislabeled], color=CLASSES[not mislabeled])
            wrong = classify(scores, threshold) != y
            return (
                f"The extra tumour has margin {label * score:.1f} and pays {paid:.1f}. "
                f"Real tumours: {(wrong & (y > 0)).sum()} of {(y > 0).sum()} cancers missed, "
                f"false alarms for {(wrong & (y < 0)).sum()} of {(y < 0).sum()} benign ones."
            )

        return update

    return Explorer(
        scene,
        using=[*losses.values(), classify],
        loss=choice("loss", losses),
        area=slider("extra tumour's area", np.arange(1.5, 7.1, 0.5), start=1.5),
        mislabeled=switch("mislabel it as benign"),
        threshold=slider("threshold", np.arange(-2, 2.1, 0.25), start=0),
    )
