"""Tell, for each cell of a learner's notebook, where it came from and whether they changed it."""

import re
from dataclasses import dataclass
from functools import cached_property

from nbformat import NotebookNode

from mlnotes.course.analysis import Code, needed, parse
from mlnotes.course.cells import nbgrader_metadata, normalized
from mlnotes.course.lessons import grade_ids
from mlnotes.course.outline import LessonCell


@dataclass(eq=False)
class LearnerCell:
    """A cell of the learner's notebook, or a part of one that was merged."""

    cell: NotebookNode
    source: str
    origin: LessonCell | None = None  # the edition's cell that it began as
    given: bool = False  # all its text came with a lesson, of this edition or an older one
    order: int = 0

    @cached_property
    def text(self) -> str:
        return normalized(self.source)

    @cached_property
    def code(self) -> Code:
        return parse(self.source)

    @property
    def binds(self) -> frozenset[str]:
        return self.code.binds

    @property
    def uses(self) -> frozenset[str]:
        return self.code.uses

    @property
    def runs(self) -> bool:
        return bool(self.cell["cell_type"] == "code")


def match(notebook: NotebookNode, places: list[LessonCell]) -> list[LearnerCell]:
    """The notebook's cells in order, with merged ones taken apart and split answers joined."""
    pieces = [LearnerCell(cell, cell["source"]) for cell in notebook["cells"]]
    _trace_by_label(pieces, places)
    _trace_by_text(pieces, places)
    for piece in pieces:
        piece.given = _is_given(piece)
    _claim_pasted(pieces, places)
    names = frozenset(name for place in places for name in place.names)
    pieces = _joined(pieces, names)
    intact = {piece.origin for piece in pieces if piece.given}
    missing = [p for p in places if p not in intact and p.role != "answer" and p.text]
    pieces = [part for piece in pieces for part in _unmerged(piece, missing, names)]
    for order, piece in enumerate(pieces):
        piece.order = order
    return pieces


def labels(cell: NotebookNode) -> list[str]:
    """The identifiers that a cell carries. Colab keeps a cell's id in its metadata."""
    found = nbgrader_metadata(cell).get("grade_id"), cell.get("id"), cell["metadata"].get("id")
    return [label for label in found if isinstance(label, str)]


def _trace_by_label(pieces: list[LearnerCell], places: list[LessonCell]) -> None:
    by_label = {place.label: place for place in places}
    for piece in pieces:
        known = [by_label[label] for label in labels(piece.cell) if label in by_label]
        piece.origin = known[0] if known else None


def _trace_by_text(pieces: list[LearnerCell], places: list[LessonCell]) -> None:
    traced = {piece.origin for piece in pieces}
    free: dict[str, list[LessonCell]] = {}
    for place in places:
        if place not in traced:
            free.setdefault(place.text, []).append(place)
    last = -1
    for piece in pieces:
        if piece.origin is None and (alike := free.get(piece.text)):
            piece.origin = next((place for place in alike if place.index > last), alike[0])
            alike.remove(piece.origin)
        if piece.origin:
            last = piece.origin.index


def _is_given(piece: LearnerCell) -> bool:
    """Whether the piece holds nothing that the learner typed."""
    origin = piece.origin
    if origin and (piece.text == origin.text or piece.source == origin.cell["source"]):
        return True
    if piece.cell.get("attachments") and not _has_its_checksum(piece.cell):
        return False
    if origin and not piece.text:
        return True
    if origin and origin.role == "prose" and piece.text in origin.text:
        return True  # half of a split cell
    if origin and origin.role != "answer" and f"\n{piece.text}\n" in f"\n{origin.text}\n":
        return True
    if nbgrader_metadata(piece.cell).get(
        "solution"
    ):  # a checksum may have been taken of a solved cell
        blank = any(s.stub for s in piece.code.statements) or piece.text == "YOUR ANSWER HERE"
        return blank and _has_its_checksum(piece.cell)
    return _has_its_checksum(piece.cell)


