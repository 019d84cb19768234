"""Of all that one student has handed in for a notebook, choose the file that counts."""

from collections import defaultdict

from mlnotes.grading.file_names import copy_number, could_be_a_person, is_notebook, is_zip, stem
from mlnotes.grading.lms import moodle
from mlnotes.grading.names import words
from mlnotes.grading.record.ledger import Student, SubmittedFile
from mlnotes.grading.record.status import NO_ATTEMPT, Status

# Notes that are put on a file as it is taken in, and that `doubts` looks for.
HAS_MORE_ANSWERS = "it answers more than a later file does"
CAME_BACK = "a later attempt had replaced this file"


def attempts_that_count(files: list[SubmittedFile]) -> dict[str, SubmittedFile]:
    """For each key among one student's files, the attempt that decides the score.

    The latest batch counts even when it cannot be read, so that an old score never passes
    for a new one. Within one batch, a notebook with work of its own beats any other file.
    """

    def merit(file: SubmittedFile) -> tuple[object, ...]:
        return not file.problem, not file.blank, file.problem != Status.NOT_A_NOTEBOOK, order(file)

    by_key = defaultdict(list)
    for file in files:
        if file.key:
            by_key[file.key].append(file)
    return {key: max(_latest_batch(found), key=merit) for key, found in by_key.items()}


def _latest_batch(files: list[SubmittedFile]) -> list[SubmittedFile]:
    """The files of the last batch, passing over any that the LMS shows to be an old download."""
    files = [file for file in files if file.problem not in NO_ATTEMPT] or files
    latest_in: dict[int, int] = defaultdict(int)
    for file in files:
        latest_in[file.batch] = max(latest_in[file.batch], lms_order(file))
    newest = max(latest_in.values())
    last = max(batch for batch, latest in latest_in.items() if latest in (0, newest))
    return [file for file in files if file.batch == last]


def order(file: SubmittedFile) -> tuple[int, int, int, str]:
    """Sorts the files of one batch from the likely earliest to the likely latest."""
    return file.attempt, file.modified, copy_number(file.name), file.path


def is_earlier(file: SubmittedFile, other: SubmittedFile) -> bool:
    """Whether one file of a batch is known to have come before another."""
    margin = 60 if _from_moodle(file) else 0  # seconds: Moodle dates each file as it zips it
    return (file.attempt, file.modified + margin) < (other.attempt, other.modified)


def lms_order(file: SubmittedFile) -> int:
    """A number that grows with each upload to the file's LMS, or 0 if no LMS sent it."""
    return file.attempt or (file.modified if _from_moodle(file) else 0)


def _from_moodle(file: SubmittedFile) -> bool:
    """A repaired file may keep Moodle's name, but lies in a folder named after its account."""
    return moodle.IN_EVERY_NAME in file.path and not file.path.startswith(f"{file.account}/")


def put_in_batch(file: SubmittedFile, batch: int, before: list[SubmittedFile]) -> None:
    """Number a file that has just come, so that it counts unless one from `before` is later.

    A file that was seen and has since been replaced keeps its old number, unless the student has
    sent it again. A new file that is dated before an attempt on record gets a negative number.
    """
    file.batch = batch
    rivals = [old for old in before if old.key == file.key and old.id != file.id]
    same = next((old for old in before if (old.id, old.key) == (file.id, file.key)), None)
    if same is None:
        dated = (old for old in rivals if not (lms_order(old) or old.problem))
        if not lms_order(file) and any(old.modified > file.modified > 0 for old in dated):
            file.batch = -batch
        return

    def outdates(rival: SubmittedFile) -> bool:
        if rival.problem and order(rival)[:2] == order(file)[:2]:  # it came with this very file
            return False
        if lms_order(file):  # a rival with no such order is a repair, which outlasts any download
            return not 0 < lms_order(rival) < lms_order(file)
        return file.modified <= max(same.modified, rival.modified)

    in_doubt = any(-old.batch > same.batch > 0 for old in rivals)  # grading again settles nothing
    if in_doubt or any(old.batch > same.batch and outdates(old) for old in rivals):
        file.batch = same.batch
    file.attempt, file.modified = max(order(file)[:2], order(same)[:2])


def doubts(file: SubmittedFile, files: list[SubmittedFile], student: Student) -> list[str]:
    """Why another of the student's `files` may be the one that should count."""
    rivals = (other for other in files if other.key == file.key and other is not file)
    notes = [note for other in rivals if (note := _doubt(file, other, student))][:3]
    if file.note == CAME_BACK:
        notes.append("nothing shows whether the student has gone back to it")
    return notes


def _doubt(file: SubmittedFile, other: SubmittedFile, student: Student) -> str:
    other_work = not other.problem and other.digest != file.digest
    if other_work and -other.batch > abs(file.batch):
        return f"{other.path} came in a later batch, but its date is earlier"
    if other_work and not student.lms and _named_like_two_people(file, other):
        return f"{other.path} may be another student's: grade each with --student or --inside"
    if other.batch != file.batch:
        return ""
    earlier = is_earlier(other, file)
    if other.problem:
        work = other.problem == Status.UNREADABLE and (
            is_notebook(other.name) or is_zip(other.name)
        )
        return f"a file that may be later, {other.name}, could not be read" * (work and not earlier)
    if not student.lms and _in_two_peoples_folders(file, other):
        return f"{other.path} may be another student's, and not an earlier attempt"
    if other.blank or not other_work:
        return ""
    if not earlier:
        return f"nothing shows whether this or {other.path} is the later attempt"
    return f"an earlier file, {other.name}, has more answers" * (other.note == HAS_MORE_ANSWERS)


def _named_like_two_people(file: SubmittedFile, other: SubmittedFile) -> bool:
    """As with two loose files called exam.ipynb, or sectionA/ann.ipynb and sectionA/bob.ipynb."""
    if "/" not in file.path + other.path:
        return stem(file.name) == file.key.partition("/")[2]
    return (
        file.batch == other.batch
        and words(file.name)[:1] != words(other.name)[:1]
        and all(could_be_a_person(name, [file.key]) for name in (file.name, other.name))
        and not could_be_a_person(file.path.partition("/")[0], [file.key])
    )


def _in_two_peoples_folders(file: SubmittedFile, other: SubmittedFile) -> bool:
    """As with tuesday/ann/hw.ipynb and tuesday/bob/hw.ipynb, both filed under "tuesday"."""
    pairs = zip(file.path.split("/")[:-1], other.path.split("/")[:-1])
    fork = next((pair for pair in pairs if pair[0] != pair[1]), ())
    return bool(fork) and all(could_be_a_person(name, [file.key]) for name in fork)
