"""Take in a batch: keep every file, find its student and its lesson, and enter it in the ledger."""

import contextlib
from collections import defaultdict
from dataclasses import asdict
from datetime import UTC
from pathlib import Path

import sqlalchemy as sql
from nbgrader.utils import parse_utc
from tqdm import tqdm

from mlnotes.course.cells import nbgrader_metadata, normalized
from mlnotes.course.lessons import lesson_names
from mlnotes.course.reading import Unreadable, read_notebook
from mlnotes.course.storage import write
from mlnotes.grading.assignments import Submission, digest, grade_id
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.collect.accounts import enroll
from mlnotes.grading.collect.archive import Entry
from mlnotes.grading.collect.batch import IncomingFile, judge_together
from mlnotes.grading.collect.handouts import without_handouts
from mlnotes.grading.collect.identify import AssignmentFinder
from mlnotes.grading.collect.students import KnownNames, by_student
from mlnotes.grading.file_names import is_notebook, stem
from mlnotes.grading.names import lesson_called
from mlnotes.grading.record import ledger
from mlnotes.grading.record.attempts import CAME_BACK, attempts_that_count, lms_order, put_in_batch
from mlnotes.grading.record.ledger import FILES, SubmittedFile
from mlnotes.grading.record.status import Status
from mlnotes.grading.wording import counted, printable

TIMESTAMP = "timestamp.txt"  # nbgrader's own record of when a folder was submitted
FIXES = "fixes"


def take_in(
    classroom: Classroom,
    source: Path,
    entries: list[Entry],
    student: str | None = None,
    inside: str | None = None,
    lesson: str | None = None,
) -> set[str]:
    """Enter a batch, and return the ids of its files. The options are those of `mlnotes grade`.

    The instructor has picked what is in fixes/ or the course's submitted/, so that counts whatever
    its date. If it is unclear whose the work is, the ledger is left as it was.
    """
    db, source, earlier = classroom.db, source.resolve(), ledger.files(classroom.db)
    from_submitted = source == classroom.folder("submitted", "LESSON", "ACCOUNT").parents[1]
    picked = from_submitted or stem(source.name).lower() == FIXES
    lessons = sorted({*(a.lesson for a in classroom.assignments.values()), *lesson_names()})
    finder = AssignmentFinder(classroom, lesson and lesson_called(lesson, lessons))
    known = KnownNames(
        [*lessons, *(assignment.notebook for assignment in classroom.assignments.values())],
        ledger.students(db),
        {who: [f.name for f in files if not lms_order(f)] for who, files in earlier.items()},
    )
    found = by_student(entries, source.name, known, student, inside, by_account=picked)
    found = without_handouts(found, classroom)
    batch: dict[str, list[IncomingFile]] = defaultdict(list)
    for owner, account in tqdm(enroll(db, found).items(), "Reading", leave=False, disable=None):
        batch[account] += _read_files(finder, account, found[owner], earlier[account])
    judge_together(batch, earlier, finder, picked=picked)

    number = 1 + max((abs(file.batch) for files in earlier.values() for file in files), default=0)
    ids, entered, outdated = set[str](), dict[str, SubmittedFile](), 0
    for account, incoming in batch.items():
        before = earlier[account]
        files = [_with_id(each, before) for each in incoming]
        # A notebook in submitted/ that has been seen before is only the course's own copy of it.
        seen = {(old.key, old.digest): old for old in before if from_submitted and not old.problem}
        copies = {f.key: seen[f.key, f.digest] for f in files if (f.key, f.digest) in seen}
        files = [file for file in files if (file.key, file.digest) not in seen]
        for file in files:
            if from_submitted and not file.timestamp:
                file.modified = 0  # its time is only that of copying it there
            put_in_batch(file, number, [] if picked else before)
            if source.is_dir() and not picked and _came_back(file, before):
                file.note = CAME_BACK  # its new date may only be that of unpacking an old zip
            if not file.attempt:  # a repaired file is as late as the one that it repairs
                file.late |= any(old.late and old.key == file.key for old in before)
            if file.problem and file.key in copies:  # it lies beside that notebook, not after it
                file.batch = copies[file.key].batch
        ids |= {old.id for old in copies.values()}
        entered |= {file.id: file for file in files}
        outdated += _is_outdated(files, before)
    if entered:
        stale = [{"id": id} for id in [*entered, *_misfiled(entered, earlier)]]
        db.execute(FILES.delete().where(FILES.c.id == sql.bindparam("id")), stale)
        db.execute(FILES.insert(), [asdict(file) for file in entered.values()])
    db.commit()
    if outdated:
        print(
            f"For {counted(outdated, 'student')}, a later attempt, graded before, still counts. "
            f"To make a file count, save it in {FIXES}/STUDENT/ and run mlnotes grade {FIXES}."
        )
    return ids | entered.keys()


