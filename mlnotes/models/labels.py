"""Class labels of any kind, and the whole numbers that stand for them inside a model."""

from typing import Any

import numpy as np

from mlnotes.arrays import Array, Vector


def as_labels(y: Any) -> Array:
    """y as an array, if no label is missing and text is not mixed with numbers."""
    labels = np.asarray(y)
    if labels.dtype.kind in "biu":
        return labels
    values = np.asarray(y, dtype=object).ravel()  # keeps a nan among words from becoming "nan"
    for row, label in enumerate(values):
        if _is_missing(label):
            raise ValueError(f"y[{row}] is {label}; every row needs a label.")
        if isinstance(label, str) != isinstance(values[0], str):
            raise ValueError(f"y mixes text and numbers: {values[0]!r} and y[{row}] = {label!r}.")
    return labels


def encode_labels(y: Vector) -> tuple[Vector, Vector]:
    """The sorted classes, and the index of each label among them."""
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            f"y has a single class, {classes.tolist()[0]!r}; a classifier needs at least two."
        )
    if y.dtype.kind == "f" and (classes % 1).any() and len(classes) > min(20, len(y) / 2 + 1):
        raise ValueError(
            f"y has {len(classes)} different values, some of them fractions: it looks continuous. "
            "Use a regressor for a quantity, or y.astype(str) if these really are classes."
        )
    return classes, codes


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label) or label in (np.inf, -np.inf)
    except TypeError:  # pandas' NA is neither equal nor unequal to itself
        return True
