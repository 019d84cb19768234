"""Wrong implementations made from the right one, so that no reference is written out twice."""

import ast
import functools
import inspect
from collections.abc import Mapping
from types import CodeType
from typing import Any

from mlnotes.arrays import without_checks
from mlnotes.checking.exercise import Function


def edited(reference: Function, edits: Mapping[str, str] = {}, **stand_ins: Any) -> Function:
    """The reference with text in its source replaced, and with stand-ins for what it calls.

    edited(grow_tree, {"depth - 1": "depth"})
    edited(gradient_descent, descent_step=uphill_step)
    """
    original = inspect.unwrap(reference)

    @functools.cache  # built on first use: a right answer never needs it
    def build() -> Function:
        namespace = original.__globals__ | stand_ins
        exec(_compiled(original, tuple(edits.items())), namespace)
        return namespace[original.__name__]

    return lambda *arguments: without_checks(build(), *arguments)


@functools.cache
def _compiled(function: Function, edits: tuple[tuple[str, str], ...]) -> CodeType:
    source = inspect.getsource(function)
    for old, new in edits:
        if old not in source:
            raise LookupError(f"{old!r} is not in the source of {function.__name__}.")
        source = source.replace(old, new)
    tree: Any = ast.parse(source)
    tree.body[0].decorator_list = []
    return compile(tree, f"<edited {function.__name__}>", "exec")
