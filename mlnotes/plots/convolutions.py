"""Lesson 21: patches and stamps by hand, and the filters and feature maps of a network."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from mlnotes.arrays import Array, Matrix
from mlnotes.losses import softmax
from mlnotes.models.convnet import convolve_image, image_gradient
from mlnotes.plots.controls import slider
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.logistic import readings as readings
from mlnotes.plots.networks import number, write
from mlnotes.plots.style import DATA, GREY, MODEL, Picture, panels


def pixels_on(axes: Axes, values: Matrix, cmap: str, low: float, high: float) -> AxesImage:
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
    return axes.imshow(values, cmap=cmap, vmin=low, vmax=high, interpolation="nearest")


def numbers_on(axes: Axes, values: Matrix, title: str) -> None:
    """Draw a table of up to 3 × 3 numbers, centred, with cells of one size whatever its shape."""
    for (i, j), value in np.ndenumerate(values):
        axes.add_patch(Rectangle((j - 0.5, i - 0.5), 1, 1, fill=False, edgecolor=GREY))
        write(axes, j, i, number(value), size=12)
    y, x = (np.array(values.shape) - 1) / 2
    axes.set(xlim=(x - 1.6, x + 1.6), ylim=(y + 1.6, y - 1.6), aspect="equal")
    axes.set_title(title, loc="center")
    axes.set_axis_off()


def shade(axes: Axes, row: int, column: int, shape: tuple[int, ...], color: str) -> None:
    axes.add_patch(Rectangle((column - 0.5, row - 0.5), shape[1], shape[0], fc=color, alpha=0.25))


def gallery(rows: Mapping[str, Array]) -> Picture:
    """Named rows of ten digits."""
    figure, grid = panels(10, len(rows), size=(9, 0.3 + 0.9 * len(rows)))
    for row, (name, images) in zip(grid, rows.items()):
        row[0].set_ylabel(name, size=9)
        for axes, image in zip(row, images):
            pixels_on(axes, image.reshape(8, 8), "gray_r", 0, 1)
    figure.suptitle("Which row is hardest to read?", size=11)
    return figure


def one_patch(image: Matrix, F: Matrix, row: int, column: int) -> Picture:
    """A small convolution, with one patch and its result shaded."""
    figure, (left, middle, right) = panels(3, size=(6.4, 2.1))
    numbers_on(left, image, "image")
    numbers_on(middle, F, "filter")
    numbers_on(right, convolve_image(image, F), "feature map")
    shade(left, row, column, F.shape, DATA)
    shade(middle, 0, 0, F.shape, MODEL)
    shade(right, row, column, (1, 1), DATA)
    return figure


def stamps(image: Matrix, F: Matrix, grad: Matrix) -> Picture:
    """The slopes along a small image: the share from each non-zero entry of grad, and their sum."""
    places = np.argwhere(grad)
    figure, (*parts, total) = panels(len(places) + 1, size=(7.2, 2.1))
    numbers_on(total, image_gradient(image, F, grad), "their sum")
    for axes, (i, j) in zip(parts, places):
        alone = np.zeros(grad.shape)
        alone[i, j] = grad[i, j]
        stamp = image_gradient(image, F, alone)
        numbers_on(axes, stamp, f"{number(grad[i, j])} × the filter, at ({i}, {j})")
        for shaded in (axes, total):
            shade(shaded, int(i), int(j), F.shape, MODEL)
    return figure


def edges(
    image: Matrix, slid: Matrix, filters: Sequence[Matrix], sweep: Callable[..., Any]
) -> Picture:
    """Each filter, and its feature maps of a digit before and after a slide."""
    figure, grid = panels(len(filters) + 1, 3, size=(5.6, 4.8), height_ratios=[0.6, 1, 1])
    grid[0, 0].set_axis_off()
    for axes, F in zip(grid[0, 1:], filters):
        pixels_on(axes, F, "RdBu_r", -2, 2)
        for (i, j), weight in np.ndenumerate(F):
            write(axes, j, i, number(weight))
    for row, picture, name in zip(grid[1:], [image, slid], ["as written", "slid"]):
        pixels_on(row[0], picture, "gray_r", 0, 1)
        row[0].set_ylabel(name)
        for axes, F in zip(row[1:], filters):
            pixels_on(axes, sweep(picture, F), "RdBu_r", -3, 3)
    figure.suptitle("Two filters and their maps: red is positive, blue negative", size=11)
    return figure


def explore_maps(
    pictures: Array,
    net: Sequence[Array],
    forward: Callable[..., Any],
    slide: Callable[..., Array],
    using: Sequence[Callable[..., Any]],
) -> Explorer:
    """One picture of each digit, moved about, on its way through a trained network."""
    filters = net[0]
    limit = abs(filters).max()
    brightest = np.max([forward(picture, *net)[1] for picture in pictures], axis=(0, 2, 3))

    def scene(figure: Picture) -> Update:
        grid = figure.add_gridspec(3, len(filters) + 2, width_ratios=[2, *[1] * len(filters), 1.8])
        page, verdict = figure.add_subplot(grid[:, 0]), figure.add_subplot(grid[:, -1])
        page.set_title("The picture")
        images = [pixels_on(page, pictures[0], "gray_r", 0, 1)]
        maps, pooled, _ = forward(pictures[0], *net)
        for k, F in enumerate(filters):
            column = [figure.add_subplot(grid[row, k + 1]) for row in range(3)]
            pixels_on(column[0], F, "RdBu_r", -limit, limit)
            for axes, values in zip(column[1:], [maps[k], pooled[k]]):
                images.append(pixels_on(axes, values, "Reds", 0, max(brightest[k], 0.1)))
            if k == 0:
                for axes, name in zip(column, ["filter", "feature map", "pooled"]):
                    axes.set_ylabel(name, size=9)
        for image in images:
            for artist in [image, *image.axes.spines.values()]:  # or the image hides its frame
                artist.set_animated(True)
        bars = verdict.barh(range(10), np.zeros(10), color=MODEL, animated=True)
        verdict.set(xlim=(0, 1), yticks=range(10), xlabel="probability", title="The reading")
        verdict.invert_yaxis()

        def update(digit: int, right: int) -> str:
            picture = slide(pictures, right)[digit]
            maps, pooled, scores = forward(picture, *net)
            shown = [picture, *(values for pair in zip(maps, pooled) for values in pair)]
            for image, values in zip(images, shown):
                image.set_data(values)
            p = softmax(scores)[0]
            for bar, share in zip(bars, p):
                bar.set_width(share)
            return (
                f"The network reads this {digit} as {p.argmax()}, with probability {p.max():.2f}."
            )

        return update

    return Explorer(
        scene,
        size=(9, 3.2),
        using=using,
        digit=slider("digit", range(10), start=3),
        right=slider("slide to the right", range(-2, 3), start=0),
    )
