"""What to tell the grader about an exception: its text, and anything that it shows was missing."""

import errno
import traceback
from types import ModuleType
from typing import Any


def explain(error: BaseException, source: str) -> str:
    """The exception, and the line of the cell at which it was raised."""
    lines = source.splitlines()
    if isinstance(error, SyntaxError):
        summary, number = f"{type(error).__name__}: {error.msg}", error.lineno
    else:
        summary = "".join(traceback.format_exception_only(error)).strip()[:2000]
        number = line_of(error)
    if isinstance(error, EOFError) and "input" in source:
        summary += " (nobody can type an answer to input() while a notebook is being marked)"
    if number and 0 < number <= len(lines):
        return f"{summary}\n  line {number}: {lines[number - 1].strip()[:200]}"
    return summary


def line_of(error: BaseException) -> int | None:
    """The line of the cell that was running."""
    frames = traceback.walk_tb(error.__traceback__)
    return next((number for frame, number in frames if frame.f_code.co_name == "<module>"), None)


def what_is_missing(error: BaseException | None) -> str:
    """What the error shows to be missing here that the student's own machine may have had."""
    for _ in range(5):  # a library may raise an error of its own in place of the first
        match error:
            case ModuleNotFoundError(name=str(name)):
                return f"the module {name} is not installed here"
            case FileNotFoundError(filename=str(name)):
                return f"the file {name} is not among the assignment's"
            case OSError(errno=errno.EFBIG) | AssertionError() | None:
                break
            case ImportError() | OSError() | EOFError():
                said = f"{type(error).__name__}: {error}".rstrip(".")
                return f"it needs something that is not here: {said}"
        error = error.__cause__
    return ""


def clues(error: BaseException | None) -> dict[str, Any]:
    """The fields of a reply that say why an error may not be the learner's. See child.py."""
    found: dict[str, Any] = {"missing": what_is_missing(error)}
    match error:
        case MemoryError():
            found["limit"] = "memory"
        case OSError(errno=errno.EFBIG):
            found["limit"] = "disk"
        case NameError(name=str(name)):
            found["undefined"] = name
        case ImportError() if "cannot import name" in str(error):
            found["suspect"] = found.pop("missing")
        case TypeError() if "unexpected keyword argument" in str(error):
            found["suspect"] = f"a library may differ here: {error}"
        case AttributeError() if isinstance(error.obj, ModuleType) or "was removed" in str(error):
            found["suspect"] = f"a library may differ here: {str(error).partition('. ')[0]}"
    return found
