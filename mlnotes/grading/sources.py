"""Read a notebook in the course's source/ folder as an assignment, or say why it is none."""

import re
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils
from traitlets.config import Config

from mlnotes.course.cells import without_hidden
from mlnotes.course.reading import read_file
from mlnotes.grading.assignments import Assignment, digest, grade_id, is_answer, is_marked
from mlnotes.paths import NOTEBOOKS, SOLUTIONS

COPY = re.compile(r"(-Copy\d+| - Copy| copy( \d+)?| ?\(\d+\))+$")  # as copies are named
DELIMITERS = {  # the usual words, and the setting that can replace them
    "BEGIN HIDDEN TESTS": ("ClearHiddenTests", "begin_test_delimeter"),
    "END HIDDEN TESTS": ("ClearHiddenTests", "end_test_delimeter"),
    "BEGIN MARK SCHEME": ("ClearMarkScheme", "begin_mark_scheme_delimeter"),
    "END MARK SCHEME": ("ClearMarkScheme", "end_mark_scheme_delimeter"),
}


class Unusable(Exception):
    """A source notebook is no assignment as it stands. The text gives the cause."""


def load(path: Path, files: list[Path], config: Config, root: Path) -> Assignment:
    """Read a source notebook of the course in `root`."""
    try:
        shipped = _as_shipped(path)
        notebook = read_file(NOTEBOOKS / path.name if shipped else path)
        solutions = {grade_id(c): c.source for c in notebook.cells if not shipped and is_answer(c)}
        notebook = notebook if shipped else _cleared(notebook, config)
        header, footer = [
            _cleared(read_file(root / name), config).cells if name else list[NotebookNode]()
            for name in (config.IncludeHeaderFooter.get(end) for end in ("header", "footer"))
        ]
    except Exception as error:  # nbgrader's preprocessors raise many kinds
        cause = str(error.__context__ or error).strip().partition("\n")[0].rstrip(".")
        advice = ". `nbgrader update` renews it" * ("schema version" in cause)
        raise Unusable(cause + advice) from error
    notebook.metadata.setdefault("kernelspec", {"name": "python3", "display_name": "Python 3"})
    scored = [
        (grade_id(cell), cell.source, cell.metadata.get("nbgrader", {}).get("points"))
        for cell in notebook.cells
        if cell.cell_type == "code" or is_marked(cell) or is_answer(cell)
    ]
    contents = [inner for file in files for inner in [file, *sorted(file.rglob("*"))]]
    stamp = digest(scored, [digest(file.read_bytes()) for file in contents if file.is_file()])
    notebook.cells = [*header, *notebook.cells, *footer]
    _mark_secrets(notebook, config)
    refusal = _refusal(notebook, config)
    return Assignment(path.parent.name, path.stem, notebook, files, stamp, refusal, solutions)


def copies(loaded: Mapping[Path, Assignment]) -> dict[Path, Path]:
    """Each notebook that is another in its folder over again, with that original."""
    found = {}
    for folder, paths in groupby(loaded, lambda path: path.parent):
        originals: list[Path] = []
        for path in sorted(paths, key=lambda p: (p.stem != folder.name, len(p.stem))):
            twins = [other for other in originals if _repeats(loaded[path], loaded[other])]
            if twins:
                found[path] = twins[0]
            else:
                originals.append(path)
    return found


def _repeats(notebook: Assignment, original: Assignment) -> bool:
    def questions(assignment: Assignment) -> list[str]:
        return [cell.source for cell in assignment.edition.cells]

    named_so = COPY.sub("", notebook.notebook) == original.notebook
    return named_so or questions(notebook) == questions(original)


def _as_shipped(path: Path) -> bool:
    """Whether this is an unedited lesson whose learner's edition has all of its tests."""
    shipped, data = SOLUTIONS / path.name, path.read_bytes()
    whole = b"BEGIN HIDDEN TESTS" not in data and b"BEGIN MARK SCHEME" not in data
    return whole and (NOTEBOOKS / path.name).is_file() and shipped.read_bytes() == data


def _cleared(notebook: NotebookNode, config: Config) -> NotebookNode:
    """The source without its solutions. These imports are slow, and most courses need neither."""
    from nbgrader import preprocessors
    from nbgrader.nbgraderformat import MetadataValidator

    from mlnotes.course.edition import ClearAnswers, UnlockPractice

    MetadataValidator().validate_nb(notebook)
    for step in (
        preprocessors.LockCells,
        ClearAnswers,
        preprocessors.ClearOutput,
        preprocessors.ComputeChecksums,
        UnlockPractice,
    ):
        notebook, _ = step(config=config).preprocess(notebook, {})
    return notebook


def _mark_secrets(notebook: NotebookNode, config: Config) -> None:
    """Put the usual delimiters beside the course's own, and leave no secret in an answer's cell."""
    for usual, (section, setting) in DELIMITERS.items():
        if (own := config[section].get(setting, usual)) != usual:
            line = re.compile(rf"^.*{re.escape(own)}.*", re.MULTILINE)
            for cell in notebook.cells:
                cell.source = line.sub(rf"\g<0>  # {usual}", cell.source)
    for cell in filter(is_answer, notebook.cells):
        cell.source = without_hidden(cell.source)


def _refusal(notebook: NotebookNode, config: Config) -> str:
    kernel = notebook.metadata.kernelspec
    language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name")
    if not (language or "python").lower().startswith("python"):
        return f"its kernel is {language}, and mlnotes runs Python only"
    word = re.escape(config.InstantiateTests.get("autotest_delimiter", "AUTOTEST"))
    for cell in filter(utils.is_grade, notebook.cells):  # a comment, until nbgrader expands it
        if cell.cell_type == "code" and re.search(rf"^\s*#.*{word}", cell.source, re.MULTILINE):
            return f"the cell {grade_id(cell)} uses AUTOTEST, so write its tests out"
    return ""
