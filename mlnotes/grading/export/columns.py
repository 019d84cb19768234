"""Decide which lesson goes in which column of a sheet. Where a title leaves any doubt, ask."""

import re
import shlex
from collections.abc import Mapping

from mlnotes.course.lessons import CourseError
from mlnotes.grading.assignments import Assignment
from mlnotes.grading.lms.sheets import GradeColumn
from mlnotes.grading.names import tokens

# What a title may hold beside the lesson's name: "HW 2", "(15 points)", Canvas's own "(4711)".
ASIDE = re.compile(r"\(\d+\)$|\b\d+ ?(points|pts|marks)\b", re.IGNORECASE)
LABEL = re.compile(r"\b(assignment|homework|hw|lab|lesson|mlnotes|module|notebook|week)( \d+)?\b")
LESSON_NUMBER = re.compile(r"\b(?:lesson|mlnotes) (\d+)\b")


def names_lesson(title: str, lesson: str, heading: str = "") -> bool:
    """Whether a title says this lesson and no more, as "Lesson 3" and "HW: Gradient descent" do."""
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
    if not rest:
        return numbers == {number} and not re.search(r"\d", LESSON_NUMBER.sub("", said))
    return _squeezed(rest.removeprefix(f"{number} ")) in map(_squeezed, topics)


def _plain(text: str) -> str:
    return " ".join(token for token in tokens(text) if token not in ("the", "and"))


def _squeezed(text: str) -> str:
    """Without the spaces between words. Those between numbers matter."""
    return re.sub(r"(?<!\d) | (?!\d)", "", text)


def targets(
    columns: list[GradeColumn],
    lessons: list[str],
    wanted: str | None,
    course: Mapping[str, Assignment],
) -> list[tuple[str, GradeColumn]]:
    """Each of these lessons that has a column, with it. `wanted` is part of a title."""
    if not columns:
        raise CourseError("The sheet has no assignment column. Publish one, and download it again.")
    offered = columns if wanted is None else [_called(wanted, columns)]
    if wanted is not None and len(lessons) == 1:
        return [(lessons[0], offered[0])]
    headings = dict.fromkeys(lessons, "") | {a.lesson: _heading(a) for a in course.values()}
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
    return named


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


def _heading(assignment: Assignment) -> str:
    return next((cell.source.strip().partition("\n")[0] for cell in assignment.edition.cells), "")


def _titles(columns: list[GradeColumn]) -> str:
    return "; ".join(map(str, columns))
