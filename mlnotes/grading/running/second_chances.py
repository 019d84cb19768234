"""Other notebooks to make from a submission, for the tests that fail when it runs as it stands.

People run cells in any order. They keep a helper at the end, and spoil a function to see what
happens. So the answers get a run on their own, with just the helpers that they name.
"""

import builtins
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from nbformat import NotebookNode

from mlnotes.course.analysis import Statement, check_calls, dependencies, parse
from mlnotes.course.cells import nbgrader_metadata
from mlnotes.grading.running.jobs import Job

FILLS = re.compile(r"^\s*(\w+)[.\[]", re.MULTILINE)  # as table[key] = ... and rows.append(...) do


def answers_alone(job: Job, swaps: Mapping[str, str]) -> NotebookNode:
    """The assignment's cells, with what each needs from the learner's other cells put before it.

    `swaps` has another source for some of the answers, by grade id.
    """
    helpers, bound, cells = dict(_own_statements(job)), set(vars(builtins)), []
    for index, cell in enumerate(job.notebook["cells"]):
        if index in job.added or cell["cell_type"] != "code":
            continue
        metadata = nbgrader_metadata(cell)
        source = swaps.get(metadata.get("grade_id", ""), cell["source"])
        code, is_answer = parse(source), metadata.get("solution")
        bound |= code.binds
        if (missing := code.reads - bound) and (is_answer or metadata.get("grade")):
            # A test may borrow from an added cell, but not from a later answer.
            usable = {h: at for h, at in helpers.items() if is_answer or at in job.added}
            usable = {h: at for h, at in usable.items() if not h.binds <= bound}
            if missing.difference(*(helper.binds for helper in usable)):
                missing |= {"*"}  # the rest may come from an `import *`
            for helper in dependencies(missing, _nearest(usable, index)):
                cells.append(NotebookNode(cell_type="code", source=helper.source, metadata={}))
                bound |= helper.binds
        cells.append(NotebookNode(cell, source=source))
    return NotebookNode(cells=cells)


def needs_helpers(job: Job) -> bool:
    """Whether an answer or a test needs a name that only a later or an added cell defines."""
    code = {i for i, cell in enumerate(job.notebook["cells"]) if cell["cell_type"] == "code"}
    return len(answers_alone(job, {})["cells"]) > len(code - job.added)


def second_tries(job: Job) -> Iterator[tuple[str, str]]:
    """The name and the source of each function that the learner wrote and then checked."""
    latest: dict[str, str] = {}
    for statement, _ in _own_statements(job):
        latest |= dict.fromkeys(statement.binds, statement.source if statement.is_function else "")
        for call in check_calls(statement.source):
            if call.top_level and (source := latest.pop(call.exercise, "")):
                yield call.exercise, source


def _own_statements(job: Job) -> Iterator[tuple[Statement, int]]:
    """The learner's statements, each with the index of its cell.

    One that fills a list or a table made earlier in its cell counts as binding that name too.
    """
    for index, cell in enumerate(job.notebook["cells"]):
        is_theirs = index in job.added or nbgrader_metadata(cell).get("solution")
        if cell["cell_type"] == "code" and is_theirs:
            made = set[str]()
            for part in parse(cell["source"]).statements:
                filled = made.intersection(() if part.is_function else FILLS.findall(part.source))
                made |= part.binds
                yield replace(part, binds=part.binds | filled), index


def _nearest(helpers: dict[Statement, int], index: int) -> list[Statement]:
    """The helpers above this cell, and those below it that are in the first cell to bind a name."""
    first = {name: at for helper, at in reversed(helpers.items()) for name in helper.binds}
    return [h for h, at in helpers.items() if at < index or any(first[n] == at for n in h.binds)]
