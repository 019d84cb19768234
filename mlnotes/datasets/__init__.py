"""The course's data sets, and `load_table` for a table of your own."""

from typing import TYPE_CHECKING, Any

from mlnotes.datasets.bundled import (
    bikes,
    breast_cancer,
    cars,
    digits,
    food_spending,
    houses,
    penguins,
    spam,
)
from mlnotes.datasets.dataset import Dataset

if TYPE_CHECKING:
    from mlnotes.datasets.table import load_table

__all__ = [
    "Dataset",
    "bikes",
    "breast_cancer",
    "cars",
    "digits",
    "food_spending",
    "houses",
    "load_table",
    "penguins",
    "spam",
]


def __getattr__(name: str) -> Any:
    """`load_table` loads on first use, because it needs pandas and the bundled sets do not."""
    if name != "load_table":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mlnotes.datasets.table import load_table

    return load_table


def __dir__() -> list[str]:
    return __all__
