"""Run a test cell, out of reach of a learner's hooks in the shell, and report what happened."""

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

from mlnotes.course.analysis import check_calls, syntax_tree
from mlnotes.exercises import find, session
from mlnotes.grading.running.inside.errors import clues, explain
from mlnotes.grading.running.inside.shell import MAGICS, Output, Shell
from mlnotes.grading.running.inside.tampering import Namespace, TamperGuard, watching_wildcards

Reply = dict[str, Any]

WILDCARD = "a test passed only by comparing with {name}, which equals everything"
REPLACED = "No points: the notebook replaces {names}, which tests rely on."


class NotPassed(AssertionError):
    """Ends a test cell at a failed check. Its one argument is the verdict."""


class StderrOfTest(Output):
    """What a test writes to stderr, other than from an answer. nbgrader calls that a failure."""

    def __init__(self, own_code: str) -> None:
        super().__init__(room=2000)
        self.own_code, self.recording = own_code, True

    def write(self, text: str) -> int:
        stack = traceback.walk_stack(sys._getframe())
        theirs = self.room <= 0 or in_learner_code(stack, self.own_code)
        return len(text) if theirs else super().write(text)


def run_test(
    source: str, shell: Shell, guard: TamperGuard, seed: int, own_code: str | None
) -> Reply:
    """Run a test, given all the learner's code so far as `own_code`.

    For a cell that is just one course check, `own_code` is None. Such a test needs fewer guards,
    as the grader compares the answer's results again in its own process.
    """
    evidence: dict[str, Any] = {}
    remarks: list[str] = []
    reply: Reply = {}

    def check(name: str, answer: Any) -> None:
        verdict = session.examine_and_record(find(name), answer, seed)
        if not verdict.passed:
            raise NotPassed(verdict)
        evidence[name] = verdict.evidence
        remarks.append(verdict.text)

    shell.user_ns["__check__"] = check
    guard.restore(libraries=own_code is not None)
    try:
        if own_code is None:
            evaluate(source, shell.user_ns)
        else:
            reply = plain_test(source, shell, guard, own_code)
    except NotPassed as stop:
        verdict = stop.args[0]
        raised = verdict.shown and verdict.shown.outcome.error
        return clues(raised) | {"mistake": verdict.mistake, "text": verdict.text}
    except BaseException as error:
        return report_error(error, source, own_code or "")
    finally:
        shell.user_ns.pop("__check__", None)
    return dict(passed="mistake" not in reply, evidence=evidence, text="\n".join(remarks)) | reply


def plain_test(source: str, shell: Shell, guard: TamperGuard, own_code: str) -> Reply:
    """Run a test that shares a process with the answer, and see that it passed fairly."""
    shell.note_in_history()
    shell.swallowed, stderr = None, StderrOfTest(own_code)
    try:
        with guard.trusting("test"), watching_wildcards(own_code) as met, redirect_stderr(stderr):
            value = evaluate(source, shell.user_ns)
    finally:
        patched = patched_meanwhile(source, guard)
    if shell.swallowed:  # an error that a magic such as %%capture has hidden
        raise shell.swallowed
    result = value.result if isinstance(value, unittest.TestProgram) else value
    if isinstance(result, unittest.TestResult) and not result.wasSuccessful():
        raise AssertionError(f"{len(result.failures + result.errors)} of its unit tests failed")
    if met:
        cause = WILDCARD.format(name=met[0].strip("_"))
        return {"mistake": "equals_everything", "text": f"No points: {cause}.", "missing": cause}
    if replaced := patched or rebound_to_pass(source, value, shell.user_ns, guard):
        return {"mistake": "replaced_test", "text": REPLACED.format(names=replaced)}
    if credit(value) is None:
        return {"stderr": re.sub(r"[\d\s]+", "", stderr.take())}
    # A test with an assert may end in a number by accident. The model answers will show that.
    return {"credit": credit(value), "error": "its last value" if "assert" in source else ""}


def in_learner_code(frames: Iterable[tuple[FrameType, int]], own_code: str) -> bool:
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
    tree = syntax_tree(source) or ast.parse(MAGICS.transform_cell(source))
    last = tree.body[-1] if tree.body else None
    if not isinstance(last, ast.Expr) or re.search(r";\s*(#[^\n]*\s*)*\Z", source):
        return run(tree, "exec", namespace)
    run(ast.Module(tree.body[:-1], []), "exec", namespace)
    return run(ast.Expression(last.value), "eval", namespace)


def run(tree: ast.Module | ast.Expression, mode: str, namespace: Namespace) -> Any:
    code = compile(tree, "<test>", mode, flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, optimize=0)
    value = eval(code, namespace)
    return asyncio.run(value) if isinstance(value, Coroutine) else value


def patched_meanwhile(source: str, guard: TamperGuard) -> str:
    """The library functions, if any, that an answer replaced while the test was calling it."""
    # The test's own patches are those that it assigns, deletes, or names in quotes to mock.patch.
    on_purpose = {*re.findall(r"\bdel .*\.(\w+)", source), *re.findall(r"\.(\w+) *=(?!=)", source)}
    quoted = set(re.findall(r"""["'](\w+)""", source))
    return ", ".join(sorted(guard.restore(keep=on_purpose) - quoted))


def rebound_to_pass(source: str, value: Any, namespace: Namespace, guard: TamperGuard) -> str:
    """The names, if any, that the notebook has rebound so as to turn a failure into a pass.

    The test runs again with their true values. They cannot simply be put back for the first run,
    because the exercise may be to write `abs`, and then a blank answer would pass.
    """
    words = set(re.findall(r"(?<![\w.])\w+", source))
    words -= {call.exercise for call in check_calls(source, "__check__")} | guard.asked_for
    helpers = guard.replaced_helpers(words)
    true_values = helpers | guard.shadowed_builtins(words)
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


def report_error(error: BaseException, source: str, own_code: str) -> Reply:
    text = explain(error, source).replace("__check__", "check")
    mistake = "not_started" if isinstance(error, NotImplementedError) else None
    checked = {(call.exercise, call.answer) for call in check_calls(source, "__check__")}
    if isinstance(error, NameError) and (error.name, error.name) in checked:
        mistake = "not_defined"
        text = (
            f"✗ {error.name}: it is not defined.\n"
            "  Its answer cell has an error, or gives it another name."
        )
    stopped = text.partition("\n")[0]
    found = clues(error)
    in_answer = in_learner_code(traceback.walk_tb(error.__traceback__), own_code)
    if isinstance(error, FileNotFoundError) and not in_answer:  # the answer may have to write it
        found["suspect"] = found.pop("missing")
    return found | {"mistake": mistake, "text": text, "error": stopped}
