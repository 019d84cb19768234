"""What the checks said when a notebook was last saved."""

import re

from nbformat import NotebookNode

_STATES = {"✓": "passed", "✗": "failed", "○": "not started"}
_MARK = re.compile(r"^(?:\x1b\[[\d;]*m)*([✓✗○]) (?:\x1b\[[\d;]*m)*(\w+)", re.MULTILINE)


def saved_marks(cell: NotebookNode) -> dict[str, str]:
    """For each exercise checked in the cell's outputs: "passed", "failed" or "not started"."""
    marks = {}
    for output in cell.get("outputs") or []:
        data = output.get("data")
        shown = data.get("text/plain") if isinstance(data, dict) else None
        for text in (output.get("text"), shown, output.get("evalue")):
            if isinstance(text, str):
                marks.update({name: _STATES[sign] for sign, name in _MARK.findall(text)})
    return marks
