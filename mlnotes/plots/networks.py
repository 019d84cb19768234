"""Lesson 20: a network drawn forwards and backwards, and its boundary as it trains."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes

from mlnotes.arrays import Array, Matrix, Vector
from mlnotes.losses import softmax
from mlnotes.models.mlp import (
    cross_entropy_backward,
    dense,
    dense_backward,
    relu,
    relu_backward,
)
from mlnotes.plots.common import Regions, classes_on
from mlnotes.plots.controls import player, slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.logistic import readings as readings
from mlnotes.plots.style import BASELINE, DATA, GREY, INK, MODEL, Picture, panels, with_minus

Net: TypeAlias = Sequence[Array]  # W1, b1, W2, b2
Point: TypeAlias = tuple[float, float]

# The diagram has a column of circles for each of X, Z, A and the scores.
COLUMNS = [0, 3, 4.6, 7.6]  # each column's x
HEIGHTS = [[0.7, -0.7], [1.2, 0, -1.2], [1.2, 0, -1.2], [0.7, -0.7]]  # the y of each of its circles


def hours_on(axes: Axes, hours: Matrix, busy: Vector, animated: bool = False) -> Regions:
    """Draw the hours, jittered so that none hides another. Return the background, to be tinted."""
    spread = np.random.default_rng(0).uniform(-0.3, 0.3, hours.shape)
    classes_on(axes, hours + spread, busy, ["quiet", "busy"], markersize=3.5, animated=animated)
    axes.set(xlabel="hour of the day", ylabel="temperature (°C)", xlim=(-0.6, 23.6))
    axes.set_xticks(range(0, 24, 4))
    return Regions(axes, steps=90, animated=animated)


def rush_hours(hours: Matrix, busy: Vector, probabilities: Callable[[Matrix], Matrix]) -> Picture:
    """Busy and quiet hours, and a linear classifier's boundary."""
    figure, axes = panels(size=(7.6, 3.8))
    regions = hours_on(axes, hours, busy)
    p = probabilities(regions.points)[:, 1]
    regions.show_probability(p)
    axes.contour(regions.across, regions.up, p.reshape(len(regions.up), -1), [0.5], colors=MODEL)
    axes.plot([], [], color=MODEL, label="boundary")
    axes.set_title("Two rush hours, and one straight line")
    figure.legend(loc="outside right center", markerscale=1.6)
    return figure


def bump(clock: Matrix, ramps: Matrix, total: Matrix) -> Picture:
    """Three hidden units against the hour, and their weighted sum."""
    figure, (left, right) = panels(2, size=(9, 2.7), sharey=True)
    for k, dashes in enumerate(["-", "--", ":"]):
        left.plot(clock, ramps[:, k], dashes, color=INK, label=f"unit {k}")
    left.set(xlabel="hour of the day", ylabel="output", title="Three ramps")
    left.legend()
    right.plot(clock, total, color=MODEL)
    right.set(xlabel="hour of the day", title="One bump: unit 0 − 2 × unit 1 + unit 2")
    return figure


def number(value: float) -> str:
    """The value to two places, with a true minus sign. Adding 0 turns −0.0 into 0.0."""
    return with_minus(f"{round(value, 2) + 0:g}")


def write(axes: Axes, x: float, y: float, text: str, **style: Any) -> None:
    axes.text(x, y, text, ha="center", va="center", **style)


def circle(axes: Axes, x: float, y: float, text: str, color: str) -> None:
    axes.plot(x, y, "o", markersize=36, mfc="white", mec=color, mew=2)
    write(axes, x, y, text)


def arrow(axes: Axes, start: Point, end: Point, color: str, backwards: bool = False) -> None:
    look = {
        "arrowstyle": "<|-" if backwards else "-|>",
        "color": color,
        "shrinkA": 20,
        "shrinkB": 20,
    }
    axes.annotate("", end, start, arrowprops=look)


def diagram(values: Sequence[Matrix], net: Net, gates: Vector, backwards: bool) -> Picture:
    """A network of 2, 3 and 2 units, with `values` in its circles. `gates` marks the open ReLUs."""
    figure, axes = panels(size=(8.4, 3.7))
    color = MODEL if backwards else DATA
    places = [[(x, y) for y in heights] for x, heights in zip(COLUMNS, HEIGHTS)]
    names = ["dX", "dZ", "dA", "dS"] if backwards else ["inputs X", "Z", "A", "scores S"]
    for x, column, row, name in zip(COLUMNS, places, values, names):
        write(axes, x, 1.95, name, weight="bold")
        for place, value in zip(column, row[0]):
            circle(axes, *place, number(value), color)
    for starts, ends, W, b in zip(places[::2], places[1::2], net[::2], net[1::2]):
        for (i, j), weight in np.ndenumerate(W):
            arrow(axes, starts[i], ends[j], GREY, backwards)
            x, y = np.average([starts[i], ends[j]], axis=0, weights=[0.74, 0.26])
            write(axes, x, y, number(weight), size=9, bbox={"fc": "white", "lw": 0, "pad": 1})
        if not backwards:
            for end, bias in zip(ends, b):
                write(axes, end[0], end[1] - 0.48, f"bias {number(bias)}", size=8)
    for start, end, is_open in zip(places[1], places[2], gates):
        arrow(axes, start, end, GREY, backwards)
        state = (["shut", "open"] if backwards else ["off", "on"])[int(is_open)]
        write(axes, 3.8, start[1] + 0.17, state, size=9)
    for x, step in [(1.5, "dense: W1"), (3.8, "ReLU"), (6.1, "dense: W2")]:
        write(axes, x, 1.95, step, style="italic")
    title = "Slopes flow backwards" if backwards else "Values flow forwards"
    axes.set(xlim=(-0.6, 8.2), ylim=(-1.85, 2.2), title=title)
    axes.set_axis_off()
    return figure


