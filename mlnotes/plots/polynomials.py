"""Lesson 06: curves through the cars' fuel economy."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlnotes.arrays import Matrix, Vector
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BASELINE, CLASSES, DATA, ERROR, INK, MARKERS, MODEL, Picture, panels
from mlnotes.validation import rmse

Curve = Callable[[Vector], Vector]
HORSEPOWERS = np.linspace(30, 320, 291)
DOTS: dict[str, Any] = {"linestyle": "", "alpha": 0.45, "markersize": 3.5, "markeredgewidth": 0}


def cars_on(axes: Axes, x: Vector, y: Vector) -> None:
    """A dot for each car. The ranges of horsepower beyond the data are shaded."""
    for unseen in [(HORSEPOWERS[0], x.min()), (x.max(), HORSEPOWERS[-1])]:
        axes.axvspan(*unseen, color=BASELINE, alpha=0.22, linewidth=0)
    axes.text(x.max() + 4, 52, "no cars here", color=INK, fontsize=9, va="top")
    axes.axhline(0, color=BASELINE, linewidth=0.8)
    axes.plot(x, y, marker="o", color=DATA, **DOTS)
    axes.set(
        xlabel="horsepower", ylabel="miles per gallon", xlim=HORSEPOWERS[[0, -1]], ylim=(-12, 54)
    )


def fit_and_residuals(x: Vector, y: Vector, curve: Curve, name: str) -> Picture:
    """A fitted curve among the cars, and its residuals."""
    figure, (left, right) = panels(2, size=(9, 3.4))
    cars_on(left, x, y)
    left.plot(HORSEPOWERS, curve(HORSEPOWERS), color=MODEL)
    left.set_title(name)
    right.axhline(0, color=MODEL)
    right.plot(x, y - curve(x), marker="o", color=ERROR, **DOTS | {"alpha": 0.7})
    right.set(title="Its residuals", xlabel="horsepower", ylabel="actual − predicted (mpg)")
    right.set_ylim(-18, 18)
    return figure


def curves(x: Vector, y: Vector, named: Mapping[str, Curve]) -> Picture:
    """Several fitted curves, carried on beyond the data."""
    figure, axes = panels(size=(7.6, 3.6))
    cars_on(axes, x, y)
    for (name, curve), color, style in zip(named.items(), [BASELINE, INK, MODEL], [":", "--", "-"]):
        axes.plot(HORSEPOWERS, curve(HORSEPOWERS), style, color=color, label=name)
    axes.set_title("Three models that part where the data ends")
    figure.legend(loc="outside right center")
    return figure


def by_year(cars: Matrix, y: Vector, models: Mapping[str, Callable[[Matrix], Vector]]) -> Picture:
    """Each model's mpg against horsepower in 1972 and 1980. `cars` holds horsepower and year."""
    figure, row = panels(len(models), size=(9, 3.3), sharey=True)
    eras = {1972: cars[:, 1] <= 1974, 1980: cars[:, 1] >= 1978}
    for axes, (name, model) in zip(row, models.items()):
        for (year, rows), color, marker in zip(eras.items(), CLASSES, MARKERS):
            x = cars[rows, 0]
            label = f"cars of {year - 2}–{year + 2}"
            axes.plot(x, y[rows], marker=marker, color=color, label=label, **DOTS)
            across = np.linspace(x.min(), x.max(), 40)
            line = model(np.column_stack([across, np.full(40, year)]))
            axes.plot(across, line, color=color, label=f"model, {year}")
        axes.set(title=name, xlabel="horsepower", ylim=(0, 50))
    row[0].set_ylabel("miles per gallon")
    row[-1].legend(markerscale=1.6)
    return figure


def explore_degree(
    x: Vector, y: Vector, fit: Callable[..., Any], predict: Callable[..., Vector], highest: int = 10
) -> Explorer:
    """The polynomial of each degree, and its error on the cars that it was fitted to."""
    degrees = range(1, highest + 1)
    fits = {degree: fit(x, y, degree) for degree in degrees}
    errors = {degree: rmse(y, predict(x, *fits[degree])) for degree in degrees}

    @functools.cache
    def heights(degree: int) -> Vector:
        return predict(HORSEPOWERS, *fits[degree])

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[1.8, 1])
        cars_on(left, x, y)
        left.set_title("The curve")
        right.plot(degrees, list(errors.values()), "o-", color=DATA, markersize=4)
        right.set(title="Error on these cars", xlabel="degree", ylabel="RMSE (mpg)", xticks=degrees)
        (line,) = left.plot([], [], color=MODEL, animated=True)
        (dot,) = right.plot([], [], "o", color=MODEL, markersize=9, animated=True)

        def update(degree: int) -> str:
            line.set_data(HORSEPOWERS, heights(degree))
            dot.set_data([degree], [errors[degree]])
            near, far = np.interp([100, 300], HORSEPOWERS, heights(degree))
            return (
                f"Degree {degree}: RMSE {errors[degree]:.2f}. "
                f"It predicts {near:.1f} mpg at 100 horsepower, and {far:,.0f} mpg at 300."
            )

        return update

    return Explorer(scene, using=[fit, predict], degree=slider("degree", degrees, start=2))
