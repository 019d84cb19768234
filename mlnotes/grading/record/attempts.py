"""Of all that one student has handed in for a lesson, choose the file that counts."""

from collections import defaultdict

from mlnotes.grading.collect.archive import is_notebook, is_zip
from mlnotes.grading.collect.nesting import could_be_a_person, label
from mlnotes.grading.collect.students import Student, copy_number
from mlnotes.grading.lms import moodle
from mlnotes.grading.names import words
from mlnotes.grading.record.ledger import SubmittedFile

# The problems that a file can have, which are also its status in grades.csv.
UNREADABLE = "unreadable"
UNKNOWN = "unknown lesson"
OTHER = "not a notebook"
NOTHING = "nothing handed in"
NOT_STARTED = "not started"

UNANSWERED = "Nothing is answered: this may be the wrong copy."  # the note beside such a 0
FULLER = "it answers more than a later file does"  # the note of such an attempt
REVIVED = "a later attempt had replaced this file"  # and its new date may be that of unpacking it
ONE_DOWNLOAD = 60  # seconds. Moodle dates each file as it zips it, so closer times mean nothing


def attempts_that_count(files: list[SubmittedFile]) -> dict[str, SubmittedFile]:
    """For each lesson among one student's files, the attempt that decides the score.

    The latest delivery counts even when it cannot be read, so that an old score never passes
    for a new one. Within one delivery, a notebook with work of its own beats any other file.
    """
    by_lesson = defaultdict(list)
    for file in files:
        if file.key:
            by_lesson[file.key].append(file)
    return {key: max(_latest_delivery(found), key=_rank) for key, found in by_lesson.items()}


def doubts(file: SubmittedFile, files: list[SubmittedFile], student: Student) -> list[str]:
    """Why another file may be the attempt that should count. Each reason holds the score."""
    rivals = (other for other in files if other.key == file.key and other is not file)
    notes = [note for other in rivals if (note := _doubt(file, other, student))][:3]
    return notes + ["nothing shows whether the student has gone back to it"] * (
        file.note == REVIVED
    )


def _doubt(file: SubmittedFile, other: SubmittedFile, student: Student) -> str:
    another = not other.problem and other.digest != file.digest
    if another and -other.batch > abs(file.batch):
        return f"{other.path} came in a later batch, but its date is earlier"
    if another and not student.lms and _may_be_two_people(file, other):
        return f"{other.path} may be another student's: grade each with --student or --inside"
    if other.batch != file.batch:
        return ""
    earlier = is_earlier(other, file)
    if other.problem:
        work = other.problem == UNREADABLE and (is_notebook(other.name) or is_zip(other.name))
        return f"a file that may be later, {other.name}, could not be read" * (work and not earlier)
    if not student.lms and _in_two_peoples_folders(file, other):
        return f"{other.path} may be another student's, and not an earlier attempt"
    if other.blank or other.digest == file.digest:
        return ""
    if not earlier:
        return f"nothing shows whether this or {other.path} is the later attempt"
    return f"an earlier file, {other.name}, has more answers" * (other.note == FULLER)


def _may_be_two_people(file: SubmittedFile, other: SubmittedFile) -> bool:
    """As when loose files are named after the lesson, or lie in a folder such as "section A"."""
    if "/" not in file.path + other.path:
        return label(file.name) == file.key.partition("/")[2]
    folder, named = file.path.partition("/")[0], [file.name, other.name]
    people = all(could_be_a_person(name, [file.key]) for name in named)
    apart = words(file.name)[:1] != words(other.name)[:1] and file.batch == other.batch
    return people and apart and not could_be_a_person(folder, [file.key])


def _in_two_peoples_folders(file: SubmittedFile, other: SubmittedFile) -> bool:
    """As when the batch has a folder for each section, and the students are inside those."""
    pairs = zip(file.path.split("/")[:-1], other.path.split("/")[:-1])
    fork = next((pair for pair in pairs if pair[0] != pair[1]), ())
    return bool(fork) and all(could_be_a_person(name, [file.key]) for name in fork)


def order(file: SubmittedFile) -> tuple[int, int, int, str]:
    """Sorts the files of one delivery from the earliest to the latest."""
    return file.attempt, file.modified, copy_number(file.name), file.path


def is_earlier(file: SubmittedFile, other: SubmittedFile) -> bool:
    """Whether one file of a delivery is known to have come before another."""
    margin = ONE_DOWNLOAD if _from_moodle(file) else 0
    return (file.attempt, file.modified + margin) < (other.attempt, other.modified)


def _rank(file: SubmittedFile) -> tuple[object, ...]:
    return not file.problem, not file.blank, file.problem != OTHER, order(file)


def sent(file: SubmittedFile) -> int:
    """The file's place in its LMS's own order, or 0 if no LMS sent it."""
    return file.attempt or (file.modified if _from_moodle(file) else 0)


def _from_moodle(file: SubmittedFile) -> bool:
    return moodle.IN_EVERY_NAME in file.path and not file.path.startswith(f"{file.account}/")


def _latest_delivery(files: list[SubmittedFile]) -> list[SubmittedFile]:
    """The files of the last batch, passing over a batch that the LMS's order shows to be old."""
    files = [file for file in files if file.problem not in (NOTHING, NOT_STARTED)] or files
    places: dict[int, int] = defaultdict(int)
    for file in files:
        places[file.batch] = max(places[file.batch], sent(file))
    newest = max(places.values())
    last = max(batch for batch, place in places.items() if place in (0, newest))
    return [file for file in files if file.batch == last]


def date(file: SubmittedFile, before: list[SubmittedFile], batch: int) -> None:
    """Put a file in this batch, unless what came `before` has replaced it.

    One that is new to the course but older than an attempt in it gets minus the batch's number.
    """
    file.batch = batch
    rivals = [old for old in before if old.key == file.key and old.id != file.id]
    same = next((old for old in before if (old.id, old.key) == (file.id, file.key)), None)
    if same is None:
        dated = (old for old in rivals if not (sent(old) or old.problem))
        if not sent(file) and any(old.modified > file.modified > 0 for old in dated):
            file.batch = -batch
        return
    if any(-old.batch > same.batch > 0 for old in rivals):  # a regrade settles no doubt
        file.batch = same.batch
    for new in (old for old in rivals if old.batch > same.batch):
        if sent(file):
            sent_again = 0 < sent(new) < sent(file)  # a repair outlasts every download
        else:
            sent_again = file.modified > max(same.modified, new.modified)
        if not (sent_again or (new.problem and order(new)[:2] == order(file)[:2])):
            file.batch = same.batch
    file.attempt, file.modified = max(order(file)[:2], order(same)[:2])
