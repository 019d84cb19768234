"""Pass over an assignment's own data and modules, where students hand them back unchanged."""

import contextlib
from collections import defaultdict

from mlnotes.course.reading import Unreadable
from mlnotes.grading.assignments import digest
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.collect.archive import Entry, list_entries
from mlnotes.grading.file_names import is_notebook
from mlnotes.grading.record.ledger import Student


def without_handouts(
    files: dict[Student, list[Entry]], classroom: Classroom
) -> dict[Student, list[Entry]]:
    """Each student's own files. A copy of the assignment's data/ folder is not a student."""
    if all(is_notebook(entry.parts[-1]) for theirs in files.values() for entry in theirs):
        return files
    handouts = defaultdict(set)  # by content, the paths in the assignment's folder
    for lesson in {each.lesson for each in classroom.assignments.values() if each.files}:
        for entry in list_entries(classroom.folder("source", lesson), skip=classroom.root):
            if content := _content(entry):
                handouts[content].add(entry.parts)
    kept = {}
    for student, theirs in files.items():
        paths = {entry: handouts[_content(entry)] if handouts else set() for entry in theirs}
        if not theirs or any(entry.parts not in paths[entry] for entry in theirs):
            kept[student] = [entry for entry in theirs if not paths[entry]]
    return kept


def _content(entry: Entry) -> str:
    """A digest that is the same whatever the file's line endings. A notebook has none."""
    if entry.is_file and not is_notebook(entry.parts[-1]):
        with contextlib.suppress(Unreadable):
            return digest(b"\n".join(entry.read().removeprefix(b"\xef\xbb\xbf").splitlines()))
    return ""
