"""Choose which of a learner's cells is their answer to each exercise.

The answer is the definition in force when Run All reaches the exercise's check, unless only a
later one has a saved tick. If there is none, it is the one that Run All leaves defined at the end;
failing that, their unfinished attempt.

An `exercise` here is the edition's blank answer cell.
"""

from mlnotes.course.analysis import check_calls, parse
from mlnotes.course.cells import saved_checks
from mlnotes.course.matching import LearnerCell
from mlnotes.course.outline import LessonCell

Answers = dict[LessonCell, LearnerCell]


def choose_answers(cells: list[LearnerCell], originals: list[LessonCell]) -> Answers:
    """The learner's answer to each exercise that has one."""
    typed = [cell for cell in cells if not cell.given]
    exercises = [original for original in originals if original.role == "answer"]
    attempts = {e: [cell for cell in typed if is_attempt(cell, e)] for e in exercises}
    answers = {}
    for exercise in exercises:
        if finished := [cell for cell in attempts[exercise] if is_finished(cell, exercise)]:
            answers[exercise] = _seen_by_check(finished, cells, exercise)
    for exercise in exercises:
        if exercise not in answers and (draft := _draft(attempts[exercise], exercise, answers)):
            answers[exercise] = draft
    matched = {cell.original for cell in cells}
    for exercise in exercises:
        no_clue = exercise not in answers and exercise not in matched and not exercise.names
        if no_clue and (cell := _by_position(cells, exercise)) and cell not in answers.values():
            answers[exercise] = cell
    return answers


def is_attempt(cell: LearnerCell, exercise: LessonCell) -> bool:
    """Whether the cell began as this exercise's blank, or defines what the exercise asks for."""
    if cell.original is exercise:
        return True
    if not any(name in cell.source for name in exercise.names) or not cell.binds & exercise.names:
        return False
    theirs = cell.code.definition(exercise.names)
    if theirs is None:  # it has a syntax error
        return cell.is_code
    # `from mlnotes import predict` or `predict = yours.predict` is not an attempt at `predict`.
    asked = parse(exercise.node["source"]).definition(exercise.names)
    return theirs.is_function or bool(theirs.is_assignment and asked and asked.is_assignment)


def is_finished(cell: LearnerCell, exercise: LessonCell) -> bool:
    """Whether running the cell would give the exercise something to check."""
    if exercise.node["cell_type"] != "code":
        return True
    if not (cell.is_code and cell.code.valid):
        return False
    if not exercise.names:
        return not any(statement.is_placeholder for statement in cell.code.statements)
    definition = cell.code.definition(exercise.names)
    return definition is not None and not definition.is_placeholder


def _seen_by_check(
    finished: list[LearnerCell], cells: list[LearnerCell], exercise: LessonCell
) -> LearnerCell:
    """The last attempt above the first check that passed, or else above the lesson's own check."""
    if len(finished) == 1:
        return finished[0]

    def is_check(cell: LearnerCell) -> bool:
        checked = {call.exercise for call in check_calls(cell.source) if call.top_level}
        is_test = cell.given and exercise.test is not None and cell.original is exercise.test
        return cell.is_code and (exercise.label in checked or is_test)

    checks = list(filter(is_check, cells[finished[0].order :]))
    passed = [cell for cell in checks if saved_checks(cell.node).get(exercise.label) == "passed"]
    lessons_own = [cell for cell in checks if cell.original is exercise.test]
    check = (passed or lessons_own or checks or finished[-1:])[0]
    return [cell for cell in finished if cell.order <= check.order][-1]


def _draft(
    attempts: list[LearnerCell], exercise: LessonCell, answers: Answers
) -> LearnerCell | None:
    """The best unfinished attempt: it names the function, is in its cell, is code, is the last."""

    def merits(cell: LearnerCell) -> tuple[bool, bool, bool, int]:
        in_its_cell = cell.original is exercise
        return bool(cell.binds & exercise.names), in_its_cell, cell.is_code, cell.order

    # A cell that answers another exercise needs the first two merits to be this one's draft too.
    free = [cell for cell in attempts if cell not in answers.values() or all(merits(cell)[:2])]
    return max(free, key=merits, default=None)


def _by_position(cells: list[LearnerCell], exercise: LessonCell) -> LearnerCell | None:
    """An answer with no label and no name to know it by: the cell that stands where it should."""
    last, standing = -1, []
    for cell in cells:
        if cell.original:
            last = cell.original.index
        elif last == exercise.index - 1 and not cell.given and cell.text:
            standing.append(cell)
    alike = [cell for cell in standing if cell.node["cell_type"] == exercise.node["cell_type"]]
    return max(alike, key=lambda cell: len(cell.text), default=None)
