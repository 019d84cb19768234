"""Measure and remove a scratch folder, whatever a learner's code has left in it."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

BLOCK = 4096  # what even an empty file costs


def holds_more_than(limit: int, folder: Path) -> bool:
    folders = [str(folder)]
    while folders and limit >= 0:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                limit -= BLOCK + entry.stat(follow_symlinks=False).st_size
                if limit < 0:
                    break
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return limit < 0


def remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if os.name == "posix" and os.path.lexists(folder):  # locked, or too deep for Python
        if folder.is_dir() and not folder.is_symlink():
            subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
