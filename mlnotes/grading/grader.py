"""Run the submissions that are due, and save their results as they arrive."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nbformat import NotebookNode
from tqdm import tqdm

from mlnotes.course.cells import saved_checks
from mlnotes.course.reading import read_file
from mlnotes.course.storage import write
from mlnotes.grading import holds
from mlnotes.grading.assignments import Submission, digest, grade_id
from mlnotes.grading.classroom import Classroom
from mlnotes.grading.publish.autograded import autograded
from mlnotes.grading.record import gradebook, ledger, review
from mlnotes.grading.record.attempts import attempts_that_count
from mlnotes.grading.record.ledger import FILES, RUNS, SubmittedFile
from mlnotes.grading.record.status import NO_ATTEMPT, Status
from mlnotes.grading.running.jobs import Job, Limits, Result
from mlnotes.grading.running.pool import Pool
from mlnotes.grading.wording import printable

LONGEST_ANSWER = 10_000  # characters of an answer that its feedback page repeats
SAVE_EVERY = 0.5  # seconds; a commit waits for the disk, so results are saved in groups
UNANSWERED = "Nothing is answered: this may be the wrong copy."
SUSPECT = {  # mistakes that an instructor will want to see for themselves
    "calls_reference": "an answer calls the course's own solution",
    "replaced_test": "the notebook replaces something that the tests rely on",
    "memorised": "an answer is right only on the cases that its check shows",
}


class Grader:
    """Hands out the jobs of one `mlnotes grade`, and is the only writer of their results."""

    def __init__(self, classroom: Classroom, batch: set[str], timeout: float | None) -> None:
        """Plan to grade the files whose ids are in `batch`, and any others that are due."""
        self.classroom, self.db = classroom, classroom.db
        self.seconds = ledger.setting(self.db, "timeout", timeout) or _default_seconds(classroom)
        self.files, self.marks = ledger.files(self.db), review.marks_on_tests(self.db)
        query = RUNS.select().with_only_columns(
            *RUNS.c["account", "key", "file", "stamp", "checks"]
        )
        self.earlier_runs = {(run.account, run.key): run for run in self.db.execute(query)}
        self.ids: dict[str, gradebook.Ids] = {}
        self.running: dict[str, tuple[SubmittedFile, NotebookNode, Submission]] = {}
        self.due = sorted(self._plan(batch), key=lambda file: file.key)
        for file in self.due:
            self._ids(file.key)
        self.db.commit()

    def run(self, pool: Pool) -> None:
        """Grade all that is due. The gradebook is written in bursts, so Formgrader can use it."""
        results = pool.run(self._jobs(), ledger.setting(self.db, "seed"), self.seconds)
        unsaved, saved_at = [], time.monotonic()
        for result in tqdm(results, "Grading", len(self.due), unit=" notebooks", disable=None):
            unsaved.append(self._finish(result))
            if time.monotonic() - saved_at > SAVE_EVERY:
                self._save(unsaved)
                unsaved, saved_at = [], time.monotonic()
        self._save(unsaved)

    def _plan(self, batch: set[str]) -> list[SubmittedFile]:
        """The attempts that are in the batch, or have no score for today's assignment.

        A class is marked alike. So if any of it meets the checks of this mlnotes, the files that
        another version graded are due as well.
        """
        due, older, with_these_checks = [], [], set()
        for account, files in self.files.items():
            for key, file in attempts_that_count(files).items():
                assignment = self.classroom.assignments.get(key)
                if not assignment or assignment.refusal or file.problem in NO_ATTEMPT:
                    continue
                run = self.earlier_runs.get((account, key))
                scored = run and (run.file, run.stamp) == (file.id, assignment.stamp)
                if file.problem:
                    self._withdraw(file)
                elif file.id in batch or not run or not scored:
                    due.append(file)
                    with_these_checks.add(key)
                elif run.checks == ledger.checks_version():
                    with_these_checks.add(key)
                else:
                    older.append(file)
        return due + [file for file in older if file.key in with_these_checks]

    def _jobs(self) -> Iterator[Job]:
        for file in self.due:
            assignment = self.classroom.assignments[file.key]
            try:
                saved = read_file(self.classroom.root / file.kept_at)
                work = Submission(assignment, saved)
            except Exception as error:  # one bad file never stops the batch
                problem = dict(
                    problem=Status.UNREADABLE, note=f"it could not be rebuilt: {error!r}"
                )
                self.db.execute(FILES.update().filter_by(id=file.id).values(problem))
                self._withdraw(file)
                self.db.commit()
                continue
            self.running[file.id] = file, saved, work
            states = (mark for cell in saved.cells for mark in saved_checks(cell).items())
            yield Job(
                file.id,
                work.notebook,
                assignment.files,
                added=work.added,
                shown=work.marked_by_hand,
                ticks=frozenset(exercise for exercise, state in states if state == "passed"),
                model_answers=assignment.model_answers,
            )

    def _finish(self, result: Result) -> tuple[SubmittedFile, Submission, Result]:
        """Add the last doubts to a result, and write the student's files in the course."""
        file, saved, work = self.running.pop(result.key)
        paths = [other.path for other in self._same_batch(file)]
        reasons = [
            *result.doubts,
            *holds.own_modules(work.assignment, work.notebook, result, paths),
            *holds.newer_python(saved, result),
            *holds.empty_tests(work.assignment),
        ]
        result = replace(result, doubts=tuple(map(printable, reasons)))
        self._copy_to_submitted(file)
        path = self.classroom.file("autograded", file.key, file.account)
        write(path, autograded(work, result), sync=False)
        return file, work, result

    def _save(self, finished: list[tuple[SubmittedFile, Submission, Result]]) -> None:
        for file, work, result in finished:
            self._record(file, work, result)
        self.db.commit()

    def _record(self, file: SubmittedFile, work: Submission, result: Result) -> None:
        """Write one result into nbgrader's tables and the ledger."""
        scores: dict[str, float | None] = {name: c.points for name, c in result.cells.items()}
        for name, points in work.assignment.points.items():
            scores.setdefault(name, None if points and name not in work.blank else 0.0)
        run, old = _run_columns(file, work, result), ledger.last_run(self.db, file)
        repeat = old and (old.file, old.stamp) == (file.id, work.assignment.stamp)
        before, now = old.cells if old and not repeat else {}, run["cells"]
        changed = {
            name for name in before.keys() & now if before[name]["marked"] != now[name]["marked"]
        }

        handed_in = sorted({f.digest for f in self._same_batch(file) if f.key == file.key})
        of = digest(handed_in, sorted((name, score) for name, score in scores.items() if score))
        state = old and old.review  # review.py describes it
        if not state or state.get("of", of if repeat else "") != of:
            marks = self.marks[file.account, file.key]
            if result.doubts:  # flag the old marks, so that confirming one settles the new doubts
                changed, marks = changed | {name for name, *_ in marks}, []
            state = {"marks": marks}
        run["review"] = state | {"of": of}

        ids = self._ids(file.key)
        gradebook.record(self.db, ids, file.account, scores, work.blank, changed, file.timestamp)
        if old:
            ledger.update_run(self.db, file, **run)
        else:
            self.db.execute(RUNS.insert(), dict(run, account=file.account, key=file.key))

    def _same_batch(self, file: SubmittedFile) -> list[SubmittedFile]:
        """All that the student handed in with the file, itself included."""
        return [other for other in self.files[file.account] if other.batch == file.batch]

    def _copy_to_submitted(self, file: SubmittedFile) -> None:
        """Put a new attempt in submitted/. One that somebody else put there goes to received/."""
        root, path = self.classroom.root, self.classroom.file("submitted", file.key, file.account)
        if path.exists():
            if (run := self.earlier_runs.get((file.account, file.key))) and run.file == file.id:
                return
            there = path.read_bytes()
            if not any((root / file.kept_at).parent.glob(f"{digest(there)[:10]}-*")):
                write(root / SubmittedFile(file.account, path.name, digest(there)).kept_at, there)
        write(path, (root / file.kept_at).read_bytes(), sync=False)
        if file.timestamp:
            write(path.with_name("timestamp.txt"), f"{file.timestamp} UTC".encode(), sync=False)

    def _withdraw(self, file: SubmittedFile) -> None:
        """Take back the automatic scores of the attempt that this unusable file replaces."""
        if (run := self.earlier_runs.get((file.account, file.key))) and run.file:
            gradebook.record(self.db, self._ids(file.key), file.account, {})
            ledger.update_run(self.db, file, stamp="", file="")

    def _ids(self, key: str) -> gradebook.Ids:
        if key not in self.ids:
            self.ids[key] = gradebook.register(self.classroom, self.classroom.assignments[key])
        return self.ids[key]


