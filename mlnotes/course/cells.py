"""Read one cell of a notebook: its nbgrader metadata, its text, and what its checks said."""

import re
from functools import lru_cache
from typing import Any

from nbformat import NotebookNode

SIGNS = {"passed": "✓", "failed": "✗", "not started": "○"}
_STATES = {sign: state for state, sign in SIGNS.items()}
_COLOR = r"(?:\x1b\[[\d;]*m)*"  # a terminal's codes for colour
_HEADLINE = re.compile(rf"^{_COLOR}([✓✗○]) {_COLOR}(\w+)", re.MULTILINE)  # ✓ compute_cost
_HIDDEN = re.compile(r"^.*BEGIN (HIDDEN TESTS|MARK SCHEME)(?s:.*?)(?:END \1.*\n?|\Z)", re.MULTILINE)


def nbgrader_metadata(cell: NotebookNode) -> dict[str, Any]:
    """The cell's nbgrader metadata, which is empty if it has none."""
    metadata = cell["metadata"].get("nbgrader")
    return metadata if isinstance(metadata, dict) else {}


def labels(cell: NotebookNode) -> list[str]:
    """The identifiers that a cell carries. Colab keeps a cell's id in its metadata."""
    found = nbgrader_metadata(cell).get("grade_id"), cell.get("id"), cell["metadata"].get("id")
    return [label for label in found if isinstance(label, str)]


def normalized(source: str) -> str:
    """`source` without the white space that editors change."""
    return "\n".join(line.rstrip() for line in source.splitlines()).strip("\n")


def without_hidden(source: str) -> str:
    """`source` less its hidden tests and mark schemes, which only the instructor sees."""
    return _HIDDEN.sub("", source) if "BEGIN " in source else source


@lru_cache(maxsize=4096)
def as_given(source: str) -> str:
    """The normalized text of an edition's cell, as the learner was given it."""
    return normalized(without_hidden(source))


def saved_checks(cell: NotebookNode) -> dict[str, str]:
    """For each exercise checked in the cell's outputs: "passed", "failed" or "not started"."""
    states = {}
    for output in cell.get("outputs") or []:
        data = output.get("data")
        shown = data.get("text/plain") if isinstance(data, dict) else None
        for text in (output.get("text"), shown, output.get("evalue")):
            if isinstance(text, str):
                states.update({name: _STATES[sign] for sign, name in _HEADLINE.findall(text)})
    return states
