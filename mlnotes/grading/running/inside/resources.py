"""Measure what a learner's code uses, and clear away the processes and files that it leaves."""

import math
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil

MOST_PROCESSES = 64
BLOCK = 4096  # bytes that even an empty file costs


def descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def limit_passed(pid: int, folder: Path, memory: int, disk: float) -> str | None:
    """The limit that the process and its descendants are past, if any."""
    family = descendants(pid)
    if len(family) > MOST_PROCESSES:
        return "processes"
    with suppress(psutil.Error):
        memory -= psutil.Process(pid).memory_info().rss
    for process in family:
        with suppress(psutil.Error):
            memory -= _own_memory(process)
    if memory < 0:
        return "memory"
    return "disk" if size_of(folder, disk) > disk else None


def _own_memory(process: psutil.Process) -> int:
    """A fork shares most of its parent's memory, which must not count again for every worker."""
    try:
        return getattr(info := process.memory_full_info(), "pss", info.uss)
    except psutil.AccessDenied:
        return process.memory_info().rss


def kill_descendants(pid: int) -> None:
    for process in descendants(pid):
        with suppress(psutil.Error):
            process.kill()


def size_of(folder: Path, enough: float = math.inf) -> float:
    """The bytes in the folder, counted until there are `enough`. Infinite if it is unreadable."""
    total, folders = 0, [str(folder)]
    try:
        while folders:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as scan:
                for entry in scan:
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
    if os.name == "posix" and os.path.lexists(folder):  # it is read-only, or too deep for Python
        if folder.is_dir() and not folder.is_symlink():
            subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
