"""Take in a batch: keep every file, find its lesson, and enter it in the ledger."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sql
from nbgrader.utils import parse_utc
from tqdm import tqdm

from mlnotes.course.cells import nbgrader_metadata, normalized
from mlnotes.course.lessons import lesson_names
from mlnotes.course.reading import Unreadable, read_notebook
from mlnotes.course.rebuild import rebuild
from mlnotes.course.storage import write
from mlnotes.grading.assignments import digest, grade_id
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.collect.accounts import enroll
from mlnotes.grading.collect.archive import Entry, is_notebook
from mlnotes.grading.collect.batch import Batch, IncomingFile, read_together
from mlnotes.grading.collect.handouts import without_handouts
from mlnotes.grading.collect.identify import AssignmentFinder
from mlnotes.grading.collect.nesting import label
from mlnotes.grading.collect.students import BatchOptions, KnownNames, Upload, by_student
from mlnotes.grading.names import lesson_called
from mlnotes.grading.record import ledger
from mlnotes.grading.record.attempts import (
    NOTHING,
    OTHER,
    REVIVED,
    UNKNOWN,
    UNREADABLE,
    attempts_that_count,
    date,
    sent,
)
from mlnotes.grading.record.ledger import FILES, SubmittedFile
from mlnotes.grading.wording import counted, printable

TIMESTAMP = "timestamp.txt"  # nbgrader's own record of when a folder was submitted
FIXES = "fixes"


def take_in(
    classroom: Classroom, db: sql.Connection, source: Path, entries: list[Entry], told: BatchOptions
) -> set[str]:
    """Enter a batch, and return the ids of its files. A question leaves the ledger as it was.

    What lies in fixes/, or in the course's own submitted/, is the instructor's choice.
    """
    source, earlier = source.resolve(), ledger.files(db)
    own_tree = source == classroom.folder("submitted", "A", "B").parents[1]
    chosen = own_tree or label(source.name).lower() == FIXES
    lessons = sorted({*(a.lesson for a in classroom.assignments.values()), *lesson_names()})
    finder = AssignmentFinder(classroom, told.lesson and lesson_called(told.lesson, lessons))
    names = [name for key in classroom.assignments for name in key.split("/")]
    handed_in = {who: [f.name for f in files if not sent(f)] for who, files in earlier.items()}
    roll = KnownNames(names, ledger.people(db), handed_in)
    senders = by_student(entries, source.name, roll, told, by_account=chosen)
    senders = without_handouts(senders, classroom)
    accounts = enroll(db, list(senders))
    batch: Batch = defaultdict(list)
    for student, uploads in tqdm(senders.items(), "Reading", leave=False, disable=None):
        account = accounts[student]
        batch[account] += _receive(finder, account, uploads, earlier[account])
    read_together(batch, earlier, finder, chosen=chosen)

    number = 1 + max((abs(file.batch) for files in earlier.values() for file in files), default=0)
    ids, entered, outdated = set[str](), dict[str, SubmittedFile](), 0
    for account, arrivals in batch.items():
        before = earlier[account]
        files = [_with_id(arrival, before) for arrival in arrivals]
        # In submitted/, a file that has been seen before is only the course's copy of it.
        seen = {(old.key, old.digest): old for old in before if own_tree and not old.problem}
        copies = {f.key: seen[f.key, f.digest] for f in files if (f.key, f.digest) in seen}
        files = [file for file in files if (file.key, file.digest) not in seen]
        for file in files:
            if own_tree and not file.timestamp:
                file.modified = 0  # its time is only that of copying it there
            date(file, [] if chosen else before, number)
            if source.is_dir() and not chosen and _is_revived(file, before):
                file.note = REVIVED
            if not file.attempt:  # as when repaired
                file.late |= any(old.late and old.key == file.key for old in before)
            if file.problem and file.key in copies:  # it lies beside that notebook, not after it
                file.batch = copies[file.key].batch
        ids |= {old.id for old in copies.values()}
        entered |= {file.id: file for file in files}
        outdated += _is_outdated(files, before)
    if entered:
        stale = [{"id": id} for id in [*entered, *_misfiled(entered.values(), earlier)]]
        db.execute(FILES.delete().where(FILES.c.id == sql.bindparam("id")), stale)
        names = FILES.columns.keys()
        db.execute(FILES.insert(), [{n: getattr(f, n) for n in names} for f in entered.values()])
    db.commit()
    if outdated:
        print(
            f"For {counted(outdated, 'student')}, a later attempt, graded before, still counts. "
            f"To make a file count, save it in {FIXES}/STUDENT/ and run mlnotes grade {FIXES}."
        )
    return ids | entered.keys()


def _receive(
    finder: AssignmentFinder, account: str, uploads: list[Upload], before: list[SubmittedFile]
) -> list[IncomingFile]:
    stamps = {d.entry.parts[:-1]: d for d in uploads if d.entry.parts[-1] == TIMESTAMP}
    several = sum(is_notebook(upload.entry.parts[-1]) for upload in uploads) > 1
    arrivals = []
    for upload in uploads:
        entry = upload.entry
        if entry.parts[-1] == TIMESTAMP:
            continue
        file = SubmittedFile(account, "/".join(entry.parts), modified=entry.modified)
        file.late, file.attempt = upload.late, upload.attempt
        arrival = IncomingFile(file)
        if stamp := stamps.get(entry.parts[:-1]):
            _read_timestamp(file, stamp)
        try:
            data = entry.read()
        except Unreadable as error:
            file.problem, file.note = UNREADABLE, str(error)
        else:
            file.digest = digest(data)
            write(finder.classroom.root / file.kept_at, data, sync=False)
            _identify(finder, arrival, data, before, several=several)
        file.note = printable(file.note)
        arrivals.append(arrival)
    nothing = SubmittedFile(
        account, "", problem=NOTHING, note="there is no file of the student's own"
    )
    return arrivals or [IncomingFile(nothing)]


def _read_timestamp(file: SubmittedFile, stamp: Upload) -> None:
    with contextlib.suppress(Unreadable, ValueError, OverflowError):
        time: datetime = parse_utc(stamp.entry.read()[:100].decode().strip())
        file.timestamp, file.modified = time, int(time.replace(tzinfo=UTC).timestamp())


def _identify(
    finder: AssignmentFinder,
    arrival: IncomingFile,
    data: bytes,
    before: list[SubmittedFile],
    *,
    several: bool,
) -> None:
    """Fill in the file's lesson, or its problem."""
    file = arrival.file
    was = [old for old in before if old.digest == file.digest and not old.problem]
    try:
        notebook = read_notebook(data, bare=True)
        keys = [old.key for old in was if old.path == file.path or old.key in file.path]
        verdict = arrival.verdict = finder.verdict(notebook, file.path, keys)
        file.key, arrival.new = verdict.key, all(old.key != verdict.key for old in was)
        if not file.key:
            file.problem = UNKNOWN
            file.note = verdict.question or "it matches no assignment in this course"
        elif several:
            assignment = finder.classroom.assignments[file.key]
            rebuilt = rebuild(notebook, assignment.edition).notebook
            answered = assignment.blanks.keys() - assignment.unanswered(rebuilt)
            file.blank = bool(assignment.blanks) and not answered
            for cell in rebuilt.cells:
                if grade_id(cell) in answered:
                    arrival.answers.add(digest(grade_id(cell), normalized(cell.source)))
                elif cell.cell_type == "code" and not nbgrader_metadata(cell):
                    arrival.added.add(digest(normalized(cell.source)))
    except Exception as error:  # one bad file never stops the batch
        file.problem = UNREADABLE if is_notebook(file.name) else OTHER
        file.note = str(error) if isinstance(error, Unreadable) else f"it is damaged ({error!r})"
        if file.problem == OTHER and not file.name.lower().endswith((".html", ".json", ".txt")):
            file.note = "only notebooks (.ipynb) are graded"
        arrival.traced = finder.traced_in(data)


