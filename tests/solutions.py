"""The answers in the lessons' notebooks, as the tests need them."""

import functools
import linecache

from mlnotes.course.lessons import blank, solution


def answer_cells(notebook):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    return {cell.id: cell.source for cell in cells if cell.metadata.nbgrader.solution}


def define(source, namespace=None):
    """Run the source as a notebook cell would be run, and return its namespace."""
    namespace, name = dict(namespace or {}), f"<cell {hash(source)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    exec(compile(source, name, "exec"), namespace)
    return namespace


@functools.cache
def answers(lesson, solved=True):
    """The namespace that a lesson's imports and answer cells make, with no other cell run."""
    notebook = solution(lesson) if solved else blank(lesson)
    imports = next(cell.source for cell in notebook.cells if cell.cell_type == "code")
    return define("\n".join([imports, *answer_cells(notebook).values()]))


@functools.cache
def sources(lesson):
    return answer_cells(solution(lesson))
