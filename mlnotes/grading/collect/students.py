"""Work out who handed in each file, from the way that Canvas, Moodle or a person named it."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from mlnotes.course.lessons import CourseError
from mlnotes.grading.collect import nesting
from mlnotes.grading.collect.archive import Entry, Parts
from mlnotes.grading.file_names import is_zip
from mlnotes.grading.lms import canvas, moodle
from mlnotes.grading.record.ledger import Student
from mlnotes.grading.wording import printable


@dataclass(frozen=True)
class KnownNames:
    """The names that a course has on record, which help to make sense of a new batch."""

    lessons: Collection[str]  # of its assignments and their notebooks, and of mlnotes' lessons
    students: Mapping[str, Student]  # by account
    files: Mapping[str, Collection[str]]  # of those that came without an LMS, by account


def by_student(
    entries: list[Entry],
    source: str,
    known: KnownNames,
    student: str | None = None,
    inside: str | None = None,
    by_account: bool = False,
) -> dict[Student, list[Entry]]:
    """Each student's files in the zip or folder named `source`. An empty folder has none.

    The instructor may have said that it is all one `student`'s, or that the students are `inside`
    a folder. `by_account` says that the folders at the top are named after accounts.
    """
    if student:
        return {Student(printable(student), printable(student)): [e for e in entries if e.is_file]}
    if inside is not None:
        folder = PurePosixPath(inside).parts
        entries = nesting.unwrapped([entry for entry in entries if entry.is_in(folder)], folder)
        if not entries:
            raise CourseError(f"The batch has no folder {'/'.join(folder)} with anything in it.")
    elif not by_account:
        entries = _starting_at_students(entries, source, known)
    from_canvas = _named_by_canvas(entries, known)
    found = defaultdict(list)
    downloads = set()  # folders and zips that hold an LMS's files, and so are not students
    for entry in entries:
        top = entry.parts[0]
        if not (by_account and top in known.students) and (sent := _from_lms(entry, from_canvas)):
            owner, entry = sent
            downloads.update([top, PurePosixPath(top).stem])
        else:
            loose = is_zip(top) or (entry.is_file and len(entry.parts) == 1)
            name = PurePosixPath(top).stem if loose else top
            owner = Student(name, name)
        found[owner].append(entry)
    files = {}
    for owner, theirs in found.items():
        if owner.lms == "moodle":  # all of a student's files in one download are one attempt
            downloaded = max(entry.attempt for entry in theirs)
            theirs = [replace(entry, attempt=downloaded) for entry in theirs]
        if (theirs := [e for e in theirs if e.is_file]) or owner.lms or owner.id not in downloads:
            files[owner] = theirs
    return files


def _starting_at_students(entries: list[Entry], source: str, known: KnownNames) -> list[Entry]:
    """The entries without the folders that only wrap the whole class."""
    chain = nesting.common_folders(entries)
    for depth in range(len(chain) + 1):
        names = {e.parts[depth]: e for e in entries if len(e.parts) > depth}
        files = [name for name, entry in names.items() if entry.is_file or is_zip(name)]
        from_canvas = [name for name in files if canvas.parse_name(name)]
        enough = 2 * len(from_canvas) > len(names) or (from_canvas and not depth)
        if enough or any(map(moodle.FILE_NAME.fullmatch, names)):
            return nesting.unwrapped(entries, chain[:depth])
    if moodle.FILE_NAME.fullmatch(source) or (is_zip(source) and canvas.parse_name(source)):
        return nesting.wrapped(entries, source)
    return nesting.from_students_down(entries, chain, source, known.lessons, known.files)


def _from_lms(
    entry: Entry, from_canvas: dict[Parts, canvas.ParsedName]
) -> tuple[Student, Entry] | None:
    """If an LMS named the entry or a folder above it: its student, and it with the name's facts."""
    for depth, part in enumerate(entry.parts, 1):
        if match := moodle.FILE_NAME.fullmatch(part):
            dated_by_student = any(map(is_zip, entry.parts[depth - 1 : -1]))
            entry = entry if dated_by_student else replace(entry, attempt=entry.modified)
            return Student(match["id"], match["name"], "moodle"), entry
        if name := from_canvas.get(entry.parts[:depth]):
            entry = replace(entry, late=name.late, attempt=name.upload)
            return Student(name.id, name.name, "canvas"), entry
    return None


def _named_by_canvas(entries: list[Entry], known: KnownNames) -> dict[Parts, canvas.ParsedName]:
    """The files that Canvas named. A student's own "draft_3_2024_final.ipynb" only looks so.

    If some folder has several people's files, all such names are believed. Otherwise only those at
    the top are, and none if two share an upload number.
    """
    paths = [entry.parts for entry in entries if entry.is_file or is_zip(entry.parts[-1])]
    people = {each.id: each.name for each in known.students.values() if each.lms == "canvas"}
    parsed = canvas.likeliest({parts[-1] for parts in paths}, people)
    found = {parts: parsed[parts[-1]] for parts in paths if parts[-1] in parsed}
    by_folder = defaultdict(list)
    for parts, name in found.items():
        by_folder[parts[:-1]].append(name)
    for names in by_folder.values():
        if len({n.name or n.id for n in names}) > 1 and len({n.id for n in names}) > 1:
            return found
    if len({(name.id, name.upload) for name in by_folder[()]}) < len(by_folder[()]):
        return {}
    return {parts: name for parts, name in found.items() if len(parts) == 1}
