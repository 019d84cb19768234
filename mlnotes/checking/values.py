"""Results as plain data, so that lists, tuples and arrays of the same numbers are the same."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from numbers import Number
from typing import Any

import numpy as np

from mlnotes.arrays import Array

LARGEST = 200_000  # entries; no expected result comes near it
NOISE = 1e-10  # what is left where floating-point numbers should cancel
ROUNDING = 1e-4  # a result need only be right to four places


def plain(value: Any, depth: int = 0) -> Any:
    """A copy of the value made of numbers, strings, lists and dicts alone, as JSON holds them."""
    if isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    if value is None or value is ... or type(value) in (bool, int, float, str):
        return value
    if hasattr(value, "__array__") and not isinstance(value, type):
        array = np.asarray(value)
        if array.size > LARGEST:
            return f"<an array of shape {array.shape}>"
        if array.dtype.kind == "f":
            return array.astype(float).tolist()
        return array.tolist() if array.dtype.kind in "biuU" else plain(array.tolist(), depth + 1)
    if isinstance(value, Number):
        number = complex(value)  # type: ignore[call-overload]
        return number.real if number.imag == 0 else f"<the complex number {number}>"
    if isinstance(value, str):
        return str(value)
    if depth < 8 and isinstance(value, Mapping):
        return {str(plain(key)): plain(item, depth + 1) for key, item in value.items()}
    if depth < 8 and isinstance(value, Iterable) and not isinstance(value, type):
        items = [plain(item, depth + 1) for item in islice(value, LARGEST)]
        return sorted(items, key=repr) if isinstance(value, set | frozenset) else items
    return f"<a {'function' if callable(value) else type(value).__name__}>"


def as_numbers(value: Any) -> Array | None:
    """Plain data as an array of floats, or None if it is ragged or holds anything else."""
    try:
        array = np.array(value)
    except ValueError:
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def entries(value: Any) -> Iterator[Any]:
    """The numbers and words in plain data, in order."""
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from entries(item)
    else:
        yield value


def close(got: Array, expected: Array, tolerance: float, floor: float = NOISE) -> bool:
    """Whether two arrays of one shape differ by rounding alone."""
    return got.shape == expected.shape and bool(near(got, expected, tolerance, floor).all())


def near(got: Array, expected: Array, tolerance: float, floor: float) -> Array:
    """For each entry, whether it is within a relative `tolerance` plus an absolute `floor`.

    Where the expected entry is itself tiny, the floor would let any tiny number pass. So there it
    applies only to an entry that has visibly been rounded.
    """
    size = np.where(np.isfinite(expected), abs(expected), 0)
    allowed = tolerance * (size + 0.01 * size.max(initial=0))
    with np.errstate(all="ignore"):
        tiny = (size > NOISE) & (size < 10 * ROUNDING)
        rounded = abs(got - got.round(9)) <= 1e-7 * abs(got)  # it has at most nine decimals
        within = abs(got - expected) <= allowed + np.where(tiny & ~rounded, NOISE, floor)
    return within | (got == expected) | (np.isnan(got) & np.isnan(expected))


def same(
    got: Any, expected: Any, tolerance: float, squeeze: bool = False, floor: float = ROUNDING
) -> bool:
    """Whether two plain values agree. With `squeeze`, a column agrees with a flat array."""
    if expected is ... or got == expected:
        return True
    if (wanted := as_numbers(expected)) is not None:
        if (found := as_numbers(got)) is None:
            return False
        if squeeze:
            found, wanted = found.squeeze(), wanted.squeeze()
        return close(found, wanted, tolerance, floor)
    if isinstance(expected, list):
        fits = isinstance(got, list) and len(got) == len(expected)
        return fits and all(same(a, b, tolerance, squeeze, floor) for a, b in zip(got, expected))
    if isinstance(expected, dict):
        fits = isinstance(got, dict) and got.keys() == expected.keys()
        return fits and all(same(got[k], expected[k], tolerance, squeeze, floor) for k in got)
    return bool(got == expected)


def shape_of(value: Any) -> tuple[int, ...] | None:
    """The shape of plain data, or None if it is ragged."""
    try:
        return np.shape(value)
    except ValueError:
        return None


def like(value: Any, template: Any) -> Any:
    """A right result in the types that the reference uses: an array for an array, and so on."""
    if type(value) is type(template) and type(value) in (float, int, str):
        return value
    if type(value) is type(template) is np.ndarray and value.ndim and value.dtype == template.dtype:
        return value
    if isinstance(template, tuple):
        return tuple(like(item, model) for item, model in zip(value, template))
    if isinstance(template, list) and template:
        return [like(item, template[0]) for item in value]
    if isinstance(template, np.ndarray | np.generic | float | int):
        array = np.asarray(value if hasattr(value, "__array__") else plain(value))
        wanted = np.asarray(template).dtype
        if array.dtype.kind in "biuf" and wanted.kind in "biuf":
            with np.errstate(invalid="ignore"):
                cast = array.astype(wanted)
            array = cast if (cast == array).all() else array
        return array if array.ndim else array.item()
    return value
