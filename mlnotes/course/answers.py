"""Choose which of a learner's cells is their answer to each exercise.

The answer is the definition in force when Run All reaches the exercise's check, unless only a
later one has a saved tick. If there is none, it is the one that Run All leaves defined at the end;
failing that, their unfinished attempt.
"""

import re
from bisect import bisect_right

from mlnotes.course.analysis import parse
from mlnotes.course.cells import saved_checks
from mlnotes.course.matching import LearnerCell
from mlnotes.course.outline import LessonCell


def choose_answers(
    pieces: list[LearnerCell], places: list[LessonCell]
) -> dict[LessonCell, LearnerCell]:
    """The learner's answer for each place that has one."""
    typed = [piece for piece in pieces if not piece.given]
    exercises = [place for place in places if place.role == "answer"]
    attempts = {place: [p for p in typed if is_attempt(p, place)] for place in exercises}
    answers = {}
    for place in exercises:
        if finished := [piece for piece in attempts[place] if is_finished(piece, place)]:
            answers[place] = _in_force(finished, pieces, place)
    for place in exercises:
        if place not in answers and (draft := _draft(attempts[place], place, answers)):
            answers[place] = draft
    traced = {piece.origin for piece in pieces}
    for place in exercises:
        unplaced = place not in answers and place not in traced and not place.names
        if unplaced and (piece := _by_position(pieces, place)) and piece not in answers.values():
            answers[place] = piece
    return answers


def is_attempt(piece: LearnerCell, place: LessonCell) -> bool:
    """Whether the piece began as this answer's cell, or defines what the exercise asks for."""
    if piece.origin is place:
        return True
    if not any(name in piece.source for name in place.names) or not piece.binds & place.names:
        return False
    theirs = piece.code.definition(place.names)
    if theirs is None:
        return piece.runs
    # `from mlnotes import predict` or `predict = yours.predict` is not an attempt at `predict`.
    asked = parse(place.cell["source"]).definition(place.names)
    return theirs.function or (theirs.assignment and asked is not None and asked.assignment)


def is_finished(piece: LearnerCell, place: LessonCell) -> bool:
    """Whether running the piece would give the exercise something to check."""
    if place.cell["cell_type"] != "code":
        return True
    if not (piece.runs and piece.code.valid):
        return False
    if not place.names:
        return not any(statement.stub for statement in piece.code.statements)
    definition = piece.code.definition(place.names)
    return definition is not None and not definition.stub


def _in_force(
    finished: list[LearnerCell], pieces: list[LearnerCell], place: LessonCell
) -> LearnerCell:
    """The definition that the first check to have passed sees; or else the lesson's own check."""
    if len(finished) == 1:
        return finished[0]
    call = re.compile(rf"^check\(\s*[\"']{re.escape(place.label)}[\"']", re.MULTILINE)
    checks = [
        piece
        for piece in pieces[finished[0].order :]
        if piece.runs
        and (
            call.search(piece.source) or (piece.given and place.test and piece.origin is place.test)
        )
    ]
    passed = [piece for piece in checks if saved_checks(piece.cell).get(place.label) == "passed"]
    lessons_own = [piece for piece in checks if piece.origin is place.test]
    reached = (passed or lessons_own or checks or finished[-1:])[0].order
    return finished[bisect_right(finished, reached, key=lambda piece: piece.order) - 1]


def _draft(
    attempts: list[LearnerCell], place: LessonCell, answers: dict[LessonCell, LearnerCell]
) -> LearnerCell | None:
    """The best of attempts that do not run: one that names the function, in the answer's cell."""
    free = [
        piece
        for piece in attempts
        if piece not in answers.values() or (piece.origin is place and piece.binds & place.names)
    ]
    return max(
        free,
        key=lambda p: (bool(p.binds & place.names), p.origin is place, p.runs, p.order),
        default=None,
    )


def _by_position(pieces: list[LearnerCell], place: LessonCell) -> LearnerCell | None:
    """An answer with no label and no name to know it by: the cell that stands where it should."""
    last, standing = -1, []
    for piece in pieces:
        if piece.origin:
            last = piece.origin.index
        elif last == place.index - 1 and not piece.given and piece.text:
            standing.append(piece)
    alike = [piece for piece in standing if piece.cell["cell_type"] == place.cell["cell_type"]]
    return max(alike, key=lambda piece: len(piece.text), default=None)
