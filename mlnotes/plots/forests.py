"""Lesson 18: the votes of many trees, their variance, and the features that they use."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from mlnotes.arrays import Array, Matrix, Vector
from mlnotes.plots.controls import choice, player
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import DATA, ERROR, GREY, HELD_OUT, INK, MODEL, SKY, Picture, panels


def mistakes(votes: Matrix, verdicts: Vector, y: Vector) -> Picture:
    """A row for each tree, marked at each email that it gets wrong, and a row for their vote."""
    figure, (trees, crowd) = panels(1, 2, (9, 3.9), sharex=True, height_ratios=[14, 1])
    look: dict[str, Any] = {"cmap": ListedColormap(["white", ERROR]), "vmin": 0, "vmax": 1}
    trees.imshow(votes != y, aspect="auto", interpolation="nearest", **look)
    crowd.imshow([verdicts != y], aspect="auto", interpolation="nearest", **look)
    trees.set(title="Pink marks a wrong answer", ylabel="tree")
    trees.tick_params(bottom=False)
    crowd.set_yticks([0], ["the vote"])
    crowd.set_xlabel("test email")
    return figure


def first_questions(forests: Mapping[str, Sequence[Any]], names: Sequence[str]) -> Picture:
    """For each named list of trees, how many ask their first question about each feature."""
    figure, row = panels(len(forests), size=(9, 3.6), sharex=True)
    tallies = [
        Counter(f"“{names[tree.tree_['feature']]}”" for tree in trees).most_common()
        for trees in forests.values()
    ]
    for axes, title, tally in zip(row, forests, tallies):
        axes.barh(*zip(*tally), color=MODEL)
        axes.set(title=title, xlabel="trees whose first question is about it")
        axes.set_ylim(max(map(len, tallies)) - 0.4, -0.6)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5]))
    return figure


def importances(rises: Vector, names: Sequence[str], top: int = 10) -> Picture:
    """The features whose shuffling raises the error most."""
    figure, axes = panels(size=(6.4, 3.3))
    leaders = np.argsort(-rises.round(9), kind="stable")[:top]
    axes.barh([f"“{names[j]}”" for j in leaders], 100 * rises[leaders], color=HELD_OUT)
    axes.set(title="What the forest leans on", xlabel="rise in test error (percentage points)")
    axes.invert_yaxis()
    return figure


def explore_crowd(
    votes: Mapping[str, Array],
    y: Vector,
    variance: Callable[..., float],
    vote: Callable[..., Vector],
    shown: int = 16,
) -> Explorer:
    """How much several forests disagree, as trees are added to each.

    Each named array of votes is (forests, trees, emails). The first `shown` emails are drawn.
    """
    first = next(iter(votes.values()))
    sizes = np.arange(first.shape[1]) + 1
    curves = {name: [variance(each, int(n)) for n in sizes] for name, each in votes.items()}
    # The emails run from fewest spam votes to most, and each forest's dot is shifted a little.
    emails = np.argsort(first[:, :, :shown].sum(axis=(0, 1)), kind="stable")
    places = np.arange(shown) + 1 + np.linspace(-0.2, 0.2, len(first))[:, None]

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[1.25, 1])
        left.vlines(np.arange(shown) + 1.5, -0.05, 1.05, color=GREY, linewidth=0.5)
        left.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
        left.set(title=f"{len(first)} forests judge {shown} emails", ylabel="share of spam votes")
        left.set(xlim=(0.5, shown + 0.5), ylim=(-0.05, 1.05), xlabel="a column for each test email")
        left.set_xticks([])
        for (name, curve), color, dashes in zip(curves.items(), [SKY, MODEL], ["--", "-"]):
            right.plot(sizes, curve, dashes, color=color, label=name)
        right.set(title="Variance between the forests", xlabel="trees in each", ylim=(0, None))
        right.legend(title="each question chooses among")
        (dots,) = left.plot([], [], "o", color=DATA, markersize=4, alpha=0.8, animated=True)
        (marker,) = right.plot([], [], "o", color=INK, animated=True)

        def update(trees: int, offered: str) -> str:
            cast, now = votes[offered][:, :trees], curves[offered][trees - 1]
            dots.set_data(places.ravel(), cast[:, :, emails].mean(axis=1).ravel())
            marker.set_data([trees], [now])
            error = np.mean([vote(forest) != y for forest in cast])
            return f"Forests of {trees}: variance {now:.3f}, mean test error {error:.1%}."

        return update

    return Explorer(
        scene,
        using=[variance, vote],
        trees=player("trees", 1, len(sizes), start=3, interval=200),
        offered=choice("choose among", votes),
    )
