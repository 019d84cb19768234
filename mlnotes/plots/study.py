"""The pictures of a whole study, for any table: a first look, the contest and the final test."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from mlnotes.arrays import Matrix, Vector
from mlnotes.features import one_hot
from mlnotes.plots.common import Confusion
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BASELINE, BEST, DATA, HELD_OUT, INK, MODEL, Picture, panels
from mlnotes.scaling import standardize
from mlnotes.study import fill_gaps
from mlnotes.validation import standard_error


def rounded(value: float) -> str:
    """Three significant figures and no exponent, whatever the target's units."""
    decimals = 2 - int(np.floor(np.log10(abs(value)))) if value else 0
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def _literal(name: object) -> str:
    """A name from the user's table, which matplotlib must not take for a formula."""
    return str(name).replace("$", r"\$")


def first_look(X: Matrix, y: Vector, names: Sequence[str], target: str, classify: bool) -> Picture:
    """The target against the three features that are most correlated with it."""
    labels = np.unique(y)
    targets = one_hot(y, labels) if classify else y[:, None]
    strength = abs(standardize(fill_gaps(X, X))[0].T @ standardize(targets)[0]).max(axis=1)
    shown = np.argsort(-strength, kind="stable")[:3]
    figure, axes = panels(len(shown), size=(9.0, 3.2), sharey=True, squeeze=False)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(y))
    heights = np.searchsorted(labels, y) + jitter if classify else y
    for panel, j in zip(axes[0], shown):
        panel.plot(X[:, j], heights, "o", color=DATA, markersize=3.5, alpha=0.55, mew=0)
        panel.set_xlabel(_literal(names[j]))
    if classify:
        axes[0, 0].set_yticks(range(len(labels)), map(_literal, labels))
    axes[0, 0].set_ylabel(_literal(target))
    figure.suptitle("The training rows, by the features most correlated with the target", size=11)
    return figure


def explore_models(
    names: Sequence[str],
    tables: Mapping[int, Matrix],
    choose: Callable[[Matrix, float], int],
    measure: str,
) -> Explorer:
    """Each model's errors on the folds, by the number of training rows, and the one chosen."""
    levels = np.arange(len(names))
    right = 1.08 * min(max(t.max() for t in tables.values()), 2 * tables[max(tables)].max()) or 1

    def scene(figure: Picture) -> Update:
        axes = figure.subplots()
        axes.set(xlim=(0, right), ylim=(len(names) - 0.5, -0.5), xlabel=f"{measure}, held out")
        axes.set_yticks(levels, map(_literal, names))
        axes.set_title("The same folds for every model, the simplest at the top")
        axes.grid(axis="y")
        band = Rectangle((0, -1), 0, len(names) + 1, fc=BEST, ec=BEST, alpha=0.2, animated=True)
        axes.add_patch(band).set_label("as good as the best")
        (dots,) = axes.plot([], [], "o", color=HELD_OUT, ms=6, label="one fold", animated=True)
        (bars,) = axes.plot([], [], "|", color=INK, ms=17, mew=2, label="mean", animated=True)
        (ring,) = axes.plot([], [], "o", color=MODEL, ms=22, mew=2, mfc="none", animated=True)
        axes.plot([], [], "o", color=MODEL, ms=11, mew=2, mfc="none", label="chosen")
        figure.legend(loc="outside right center", labelspacing=1.2)

        def update(rows: int, allowance: float) -> str:
            errors = tables[rows]
            means, chosen = errors.mean(axis=1), choose(errors, float(allowance))
            best = int(means.argmin())
            band.set_bounds(
                means[best], -1, allowance * standard_error(errors[best]), 2 * len(names)
            )
            dots.set_data(errors.ravel(), levels.repeat(errors.shape[1]))
            bars.set_data(means, levels)
            ring.set_data([means[chosen]], [chosen])
            beyond = " Some errors lie beyond the right edge." if errors.max() > right else ""
            return (
                f"From {rows} rows, the lowest mean is {rounded(means[best])}: {names[best]}. "
                f"Chosen: {names[chosen]}, at {rounded(means[chosen])}.{beyond}"
            )

        return update

    return Explorer(
        scene,
        using=[choose],
        rows=slider("training rows", sorted(tables), max(tables)),
        allowance=slider("allowance", [0, 0.5, 1, 1.5, 2, 3, 4, 5], 1),
    )


def _against_truth(axes: Axes, y: Vector, predictions: Vector, target: str) -> None:
    span = [min(y.min(), predictions.min()), max(y.max(), predictions.max())]
    axes.plot(span, span, color=BEST, linewidth=1.5, label="a perfect prediction")
    axes.plot(y, predictions, "o", color=HELD_OUT, markersize=5, mec="white", mew=0.4)
    axes.set(xlabel=f"true {_literal(target)}", ylabel=f"predicted {_literal(target)}")
    axes.legend(loc="upper left")


def final_test(
    y: Vector,
    predictions: Vector,
    target: str,
    classify: bool,
    scores: Mapping[str, tuple[float, float, float]],
    measure: str,
) -> Picture:
    """The test predictions, beside the (error, low, high) of the baseline and then the model."""
    figure, (left, right) = panels(2)
    if classify:
        labels = np.union1d(y, predictions)
        counts = one_hot(y, labels).T @ one_hot(predictions, labels)
        Confusion(left, [_literal(label) for label in labels]).show(counts)
    else:
        _against_truth(left, y, predictions, target)
    left.set_title("The test rows")
    for place, ((error, low, high), color) in enumerate(zip(scores.values(), (BASELINE, HELD_OUT))):
        right.bar(place, error, 0.5, color=color)
        right.plot([place, place], [low, high], "_-", color=INK, markersize=14, mew=2)
    right.set_xticks(range(len(scores)), map(_literal, scores))
    right.set(title="Test error, with its 95% interval", ylabel=measure, xlim=(-0.6, 1.6))
    return figure


def old_and_new(year: Vector, y: Vector, new: Vector, predictions: Vector) -> Picture:
    """Fuel economy by year, and what a model of the old cars expects of the `new` ones."""
    figure, axes = panels(size=(7.5, 3.6))
    spread = year + np.random.default_rng(0).uniform(-0.25, 0.25, len(y))
    for rows, color, label in ((~new, DATA, "learnt from"), (new, HELD_OUT, "held out")):
        axes.plot(spread[rows], y[rows], "o", color=color, ms=3.5, alpha=0.6, mew=0, label=label)
    years, later = np.unique(year), np.unique(year[new])
    axes.plot(years, [y[year == each].mean() for each in years], color=BEST, label="true mean")
    expected = [predictions[year[new] == each].mean() for each in later]
    axes.plot(later, expected, "s-", color=MODEL, label="predicted mean")
    axes.set(title="The model expects too little of newer cars", xlabel="model year", ylabel="mpg")
    axes.legend(loc="upper left", ncols=2)
    return figure
