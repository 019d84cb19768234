"""Tell, for each cell of a learner's notebook, where it came from and whether they changed it."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from mlnotes.course.analysis import Code, Names, dependencies, parse
from mlnotes.course.cells import labels, nbgrader_metadata, normalized
from mlnotes.course.lessons import cell_ids
from mlnotes.course.outline import LessonCell


@dataclass(eq=False)
class LearnerCell:
    """A cell of the learner's notebook or, where they merged several, one part of it."""

    node: NotebookNode
    source: str
    original: LessonCell | None = None  # the edition's cell that it began as
    given: bool = False  # all its text came with a lesson, of this edition or an older one
    order: int = 0  # its position in the learner's notebook

    def __post_init__(self) -> None:
        self.text = normalized(self.source)
        self.is_code = self.node["cell_type"] == "code"

    @property
    def code(self) -> Code:
        return parse(self.source)

    @property
    def binds(self) -> Names:
        return self.code.binds

    @property
    def reads(self) -> Names:
        return self.code.reads


def match(notebook: NotebookNode, originals: list[LessonCell]) -> list[LearnerCell]:
    """The notebook's cells in order, with merged ones taken apart and split answers joined."""
    cells = [LearnerCell(node, node["source"]) for node in notebook["cells"]]
    by_label = {original.label: original for original in originals}
    for cell in cells:
        cell.original = next(filter(None, map(by_label.get, labels(cell.node))), None)
    _match_by_text(cells, originals)
    for cell in cells:
        cell.given = _is_given(cell)
    _keep_pasted(cells, originals)
    asked_for = frozenset(name for original in originals for name in original.names)
    cells = _join_split_answers(cells, asked_for)
    intact = {cell.original for cell in cells if cell.given}
    missing = [o for o in originals if o not in intact and o.role != "answer" and o.text]
    cells = [part for cell in cells for part in _unmerge(cell, missing, asked_for)]
    for order, cell in enumerate(cells):
        cell.order = order
    return cells


def _match_by_text(cells: list[LearnerCell], originals: list[LessonCell]) -> None:
    """Give each cell that has no original yet an unmatched one with the same text."""
    matched = {cell.original for cell in cells}
    unmatched: dict[str, list[LessonCell]] = {}
    for original in originals:
        if original not in matched:
            unmatched.setdefault(original.text, []).append(original)
    last = -1
    for cell in cells:
        if cell.original is None and (alike := unmatched.get(cell.text)):
            cell.original = next((o for o in alike if o.index > last), alike[0])
            alike.remove(cell.original)
        if cell.original:
            last = cell.original.index


def _is_given(cell: LearnerCell) -> bool:
    """Whether the cell holds nothing that the learner typed."""
    original = cell.original
    if original and (cell.text == original.text or cell.source == original.node["source"]):
        return True
    if cell.node.get("attachments") and not _has_its_checksum(cell.node):
        return False
    if original and (not cell.text or _is_part_of(cell.text, original)):
        return True
    if nbgrader_metadata(cell.node).get("solution"):  # its checksum may be of a solved cell
        blank = any(s.is_placeholder for s in cell.code.statements)
        return (blank or cell.text == "YOUR ANSWER HERE") and _has_its_checksum(cell.node)
    return _has_its_checksum(cell.node)


def _is_part_of(text: str, original: LessonCell) -> bool:
    """Whether splitting the original could leave this text: any of prose, or lines of code."""
    if original.role == "prose":
        return text in original.text
    return original.role != "answer" and f"\n{text}\n" in f"\n{original.text}\n"


def _keep_pasted(cells: list[LearnerCell], originals: list[LessonCell]) -> None:
    """Count as the learner's own some cells that came with a lesson, but not with this edition.

    Those are the cells pasted from another lesson, and the ones that their code relies on. The
    rest are left from an older edition, and will be dropped.
    """
    strays = [cell for cell in cells if cell.given and cell.original is None]
    if not strays:
        return
    here = {original.label for original in originals}
    other_lessons = [ids for ids in cell_ids().values() if 2 * len(ids & here) < len(ids)]
    defined = {name for original in originals for name in parse(original.text).binds}
    read = {name for cell in cells if cell.is_code and not cell.given for name in cell.reads}
    relied_on = dependencies(read - defined, [cell for cell in strays if cell.is_code])
    for cell in strays:
        pasted = any(ids.intersection(labels(cell.node)) for ids in other_lessons)
        cell.given = not (pasted or cell in relied_on)


def _has_its_checksum(node: NotebookNode) -> bool:
    """Whether the cell is as nbgrader released it, in whichever edition."""
    checksum = nbgrader_metadata(node).get("checksum")
    if not checksum:
        return False
    from nbgrader.utils import compute_checksum  # slow to import, and seldom needed

    try:
        return bool(compute_checksum(node) == checksum)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


def _join_split_answers(cells: list[LearnerCell], asked_for: Names) -> list[LearnerCell]:
    """The cells, with each answer that was split inside its function made whole again."""
    whole: list[LearnerCell] = []
    for cell in cells:
        if whole and _continues(whole[-1], cell, asked_for):
            head = whole.pop()
            node = NotebookNode(head.node, outputs=head.node["outputs"] + cell.node["outputs"])
            source = head.source.rstrip("\n") + "\n" + cell.source
            cell = LearnerCell(node, source, head.original or cell.original)
            cell.given = cell.original is not None and cell.text == cell.original.text
        whole.append(cell)
    return whole


def _continues(head: LearnerCell, tail: LearnerCell, asked_for: Names) -> bool:
    """Whether `tail` is the indented rest of an answer that begins in `head`."""
    if not (head.is_code and tail.is_code and tail.text.startswith((" ", "\t"))):
        return False
    if head.original and head.original is tail.original:
        return head.original.role == "answer"
    ends_function = re.search(r"^[ \t]+(return|raise)\b", tail.text, re.MULTILINE)
    return bool(ends_function and head.binds & asked_for and "def " not in tail.text)


def _unmerge(cell: LearnerCell, missing: list[LessonCell], asked_for: Names) -> list[LearnerCell]:
    """The cell, cut apart where it holds the whole text of originals that the notebook lacks.

    Those that are found in it are taken out of `missing`.
    """
    if cell.given or not missing:
        return [cell]
    parts: list[LearnerCell] = []
    rest = f"\n{cell.text}\n"
    for original in missing:
        before, found, after = rest.partition(f"\n{original.text}\n")
        if found and not after.lstrip("\n").startswith((" ", "\t")):
            ticks = {"outputs": cell.node.get("outputs", [])} if original.role == "test" else {}
            node = NotebookNode(original.node, **ticks)
            parts.append(LearnerCell(cell.node, before.strip("\n")))
            parts.append(LearnerCell(node, node["source"], original, given=True))
            rest = f"\n{after}"
    parts.append(LearnerCell(cell.node, rest.strip("\n")))
    typed = [part for part in parts if not part.given and part.text]
    roles = {part.original.role for part in parts if part.original}
    holds_answer = any(part.binds & asked_for for part in typed)
    if not roles or (typed and roles == {"demonstration"} and not holds_answer):
        return [cell]  # a demonstration with lines added to it stays one cell
    for part in typed[:-1]:  # the last part keeps the outputs
        part.node = NotebookNode(cell.node, outputs=[])
    if cell.original and cell.original.role == "answer":
        for part in typed:
            if len(typed) == 1 or part.binds & cell.original.names:
                part.original, part.given = cell.original, part.text == cell.original.text
    for part in parts:
        if part.original in missing:
            missing.remove(part.original)
    return [part for part in parts if part.text]
