"""Of all that one student has handed in for a lesson, choose the file that counts."""

from collections import defaultdict

from mlnotes.grading.ledger import File
from mlnotes.grading.senders import Sender, copy_number

# The problems that a file can have, which are also its status in grades.csv.
UNREADABLE = "unreadable"
UNKNOWN = "unknown lesson"
OTHER = "not a notebook"
NOTHING = "nothing handed in"
NOT_STARTED = "not started"

UNANSWERED = "Nothing is answered: this may be the wrong copy."  # the note beside such a 0


def counting(files: list[File]) -> dict[str, File]:
    """For each lesson among one student's files, the attempt that decides the score.

    The latest delivery counts even when it cannot be read, so that an old score never passes
    for a new one. Within one delivery, a notebook with work in it beats any other file.
    """
    by_lesson = defaultdict(list)
    for file in files:
        if file.key:
            by_lesson[file.key].append(file)
    return {key: max(_latest_delivery(found), key=_rank) for key, found in by_lesson.items()}


def doubts(file: File, files: list[File], sender: Sender) -> list[str]:
    """What else in the same delivery may be the attempt that the student meant."""
    rivals = [
        other
        for other in files
        if (other.key, other.batch) == (file.key, file.batch) and other is not file
        if other.problem not in (OTHER, NOT_STARTED, NOTHING) and not other.blank
    ]
    notes = []
    for other in rivals:
        if other.problem and order(other)[:2] >= order(file)[:2]:
            notes.append(f"a file that may be later, {other.name}, could not be graded")
        elif order(other)[:3] == order(file)[:3] and other.digest != file.digest:
            notes.append(f"nothing shows whether this or {other.path} is the later attempt")
        elif not (other.problem or sender.lms) and _folder(other) != _folder(file):
            notes.append(f"{other.path} is taken to be an earlier attempt by the same student")
    return notes[:3]


def _folder(file: File) -> str:
    return file.path.rpartition("/")[0]


def order(file: File) -> tuple[int, int, int, str]:
    """Sorts the files of one delivery from the earliest to the latest."""
    return file.attempt, file.modified, copy_number(file.name), file.path


def _rank(file: File) -> tuple[object, ...]:
    return not file.problem, not file.blank, file.problem != OTHER, order(file)


def _latest_delivery(files: list[File]) -> list[File]:
    """The files of the last batch, passing over a batch that Canvas's numbers show to be old."""
    files = [file for file in files if file.problem not in (NOTHING, NOT_STARTED)] or files
    uploads: dict[int, int] = defaultdict(int)
    for file in files:
        uploads[file.batch] = max(uploads[file.batch], file.attempt)
    newest = max(uploads.values())
    last = max(batch for batch, upload in uploads.items() if upload in (0, newest))
    return [file for file in files if file.batch == last]
