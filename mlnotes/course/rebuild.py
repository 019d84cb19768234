"""Put a learner's answers and their own cells into an edition of the lesson.

`mlnotes update` and the grader share this, so both see the same answers in a notebook.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

from nbformat import NotebookNode, from_dict

from mlnotes.course.analysis import excerpt
from mlnotes.course.answers import choose_answers, is_attempt, is_finished
from mlnotes.course.cells import nbgrader_metadata, normalized
from mlnotes.course.layout import lay_out
from mlnotes.course.matching import LearnerCell, labels, match
from mlnotes.course.outline import LessonCell, outline

_VALID_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_PASSES = 4
_LOCKS = ("nbgrader", "editable", "deletable")


@dataclass(frozen=True)
class Rebuilt:
    """The rebuilt notebook, and a sentence for each thing that a person may want to know."""

    notebook: NotebookNode
    notes: list[str]
    added: frozenset[int]  # the indices of the cells that are the learner's own


def rebuild(notebook: NotebookNode, edition: NotebookNode) -> Rebuilt:
    """`edition` with the learner's work in it. Neither argument is changed."""
    places, notes = outline(edition), []
    for _ in range(_PASSES):  # one repair can uncover another, by bringing two cells together
        before, rebuilt = notebook, _rebuild_once(notebook, edition, places)
        notebook = rebuilt.notebook
        notes += rebuilt.notes
        if [cell["source"] for cell in notebook.cells] == [c["source"] for c in before["cells"]]:
            break
    return Rebuilt(notebook, list(dict.fromkeys(notes)), rebuilt.added)


def _rebuild_once(
    notebook: NotebookNode, edition: NotebookNode, places: list[LessonCell]
) -> Rebuilt:
    pieces = match(notebook, places)
    answers = choose_answers(pieces, places)
    own = _own_pieces(pieces, answers)
    follows = lay_out(pieces, places, answers, own)

    unchanged = {p.origin: p for p in reversed(pieces) if p.origin and p.text == p.origin.text}
    taken = {place.id for place in places} | {place.label for place in places}
    spare = (f"own-{number}" for number in count(1))
    reserved = taken | {label for piece in own for label in labels(piece.cell)}
    rows = [((p.index, -1), _lesson_cell(p, answers, unchanged.get(p))) for p in places]
    for piece in own:
        cell = _own_cell(piece)
        name = piece.cell.get("id")
        if not (isinstance(name, str) and _VALID_ID.fullmatch(name)) or name in taken:
            name = next(name for name in spare if name not in reserved)
        cell["id"] = name
        taken.add(name)
        rows.append(((follows[piece], piece.order), cell))

    cells = [cell for _, cell in sorted(rows, key=lambda row: row[0])]
    metadata = from_dict(edition["metadata"])
    rebuilt = NotebookNode(cells=cells, metadata=metadata, nbformat=4, nbformat_minor=5)
    lesson = {place.id for place in places}
    added = frozenset(index for index, cell in enumerate(cells) if cell["id"] not in lesson)
    return Rebuilt(rebuilt, _notes(pieces, places, answers, own), added)


def _own_pieces(
    pieces: list[LearnerCell], answers: dict[LessonCell, LearnerCell]
) -> list[LearnerCell]:
    """What the learner added or changed, other than their answers."""
    own: list[LearnerCell] = []
    seen = set()
    for piece in pieces:
        origin = piece.origin
        if piece.given:  # a demonstration pasted below a cell of theirs is part of an experiment
            pasted = origin in seen and own and own[-1].order == piece.order - 1
            if origin and origin.role == "demonstration" and pasted and piece.text == origin.text:
                own.append(piece)
            seen.add(origin)
        elif piece not in answers.values():
            answer = answers.get(origin) if origin else None
            if answer is None or answer.text != piece.text or piece.cell.get("attachments"):
                own.append(piece)
    return own


def _cell(kind: str, source: str, metadata: Mapping, saved: NotebookNode) -> NotebookNode:
    """A cell with the outputs or the pictures of `saved`."""
    cell = NotebookNode(cell_type=kind, source=source, metadata=from_dict(metadata))
    if kind == "code":
        cell["outputs"] = list(saved.get("outputs") or [])
        cell["execution_count"] = saved.get("execution_count")
    elif saved.get("attachments"):
        cell["attachments"] = saved["attachments"]
    return cell


def _lesson_cell(
    place: LessonCell, answers: dict[LessonCell, LearnerCell], same: LearnerCell | None
) -> NotebookNode:
    source, saved = place.cell["source"], place.cell
    if answer := answers.get(place):
        homes = [other for other, piece in answers.items() if piece is answer]
        if place is (answer.origin if answer.origin in homes else homes[0]):
            source, saved = answer.source, answer.cell
        else:  # one cell answers several exercises: it stays whole, and this part is copied
            source = excerpt(answer.source, place.names)
    elif same and same.runs:
        saved = same.cell
    cell = _cell(place.cell["cell_type"], source, place.cell["metadata"], saved)
    cell["id"] = place.id
    return cell


def _own_cell(piece: LearnerCell) -> NotebookNode:
    source, origin = piece.source, piece.origin
    if origin and origin.role == "prose" and not piece.runs:  # keep the paragraphs they changed
        lesson = set(origin.text.split("\n\n"))
        source = "\n\n".join(p for p in source.split("\n\n") if normalized(p) not in lesson)
    dropped = (*_LOCKS, "id", "tags") if origin or nbgrader_metadata(piece.cell) else _LOCKS
    metadata = {key: value for key, value in piece.cell["metadata"].items() if key not in dropped}
    return _cell(piece.cell["cell_type"], source, metadata, piece.cell)


def _notes(
    pieces: list[LearnerCell],
    places: list[LessonCell],
    answers: dict[LessonCell, LearnerCell],
    own: list[LearnerCell],
) -> list[str]:
    notes = []
    traced = {piece.origin for piece in pieces}
    for place in places:
        answer = answers.get(place)
        if place.role in ("answer", "test") and place not in traced and not answer:
            notes.append(f"The {place.role} cell {place.name} was missing, and has been put in.")
        if answer is None:
            continue
        if answer.origin is not place and place in traced:
            notes.append(f"The answer to {place.name} was in another cell, and has been moved.")
        if answer.cell["cell_type"] != place.cell["cell_type"] == "code":
            notes.append(f"The answer to {place.name} was in a text cell, and is code again.")
        if any(is_attempt(piece, place) and is_finished(piece, place) for piece in own):
            notes.append(f"{place.name} has several answers. The others are kept as added cells.")
    for piece in own:
        marks = nbgrader_metadata(piece.cell)
        left_over = piece.origin is None and piece.source == piece.cell["source"]
        if left_over and marks.get("solution"):
            notes.append(
                f"The answer to {marks.get('grade_id')} has no place in this edition, "
                "and is kept as an added cell."
            )
        elif piece.origin and piece.origin.role == "test":
            notes.append(f"The test cell {piece.origin.name} was edited, and has been restored.")
    return notes