def _with_id(arrival: IncomingFile, before: list[SubmittedFile]) -> SubmittedFile:
    """The same file has the same id, unless it is handed in for a lesson and for its copy."""
    file = arrival.file
    file.id = digest(file.account, file.path, file.digest, "" if file.digest else file.key)
    others = {*arrival.verdict.alike} - {file.key}
    if any(old.id == file.id and old.key in others and not old.problem for old in before):
        file.id = digest(file.id, file.key)
    return file


def _is_revived(file: SubmittedFile, before: list[SubmittedFile]) -> bool:
    """Whether a file that another notebook had replaced is to count again."""
    now, same = (
        attempts_that_count(before).get(file.key),
        [old for old in before if old.id == file.id],
    )
    if not (now and same) or now.problem or attempts_that_count([now, file])[file.key] is not file:
        return any(old.note == REVIVED for old in same)
    return same[0].note == REVIVED or (now.digest != file.digest and now.batch > same[0].batch)


def _is_outdated(files: list[SubmittedFile], before: list[SubmittedFile]) -> bool:
    """Whether one student's new delivery gives way to an attempt that the course has already."""
    work = {(file.key, file.digest) for file in files if not file.problem}
    ids, keys = {file.id for file in files}, {key for key, _ in work}
    older = [old for old in before if old.key in keys and old.id not in ids]
    chosen = attempts_that_count(older + files).values() if older else ()
    return any(file.id not in ids and (file.key, file.digest) not in work for file in chosen)


def _misfiled(files: Iterable[SubmittedFile], earlier: dict[str, list[SubmittedFile]]) -> list[str]:
    """The ids under which these Canvas uploads were once taken to be another student's."""
    owners = {(file.path, file.digest): file.account for file in files if file.attempt}
    olds = (old for found in earlier.values() for old in found)
    return [
        old.id for old in olds if owners.get((old.path, old.digest), old.account) != old.account
    ]
