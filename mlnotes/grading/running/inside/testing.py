"""Run a test cell, out of reach of the shell's hooks, and report what happened."""

import ast
import asyncio
import linecache
import re
import sys
import traceback
import unittest
from collections.abc import Coroutine, Iterable
from contextlib import redirect_stderr
from numbers import Real
from types import FrameType
from typing import Any

import numpy as np

from mlnotes.grading.running.inside import wildcards
from mlnotes.grading.running.inside.errors import clues, explain
from mlnotes.grading.running.inside.shell import MAGICS, Output, Shell
from mlnotes.grading.running.inside.tampering import Namespace, TamperGuard

Reply = dict[str, Any]

WILDCARD = "a test passed only by comparing with {name}, which equals everything"
REPLACED = "No points: the notebook replaces {names}, which tests rely on."


class NotPassed(AssertionError):
    """Ends a test cell at a failed check. Its one argument is the verdict."""


class Complaints(Output):
    """What a test writes to stderr, other than from an answer. nbgrader calls that a failure."""

    def __init__(self, own_code: str) -> None:
        super().__init__(room=2000)
        self.own_code, self.counts = own_code, True

    def write(self, text: str) -> int:
        theirs = self.room <= 0 or any_own(traceback.walk_stack(sys._getframe()), self.own_code)
        return len(text) if theirs else super().write(text)


def run_test(
    source: str, shell: Shell, judges: TamperGuard, seed: int, own_code: str | None
) -> Reply:
    """`own_code` is the learner's. A lone course check has None: its evidence is judged again."""
    evidence: dict[str, Any] = {}
    remarks: list[str] = []

    def check(name: str, answer: Any) -> None:
        from mlnotes.exercises import find
        from mlnotes.exercises.session import examine_and_record

        verdict = examine_and_record(find(name), answer, seed)
        if not verdict.passed:
            raise NotPassed(verdict)
        evidence[name] = verdict.evidence
        remarks.append(verdict.text)

    shell.user_ns["__check__"] = check
    judges.restore(libraries=own_code is not None)
    try:
        if own_code is None:
            evaluate(source, shell.user_ns)
        reply = {} if own_code is None else plain_test(source, shell, judges, own_code)
    except NotPassed as stop:
        verdict = stop.args[0]
        raised = verdict.shown and verdict.shown.outcome.error
        return clues(raised) | {"mistake": verdict.mistake, "text": verdict.text}
    except BaseException as error:
        return report(error, source, own_code or "")
    finally:
        shell.user_ns.pop("__check__", None)
    return {
        "passed": "mistake" not in reply,
        "evidence": evidence,
        "text": "\n".join(remarks),
    } | reply


def plain_test(source: str, shell: Shell, judges: TamperGuard, own_code: str) -> Reply:
    """Run a test that shares a process with the answer, and see that it passed fairly."""
    shell.note_in_history()
    shell.swallowed, stderr = None, Complaints(own_code)
    try:
        with judges.trusting("test"), wildcards.watching(own_code) as met, redirect_stderr(stderr):
            value = evaluate(source, shell.user_ns)
    finally:
        patched = patched_meanwhile(source, judges)
    if shell.swallowed:  # as by %%capture
        raise shell.swallowed
    result = value.result if isinstance(value, unittest.TestProgram) else value
    if isinstance(result, unittest.TestResult) and not result.wasSuccessful():
        raise AssertionError(f"{len(result.failures + result.errors)} of its unit tests failed")
    if met:
        cause = WILDCARD.format(name=met[0].strip("_"))
        return {"mistake": "equals_everything", "text": f"No points: {cause}.", "lacks": cause}
    if replaced := patched or rebound_to_pass(source, value, shell.user_ns, judges):
        return {"mistake": "replaced_test", "text": REPLACED.format(names=replaced)}
    if credit(value) is None:
        return {"complaint": re.sub(r"[\d\s]+", "", stderr.take())}
    return {"credit": credit(value), "error": "its last value" * ("assert" in source)}


def any_own(frames: Iterable[tuple[FrameType, int]], own_code: str) -> bool:
    """Whether any of these frames runs code from one of the learner's cells."""
    files = {
        frame.f_code.co_filename
        for frame, _ in frames
        if frame.f_globals.get("__name__") == "__main__"
    }
    cells = ("".join(linecache.getlines(file)).strip() for file in files)
    return any(cell and cell in own_code for cell in cells)


def evaluate(source: str, namespace: Namespace) -> Any:
    """Run the source, and return the value that Jupyter would show under it."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        tree = ast.parse(MAGICS.transform_cell(source))
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr) or re.search(r";\s*(#[^\n]*\s*)*\Z", source):
        return run(tree, "exec", namespace)
    run(ast.Module(tree.body[:-1], []), "exec", namespace)
    return run(ast.Expression(last.value), "eval", namespace)


def run(tree: ast.Module | ast.Expression, mode: str, namespace: Namespace) -> Any:
    code = compile(tree, "<test>", mode, flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, optimize=0)
    value = eval(code, namespace)
    return asyncio.run(value) if isinstance(value, Coroutine) else value


def patched_meanwhile(source: str, judges: TamperGuard) -> str:
    """The library functions, if any, that an answer replaced while the test was calling it."""
    on_purpose = {*re.findall(r"\bdel .*\.(\w+)", source), *re.findall(r"\.(\w+) *=(?!=)", source)}
    quoted = set(re.findall(r"""["'](\w+)""", source))
    return ", ".join(sorted(judges.restore(keep=on_purpose) - quoted))


def rebound_to_pass(source: str, value: Any, namespace: Namespace, judges: TamperGuard) -> str:
    """The names, if any, that the notebook has rebound so as to turn a failure into a pass.

    The test runs again with their true values. They cannot simply be put back for the first run,
    because the exercise may be to write `abs`, and then a blank answer would pass.
    """
    words = set(re.findall(r"(?<![\w.])\w+", source))
    words -= set(re.findall(r"""__check__\(\s*["'](\w+)""", source)) | judges.asked_for
    helpers = judges.replaced_helpers(words)
    true_values = helpers | judges.shadowed_builtins(words)
    if not true_values:
        return ""
    try:
        passes = credit(evaluate(source, namespace | true_values)) == credit(value)
    except AssertionError:
        passes = False
    except Exception:  # the learner's `sum(a, b)` is just another function than Python's
        passes = not helpers
    return "" if passes else ", ".join(sorted(true_values))


def credit(value: Any) -> float | None:
    """The partial credit that a test's last expression stands for. None is full marks."""
    if isinstance(value, bool | np.bool_):
        return None if value else 0.0
    return float(value) if isinstance(value, Real) else None


def report(error: BaseException, source: str, own_code: str) -> Reply:
    text = explain(error, source).replace("__check__", "check")
    mistake = "not_started" if isinstance(error, NotImplementedError) else None
    if isinstance(error, NameError) and f'__check__("{error.name}", {error.name})' in source:
        mistake = "not_defined"
        text = (
            f"✗ {error.name}: it is not defined.\n"
            "  Its answer cell has an error, or gives it another name."
        )
    stopped = text.partition("\n")[0]
    found = clues(error)
    in_answer = any_own(traceback.walk_tb(error.__traceback__), own_code)
    if (
        isinstance(error, FileNotFoundError) and not in_answer
    ):  # the answer may have had to write it
        found["stale"] = found.pop("lacks")
    return found | {"mistake": mistake, "text": text, "error": stopped}
