"""Lesson 22: clusters as they form, and the pictures at their centres."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlnotes.arrays import Matrix, Vector
from mlnotes.plots.common import classes_on
from mlnotes.plots.controls import choice, player
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import CLASSES, DATA, GREY, INK, MARKERS, MODEL, Picture, panels

CENTER: dict[str, Any] = {"color": INK, "markersize": 12, "markeredgecolor": "white"}


def standard_axes(axes: Axes) -> None:
    """Label and size the axes for the standardised penguins."""
    axes.set(xlabel="flipper length (standardised)", ylabel="bill length (standardised)")
    axes.set(xlim=(-2.6, 2.6), ylim=(-2.5, 3.1), aspect="equal")


def sheets(groups: Mapping[str, Matrix], across: int = 15) -> Picture:
    """Named sets of 8 × 8 pictures, each in rows of `across`."""
    down = len(next(iter(groups.values()))) // across
    size = (9, len(groups) * (0.35 + 9 * down / across))
    figure, column = panels(1, len(groups), size, squeeze=False)
    for axes, (title, pictures) in zip(column.flat, groups.items()):
        framed = np.pad(pictures.reshape(down, across, 8, 8), [(0, 0), (0, 0), (1, 1), (1, 1)])
        axes.imshow(np.block([list(row) for row in framed]), cmap="gray_r", vmin=0, vmax=16)
        axes.set_title(title)
        axes.set_axis_off()
    return figure


def unlabelled(X: Matrix) -> Picture:
    """The penguins, with nothing to tell them apart."""
    figure, axes = panels(size=(4.8, 4.0))
    axes.plot(*X.T, "o", color=GREY, markersize=4, markeredgewidth=0)
    standard_axes(axes)
    axes.set_title("The penguins, without their species")
    return figure


def explore_kmeans(
    X: Matrix,
    starts: Mapping[str, Matrix],
    assign: Callable[..., Vector],
    move: Callable[..., Matrix],
    inertia: Callable[..., float],
    steps: int = 24,
) -> Explorer:
    """k-means from each named start. Even steps assign the rows, and odd ones move the centres."""

    @functools.cache
    def run(start: str) -> tuple[Matrix, Matrix, Vector]:
        """The centres, the labels and the inertia after each step."""
        centers = starts[start]
        states = []
        for step in range(steps + 1):
            if step % 2 == 0:
                labels = assign(X, centers)
            else:
                centers = move(X, labels, centers)
            states.append((centers, labels, inertia(X, labels, centers)))
        path, history, costs = map(np.array, zip(*states))
        return path, history, costs

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2)
        standard_axes(left)
        left.set_title("The clusters, and the trails of their centres")
        right.set(title="The inertia", xlabel="step", xlim=(-0.5, steps + 0.5), yscale="log")
        ticks = [150, 200, 300, 500, 1000]
        right.set(ylim=(140, 1500), ylabel="inertia (log scale)")
        right.set_yticks(ticks, map(str, ticks))
        right.minorticks_off()
        members = [
            left.plot([], [], MARKERS[j], color=CLASSES[j], ms=4, mew=0, animated=True)[0]
            for j in range(len(next(iter(starts.values()))))
        ]
        (trails,) = left.plot([], [], color=INK, linewidth=1.2, animated=True)
        (crosses,) = left.plot([], [], "X", animated=True, **CENTER)
        (curve,) = right.plot([], [], "o-", color=MODEL, markersize=4, animated=True)

        def update(start: str, step: int) -> str:
            path, history, costs = (values[: step + 1] for values in run(start))
            for j, points in enumerate(members):
                points.set_data(*X[history[-1] == j].T)
            with_gaps = np.concatenate([path, path[:1] * np.nan])  # nan breaks the line
            trails.set_data(*with_gaps.T.reshape(2, -1))
            crosses.set_data(*path[-1].T)
            curve.set_data(np.arange(step + 1), costs)
            if step == 0:
                news = "Every bird joins its closest centre."
            elif step % 2:
                news = "Update: each centre goes to the mean of its birds."
            else:
                news = f"Assign. Birds that change cluster: {np.sum(history[-1] != history[-2])}."
            return f"{news} The inertia is {costs[-1]:,.1f}."

        return update

    return Explorer(
        scene,
        size=(9, 4.2),
        using=[assign, move, inertia],
        start=choice("start", starts),
        step=player("step", 0, steps, start=0, interval=500),
    )


def seeding(X: Matrix, centers: Matrix, chances: Callable[..., Vector]) -> Picture:
    """Each bird's chance of being drawn next, after one of the centres, after two, and so on."""
    figure, row = panels(len(centers), size=(8, 4.0), sharey=True)
    for count, axes in enumerate(row, 1):
        axes.scatter(*X.T, s=6000 * chances(X, centers[:count]), color=DATA, alpha=0.5, lw=0)
        axes.plot(*centers[:count].T, "X", **CENTER)
        standard_axes(axes)
        axes.set_title(f"Chances for the next centre, with {count} placed")
        axes.label_outer()
    return figure


def elbow(inertias: Sequence[float]) -> Picture:
    """The inertia with one cluster, with two, and so on."""
    figure, axes = panels(size=(5.6, 3.0))
    axes.plot(np.arange(len(inertias)) + 1, inertias, "o-", color=MODEL)
    axes.set(title="The lowest inertia found for each k", xlabel="clusters k", ylabel="inertia")
    axes.set_ylim(0, None)
    return figure


def groupings(X: Matrix, labelings: Mapping[str, Vector]) -> Picture:
    """Penguins by mass and bill depth, divided in each of the named ways."""
    figure, row = panels(len(labelings), size=(9, 3.2), sharey=True)
    for axes, (title, labels) in zip(row, labelings.items()):
        # Cluster numbers are arbitrary, so the first bird's group always gets the first colour.
        first_birds_group = labels == labels[0]
        classes_on(axes, X, ~first_birds_group, markersize=4)
        axes.set(title=title, xlabel="body mass (g)")
    row[0].set_ylabel("bill depth (mm)")
    return figure