def _read_files(
    finder: AssignmentFinder, account: str, entries: list[Entry], before: list[SubmittedFile]
) -> list[IncomingFile]:
    """Keep one student's files in received/, and find out what each one is."""
    timestamps = {entry.parts[:-1]: entry for entry in entries if entry.parts[-1] == TIMESTAMP}
    several = sum(is_notebook(entry.parts[-1]) for entry in entries) > 1
    incoming = []
    for entry in (entry for entry in entries if entry.parts[-1] != TIMESTAMP):
        file = SubmittedFile(account, "/".join(entry.parts))
        file.modified, file.late, file.attempt = entry.modified, entry.late, entry.attempt
        incoming.append(IncomingFile(file))
        if timestamp := timestamps.get(entry.parts[:-1]):
            with contextlib.suppress(Unreadable, ValueError, OverflowError):
                time = parse_utc(timestamp.read()[:100].decode().strip())
                file.timestamp, file.modified = time, int(time.replace(tzinfo=UTC).timestamp())
        try:
            data = entry.read()
        except Unreadable as error:
            file.problem, file.note = Status.UNREADABLE, str(error)
        else:
            file.digest = digest(data)
            write(finder.classroom.root / file.kept_at, data, sync=False)
            _identify(finder, incoming[-1], data, before, one_of_several=several)
        file.note = printable(file.note)
    note = "there is no file of the student's own"
    return incoming or [IncomingFile(SubmittedFile(account, "", problem=Status.NOTHING, note=note))]


def _identify(
    finder: AssignmentFinder,
    incoming: IncomingFile,
    data: bytes,
    before: list[SubmittedFile],
    one_of_several: bool,
) -> None:
    """Fill in the file's key or its problem, and its answers if there are others to compare."""
    file = incoming.file
    same = [old for old in before if old.digest == file.digest and not old.problem]
    try:
        notebook = read_notebook(data, bare=True)
        keys = [old.key for old in same if old.path == file.path or old.key in file.path]
        found = incoming.found = finder.identify(notebook, file.path, keys)
        file.key, incoming.new = found.key, all(old.key != found.key for old in same)
        if not file.key:
            file.problem = Status.UNKNOWN_LESSON
            file.note = found.question or "it matches no assignment in this course"
        elif one_of_several:
            work = Submission(finder.classroom.assignments[file.key], notebook)
            answered = work.assignment.blanks.keys() - work.untouched
            file.blank = bool(work.untouched) and not answered
            for cell in work.notebook.cells:
                if grade_id(cell) in answered:
                    incoming.answers.add(digest(grade_id(cell), normalized(cell.source)))
                elif cell.cell_type == "code" and not nbgrader_metadata(cell):
                    incoming.added.add(digest(normalized(cell.source)))
    except Exception as error:  # one bad file never stops the batch
        file.problem = Status.UNREADABLE if is_notebook(file.name) else Status.NOT_A_NOTEBOOK
        file.note = str(error) if isinstance(error, Unreadable) else f"it is damaged ({error!r})"
        if not file.name.lower().endswith((".ipynb", ".html", ".json", ".txt")):
            file.note = "only notebooks (.ipynb) are graded"
        incoming.possible_keys = finder.keys_for_damaged(data)


def _with_id(incoming: IncomingFile, before: list[SubmittedFile]) -> SubmittedFile:
    """The same file gets the same id, unless it is handed in for a lesson and for a copy of it."""
    file = incoming.file
    file.id = digest(file.account, file.path, file.digest, "" if file.digest else file.key)
    others = {*incoming.found.alike} - {file.key}
    if any(old.id == file.id and old.key in others and not old.problem for old in before):
        file.id = digest(file.id, file.key)
    return file


def _came_back(file: SubmittedFile, before: list[SubmittedFile]) -> bool:
    """Whether a file that another notebook had replaced is about to count again."""
    same = next((old for old in before if old.id == file.id), None)
    if same is None or same.note == CAME_BACK:
        return same is not None
    now = attempts_that_count(before).get(file.key)
    if not now or now.problem or now.digest == file.digest or now.batch <= same.batch:
        return False
    return attempts_that_count([now, file])[file.key] is file


def _is_outdated(files: list[SubmittedFile], before: list[SubmittedFile]) -> bool:
    """Whether one student's new files give way to an attempt that the course has already."""
    work = {(file.key, file.digest) for file in files if not file.problem}
    ids, keys = {file.id for file in files}, {key for key, _ in work}
    older = [old for old in before if old.key in keys and old.id not in ids]
    chosen = attempts_that_count(older + files).values()
    return any(file.id not in ids and (file.key, file.digest) not in work for file in chosen)


def _misfiled(new: dict[str, SubmittedFile], earlier: dict[str, list[SubmittedFile]]) -> list[str]:
    """The ids under which these Canvas uploads were once taken to be another student's."""
    owners = {(file.path, file.digest): file.account for file in new.values() if file.attempt}
    return [
        old.id
        for account, files in earlier.items()
        for old in files
        if owners.get((old.path, old.digest), account) != account
    ]
