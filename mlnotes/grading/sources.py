"""Read a notebook in the course's source/ folder as an assignment, or say why it is not one."""

import re
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils
from traitlets.config import Config

from mlnotes.course.cells import without_hidden
from mlnotes.course.edition import grader_edition
from mlnotes.course.reading import read_file
from mlnotes.grading.assignments import Assignment, digest, grade_id, has_points, is_answer
from mlnotes.paths import NOTEBOOKS, SOLUTIONS

COPY_SUFFIX = re.compile(r"(-Copy\d+| - Copy| copy( \d+)?| ?\(\d+\))+$")
DELIMITERS = {  # nbgrader's default words, and the setting that can replace them
    "BEGIN HIDDEN TESTS": ("ClearHiddenTests", "begin_test_delimeter"),
    "END HIDDEN TESTS": ("ClearHiddenTests", "end_test_delimeter"),
    "BEGIN MARK SCHEME": ("ClearMarkScheme", "begin_mark_scheme_delimeter"),
    "END MARK SCHEME": ("ClearMarkScheme", "end_mark_scheme_delimeter"),
}


class Unusable(Exception):
    """A source notebook cannot be used as an assignment. The text gives the cause."""


def load(path: Path, files: list[Path], config: Config, root: Path) -> Assignment:
    """Read a source notebook of the course in `root`. `files` are the data beside it."""

    def included(end: str) -> list[NotebookNode]:
        name = config.IncludeHeaderFooter.get(end)
        return grader_edition(read_file(root / name), config).cells if name else []

    try:
        if _as_shipped(path):
            notebook, solutions = read_file(NOTEBOOKS / path.name), {}
        else:
            source = read_file(path)
            solutions = {grade_id(cell): cell.source for cell in source.cells if is_answer(cell)}
            notebook = grader_edition(source, config)
        header, footer = included("header"), included("footer")
    except Exception as error:  # nbgrader's preprocessors raise many kinds
        cause = str(error.__context__ or error).strip().partition("\n")[0].rstrip(".")
        advice = ". `nbgrader update` renews it" if "schema version" in cause else ""
        raise Unusable(cause + advice) from error
    notebook.metadata.setdefault("kernelspec", {"name": "python3", "display_name": "Python 3"})
    stamp = _stamp(notebook, files)
    notebook.cells = [*header, *notebook.cells, *footer]
    _use_default_delimiters(notebook, config)
    for cell in filter(is_answer, notebook.cells):  # a blank answer is shown in the feedback
        cell.source = without_hidden(cell.source)
    refusal = _why_not_gradable(notebook, config)
    return Assignment(path.parent.name, path.stem, notebook, files, stamp, refusal, solutions)


def copies(loaded: Mapping[Path, Assignment]) -> dict[Path, Path]:
    """Each notebook that is a copy of another in its folder, with the path of that original."""
    found: dict[Path, Path] = {}
    originals: list[Path] = []
    for path in sorted(loaded, key=lambda p: (p.parent, p.stem != p.parent.name, len(p.stem))):
        if original := next((o for o in originals if _is_copy(loaded[path], loaded[o])), None):
            found[path] = original
        else:
            originals.append(path)
    return found


def _is_copy(one: Assignment, original: Assignment) -> bool:
    return one.lesson == original.lesson and (
        COPY_SUFFIX.sub("", one.notebook) == original.notebook
        or [c.source for c in one.edition.cells] == [c.source for c in original.edition.cells]
    )


def _as_shipped(path: Path) -> bool:
    """Whether this is an unedited lesson that hides nothing, so its ready-made edition will do."""
    data = path.read_bytes()
    if b"BEGIN HIDDEN TESTS" in data or b"BEGIN MARK SCHEME" in data:
        return False
    return (NOTEBOOKS / path.name).is_file() and (SOLUTIONS / path.name).read_bytes() == data


def _stamp(notebook: NotebookNode, files: list[Path]) -> str:
    """A digest of the code, the points and the data. Gradebooks store it, so it must not change."""
    scored = [
        (grade_id(cell), cell.source, cell.metadata.get("nbgrader", {}).get("points"))
        for cell in notebook.cells
        if cell.cell_type == "code" or has_points(cell) or is_answer(cell)
    ]
    contents = [inner for file in files for inner in [file, *sorted(file.rglob("*"))]]
    return digest(scored, [digest(file.read_bytes()) for file in contents if file.is_file()])


def _use_default_delimiters(notebook: NotebookNode, config: Config) -> None:
    """Add nbgrader's default words, which mlnotes looks for, beside any that the course has set."""
    for default, (section, setting) in DELIMITERS.items():
        if (own := config[section].get(setting, default)) != default:
            line = re.compile(rf"^.*{re.escape(own)}.*", re.MULTILINE)
            for cell in notebook.cells:
                cell.source = line.sub(rf"\g<0>  # {default}", cell.source)


def _why_not_gradable(notebook: NotebookNode, config: Config) -> str:
    kernel = notebook.metadata.kernelspec
    language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name")
    if not (language or "python").lower().startswith("python"):
        return f"its kernel is {language}, and mlnotes runs Python only"
    # An AUTOTEST line is a comment until nbgrader expands it, so it would pass everyone.
    word = re.escape(config.InstantiateTests.get("autotest_delimiter", "AUTOTEST"))
    for cell in filter(utils.is_grade, notebook.cells):
        if cell.cell_type == "code" and re.search(rf"^\s*#.*{word}", cell.source, re.MULTILINE):
            return f"the cell {grade_id(cell)} uses AUTOTEST, so write its tests out"
    return ""
