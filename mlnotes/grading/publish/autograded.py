"""The notebook that Formgrader shows: the student's work with the grader's results in it.

Formgrader renders Markdown and HTML unchecked, in a page that can change grades. So all that a
student wrote or drew is rendered here, and stored as HTML that is safe.
"""

import json
import shlex
from collections.abc import Set
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbformat import NotebookNode

from mlnotes.grading.assignments import Assignment, grade_id, is_answer, is_test, marked_cells
from mlnotes.grading.running.jobs import Result

if TYPE_CHECKING:
    from mlnotes.grading.publish.markup import Renderer

OURS = {"mlnotes": {"rendered": True}}  # in the metadata; nbgrader's autograde writes here too
# Nothing is drawn outside this box, and Formgrader's MathJax leaves it alone.
BOX = '<div class="tex2jax_ignore" style="overflow: auto; contain: paint">{}</div>'
SAVED = "<p><i>Saved by the student. The cell did not show this when the grader ran it.</i></p>"
HELD = """<div class="alert alert-warning"><b>The grader held this score for review:</b>
<ul>{causes}</ul> To settle it, give a mark to any test below, or accept it as it stands with
<code>mlnotes accept STUDENT --lesson {lesson}</code>.</div>"""
MOST_OUTPUTS = 100  # of one cell


def autograded(rebuilt: NotebookNode, assignment: Assignment, result: Result) -> bytes:
    """The file's contents."""
    given = {grade_id(c): c for c in assignment.edition.cells if grade_id(c)}
    unlabelled = {(c.cell_type, c.source): c for c in assignment.edition.cells if not grade_id(c)}
    originals = [
        given.get(grade_id(cell)) or unlabelled.get((cell.cell_type, cell.source))
        for cell in rebuilt.cells
    ]
    added = {index for index, ours in enumerate(originals) if ours is None}
    marked = marked_cells(rebuilt, added, assignment.unanswered(rebuilt))
    by_hand = {index for cell, answers in marked if not is_test(cell) for index in answers}
    work, cells = Work(result), [_held(result.doubts, assignment)] if result.doubts else []
    for index, (cell, ours) in enumerate(zip(rebuilt.cells, originals)):
        saved: dict[str, Any] = dict(
            cell_type=cell.cell_type,
            id=cell.id if grade_id(cell) else f"added-{index}",
            metadata=ours.metadata if ours else {"tags": ["added"]},
            source=cell.source,
        )
        if cell.cell_type == "code":
            saved.update(execution_count=None, outputs=work.outputs(index, cell, index in by_hand))
        elif not ours or is_answer(ours) or cell.source != ours.source:
            saved.update(cell_type="markdown", source=work.text(cell))
        elif "attachments" in ours:
            saved["attachments"] = ours.attachments
        cells.append(saved)
    notebook = dict(cells=cells, metadata=rebuilt.metadata | OURS, nbformat=4, nbformat_minor=5)
    return json.dumps(notebook, ensure_ascii=False).encode("utf-8", "replace")


def _held(doubts: tuple[str, ...], assignment: Assignment) -> dict[str, Any]:
    """A cell that tells the marker why the score is held."""
    causes = "".join(f"<li>{escape(doubt)}</li>" for doubt in doubts)
    html = HELD.format(causes=causes, lesson=escape(shlex.quote(assignment.lesson)))
    return dict(cell_type="markdown", id="mlnotes-held", metadata={}, source=boxed(html))


class Work:
    """The student's part of one notebook."""

    def __init__(self, result: Result) -> None:
        self.result = result

    @cached_property
    def renderer(self) -> "Renderer":
        from mlnotes.grading.publish.markup import Renderer  # most lessons have nothing to render

        return Renderer()

    def text(self, cell: NotebookNode) -> str:
        if cell.cell_type == "raw":
            return boxed(self.renderer.text(cell.source))
        return boxed(self.renderer.markdown(cell.source, cell.get("attachments")))

    def outputs(self, index: int, cell: NotebookNode, by_hand: bool) -> list[dict[str, Any]]:
        test = self.result.cells.get(grade_id(cell))
        if test and not test.passed:
            return [dict(output_type="error", ename="Failed", evalue="", traceback=[test.text])]
        text = test.text if test else self.result.outputs.get(index)
        printed = [dict(output_type="stream", name="stdout", text=text)] if text else []
        displays = self.result.displays.get(index, [])
        shown = [self.renderer.output(bundle) for bundle in displays[:MOST_OUTPUTS]]
        if by_hand and not any(map(_is_rich, displays)):
            saved = [output.get("data") for output in cell.outputs]
            if saved := list(filter(_is_rich, saved))[:MOST_OUTPUTS]:
                shown.append(SAVED + "".join(map(self.renderer.output, saved)))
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
    """The type of each wanted cell, and its text or its outputs as HTML, by grade id or else id.

    A file that was not written here gives nothing, since it may hold hidden tests.
    """
    from mlnotes.grading.publish.markup import safe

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
