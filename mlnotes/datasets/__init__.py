"""The course's data sets, and `load_table` for a table of your own."""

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
