"""Watch over a process and all that it has started."""

from contextlib import suppress
from pathlib import Path

import psutil

from mlnotes.grading.running.inside.folders import size_of

MOST_PROCESSES = 64


def descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def excess(pid: int, folder: Path, memory: int, disk: float) -> str | None:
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
