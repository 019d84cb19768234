"""Run the submissions that need it, and save each result as it arrives."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sql

from mlnotes.course.reading import read_file
from mlnotes.course.rebuild import Rebuilt, rebuild
from mlnotes.course.storage import write
from mlnotes.grading import gradebook, ledger
from mlnotes.grading.archive import printable
from mlnotes.grading.assignments import Assignment, digest, grade_id, marked_cells
from mlnotes.grading.attempts import NOT_STARTED, NOTHING, UNANSWERED, UNREADABLE, counting
from mlnotes.grading.autograded import autograded
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.ledger import FILES, RUNS, File
from mlnotes.grading.running import Job, Result

SHOWN = 10_000  # characters of an answer that its feedback page repeats
SAVE_EVERY = 0.5  # seconds; a commit waits for the disk, so results go in groups
SUSPECT = {  # mistakes that an instructor will want to see for themselves
    "calls_reference": "an answer calls the course's own solution",
    "replaced_test": "the notebook replaces something that the tests rely on",
    "unconfirmed": "the notebook reported a pass that its results do not bear out",
}

THE_RUN = (RUNS.c.account == sql.bindparam("who")) & (RUNS.c.key == sql.bindparam("what"))
FIND_CELLS = sql.select(RUNS.c.cells).where(THE_RUN)
DELETE_RUN = RUNS.delete().where(THE_RUN)
EXPIRE_RUN = RUNS.update().where(THE_RUN).values(stamp="")


@dataclass(frozen=True)
class Marked:
    """What is to be saved for one submission."""

    file: File
    scores: dict[str, float | None]
    blank: set[str]
    run: dict


class Marker:
    """Hands out the jobs of one run of the grader, and is the only writer of their results."""

    def __init__(self, classroom: Classroom, db: sql.Connection, batch: set[str]) -> None:
        """Plan to grade the `batch`, and whatever else was left unfinished or has gone stale."""
        self.classroom, self.db = classroom, db
        self.registered: dict[str, gradebook.Registered] = {}
        self.running: dict[str, tuple[File, Rebuilt]] = {}
        self.unsaved: list[Marked] = []
        self.saved_at = time.monotonic()
        self.todo: list[File] = []
        columns = RUNS.c.account, RUNS.c.key, RUNS.c.file, RUNS.c.stamp
        runs = {(who, key): (id, stamp) for who, key, id, stamp in db.execute(sql.select(*columns))}
        self.regraded = {id for id, _ in runs.values()}
        for account, files in ledger.files(db).items():
            for key, file in counting(files).items():
                if key not in classroom.assignments or file.problem in (NOT_STARTED, NOTHING):
                    continue
                run = runs.get((account, key))
                if file.problem:
                    if run and run[0]:
                        self._withdraw(file)
                elif file.id in batch or run != (file.id, classroom.assignments[key].stamp):
                    self.todo.append(file)
        self.todo.sort(key=lambda file: file.key)
        for file in self.todo:
            self._registered(file.key)
        if self.todo:
            db.execute(EXPIRE_RUN, [dict(who=file.account, what=file.key) for file in self.todo])
        db.commit()

    def jobs(self) -> Iterator[Job]:
        for file in self.todo:
            assignment = self.classroom.assignments[file.key]
            try:
                notebook = read_file(self.classroom.root / file.kept_at, bare=True)
                rebuilt = rebuild(notebook, assignment.edition)
            except Exception as error:  # one bad file never stops the batch
                problem = dict(problem=UNREADABLE, note=f"it could not be rebuilt: {error!r}")
                self.db.execute(FILES.update().where(FILES.c.id == file.id).values(problem))
                self._withdraw(file)
                self.db.commit()
                continue
            self.running[file.id] = file, rebuilt
            yield Job(file.id, rebuilt.notebook, assignment.files)

    def accept(self, result: Result) -> None:
        file, rebuilt = self.running.pop(result.key)
        classroom, assignment = self.classroom, self.classroom.assignments[file.key]
        self._submit(file)
        notebook = autograded(rebuilt.notebook, assignment, result)
        write(classroom.file("autograded", file.account, file.key), notebook, sync=False)
        self.unsaved.append(_marked(file, rebuilt, assignment, result))
        if time.monotonic() - self.saved_at > SAVE_EVERY:
            self.save()

    def save(self) -> None:
        """Commit the results so far, all or none."""
        unsaved, self.unsaved = self.unsaved, []
        for marked in unsaved:
            file, cells = marked.file, marked.run["cells"]
            run = dict(who=file.account, what=file.key)
            old = self.db.scalar(FIND_CELLS, run) or {}
            changed = {n for n in old.keys() & cells if old[n]["marked"] != cells[n]["marked"]}
            gradebook.record(
                self.db,
                self._registered(file.key),
                file.account,
                marked.scores,
                blank=marked.blank,
                changed=changed,
                timestamp=file.timestamp,
            )
            self.db.execute(DELETE_RUN, run)
            self.db.execute(RUNS.insert(), marked.run)
        self.db.commit()
        self.saved_at = time.monotonic()

    def _submit(self, file: File) -> None:
        """Put the attempt in submitted/, where nbgrader or a person may have put another."""
        root, path = self.classroom.root, self.classroom.file("submitted", file.account, file.key)
        if path.exists():
            if file.id in self.regraded:
                return
            there = path.read_bytes()
            if not any((root / file.kept_at).parent.glob(f"{digest(there)[:10]}-*")):
                write(root / File(file.account, path.name, digest(there)).kept_at, there)
        write(path, (root / file.kept_at).read_bytes(), sync=False)
        if file.timestamp:
            write(path.with_name("timestamp.txt"), f"{file.timestamp} UTC".encode(), sync=False)

    def _withdraw(self, file: File) -> None:
        """Take back the automatic scores of an attempt that an unusable one has replaced."""
        run = dict(who=file.account, what=file.key)
        if self.db.execute(EXPIRE_RUN.values(file=""), run).rowcount:
            registered = self._registered(file.key)
            gradebook.record(self.db, registered, file.account, {}, blank=set(), changed=set())

    def _registered(self, key: str) -> gradebook.Registered:
        if key not in self.registered:
            assignment = self.classroom.assignments[key]
            self.registered[key] = gradebook.register(self.classroom, self.db, assignment)
        return self.registered[key]


def _marked(file: File, rebuilt: Rebuilt, assignment: Assignment, result: Result) -> Marked:
    blank, points = assignment.unanswered(rebuilt.notebook), assignment.points
    scores: dict[str, float | None] = {}
    cells = {}
    for cell, leading in marked_cells(rebuilt.notebook):
        name = grade_id(cell)
        test = result.cells.get(name)
        scores[name] = test.points if test else 0.0 if name in blank else None
        cells[name] = dict(
            passed=test.passed if test else None,
            mistake=test.mistake if test else None,
            text=test.text if test else "",
            answers={grade_id(answer): answer.source[:SHOWN] for answer in leading},
            marked=digest([answer.source for answer in leading], points[name]),
        )
    notes = [UNANSWERED] if blank and blank == assignment.blanks.keys() else []
    notes += [printable(note[:300]) for note in rebuilt.notes[:20]]
    run = dict(account=file.account, key=file.key, file=file.id, stamp=assignment.stamp)
    suspect = [SUSPECT.get(test.mistake or "") for test in result.cells.values()]
    trouble = "; ".join(filter(None, dict.fromkeys([result.trouble, *suspect])))
    details = dict(trouble=printable(trouble), notes=notes, cells=cells)
    return Marked(file, scores, blank, run | details)
