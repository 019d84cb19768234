"""Take in a batch: keep every file, find its lesson, and enter it in the ledger."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from datetime import UTC, datetime

import sqlalchemy as sql
from nbgrader.utils import parse_utc

from mlnotes.course.reading import Unreadable, read_notebook
from mlnotes.course.rebuild import rebuild
from mlnotes.course.storage import write
from mlnotes.grading import ledger
from mlnotes.grading.archive import is_notebook, printable
from mlnotes.grading.assignments import digest
from mlnotes.grading.attempts import NOT_STARTED, NOTHING, OTHER, UNKNOWN, UNREADABLE
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.ledger import FILES, File
from mlnotes.grading.recognition import Recognizer
from mlnotes.grading.senders import Delivery

TIMESTAMP = "timestamp.txt"  # nbgrader's own record of when a folder was submitted


def take_in(
    classroom: Classroom,
    db: sql.Connection,
    deliveries: Iterable[tuple[str, list[Delivery]]],
    *,
    own_tree: bool,
) -> set[str]:
    """Enter each account's deliveries, and return the ids of the files in this batch.

    `own_tree` says that they come from this course's submitted/ folder, where a file that
    has been seen before is only the course's copy of it.
    """
    earlier, recognizer = ledger.files(db), Recognizer(classroom)
    batch: dict[str, list[File]] = {}
    for account, delivered in deliveries:
        batch.setdefault(account, []).extend(_receive(recognizer, account, delivered))
    _set_aside_unstarted(batch)
    usual = _usual_lesson(batch)
    number = 1 + max((file.batch for files in earlier.values() for file in files), default=0)
    ids = set()
    for account, files in batch.items():
        before = earlier.get(account, [])
        seen = {old.digest: old for old in before if own_tree and not old.problem}
        copies = {file.key: seen[file.digest] for file in files if file.digest in seen}
        ids |= {old.id for old in copies.values()}
        files = [file for file in files if file.digest not in seen]
        for file in files:
            _place(file, before, usual, alone=len(files) == 1)
            file.id = digest(account, file.path, file.digest, "" if file.digest else file.key)
            _date(file, before, number)
            if file.problem and file.key in copies:  # it lies beside that notebook, not after it
                file.batch = copies[file.key].batch
        if rows := {file.id: asdict(file) for file in files}:
            db.execute(FILES.delete().where(FILES.c.id == sql.bindparam("id")), [*rows.values()])
            db.execute(FILES.insert(), [*rows.values()])
            ids |= rows.keys()
    db.commit()
    return ids


def _receive(recognizer: Recognizer, account: str, deliveries: list[Delivery]) -> list[File]:
    stamps = {d.entry.parts[:-1]: d for d in deliveries if d.entry.parts[-1] == TIMESTAMP}
    files = []
    for delivery in deliveries:
        entry = delivery.entry
        if entry.parts[-1] == TIMESTAMP:
            continue
        file = File(account, "/".join(entry.parts), modified=entry.modified)
        file.late, file.attempt = delivery.late, delivery.attempt
        if stamp := stamps.get(entry.parts[:-1]):
            _read_timestamp(file, stamp)
        try:
            data = entry.read()
        except Unreadable as error:
            file.problem, file.note = UNREADABLE, str(error)
        else:
            file.digest = digest(data)
            write(recognizer.classroom.root / file.kept_at, data, sync=False)
            _identify(recognizer, file, data, several=len(deliveries) > 1)
        if file.problem:
            file.key = file.key or recognizer.named_in(file.path)
        file.note = printable(file.note)
        files.append(file)
    return files or [File(account, "", problem=NOTHING, note="the folder is empty")]


def _read_timestamp(file: File, stamp: Delivery) -> None:
    with contextlib.suppress(Unreadable, ValueError, OverflowError):
        time: datetime = parse_utc(stamp.entry.read()[:100].decode().strip())
        file.timestamp, file.modified = time, int(time.replace(tzinfo=UTC).timestamp())


def _identify(recognizer: Recognizer, file: File, data: bytes, *, several: bool) -> None:
    """Fill in the file's lesson, or its problem."""
    try:
        notebook = read_notebook(data, bare=True)
        assignment = recognizer.assignment_of(notebook, file.path)
        if assignment is None:
            file.problem, file.note = UNKNOWN, "it matches no one assignment in this course"
            return
        file.key = assignment.key
        if several:
            rebuilt = rebuild(notebook, assignment.edition).notebook
            file.blank = assignment.unanswered(rebuilt) == assignment.blanks.keys()
    except Exception as error:  # one bad file never stops the batch
        file.problem = UNREADABLE if is_notebook(file.name) else OTHER
        file.note = str(error) if isinstance(error, Unreadable) else f"it is damaged ({error!r})"
        if file.problem == OTHER and not file.name.lower().endswith((".html", ".json", ".txt")):
            file.note = "only notebooks (.ipynb) are graded"
        file.key = file.key or recognizer.traced_in(data)


def _answered(batch: dict[str, list[File]]) -> tuple[Counter[str], int]:
    """How many students worked on each lesson, and how many worked on any."""
    worked = [{f.key for f in files if not f.problem and not f.blank} for files in batch.values()]
    return Counter(key for keys in worked for key in keys), sum(map(bool, worked))


def _set_aside_unstarted(batch: dict[str, list[File]]) -> None:
    """In a whole course folder, a blank lesson that the class was not set is no attempt at it."""
    answered, students = _answered(batch)
    for files in batch.values():
        blanks = [file for file in files if file.blank]
        if len({file.key for file in blanks}) > 1:
            for file in blanks:
                if 2 * answered[file.key] <= students:
                    file.problem, file.note = NOT_STARTED, "a blank lesson in a folder of lessons"


def _usual_lesson(batch: dict[str, list[File]]) -> str:
    """The one lesson that most of the batch handed in, or ""."""
    answered, students = _answered(batch)
    usual = [key for key, count in answered.items() if 2 * count > students]
    return usual[0] if len(usual) == 1 else ""


def _place(file: File, before: list[File], usual: str, *, alone: bool) -> None:
    """Give a file that shows no lesson the likeliest, and point out one that is the odd one out."""
    if file.problem and not file.key:
        same_name = [old for old in before if old.path == file.path]
        file.key = usual or (max(same_name, key=lambda old: old.batch).key if same_name else "")
    elif alone and not file.problem and usual not in ("", file.key):
        file.note = f"most of its batch is {usual.partition('/')[0]}"


def _date(file: File, before: list[File], number: int) -> None:
    """Put the file in this batch, unless it is an old one that a newer attempt has replaced."""
    file.batch = number
    for old in before:
        file.late |= old.late and old.key == file.key and not file.attempt  # as when repaired
        if old.id == file.id:
            rivals = (new for new in before if new.key == file.key and new.batch > old.batch)
            if any(new.modified > file.modified for new in rivals):
                file.batch = old.batch
