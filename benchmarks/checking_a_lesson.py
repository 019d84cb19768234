"""`mlnotes check` beside `nbgrader validate`, as commands: one solved lesson, and ten of them."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, once, seconds
from mlnotes.course.lessons import lesson_names
from mlnotes.paths import SOLUTIONS

LESSON = "03_gradient_descent"
SCRIPTS = Path(sysconfig.get_path("scripts"))


def passes(folder: Path, program: str, command: str, files: list[str]) -> None:
    done = subprocess.run(
        [SCRIPTS / program, command, *files],
        cwd=folder,
        env={**os.environ, "PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        check=True,
    )
    if program == "nbgrader":  # its exit code is 0 whatever happens
        assert done.stdout.count(b"Success!") == len(files), done.stdout


def rows() -> Iterator[Row]:
    for names, measure in ([LESSON], partial(seconds, repeats=3)), (lesson_names()[1:11], once):
        with TemporaryDirectory() as temporary:
            folder, files = Path(temporary), [f"{name}.ipynb" for name in names]
            for file in files:
                shutil.copy(SOLUTIONS / file, folder)
            yield Row(
                f"`mlnotes check`, {'one lesson' if len(files) == 1 else f'{len(files)} lessons'}",
                ours=measure(partial(passes, folder, "mlnotes", "check", files)),
                peer=measure(partial(passes, folder, "nbgrader", "validate", files)),
                beside="`nbgrader validate`",
                target=3,
            )
