"""Other ways to read a notebook, for the tests that fail when it is run from top to bottom.

People run cells in any order. They keep a helper at the end, and spoil a function to see what
happens. So the answers get a run on their own, with just the helpers that they name.
"""

import builtins
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from nbformat import NotebookNode

from mlnotes.course.analysis import needed, parse
from mlnotes.course.cells import nbgrader_metadata
from mlnotes.grading.running.jobs import Job

FILLS = re.compile(r"^\s*(\w+)[.\[]", re.MULTILINE)  # as table[key] = ... and rows.append(...) do
CHECKED = re.compile(r"""^(?:mlnotes\.)?check\(\s*["'](\w+)["']""", re.MULTILINE)


@dataclass(frozen=True)
class Helper:
    """One of the learner's statements, and the index of its cell."""

    index: int
    source: str
    binds: frozenset[str]
    uses: frozenset[str]
    function: bool


def answers_alone(job: Job, swaps: Mapping[str, str]) -> NotebookNode:
    """The assignment's cells, with what each needs from the learner's other cells put before it.

    `swaps` has another source for some of the answers, by grade id.
    """
    helpers, bound, cells = list(_helpers(job)), set(vars(builtins)), []
    for index, cell in enumerate(job.notebook["cells"]):
        if index in job.added or cell["cell_type"] != "code":
            continue
        marks = nbgrader_metadata(cell)
        source = swaps.get(marks.get("grade_id", ""), cell["source"])
        code = parse(source)
        wanted = code.uses - code.binds - bound
        if wanted and (marks.get("solution") or marks.get("grade")):
            taken = bound | code.binds
            free = [h for h in helpers if not h.binds <= taken]
            free = [h for h in free if h.index in job.added or marks.get("solution")]
            wanted |= {"*"} if wanted.difference(*(h.binds for h in free)) else set()
            for helper in needed(wanted, _nearest(free, index)):
                cells.append(NotebookNode(cell_type="code", source=helper.source, metadata={}))
                bound |= helper.binds
        cells.append(NotebookNode(cell, source=source))
        bound |= code.binds
    return NotebookNode(cells=cells)


def misses_helpers(job: Job) -> bool:
    """Whether some answer or test names a thing that the assignment's cells above do not define."""
    given = [i for i, cell in enumerate(job.notebook["cells"]) if cell["cell_type"] == "code"]
    return len(answers_alone(job, {})["cells"]) > len(set(given) - job.added)


def second_tries(job: Job) -> Iterator[tuple[str, str]]:
    """Each function that the learner wrote and checked for themselves, with that source."""
    latest: dict[str, str] = {}
    for helper in _helpers(job):
        latest |= dict.fromkeys(helper.binds, helper.source if helper.function else "")
        for name in CHECKED.findall(helper.source):
            if source := latest.pop(name, ""):
                yield name, source


def _helpers(job: Job) -> Iterator[Helper]:
    for index, cell in enumerate(job.notebook["cells"]):
        if cell["cell_type"] == "code" and (
            index in job.added or nbgrader_metadata(cell).get("solution")
        ):
            lines, made = cell["source"].split("\n"), set[str]()
            for part in parse(cell["source"]).statements:
                source = "\n".join(lines[part.lines.start : part.lines.stop])
                filled = made.intersection(() if part.function else FILLS.findall(source))
                made |= part.binds
                yield Helper(index, source, part.binds | filled, part.uses, part.function)


def _nearest(helpers: list[Helper], index: int) -> list[Helper]:
    """Those above the cell; and from below it, each name as its first cell there defines it."""
    home = {name: helper.index for helper in reversed(helpers) for name in helper.binds}
    return [h for h in helpers if h.index < index or any(home[n] == h.index for n in h.binds)]
