"""Lesson 15: which words each class uses, and what each adds to an email's log-odds."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from mlnotes.arrays import Matrix, Vector
from mlnotes.losses import sigmoid
from mlnotes.plots.controls import switch
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BASELINE, CLASSES, INK, MARKERS, MODEL, Picture, panels

HAM, SPAM = CLASSES[:2]


def mosaic(priors: Vector, likelihoods: Vector, word: str) -> Picture:
    """All the mail as a square, cut by class and then by whether the word is there."""
    figure, axes = panels(size=(6.4, 3.4))
    lefts = np.cumsum(priors) - priors
    for left, width, height, color in zip(lefts, priors, likelihoods, [HAM, SPAM]):
        axes.bar(left, 1, width, align="edge", color=color, alpha=0.15, ec="white")
        axes.bar(left, height, width, align="edge", color=color, alpha=0.6, ec="white")
        product = f"{width:.2f} × {height:.2f} = {width * height:.2f}"
        axes.text(left + width / 2, height / 2, product, ha="center", va="center")
    axes.set_xticks(lefts + priors / 2, [f"ham: {priors[0]:.0%}", f"spam: {priors[1]:.0%}"])
    axes.set(xlim=(0, 1), ylim=(0, 1), ylabel=f'share of the class with "{word}"')
    axes.set_title(f'All the mail. The darker parts contain "{word}"')
    return figure


def habits(likelihoods: Matrix, words: Sequence[str], shown: Sequence[str]) -> Picture:
    """The likelihood of each chosen word in ham and in spam."""
    figure, axes = panels(size=(8, 3))
    pairs, places = likelihoods[:, [words.index(word) for word in shown]], np.arange(len(shown))
    axes.vlines(places, *pairs, color=BASELINE, linewidth=1)
    for k, name in enumerate(["ham", "spam"]):
        axes.plot(places, pairs[k], MARKERS[k], color=CLASSES[k], label=name, clip_on=False)
    axes.set_xticks(places, shown)
    axes.set(ylim=(0, 1), ylabel="P(word | class)", title="Some of the likelihoods")
    axes.legend()
    return figure


def explore_email(
    priors: Vector,
    likelihoods: Matrix,
    words: Sequence[str],
    pushes: Callable[[Vector, Matrix], Vector],
    start: Mapping[str, bool],
) -> Explorer:
    """An email with a switch for each word of `start`: every push, and what they add up to."""
    columns = [words.index(word) for word in start]
    names = ["the prior", *start, f"{len(words) - len(start)} others, absent"]

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[1.2, 1])
        bars = left.barh(names, np.zeros(len(names)), animated=True)
        left.axvline(0, color=INK, linewidth=0.8)
        left.set(xlim=(-5, 5), ylim=(len(names) - 0.4, -0.6), xlabel="← ham      push      spam →")
        left.set_title("Each push (pale if the word is absent)")
        across = np.linspace(-20, 16, 200)
        right.plot(across, sigmoid(across), color=INK, linewidth=1.2)
        right.set(xlabel="total: the log-odds", ylabel="probability of spam", title="The verdict")
        (dot,) = right.plot([], [], "o", color=MODEL, markersize=10, animated=True)

        def update(**switches: bool) -> str:
            email = np.zeros(len(words))
            email[columns] = present = list(switches.values())
            each = pushes(email, likelihoods)
            parts = [np.log(priors[1] / priors[0]), *each[columns], np.delete(each, columns).sum()]
            for bar, part, strong in zip(bars, parts, [True, *present, False]):
                bar.set(width=part, facecolor=SPAM if part > 0 else HAM, alpha=1 if strong else 0.4)
            total = np.sum(parts)
            p = sigmoid(total)
            dot.set_data([total], [p])
            chance = "over 99.9%" if p > 0.999 else "under 0.1%" if p < 0.001 else f"{p:.1%}"
            return f"The pushes add up to {total:+.1f}, so the probability of spam is {chance}."

        return update

    controls = {f"word{k}": switch(word, on) for k, (word, on) in enumerate(start.items())}
    return Explorer(scene, (9, 3.4), [pushes], **controls)
