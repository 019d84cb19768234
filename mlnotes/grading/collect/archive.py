"""List what is in a zip or a folder, zips inside it included, without unpacking anything.

A path found here is only ever text. Nothing is written under a name that a zip chose.
"""

import contextlib
import functools
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mlnotes.course.lessons import CourseError
from mlnotes.course.reading import MAX_BYTES as MAX_FILE
from mlnotes.course.reading import Unreadable
from mlnotes.course.storage import BACKUPS
from mlnotes.grading.file_names import is_notebook, is_zip
from mlnotes.grading.wording import printable

MB = 1_000_000
MAX_FILES, MAX_BYTES = 100_000, 10_000 * MB
MAX_INNER_FILES, MAX_INNER_BYTES = 5_000, 1_000 * MB
MAX_DEPTH = 2  # a student's zip, in the LMS's zip, in another

CLUTTER = re.compile(
    rf"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|venv|{BACKUPS}|.*~|.*\.(bak|pyc)"
)

Parts = tuple[str, ...]  # a path in the batch


@dataclass(frozen=True, slots=True)
class Entry:
    """A file, or a folder if `load` is None. A zip that was opened counts as a folder."""

    parts: Parts
    size: int = 0
    modified: int = 0
    load: Callable[[], bytes] | None = None
    late: bool = False  # this and `attempt` come from an LMS's name for it, as in `SubmittedFile`
    attempt: int = 0

    @property
    def is_file(self) -> bool:
        return self.load is not None

    def is_in(self, folder: Parts) -> bool:
        return self.parts[: len(folder)] == folder

    def read(self) -> bytes:
        """The file's bytes; raises Unreadable with the cause."""
        if self.size > MAX_FILE:
            raise Unreadable(f"it is {self.size // MB:,} MB, and the limit is {MAX_FILE // MB} MB")
        try:
            return self.load() if self.load else b""
        except Unreadable:
            raise
        except Exception as error:  # each compression method has errors of its own
            cause = "it needs a password" if "password" in str(error) else str(error)
            raise Unreadable(f"it could not be unpacked: {cause}") from error


def list_entries(source: Path, skip: Path) -> list[Entry]:
    """Everything in a zip, a folder or a single notebook, but for clutter and the folder `skip`."""
    if source.is_dir():
        found = _walk(source, (), skip.resolve())
    elif not source.exists():
        raise CourseError(f"{source} does not exist. Give a zip or a folder of submissions.")
    elif is_notebook(source.name):
        found = iter([_on_disk(source.resolve(), (_clean_name(source.name),))])
    else:
        try:
            archive = zipfile.ZipFile(source)
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise CourseError(
                f"{source} cannot be opened as a zip ({error}). If the download was cut short, "
                "fetch it again; unpack any other kind of archive, and give the folder."
            ) from error
        found = _members(archive, lambda: archive, ())
    try:
        outer = _limited(found, MAX_FILES, MAX_BYTES)
        return _limited(_with_zips_opened(outer, MAX_DEPTH), MAX_FILES, MAX_BYTES)
    except Unreadable as error:
        raise CourseError(f"{source} is too large: {error}. Grade it in parts.") from error


def _limited(entries: Iterable[Entry], most_files: int, most_bytes: int) -> list[Entry]:
    """The entries, or Unreadable as soon as they pass a limit."""
    kept, total = [], 0
    for entry in entries:
        kept.append(entry)
        total += entry.size if entry.size <= MAX_FILE else 0  # larger ones are never unpacked
        if len(kept) > most_files:
            raise Unreadable(f"it holds more than {most_files:,} files and folders")
        if total > most_bytes:
            raise Unreadable(f"it unpacks to more than {most_bytes // MB:,} MB")
    return kept


def _walk(folder: Path, parts: Parts, skip: Path) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        here = (*parts, _clean_name(path.name))
        if CLUTTER.fullmatch(path.name):
            continue
        try:
            if path.is_symlink():  # it could point at the solutions, or at another student
                yield _unreadable(here, "it is a link to another file")
            elif path.is_file():
                yield _on_disk(path, here)
            elif path.is_dir() and path.resolve() != skip:
                yield Entry(here)
                yield from _walk(path, here, skip)
        except OSError as error:
            yield _unreadable(here, f"it could not be opened: {error.strerror}")


def _on_disk(path: Path, parts: Parts) -> Entry:
    status = path.stat()
    return Entry(parts, status.st_size, int(status.st_mtime), path.read_bytes)


def _members(
    archive: zipfile.ZipFile, reopen: Callable[[], zipfile.ZipFile], prefix: Parts
) -> Iterator[Entry]:
    """The zip's contents. `reopen` gives the zip again, so an inner one can leave memory."""
    for member in archive.infolist():
        name = member.filename
        with contextlib.suppress(UnicodeError):  # macOS writes UTF-8 names, and does not say so
            name = name.encode("cp437").decode("utf-8")
        parts = [_clean_name(part) for part in re.split(r"[/\\]", name) if part.strip(". ")]
        clutter = [i for i, part in enumerate(parts) if CLUTTER.fullmatch(part)]
        if clutter or name.endswith(("/", "\\")):
            if folder := parts[: min(clutter, default=len(parts))]:  # it may be a student's
                yield Entry((*prefix, *folder))
        elif parts:
            load = functools.partial(_unpack, reopen, member)
            yield Entry((*prefix, *parts), member.file_size, _modified(member), load)


def _unpack(reopen: Callable[[], zipfile.ZipFile], member: zipfile.ZipInfo) -> bytes:
    # Not every Python caps the size of what the other methods unpack.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        method = vars(zipfile)["compressor_names"].get(member.compress_type, "an unknown method")
        raise Unreadable(f"it is packed with {method}: zip it again in the ordinary way")
    with reopen().open(member) as file:
        return file.read(member.file_size + 1)


def _with_zips_opened(entries: Iterable[Entry], depth: int) -> Iterator[Entry]:
    """The entries, with each zip among them replaced by its contents."""
    for entry in entries:
        if not (entry.is_file and depth and is_zip(entry.parts[-1])):
            yield entry
            continue
        try:
            reopen = functools.partial(_open_inner, entry)
            members = _with_zips_opened(_members(reopen(), reopen, entry.parts), depth - 1)
            inner = _limited(members, MAX_INNER_FILES, MAX_INNER_BYTES)
        except Unreadable as error:
            yield _unreadable(entry.parts, str(error), entry.modified)
        else:
            yield Entry(entry.parts, modified=entry.modified)
            yield from inner


@functools.lru_cache(maxsize=MAX_DEPTH)
def _open_inner(entry: Entry) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(entry.read()))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise Unreadable("it is a damaged zip") from error


def _unreadable(parts: Parts, cause: str, modified: int = 0) -> Entry:
    def load() -> bytes:
        raise Unreadable(cause)

    return Entry(parts, 0, modified, load)


def _modified(member: zipfile.ZipInfo) -> int:
    """The member's time, or 0 if it has none. A zip's calendar starts in 1980."""
    try:
        return int(datetime(*member.date_time).timestamp()) if member.date_time[0] > 1980 else 0
    except ValueError:
        return 0


def _clean_name(name: str) -> str:
    """A name as printable text, spelt the same whichever system wrote it."""
    return printable(unicodedata.normalize("NFC", name))
