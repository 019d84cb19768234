"""A map of the course's families of models, each with a small emblem."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyBboxPatch

from mlnotes.plots.style import BLUE, CLASSES, GREY, INK, MODEL, Picture

Emblem = Callable[[Axes], None]  # draws within 0 to 2 across and 0 to 1 up


def line(axes: Axes) -> None:
    x = np.linspace(0.2, 1.8, 9)
    axes.plot(x, 0.1 + 0.4 * x + 0.11 * np.cos(11 * x), "o", color=BLUE, markersize=3.5)
    axes.plot(x, 0.1 + 0.4 * x, color=MODEL)


def neighbors(axes: Axes) -> None:
    x, y = [0.2, 0.35, 0.78, 1.1, 1.22, 1.65, 1.8], [0.25, 0.8, 0.62, 0.24, 0.68, 0.2, 0.75]
    axes.plot(x, y, "o", color=BLUE, markersize=3.5)
    axes.plot(1, 0.5, "x", color=MODEL, markeredgewidth=2)
    axes.add_patch(Circle((1, 0.5), 0.43, fill=False, color=MODEL))


def bells(axes: Axes) -> None:
    x = np.linspace(0.05, 1.95, 80)
    axes.plot(x, 0.05 + 0.4 * np.exp(-5 * (x - 0.8) ** 2), color=BLUE)
    axes.plot(x, 0.05 + 0.88 * np.exp(-24 * (x - 1.25) ** 2), color=MODEL)


def tree(axes: Axes) -> None:
    x, y = [0.3, 0.55, 0.8, 0.55, 1, 1.45, 1.2, 1.45, 1.7], [1, 5, 1, 5, 9, 5, 1, 5, 1]
    axes.plot(x, np.divide(y, 10), "o-", color=MODEL, linewidth=1, markersize=5)


def network(axes: Axes) -> None:
    layers = [(0.3, [0.3, 0.7]), (1.0, [0.1, 0.5, 0.9]), (1.7, [0.3, 0.7])]
    for (left, starts), (right, ends) in zip(layers, layers[1:]):
        heights = [grid.ravel() for grid in np.meshgrid(starts, ends)]
        axes.plot([left, right], heights, "o-", color=MODEL, linewidth=0.7, markersize=5)


def clusters(axes: Axes) -> None:
    turns = np.arange(7)
    # Points as complex numbers, on a sunflower's spiral, which fills a disc evenly.
    spots = 0.08 * np.sqrt(turns) * np.exp(2.4j * turns)
    for center, color in zip([0.35 + 0.35j, 1 + 0.7j, 1.65 + 0.35j], CLASSES):
        axes.plot((center + spots).real, (center + spots).imag, "o", color=color, markersize=3)


def board(axes: Axes) -> None:
    squares = np.indices((4, 8)).sum(axis=0) % 2
    axes.imshow(squares, cmap="Greys", vmax=3, extent=(0, 2, 0, 1))
    axes.plot([0.125, 0.625], [0.125, 0.125], "o", color=MODEL, markersize=6)
    axes.plot([1.375, 1.875], [0.875, 0.875], "o", color=INK, markersize=6)


# (the family, its idea, its emblem, its members with their lessons)
SUPERVISED = [
    (
        "Linear models",
        "weigh and add",
        line,
        "02  linear regression\n12  logistic regression\n13  support vectors",
    ),
    (
        "Neighbours",
        "ask similar examples",
        neighbors,
        "14  nearest neighbours\n14  kernel regression",
    ),
    ("Bayesian models", "update probabilities", bells, "15  naive Bayes\n16  Bayesian regression"),
    (
        "Trees",
        "ask yes-or-no questions",
        tree,
        "17  decision trees\n18  random forests\n19  gradient boosting",
    ),
    ("Neural networks", "learn the features too", network, "20  dense\n21  convolutional"),
]
SHARED_IDEAS = (
    "03  gradient descent\n05  feature scaling\n08  losses",
    "09  overfitting\n10  regularisation\n11  bias and variance",
)
WIDTH, HEIGHT, PITCH = 1.7, 2.0, 1.79  # in inches: a card's size, and the step to the next card


def family_map() -> Picture:
    """A card for each family of models, grouped by the experience that it learns from."""
    figure = Picture(9, 5.3)
    figure.suptitle("The families of models, and their lessons", x=0.006, ha="left", size=11)
    axes = figure.subplots()
    axes.set(xlim=(-0.03, 8.89), ylim=(-0.03, 4.95), aspect="equal")
    axes.axis("off")

    def heading(column: int, columns: int, y: float, words: str) -> None:
        left = column * PITCH
        axes.plot([left, left + (columns - 1) * PITCH + WIDTH], [y + 2.1] * 2, color=BLUE)
        axes.text(left, y + 2.18, words, color=BLUE, weight="bold")

    def card(column: int, y: float, name: str, idea: str, emblem: Emblem, members: str) -> None:
        x = column * PITCH
        shape = "round,pad=0,rounding_size=0.08"
        axes.add_patch(FancyBboxPatch((x, y), WIDTH, HEIGHT, shape, fc="white", ec="#B8C2CC"))
        axes.text(x + WIDTH / 2, y + 1.77, name, ha="center", weight="bold")
        axes.text(x + WIDTH / 2, y + 1.58, idea, ha="center", size=8.5, style="italic")
        axes.text(x + 0.09, y + 0.65, members, va="top", size=8.5, linespacing=1.45)
        inset = axes.inset_axes((x + 0.2, y + 0.79, 1.3, 0.65), transform=axes.transData)
        emblem(inset)
        inset.set(xlim=(0, 2), ylim=(0, 1))
        inset.axis("off")

    heading(0, 5, 2.55, "Supervised: from examples with labels")
    for column, family in enumerate(SUPERVISED):
        card(column, 2.55, *family)
    heading(0, 1, 0, "Unsupervised")
    card(0, 0, "Clustering", "group what is alike", clusters, "22  k-means")
    heading(1, 1, 0, "Reinforcement")
    card(1, 0, "Self-play", "learn from results", board, "23  checkers")
    axes.text(2.3 * PITCH, 1.4, "Ideas that the families share", weight="bold", color=GREY)
    for place, ideas in zip((2.3, 3.4), SHARED_IDEAS):
        axes.text(place * PITCH, 1.2, ideas, va="top", size=9, linespacing=1.45)
    return figure
