"""The lessons that come with the package, as files."""

import json
from functools import cache

import nbformat
from nbformat import NotebookNode

from mlnotes.paths import NOTEBOOKS, SOLUTIONS

PATTERN = "[0-9][0-9]_*.ipynb"


class CourseError(Exception):
    """Something that the user can put right. The message says what, and how."""


def lesson_names() -> list[str]:
    return sorted(path.stem for path in NOTEBOOKS.glob(PATTERN))


@cache
def cell_ids() -> dict[str, frozenset[str]]:
    """The ids of each lesson's cells."""
    files = {path.stem: json.loads(path.read_bytes()) for path in NOTEBOOKS.glob(PATTERN)}
    return {name: frozenset(cell["id"] for cell in file["cells"]) for name, file in files.items()}


def blank(name: str) -> NotebookNode:
    """The learner's edition of a lesson."""
    return nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)


def solution(name: str) -> NotebookNode:
    """The source of a lesson, with its answers."""
    return nbformat.read(SOLUTIONS / f"{name}.ipynb", as_version=4)
