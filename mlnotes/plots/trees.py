"""Lesson 17: a tree as a diagram, as regions and as a staircase."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from mlnotes.arrays import Matrix, Vector
from mlnotes.plots.common import Regions, classes_on
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import CLASSES, DATA, GREY, INK, MARKERS, MODEL, Picture, panels
from mlnotes.validation import accuracy

FEATURES = ["flipper", "bill"]
SPECIES = ["Adélie", "Chinstrap", "Gentoo"]


def penguins_on(axes: Axes, X: Matrix, y: Vector, **style: Any) -> None:
    """Draw the birds by flipper and bill length, with the same limits in every figure."""
    classes_on(axes, X, y, SPECIES, **style)
    axes.set(xlabel="flipper length (mm)", ylabel="bill length (mm)")
    axes.set(xlim=(168, 235), ylim=(30, 62))


def colony(X: Matrix, y: Vector) -> Picture:
    """The penguins, by species."""
    figure, axes = panels()
    penguins_on(axes, X, y)
    axes.set_title("The training birds")
    figure.legend(loc="outside right center")
    return figure


def gains(X: Matrix, y: Vector, gain: Callable[..., float]) -> Picture:
    """The gain of a question about each feature, wherever its threshold is put."""
    figure, both = panels(2, size=(9, 3.2), sharey=True)
    for axes, column, name in zip(both, X.T, FEATURES):
        values = np.unique(column)
        axes.stairs([gain(y, column <= value) for value in values[:-1]], values, color=MODEL, lw=2)
        for k in range(len(SPECIES)):
            row = column[y == k]
            axes.plot(row, 0 * row - 0.02 * (k + 1), MARKERS[k], color=CLASSES[k], ms=3, alpha=0.6)
        axes.set(title=f"Is the {name} at most this long?", xlabel="threshold (mm)")
    both[0].set(ylabel="gain", yticks=[0, 0.1, 0.2, 0.3])
    figure.legend(both[0].lines, SPECIES, loc="outside right center", markerscale=2)
    return figure


class Placed(NamedTuple):
    """A node of a tree, and where the diagram draws it."""

    node: Mapping[str, Any]
    across: float  # from 0 at the left edge to 1 at the right
    level: int  # 0 at the top
    parent: float  # the `across` of the question above it


def placed(
    node: Mapping[str, Any], left: float = 0, right: float = 1, level: int = 0, parent: float = 0.5
) -> list[Placed]:
    """Lay out this node and all below it between `left` and `right`, the node itself first."""
    middle = (left + right) / 2
    here = [Placed(node, middle, level, parent)]
    if "label" in node:
        return here
    # The side with more leaves gets more of the width. The power stops it from taking nearly all.
    yes, no = (leaf_count(node[side]) ** 0.6 for side in ("left", "right"))
    cut = left + (right - left) * yes / (yes + no)
    here += placed(node["left"], left, cut, level + 1, middle)
    return here + placed(node["right"], cut, right, level + 1, middle)


def leaf_count(node: Mapping[str, Any]) -> int:
    return 1 if "label" in node else leaf_count(node["left"]) + leaf_count(node["right"])


class Diagram:
    """A drawing of a tree. The questions of its top two levels are written out."""

    def __init__(self, axes: Axes, depth: int, animated: bool = False) -> None:
        axes.set(xlim=(0, 1), ylim=(depth + 0.3, -0.4))
        axes.set_axis_off()
        (self.branches,) = axes.plot([], [], color=GREY, linewidth=1.2, animated=animated)
        self.leaves = [
            axes.plot([], [], marker, color=color, ms=8, label=name, animated=animated)[0]
            for name, marker, color in zip(SPECIES, MARKERS, CLASSES)
        ]
        box = {"boxstyle": "round", "fc": "white", "ec": INK}
        self.words = [
            axes.text(0, 0, "", ha="center", va="center", bbox=box, animated=animated)
            for _ in range(3)
        ]

    def show(self, tree: Mapping[str, Any]) -> None:
        """Redraw the diagram for this tree."""
        spots = placed(tree)
        # All the branches are one line, and each nan makes a gap in it.
        self.branches.set_data(
            np.ravel([(spot.parent, spot.across, np.nan) for spot in spots[1:]]),
            np.ravel([(spot.level - 1, spot.level, np.nan) for spot in spots[1:]]),
        )
        for label, markers in enumerate(self.leaves):
            mine = [spot for spot in spots if spot.node.get("label") == label]
            markers.set_data([spot.across for spot in mine], [spot.level for spot in mine])
        for text in self.words:
            text.set_visible(False)
        asked = [spot for spot in spots if spot.level < 2 and "label" not in spot.node]
        for text, (node, across, level, _) in zip(self.words, asked):
            words = f"{FEATURES[node['feature']]} ≤ {node['threshold']:g}?"
            text.set(text=words, position=(across, level), visible=True)


def card(tree: Mapping[str, Any]) -> Picture:
    """A tree of depth 2, as it would be printed in a field guide."""
    figure, axes = panels(size=(6.4, 2.7))
    Diagram(axes, 2).show(tree)
    for node, across, level, parent in placed(tree)[1:]:
        answer = "yes" if across < parent else "no"
        behind = {"fc": "white", "ec": "none", "pad": 1}
        axes.text((across + parent) / 2, level - 0.5, answer, ha="center", va="center", bbox=behind)
        if "label" in node:
            axes.text(across, level + 0.15, SPECIES[node["label"]], ha="center", va="top")
    axes.set_title("The card")
    return figure


def explore_depth(
    training: tuple[Matrix, Vector],
    test: tuple[Matrix, Vector],
    grow: Callable[..., Any],
    predict: Callable[..., Vector],
    deepest: int = 6,
) -> Explorer:
    """A tree of each depth, beside the regions that it cuts."""
    trees = {depth: grow(*training, depth) for depth in range(1, deepest + 1)}

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2)
        diagram = Diagram(left, deepest, animated=True)
        figure.legend(loc="outside lower center", ncols=3)
        penguins_on(right, *training, animated=True)
        regions = Regions(right, steps=134, animated=True)
        left.set_title("The tree: yes goes left")
        right.set_title("Its regions, and the training birds")

        @functools.cache
        def results(depth: int) -> tuple[Vector, float, float]:
            seen, unseen = (accuracy(y, predict(trees[depth], X)) for X, y in (training, test))
            return predict(trees[depth], regions.points), seen, unseen

        def update(depth: int) -> str:
            classes, seen, unseen = results(depth)
            diagram.show(trees[depth])
            regions.show_classes(classes)
            scores = f"{seen:.1%} of the training birds and {unseen:.1%} of the test birds"
            return f"{leaf_count(trees[depth])} leaves. Right on {scores}."

        return update

    depth = slider("depth", trees, start=2)
    return Explorer(scene, size=(9, 4.2), using=[grow, predict], depth=depth)


def staircases(X: Matrix, y: Vector, models: Mapping[str, Any]) -> Picture:
    """A panel for each named model: its miles per gallon by weight, over the training cars."""
    figure, row = panels(len(models), size=(9, 3.2), sharey=True)
    weights = np.linspace(1400, 5500, 1500)
    for axes, (name, model) in zip(row, models.items()):
        axes.plot(X[:, 0], y, ".", color=DATA, alpha=0.45, markeredgewidth=0)
        axes.plot(weights, model.predict(weights[:, None]), color=MODEL, linewidth=1.3)
        axes.set(title=name, xlabel="weight (pounds)")
    row[0].set_ylabel("miles per gallon")
    return figure


def rivals(
    samples: Sequence[tuple[Matrix, Vector]], trees: Sequence[Any], predict: Callable[..., Vector]
) -> Picture:
    """The regions of several trees, each over its own sample of the penguins."""
    figure, row = panels(len(trees), size=(9, 3.1), sharey=True)
    for number, (axes, sample, tree) in enumerate(zip(row, samples, trees), 1):
        penguins_on(axes, *sample)
        regions = Regions(axes)
        regions.show_classes(predict(tree, regions.points))
        axes.set_title(f"Expedition {number}")
        axes.label_outer()
    return figure