def _claim_pasted(pieces: list[LearnerCell], places: list[LessonCell]) -> None:
    """A released cell that this edition lacks is left from an older one, or was pasted in.

    It is the learner's to keep if it comes from another lesson, or if their code relies on it.
    """
    strays = [piece for piece in pieces if piece.given and piece.origin is None]
    if not strays:
        return
    here = {place.label for place in places}
    others = [ids for ids in grade_ids().values() if 2 * len(ids & here) < len(ids)]
    defined = {name for place in places for name in parse(place.text).binds}
    missed = {name for piece in pieces if piece.runs and not piece.given for name in piece.uses}
    relied_on = needed(missed - defined, [piece for piece in strays if piece.runs])
    for piece in strays:
        foreign = any(ids.intersection(labels(piece.cell)) for ids in others)
        piece.given = not (foreign or piece in relied_on)


def _has_its_checksum(cell: NotebookNode) -> bool:
    """Whether the cell is as nbgrader released it, in whichever edition."""
    checksum = nbgrader_metadata(cell).get("checksum")
    if not checksum:
        return False
    from nbgrader.utils import compute_checksum  # slow to import, and seldom needed

    try:
        return bool(compute_checksum(cell) == checksum)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


def _joined(pieces: list[LearnerCell], names: frozenset[str]) -> list[LearnerCell]:
    """The pieces, with each answer that was split inside its function made whole again."""
    whole: list[LearnerCell] = []
    for piece in pieces:
        if whole and _continues(whole[-1], piece, names):
            head = whole.pop()
            cell = NotebookNode(head.cell)
            cell["outputs"] = head.cell["outputs"] + piece.cell["outputs"]
            source = head.source.rstrip("\n") + "\n" + piece.source
            piece = LearnerCell(cell, source, head.origin or piece.origin)
            piece.given = _is_given(piece) and piece.text == getattr(piece.origin, "text", None)
        whole.append(piece)
    return whole


def _continues(head: LearnerCell, tail: LearnerCell, names: frozenset[str]) -> bool:
    if not (head.runs and tail.runs and tail.text.startswith((" ", "\t"))):
        return False
    if head.origin and head.origin is tail.origin:
        return head.origin.role == "answer"
    ends_function = re.search(r"^[ \t]+(return|raise)\b", tail.text, re.MULTILINE)
    return bool(ends_function and head.binds & names and "def " not in tail.text)


def _unmerged(
    piece: LearnerCell, missing: list[LessonCell], names: frozenset[str]
) -> list[LearnerCell]:
    """The piece, cut apart where it holds the whole text of cells that the notebook lacks."""
    if piece.given or not missing:
        return [piece]
    parts: list[LearnerCell] = []
    rest = f"\n{piece.text}\n"
    for place in missing:
        before, found, after = rest.partition(f"\n{place.text}\n")
        if found and not after.lstrip("\n").startswith((" ", "\t")):
            parts.append(LearnerCell(piece.cell, before.strip("\n")))
            said = {"outputs": piece.cell.get("outputs", [])} if place.role == "test" else {}
            given = NotebookNode({**place.cell, **said})
            parts.append(LearnerCell(given, given["source"], place, given=True))
            rest = f"\n{after}"
    parts.append(LearnerCell(piece.cell, rest.strip("\n")))
    theirs = [part for part in parts if not part.given and part.text]
    roles = {part.origin.role for part in parts if part.origin}
    answers = any(part.binds & names for part in theirs)
    if not roles or (theirs and roles == {"demonstration"} and not answers):
        return [piece]  # a demonstration with lines added to it stays in one piece
    for part in theirs[:-1]:
        part.cell = NotebookNode({**piece.cell, "outputs": []})
    if piece.origin and piece.origin.role == "answer":
        for part in theirs:
            if len(theirs) == 1 or part.binds & piece.origin.names:
                part.origin, part.given = piece.origin, part.text == piece.origin.text
    for part in parts:
        if part.origin in missing:
            missing.remove(part.origin)
    return [part for part in parts if part.text]
