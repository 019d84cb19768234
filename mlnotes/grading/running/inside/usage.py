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
    for member in [pid, *(process.pid for process in family)]:
        with suppress(psutil.Error):
            memory -= psutil.Process(member).memory_info().rss
    if memory < 0:
        return "memory"
    return "disk" if size_of(folder, disk) > disk else None


def kill_descendants(pid: int) -> None:
    for process in descendants(pid):
        with suppress(psutil.Error):
            process.kill()
