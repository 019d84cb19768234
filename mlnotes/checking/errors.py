"""An exception in an answer: the learner's own line, and the cause in plain words."""

import inspect
import linecache
import re
import traceback
from types import FrameType

import numpy as np

from mlnotes.checking.attempt import Attempt, Finding
from mlnotes.checking.surroundings import function_of

# (name, pattern in "TypeName: message", explanation); \1 is the pattern's first group.
USUAL = [
    (
        "placeholder_left",
        r"^NotImplementedError",
        "The placeholder is still there. Delete that line, and end with a return.",
    ),
    (
        "caret",
        r"bitwise_xor|operand type\(s\) for \^",
        "In Python ^ is not a power but XOR, an operation on bits. Write a power with **.",
    ),
    (
        "matrix_product_shapes",
        r"matmul: Input operand . has a mismatch|not aligned",
        "A @ B needs as many columns in A as there are rows in B. Check the order of the two "
        "sides, and whether one needs a .T (or has one too many).",
    ),
    (
        "matrix_product_of_number",
        r"matmul: Input operand . does not have enough|operand type\(s\) for @",
        "@ multiplies arrays, and one side here is a single number or a list. Use * for a number.",
    ),
    (
        "shapes_do_not_broadcast",
        r"could not be broadcast|non-broadcastable output|cannot be broadcast",
        "+, -, * and / work entry by entry, so the two shapes must agree from the right. If you "
        "meant a matrix product, use @ and not *. If not, check each axis=, slice and .T.",
    ),
    (
        "does_not_fit_slot",
        r"could not broadcast input array|setting an array element with a sequence",
        "What is being stored has another shape than the place it goes into: often a whole array "
        "where one number belongs, because a sum or an index is missing.",
    ),
    (
        "array_as_condition",
        r"truth value of an array",
        "if, and, or, and Python's own max and min each want one number, and were given an array. "
        "np.maximum, np.minimum and np.where work entry by entry; array.max(axis=...) reduces.",
    ),
    (
        "array_as_number",
        r"arrays can be converted to Python scalars",
        "Something that takes one number was given a whole array. The math module's functions "
        "do that: use numpy's (np.exp, np.log, np.sqrt). For float(), sum the array first.",
    ),
    (
        "not_a_whole_number",
        r"cannot be interpreted as an integer|only integer scalar arrays|only integers, slices"
        r"|indices must be|arrays used as indices",
        "An index, a size or an axis must be a whole number. / always gives a float; // does not.",
    ),
    (
        "shape_needs_brackets",
        r"Cannot interpret '.*' as a data type",
        "The second argument was read as a data type. A shape or a list of rows goes in as one "
        "argument, with brackets of its own: np.zeros((m, n)).",
    ),
    (
        "no_such_axis",
        r"axis -?\d+ is out of bounds for array|too many indices|tuple index out of range",
        "This array has fewer axes than the line assumes. A flat array of shape (m,) has only "
        "axis 0; a[:, None] makes it a column.",
    ),
    (
        "index_out_of_range",
        r"out of bounds|index out of range",
        "An index ran past the end. Indices go from 0 to length − 1: check the ends of the range, "
        "and that it counts the right thing (rows or columns).",
    ),
    (
        "number_indexed",
        r"invalid index to scalar|'(float|int|numpy\.\w+)' object is not (subscript|iter)able"
        r"|has no len|len\(\) of unsized",
        "A single number is being used as an array. Was it summed or indexed a line too early? "
        "To loop n times, write range(n).",
    ),
    (
        "arrays_do_not_stack",
        r"same number of dimensions|dimensions except for the concatenation|must have the same sh",
        "Arrays that are joined must agree on every other axis. np.column_stack takes flat arrays "
        "as columns.",
    ),
    (
        "not_square",
        r"must be square|must be at least two-dimensional|solve1?: Input operand",
        "Solving and inverting need a square matrix, and a right-hand side with one entry a row. "
        "Print the shapes that go in.",
    ),
    (
        "singular_matrix",
        r"Singular matrix",
        "This matrix has no inverse. Check the order of the product that made it.",
    ),
    (
        "integer_array",
        r"Cannot cast ufunc|Integers to negative integer powers",
        "An array of whole numbers cannot hold fractions. Make it with dtype=float.",
    ),
    (
        "list_arithmetic",
        r"operand type.*'list'|can't multiply sequence|'list' object has no attribute"
        r"|only concatenate list",
        "A Python list does not do arithmetic. Turn it into an array with np.array(...).",
    ),
    (
        "missing_call",
        r"operand type.*(function|method)|(function|method)' object (is not subs|has no attr)",
        "A function is being used as a value. Call it, with round brackets: a.mean(), not a.mean.",
    ),
    (
        "not_callable",
        r"object is not callable",
        "Round brackets call a function, and this is not one. Index with [ ], multiply with * "
        "(2 * m, not 2(m)), write a.shape without (), and check for a variable named sum or max.",
    ),
    (
        "none_used",
        r"NoneType",
        "A value here is None. Does a helper lack its return? list.append and sort give None too.",
    ),
    (
        "wrong_unpacking",
        r"values to unpack|cannot unpack",
        "The names on the left of = must be as many as the values on the right.",
    ),
    (
        "used_before_set",
        r"local variable '(\w+)'",
        r"\1 is used before it has a value. A running total needs a start, before the loop.",
    ),
    (
        "undefined_name",
        r"name '(\w+)' is not defined",
        r"Nothing is called \1 here. Check its spelling and capitals against the def line, give "
        "it a value inside the function, or run the cell that defines or imports it.",
    ),
    (
        "no_such_attribute",
        r"has no attribute '(\w+)'",
        r"That object has nothing called \1. Check the spelling, and whether it is a list, an "
        "array or numpy itself that has it.",
    ),
    (
        "endless_recursion",
        r"^RecursionError",
        "The function calls itself without end. Does it have a case in which it stops?",
    ),
]


