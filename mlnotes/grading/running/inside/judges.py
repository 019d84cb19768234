"""Put back whatever a test judges by, should the learner's code have replaced it."""

import builtins
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from operator import is_
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import numpy.testing

GUARDED = re.compile(
    r"builtins|math|operator|ast|unittest(\.case)?|mlnotes(\.checking.*|\.exercises)?"
    r"|numpy(\.linalg|\._core(\.numeric|\.fromnumeric)?|\.testing.*)?|pandas(\.testing)?"
    r"|mlnotes\.grading\.running\.inside\.(testing|judges)"
)
JUDGING_NAME = re.compile(r"assert|check|test|verify|close|equal|approx", re.IGNORECASE)
JUDGING_BUILTINS = [
    "abs", "all", "any", "bool", "float", "int", "isinstance", "len", "list", "max", "min",
    "range", "round", "set", "sorted", "str", "sum", "tuple", "type", "zip",
]  # fmt: skip

Namespace = dict[str, Any]


class Judges:
    """The libraries as they were before the learner's code ran, and the instructor's helpers."""

    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self.helpers: Namespace = {"np": np} | {
            name: value for name, value in vars(np.testing).items() if name.startswith("assert_")
        }

    def remember(self) -> None:
        self.modules = {
            name: module for name, module in list(sys.modules.items()) if GUARDED.fullmatch(name)
        }
        self.contents = [(vars(module), dict(vars(module))) for module in self.modules.values()]
        self.builtins = dict(vars(builtins))
        comparisons = [np.allclose, np.isclose, np.array_equal, np.all, np.any]
        functions = [getattr(function, "__wrapped__", None) for function in comparisons]
        for name, module in self.modules.items():
            if name.startswith(("numpy.testing", "mlnotes.checking")):
                functions += vars(module).values()
        self.code = {f: f.__code__ for f in functions if isinstance(f, FunctionType)}

    def restore(self) -> None:
        sys.settrace(None)
        sys.setprofile(None)
        self.namespace["__builtins__"] = builtins
        sys.modules.update(self.modules)
        builtins.__dict__.update(self.builtins)  # first, for the lines below use them
        for now, before in self.contents:
            if len(now) != len(before) or not all(map(is_, now.values(), before.values())):
                now.update(before)
                if now is not vars(builtins):
                    for name in (now.keys() - before.keys()) & vars(builtins).keys():
                        del now[name]
        for function, code in self.code.items():
            if function.__code__ is not code:
                function.__code__ = code

    @contextmanager
    def trusting(self, patches: bool) -> Iterator[None]:
        """Around an instructor's cell: its helpers, and its `patches`, are what tests expect."""
        before = dict(self.namespace)
        yield
        for name, value in self.namespace.items():
            is_judge = type(value) is ModuleType or (callable(value) and JUDGING_NAME.search(name))
            if is_judge and before.get(name) is not value:
                self.helpers[name] = value
        if patches:
            self.remember()

    def replaced_helpers(self, names: set[str]) -> Namespace:
        """Among these globals, the true value of each helper that the notebook has rebound."""
        return {
            name: self.helpers[name]
            for name in names & self.helpers.keys() & self.namespace.keys()
            if self.namespace[name] is not self.helpers[name]
        }

    def shadowed_builtins(self, names: set[str]) -> Namespace:
        """Likewise for builtins, leaving alone `max = 7` and `from numpy import max`."""
        return {
            name: getattr(builtins, name)
            for name in names.intersection(JUDGING_BUILTINS)
            if callable(value := self.namespace.get(name)) and value is not vars(np).get(name)
        }
