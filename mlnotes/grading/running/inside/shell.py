"""An IPython shell with nobody in front of it."""

import ast
import io
import re
import subprocess
import sys
import warnings
from base64 import b64encode
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from mlnotes.course.analysis import syntax_tree
from mlnotes.grading.running.inside.errors import line_of, what_is_missing

MAGICS = TransformerManager()
RICH = [
    "text/plain",
    "text/html",
    "text/markdown",
    "text/latex",
    "image/png",
    "image/jpeg",
    "image/svg+xml",
]
INSTALLS = re.compile(r"\b(pip[\d.]*|conda|mamba|micromamba|uv)\b.*\b((un)?install|add|sync)\b")
DEFINITIONS = ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign
NOT_INSTALLED = "Skipped: nothing is installed while a notebook is being marked."


class Output(io.TextIOBase):
    """Stands for stdout and stderr, and keeps only so many characters."""

    encoding = "utf-8"

    def __init__(self, room: int) -> None:
        self.room = room
        self.recording = False  # only what the learner's own cells print is kept
        self.parts: list[str] = []

    def write(self, text: str) -> int:
        if self.recording and self.room > 0 and text:
            self.parts.append(text[: self.room])
            self.room -= len(text)
        return len(text)

    def writable(self) -> bool:
        return True

    def take(self) -> str:
        text, self.parts = "".join(self.parts), []
        return text


class Shell(InteractiveShell):
    missed_something = False  # some cell has failed for want of a file or a module
    swallowed: BaseException | None = None  # the last error that IPython caught
    displays: list[dict[str, Any]] | None = None  # the current cell's, if they are wanted

    @classmethod
    def headless(cls, home: Path) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        config.DisplayFormatter.active_types = ["text/plain"]
        shell = cls.instance(config=config, ipython_dir=str(home), colors="nocolor")
        shell.displayhook.write_output_prompt = lambda: None
        shell.displayhook.write_format_data = shell.display_pub.publish = shell.publish
        for installer in "pip", "conda", "mamba", "micromamba", "uv":
            shell.register_magic_function(lambda line: print(NOT_INSTALLED), "line", installer)
        for display_setting in "matplotlib", "gui":
            shell.register_magic_function(lambda line: None, "line", display_setting)
        warnings.filterwarnings("ignore", message=".*is non-interactive")
        return shell

    def run(self, source: str) -> list[tuple[BaseException, str]]:
        """Run a cell as Jupyter would. Returns each error, with the code that it left undone.

        A statement that fails for want of a file or a module does not stop the rest of its cell,
        and nor does one that then misses a name.
        """
        failures = []
        while source and (error := self.run_whole(source)):
            missing = bool(what_is_missing(error))
            self.missed_something |= missing
            failed, rest = split_at(source, line_of(error) or 0)
            carry_on = missing or (self.missed_something and isinstance(error, NameError))
            failures.append((error, failed if carry_on else failed + rest))
            source = rest if carry_on else ""
        return failures

    def run_whole(self, source: str) -> BaseException | None:
        if tree := only_definitions(source):
            return self.define(source, tree)
        result = self.run_cell(source, store_history=True)
        return result.error_before_exec or result.error_in_exec

    def finish_cell(self) -> None:
        """Show the figures that the cell has left open, as Jupyter does."""
        if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
            from mlnotes.grading.running.inside.figures import show

            show()

    def keep_displays(self, keep: bool) -> None:
        """Whether pictures and tables are wanted from now on. They take time to make."""
        if keep or self.displays is not None:
            assert self.display_formatter
            self.display_formatter.active_types = RICH if keep else ["text/plain"]
        self.displays = [] if keep else None

    def publish(self, data: dict[str, Any], *_: object, **__: object) -> None:
        """Take what a cell displays. A picture's bytes are kept as Jupyter saves them."""
        rich = {
            kind: b64encode(value).decode() if isinstance(value, bytes) else value
            for kind, value in data.items()
            if kind in RICH
        }
        if self.displays is not None and rich.keys() - {"text/plain"}:
            self.displays.append(rich)
        elif "text/plain" in data:
            print(data["text/plain"])

    def define(self, source: str, tree: ast.Module) -> BaseException | None:
        """Run plain Python that displays nothing, in a fraction of the time of `run_cell`."""
        number = self.note_in_history(source)
        try:
            exec(self.compile(tree, self.compile.cache(source, number), "exec"), self.user_ns)
        except BaseException as error:
            return error
        return None

    def note_in_history(self, source: str = "# a test") -> int:
        """Count a cell as run, for `In` and `_i`, and return its number."""
        number, self.execution_count = self.execution_count, self.execution_count + 1
        assert self.history_manager
        self.history_manager.store_inputs(number, source)
        return number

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
        """Print no traceback, which is slow to make. `errors.explain` writes a short one."""
        self.swallowed = sys.exception()

    def ignore(self, *args: Any, **kwargs: Any) -> None:
        """Do nothing: there is no screen, and the tests must still run after an `exit()`."""

    showsyntaxerror = showindentationerror = enable_gui = ask_exit = ignore


def only_definitions(source: str) -> ast.Module | None:
    """The cell's tree, if it only imports, defines and assigns, so needs nothing of IPython."""
    tree = None if "await" in source or "__future__" in source else syntax_tree(source)
    return tree if tree and all(isinstance(node, DEFINITIONS) for node in tree.body) else None


def split_at(source: str, line: int) -> tuple[str, str]:
    """The statement at that line, and the statements after it, which keep their line numbers."""
    python = MAGICS.transform_cell(source)
    tree, lines = syntax_tree(python), python.splitlines(keepends=True)
    for node in tree.body if tree else []:
        if node.lineno <= line <= (end := node.end_lineno or line):
            rest = "".join(lines[end:])
            return "".join(lines[node.lineno - 1 : end]), rest.strip() and "#\n" * end + rest
    return source, ""
