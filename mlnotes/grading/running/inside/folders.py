"""Measure and remove a scratch folder, whatever a learner's code has left in it."""

import math
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

BLOCK = 4096  # what even an empty file costs


def size_of(folder: Path, enough: float = math.inf) -> float:
    """The bytes in the folder, counted until there are `enough`. Endless if any are hidden."""
    total, folders = 0, [str(folder)]
    try:
        while folders:
            with (
                suppress(FileNotFoundError, NotADirectoryError),
                os.scandir(folders.pop()) as found,
            ):
                for entry in found:
                    total += BLOCK + entry.stat(follow_symlinks=False).st_size
                    if total > enough:
                        return total
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
    except OSError:
        return math.inf
    return total


def remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if os.name == "posix" and os.path.lexists(folder):  # locked, or too deep for Python
        if folder.is_dir() and not folder.is_symlink():
            subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
