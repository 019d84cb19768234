"""Read a notebook as people really save it, or say why it cannot be read."""

import json
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from mlnotes.course.lessons import CourseError

MAX_BYTES = 250_000_000
MAX_CELLS = 10_000

_SAVE_AGAIN = "Save the notebook itself, the .ipynb file, from Jupyter."
_OTHER_FORMATS = {
    b"<": "an HTML page, such as an export or a saved web page",
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an office document",
}


class Unreadable(CourseError):
    """A file is not a notebook that can be read. The text gives the cause."""


def read_file(path: Path, *, bare: bool = False) -> NotebookNode:
    """The notebook stored at `path`."""
    try:
        _check_size(path.stat().st_size)
        return read_notebook(path.read_bytes(), bare=bare)
    except OSError as error:
        raise Unreadable(f"The file cannot be opened: {error.strerror}.") from error


def read_notebook(data: bytes, *, bare: bool = False) -> NotebookNode:
    """The notebook in `data`, in format 4, with the fields that other editors omit filled in.

    A `bare` one has no outputs or attachments, which may be huge and prove nothing to a grader.
    """
    _check_size(len(data))
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_why_not_json(data, error)) from error
    if not isinstance(content, dict) or not {"cells", "worksheets"} & content.keys():
        raise Unreadable(f"The file is JSON, but not a notebook: it has no cells. {_SAVE_AGAIN}")
    try:
        if "cells" not in content:
            content = nbformat.convert(nbformat.v3.to_notebook_json(content), 4)
        if len(content["cells"]) > MAX_CELLS:
            raise Unreadable(f"The notebook is too large: it has over {MAX_CELLS:,} cells.")
        cells = [_completed(cell, bare) for cell in _of_type(content["cells"], list)]
        metadata = _of_type(content.get("metadata") or {}, dict)
        whole = {"nbformat_minor": 0, **content, "nbformat": 4, "metadata": metadata}
        return nbformat.v4.to_notebook_json({**whole, "cells": cells})
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise Unreadable(f"The notebook is damaged: its cells are malformed ({error}).") from error


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        limit = f"{MAX_BYTES / 1e6:.0f} MB"
        raise Unreadable(f"The file is too large: over {limit}. Clear its outputs and save it.")


def _why_not_json(data: bytes, error: Exception) -> str:
    text = data.removeprefix(b"\xef\xbb\xbf").strip()
    if not text:
        return f"The file is empty. {_SAVE_AGAIN}"
    if b"\n<<<<<<< " in b"\n" + text:
        return "The file holds an unresolved git merge conflict."
    for start, what in _OTHER_FORMATS.items():
        if text.startswith(start):
            return f"The file is {what}, not a notebook. {_SAVE_AGAIN}"
    if not text.startswith(b"{"):
        return f"The file is not a notebook. {_SAVE_AGAIN}"
    if isinstance(error, UnicodeDecodeError):
        return f"The file is truncated, or its text is not UTF-8. {_SAVE_AGAIN}"
    where = f", at line {error.lineno:,}" if isinstance(error, json.JSONDecodeError) else ""
    return f"The file is truncated or damaged{where}. {_SAVE_AGAIN}"


def _of_type(value: Any, expected: type) -> Any:
    if not isinstance(value, expected):
        raise TypeError(f"expected {expected.__name__}, found {type(value).__name__}")
    return value


def _completed(cell: dict[str, Any], bare: bool) -> dict[str, Any]:
    """The cell with every field that its type requires."""
    cell = {"cell_type": "code", **cell}
    if bare:
        cell.pop("outputs", None)
        cell.pop("attachments", None)
    cell["source"] = "".join(cell.get("source") or "")
    cell["metadata"] = _of_type(cell.get("metadata") or {}, dict)
    if cell["cell_type"] == "code":
        cell["outputs"] = [_of_type(output, dict) for output in cell.get("outputs") or []]
        cell.setdefault("execution_count", None)
    elif cell["cell_type"] != "markdown":
        cell["cell_type"] = "raw"
    return cell
