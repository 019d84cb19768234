"""Renew the saved outputs that would mislead a learner who opens a notebook again."""

import re
from collections.abc import Container
from pathlib import Path

from nbformat import NotebookNode, v4

from mlnotes.course.progress import progress
from mlnotes.plots.still import LEGIBLE, WAKE

WIDGET = "application/vnd.jupyter.widget-view+json"
_TABLE = re.compile(r"\d+ of \d+ exercises passed\.")


def explorers(notebook: NotebookNode) -> list[tuple[NotebookNode, NotebookNode]]:
    """Each saved output that has both widgets and a picture, with its cell."""
    outputs = [(cell, output) for cell in notebook.cells for output in cell.get("outputs", [])]
    return [pair for pair in outputs if {WIDGET, "image/png"} <= pair[1].get("data", {}).keys()]


def show_still_pictures(notebook: NotebookNode, live: Container[str]) -> None:
    """Show its picture in place of each explorer that is not among the kernel's `live` widgets."""
    for cell, output in explorers(notebook):
        # JupyterLab draws no widget in a cell that it does not trust.
        if output.data[WIDGET].get("model_id") not in live or not cell.metadata.get("trusted"):
            del output.data[WIDGET]
            note = _how_to_wake(output.metadata.get("image/png", {}))
            cell.outputs.insert(cell.outputs.index(output) + 1, note)


def _how_to_wake(picture: NotebookNode) -> NotebookNode:
    """The note under a still picture, which also keeps a narrow window from shrinking it."""
    style = f"min-width: {LEGIBLE * picture.get('width', 0):.0f}px"
    note = (
        f'<em class="mlnotes-still">{WAKE}</em>'
        f"<style>.jp-OutputArea:has(.mlnotes-still) img {{{style}}}</style>"
    )
    return v4.new_output("display_data", {"text/html": note, "text/plain": WAKE})


def recount_progress(notebook: NotebookNode, folder: Path) -> None:
    """Replace each saved table of the progress in `folder` with today's."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            text = output.get("data", {}).get("text/plain", "")
            if _TABLE.match(text) and "progress()" in cell.source:
                report = progress(folder)
                output.data = {"text/plain": repr(report), "text/html": report._repr_html_()}
                if len(cell.outputs) == 1:  # the table is its only output, and has a script
                    cell.metadata.trusted = True
