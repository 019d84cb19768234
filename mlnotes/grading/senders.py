"""Work out who handed in each file, from the way that Canvas, Moodle or a person named it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from mlnotes.grading.archive import Entry, is_notebook, is_zip

# lastfirst_[LATE_]userid_attachmentid_filename; text and link entries have no attachment.
CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[A-Za-z0-9]{5})|(?P<name>[\w'’-]*?)_(?:LATE_|late_)?(?P<id>[1-9]\d*))"
    r"_(?:(?P<attempt>[1-9]\d*)_.+|text\.html|link\.html)"
)
# Full Name_participantid_assignsubmission_file, as a folder or in front of the file's name.
MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(_.*)?")
COPY = re.compile(r"(?:-|-Copy| \(| copy )(\d+)\)?$")


@dataclass(frozen=True, slots=True)
class Sender:
    """`student` is the LMS's id or the folder's name; `lms` is "canvas", "moodle" or ""."""

    student: str
    name: str
    lms: str = ""

    def __str__(self) -> str:
        return self.student if self.name in ("", self.student) else f"{self.name} ({self.student})"


@dataclass(frozen=True, slots=True)
class Delivery:
    """One entry and its sender. Canvas numbers every upload: that is `attempt`."""

    sender: Sender
    entry: Entry
    late: bool = False
    attempt: int = 0


def by_sender(
    entries: list[Entry], lessons: Collection[str], *, unwrap: bool = True
) -> dict[Sender, list[Delivery]]:
    """Each sender's files. One who has only an empty folder has an empty list."""
    entries = _unwrapped(entries, lessons) if unwrap else entries
    canvas_folders = _canvas_folders(entries)
    found: dict[Sender, list[Delivery]] = defaultdict(list)
    containers = set()
    for entry in entries:
        delivery = _from_lms(entry, canvas_folders)
        if delivery is None:
            top = entry.parts[0]
            student = stem(top) if is_zip(top) or (entry.load and len(entry.parts) == 1) else top
            delivery = Delivery(Sender(student, student), entry)
        else:
            containers.update([entry.parts[0], stem(entry.parts[0])])
        found[delivery.sender] += [delivery] if entry.load else []
    return {
        sender: files
        for sender, files in found.items()
        if files or sender.lms or sender.student not in containers
    }


def stem(name: str) -> str:
    return PurePosixPath(name).stem


def copy_number(name: str) -> int:
    """2 for "notes-2.ipynb" or "notes (2).ipynb", and 0 for a file that is not a copy."""
    match = COPY.search(stem(name))
    return int(match[1]) if match else 0


def _from_lms(entry: Entry, canvas_folders: set[tuple[str, ...]]) -> Delivery | None:
    for depth, part in enumerate(entry.parts):
        if match := MOODLE.fullmatch(part):
            return Delivery(Sender(match["id"], match["name"], "moodle"), entry)
        if entry.parts[:depth] in canvas_folders and (match := CANVAS.fullmatch(part)):
            sender = Sender(
                match["id"] or f"anon_{match['anonymous']}", match["name"] or "", "canvas"
            )
            before_id = part[: match.start("id" if match["id"] else "anonymous")]
            late = "LATE_" in before_id or before_id.endswith("_late_")
            return Delivery(sender, entry, late, int((match["attempt"] or "0")[:18]))
    return None


def _canvas_folders(entries: list[Entry]) -> set[tuple[str, ...]]:
    """The folders whose files Canvas named: "draft_3_2024_final.ipynb" only looks that way."""
    found: dict[tuple[str, ...], dict[str, re.Match[str]]] = defaultdict(dict)
    for entry in entries:
        if (entry.load or is_zip(entry.parts[-1])) and (match := CANVAS.fullmatch(entry.parts[-1])):
            found[entry.parts[:-1]][entry.parts[-1]] = match
    for matches in found.values():
        names = {match["name"] or match["anonymous"] for match in matches.values()}
        ids = {match["id"] or match["anonymous"] for match in matches.values()}
        if len(names) > 1 and len(ids) > 1:  # several people side by side: this came from Canvas
            return set(found)
    top = found[()].values()
    return {()} if len({(match["id"], match["attempt"]) for match in top}) == len(top) else set()


def _unwrapped(entries: list[Entry], lessons: Collection[str]) -> list[Entry]:
    """The entries without the folders that only wrap the whole class."""
    while True:
        tops = {entry.parts[0] for entry in entries if len(entry.parts) > 1}
        beside = [entry for entry in entries if entry.parts[0] not in tops]
        if len(tops) != 1 or any(_could_be_work(entry) for entry in beside):
            return entries
        inside = [replace(e, parts=e.parts[1:]) for e in entries if len(e.parts) > 1]
        if not _holds_a_class(tops.pop(), inside, lessons):
            return entries
        entries = inside + beside


def _could_be_work(entry: Entry) -> bool:
    name = entry.parts[0]
    return bool(not entry.load or is_notebook(name) or is_zip(name) or CANVAS.fullmatch(name))


def _holds_a_class(folder: str, inside: list[Entry], lessons: Collection[str]) -> bool:
    """Whether a lone folder is the class, and not the only student in it."""
    if MOODLE.fullmatch(folder) or (is_zip(folder) and CANVAS.fullmatch(folder)):
        return False
    if "submi" in folder.lower():
        return True
    if any(MOODLE.fullmatch(e.parts[0]) for e in inside):
        return True
    canvas = sum(bool(CANVAS.fullmatch(e.parts[0])) for e in inside)
    if 2 * canvas > len(inside):
        return True
    folders = {e.parts[0] for e in inside if len(e.parts) > 1 and is_notebook(e.parts[-1])}
    loose = set(_loose_stems(inside))
    if (folders | loose) & {*lessons, "my-course"}:
        return False
    return len(loose) > 1 or bool(folders)


def _loose_stems(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        if len(entry.parts) == 1 and is_notebook(entry.parts[0]):
            yield stem(entry.parts[0])
