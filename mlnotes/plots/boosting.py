"""Lesson 19: bike rentals over time, and a forecast that grows round by round."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlnotes.arrays import Matrix, Vector
from mlnotes.datasets.dataset import Dataset
from mlnotes.plots.controls import player, slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import (
    BASELINE,
    DATA,
    ERROR,
    GREY,
    HELD_OUT,
    INK,
    MODEL,
    Picture,
    panels,
)
from mlnotes.validation import rmse

MONDAY = 255  # the week that is drawn starts on this day of the year, 12 September


def dates(days: Vector) -> Vector:
    """The dates of these days of 2011, where day 1 is 1 January."""
    return np.datetime64("2010-12-31") + days.astype("timedelta64[D]")


def daily(bikes: Dataset, hourly: Vector, rows: Vector) -> tuple[Vector, Vector]:
    """The dates that the rows cover, and each date's total. `hourly` has a value for each row."""
    days, which = np.unique(bikes["day"][rows], return_inverse=True)
    return dates(days), np.bincount(which, hourly)


def week_on(axes: Axes, bikes: Dataset) -> tuple[Vector, Vector]:
    """Draw one September week's rentals. Return its rows, and their times in days from Monday."""
    rows = (bikes["day"] >= MONDAY) & (bikes["day"] < MONDAY + 7)
    times = (bikes["day"] - MONDAY + bikes["hour"] / 24)[rows]
    axes.fill_between(times, bikes.y[rows], color=HELD_OUT, alpha=0.45, lw=0, label="rented")
    axes.set_xticks(np.arange(7) + 0.5, ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])
    axes.set(xlim=(0, 7), ylim=(-40, 740), ylabel="bikes an hour")
    axes.set_title("A week in September")
    return rows, times


def year(bikes: Dataset, past: Vector, validation: Vector, test: Vector) -> Picture:
    """Daily totals, coloured by what they are used for, above one week by the hour."""
    figure, (top, bottom) = panels(1, 2, size=(9, 4.8))
    for rows, name, color, marker in [
        (past, "training", DATA, "o"),
        (validation, "validation", HELD_OUT, "s"),
        (test, "test", INK, "^"),
    ]:
        top.plot(*daily(bikes, bikes.y[rows], rows), marker, ms=3, color=color, label=name)
    top.set(title="Ten months, day by day", ylabel="bikes a day", ylim=(0, None))
    top.legend(loc="upper left")
    week_on(bottom, bikes)
    return figure


def corrections(y: Vector, stages: Sequence[Vector], rounds: Sequence[int]) -> Picture:
    """A column for each of these rounds: the residuals and their stump, above the new forecast."""
    figure, grid = panels(len(rounds), 2, size=(9, 4.6), sharex=True, sharey="row")
    hours = np.arange(len(y))
    for (top, bottom), k in zip(grid.T, rounds):
        top.bar(hours, y - stages[k - 1], color=ERROR, width=0.7)
        top.step(hours, stages[k] - stages[k - 1], where="mid", color=INK, linewidth=1.5)
        top.set_title(f"Round {k}")
        bottom.plot(hours, y, "o", color=DATA, markersize=3.5)
        bottom.step(hours, stages[k], where="mid", color=MODEL)
        bottom.set(xlabel="hour", xticks=[0, 6, 12, 18])
    grid[0, 0].set_ylabel("residuals and their stump")
    grid[1, 0].set_ylabel("bikes, and the sum so far")
    return figure


def explore_rounds(
    bikes: Dataset,
    past: Vector,
    validation: Vector,
    models: Mapping[float, Sequence[Callable[[Matrix], Vector]]],
    staged: Callable[..., Matrix],
    baseline: float,
) -> Explorer:
    """The forecast and its errors after each round. `models` has the trees for each rate."""
    used = past | validation
    X, y, seen = bikes.X[used], bikes.y[used], past[used]
    forecasts, errors = {}, {}
    for rate, trees in models.items():
        stages = staged(y[seen].mean(), np.array([tree(X) for tree in trees]), rate)
        errors[rate] = [[rmse(y[rows], row[rows]) for row in stages] for rows in (seen, ~seen)]
        forecasts[rate] = stages[:, ~seen]
    last = len(stages)

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[1.7, 1])
        week, times = week_on(left, bikes)
        moving: dict[str, Any] = {"linewidth": 1.5, "animated": True}
        (line,) = left.plot([], [], color=MODEL, label="forecast", **moving)
        # Each error curve ends in a dot, at the current round.
        moving |= {"marker": "o", "markersize": 4, "markevery": slice(-1, None)}
        (training,) = right.plot([], [], color=DATA, label="training", **moving)
        (held_out,) = right.plot([], [], color=HELD_OUT, label="validation", **moving)
        right.axhline(baseline, color=BASELINE, linestyle=":", label="timetable, validation")
        right.set(title="The error", xlabel="round", ylabel="RMSE (bikes an hour)")
        right.set(xlim=(0, last), ylim=(0, 160))
        figure.legend(loc="outside lower center", ncols=5)

        def update(rate: float, rounds: int) -> str:
            line.set_data(times, forecasts[rate][rounds - 1, week[validation]])
            for curve, values in zip((training, held_out), errors[rate]):
                curve.set_data(np.arange(rounds) + 1, values[:rounds])
            on_past, on_new = (values[rounds - 1] for values in errors[rate])
            return f"After round {rounds}: training RMSE {on_past:.1f}, validation {on_new:.1f}."

        return update

    return Explorer(
        scene,
        size=(9, 3.8),
        using=[staged],
        rate=slider("rate α", models, start=0.3),
        rounds=player("rounds", 1, last, start=12),
    )


def holidays(bikes: Dataset, rows: Vector, forecast: Vector) -> Picture:
    """Daily totals at the end of the year, beside those of an hourly forecast."""
    figure, axes = panels(size=(9, 3.3))
    days, rented = daily(bikes, bikes.y[rows], rows)
    axes.bar(days, rented, color=HELD_OUT, alpha=0.55, label="rented")
    axes.plot(*daily(bikes, forecast, rows), "o-", color=MODEL, ms=3, lw=1.3, label="forecast")
    for name, day in [("Thanksgiving", 328), ("Christmas", 359)]:
        date = dates(np.array(day))
        foot = (date, rented[days == date][0])
        line = {"arrowstyle": "-", "color": GREY}
        axes.annotate(name, foot, (date, 5400), ha="center", arrowprops=line)
    ticks = dates(np.array([305, 319, 335, 349, 365]))
    axes.set_xticks(ticks, ["1 Nov", "15 Nov", "1 Dec", "15 Dec", "31 Dec"])
    axes.set(title="The rest of the year", ylabel="bikes a day", ylim=(0, 6000))
    figure.legend(loc="outside right center")
    return figure
