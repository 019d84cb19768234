"""The real data sets that come with the course. data/README.md credits their authors."""

import functools
from collections.abc import Sequence

import numpy as np

from mlnotes.arrays import Vector
from mlnotes.datasets.dataset import Dataset
from mlnotes.paths import DATA

# Every other column holds floats.
TEXT = {"neighborhood", "origin", "label", "island", "sex", "species", "diagnosis"}
WHOLE = {"digit"}


def houses() -> Dataset:
    """2,925 houses sold in Ames, Iowa, from 2006 to 2010; y is `price`, in thousands of dollars.

    `size` is the living area above ground and `age` is in years at the sale. Areas are in square
    feet. Not in X: `neighborhood`, and `first_floor` and `second_floor`, whose sum is nearly
    always `size`.
    """
    return _load("houses", not_features=["first_floor", "second_floor"])


def food_spending() -> Dataset:
    """235 Belgian households in 1857: yearly `income`, and y, spending on `food`, in francs."""
    return _load("food_spending")


def cars() -> Dataset:
    """392 cars from 1970 to 1982; y is `mpg`, miles per US gallon.

    `weight` is in pounds, `displacement` in cubic inches and `acceleration` in seconds from 0 to
    60 mph. Not in X: `origin`.
    """
    return _load("cars")


def spam() -> Dataset:
    """4,204 different emails, the spam first; y is "spam" or "ham".

    The first 48 features are words, as a percentage of the email's words; the next 6 are
    characters, as a percentage of its characters; the last 3 measure runs of capital letters.
    """
    return _load("spam")


def penguins() -> Dataset:
    """342 penguins, grouped by y, their `species`. Lengths are in mm and `body_mass` in grams.

    Not in X: `island` and `sex`. Two more birds were never measured and are left out.
    """
    note = "Missing values: 2 birds with no measurements are left out; 9 have the sex 'unknown'."
    return _load("penguins", notes=[note])


def bikes() -> Dataset:
    """8,645 hours of 2011 in Washington, DC, in time order; y is the number of bike `rentals`.

    `weekday` counts from 0 on Sunday, `temperature` is in °C, `humidity` in per cent, and
    `weather` runs from 1 (clear) to 4 (heavy rain or snow). `day` counts from 1 to 365.
    """
    return _load(
        "bikes", notes=["The rows are in time order: test on later rows than you train on."]
    )


def digits() -> Dataset:
    """1,797 handwritten digits; y is the integer 0 to 9.

    Each pixel runs from 0 (paper) to 16 (ink). `X.reshape(-1, 8, 8)` gives the pictures.
    """
    return _load("digits")


def breast_cancer() -> Dataset:
    """569 breast tumours, with 30 measures of their cell nuclei; y is "malignant" or "benign"."""
    return _load("breast_cancer")


def _load(name: str, not_features: Sequence[str] = (), notes: Sequence[str] = ()) -> Dataset:
    """The set whose target is its file's last column, and whose features are the other numbers."""
    table = _read(name)
    *others, target = table
    features = [column for column in others if column not in {*TEXT, *not_features}]
    return Dataset(name, table, features, target, notes)


@functools.cache  # safe to share, since a Dataset only hands out copies
def _read(name: str) -> dict[str, Vector]:
    """The columns of data/NAME.csv."""
    header, *lines = (DATA / f"{name}.csv").read_text(encoding="utf-8").splitlines()
    types = [(c, object if c in TEXT else int if c in WHOLE else float) for c in header.split(",")]
    rows = np.loadtxt(lines, dtype=types, delimiter=",")
    return {c: rows[c].astype(str if kind is object else kind) for c, kind in types}
