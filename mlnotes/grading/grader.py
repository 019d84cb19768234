"""Run the submissions that need it, and save each result as it arrives."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import sqlalchemy as sql
from nbformat import NotebookNode

from mlnotes.course.cells import saved_checks
from mlnotes.course.reading import read_file
from mlnotes.course.rebuild import Rebuilt, rebuild
from mlnotes.course.storage import write
from mlnotes.grading.assignments import Assignment, digest, grade_id, is_test, marked_cells
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.publish.autograded import autograded
from mlnotes.grading.record import gradebook, ledger, review
from mlnotes.grading.record.attempts import (
    NOT_STARTED,
    NOTHING,
    UNANSWERED,
    UNREADABLE,
    attempts_that_count,
)
from mlnotes.grading.record.ledger import FILES, RUNS, SubmittedFile
from mlnotes.grading.running.jobs import Job, Result
from mlnotes.grading.wording import printable

SHOWN = 10_000  # characters of an answer that its feedback page repeats
SAVE_EVERY = 0.5  # seconds; a commit waits for the disk, so results go in groups
SUSPECT = {  # mistakes that an instructor will want to see for themselves
    "calls_reference": "an answer calls the course's own solution",
    "replaced_test": "the notebook replaces something that the tests rely on",
    "memorised": "an answer is right only on the cases that its check shows",
}

THE_RUN = (RUNS.c.account == sql.bindparam("who")) & (RUNS.c.key == sql.bindparam("what"))
FIND_RUN = sql.select(*RUNS.c["file", "stamp", "cells", "review"]).where(THE_RUN)
DELETE_RUN = RUNS.delete().where(THE_RUN)
WITHDRAW_RUN = RUNS.update().where(THE_RUN).values(stamp="", file="")


@dataclass(frozen=True)
class Marked:
    """What is to be saved for one submission."""

    file: SubmittedFile
    scores: dict[str, float | None]
    blank: set[str]
    run: dict


class Grader:
    """Hands out the jobs of one run of the grader, and is the only writer of their results."""

    def __init__(self, classroom: Classroom, db: sql.Connection, batch: set[str]) -> None:
        """Plan to grade the `batch`, and whatever else was left unfinished or has gone stale."""
        self.classroom, self.db = classroom, db
        self.registered: dict[str, gradebook.Registered] = {}
        self.running: dict[str, tuple[SubmittedFile, NotebookNode, Rebuilt]] = {}
        self.unsaved: list[Marked] = []
        self.saved_at = time.monotonic()
        self.files, self.overrides = ledger.files(db), review.overrides(db)
        self.todo = sorted(self._plan(batch), key=lambda file: file.key)
        for file in self.todo:
            self._registered(file.key)
        db.commit()

    def _plan(self, batch: set[str]) -> list[SubmittedFile]:
        """If any of a notebook's class is to be run, so is all that another mlnotes has graded."""
        query = sql.select(*RUNS.c["account", "key", "file", "stamp", "checks"])
        runs = {(run.account, run.key): run for run in self.db.execute(query)}
        self.regraded = {run.file for run in runs.values()}
        due, older, current = [], [], set()
        for account, files in self.files.items():
            for key, file in attempts_that_count(files).items():
                assignment, run = self.classroom.assignments.get(key), runs.get((account, key))
                if not assignment or assignment.refusal or file.problem in (NOT_STARTED, NOTHING):
                    continue
                if file.problem:
                    if run and run.file:
                        self._withdraw(file)
                elif (
                    file.id in batch
                    or not run
                    or (run.file, run.stamp) != (file.id, assignment.stamp)
                ):
                    due.append(file)
                elif run.checks != review.checks_version():
                    older.append(file)
                else:
                    current.add(key)
        keys = current | {file.key for file in due}
        return due + [file for file in older if file.key in keys]

    def jobs(self) -> Iterator[Job]:
        for file in self.todo:
            assignment = self.classroom.assignments[file.key]
            try:
                notebook = read_file(self.classroom.root / file.kept_at)
                rebuilt = rebuild(notebook, assignment.edition)
            except Exception as error:  # one bad file never stops the batch
                problem = dict(problem=UNREADABLE, note=f"it could not be rebuilt: {error!r}")
                self.db.execute(FILES.update().where(FILES.c.id == file.id).values(problem))
                self._withdraw(file)
                self.db.commit()
                continue
            self.running[file.id] = file, notebook, rebuilt
            saved = (mark for cell in notebook.cells for mark in saved_checks(cell).items())
            ticks = frozenset(exercise for exercise, state in saved if state == "passed")
            marked = marked_cells(
                rebuilt.notebook, rebuilt.added, assignment.unanswered(rebuilt.notebook)
            )
            shown = frozenset(at for cell, answers in marked if not is_test(cell) for at in answers)
            yield Job(
                file.id,
                rebuilt.notebook,
                assignment.files,
                added=rebuilt.added,
                shown=shown,
                ticks=ticks,
                model_answers=assignment.model,
            )

    def accept(self, result: Result) -> None:
        file, saved, rebuilt = self.running.pop(result.key)
        classroom, assignment = self.classroom, self.classroom.assignments[file.key]
        lost = any(cell.points < cell.max_points for cell in result.cells.values())
        modules = review.own_modules(
            assignment, rebuilt.notebook, self._beside(file), lost_points=lost
        )
        doubts = [*result.doubts, *modules, *review.newer_python(saved, result)]
        doubts += review.empty_tests(assignment)
        result = replace(result, doubts=tuple(map(printable, doubts)))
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
            self._record(marked)
        self.db.commit()
        self.saved_at = time.monotonic()

    def _record(self, marked: Marked) -> None:
        file, cells = marked.file, marked.run["cells"]
        run = dict(who=file.account, what=file.key)
        old = self.db.execute(FIND_RUN, run).first()
        same = old and (old.file, old.stamp) == (file.id, marked.run["stamp"])
        before = old.cells if old and not same else {}
        changed = {n for n in before.keys() & cells if before[n]["marked"] != cells[n]["marked"]}
        handed_in = sorted({other.digest for other in self._beside(file) if other.key == file.key})
        of = digest(handed_in, sorted((name, s) for name, s in marked.scores.items() if s))
        state = old and old.review
        if not state or state.get("of", of if same else "") != of:
            marks = self.overrides[file.account, file.key]
            if marked.run["doubts"]:  # so that to confirm such a mark is to settle the row anew
                changed, marks = changed | {name for name, *_ in marks}, []
            state = {"marks": marks}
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
        self.db.execute(RUNS.insert(), marked.run | {"review": state | {"of": of}})

    def _beside(self, file: SubmittedFile) -> list[SubmittedFile]:
        """All that the student delivered with the file, itself included."""
        return [other for other in self.files[file.account] if other.batch == file.batch]

    def _submit(self, file: SubmittedFile) -> None:
        """Put the attempt in submitted/, where nbgrader or a person may have put another."""
        root, path = self.classroom.root, self.classroom.file("submitted", file.account, file.key)
        if path.exists():
            if file.id in self.regraded:
                return
            there = path.read_bytes()
            if not any((root / file.kept_at).parent.glob(f"{digest(there)[:10]}-*")):
                write(root / SubmittedFile(file.account, path.name, digest(there)).kept_at, there)
        write(path, (root / file.kept_at).read_bytes(), sync=False)
        if file.timestamp:
            write(path.with_name("timestamp.txt"), f"{file.timestamp} UTC".encode(), sync=False)

    def _withdraw(self, file: SubmittedFile) -> None:
        """Take back the automatic scores of an attempt that an unusable one has replaced."""
        run = dict(who=file.account, what=file.key)
        if self.db.execute(WITHDRAW_RUN, run).rowcount:
            registered = self._registered(file.key)
            gradebook.record(self.db, registered, file.account, {}, blank=set(), changed=set())

    def _registered(self, key: str) -> gradebook.Registered:
        if key not in self.registered:
            assignment = self.classroom.assignments[key]
            self.registered[key] = gradebook.register(self.classroom, self.db, assignment)
        return self.registered[key]


