"""An exception in an answer: the learner's own line, and the cause in plain words."""

import dis
import inspect
import linecache
import re
import traceback
from types import FrameType

import numpy as np

from mlnotes.checking.attempt import Attempt, Finding, Problem
from mlnotes.checking.bytecode import function_of, quote_line
from mlnotes.checking.common_errors import COMMON_ERRORS


def last_learner_frame(attempt: Attempt, error: BaseException) -> tuple[FrameType, int] | None:
    """The last frame of the learner's own code in the traceback, with its line number."""
    function = function_of(attempt.answer)
    frames = list(traceback.walk_tb(error.__traceback__))[1:]
    own = [at for at in frames if function and at[0].f_globals is function.__globals__]
    return own[-1] if own else None


def source_line(place: tuple[FrameType, int]) -> str:
    return linecache.getline(place[0].f_code.co_filename, place[1]).strip()


def locate(attempt: Attempt, error: BaseException) -> list[str]:
    """The learner's line, and the shapes of the arrays in it."""
    if (place := last_learner_frame(attempt, error)) is None:
        return []
    frame, line = place[0], source_line(place)
    lines = [quote_line(frame.f_code, place[1])]
    words = dict.fromkeys(re.findall(r"(?<![.\w])[^\W\d]\w*", line) if line else frame.f_locals)
    values = {word: frame.f_locals.get(word, frame.f_globals.get(word)) for word in words}
    shapes = [f"{name} is {a.shape}" for name, a in values.items() if isinstance(a, np.ndarray)]
    lines += [f"Shapes there: {', '.join(shapes)}"] if shapes else []
    if any(isinstance(value, np.matrix) for value in values.values()):
        lines.append(
            "np.matrix turns a flat array into one row, (1, n), not a column, and makes * a matrix "
            "product. Plain arrays and @ are simpler."
        )
    return lines


def operation(error: BaseException, frame: FrameType | None) -> str:
    """What the learner's line was doing when it failed: an operator, "call", or nothing."""
    entry = error.__traceback__
    while entry and entry.tb_frame is not frame:
        entry = entry.tb_next
    if entry is None:
        return ""
    steps = dis.get_instructions(entry.tb_frame.f_code)
    step = [step for step in steps if step.offset <= entry.tb_lasti][-1]
    if step.opname == "BINARY_OP":
        return step.argrepr
    return "call" if "CALL" in step.opname and entry.tb_next is None else ""


def ones_added(problem: Problem, error: BaseException) -> str | None:
    """The argument that already had a column of ones, if the answer has given it a second."""
    frames = list(traceback.walk_tb(error.__traceback__))[1:]
    held = [a for frame, _ in frames for a in frame.f_locals.values() if isinstance(a, np.ndarray)]
    for name, given in problem.case.items():
        if isinstance(given, np.ndarray) and given.ndim == 2 and (given[:, :1] == 1).all():
            wider = [np.insert(given, at, 1, axis=1) for at in (0, given.shape[1])]
            if any(np.array_equal(a, b) for a in held for b in wider):
                return name
    return None


def wrong_signature(attempt: Attempt) -> Finding | None:
    exercise = attempt.exercise
    try:
        inspect.signature(attempt.answer).bind(*exercise.parameters)
    except TypeError:
        return Finding(
            "wrong_signature",
            "it does not take the arguments that the exercise gives it.",
            f"Keep its first line: def {exercise.name}({', '.join(exercise.parameters)}):",
        )
    except ValueError:  # a callable that does not publish its signature
        pass
    return None


def raised(attempt: Attempt) -> Finding | None:
    """The first exception that the answer raised, explained."""
    trial = next((trial for trial in attempt.wrong if trial.outcome.error), attempt.wrong[0])
    if (error := trial.outcome.error) is None:
        return None
    message = f"{type(error).__name__}: {error}".strip().splitlines()[0][:300].rstrip(": ")
    name, advice, place = "exception", "", last_learner_frame(attempt, error)
    described = f"{message} [{operation(error, place[0] if place else None)}]"
    for usual, pattern, explanation in COMMON_ERRORS:
        if match := re.search(pattern, described):
            name, advice = usual, match.expand(explanation)
            break
    if name in ("undefined_name", "no_such_attribute"):
        missing = str(getattr(error, "name", ""))
        homes = [home for home, at in [("np", np), ("np.linalg", np.linalg)] if missing in dir(at)]
        advice += f" If you meant numpy's, write {homes[0]}.{missing}." if homes else ""
    if isinstance(error, ValueError | IndexError) and (table := ones_added(trial.problem, error)):
        name, advice = "second_column_of_ones", f"{table} already has its column of ones: add none."
    reductions = {"max", "min", "amax", "amin"} & set(place[0].f_code.co_names if place else ())
    inside = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)}
    if name == "not_a_whole_number" and reductions & inside:
        name = "max_for_maximum"
        advice = (
            "np.max(a, b) finds the largest entry of a, and reads b as an axis. To compare two "
            "things entry by entry, use np.maximum (or np.minimum)."
        )
    lines = [*locate(attempt, error), advice]
    return Finding(name, f"it stopped with {message}", "\n".join(filter(None, lines)), trial)
