"""Each explorer, from a control's change to the new frame, beside rebuilding it as `interact` does.

The peer makes the same picture in a new figure and saves it as the inline backend would. It gets
the explorer's own arithmetic, caches included, so the ratio shows the drawing alone. Ours runs
first, on settings that it has not seen. Set MLNOTES_LESSONS=03,04 to time some lessons only.
"""

import functools
import io
import os
import random
import statistics
import warnings
from collections.abc import Iterator
from typing import Any

from benchmarks.timing import Row, once
from mlnotes.course.lessons import lesson_names
from mlnotes.plots.explorer import Explorer
from mlnotes.plots.style import Picture
from tests.explorers import explorers_of


def rebuild(explorer: Explorer, values: dict[str, Any]) -> None:
    figure = Picture(*explorer.size)
    with warnings.catch_warnings(action="ignore"):
        explorer.scene(figure)(**values)
        figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")


def timed(what: str, explorer: Explorer) -> Row:
    chance, ours, settings = random.Random(1), [], []
    for _ in range(24):
        control = chance.choice(list(explorer.controls.values()))
        value = chance.choice([v for v in control.values if v != control.holder.value])
        ours.append(once(functools.partial(setattr, control.holder, "value", value)))
        settings.append(explorer.values)
    peer = [once(functools.partial(rebuild, explorer, values)) for values in settings[::5]]
    frame = statistics.median(ours)
    note = f"{1 / frame:.0f} frames a second; slowest {max(ours) * 1000:.0f} ms"
    return Row(what, frame, statistics.median(peer), "rebuilt", 1, note)


def rows() -> Iterator[Row]:
    chosen, found = tuple(os.environ.get("MLNOTES_LESSONS", "").split(",")), []
    for lesson in lesson_names():
        for index, explorer in enumerate(explorers_of(lesson) if lesson.startswith(chosen) else []):
            found.append(timed(f"Explorer {lesson}{f' ({index + 1})' if index else ''}", explorer))
            yield found[-1]
    frame = statistics.median(row.ours for row in found)
    ratio = statistics.median((row.peer or 0) / row.ours for row in found)
    yield Row(f"Explorers, median of {len(found)}", frame, frame * ratio, "rebuilt", 5)
