"""Work out who handed in each file, from the way that Canvas, Moodle or a person named it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from mlnotes.grading import canvas, folders
from mlnotes.grading.archive import Entry, is_zip, printable
from mlnotes.grading.canvas import Reading

# Full Name_participantid_assignsubmission_file, as a folder or in front of the file's name.
FROM_MOODLE = "_assignsubmission_"
MOODLE = re.compile(rf"(?P<name>.*?)_(?P<id>\d+){FROM_MOODLE}[a-z]+(_.*)?")
COPY = re.compile(r"(?:-|-Copy| \(| copy )(\d+)\)?$")

Parts = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Sender:
    """`student` is the LMS's id or the folder's name; `lms` is "canvas", "moodle" or ""."""

    student: str
    name: str
    lms: str = ""

    def __str__(self) -> str:
        return self.student if self.name in ("", self.student) else f"{self.name} ({self.student})"

    @property
    def anonymous(self) -> bool:
        return self.lms == "canvas" and not self.name and self.student.startswith(canvas.ANON)


@dataclass(frozen=True, slots=True)
class Delivery:
    """One entry and its sender. `attempt` is Canvas's upload number, or Moodle's download time."""

    sender: Sender
    entry: Entry
    late: bool = False
    attempt: int = 0


@dataclass(frozen=True)
class Told:
    """What the instructor has said of a batch, when asked.

    It is all one `student`'s, or the students are `inside` a folder; `lesson` is the one meant.
    """

    student: str | None = None
    inside: str | None = None
    lesson: str | None = None


@dataclass(frozen=True)
class Roll:
    """What a course has already: its assignments' names; its students, and their files' names."""

    lessons: Collection[str]
    people: Mapping[str, Sender]
    files: Mapping[str, Collection[str]]


def by_sender(
    entries: list[Entry], source: str, roll: Roll, told: Told, *, by_account: bool = False
) -> dict[Sender, list[Delivery]]:
    """Each sender's files, from the zip or folder named `source`. An empty folder has none.

    `by_account` says that the folders at the top are named after the students in the course.
    """
    if told.student:
        sender = Sender(printable(told.student), printable(told.student))
        return {sender: [Delivery(sender, entry) for entry in entries if entry.load]}
    if told.inside is not None:
        entries = folders.within(entries, PurePosixPath(told.inside).parts)
    elif not by_account:
        entries = _from_the_students_down(entries, source, roll)
    named_by_canvas = _canvas_files(entries, roll)
    found: dict[Sender, list[Delivery]] = defaultdict(list)
    downloaded: dict[Sender, int] = defaultdict(int)
    containers = set()
    for entry in entries:
        top = entry.parts[0]
        delivery = None if by_account and top in roll.people else _from_lms(entry, named_by_canvas)
        if delivery is None:
            student = stem(top) if is_zip(top) or (entry.load and len(entry.parts) == 1) else top
            delivery = Delivery(Sender(student, student), entry)
        else:
            containers.update([top, stem(top)])
        found[delivery.sender] += [delivery] if entry.load else []
        downloaded[delivery.sender] = max(downloaded[delivery.sender], delivery.attempt)
    return {
        sender: [replace(d, attempt=downloaded[sender]) for d in files]
        if sender.lms == "moodle"
        else files
        for sender, files in found.items()
        if files or sender.lms or sender.student not in containers
    }


def stem(name: str) -> str:
    return PurePosixPath(name).stem


def copy_number(name: str) -> int:
    """2 for "notes-2.ipynb" or "notes (2).ipynb", and 0 for a file that is not a copy."""
    match = COPY.search(stem(name))
    return int(match[1]) if match else 0


def _from_the_students_down(entries: list[Entry], source: str, roll: Roll) -> list[Entry]:
    """The entries without the folders that only wrap the whole class."""
    chain = folders.common_folders(entries)
    for depth in range(len(chain) + 1):
        names = {e.parts[depth]: e for e in entries if len(e.parts) > depth}
        files = [name for name, entry in names.items() if entry.load or is_zip(name)]
        from_canvas = [name for name in files if canvas.readings(name)]
        most = 2 * len(from_canvas) > len(names) or (from_canvas and not depth)
        if most or any(map(MOODLE.fullmatch, names)):
            return folders.unwrapped(entries, chain[:depth])
    if MOODLE.fullmatch(source) or (is_zip(source) and canvas.readings(source)):
        return folders.wrapped(entries, source)
    return folders.arranged(entries, chain, source, roll.lessons, roll.files)


def _from_lms(entry: Entry, named_by_canvas: dict[Parts, Reading]) -> Delivery | None:
    for depth, part in enumerate(entry.parts, 1):
        if match := MOODLE.fullmatch(part):
            packed_by_student = any(map(is_zip, entry.parts[depth - 1 : -1]))
            sender = Sender(match["id"], match["name"], "moodle")
            return Delivery(sender, entry, attempt=0 if packed_by_student else entry.modified)
        if found := named_by_canvas.get(entry.parts[:depth]):
            return Delivery(Sender(found.id, found.name, "canvas"), entry, found.late, found.upload)
    return None


def _canvas_files(entries: list[Entry], roll: Roll) -> dict[Parts, Reading]:
    """The files that Canvas named: "draft_3_2024_final.ipynb" only looks that way."""
    paths = [entry.parts for entry in entries if entry.load or is_zip(entry.parts[-1])]
    known = {each.student: each.name for each in roll.people.values() if each.lms == "canvas"}
    chosen = canvas.likeliest({parts[-1] for parts in paths}, known)
    found = {parts: chosen[parts[-1]] for parts in paths if parts[-1] in chosen}
    by_folder: dict[Parts, list[Reading]] = defaultdict(list)
    for parts, reading in found.items():
        by_folder[parts[:-1]].append(reading)
    for side_by_side in by_folder.values():
        if len({r.name or r.id for r in side_by_side}) > 1 < len({r.id for r in side_by_side}):
            return found
    top = by_folder[()]
    if len({(reading.id, reading.upload) for reading in top}) < len(top):
        return {}
    return {parts: reading for parts, reading in found.items() if len(parts) == 1}
