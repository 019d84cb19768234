"""Pass over an assignment's own data and modules, where students hand them back unchanged."""

import contextlib
from collections import defaultdict

from mlnotes.course.reading import Unreadable
from mlnotes.grading.assignments import digest
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.collect.archive import Entry, is_notebook, list_entries
from mlnotes.grading.collect.students import Student, Upload


def without_handouts(
    senders: dict[Student, list[Upload]], classroom: Classroom
) -> dict[Student, list[Upload]]:
    """The senders with their own files only. A data file that lies loose is nobody's."""
    others = [d for files in senders.values() for d in files if not is_notebook(d.entry.parts[-1])]
    places = _handouts(classroom) if others else {}
    if not places:
        return senders
    kept = {}
    for student, files in senders.items():
        found = {file: places.get(_fingerprint(file.entry), ()) for file in files}
        if not files or any(file.entry.parts not in found[file] for file in files):
            kept[student] = [file for file in files if not found[file]]
    return kept


def _handouts(classroom: Classroom) -> dict[str, set[tuple[str, ...]]]:
    """Where each file lies in its assignment's folder, by its content."""
    places = defaultdict(set)
    for lesson in {found.lesson for found in classroom.assignments.values() if found.files}:
        for entry in list_entries(classroom.folder("source", ".", lesson), skip=classroom.root):
            if fingerprint := _fingerprint(entry):
                places[fingerprint].add(entry.parts)
    return places


def _fingerprint(entry: Entry) -> str:
    """The same whatever the file's name or line endings. A notebook has none."""
    if entry.load and not is_notebook(entry.parts[-1]):
        with contextlib.suppress(Unreadable):
            return digest(b"\n".join(entry.read().removeprefix(b"\xef\xbb\xbf").splitlines()))
    return ""
