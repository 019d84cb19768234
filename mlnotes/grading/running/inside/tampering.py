"""Put back whatever a test judges by, should the learner's code have replaced it."""

import builtins
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import is_
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import numpy.testing

GUARDED = re.compile(
    r"builtins|math|operator|ast|unittest(\.case)?|mlnotes(\.checking.*|\.exercises(\.session)?)?"
    r"|numpy(\.linalg|\._core(\.numeric|\.fromnumeric)?|\.testing.*)?|pandas(\.testing)?"
    r"|mlnotes\.grading\.running\.inside\.(testing|tampering)"
)
JUDGING_NAME = re.compile(r"_*(assert|check|test|verify).*|(all|is)close|approx", re.IGNORECASE)
JUDGING_MODULES = {"math", "nose", "numpy", "pandas", "pytest", "unittest"}
JUDGING_BUILTINS = [
    "abs", "all", "any", "bool", "float", "int", "isinstance", "len", "list", "max", "min",
    "range", "round", "set", "sorted", "str", "sum", "tuple", "type", "zip",
]  # fmt: skip

Namespace = dict[str, Any]


class TamperGuard:
    """The libraries as they were before the learner's code ran, and the instructor's helpers."""

    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self.asked_for: set[str] = set()  # names that the model answers define, so anyone may
        self.helpers: Namespace = {"np": np} | {
            name: value for name, value in vars(np.testing).items() if name.startswith("assert_")
        }

    def remember(self) -> None:
        self.modules = {
            name: module for name, module in list(sys.modules.items()) if GUARDED.fullmatch(name)
        }
        self.contents = {name: dict(vars(module)) for name, module in self.modules.items()}
        comparisons = [np.allclose, np.isclose, np.array_equal, np.all, np.any]
        functions = [getattr(function, "__wrapped__", None) for function in comparisons]
        for name, module in self.modules.items():
            if name.startswith(("numpy.testing", "mlnotes.checking", "mlnotes.exercises")):
                functions += vars(module).values()
        self.code = {f: f.__code__ for f in functions if isinstance(f, FunctionType)}

    def restore(self, libraries: bool = True, keep: Iterable[str] = ()) -> set[str]:
        """Undo every patch, or just those to Python and the checker. Returns the names patched.

        A test's own patches, those to the names in `keep`, stay for the tests after it.
        """
        for name in keep:
            for module, before in self.contents.items():
                before.pop(name, None)
                if name in vars(self.modules[module]):
                    before[name] = vars(self.modules[module])[name]
        sys.settrace(None)
        sys.setprofile(None)
        sys.modules.update(self.modules)
        self.namespace["__builtins__"] = builtins
        pristine, now = self.contents["builtins"], builtins.__dict__
        patched = {name for name, value in pristine.items() if now.get(name) is not value}
        now.update(pristine)  # first, because the lines below use them
        for module, before in self.contents.items():
            if module != "builtins" and (libraries or module.startswith("mlnotes")):
                patched |= put_back(vars(self.modules[module]), before)
        for function, code in self.code.items():
            if function.__code__ is not code:
                function.__code__ = code
                patched.add(function.__name__)
        return {name for name in patched if not name.startswith("_")}

    @contextmanager
    def trusting(self, kind: str) -> Iterator[None]:
        """Around an instructor's cell: the helpers that it makes are what later tests expect."""
        before = dict(self.namespace)
        yield
        for name, value in self.namespace.items():
            # A test calls the learner's code, so only the names that it adds are taken on trust.
            fresh = name not in before if kind == "test" else before.get(name) is not value
            if fresh and is_judge(name, value):
                self.helpers[name] = value
        if kind == "setup":  # an instructor may patch a library on purpose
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


def put_back(now: Namespace, before: Namespace) -> set[str]:
    """Restore a module's contents, and return the names of the functions that had changed."""
    if len(now) == len(before) and all(map(is_, now.values(), before.values())):
        return set()
    changed = {name for name, value in before.items() if now.get(name) is not value}
    shadows = (now.keys() - before.keys()) & vars(builtins).keys()
    now.update(before)
    for name in shadows:
        del now[name]
    return {name for name in changed if callable(before[name])} | shadows


def is_judge(name: str, value: Any) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] in JUDGING_MODULES
    return callable(value) and bool(JUDGING_NAME.fullmatch(name))
