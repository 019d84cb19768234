"""Tell whether a batch that lies in one folder is a class, or the work of one student.

`alice/homework/hw.ipynb` and `week3/alice/hw.ipynb` have the same shape. Only the names differ.
"""

import re
import shlex
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from mlnotes.course.lessons import CourseError
from mlnotes.grading.collect.archive import Entry, is_notebook, is_zip
from mlnotes.grading.names import tokens

# Words that people use for a piece of work, or for a pile of it, and never for a person.
ORDINARY = """
    all answer assignment attempt backup batch class code completed copy corrected course data
    desktop doc document download draft exam exercise export file final first fix fixed fixes
    folder grading hand handin home homework hw in inbox jupyter lab late latest learning lesson
    machine main midterm mine ml mlnotes my new notebook of old original part problem project ps
    pset python quiz renamed repaired resubmission resubmit resubmitted revised second section set
    solution solved src sub submission submit submitted task unit untitled updated upload v
    version week work
"""
THE_CLASS = re.compile(r"submissions|submitted|fixes", re.IGNORECASE)
CROWD = 3  # this many names side by side are a class


def label(part: str) -> str:
    """A folder's name, or a notebook's or a zip's without its ending."""
    return PurePosixPath(part).stem if is_zip(part) or is_notebook(part) else part


def could_be_a_person(name: str, besides: Collection[str] = ()) -> bool:
    """Whether a name has anything in it but ordinary words, those `besides`, and small numbers."""
    ordinary = {*ORDINARY.split(), *tokens(" ".join(besides))}
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z]\b)", " ", label(name))
    parts = [part for part in tokens(spaced) if not re.fullmatch(r"\d\d?", part)]
    rest = [part for part in parts if not {part, part.removesuffix("s")} & ordinary]
    if len(rest) < len(parts):
        rest = [part for part in rest if len(part) > 1]  # as in "section A"
    return not parts or (bool(rest) and not THE_CLASS.search(name))


def common_folders(entries: list[Entry]) -> tuple[str, ...]:
    """The folders that hold all the work. A stray file beside one is not work."""
    chain: tuple[str, ...] = ()
    while True:
        depth = len(chain)
        below = [e for e in entries if len(e.parts) > depth and e.parts[:depth] == chain]
        tops = {e.parts[depth] for e in below if len(e.parts) > depth + 1}
        beside = (e for e in below if e.parts[depth] not in tops)
        if len(tops) != 1 or any(_could_be_work(e, beside_class=not depth) for e in beside):
            return chain
        chain += (tops.pop(),)


def _could_be_work(entry: Entry, beside_class: bool) -> bool:
    """An empty folder beside a student's may be another's; further down it is just a folder."""
    name = entry.parts[-1]
    return is_notebook(name) or is_zip(name) or (beside_class and not entry.load)


def unwrapped(entries: list[Entry], wrapper: tuple[str, ...]) -> list[Entry]:
    """The entries, with those folders taken off the front of their paths."""
    depth = len(wrapper)
    return [
        replace(entry, parts=entry.parts[depth:]) if entry.parts[:depth] == wrapper else entry
        for entry in entries
        if entry.parts != wrapper[: len(entry.parts)]
    ]


def wrapped(entries: list[Entry], folder: str) -> list[Entry]:
    return [Entry((folder,)), *(replace(entry, parts=(folder, *entry.parts)) for entry in entries)]


def within(entries: list[Entry], folder: tuple[str, ...]) -> list[Entry]:
    """What is in that folder, and nothing else."""
    inside = unwrapped([entry for entry in entries if entry.parts[: len(folder)] == folder], folder)
    if not inside:
        raise CourseError(f"The batch has no folder {'/'.join(folder)} with anything in it.")
    return inside


def arranged(
    entries: list[Entry],
    chain: tuple[str, ...],
    source: str,
    lessons: Collection[str],
    known: Mapping[str, Collection[str]],
) -> list[Entry]:
    """The entries, each with a path that starts at its student.

    All the work is in the folders of `chain`, in the zip or folder named `source`. The course has
    these `lessons`, and `known` has the names of the files that each student has handed in.
    """
    depth = len(chain)
    notebooks = [e.parts for e in entries if e.parts[:depth] == chain and is_notebook(e.parts[-1])]
    inner = sorted({parts[depth] for parts in notebooks if parts[depth:]})
    only_lessons = all(len(parts) == 1 and label(parts[0]) in lessons for parts in notebooks)
    if not chain and len(inner) > 1 and only_lessons and could_be_a_person(source, lessons):
        return wrapped(entries, source)
    if not chain and (len(inner) != 1 or len({entry.parts[0] for entry in entries}) > 1):
        return entries
    start = max((i + 1 for i, name in enumerate(chain) if THE_CLASS.search(name)), default=0)
    owners: list[str] = []  # the folders that could be named after the only student
    for name in chain[start:]:
        owners += [name] * could_be_a_person(name, [*lessons, *owners])
    people = [name for name in inner if could_be_a_person(name, [*lessons, *owners])]
    enrolled = [name for name in owners if label(name) in known][:1]
    owners = enrolled or owners

    if not owners:
        if people or (start and len(inner) >= CROWD):
            return unwrapped(entries, chain)
        if could_be_a_person(source, lessons):
            return wrapped(entries, source)
        if not (chain and inner):
            return entries
    elif len(people) > 1:
        namesakes = len({parts[-1] for parts in notebooks}) < len(notebooks)
        crowd = not enrolled and (len(people) >= CROWD or namesakes)
        if crowd or all(label(name) in known for name in people):
            return unwrapped(entries, chain)
    elif _may_be_the_student(inner, people, depth - start, known.get(label(owners[0])), lessons):
        owners += people
    elif len(owners) == 1:
        return unwrapped(entries, chain[: chain.index(owners[0])])
    raise _question(chain, inner, owners)


def _may_be_the_student(
    inner: list[str],
    people: list[str],
    depth: int,
    before: Collection[str] | None,
    lessons: Collection[str],
) -> bool:
    """Whether the one name inside may be the student's, though a folder above it seems to be.

    A folder's may, in a folder that the course has not seen `before`. A lone notebook's may two
    folders down, or where its folder last held `ann.ipynb` and now holds `bob.ipynb`.
    """
    if people and not is_notebook(people[0]):
        return before is None
    if len(inner) != 1 or people != inner or len(label(inner[0])) < 3:
        return False
    besides = [*lessons, label(inner[0])]
    others = [
        old
        for old in before or ()
        if len(label(old)) > 2
        if could_be_a_person(old, besides) and could_be_a_person(inner[0], [label(old)])
    ]
    return len(others) == len(before) if before else depth > 1


def _question(chain: tuple[str, ...], inner: list[str], candidates: list[str]) -> CourseError:
    folder = "/".join(chain)
    names = [shlex.quote(label(name)) for name in candidates] or ["NAME"]
    one = " or ".join(f"--student {name}" for name in names)
    many = f"--inside {shlex.quote(folder)}, if the students are {', '.join(inner[:CROWD])}"
    return CourseError(
        f"It is not clear whose work is in {folder}, so nothing was graded. Run this again with\n"
        f"  {one}, if it is all one student's" + f";\n  {many}" * (len(inner) > 1) + "."
    )
