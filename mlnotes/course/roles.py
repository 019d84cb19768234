"""nbgrader's metadata for a lesson, worked out from what each cell holds."""

import hashlib
import re
from typing import Any

from nbformat import NotebookNode, from_dict

from mlnotes.checking import Quiz
from mlnotes.course.lessons import CourseError
from mlnotes.exercises import find

POINTS = {"function": 2, "question": 1, "written": 4}
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def stamp(notebook: NotebookNode) -> None:
    """Give each cell without a grade id its role. Ids and points that are there never change."""
    notebook.metadata = from_dict({"kernelspec": KERNEL, "language_info": {"name": "python"}})
    notebook.nbformat_minor = 5
    taken = {cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells}
    seen: set[str] = set()
    for cell in notebook.cells:
        grade_id = cell.metadata.get("nbgrader", {}).get("grade_id")
        if not grade_id or grade_id in seen:  # a new cell, or a pasted copy of an old one
            flags = {"grade": False, "locked": False, "solution": False, "task": False}
            cell.metadata.nbgrader = from_dict(flags | {"schema_version": 3} | role(cell, taken))
            grade_id = cell.metadata.nbgrader.grade_id
            if grade_id in taken:
                raise CourseError(f"two cells would have the grade id {grade_id}. Remove one.")
        cell.id = grade_id
        taken.add(grade_id)
        seen.add(grade_id)


def role(cell: NotebookNode, taken: set[str]) -> dict[str, Any]:
    if "BEGIN SOLUTION" in cell.source and cell.cell_type == "markdown":
        points = POINTS["written"]
        return {"grade_id": "written_answer", "solution": True, "grade": True, "points": points}
    if "BEGIN SOLUTION" in cell.source:
        defined = re.findall(r"^(?:def (\w+)|(\w+) = )", cell.source, re.MULTILINE)
        if not defined:
            raise CourseError(f"this answer cell defines nothing:\n{cell.source}")
        return {"grade_id": "".join(defined[-1]), "solution": True}
    if cell.cell_type == "code" and (call := re.match(r'check\("(\w+)"', cell.source)):
        points = POINTS["question" if isinstance(find(call[1]), Quiz) else "function"]
        return {"grade_id": f"check_{call[1]}", "grade": True, "locked": True, "points": points}
    grade_id = cell.source
    while grade_id is cell.source or grade_id in taken:
        grade_id = f"cell-{hashlib.sha256(grade_id.encode()).hexdigest()[:8]}"
    return {"grade_id": grade_id, "locked": True}
