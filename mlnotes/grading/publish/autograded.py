"""The notebook that Formgrader shows: the student's work with the grader's results in it.

Formgrader renders Markdown and HTML unchecked, in a page that can change grades. So all that a
student wrote or drew is rendered here, and stored as HTML that is safe.
"""

import json
import shlex
from collections.abc import Set
from html import escape
from pathlib import Path
from typing import Any

from mlnotes.grading.assignments import Assignment, Submission, grade_id, is_answer
from mlnotes.grading.publish.markup import Renderer, safe
from mlnotes.grading.running.jobs import Result

# This metadata tells our notebooks from those that `nbgrader autograde` writes in the same place.
OURS = {"mlnotes": {"rendered": True}}
# Nothing is drawn outside this box, and Formgrader's MathJax leaves it alone.
BOX = '<div class="tex2jax_ignore" style="overflow: auto; contain: paint">{}</div>'
SAVED = "<p><i>Saved by the student. The cell did not show this when the grader ran it.</i></p>"
HELD = """<div class="alert alert-warning"><b>The grader held this score for review:</b>
<ul>{causes}</ul> To settle it, give a mark to any test below, or accept it as it stands with
<code>mlnotes accept STUDENT --lesson {lesson}</code>.</div>"""
MOST_OUTPUTS = 100  # of one cell


def autograded(work: Submission, result: Result) -> bytes:
    """The contents of the file in autograded/."""
    assignment, renderer = work.assignment, Renderer()
    given = {grade_id(c) or (c.cell_type, c.source): c for c in assignment.edition.cells}
    cells = [_held(result.doubts, assignment)] if result.doubts else []
    for index, cell in enumerate(work.notebook.cells):
        original = given.get(grade_id(cell)) or given.get((cell.cell_type, cell.source))
        shown: dict[str, Any] = dict(
            cell_type=cell.cell_type,
            id=cell.id if grade_id(cell) else f"added-{index}",
            metadata=original.metadata if original else {"tags": ["added"]},
            source=cell.source,
        )
        if cell.cell_type == "code":
            shown.update(execution_count=None, outputs=_outputs(work, index, result, renderer))
        elif original and not is_answer(original) and cell.source == original.source:
            if "attachments" in original:
                shown["attachments"] = original.attachments
        elif cell.cell_type == "raw":
            shown.update(cell_type="markdown", source=boxed(renderer.text(cell.source)))
        else:
            shown["source"] = boxed(renderer.markdown(cell.source, cell.get("attachments")))
        cells.append(shown)
    metadata = work.notebook.metadata | OURS
    notebook = dict(cells=cells, metadata=metadata, nbformat=4, nbformat_minor=5)
    return json.dumps(notebook, ensure_ascii=False).encode("utf-8", "replace")


def _held(doubts: tuple[str, ...], assignment: Assignment) -> dict[str, Any]:
    """A cell that tells the marker why the score is held."""
    causes = "".join(f"<li>{escape(doubt)}</li>" for doubt in doubts)
    html = HELD.format(causes=causes, lesson=escape(shlex.quote(assignment.lesson)))
    return dict(cell_type="markdown", id="mlnotes-held", metadata={}, source=boxed(html))


def _outputs(work: Submission, index: int, result: Result, renderer: Renderer) -> list[Any]:
    """What a code cell showed when it was run. For a marker, saved figures stand in for none."""
    cell = work.notebook.cells[index]
    test = result.cells.get(grade_id(cell))
    if test and not test.passed:
        return [dict(output_type="error", ename="Failed", evalue="", traceback=[test.text])]
    text = test.text if test else result.outputs.get(index)
    printed = [dict(output_type="stream", name="stdout", text=text)] if text else []
    displays = result.displays.get(index, [])
    shown = [renderer.output(bundle) for bundle in displays[:MOST_OUTPUTS]]
    if index in work.marked_by_hand and not any(map(_is_rich, displays)):
        saved = [output.data for output in cell.outputs if _is_rich(output.get("data"))]
        shown += [SAVED + "".join(map(renderer.output, saved[:MOST_OUTPUTS]))] if saved else []
    return printed + [
        dict(output_type="display_data", metadata={}, data={"text/html": boxed(html)})
        for html in shown
    ]


def _is_rich(bundle: Any) -> bool:
    """Whether an output is more than plain text."""
    kinds = ("image/", "text/html", "text/markdown", "text/latex")
    return isinstance(bundle, dict) and any(kind.startswith(kinds) for kind in bundle)


def boxed(html: str) -> str:
    """The HTML on one line, which Markdown passes on as it is."""
    return BOX.format(html.replace("\r", "").replace("\n", "&#10;"))


def rendered_cells(path: Path, wanted: Set[str]) -> dict[str, tuple[str, str]]:
    """Read back the wanted cells, by grade id or else id: each one's type, and its HTML.

    A file that `autograded` did not write gives nothing, since it may hold hidden tests.
    """
    try:
        notebook = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    cells = {}
    for cell in notebook["cells"] if notebook["metadata"].get("mlnotes") else ():
        if (name := grade_id(cell) or cell.get("id")) not in wanted:
            continue
        parts = ["".join(cell["source"])] if cell["cell_type"] == "markdown" else []
        for output in cell.get("outputs", []):
            if output["output_type"] == "stream":
                parts.append(f"<pre>{escape(''.join(output['text']))}</pre>")
            parts.append("".join(output.get("data", {}).get("text/html", "")))
        cells[name] = cell["cell_type"], safe("".join(parts))
    return cells
