"""An IPython shell with nobody in front of it."""

import ast
import errno
import io
import re
import subprocess
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

INSTALLS = re.compile(r"\b(pip[\d.]*|conda|mamba|micromamba|uv)\b.*\b((un)?install|add|sync)\b")
DEFINITIONS = ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign
NOT_INSTALLED = "Skipped: nothing is installed while a notebook is being marked."


class Output(io.TextIOBase):
    """Stands for stdout and stderr, and keeps only so many characters."""

    encoding = "utf-8"

    def __init__(self, room: int) -> None:
        self.room = room
        self.counts = False  # only what the learner's own cells print is kept
        self.parts: list[str] = []

    def write(self, text: str) -> int:
        if self.counts and self.room > 0 and text:
            self.parts.append(text[: self.room])
            self.room -= len(text)
        return len(text)

    def writable(self) -> bool:
        return True

    def take(self) -> str:
        text, self.parts = "".join(self.parts), []
        return text


class Shell(InteractiveShell):
    @classmethod
    def headless(cls, home: Path) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        config.DisplayFormatter.active_types = ["text/plain"]
        shell = cls.instance(config=config, ipython_dir=str(home), colors="nocolor")
        shell.displayhook.write_output_prompt = lambda: None
        for installer in "pip", "conda", "mamba", "micromamba", "uv":
            shell.register_magic_function(lambda line: print(NOT_INSTALLED), "line", installer)
        for display_setting in "matplotlib", "gui":
            shell.register_magic_function(lambda line: None, "line", display_setting)
        warnings.filterwarnings("ignore", message=".*is non-interactive")
        return shell

    def run(self, source: str) -> BaseException | None:
        """Run a cell as Jupyter would, and return what it raised."""
        if tree := definitions(source):
            error = self.define(source, tree)
        else:
            result = self.run_cell(source, store_history=True)
            error = (
                result.error_in_exec
                if result.error_before_exec is None
                else result.error_before_exec
            )
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        return error

    def define(self, source: str, tree: ast.Module) -> BaseException | None:
        """Run plain Python that displays nothing, in a fraction of the time of `run_cell`."""
        number, self.execution_count = self.execution_count, self.execution_count + 1
        assert self.history_manager
        self.history_manager.store_inputs(number, source)
        try:
            exec(self.compile(tree, self.compile.cache(source, number), "exec"), self.user_ns)
        except BaseException as error:
            return error
        return None

    def system(self, cmd: str) -> None:  # type: ignore[override]
        """Run a `!` line, without the terminal that IPython would ask for."""
        cmd = self.var_expand(cmd, depth=1)
        if INSTALLS.search(cmd):
            print(NOT_INSTALLED)
            return
        with subprocess.Popen(
            cmd,
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                while process.stdout and (text := process.stdout.read(4096)):
                    print(text, end="")
            except KeyboardInterrupt:
                process.kill()
                raise
        self.user_ns["_exit_code"] = process.returncode

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """`explain` says it in a line or two, a hundred times sooner."""

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        """As for a traceback."""

    def showindentationerror(self) -> None:
        """As for a traceback."""

    def enable_gui(self, gui: str | None = None) -> None:
        """There is no screen."""

    def ask_exit(self) -> None:
        """`exit()` ends nothing: the tests after it still run."""


def definitions(source: str) -> ast.Module | None:
    """The cell's tree, if it only imports, defines and assigns, so needs nothing of IPython."""
    if "await" in source or "__future__" in source:
        return None
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return tree if all(isinstance(node, DEFINITIONS) for node in tree.body) else None


def explain(error: BaseException, source: str) -> str:
    """The exception, and the line of the cell at which it was raised."""
    lines = source.splitlines()
    if isinstance(error, SyntaxError):
        summary, number = f"{type(error).__name__}: {error.msg}", error.lineno
    else:
        summary = "".join(traceback.format_exception_only(error)).strip()[:2000]
        in_cell = (
            number
            for frame, number in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_name == "<module>"
        )
        number = next(in_cell, None)
    if isinstance(error, EOFError) and "input" in source:
        summary += " (nobody can type an answer to input() while a notebook is being marked)"
    if number and 0 < number <= len(lines):
        return f"{summary}\n  line {number}: {lines[number - 1].strip()[:200]}"
    return summary


def limit_behind(error: BaseException) -> str | None:
    if isinstance(error, MemoryError):
        return "memory"
    return "disk" if isinstance(error, OSError) and error.errno == errno.EFBIG else None
