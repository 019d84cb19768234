"""Lesson 13: streets between two classes, and boundaries made of bumps."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlnotes.arrays import Matrix, Vector
from mlnotes.losses import classify
from mlnotes.models import SVM
from mlnotes.plots.common import Regions, classes_on
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import INK, MODEL, Picture, panels
from mlnotes.validation import accuracy

RING: dict[str, Any] = {"marker": "o", "ls": "", "mfc": "none", "mec": INK, "ms": 8, "mew": 0.7}


def streets(
    X: Matrix, y: Vector, thetas: Mapping[str, Vector], kerbs: bool = True, size: float = 3.3
) -> Picture:
    """Named boundaries between two species, with their streets and support vectors if asked."""
    figure, row = panels(
        len(thetas),
        size=(3 * len(thetas) + 1.5 * (len(thetas) < 3), size),
        sharey=True,
        squeeze=False,
    )
    across = np.array([-2.5, 2.5])
    for axes, (name, theta) in zip(row[0], thetas.items()):
        classes_on(axes, X[:, 1:], y, ["Adelie (−1)", "Gentoo (+1)"], markersize=4)
        low, middle, high = ((s - theta[0] - theta[1] * across) / theta[2] for s in (-1, 0, 1))
        axes.plot(across, middle, color=MODEL, linewidth=1.5)
        if kerbs:
            axes.fill_between(across, low, high, color=MODEL, alpha=0.15, linewidth=0)
            support = y * (X @ theta) < 1.002  # a fit comes only so close to a margin of 1
            axes.plot(*X[support, 1:].T, **RING, label="support vector")
        axes.set(xlim=across, ylim=across, aspect="equal", title=name)
        axes.set_xlabel("bill depth (standardised)")
    row[0, 0].set_ylabel("flipper length (standardised)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def birds_on(axes: Axes, X: Matrix, y: Vector, **style: Any) -> None:
    """Draw the female and male penguins, by their standardised bill length and mass."""
    classes_on(axes, X, y, ["female (−1)", "male (+1)"], **style)
    axes.set(xlim=(-2.6, 3.1), ylim=(-2.3, 2.9), xlabel="bill length (standardised)")


def tint(axes: Axes, regions: Regions, scores: Vector, **style: Any) -> Any:
    """Shade each class's side, fading across the street. Draw the boundary, and return it."""
    regions.show_probability(np.clip((scores + 1) / 2, 0, 1))
    grid = regions.across, regions.up, scores.reshape(len(regions.up), -1)
    return axes.contour(*grid, [0], colors=MODEL, linewidths=1.3, **style)


def boundaries(X: Matrix, y: Vector, scorers: Mapping[str, Callable[[Matrix], Vector]]) -> Picture:
    """Females and males, over the regions of each named scoring function."""
    figure, row = panels(len(scorers), size=(9, 4), sharey=True)
    for axes, (name, scorer) in zip(row, scorers.items()):
        birds_on(axes, X, y)
        regions = Regions(axes, 64)
        tint(axes, regions, scorer(regions.points))
        axes.set_title(name)
    row[0].set_ylabel("body mass (standardised)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def bumps(kernel: Callable[..., Matrix], gammas: list[float]) -> Picture:
    """The kernel against distance, for each γ."""
    figure, axes = panels(size=(6.4, 2.7))
    across = np.linspace(-3, 3, 201)
    for gamma, dashes in zip(gammas, ["-", "--", ":"]):
        similarity = kernel(across[:, None], np.zeros((1, 1)), gamma)
        axes.plot(across, similarity, dashes, color=MODEL, label=f"γ = {gamma:g}")
    axes.set(xlabel="a − b, for one feature", ylabel="K(a, b)", title="A larger γ, a narrower bump")
    figure.legend(loc="outside right center")
    return figure


def explore_svm(
    X: Matrix,
    y: Vector,
    X_test: Matrix,
    y_test: Vector,
    kernel: Callable[..., Matrix],
    kernel_scores: Callable[..., Vector],
) -> Explorer:
    """An RBF machine for each C and γ: its regions, its support vectors and its accuracy."""

    def scene(figure: Picture) -> Update:
        axes = figure.subplots()
        birds_on(axes, X, y, animated=True)
        axes.set(ylabel="body mass (standardised)", title="The training birds")
        regions = Regions(axes, 64, animated=True)
        drawn: list[Any] = []
        (rings,) = axes.plot([], [], **RING, label="support vector", animated=True)
        for handle in figure.legend(loc="outside right center").legend_handles:
            handle.set(animated=False)  # type: ignore[union-attr]

        @functools.cache
        def fitted(C: float, gamma: float) -> tuple[Matrix, list[Vector]]:
            """The support vectors, and the scores of the map, of X and of X_test."""
            model = SVM(C=C, gamma=gamma).fit(X, y)
            centers, heights = model.support_vectors_, model.dual_coef_[0]
            # exp(−γ(dx² + dy²)) = exp(−γ dx²) · exp(−γ dy²). So the kernel is needed only along
            # the two axes, and one matrix product gives the score at every point of the map.
            across = kernel(regions.across[:, None], centers[:, :1], gamma)
            up = kernel(regions.up[:, None], centers[:, 1:], gamma)
            grid = model.intercept_[0] + (up * heights) @ across.T
            parts = centers, heights, model.intercept_[0], gamma
            return centers, [grid.ravel(), *(kernel_scores(rows, *parts) for rows in (X, X_test))]

        def update(C: float, gamma: float) -> str:
            support, (grid, seen, unseen) = fitted(C, gamma)
            while drawn:
                drawn.pop().remove()
            drawn.append(tint(axes, regions, grid, animated=True))
            rings.set_data(*support.T)
            return (
                f"{len(support)} of {len(X)} birds are support vectors. Accuracy "
                f"{accuracy(y, classify(seen)):.0%} on the training birds, and "
                f"{accuracy(y_test, classify(unseen)):.0%} on the held-out ones."
            )

        return update

    return Explorer(
        scene,
        size=(7, 4.2),
        using=[kernel, kernel_scores],
        C=slider("price of fines C", [0.1, 0.3, 1, 3, 10, 30, 100], start=1),
        gamma=slider("narrowness γ", [0.03, 0.1, 0.3, 1, 3, 10, 30, 100], start=1),
    )
