"""Decide where the learner's own cells stand among the cells of the lesson."""

from mlnotes.course.analysis import dependencies, parse
from mlnotes.course.answers import Answers, is_attempt, is_finished
from mlnotes.course.matching import LearnerCell
from mlnotes.course.outline import LessonCell


def lay_out(
    cells: list[LearnerCell], originals: list[LessonCell], answers: Answers, own: list[LearnerCell]
) -> dict[LearnerCell, int]:
    """For each of their `own` cells, the index of the original that it follows, or -1."""
    follows = _where_they_were(cells, originals, answers, set(own))
    code = [cell for cell in own if cell.is_code]
    # An answer that moves up into its cell takes along the helpers that were above its check.
    for exercise, answer in reversed(answers.items()):
        if (test := exercise.test) and answer.is_code:
            checks = [cell.order for cell in cells if cell.original is test]
            end = max(answer.order, *checks) if checks else len(cells)
            too_late = [cell for cell in code if follows[cell] >= test.index and cell.order < end]
            for helper in dependencies(answer.reads - answer.binds, too_late):
                follows[helper] = exercise.index - 1
    # No other attempt may come between an answer and its check.
    for exercise, answer in answers.items():
        for cell in code:
            if follows[cell] >= exercise.index and exercise.names and is_attempt(cell, exercise):
                if cell.order < answer.order or _would_spoil(cell, exercise):
                    follows[cell] = exercise.index - 1
                elif is_finished(cell, exercise):
                    follows[cell] = max(follows[cell], (exercise.test or exercise).index)
    return follows


def _would_spoil(cell: LearnerCell, exercise: LessonCell) -> bool:
    """Whether the cell is a draft that would spoil the answer by running after it."""
    definition = cell.code.definition(exercise.names)
    if definition is None:
        return cell.original is exercise and not cell.code.valid
    return definition.is_placeholder


def _where_they_were(
    cells: list[LearnerCell], originals: list[LessonCell], answers: Answers, own: set[LearnerCell]
) -> dict[LearnerCell, int]:
    """Put each of their own cells after the original that was above it in their notebook."""
    matched = {cell.original for cell in cells}
    stand_ins = {cell: exercise for exercise, cell in answers.items() if exercise not in matched}
    missing = {o.index: o for o in originals if o not in matched and o not in answers}
    follows, last = {}, -1
    for cell in cells:
        if original := cell.original or stand_ins.get(cell):
            answer = answers.get(original)
            ahead_of_answer = answer is not None and cell in own and cell.order < answer.order
            last = original.index - 1 if ahead_of_answer else original.index
        elif cell.given and last + 1 in missing:
            last += 1  # a cell of an older edition stands for the one that replaces it
        elif cell in own and cell.is_code:
            # Step over deleted demonstrations that the cell relies on, or is their version of.
            index = last + 1
            while deleted := missing.get(index):
                related = parse(deleted.text).binds & (cell.reads | cell.binds)
                if deleted.role == "demonstration" and related:
                    last = index
                index += 1
        if cell in own:
            follows[cell] = last
    return follows
