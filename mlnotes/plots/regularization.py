"""Lesson 10: weights, how a penalty shrinks them, and the choice of λ."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter

from mlnotes.arrays import Matrix, Vector
from mlnotes.cost import predict
from mlnotes.plots.animation import animate
from mlnotes.plots.controls import choice, slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BEST, DATA, GREY, HELD_OUT, INK, MODEL, Picture, panels
from mlnotes.validation import rmse

WEIGHT = "weight (1,000 dollars per standard deviation)"


def lambda_axes(axes: Axes, lams: Sequence[float]) -> None:
    axes.set(xscale="log", xlabel="λ (log scale)", xlim=(min(lams), max(lams)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.minorticks_off()


def weights(names: Sequence[str], thetas: Mapping[str, Vector], settled: Vector) -> Picture:
    """Each named θ's weights as bars, beside those of `settled`, the fit to all the houses."""
    figure, row = panels(len(thetas), size=(3.4 + 2.8 * len(thetas), 3.6), sharey=True, sharex=True)
    for axes, (title, theta) in zip(np.atleast_1d(row), thetas.items()):
        axes.barh(names, theta[1:], color=MODEL, height=0.6)
        axes.plot(settled[1:], names, "D", color=BEST, mec="white", label="from all the houses")
        axes.axvline(0, color=GREY, linewidth=1)
        axes.set(title=title, ylim=(len(names) - 0.5, -0.5))
    figure.supxlabel(WEIGHT, size=10)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right")
    return figure


def penalties() -> Picture:
    """What one weight costs under each penalty, and how hard it is pulled towards zero."""
    figure, (left, right) = panels(2, size=(8, 3))
    w = np.linspace(-2, 2, 400)
    shapes = [("L2", "-", INK, w**2, 2 * abs(w)), ("L1", "--", MODEL, abs(w), np.ones_like(w))]
    for name, style, color, penalty, steepness in shapes:
        left.plot(w, penalty, style, color=color, label=name)
        right.plot(w, steepness, style, color=color)
    left.set(title="The penalty on one weight", xlabel="weight", ylabel="penalty")
    right.set(title="Its pull towards zero", xlabel="weight", ylabel="size of the slope")
    left.legend(loc="upper center")
    return figure


def errors_by_lambda(lams: Sequence[float], training: Vector, validated: Vector) -> Picture:
    """The training and the cross-validated error, with the lowest of the latter marked."""
    figure, axes = panels(size=(6.4, 3.5))
    axes.plot(lams, training, "o-", color=DATA, markersize=4, label="training")
    axes.plot(lams, validated, "s-", color=HELD_OUT, markersize=4, label="cross-validated")
    best = int(np.argmin(validated))
    axes.plot(lams[best], validated[best], "*", color=BEST, markersize=16, mec="white")
    lambda_axes(axes, lams)
    axes.set(title="Overfitting on the left, underfitting on the right", ylim=(0, None))
    axes.set_ylabel("RMSE (1,000 dollars)")
    axes.legend(loc="upper left")
    return figure


def paths_on(axes: Axes, names: Sequence[str], lams: Sequence[float], thetas: Matrix) -> None:
    """Each weight against λ, named at its left end. The names are spread so that none overlap."""
    lines, height = axes.plot(lams, thetas[:, 1:], linewidth=1.4), -np.inf
    lines[-1].set_color(GREY)  # there are nine features and eight colours
    for j in np.argsort(thetas[0, 1:]):
        height = max(thetas[0, j + 1], height + 5.5)
        leader = {
            "arrowstyle": "-",
            "color": lines[j].get_color(),
            "relpos": (1, 0.5),
            "shrinkB": 0,
        }
        start, place = (min(lams), thetas[0, j + 1]), (0.5 * min(lams), height)
        axes.annotate(names[j], start, place, ha="right", va="center", size=8, arrowprops=leader)
    lambda_axes(axes, lams)
    axes.yaxis.tick_right()
    axes.spines[["left", "right"]].set_visible(False)


def explore_penalty(
    names: Sequence[str],
    lams: Sequence[float],
    paths: Mapping[str, Matrix],
    training: tuple[Matrix, Vector],
    test: tuple[Matrix, Vector],
    using: Sequence[Callable[..., Any]],
) -> Explorer:
    """Each penalty's weights against λ, and the predictions at the chosen penalty and λ.

    `paths` maps a penalty's name to its θ for every λ. `training` and `test` are each an (X, y).
    """

    def scene(figure: Picture) -> Update:
        grid = figure.add_gridspec(len(paths), 2, width_ratios=[1.25, 1])
        marks = {}
        for row, (name, thetas) in enumerate(paths.items()):
            axes = figure.add_subplot(grid[row, 0])
            paths_on(axes, names, lams, thetas)
            axes.set(title=f"The weights under {name}, in 1,000 dollars", ylim=(-26, 52))
            axes.set_xlabel("" if row == 0 else axes.get_xlabel())
            marks[name] = axes.axvline(lams[0], color=INK, linewidth=1.5, animated=True)
        fit = figure.add_subplot(grid[:, 1])
        fit.axline((0, 0), slope=1, color=BEST, linestyle=":", label="perfect")
        fit.set(title="The predictions", xlim=(0, 500), ylim=(0, 500))
        fit.set(xlabel="actual price (1,000 dollars)", ylabel="predicted price (1,000 dollars)")
        (unseen,) = fit.plot([], [], "s", color=HELD_OUT, ms=3, alpha=0.4, mew=0, label="test")
        (seen,) = fit.plot([], [], "o", color=DATA, markersize=5, label="training")
        fit.legend(loc="upper left")
        animate(unseen, seen)

        def update(method: str, lam: float) -> str:
            theta = paths[method][list(lams).index(lam)]
            for name, mark in marks.items():
                mark.set(xdata=[lam, lam], visible=name == method)
            (X, y), (X_test, y_test) = training, test
            fitted, predicted = predict(X, theta), predict(X_test, theta)
            seen.set_data(y, fitted)
            unseen.set_data(y_test[:600], predicted[:600])  # more dots would hide each other
            errors = rmse(y, fitted), rmse(y_test, predicted)
            return (
                f"λ = {lam:g}: training error {errors[0]:.1f}, test error {errors[1]:.1f}. "
                f"Weights that are not zero: {np.count_nonzero(theta[1:])} of {len(names)}."
            )

        return update

    return Explorer(
        scene,
        size=(9, 5),
        using=using,
        method=choice("penalty", paths),
        lam=slider("λ", lams, start=3),
    )
