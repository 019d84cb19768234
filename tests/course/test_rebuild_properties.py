"""Whatever is done to a notebook, in whatever order, nothing typed in it is lost."""

import copy

import nbformat
from hypothesis import given, settings
from hypothesis import strategies as st

from mlnotes.course.rebuild import rebuild
from tests.course import samples
from tests.course.samples import add, answered, lesson, sources

EDITION = lesson()
STARTS = {"blank": EDITION, "done": answered(EDITION), "old": lesson(second="cube", words="Old")}
TEXTS = [
    "def double(x):\n    y = x + {0}\n    return y + {0}",
    "def halve(x):\n    return helper(x) + {0}",
    "def helper(x):\n    return {0}",
    "def double(x):  # {0}\n    raise NotImplementedError()",
    "def double(x {0}",
    'which = "{0}"',
    "size = {0}",
    "    return {0}",
    "A note, {0}.",
]
ACTIONS = ["add", "note", "type", "append", "duplicate", "delete"]
ACTIONS += ["move", "split", "merge", "markdown", "forget", "strip"]
EDITS = st.tuples(
    st.sampled_from(ACTIONS), st.integers(0, 15), st.integers(0, 15), st.sampled_from(TEXTS)
)


def apply(notebook, action, index, other, text):
    index %= len(notebook.cells)
    cell = notebook.cells[index]
    match action:
        case "add" | "note":
            add(notebook, index, text, "code" if action == "add" else "markdown")
        case "type":
            cell.source = text
        case "append":
            cell.source += "\n" + text
        case "duplicate":
            samples.duplicate(notebook, index, other)
        case "delete" if len(notebook.cells) > 1:
            notebook.cells.pop(index)
        case "move":
            notebook.cells.insert(other, notebook.cells.pop(index))
        case "split":
            samples.split(notebook, index, other % 4)
        case "merge" if index + 1 < len(notebook.cells):
            samples.merge(notebook, index)
        case "markdown":
            samples.to_markdown(notebook, index)
        case "forget":
            cell.metadata = {}
        case "strip":
            samples.strip(notebook)


def typed_lines(notebook):
    return {line for source in sources(notebook) for line in source.split("\n") if "777" in line}


@settings(max_examples=200)
@given(st.sampled_from(list(STARTS)), st.lists(EDITS, max_size=10))
def test_nothing_typed_is_lost_and_a_second_rebuild_changes_nothing(start, edits):
    notebook = copy.deepcopy(STARTS[start])
    for number, (action, index, other, text) in enumerate(edits):
        apply(notebook, action, index, other, text.format(f"777{number}"))
    result = rebuild(notebook, EDITION).notebook

    assert typed_lines(result) == typed_lines(notebook)
    graded = [cell for cell in result.cells if "nbgrader" in cell.metadata]
    assert [cell.metadata for cell in graded] == [cell.metadata for cell in EDITION.cells]
    for cell, original in zip(graded, EDITION.cells):
        assert cell.source == original.source or cell.metadata.nbgrader.solution
    assert len({cell.id for cell in result.cells}) == len(result.cells)
    nbformat.validate(copy.deepcopy(result))
    assert sources(rebuild(result, EDITION).notebook) == sources(result)
