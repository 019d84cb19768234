"""Keep a learner's code from passing a test by changing what the test compares with."""

import builtins
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from operator import is_
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np
import numpy.testing

GUARDED = re.compile(
    r"builtins|math|operator|ast|unittest(\.case)?|mlnotes(\.checking.*|\.exercises(\.session)?)?"
    r"|numpy(\.linalg|\._core(\.numeric|\.fromnumeric)?|\.testing.*)?|pandas(\.testing)?"
    r"|mlnotes\.grading\.running\.inside\.(testing|tampering)|mlnotes\.course\.analysis"
)
HELPER_NAME = re.compile(r"_*(assert|check|test|verify).*|(all|is)close|approx", re.IGNORECASE)
HELPER_MODULES = {"math", "nose", "numpy", "pandas", "pytest", "unittest"}
GUARDED_BUILTINS = [
    "abs", "all", "any", "bool", "float", "int", "isinstance", "len", "list", "max", "min",
    "range", "round", "set", "sorted", "str", "sum", "tuple", "type", "zip",
]  # fmt: skip
MAY_HOLD_WILDCARD = re.compile(r"__eq__|\bANY\b|\bmock\b")

Namespace = dict[str, Any]


class TamperGuard:
    """The libraries as they were before the learner's code ran, and the instructor's helpers."""

    def __init__(self, namespace: Namespace) -> None:
        self.namespace = namespace
        self.asked_for: set[str] = set()  # names that the answers are meant to define
        self.helpers: Namespace = {"np": np} | {
            name: value for name, value in vars(np.testing).items() if name.startswith("assert_")
        }

    def remember(self) -> None:
        """Take the guarded modules, as they are now, for the originals."""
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
        """Undo the patches to builtins, to mlnotes and to the `libraries`. Returns their names.

        The names in `keep` were patched by a test, on purpose, and stay so for the tests after it.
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
        """Run an instructor's cell in this block, to note the test helpers that it defines."""
        before = dict(self.namespace)
        yield
        for name, value in self.namespace.items():
            # A test calls the learner's code, so only the names that it adds are taken on trust.
            fresh = name not in before if kind == "test" else before.get(name) is not value
            if fresh and is_test_helper(name, value):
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
        """Among these globals, each builtin that is hidden by a function other than numpy's."""
        return {
            name: getattr(builtins, name)
            for name in names.intersection(GUARDED_BUILTINS)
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


def is_test_helper(name: str, value: Any) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] in HELPER_MODULES
    return callable(value) and bool(HELPER_NAME.fullmatch(name))


@contextmanager
def watching_wildcards(code: str) -> Iterator[list[str]]:
    """Collect the type of each object compared meanwhile that equals everything, as mock.ANY does.

    `code` is all the learner's code.
    """
    found: list[str] = []

    def notice(frame: FrameType, event: str, result: Any) -> None:
        if event == "return" and result is True:
            with suppress(Exception):
                first = frame.f_locals[frame.f_code.co_varnames[0]]
                subject = first if frame.f_code.co_argcount else first[0]  # of *args
                if type(subject).__eq__.__code__ is frame.f_code and subject == object():
                    found.append(type(subject).__name__)

    if MAY_HOLD_WILDCARD.search(code):  # watching is slow
        sys.setprofile(notice)
    try:
        yield found
    finally:
        sys.setprofile(None)
