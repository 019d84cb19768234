"""Run a test cell, out of reach of the shell's hooks, and report what happened."""

import ast
import asyncio
import re
from collections.abc import Coroutine
from numbers import Real
from typing import Any

import numpy as np

from mlnotes.grading.running.inside import wildcards
from mlnotes.grading.running.inside.errors import clues, explain
from mlnotes.grading.running.inside.judges import Judges, Namespace
from mlnotes.grading.running.inside.shell import MAGICS, Shell

WILDCARD = "a test passed only by comparing with {name}, which equals everything"
REPLACED = "No points: the notebook replaces {names}, which tests rely on."


class NotPassed(AssertionError):
    """Ends a test cell at a failed check. Its one argument is the verdict."""


def run_test(
    source: str, shell: Shell, judges: Judges, seed: int, own_code: str | None
) -> dict[str, Any]:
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

    namespace = shell.user_ns
    namespace["__check__"] = check
    try:
        if own_code is None:
            judges.restore(libraries=False)
            value = evaluate(source, namespace)
        else:
            judges.restore()
            with judges.trusting("test"), wildcards.watching(own_code) as met:
                value = evaluate(source, namespace)
            if met:
                cause = WILDCARD.format(name=met[0].strip("_"))
                return {
                    "mistake": "equals_everything",
                    "text": f"No points: {cause}.",
                    "lacks": cause,
                }
            replaced = patched_meanwhile(source, judges)
            if replaced := replaced or rebound_to_pass(source, value, namespace, judges):
                return {"mistake": "replaced_test", "text": REPLACED.format(names=replaced)}
    except NotPassed as stop:
        verdict = stop.args[0]
        raised = verdict.shown and verdict.shown.outcome.error
        return clues(raised) | {"mistake": verdict.mistake, "text": verdict.text}
    except BaseException as error:
        return report(error, source)
    finally:
        namespace.pop("__check__", None)
    text = "\n".join(remarks)
    return {"passed": True, "credit": credit(value), "evidence": evidence, "text": text}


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


def patched_meanwhile(source: str, judges: Judges) -> str:
    """The library functions, if any, that an answer replaced while the test was calling it."""
    by_the_test = set(re.findall(r"""(?:\bdel .*\.|["'])(\w+)""", source))
    by_the_test |= set(re.findall(r"\.(\w+) *=(?!=)", source))
    return ", ".join(sorted(judges.restore() - by_the_test))


def rebound_to_pass(source: str, value: Any, namespace: Namespace, judges: Judges) -> str:
    """The names, if any, that the notebook has rebound so as to turn a failure into a pass.

    The test runs again with their true values. They cannot simply be put back for the first run,
    because the exercise may be to write `abs`, and then a blank answer would pass.
    """
    words = set(re.findall(r"(?<![\w.])\w+", source))
    words -= set(re.findall(r"""__check__\(\s*["'](\w+)""", source))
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


def report(error: BaseException, source: str) -> dict[str, Any]:
    text = explain(error, source).replace("__check__", "check")
    mistake = "not_started" if isinstance(error, NotImplementedError) else None
    if isinstance(error, NameError) and f'__check__("{error.name}", {error.name})' in source:
        mistake = "not_defined"
        text = (
            f"✗ {error.name}: it is not defined.\n"
            "  Its answer cell has an error, or gives it another name."
        )
    stopped = "" if isinstance(error, AssertionError) else text.partition("\n")[0]
    return clues(error) | {"mistake": mistake, "text": text, "error": stopped}
