"""What the checks said when a notebook was last saved."""

import re
from functools import lru_cache
from typing import Any

from nbformat import NotebookNode

_STATES = {"✓": "passed", "✗": "failed", "○": "not started"}
_MARK = re.compile(r"^(?:\x1b\[[\d;]*m)*([✓✗○]) (?:\x1b\[[\d;]*m)*(\w+)", re.MULTILINE)
_HIDDEN = re.compile(r"^.*BEGIN (HIDDEN TESTS|MARK SCHEME)(?s:.*?)(?:END \1.*\n?|\Z)", re.MULTILINE)


def nbgrader_metadata(cell: NotebookNode) -> dict[str, Any]:
    """The cell's nbgrader metadata, which is empty if it has none."""
    metadata = cell["metadata"].get("nbgrader")
    return metadata if isinstance(metadata, dict) else {}


def normalized(source: str) -> str:
    """`source` without the white space that editors change."""
    return "\n".join(line.rstrip() for line in source.splitlines()).strip("\n")


def without_hidden(source: str) -> str:
    """`source` less its hidden tests and mark schemes, which only the instructor sees."""
    return _HIDDEN.sub("", source) if "BEGIN " in source else source


@lru_cache(maxsize=4096)
def as_given(source: str) -> str:
    """The plain text of an edition's cell, as the learner was given it."""
    return normalized(without_hidden(source))


def saved_checks(cell: NotebookNode) -> dict[str, str]:
    """For each exercise checked in the cell's outputs: "passed", "failed" or "not started"."""
    marks = {}
    for output in cell.get("outputs") or []:
        data = output.get("data")
        shown = data.get("text/plain") if isinstance(data, dict) else None
        for text in (output.get("text"), shown, output.get("evalue")):
            if isinstance(text, str):
                marks.update({name: _STATES[sign] for sign, name in _MARK.findall(text)})
    return marks
