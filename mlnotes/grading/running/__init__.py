"""Run notebooks, each in a fresh process, and record the tests that they pass.

The modules here run in the grader, which never runs a learner's code. Those in `inside` run in
the processes that do. docs/sandbox.md has the whole picture.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlnotes.grading.running.jobs import CellResult, Job, Limits, NoSandbox, Result
    from mlnotes.grading.running.pool import run_all

__all__ = ["CellResult", "Job", "Limits", "NoSandbox", "Result", "run_all"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the processes in `inside` start without loading nbformat."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{'pool' if name == 'run_all' else 'jobs'}"), name)
