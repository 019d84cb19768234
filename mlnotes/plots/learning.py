"""Lesson 01: the kinds of learning, and performance as experience grows."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.ticker import NullLocator, PercentFormatter

from mlnotes import datasets
from mlnotes.arrays import Vector
from mlnotes.features import add_intercept
from mlnotes.plots.common import classes_on
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.houses import houses_on
from mlnotes.plots.style import BASELINE, CLASSES, GREY, MODEL, Picture, panels

HAM, SPAM = CLASSES[:2]
AMOUNTS = 2, 3, 4, 6, 10, 15, 20, 30, 50, 100, 200, 500, 1000  # of emails, on the explorer's slider
SHOWN = "free", "remove", "money", "our", "will", "report", "project", "meeting", "george", "hp"


def strongest_words(words: Sequence[str], evidence: Vector, each: int = 6) -> Picture:
    """The words that speak most for spam, and most for ham."""
    ranked = np.argsort(evidence, kind="stable")
    figure, axes = panels(size=(6.8, 3.6))
    for chosen, color, name in [(ranked[:each], HAM, "ham"), (ranked[-each:], SPAM, "spam")]:
        names = [words[j].replace("$", r"\$") for j in chosen]
        axes.barh(names, evidence[chosen], color=color, label=f"a sign of {name}")
    axes.axvline(0, color=GREY, linewidth=1)
    axes.set(xlabel="share of the spam − share of the ham", title="What the filter has learnt")
    axes.legend(loc="lower right")
    return figure


def kinds_of_learning() -> Picture:
    """Real data with a number for a label, with a class, and with no label."""
    houses, penguins = datasets.houses(), datasets.penguins()
    birds = penguins.columns("flipper_length", "bill_length")
    figure, (number, named, unnamed) = panels(3, size=(9, 3.3))
    houses_on(number, add_intercept(houses["size"] / 1000), houses.y)
    classes_on(named, birds, penguins.y)
    unnamed.plot(*birds.T, "o", color=GREY, markersize=3, markeredgewidth=0)
    named.legend(loc="lower right", handletextpad=0, borderaxespad=0)
    number.set_title("Regression: how much?")
    for axes, title in [
        (named, "Classification: which kind?"),
        (unnamed, "Clustering: what groups?"),
    ]:
        axes.set(title=title, xlabel="flipper (mm)", ylabel="bill (mm)", ylim=(28, 61))
    return figure


def explore_experience(
    study: Callable[[int], tuple[Vector, Vector]],
    truth: Vector,
    score: Callable[..., float],
    baseline: float,
    words: Sequence[str],
    most: int,
    using: Sequence[Callable],
) -> Explorer:
    """A spam filter's accuracy, and the evidence of ten words, as it learns from more emails.

    `study(m)` trains on m emails, up to `most`. It returns the evidence of each of `words`, and its
    predictions for the unseen emails, whose labels are `truth`.
    """
    amounts = [*(m for m in AMOUNTS if m < most), most]

    @functools.cache
    def after(m: int) -> tuple[Vector, float]:
        evidence, predictions = study(m)
        return evidence[[words.index(word) for word in SHOWN]], score(truth, predictions)

    def scene(figure: Picture) -> Update:
        curve, by_word = figure.subplots(1, 2, width_ratios=[1.3, 1])
        curve.axhline(baseline, color=BASELINE, linestyle="--", label="the baseline")
        curve.set(xscale="log", xlim=(1.6, 1.3 * most), ylim=(0.5, 1), title="Performance")
        curve.set(xlabel="emails studied (log scale)", ylabel="accuracy on unseen emails")
        curve.xaxis.set(major_formatter="{x:,.0f}", minor_locator=NullLocator())
        curve.set_xticks([2, 10, 100, 1000])
        curve.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        curve.legend(loc="lower right")
        (line,) = curve.plot([], [], "o-", color=MODEL, markersize=4, animated=True)
        bars = by_word.barh(SHOWN, 0, animated=True)
        by_word.axvline(0, color=GREY, linewidth=1)
        by_word.set(xlim=(-1.05, 1.05), xlabel="← ham          evidence          spam →")
        by_word.set(title="What it believes about ten of the words", ylim=(len(SHOWN) - 0.4, -0.6))

        def update(emails: int) -> str:
            so_far = [m for m in amounts if m <= emails]
            line.set_data(so_far, [after(m)[1] for m in so_far])
            evidence, accuracy = after(emails)
            for bar, value in zip(bars, evidence):
                bar.set(width=value, facecolor=SPAM if value > 0 else HAM)
            return (
                f"After {emails:,} emails the filter is right on {accuracy:.1%} of the unseen ones."
            )

        return update

    control = slider("emails studied", amounts, start=4, show="{:,}".format)
    return Explorer(scene, using=[*using, score], emails=control)
