"""The notebook that Formgrader shows: the student's work with the grader's results in it.

Formgrader renders Markdown and raw cells as HTML, unchecked, in a page that can change grades.
So nothing that a student wrote may reach it as markup.
"""

import json
import re
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from mlnotes.grading.assignments import Assignment, grade_id
from mlnotes.grading.running import Result

MARKUP = re.compile(r"<[A-Za-z/!?]|\]\s*[(:]|```|~~~")  # a tag, a link or a picture, a fence


def autograded(rebuilt: NotebookNode, assignment: Assignment, result: Result) -> bytes:
    """The file's contents."""
    given = {grade_id(cell): cell for cell in assignment.edition.cells if grade_id(cell)}
    unlabelled = {c.source for c in assignment.edition.cells if not grade_id(c)}
    cells = []
    for index, cell in enumerate(rebuilt.cells):
        name, kind, source = grade_id(cell), cell.cell_type, cell.source
        ours = given.get(name)
        untouched = (
            source == ours.source and not is_solution(ours) if ours else source in unlabelled
        )
        if kind != "code" and not untouched:
            kind, source = "markdown", as_text(source)
        saved: dict[str, Any] = dict(
            cell_type=kind,
            id=cell.id if ours else f"added-{index}",
            metadata=ours.metadata if ours else {},
            source=source,
        )
        if kind == "code":
            saved.update(execution_count=None, outputs=_outputs(index, name, result))
        elif ours and "attachments" in ours:
            saved["attachments"] = ours.attachments
        cells.append(saved)
    notebook = dict(cells=cells, metadata=rebuilt.metadata, nbformat=4, nbformat_minor=5)
    return json.dumps(notebook, ensure_ascii=False).encode("utf-8", "replace")


def as_text(markdown: str) -> str:
    """Markdown as it is if it is harmless, and otherwise as a block that shows it literally."""
    if not MARKUP.search(markdown):
        return markdown
    return "\n".join(f"    {line}" for line in re.split(r"\r\n?|\n", markdown))


def _outputs(index: int, name: str, result: Result) -> list[dict[str, object]]:
    test = result.cells.get(name)
    if test and not test.passed:
        return [dict(output_type="error", ename="Failed", evalue="", traceback=[test.text])]
    text = test.text if test else result.outputs.get(index)
    return [dict(output_type="stream", name="stdout", text=text)] if text else []
