"""Lesson 09: curves that fit too little and too much, folds, learning curves and a leak."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from mlnotes.arrays import Vector
from mlnotes.plots.animation import animate
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import DATA, HELD_OUT, MODEL, Picture, panels
from mlnotes.validation import Learner

HORSEPOWERS = np.linspace(40, 235, 300)
CEILING = 10  # the largest error that the axes show, in mpg
TRAINING: dict[str, Any] = {"color": DATA, "marker": "o", "markersize": 4}
TESTING: dict[str, Any] = {"color": HELD_OUT, "marker": "s", "markersize": 4}


def car_axes(axes: Axes) -> None:
    axes.set(
        xlabel="horsepower", ylabel="miles per gallon", xlim=HORSEPOWERS[[0, -1]], ylim=(0, 50)
    )


def error_axes(axes: Axes, across: str) -> None:
    axes.set(xlabel=across, ylabel="RMSE (miles per gallon)", ylim=(0, CEILING))


def fits(
    learners: Mapping[str, Learner], x: Vector, y: Vector, held_out: Sequence[Vector] = ()
) -> Picture:
    """Each named learner's curve through the training cars, and any cars that it has not seen."""
    figure, row = panels(len(learners), size=(9, 3.3), sharey=True)
    for axes, (name, learner) in zip(row, learners.items()):
        axes.plot(x, y, linestyle="", label="training", zorder=3, **TRAINING)
        if held_out:
            axes.plot(*held_out, linestyle="", alpha=0.5, label="test", **TESTING)
        axes.plot(HORSEPOWERS, learner(x, y, HORSEPOWERS), color=MODEL, zorder=4)
        car_axes(axes)
        axes.set_title(name)
        axes.label_outer()
    row[0].legend()
    return figure


def errors_by_degree(training: Sequence[float], test: Sequence[float]) -> Picture:
    """The two errors for the degrees 0, 1, 2, …"""
    figure, axes = panels(size=(6.4, 3.5))
    axes.plot(training, label="training error", **TRAINING)
    axes.plot(test, label="test error", **TESTING)
    error_axes(axes, "degree")
    axes.text(0.3, 9.3, "← underfitting")
    axes.text(len(test) - 3.2, 9.3, "overfitting →", ha="right")
    axes.set(title="Only one of the errors keeps falling", xticks=range(len(test)))
    axes.legend(loc="lower left")
    return figure


def fold_chart(folds: Sequence[Vector]) -> Picture:
    """Which rows are held out in each round."""
    m = sum(map(len, folds))
    figure, axes = panels(size=(8, 2.2))
    held = [np.isin(np.arange(m), fold) for fold in folds]
    edges = np.arange(m + 1) - 0.5, np.arange(len(folds) + 1) + 0.5
    axes.pcolormesh(*edges, held, cmap=ListedColormap([DATA, HELD_OUT]), ec="white")
    axes.set(xlabel="row number", ylabel="round", yticks=np.arange(len(folds)) + 1)
    axes.set_title("Every car is held out exactly once")
    axes.invert_yaxis()
    keys = [Patch(color=DATA, label="trains"), Patch(color=HELD_OUT, label="held out")]
    figure.legend(handles=keys, loc="outside right center")
    return figure


def learning_curves(sizes: Sequence[int], curves: Mapping[str, Sequence[Vector]]) -> Picture:
    """Named pairs of training and test errors, against the number of training examples."""
    figure, row = panels(len(curves), size=(9, 3.3), sharey=True)
    for axes, (name, (training, test)) in zip(row, curves.items()):
        axes.plot(sizes, training, label="training error", **TRAINING)
        axes.plot(sizes, test, label="test error", **TESTING)
        error_axes(axes, "training cars")
        axes.set_title(name)
        axes.label_outer()
    row[0].legend(loc="lower right")
    return figure


def explore_fit(
    polynomial: Callable[[int], Learner], learning_curve: Callable[..., Any], *data: Vector
) -> Explorer:
    """A polynomial fitted to the first few cars, and its errors. `data` is x, y, x_test, y_test."""
    x, y, x_test, y_test = data
    degrees, sizes = range(11), [15, 20, 30, 50, 80, 120, 200, len(y)]

    @functools.cache
    def errors(size: int) -> Vector:
        """A row of training errors and a row of test errors, with a column for each degree."""
        return np.hstack([learning_curve(polynomial(d), *data, [size]) for d in degrees])

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2)
        left.plot(x_test, y_test, linestyle="", alpha=0.35, **TESTING)
        car_axes(left)
        error_axes(right, "degree")
        left.set_title("The curve")
        right.set(title="The errors at this number of cars", xlim=(-0.4, 10.4), xticks=degrees)
        (cars,) = left.plot([], [], linestyle="", animated=True, **TRAINING)
        (curve,) = left.plot([], [], color=MODEL, zorder=4, animated=True)
        (training,) = right.plot([], [], label="training", **TRAINING)
        (test,) = right.plot([], [], label="test", **TESTING)
        right.legend(loc="lower left", ncols=2)
        animate(training, test)
        marker = right.axvline(0, color=MODEL, linewidth=1, animated=True)

        def update(degree: int, count: int) -> str:
            cars.set_data(x[:count], y[:count])
            curve.set_data(
                HORSEPOWERS, polynomial(degree)(x[:count], y[:count], HORSEPOWERS).clip(-500, 500)
            )
            seen, unseen = errors(count)
            training.set_data(degrees, seen)
            test.set_data(degrees, unseen.clip(max=500))
            marker.set_xdata([degree, degree])
            return (
                f"Degree {degree} on {count} cars: training error {seen[degree]:.1f}, "
                f"test error {unseen[degree]:,.1f}."
            )

        return update

    return Explorer(
        scene,
        using=[learning_curve],
        degree=slider("degree", degrees, start=9),
        count=slider("training cars", sizes, start=30),
    )


def leak(clock: Vector, rentals: Vector, cases: Mapping[str, tuple[Vector, Vector]]) -> Picture:
    """For each named split of the same hours: which were held out, and what was predicted."""
    figure, column = panels(1, len(cases), size=(9, 4.6), sharex=True)
    days = clock / 24
    for axes, (name, (hidden, predictions)) in zip(column, cases.items()):
        axes.plot(days[~hidden], rentals[~hidden], linestyle="", label="training", **TRAINING)
        axes.plot(days[hidden], rentals[hidden], linestyle="", label="hidden", **TESTING)
        axes.plot(days, predictions, color=MODEL, linewidth=1.2, label="predicted")
        axes.set(title=name, ylabel="rentals in the hour", xlabel="day of the year")
        axes.set_xticks(np.unique(days.round()))
        axes.label_outer()
    figure.legend(*column[0].get_legend_handles_labels(), loc="outside right center")
    return figure
