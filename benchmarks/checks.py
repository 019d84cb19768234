"""How long a check takes: the core exercises, right and wrong, and the slowest in the course."""

import json
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Row, seconds
from mlnotes.checking import Exercise, Function, examine, mistakes
from mlnotes.checking.attempt import problems
from mlnotes.checking.running import quietly
from mlnotes.checking.secret import secret
from mlnotes.exercises import find, lessons, of_lesson
from tests.solutions import answers, define

ANSWERS = Path(__file__).parents[1] / "tests" / "answers.json"
SLOWEST = 5


def first_check(name: str, answer: Function) -> None:
    """A check that finds nothing left over from an earlier one."""
    problems.cache_clear()
    mistakes.outcome_of.cache_clear()
    examine(find(name), answer)


def time_of(name: str, answer: Function) -> float:
    return seconds(partial(first_check, name, answer), repeats=3)


def rows() -> Iterator[Row]:
    written = json.loads(ANSWERS.read_text(encoding="utf-8"))
    for verdict, kind in ("right", "passing"), ("wrong", "failing"):
        times = {
            each["id"]: time_of(each["exercise"], define(each["code"])[each["exercise"]])
            for each in written
            if each["verdict"] == verdict
        }
        what, slowest = f"A {kind} check of a core exercise", max(times, key=times.__getitem__)
        note = f"{len(times)} model-written answers"
        yield Row(f"{what}, median", statistics.median(times.values()), note=note)
        yield Row(f"{what}, slowest", times[slowest], note=f"`{slowest}`")
    with quietly():  # a lesson's first cell may print
        solved = {lesson: answers(lesson) for lesson in lessons()}
    times = {
        name: time_of(name, solved[lesson][name])
        for lesson in solved
        for name, exercise in of_lesson(lesson).items()
        if isinstance(exercise, Exercise)
    }
    note = f"the solutions of all {len(times)} exercises"
    yield Row("A passing check in any lesson, median", statistics.median(times.values()), note=note)
    for name in sorted(times, key=times.__getitem__, reverse=True)[:SLOWEST]:
        yield Row(f"A passing check of `{name}`", times[name], note="among the slowest")
    drawn = [seconds(partial(secret.__wrapped__, find(name), 0), repeats=1) for name in times]
    what, note = "Drawing an exercise's secret cases", "once in each of the grader's processes"
    yield Row(f"{what}, median", statistics.median(drawn), note=note)
    yield Row(f"{what}, slowest", max(drawn), note=note)
