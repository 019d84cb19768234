"""The nouns of the course, and the one guard that stands between callers and the formulas."""

import functools
import inspect
import math
from collections.abc import Callable
from contextvars import ContextVar
from numbers import Integral, Real
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]  # any shape
Vector: TypeAlias = NDArray[Any]  # one axis
Matrix: TypeAlias = NDArray[Any]  # one row an example, one column a feature
Rule: TypeAlias = Callable[[str, Any], Any]  # (name, value) -> the value, or an error

P = ParamSpec("P")
R = TypeVar("R")

ALREADY_CHECKED = ContextVar("already_checked", default=False)


def expects(**rules: str | Rule | tuple[str, Rule]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Check the named arguments before a function sees them.

    A string is the shape of an array of finite floats: `X="m n", y="m"` demands that both agree
    on m. "m ..." has m rows of any shape, and "..." is any one shape, or a single number. A
    function is a rule like `positive`, and `y=("m", labels)` asks for both a shape and a rule.

    If every argument has a rule, the functions that it calls in turn skip their own checks. So a
    loop pays for them once, and a descent that overflows can carry on to its end.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        names = list(inspect.signature(function).parameters)
        checks_all = set(names) <= set(rules)

        @functools.wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> R:
            if ALREADY_CHECKED.get():
                return function(*args, **kwargs)
            sizes: dict[str, tuple[Any, str]] = {}

            def checked(name: str, value: Any) -> Any:
                rule = rules.get(name)
                if isinstance(rule, str):
                    return shaped(name, numbers(name, value), rule, sizes)
                if isinstance(rule, tuple):
                    return shaped(name, rule[1](name, value), rule[0], sizes)
                return rule(name, value) if rule else value

            args = (*map(checked, names, args), *args[len(names) :])
            kwargs = {name: checked(name, value) for name, value in kwargs.items()}
            if checks_all:
                return without_checks(function, *args, **kwargs)
            return function(*args, **kwargs)

        return guarded

    return decorate


def without_checks(function: Callable[..., R], *args: Any, **kwargs: Any) -> R:
    """Call the function on arguments that are known to be sound, with every `expects` off."""
    before = ALREADY_CHECKED.set(True)
    try:
        return function(*args, **kwargs)
    finally:
        ALREADY_CHECKED.reset(before)


def numbers(name: str, value: Any) -> Array:
    """The value as a non-empty array of finite floats."""
    try:
        if np.asarray(value).dtype.kind == "c":
            raise TypeError("it has complex ones")
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty (shape {array.shape}); expected at least one number.")
    if not np.isfinite(array).all():
        where = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        place = f"{name}{list(where)}" if where else name
        raise ValueError(f"{place} is {array[where]}; expected finite numbers throughout {name}.")
    return array


def shaped(name: str, array: Array, shape: str, sizes: dict[str, tuple[Any, str]]) -> Array:
    """The array, if it has this shape. `sizes` remembers each axis, and which argument set it."""
    if shape == "..." and array.ndim == 0:
        return array
    axes = shape.removesuffix(" ...").split()
    lengths: tuple[Any, ...] = (array.shape,) if shape == "..." else array.shape
    if shape.endswith(" ..."):
        lengths = lengths[: len(axes)]
    if len(lengths) != len(axes) or any(a.isdigit() and int(a) != n for a, n in zip(axes, lengths)):
        wanted = f"({', '.join(axes)}{',' if len(axes) == 1 else ''})"
        advice = ""
        if len(axes) == 1 and array.ndim == 2 and 1 in array.shape:
            advice = f" Flatten it with {name}.ravel()."
        elif len(axes) == 2 and array.ndim == 1:
            advice = f" For a single feature use {name}[:, None], for a single row {name}[None]."
        raise ValueError(f"{name} has shape {array.shape}; expected {wanted}.{advice}")
    for axis, length in zip(axes, lengths):
        known, source = sizes.setdefault(axis, (length, f"{name}, of shape {array.shape}"))
        if length != known:
            wanted = f"shape {known}" if shape == "..." else f"{axis} = {known}"
            raise ValueError(
                f"{name} has shape {array.shape}; expected {wanted} to match {source}."
            )
    return array


def labels(name: str, value: Any) -> Vector:
    """The value as a non-empty vector of numbers or text, with nothing missing."""
    array = shaped(name, np.asarray(value), "m", {})
    if array.size == 0:
        raise ValueError(f"{name} is empty; expected at least one value.")
    if array.dtype.kind == "f":
        numbers(name, array)
    elif array.dtype.kind in "OU":
        items = np.asarray(value, dtype=object)  # keeps a nan among words from becoming "nan"
        for i, item in enumerate(items):
            if not (isinstance(item, str | np.bool_) or _is_number(item)):
                raise ValueError(f"{name}[{i}] is {item!r}; expected text or a finite number.")
            if isinstance(item, str) != isinstance(items[0], str):
                raise ValueError(f"{name}[{i}] is {item!r}; expected all text or all numbers.")
    return array


def same_kind(**arrays: Vector) -> None:
    """Refuse to compare text with numbers, which would never be equal."""
    (first, a), (second, b) = arrays.items()
    if isinstance(a[0], str) != isinstance(b[0], str):
        raise ValueError(
            f"{second} has labels like {b.item(0)!r}; "
            f"expected the kind in {first}, like {a.item(0)!r}."
        )


def whole_numbers(name: str, value: Any, smallest: int, largest: float = math.inf) -> Vector:
    """The value as a vector of integers, if all are within these bounds."""
    array = shaped(name, numbers(name, value), "k", {})
    if (wrong := (array % 1 != 0) | (array < smallest) | (array > largest)).any():
        bounds = f"{smallest} or more" if largest == math.inf else f"from {smallest} to {largest}"
        raise ValueError(f"{name} contains {array[wrong][0]:g}; expected whole numbers, {bounds}.")
    return array.astype(int)


def row_numbers(name: str, value: Any, m: float = math.inf) -> Vector:
    """The value as a vector of different row numbers, each below m."""
    rows = whole_numbers(name, value, 0, m - 1)
    if (np.diff(np.sort(rows)) == 0).any():
        raise ValueError(f"{name} repeats a row; expected each row number at most once.")
    return rows


def shuffled(name: str, value: Any) -> Vector:
    """The value, if it holds each of the row numbers 0 to m − 1 once."""
    return row_numbers(name, value, np.size(value))


def all_positive(name: str, value: Any) -> Array:
    """The value as an array, if every entry is above zero."""
    array = numbers(name, value)
    if array.min() <= 0:
        raise ValueError(f"{name} contains {array.min():g}; expected positive numbers.")
    return array


def signs(name: str, value: Any) -> Array:
    """The value as an array, if every entry is −1 or +1."""
    array = numbers(name, value)
    if (wrong := np.abs(array) != 1).any():
        raise ValueError(
            f"{name} contains {array[wrong][0]:g}; expected labels of -1 and +1. "
            f"For labels of 0 and 1, pass 2 * {name} - 1."
        )
    return array


def class_numbers(name: str, value: Any) -> Vector:
    """The value as a vector of integers, if each is 0, 1, 2 or so on: classes, clusters or rows."""
    return whole_numbers(name, value, 0)


def zeros_and_ones(name: str, value: Any) -> Array:
    """The value as an array of integers, if each is 0 or 1."""
    array = numbers(name, value)
    return whole_numbers(name, array.ravel(), 0, 1).reshape(array.shape)


def real(name: str, value: Any) -> float:
    """The value, if it is a finite number."""
    if not _is_number(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def fraction(name: str, value: Any) -> float:
    """The value, if it is a number above 0 and below 1."""
    if not (_is_number(value) and 0 < value < 1):
        raise ValueError(f"{name} must be a number between 0 and 1, not {value!r}.")
    return float(value)


def positive(name: str, value: Any) -> float:
    """The value, if it is a finite number above zero."""
    if not (_is_number(value) and value > 0):
        raise ValueError(f"{name} must be a positive number, not {value!r}.")
    return float(value)


def not_negative(name: str, value: Any) -> float:
    """The value, if it is a finite number that is zero or more."""
    if not (_is_number(value) and value >= 0):
        raise ValueError(f"{name} must be a number that is zero or more, not {value!r}.")
    return float(value)


def true_or_false(name: str, value: Any) -> bool:
    """The value, if it is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def at_least(smallest: int) -> Rule:
    """The rule for a whole number that is `smallest` or more."""

    def rule(name: str, value: Any) -> int:
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < smallest:
            raise ValueError(f"{name} must be a whole number, {smallest} or more, not {value!r}.")
        return int(value)

    return rule


def one_of(*choices: str) -> Rule:
    """The rule for one of a few words."""

    def rule(name: str, value: Any) -> str:
        if not (isinstance(value, str) and value in choices):
            raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
        return value

    return rule


def optional(rule: Rule) -> Rule:
    """The same rule, with None allowed too."""
    return lambda name, value: None if value is None else rule(name, value)


def _is_number(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    return isinstance(value, Real) and math.isfinite(value)
