"""Housekeeping for trees, forests and boosting: their settings, and their errors and warnings.

None of it is part of a learning method, so a model's file can be read without this one. A
warning's `stacklevel` makes it point at the line that called `fit`.
"""

import dataclasses
import math
import warnings
from numbers import Integral, Real
from typing import Any, TypeVar, dataclass_transform

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlnotes.arrays import Matrix, Vector, at_least, one_of, optional, positive, true_or_false

T = TypeVar("T")


@dataclass_transform(kw_only_default=True, field_specifiers=(dataclasses.field,))
def keeps_settings(model: type[T]) -> type[T]:
    """Write the `__init__` that takes and keeps each setting listed in a class or its parents."""
    return dataclasses.dataclass(model, kw_only=True, repr=False, eq=False)  # type: ignore[call-overload]


def share_of_rows(name: str, value: Any) -> float:
    """The rule for a number above 0 and up to 1."""
    if positive(name, value) > 1:
        raise ValueError(f"{name} is a share of the rows, so at most 1.0, not {value!r}.")
    return float(value)


TREE_RULES = {
    "max_depth": optional(at_least(1)),
    "min_samples_split": at_least(2),
    "min_samples_leaf": at_least(1),
    "seed": optional(at_least(0)),
}
CRITERION_RULE = {"criterion": one_of("gini", "entropy")}
FOREST_RULES = TREE_RULES | {
    "n_estimators": at_least(1),
    "bootstrap": true_or_false,
    "oob_score": true_or_false,
}
BOOSTING_RULES = TREE_RULES | {
    "n_estimators": at_least(1),
    "learning_rate": positive,
    "subsample": share_of_rows,
}


def features_offered(max_features: Any, n: int) -> int:
    """How many of the n features each question chooses among."""
    match max_features:
        case None:
            return n
        case "sqrt":
            return math.isqrt(n)
        case "log2":
            return max(1, int(math.log2(n)))
        case bool():  # Python counts True as the number 1, but here it is surely a slip
            pass
        case Integral() if 1 <= int(max_features) <= n:
            return int(max_features)
        case Real() if 0 < float(max_features) <= 1:
            return max(1, int(float(max_features) * n))
    raise ValueError(
        f"max_features must be a count from 1 to {n}, a share above 0 and up to 1.0, "
        f"'sqrt', 'log2' or None, not {max_features!r}."
    )


def rows_with_a_jury(in_bag: Matrix) -> Vector:
    """Whether some tree never saw each row. It warns of the rows that every tree saw."""
    judged = np.sum(~in_bag, axis=0) > 0
    if not judged.any():
        raise ValueError(
            "Every tree saw every row: oob_score needs bootstrap=True, and enough rows and trees."
        )
    if not judged.all():
        message = f"oob_score_ leaves out {np.sum(~judged)} rows that every tree saw."
        warnings.warn(f"{message} Raise n_estimators to include them.", stacklevel=5)
    return judged


def warn_if_diverging(losses: list[float], n_estimators: int, learning_rate: float) -> None:
    """Warn if the last round of boosting leaves a higher loss than there was before the first."""
    message = (
        f"Boosting diverged: the training loss rose from {losses[0]:.3g} to {losses[-1]:.3g}. "
        f"Try a learning_rate below {learning_rate:g}."
    )
    if not losses[-1] <= 1e100 * losses[0]:  # stop before the numbers overflow, or once they have
        raise ValueError(message)
    if losses[-1] > 1.001 * losses[0] and len(losses) > n_estimators:
        warnings.warn(message, ConvergenceWarning, stacklevel=5)
