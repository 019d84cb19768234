"""Put a learner's answers and their own cells into an edition of the lesson.

`mlnotes update` and the grader share this, so both see the same answers in a notebook.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from nbformat import NotebookNode, from_dict

from mlnotes.course.analysis import excerpt
from mlnotes.course.answers import Answers, choose_answers, is_attempt, is_finished
from mlnotes.course.cells import labels, nbgrader_metadata, normalized
from mlnotes.course.layout import lay_out
from mlnotes.course.matching import LearnerCell, match
from mlnotes.course.outline import LessonCell, outline

_VALID_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_MOST_PASSES = 4
_LOCKS = ("nbgrader", "editable", "deletable")  # metadata that no cell of the learner's keeps


@dataclass(frozen=True)
class Rebuilt:
    """The rebuilt notebook, and a sentence for each thing that a person may want to know."""

    notebook: NotebookNode
    notes: list[str]
    added: frozenset[int]  # the indices of the cells that are the learner's own


def rebuild(notebook: NotebookNode, edition: NotebookNode) -> Rebuilt:
    """`edition` with the learner's work in it. Neither argument is changed."""
    originals, notes = outline(edition), list[str]()
    for _ in range(_MOST_PASSES):  # one repair can uncover another, by bringing two cells together
        before = [node["source"] for node in notebook["cells"]]
        cells = match(notebook, originals)
        answers = choose_answers(cells, originals)
        own = _own_cells(cells, answers)
        notes += _notes(cells, originals, answers, own)
        nodes = _assemble(cells, originals, answers, own)
        metadata = from_dict(edition["metadata"])
        notebook = NotebookNode(cells=nodes, metadata=metadata, nbformat=4, nbformat_minor=5)
        if [node["source"] for node in nodes] == before:
            break
    lesson = {original.id for original in originals}
    added = frozenset(index for index, node in enumerate(nodes) if node["id"] not in lesson)
    return Rebuilt(notebook, list(dict.fromkeys(notes)), added)


def _own_cells(cells: list[LearnerCell], answers: Answers) -> list[LearnerCell]:
    """What the learner added or changed, other than their answers."""
    own: list[LearnerCell] = []
    seen = set()
    for cell in cells:
        original = cell.original
        if cell.given:  # a demonstration pasted below a cell of theirs is part of an experiment
            pasted = original in seen and own and own[-1].order == cell.order - 1
            whole = original and original.role == "demonstration" and cell.text == original.text
            if pasted and whole:
                own.append(cell)
            seen.add(original)
        elif cell not in answers.values():  # a second copy of an answer is dropped
            answer = answers.get(original) if original else None
            if answer is None or answer.text != cell.text or cell.node.get("attachments"):
                own.append(cell)
    return own


def _assemble(
    cells: list[LearnerCell], originals: list[LessonCell], answers: Answers, own: list[LearnerCell]
) -> list[NotebookNode]:
    """The lesson's cells with the answers in them, and the learner's own cells in between."""
    follows = lay_out(cells, originals, answers, own)
    unchanged = {c.original: c for c in reversed(cells) if c.original and c.text == c.original.text}
    placed = {(o.index, -1): _lesson_node(o, answers, unchanged.get(o)) for o in originals}
    taken = {name for original in originals for name in (original.id, original.label)}
    reserved = taken | {label for cell in own for label in labels(cell.node)}
    spare_ids = (name for number in count(1) if (name := f"own-{number}") not in reserved)
    for cell in own:
        cell_id = cell.node.get("id")
        if not (isinstance(cell_id, str) and _VALID_ID.fullmatch(cell_id)) or cell_id in taken:
            cell_id = next(spare_ids)
        taken.add(cell_id)
        placed[follows[cell], cell.order] = _own_node(cell, cell_id)
    return [placed[position] for position in sorted(placed)]


def _node(kind: str, id: str, source: str, metadata: Mapping, saved: NotebookNode) -> NotebookNode:
    """A new cell, with the outputs or the pictures of `saved`."""
    node = NotebookNode(cell_type=kind, id=id, source=source, metadata=from_dict(metadata))
    if kind == "code":
        node["outputs"] = list(saved.get("outputs") or [])
        node["execution_count"] = saved.get("execution_count")
    elif saved.get("attachments"):
        node["attachments"] = saved["attachments"]
    return node


def _lesson_node(original: LessonCell, answers: Answers, copy: LearnerCell | None) -> NotebookNode:
    """The original with the learner's answer in it, or with the outputs of their `copy` of it."""
    source, saved = original.node["source"], original.node
    if answer := answers.get(original):
        answered = [exercise for exercise, cell in answers.items() if cell is answer]
        if original is (answer.original if answer.original in answered else answered[0]):
            source, saved = answer.source, answer.node
        else:  # one cell answers several exercises: it stays whole, and this part is copied
            source = excerpt(answer.source, original.names)
    elif copy and copy.is_code:
        saved = copy.node
    return _node(original.node["cell_type"], original.id, source, original.node["metadata"], saved)


def _own_node(cell: LearnerCell, cell_id: str) -> NotebookNode:
    source, original = cell.source, cell.original
    if original and original.role == "prose" and not cell.is_code:  # keep only what they wrote
        paragraphs = set(original.text.split("\n\n"))
        source = "\n\n".join(p for p in source.split("\n\n") if normalized(p) not in paragraphs)
    dropped = (*_LOCKS, "id", "tags") if original or nbgrader_metadata(cell.node) else _LOCKS
    metadata = {key: value for key, value in cell.node["metadata"].items() if key not in dropped}
    return _node(cell.node["cell_type"], cell_id, source, metadata, cell.node)


def _notes(
    cells: list[LearnerCell], originals: list[LessonCell], answers: Answers, own: list[LearnerCell]
) -> Iterator[str]:
    matched = {cell.original for cell in cells}
    for original in originals:
        if (answer := answers.get(original)) is None:
            if original.role in ("answer", "test") and original not in matched:
                yield f"The {original.role} cell {original.name} was missing, and has been put in."
            continue
        if answer.original is not original and original in matched:
            yield f"The answer to {original.name} was in another cell, and has been moved."
        if not answer.is_code and original.node["cell_type"] == "code":
            yield f"The answer to {original.name} was in a text cell, and is code again."
        if any(is_attempt(cell, original) and is_finished(cell, original) for cell in own):
            yield f"{original.name} has several answers. The others are kept as added cells."
    for cell in own:
        metadata = nbgrader_metadata(cell.node)
        left_over = cell.original is None and cell.source == cell.node["source"]
        if left_over and metadata.get("solution"):
            yield (
                f"The answer to {metadata.get('grade_id')} has no place in this edition, "
                "and is kept as an added cell."
            )
        elif cell.original and cell.original.role == "test":
            yield f"The test cell {cell.original.name} was edited, and has been restored."
