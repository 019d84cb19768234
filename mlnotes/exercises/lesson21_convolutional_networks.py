"""Lesson 21: convolution and pooling, forwards and backwards, for one image and one filter."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from mlnotes.arrays import Array, Matrix
from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import floats
from mlnotes.exercises.lesson20_neural_networks import table
from mlnotes.models.convnet import (
    convolve_image,
    filter_gradient,
    image_gradient,
    pool_image,
    pool_image_backward,
)


def sweeps(rng: Generator) -> Iterator[Case]:
    yield {
        "image": floats([[1, 2, 0], [0, 3, 1], [2, 1, 4]]),
        "F": floats([[1, -1], [2, 3]]),
        "grad": floats([[1, 0], [0, 2]]),
    }
    for h, w, p, q in [(4, 5, 2, 2), (5, 4, 2, 3), (4, 7, 3, 2), (8, 8, 3, 3)]:
        grad = table(rng, h - p + 1, w - q + 1)
        yield {"image": table(rng, h, w), "F": table(rng, p, q), "grad": grad}


def patches(image: Matrix, F: Matrix) -> Array:
    """The patch under the filter at each place: (rows, columns, p, q)."""
    return sliding_window_view(image, (len(F), F.shape[1]))


SHORT_LOOPS = {"range(rows)": "range(rows - 1)", "range(columns)": "range(columns - 1)"}
STOPS_SHORT = "The last row and column of places are missed. There are h − p + 1 by w − q + 1."

CONVOLVE_IMAGE = Exercise(
    convolve_image,
    cases=sweeps,
    hints=(
        "Work out the result's shape first. Then fill it in, with one loop for its rows and one "
        "for its columns.",
        "result[i, j] is the sum of patch × F. The patch is (p, q): rows i up to i + p, and "
        "columns j up to j + q.",
        """
        (h, w), (p, q) = image.shape, F.shape
        result = np.zeros((___, ___))
        for i in range(___):
            for j in range(___):
                result[i, j] = np.sum(image[___:___, ___:___] * ___)
        return result
        """,
    ),
    mistakes=[
        Mistake("too_small", STOPS_SHORT, lambda image, F: convolve_image(image, F)[:-1, :-1]),
        Mistake("stops_short", STOPS_SHORT, edited(convolve_image, {"+ 1):": "):"})),
        Mistake(
            "flipped",
            "The filter is turned upside down and back to front. Use it as it stands.",
            lambda image, F: convolve_image(image, np.flip(F)),
        ),
        Mistake(
            "averaged",
            "Each result is the mean of its products. Take their sum.",
            lambda image, F: convolve_image(image, F) / F.size,
        ),
        Mistake(
            "total_not_kept",
            "Each place keeps only its last product. Add the products up, with += or np.sum.",
            lambda image, F: patches(image, F)[:, :, -1, -1] * F[-1, -1],
        ),
        Mistake(
            "patch_stays",
            "Every place reads the top left patch. The slices must move with i and j.",
            edited(convolve_image, {"i : i + p, j : j + q": ":p, :q"}),
        ),
    ],
    also_right=lambda image, F: np.einsum("ijpq,pq->ij", patches(image, F), F),
)


def pools(rng: Generator) -> Iterator[Case]:
    yield {"image": floats([[1, 5, 2, 0], [3, 4, 1, 7]]), "grad": floats([[10, 20]])}
    ties = floats([[0, 0, 1, 6], [0, 0, 6, 2], [-3, -4, 1, 2], [-1, -2, 5, 5]])
    yield {"image": ties, "grad": table(rng, 2, 2)}
    for h, w in [(4, 6), (8, 4), (6, 6)]:
        yield {"image": table(rng, h, w), "grad": table(rng, h // 2, w // 2)}


def squares(image: Matrix) -> Array:
    """(h / 2, w / 2, 4): each square's values, in reading order."""
    return sliding_window_view(image, (2, 2))[::2, ::2].reshape(len(image) // 2, -1, 4)


OVERLAP = "The squares overlap. Each starts two pixels after the last: at 2 * i and 2 * j."

POOL_IMAGE = Exercise(
    pool_image,
    cases=pools,
    hints=(
        "Loop over the rows and columns of the result, and cut out the square for each.",
        "result[i, j] is the largest of rows 2i and 2i + 1, and columns 2j and 2j + 1. A slice "
        "stops just before its end.",
        """
        h, w = image.shape
        result = np.zeros((___, ___))
        for i in range(___):
            for j in range(___):
                result[i, j] = image[___:___, ___:___].max()
        return result
        """,
    ),
    mistakes=[
        Mistake(
            "every_place",
            OVERLAP,
            lambda image: sliding_window_view(image, (2, 2)).max(axis=(2, 3)),
        ),
        Mistake("steps_by_one", OVERLAP, edited(pool_image, {"2 * ": ""})),
        Mistake(
            "averaged",
            "This is the mean of each square. Keep its largest value.",
            lambda image: squares(image).mean(axis=2),
        ),
        Mistake(
            "corner_only",
            "Only each square's top left value is read. A slice of two rows is 2 * i : 2 * i + 2.",
            lambda image: image[::2, ::2],
        ),
        Mistake(
            "never_negative",
            "A square of negative values gives 0. Its largest value is negative too, so do not "
            "start the search from 0.",
            lambda image: np.maximum(pool_image(image), 0),
        ),
    ],
    also_right=lambda image: squares(image).max(axis=2),
)


def spread(values: Matrix) -> Matrix:
    """Each value copied over a 2 × 2 square."""
    return np.kron(values, np.ones((2, 2)))


CORNER = "divmod counts from the square's own corner, which is at row 2 * i and column 2 * j."

POOL_IMAGE_BACKWARD = Exercise(
    pool_image_backward,
    cases=pools,
    hints=(
        "Start from zeros in the image's shape. For each square, find its winner, and put the "
        "square's slope there.",
        "If the winner is at (down, across) in square (i, j), it is at (2i + down, 2j + across) "
        "in the image, and it gets grad[i, j].",
        """
        slopes = np.zeros(image.shape)
        rows, columns = grad.shape
        for i in range(rows):
            for j in range(columns):
                down, across = divmod(image[___:___, ___:___].argmax(), 2)
                slopes[___, ___] = ___
        return slopes
        """,
    ),
    mistakes=[
        Mistake(
            "corner_not_added",
            f"Every slope lands in the top left square. {CORNER}",
            edited(pool_image_backward, {"2 * i + down, 2 * j + across": "down, across"}),
        ),
        Mistake(
            "corner_not_doubled",
            f"The slopes land too near the top left. {CORNER}",
            edited(pool_image_backward, {"2 * i + down, 2 * j + across": "i + down, j + across"}),
        ),
        Mistake(
            "row_for_column",
            "The winner's row and column are swapped. divmod gives the row first.",
            edited(pool_image_backward, {"down, across =": "across, down ="}),
        ),
        Mistake(
            "ties_all_win",
            "Where values tie, each of them gets the slope. Only the first should: use argmax.",
            lambda image, grad: (image == spread(pool_image(image))) * spread(grad),
        ),
        Mistake(
            "last_tie_wins",
            "Where values tie, the last gets the slope. Give it to the first.",
            lambda image, grad: np.flip(pool_image_backward(np.flip(image), np.flip(grad))),
        ),
        Mistake(
            "whole_square",
            "All four values of a square get its slope. The losers did not affect the output, so "
            "they get 0.",
            lambda image, grad: spread(grad),
        ),
        Mistake(
            "times_winner",
            "Each slope is multiplied by the winning value. The winner's rate is 1.",
            lambda image, grad: pool_image_backward(image, grad) * image,
        ),
    ],
    also_right=lambda image, grad: np.block(
        [
            [slope * np.eye(4)[k].reshape(2, 2) for k, slope in zip(*row)]
            for row in zip(squares(image).argmax(axis=2), grad)
        ]
    ),
)

FILTER_GRADIENT = Exercise(
    filter_gradient,
    cases=sweeps,
    hints=(
        "Visit the same places as convolve_image. Keep a running total in the shape of the filter.",
        "dF = Σ grad[i, j] × the patch at (i, j). Each grad[i, j] is one number, and each patch "
        "is (p, q).",
        """
        (p, q), (rows, columns) = F.shape, grad.shape
        slopes = np.zeros((___, ___))
        for i in range(rows):
            for j in range(columns):
                slopes += ___ * image[___:___, ___:___]
        return slopes
        """,
    ),
    mistakes=[
        Mistake(
            "last_place_only",
            "Only the last place counts. Add each place's share to the total: +=, not =.",
            edited(filter_gradient, {"+=": "="}),
        ),
        Mistake(
            "averaged",
            "This is the mean over the places. Their effects add, so take the sum.",
            lambda image, F, grad: filter_gradient(image, F, grad) / grad.size,
        ),
        Mistake(
            "times_filter",
            "The filter's weights have been multiplied in. A weight's rate is the pixel under it, "
            "whatever the weight is.",
            lambda image, F, grad: filter_gradient(image, F, grad) * F,
        ),
        Mistake("stops_short", STOPS_SHORT, edited(filter_gradient, SHORT_LOOPS)),
    ],
    also_right=lambda image, F, grad: convolve_image(image, grad),
)


IMAGE_GRADIENT = Exercise(
    image_gradient,
    cases=sweeps,
    hints=(
        "Visit the same places again. This time the running total has the shape of the image, and "
        "each place adds to only a part of it.",
        "At place (i, j), add grad[i, j] × F, which is (p, q), to rows i up to i + p and columns "
        "j up to j + q.",
        """
        (p, q), (rows, columns) = F.shape, grad.shape
        slopes = np.zeros(___)
        for i in range(rows):
            for j in range(columns):
                slopes[___:___, ___:___] += ___ * ___
        return slopes
        """,
    ),
    mistakes=[
        Mistake(
            "overwritten",
            "Each stamp wipes out the earlier ones where they overlap. Add it: +=, not =.",
            edited(image_gradient, {"+=": "="}),
        ),
        Mistake(
            "starts_from_image",
            "The stamps are added to the image's own pixels. Start from zeros.",
            edited(image_gradient, {"np.zeros(image.shape)": "image.copy()"}),
        ),
        Mistake(
            "flipped",
            "The filter is stamped upside down and back to front. Each pixel gets the weight that "
            "lay on it.",
            lambda image, F, grad: image_gradient(image, np.flip(F), grad),
        ),
        Mistake("stops_short", STOPS_SHORT, edited(image_gradient, SHORT_LOOPS)),
    ],
    also_right=lambda image, F, grad: convolve_image(
        np.pad(grad, [(side - 1, side - 1) for side in F.shape]), np.flip(F)
    ),
)

SHARED_WEIGHTS = Quiz(
    "shared_weights",
    right="d",
    options={
        "a": "That is true of a dense layer, whose units have a weight for every pixel.",
        "b": "A filter's size is your choice, and has nothing to do with the picture's side.",
        "c": "The feature maps grow like that. But every place uses the same nine weights.",
        "d": "Six filters of nine weights serve any picture. There are only more places to visit.",
    },
    hints=["Would you have to change F to run your convolve_image on a larger image?"],
)

POOLED_SLOPES = Quiz(
    "pooled_slopes",
    right="b",
    options={
        "a": "All 36 were computed, but a place counts in proportion to its slope, and pooling "
        "gives most of them 0.",
        "b": "Each square hands its slope to one winner. The other 27 patches are multiplied by 0.",
        "c": "That would be so if the whole map were one square. Here each square has a winner.",
        "d": "A step needs no weights to pass slopes on. The ReLU has none either.",
    },
    hints=["Count the entries that are not 0 in what pool_image_backward returns."],
)

POSITION_SENSITIVE = Quiz(
    "position_sensitive",
    right="a",
    options={
        "a": "When a peak crosses into the next square, it meets different weights. The filters "
        "find a stroke anywhere, but the dense layer has learnt where it usually is.",
        "b": "Every filter sweeps the whole picture with the same weights, so its map just slides.",
        "c": "Pooling has no parameters and remembers nothing. It finds new winners every time.",
        "d": "The ReLU learns nothing. It treats every place alike, and each picture afresh.",
    },
    hints=["Only two steps have parameters. Which has different ones for different places?"],
)
