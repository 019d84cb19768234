"""Each solved lesson from top to bottom in a new kernel, start-up and pictures included."""

import functools
import statistics
from collections.abc import Iterator

from benchmarks.timing import Row, once
from mlnotes.course.lessons import lesson_names, solution
from mlnotes.course.outputs import execute
from mlnotes.paths import SOLUTIONS


def rows() -> Iterator[Row]:
    times = {
        name: once(functools.partial(execute, solution(name), SOLUTIONS)) for name in lesson_names()
    }
    yield Row(f"A whole lesson, median of {len(times)}", statistics.median(times.values()))
    for name in sorted(times, key=times.__getitem__, reverse=True)[:3]:
        yield Row(f"A whole lesson: {name}", times[name], note="one of the three slowest")
