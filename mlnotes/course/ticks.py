"""Which answers have passed, remembered beside the lessons.

A check's tick (✓) is an output, and outputs come and go: Run All clears them first, and a save may
fall in the middle of it. So a pass is remembered for as long as its answer stays the same.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode

from mlnotes.course import storage
from mlnotes.course.cells import nbgrader_metadata, normalized, saved_checks

_FILE = Path(storage.PRIVATE, "passed.txt")


def saved(notebook: NotebookNode) -> dict[str, str]:
    """What each exercise's check said when it was saved. The lesson's own overrules a copy."""
    states = {}
    for cell in sorted(notebook.cells, key=lambda cell: bool(nbgrader_metadata(cell).get("grade"))):
        states.update({n: s for n, s in saved_checks(cell).items() if s != "not started"})
    return states


def fingerprints(notebook: NotebookNode) -> dict[str, str]:
    """For each exercise, a hash that changes whenever its answer cell does."""
    answers = {
        str(metadata.get("grade_id")): normalized(cell.source)
        for cell in notebook.cells
        if (metadata := nbgrader_metadata(cell)).get("solution")
    }
    return {
        name: hashlib.sha256(ascii((name, answer)).encode()).hexdigest()[:16]
        for name, answer in answers.items()
    }


def remembered(folder: Path) -> set[str]:
    """The fingerprints of the answers that have passed in `folder`."""
    file = folder / _FILE
    return set(file.read_text("ascii", "ignore").split()) if file.is_file() else set()


def remember(folder: Path, notebook: NotebookNode, states: Mapping[str, str]) -> None:
    """Note the answers in `notebook` that have passed, and forget those that have since failed."""
    answers, before = fingerprints(notebook).items(), remembered(folder)
    passed = {key for name, key in answers if states.get(name) == "passed"}
    failed = {key for name, key in answers if states.get(name) == "failed"}
    if (after := (before | passed) - failed) != before:
        storage.write(folder / _FILE, "\n".join(sorted(after)).encode())
