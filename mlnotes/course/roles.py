"""nbgrader's metadata for a lesson's source, worked out from what each cell holds."""

import hashlib
from typing import Any

from nbformat import NotebookNode, from_dict

from mlnotes.checking import Quiz
from mlnotes.course.analysis import check_calls, parse
from mlnotes.course.cells import nbgrader_metadata
from mlnotes.course.lessons import CourseError
from mlnotes.exercises import find

POINTS = {"function": 2, "question": 1, "written": 4}
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
DEFAULTS = {"grade": False, "locked": False, "solution": False, "task": False, "schema_version": 3}


def assign_roles(notebook: NotebookNode) -> None:
    """Give each cell without a grade id its role. Ids and points that are there never change."""
    notebook.metadata = from_dict({"kernelspec": KERNEL, "language_info": {"name": "python"}})
    notebook.nbformat_minor = 5
    taken = {nbgrader_metadata(cell).get("grade_id", "") for cell in notebook.cells}
    seen: set[str] = set()
    for cell in notebook.cells:
        grade_id = nbgrader_metadata(cell).get("grade_id")
        if not grade_id or grade_id in seen:  # a new cell, or a pasted copy of an old one
            cell.metadata.nbgrader = from_dict(DEFAULTS | _role(cell, taken))
            grade_id = cell.metadata.nbgrader.grade_id
            if grade_id in taken:
                raise CourseError(f"two cells would have the grade id {grade_id}. Remove one.")
        cell.id = grade_id
        taken.add(grade_id)
        seen.add(grade_id)


def _role(cell: NotebookNode, taken: set[str]) -> dict[str, Any]:
    """The metadata of a written answer, an answer in code, a check, or else a locked cell."""
    if "BEGIN SOLUTION" in cell.source and cell.cell_type == "markdown":
        points = POINTS["written"]
        return {"grade_id": "written_answer", "solution": True, "grade": True, "points": points}
    if "BEGIN SOLUTION" in cell.source:  # it is named after the last thing that it defines
        definitions = [s for s in parse(cell.source).statements if s.is_function or s.is_assignment]
        if not (names := [min(s.binds) for s in definitions if len(s.binds) == 1]):
            raise CourseError(f"this answer cell defines nothing, or is not Python:\n{cell.source}")
        return {"grade_id": names[-1], "solution": True}
    if cell.cell_type == "code" and (calls := check_calls(cell.source)) and calls[0].start == 0:
        name = calls[0].exercise
        points = POINTS["question" if isinstance(find(name), Quiz) else "function"]
        return {"grade_id": f"check_{name}", "grade": True, "locked": True, "points": points}
    grade_id = _hashed(cell.source)
    while grade_id in taken:  # another cell has the same text
        grade_id = _hashed(grade_id)
    return {"grade_id": grade_id, "locked": True}


def _hashed(text: str) -> str:
    return f"cell-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