def learner_frame(attempt: Attempt, error: BaseException) -> tuple[FrameType, int] | None:
    """The last place in the learner's own code that the exception passed through."""
    function = function_of(attempt.answer)
    frames = list(traceback.walk_tb(error.__traceback__))[1:]
    own = [at for at in frames if function and at[0].f_globals is function.__globals__]
    return own[-1] if own else None


def line_at(place: tuple[FrameType, int]) -> str:
    return linecache.getline(place[0].f_code.co_filename, place[1]).strip()


def where(attempt: Attempt, error: BaseException) -> list[str]:
    """The learner's line, and the shapes of the arrays in it."""
    if (place := learner_frame(attempt, error)) is None:
        return []
    frame, line = place[0], line_at(place)
    lines = [f"Line {place[1]}, in {frame.f_code.co_name}{':  ' + line if line else ''}"]
    words = dict.fromkeys(re.findall(r"(?<![.\w])[^\W\d]\w*", line) if line else frame.f_locals)
    values = {word: frame.f_locals.get(word, frame.f_globals.get(word)) for word in words}
    shapes = [f"{name} is {a.shape}" for name, a in values.items() if isinstance(a, np.ndarray)]
    return lines + ([f"Shapes there: {', '.join(shapes)}"] if shapes else [])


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
    name, advice = "exception", ""
    for usual, pattern, explanation in USUAL:
        if match := re.search(pattern, message):
            name, advice = usual, match.expand(explanation)
            break
    place = learner_frame(attempt, error)
    reductions = {"max", "min", "amax", "amin"} & set(place[0].f_code.co_names if place else ())
    inside = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)}
    if name == "not_a_whole_number" and reductions & inside:
        name = "max_for_maximum"
        advice = (
            "np.max(a, b) finds the largest entry of a, and reads b as an axis. To compare two "
            "things entry by entry, use np.maximum (or np.minimum)."
        )
    lines = [*where(attempt, error), advice]
    return Finding(name, f"it stopped with {message}", "\n".join(filter(None, lines)), trial)
