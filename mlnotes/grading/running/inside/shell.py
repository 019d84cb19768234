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

from mlnotes.grading.running.inside.errors import lacks, line_of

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
    lacking = False  # some cell has failed for want of a file or a module
    swallowed: BaseException | None = None  # the last error that IPython caught
    displays: list[dict[str, Any]] | None = None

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
            self.lacking |= bool(lacks(error))
            failed, rest = split(source, line_of(error) or 0)
            carry_on = lacks(error) or (self.lacking and isinstance(error, NameError))
            failures.append((error, failed if carry_on else failed + rest))
            source = rest if carry_on else ""
        return failures

    def run_whole(self, source: str) -> BaseException | None:
        if tree := definitions(source):
            return self.define(source, tree)
        result = self.run_cell(source, store_history=True)
        return result.error_before_exec or result.error_in_exec

    def finish_cell(self) -> None:
        if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
            from mlnotes.grading.running.inside.figures import show

            show()

    def keep_displays(self, keep: bool) -> None:
        """Whether pictures and tables are wanted from now on. They take time to make."""
        if keep or self.displays is not None:
            assert self.display_formatter
            self.display_formatter.active_types = RICH if keep else ["text/plain"]
        self.displays = [] if keep else None

    def show_figure(self, figure: Any) -> None:
        from mlnotes.grading.running.inside.figures import png

        self.publish({"image/png": png(figure)})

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
        """`explain` says it in a line or two, a hundred times sooner."""
        self.swallowed = sys.exception()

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


def split(source: str, line: int) -> tuple[str, str]:
    """The statement at that line, and the statements after it, which keep their line numbers."""
    python = MAGICS.transform_cell(source)
    try:
        body = ast.parse(python).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source, ""
    lines = python.splitlines(keepends=True)
    for node in body:
        if node.lineno <= line <= (end := node.end_lineno or line):
            rest = "".join(lines[end:])
            return "".join(lines[node.lineno - 1 : end]), rest.strip() and "#\n" * end + rest
    return source, ""
