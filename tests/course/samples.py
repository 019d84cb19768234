"""A small lesson, and the things that learners and their editors do to notebooks."""

import copy
import zlib

import nbformat
from nbformat import v4

from mlnotes.course.edition import learner_edition

DOUBLE = "def double(x):\n    twice = 2 * x\n    return twice"
HALVE = "def halve(x):\n    return x / 2"
WRONG = "def double(x):\n    return 3 * x"
ANSWERS = {"double": DOUBLE, "halve": HALVE, "which": 'which = "b"'}


def lesson_cell(kind, source, grade_id=None, **marks):
    grade_id = grade_id or f"cell-{zlib.crc32(source.encode()):08x}"
    cell = v4.new_code_cell(source) if kind == "code" else v4.new_markdown_cell(source)
    flags = {"grade": False, "solution": False, "locked": not marks.get("solution")}
    cell.metadata.nbgrader = {"schema_version": 3, "grade_id": grade_id, **flags, **marks}
    cell.id = grade_id
    return cell


def exercise(name, source):
    return [
        lesson_cell("code", source, name, solution=True),
        lesson_cell("code", f'check("{name}", {name})', f"check_{name}", grade=True, points=2),
    ]


def function(name):
    body = "    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION"
    return exercise(name, f'def {name}(x):\n    """The {name} of x."""\n{body}')


def lesson(title="Doubling", first="double", second="halve", question="which", words="Newest"):
    cells = [
        lesson_cell("markdown", f"# 01 · {title}\n\n{words} opening of {title}."),
        lesson_cell("code", "import math"),
        lesson_cell("markdown", f"## Exercise: `{first}` it\n\n{words} words on {first}."),
        *function(first),
        lesson_cell("code", f"size = 10\nprint({title!r}, size)"),
        lesson_cell("markdown", f"## The way back\n\nNow write {second}."),
        *function(second),
        lesson_cell("markdown", f"Is {question} (a) or (b)?"),
        *exercise(question, f'### BEGIN SOLUTION\n{question} = "b"\n### END SOLUTION'),
    ]
    return learner_edition(nbformat.from_dict(v4.new_notebook(cells=cells)))


def at(notebook, grade_id):
    """The index of the first cell with this grade id."""
    ids = [cell.metadata.get("nbgrader", {}).get("grade_id") for cell in notebook.cells]
    return ids.index(grade_id)


def cell(notebook, grade_id):
    return notebook.cells[at(notebook, grade_id)]


def answered(edition, **answers):
    notebook = copy.deepcopy(edition)
    for name, source in (answers or ANSWERS).items():
        cell(notebook, name).source = source
    return notebook


def sources(notebook):
    return [cell.source for cell in notebook.cells]


def add(notebook, index, source, kind="code"):
    new = v4.new_code_cell(source) if kind == "code" else v4.new_markdown_cell(source)
    notebook.cells.insert(index, new)
    return new


def duplicate(notebook, index, to=None):
    twin = copy.deepcopy(notebook.cells[index])
    twin.id = v4.new_code_cell().id
    notebook.cells.insert(index + 1 if to is None else to, twin)
    return twin


def split(notebook, index, line):
    lines = notebook.cells[index].source.split("\n")
    duplicate(notebook, index).source = "\n".join(lines[line:])
    notebook.cells[index].source = "\n".join(lines[:line])


def merge(notebook, index):
    notebook.cells[index].source += "\n\n" + notebook.cells.pop(index + 1).source


def to_markdown(notebook, index):
    changed = notebook.cells[index]
    changed.cell_type = "markdown"
    changed.pop("outputs", None)
    changed.pop("execution_count", None)


def strip(notebook):
    for each in notebook.cells:
        each.metadata = {}
        each.pop("id", None)
    return notebook


def as_colab(notebook):
    notebook.nbformat_minor = 0
    notebook.metadata = {"colab": {"provenance": []}, "kernelspec": {"name": "python3"}}
    for number, each in enumerate(notebook.cells):
        each.pop("id", None)
        each.metadata["id"] = f"colab{number}"
    return notebook


def as_vs_code(notebook):
    notebook.metadata.kernelspec = {"display_name": ".venv", "name": "python3"}
    for each in notebook.cells:
        each.source = each.source.replace("\n", "\r\n")
        each.metadata["vscode"] = {"languageId": "python"}
    return notebook


def to_bytes(notebook):
    return v4.writes(notebook).encode("utf-8")


def show(notebook, name, sign):
    """Save what `check` shows for an exercise."""
    text = f"{sign} {name}: something."
    if sign == "✓":
        output = v4.new_output("stream", name="stdout", text=text)
    else:
        output = v4.new_output("error", ename="CheckFailed", evalue=text, traceback=[text])
    cell(notebook, f"check_{name}").outputs = [output]
