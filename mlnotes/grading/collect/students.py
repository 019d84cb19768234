"""Work out who handed in each file, from the way that Canvas, Moodle or a person named it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from mlnotes.grading.collect import nesting
from mlnotes.grading.collect.archive import Entry, is_zip
from mlnotes.grading.lms import canvas, moodle
from mlnotes.grading.lms.canvas import ParsedName
from mlnotes.grading.wording import printable

COPY = re.compile(r"(?:-|-Copy| \(| copy )(\d+)\)?$")

Parts = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Student:
    """`student` is the LMS's id or the folder's name; `lms` is "canvas", "moodle" or ""."""

    id: str
    name: str
    lms: str = ""

    def __str__(self) -> str:
        return self.id if self.name in ("", self.id) else f"{self.name} ({self.id})"

    @property
    def anonymous(self) -> bool:
        return self.lms == "canvas" and not self.name and self.id.startswith(canvas.ANON)


@dataclass(frozen=True, slots=True)
class Upload:
    """One entry and its sender. `attempt` is Canvas's upload number, or Moodle's download time."""

    student: Student
    entry: Entry
    late: bool = False
    attempt: int = 0


@dataclass(frozen=True)
class BatchOptions:
    """What the instructor has said of a batch, when asked.

    It is all one `student`'s, or the students are `inside` a folder; `lesson` is the one meant.
    """

    student: str | None = None
    inside: str | None = None
    lesson: str | None = None


@dataclass(frozen=True)
class KnownNames:
    """What a course has already: its assignments' names; its students, and their files' names."""

    lessons: Collection[str]
    people: Mapping[str, Student]
    files: Mapping[str, Collection[str]]


def by_student(
    entries: list[Entry],
    source: str,
    roll: KnownNames,
    told: BatchOptions,
    *,
    by_account: bool = False,
) -> dict[Student, list[Upload]]:
    """Each sender's files, from the zip or folder named `source`. An empty folder has none.

    `by_account` says that the folders at the top are named after the students in the course.
    """
    if told.student:
        student = Student(printable(told.student), printable(told.student))
        return {student: [Upload(student, entry) for entry in entries if entry.load]}
    if told.inside is not None:
        entries = nesting.within(entries, PurePosixPath(told.inside).parts)
    elif not by_account:
        entries = _from_the_students_down(entries, source, roll)
    named_by_canvas = _canvas_files(entries, roll)
    found: dict[Student, list[Upload]] = defaultdict(list)
    downloaded: dict[Student, int] = defaultdict(int)
    containers = set()
    for entry in entries:
        top = entry.parts[0]
        upload = None if by_account and top in roll.people else _from_lms(entry, named_by_canvas)
        if upload is None:
            name = stem(top) if is_zip(top) or (entry.load and len(entry.parts) == 1) else top
            upload = Upload(Student(name, name), entry)
        else:
            containers.update([top, stem(top)])
        found[upload.student] += [upload] if entry.load else []
        downloaded[upload.student] = max(downloaded[upload.student], upload.attempt)
    return {
        student: [replace(d, attempt=downloaded[student]) for d in files]
        if student.lms == "moodle"
        else files
        for student, files in found.items()
        if files or student.lms or student.id not in containers
    }


def stem(name: str) -> str:
    return PurePosixPath(name).stem


def copy_number(name: str) -> int:
    """2 for "notes-2.ipynb" or "notes (2).ipynb", and 0 for a file that is not a copy."""
    match = COPY.search(stem(name))
    return int(match[1]) if match else 0


def _from_the_students_down(entries: list[Entry], source: str, roll: KnownNames) -> list[Entry]:
    """The entries without the folders that only wrap the whole class."""
    chain = nesting.common_folders(entries)
    for depth in range(len(chain) + 1):
        names = {e.parts[depth]: e for e in entries if len(e.parts) > depth}
        files = [name for name, entry in names.items() if entry.load or is_zip(name)]
        from_canvas = [name for name in files if canvas.readings(name)]
        most = 2 * len(from_canvas) > len(names) or (from_canvas and not depth)
        if most or any(map(moodle.FILE_NAME.fullmatch, names)):
            return nesting.unwrapped(entries, chain[:depth])
    if moodle.FILE_NAME.fullmatch(source) or (is_zip(source) and canvas.readings(source)):
        return nesting.wrapped(entries, source)
    return nesting.arranged(entries, chain, source, roll.lessons, roll.files)


def _from_lms(entry: Entry, named_by_canvas: dict[Parts, ParsedName]) -> Upload | None:
    for depth, part in enumerate(entry.parts, 1):
        if match := moodle.FILE_NAME.fullmatch(part):
            packed_by_student = any(map(is_zip, entry.parts[depth - 1 : -1]))
            student = Student(match["id"], match["name"], "moodle")
            return Upload(student, entry, attempt=0 if packed_by_student else entry.modified)
        if found := named_by_canvas.get(entry.parts[:depth]):
            return Upload(Student(found.id, found.name, "canvas"), entry, found.late, found.upload)
    return None


def _canvas_files(entries: list[Entry], roll: KnownNames) -> dict[Parts, ParsedName]:
    """The files that Canvas named: "draft_3_2024_final.ipynb" only looks that way."""
    paths = [entry.parts for entry in entries if entry.load or is_zip(entry.parts[-1])]
    known = {each.id: each.name for each in roll.people.values() if each.lms == "canvas"}
    chosen = canvas.likeliest({parts[-1] for parts in paths}, known)
    found = {parts: chosen[parts[-1]] for parts in paths if parts[-1] in chosen}
    by_folder: dict[Parts, list[ParsedName]] = defaultdict(list)
    for parts, reading in found.items():
        by_folder[parts[:-1]].append(reading)
    for side_by_side in by_folder.values():
        if len({r.name or r.id for r in side_by_side}) > 1 < len({r.id for r in side_by_side}):
            return found
    top = by_folder[()]
    if len({(reading.id, reading.upload) for reading in top}) < len(top):
        return {}
    return {parts: reading for parts, reading in found.items() if len(parts) == 1}
