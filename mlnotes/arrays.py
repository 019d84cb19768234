"""The nouns of the course, and the one guard that stands between callers and the formulas."""

import functools
import inspect
import math
from collections.abc import Callable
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


def expects(**rules: str | Rule) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Check the named arguments before a function sees them.

    A string is the shape of an array of finite floats: `X="m n", y="m"` demands that both agree
    on m, and "..." is any shape. Anything else is a rule such as `positive`.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        names = list(inspect.signature(function).parameters)

        @functools.wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> R:
            sizes: dict[str, tuple[Any, str]] = {}

            def checked(name: str, value: Any) -> Any:
                rule = rules.get(name)
                if isinstance(rule, str):
                    return shaped(name, numbers(name, value), rule, sizes)
                return rule(name, value) if rule else value

            return function(
                *map(checked, names, args),
                *args[len(names) :],
                **{name: checked(name, value) for name, value in kwargs.items()},
            )

        return guarded

    return decorate


def numbers(name: str, value: Any) -> Array:
    """The value as a non-empty array of finite floats."""
    try:
        if np.iscomplexobj(value):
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
    """The array, if it has this shape. `sizes` remembers each axis, and the argument it came from."""
    axes = shape.split()
    lengths: tuple[Any, ...] = (array.shape,) if shape == "..." else array.shape
    if len(lengths) != len(axes):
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


def at_least(smallest: int) -> Rule:
    """The rule for a whole number that is `smallest` or more."""

    def rule(name: str, value: Any) -> int:
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < smallest:
            raise ValueError(f"{name} must be a whole number, {smallest} or more, not {value!r}.")
        return int(value)

    return rule


def _is_number(value: Any) -> bool:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    return isinstance(value, Real) and math.isfinite(value)