def _marked(
    file: SubmittedFile, rebuilt: Rebuilt, assignment: Assignment, result: Result
) -> Marked:
    blank, points = assignment.unanswered(rebuilt.notebook), assignment.points
    scores: dict[str, float | None] = {}
    cells = {}
    for cell, leading in marked_cells(rebuilt.notebook, rebuilt.added, blank):
        name, test = grade_id(cell), result.cells.get(grade_id(cell))
        if rebuilt.added & leading.keys():  # the answer is not in its place, but is there
            blank.discard(name)
        scores[name] = test.points if test else 0.0 if name in blank or not points[name] else None
        pictures = [answer.attachments for answer in leading.values() if "attachments" in answer]
        cells[name] = dict(
            passed=test.passed if test else None,
            mistake=test.mistake if test else None,
            text=test.text if test else "",
            answers={grade_id(c) or f"added-{at}": c.source[:SHOWN] for at, c in leading.items()},
            marked=digest([answer.source for answer in leading.values()], points[name], *pictures),
        )
    notes = [UNANSWERED] if blank and blank == assignment.blanks.keys() else []
    notes += [printable(note[:300]) for note in rebuilt.notes[:20]]
    run = dict(account=file.account, key=file.key, file=file.id, stamp=assignment.stamp)
    suspect = [SUSPECT.get(test.mistake or "") for test in result.cells.values()]
    trouble = "; ".join(filter(None, dict.fromkeys([result.trouble, *suspect])))
    details = dict(trouble=printable(trouble), notes=notes, cells=cells, doubts=result.doubts)
    return Marked(file, scores, blank, run | details | {"checks": review.checks_version()})
