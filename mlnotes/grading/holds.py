"""Reasons to hold a score for review that running the notebook does not show by itself."""

import re
import sys
from collections.abc import Iterator

from nbformat import NotebookNode

from mlnotes.grading.assignments import Assignment, grade_id, is_test
from mlnotes.grading.running.jobs import Result

NO_CODE = re.compile(r"^\s*(#.*|pass|\.\.\.)\s*$", re.MULTILINE)
IMPORTED = re.compile(r"^\s*(?:from|import|%run)\s+(?:-\w\s+)?([\w ,]+)", re.MULTILINE)


def empty_tests(assignment: Assignment) -> Iterator[str]:
    for test in filter(is_test, assignment.edition.cells):
        if assignment.points[grade_id(test)] and not NO_CODE.sub("", test.source).strip():
            yield f"the test {grade_id(test)} has no code, so it gives its points to everyone"


def newer_python(saved: NotebookNode, result: Result) -> Iterator[str]:
    """A syntax error here may have been valid in the Python that saved the notebook."""
    info = saved.metadata.get("language_info")
    version = re.match(r"3\.(\d\d?)\b", str(info.get("version")) if isinstance(info, dict) else "")
    here = any("SyntaxError" in cell.text for cell in result.cells.values())
    there = any(o.get("ename") == "SyntaxError" for c in saved.cells for o in c.get("outputs", []))
    if here and not there and version and int(version[1]) > sys.version_info.minor:
        yield f"an answer has a syntax error here, but was written for Python {version[0]}"


def own_modules(
    assignment: Assignment, notebook: NotebookNode, result: Result, handed_in: list[str]
) -> Iterator[str]:
    """A module among the paths `handed_in` is never run.

    That may matter if it replaces one of the assignment's, or is imported where points were lost.
    """
    paths = [path for path in handed_in if path.endswith(".py")]
    names = {file.stem for file in assignment.files if file.suffix == ".py"}
    if paths and any(cell.points < cell.max_points for cell in result.cells.values()):
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        names |= set(re.findall(r"\w+", " ".join(IMPORTED.findall(code)))) - {"mlnotes"}
    for name in sorted(names):
        renamed = rf"(^|[/_]){re.escape(name)}((-\d+| ?\(\d+\))?\.py$|/)"  # as an LMS may have it
        if any(re.search(renamed, path) for path in paths):
            yield f"the student handed in a module of their own, {name}, which was not run"
