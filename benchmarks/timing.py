"""What every benchmark shares: a stopwatch, and a row of the table."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One measurement. Times are in seconds; `target` is the least peer / ours that will do."""

    what: str
    ours: float
    peer: float | None = None
    beside: str = ""
    target: float | None = None
    note: str = ""


def seconds(job: Callable[[], object], repeats: int = 5) -> float:
    """The median time that the job takes, after one run to warm up."""
    job()
    return statistics.median(once(job) for _ in range(repeats))


def once(job: Callable[[], object]) -> float:
    """The time that one run of the job takes."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def peak_megabytes(job: Callable[[], object]) -> float:
    """The most memory that Python and numpy hold for the job at any moment."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
