"""Decide where the learner's own cells stand among the cells of the lesson."""

from mlnotes.course.analysis import needed, parse
from mlnotes.course.answers import is_attempt, is_finished
from mlnotes.course.matching import LearnerCell
from mlnotes.course.outline import LessonCell


def lay_out(
    pieces: list[LearnerCell],
    places: list[LessonCell],
    answers: dict[LessonCell, LearnerCell],
    own: list[LearnerCell],
) -> dict[LearnerCell, int]:
    """For each of their own cells, the index of the place that it follows, or -1."""
    follows = _where_they_were(pieces, places, answers, set(own))
    code = [piece for piece in own if piece.runs]
    for place, answer in reversed(answers.items()):
        test = (place.test or place).index
        checks = [p.order for p in pieces if place.test and p.origin is place.test]
        reached = max(answer.order, *checks) if checks else len(pieces)
        late = [piece for piece in code if follows[piece] >= test and piece.order < reached]
        if late and place.test and answer.runs:  # what an answer relies on moves up with it
            for helper in needed(answer.uses - answer.binds, late):
                follows[helper] = place.index - 1
    for place, answer in answers.items():
        test = (place.test or place).index
        for piece in code:  # no other attempt may come between an answer and its check
            if follows[piece] >= place.index and place.names and is_attempt(piece, place):
                if piece.order < answer.order or _undoes(piece, place):
                    follows[piece] = place.index - 1
                elif is_finished(piece, place):
                    follows[piece] = max(follows[piece], test)
    return follows


def _undoes(piece: LearnerCell, place: LessonCell) -> bool:
    """Whether the piece is a draft that would spoil the answer by running after it."""
    definition = piece.code.definition(place.names)
    if definition is None:
        return piece.origin is place and not piece.code.valid
    return definition.stub


def _where_they_were(
    pieces: list[LearnerCell],
    places: list[LessonCell],
    answers: dict[LessonCell, LearnerCell],
    own: set[LearnerCell],
) -> dict[LearnerCell, int]:
    traced = {piece.origin for piece in pieces}
    untraced = {piece: place for place, piece in answers.items() if place not in traced}
    missing = {place.index for place in places if place not in traced and place not in answers}
    follows, last = {}, -1
    for piece in pieces:
        if place := piece.origin or untraced.get(piece):
            answer = answers.get(place)
            ahead_of_answer = answer is not None and piece in own and piece.order < answer.order
            last = place.index - 1 if ahead_of_answer else place.index
        elif piece.given and last + 1 in missing:
            last += 1  # a cell of an older edition stands for the one that replaces it
        elif piece in own and piece.runs:
            last = _past_restored(piece, last, places, missing)
        if piece in own:
            follows[piece] = last
    return follows


def _past_restored(
    piece: LearnerCell, last: int, places: list[LessonCell], missing: set[int]
) -> int:
    """Step over restored demonstrations that the piece relies on, or is their version of."""
    index = last + 1
    while index in missing:
        place = places[index]
        if place.role == "demonstration" and parse(place.text).binds & (piece.uses | piece.binds):
            last = index
        index += 1
    return last