def _default_seconds(classroom: Classroom) -> float:
    """The usual limit, or enough for one cell to take as long as nbgrader's settings allow it."""
    settings = (classroom.config[name] for name in ("Execute", "ExecutePreprocessor"))
    return max(Limits().seconds, *(2 * (setting.get("timeout") or 0) for setting in settings))


def _run_columns(file: SubmittedFile, work: Submission, result: Result) -> dict[str, Any]:
    """What the ledger keeps of a run, for the notes in grades.csv and the feedback page."""
    cells = {}
    for name, answers in work.answers.items():
        test, points = result.cells.get(name), work.assignment.points[name]
        pictures = [cell.attachments for cell in answers.values() if "attachments" in cell]
        cells[name] = dict(
            passed=test.passed if test else None,
            mistake=test.mistake if test else None,
            text=test.text if test else "",
            answers={
                grade_id(cell) or f"added-{index}": cell.source[:LONGEST_ANSWER]
                for index, cell in answers.items()
            },
            # If this differs in a later run, a manual mark was given to something else.
            marked=digest([cell.source for cell in answers.values()], points, *pictures),
        )
    notes = [UNANSWERED] if work.blank and work.blank == work.assignment.blanks.keys() else []
    suspect = [SUSPECT.get(test.mistake or "") for test in result.cells.values()]
    return dict(
        file=file.id,
        stamp=work.assignment.stamp,
        trouble=printable("; ".join(filter(None, dict.fromkeys([result.trouble, *suspect])))),
        notes=notes + [printable(note[:300]) for note in work.repairs[:20]],
        cells=cells,
        checks=ledger.checks_version(),
        doubts=result.doubts,
    )
