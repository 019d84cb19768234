"""Tell by its content which edition a notebook came from."""

import re
from collections import Counter
from collections.abc import Mapping

from nbformat import NotebookNode

from mlnotes.course.cells import as_given, labels, nbgrader_metadata, normalized

# A function's name, or a question's. Every cell of every edition is searched, so none is parsed.
_DEFINED = re.compile(r"^(?:def +|(?=\w+ *= *[\"']))(\w+)", re.MULTILINE)


def recognize(
    notebook: NotebookNode, editions: Mapping[str, NotebookNode], share: float = 0.0
) -> str | None:
    """The edition that `notebook` came from, if it holds at least that `share` of its cells."""
    scores = resemblance(notebook, editions, share)
    best = [name for name, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def resemblance(
    notebook: NotebookNode, editions: Mapping[str, NotebookNode], share: float = 0.0
) -> dict[str, float]:
    """A score for each edition that has at least that `share` of its cells in `notebook`.

    A cell is there if any of its clues is: its text, its grade id, or the name of its answer.
    """
    clues: set[str] = set()
    for cell in notebook["cells"]:
        clues.update(labels(cell), [normalized(cell["source"])], _DEFINED.findall(cell["source"]))
    found = {
        name: [hits for cell in edition["cells"] if (hits := _clues(cell) & clues)]
        for name, edition in editions.items()
    }
    # What several lessons have in common, such as the imports, tells none of them apart.
    lessons_with = Counter(clue for cells in found.values() for clue in set().union(*cells))
    return {
        name: sum(len(hits) / min(lessons_with[clue] for clue in hits) for hits in cells)
        for name, cells in found.items()
        if len(cells) >= max(2, share * len(editions[name]["cells"]))
        or (cells and len(cells) == sum(bool(_clues(cell)) for cell in editions[name]["cells"]))
    }


def _clues(cell: NotebookNode) -> set[str]:
    metadata = nbgrader_metadata(cell)
    names = _DEFINED.findall(cell["source"]) if metadata.get("solution") else []
    return {as_given(cell["source"]), metadata.get("grade_id", ""), *names} - {""}
