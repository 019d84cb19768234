"""Lesson 01: the simplest rules that can be learnt from examples."""

from typing import Any

import numpy as np

from mlnotes.arrays import Matrix, Vector, expects, labels


@expects(y=labels)
def majority_label(y: Vector) -> Any:
    """The commonest label. Of several that are equally common, the first in the alphabet."""
    names, counts = np.unique(y, return_counts=True)
    return names.item(counts.argmax())


@expects(X="m n", y=("m", labels))
def word_evidence(X: Matrix, y: Vector) -> Vector:
    """For each word, the share of the spam that has it minus the share of the ham that does."""
    in_spam = X[y == "spam"].mean(axis=0)
    in_ham = X[y == "ham"].mean(axis=0)
    return in_spam - in_ham
