"""Decide which lesson goes in which column of a sheet. Where a title leaves any doubt, ask."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace

from mlnotes.course.lessons import CourseError
from mlnotes.grading.assignments import Assignment
from mlnotes.grading.lms.sheets import GradeColumn, SheetRow
from mlnotes.grading.names import tokens
from mlnotes.grading.publish.titles import Titles
from mlnotes.grading.record.rows import GradeRow

# What a title may hold beside the lesson's name: "HW 2", "(15 points)", Canvas's own "(4711)".
ASIDE = re.compile(r"\(\d+\)$|\b\d+ ?(points|pts|marks)\b", re.IGNORECASE)
LABEL = re.compile(r"\b(assignment|homework|hw|lab|lesson|mlnotes|module|notebook|week)( \d+)?\b")
LESSON_NUMBER = re.compile(r"\b(?:lesson|mlnotes) (\d+)\b")


def names_lesson(title: str, lesson: str, heading: str = "") -> bool:
    """Whether a title says this lesson and no more, as "Lesson 3" and "HW: Gradient descent" do.

    The lesson's topic is taken from its name, or from the `heading` of its notebook.
    """
    said = _plain(ASIDE.sub("", title))
    if _squeezed(said) == _squeezed(_plain(lesson)):
        return True
    number = str(int(lesson[:2])) if re.match(r"\d\d_", lesson) else ""
    topics = {_plain(lesson).removeprefix(f"{number} ")}
    if number and _plain(heading).startswith(f"{number} "):
        topics.add(_plain(heading).removeprefix(f"{number} "))
    numbers = set(LESSON_NUMBER.findall(said))
    if number and numbers - {number}:
        return False
    rest = " ".join(LABEL.sub("", said).split())
    if not rest:  # with no topic it needs the lesson's number, and "HW 3" need not be lesson 3
        return numbers == {number} and not re.search(r"\d", LESSON_NUMBER.sub("", said))
    return _squeezed(rest.removeprefix(f"{number} ")) in map(_squeezed, topics)


def _plain(text: str) -> str:
    return " ".join(token for token in tokens(text) if token not in ("the", "and"))


def _squeezed(text: str) -> str:
    """Without the spaces between words. Those between numbers matter."""
    return re.sub(r"(?<!\d) | (?!\d)", "", text)


def for_canvas(
    columns: list[GradeColumn],
    lessons: list[str],
    wanted: str | None,
    course: Mapping[str, Assignment],
) -> dict[str, GradeColumn]:
    """The column of each of these lessons that has one. `wanted` is part of a title."""
    if not columns:
        raise CourseError("The sheet has no assignment column. Publish one, and download it again.")
    offered = columns if wanted is None else [_called(wanted, columns)]
    if wanted is not None and len(lessons) == 1:
        return {lessons[0]: offered[0]}
    headings = dict.fromkeys(lessons, "") | {a.lesson: Titles(a).title for a in course.values()}
    named = []
    for column in offered:
        meant = [name for name in headings if names_lesson(column.title, name, headings[name])]
        if len(meant) == 1 and meant[0] in lessons:
            named.append((meant[0], column))
    if not named or len(named) > len(dict(named)):
        lesson = shlex.quote(lessons[0]) if len(lessons) == 1 else "NAME"
        title = shlex.quote(_titles(offered)) if len(offered) == 1 else "TITLE"
        raise CourseError(
            "It is not clear which grades go in which column, so nothing was written. "
            f"Say so, with --lesson {lesson} --column {title}\n"
            f"  Lessons graded: {', '.join(lessons)}\n  Columns: {_titles(columns)}"
        )
    for name in sorted(set(lessons) - dict(named).keys()):
        print(f"{name} is left out: no column is named after it. Use --lesson and --column.")
    return dict(named)


def moodle_lesson(matched: dict[str, dict[SheetRow, GradeRow]], files: list[GradeRow]) -> str:
    """A Moodle worksheet has no title, but its participants' numbers belong to one assignment.

    So it is for the lesson that came with those numbers, a few stray files in that zip aside.
    """
    numbered, batches = {}, {}
    for name, rows in matched.items():
        same = (t for row, t in rows.items() if (t.student.lms, t.student.id) == ("moodle", row.id))
        numbered[name] = {(total.lesson, total.student) for total in same}
        batches[name] = {f.file.batch for f in files if (f.lesson, f.student) in numbered[name]}
    best, *others = sorted(numbered, key=lambda name: -len(numbered[name]))
    if numbered[best] and all(
        2 * len(numbered[name]) < len(numbered[best]) and batches[name] <= batches[best]
        for name in others
    ):
        return best
    raise CourseError(
        "Nothing shows which assignment this worksheet is for, so nothing was written. Say so, "
        f"with {' or '.join(f'--lesson {shlex.quote(name)}' for name in matched if matched[name])}"
    )


def with_maxima(targets: dict[str, GradeColumn], points: float | None) -> dict[str, GradeColumn]:
    """The same columns, each with a known maximum. `points` replaces the sheet's."""
    if points and len(targets) > 1:
        raise CourseError("--points is for one column. Choose it with --lesson.")
    for lesson, column in targets.items():
        if not (points or column.maximum):
            shown = f"'{column.maximum_text}'" if column.maximum_text else "nothing"
            raise CourseError(
                f"It is not clear how many points '{column}' is out of: the sheet has {shown} as "
                "its Points Possible, or maximum grade. Nothing was written. Say how many, with "
                f"--lesson {shlex.quote(lesson)} --points NUMBER"
            )
    return {name: replace(c, maximum=points or c.maximum) for name, c in targets.items()}


def _called(wanted: str, columns: list[GradeColumn]) -> GradeColumn:
    """The one column with this title, or with this in its title. "Week 2" is not in "Week 21"."""
    text = wanted.casefold()
    titles = {column: column.title.casefold() for column in columns}
    part = re.compile(rf"(?!(?<=\d)\d){re.escape(text)}(?!(?<=\d)\d)")
    found = [c for c, title in titles.items() if text in (title, title.rpartition(" (")[0])]
    found = found or [column for column, title in titles.items() if part.search(title)]
    if len(found) != 1:
        raise CourseError(f"--column {wanted} must name one of these: {_titles(columns)}.")
    return found[0]


def _titles(columns: list[GradeColumn]) -> str:
    return "; ".join(map(str, columns))