def forward_values(X: Matrix, net: Net) -> list[Matrix]:
    """X, Z, A and the scores."""
    W1, b1, W2, b2 = net
    Z = dense(X, W1, b1)
    return [X, Z, relu(Z), dense(relu(Z), W2, b2)]


def forward_pass(X: Matrix, net: Net) -> Picture:
    """One example's values at every unit."""
    values = forward_values(X, net)
    return diagram(values, net, values[1][0] > 0, backwards=False)


def backward_pass(X: Matrix, y: Vector, net: Net) -> Picture:
    """The slope of one example's cost along every unit."""
    W1, b1, W2, b2 = net
    _, Z, A, S = forward_values(X, net)
    dS = cross_entropy_backward(S, y)
    dA = dense_backward(A, W2, b2, dS)[0]
    dZ = relu_backward(Z, dA)
    dX = dense_backward(X, W1, b1, dZ)[0]
    return diagram([dX, dZ, dA, dS], net, Z[0] > 0, backwards=True)


def chain() -> Picture:
    """The lesson's worked example of the chain rule: values above, and slopes below."""
    figure, axes = panels(size=(9, 2.7))
    for x, (name, value, slope) in enumerate(zip("wzasJ", [1.5, 3, 3, 6, 0.5], [4, 2, 2, 1, 1])):
        write(axes, x, 1.6, name, weight="bold", size=12)
        circle(axes, x, 1, number(value), DATA)
        circle(axes, x, 0, number(slope), MODEL)
    steps = ["z = x · w", "a = relu(z)", "s = v · a", "J = ½(s − 5)²"]
    rates = [(2, "x"), (1, "z is positive"), (2, "v"), (1, "s − 5")]
    for x, (step, (rate, reason)) in enumerate(zip(steps, rates)):
        arrow(axes, (x, 1), (x + 1, 1), DATA)
        arrow(axes, (x + 1, 0), (x, 0), MODEL)
        write(axes, x + 0.5, 1.2, step)
        write(axes, x + 0.5, 0.2, f"× {rate}")
        write(axes, x + 0.5, -0.2, f"({reason})", size=9)
    write(axes, -0.55, 1, "value", color=DATA)
    write(axes, -0.55, 0, "slope of J\nalong it", color=MODEL)
    axes.set(xlim=(-0.9, 4.3), ylim=(-0.5, 1.85), title="Forwards for values, back for slopes")
    axes.set_axis_off()
    return figure


def explore_training(
    hours: Matrix,
    busy: Vector,
    runs: Mapping[int, Sequence[Net]],
    scores: Callable[[Matrix, Net], Matrix],
    cost: Callable[..., Any],
    using: Sequence[Callable[..., Any]],
) -> Explorer:
    """Each width's network after each epoch: its probabilities, and its cost so far."""
    curves = {width: [cost(scores(hours, net), busy) for net in runs[width]] for width in runs}

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[1.5, 1])
        regions = hours_on(left, hours, busy, animated=True)
        left.set_title("Orange where the network expects a busy hour")
        for curve in curves.values():
            right.plot(curve, color=BASELINE, linewidth=0.8, alpha=0.5)
        right.set(xlabel="epoch", ylabel="cross-entropy", ylim=(0, None))
        right.set_title("Training cost (grey: every width)")
        (line,) = right.plot([], [], "o-", color=MODEL, markevery=[-1], animated=True)

        def update(width: int, epoch: int) -> str:
            net = runs[width][epoch]
            regions.show_probability(softmax(scores(regions.points, net))[:, 1])
            line.set_data(range(epoch + 1), curves[width][: epoch + 1])
            return (
                f"Width {width}, with {sum(part.size for part in net)} parameters. "
                f"After epoch {epoch} the training cost is {curves[width][epoch]:.2f}."
            )

        return update

    last = min(map(len, runs.values())) - 1
    return Explorer(
        scene,
        using=[*using, cost],
        width=slider("width", runs, start=16),
        epoch=player("epoch", 0, last, start=last),
    )


def hidden_units(W: Matrix) -> Picture:
    """The first ten columns of a layer's weights, each as an 8 × 8 picture."""
    figure, row = panels(10, size=(9, 1.3))
    for axes, weights in zip(row, W.T):
        limit = abs(weights).max()
        axes.imshow(weights.reshape(8, 8), cmap="RdBu_r", vmin=-limit, vmax=limit)
        axes.set_axis_off()
    figure.suptitle("Ten hidden units: ink on red turns a unit on, and ink on blue off", size=11)
    return figure
