"""`mlnotes grade`: from a zip or a folder to grades, feedback and a report."""

import shlex
from collections import Counter
from pathlib import Path
from statistics import median

from tqdm import tqdm

from mlnotes.course.lessons import CourseError
from mlnotes.grading.classroom import CONFIG, Classroom, open_classroom
from mlnotes.grading.collect.archive import list_entries
from mlnotes.grading.collect.intake import take_in
from mlnotes.grading.collect.students import BatchOptions
from mlnotes.grading.grader import Grader
from mlnotes.grading.publish.pages import GRADES, REPORT, publish, write_grades
from mlnotes.grading.record import ledger
from mlnotes.grading.record.rows import REVIEW, WAITING, GradeRow, grade_rows, scores
from mlnotes.grading.running.jobs import Limits
from mlnotes.grading.running.pool import Pool
from mlnotes.grading.wording import counted, format_score

LISTED = 10


def grade(
    submissions: Path,
    course: Path,
    timeout: float | None = None,
    confined: bool = True,
    only: tuple[str, ...] = (),
    told: BatchOptions | None = None,
) -> None:
    """Grade a batch into the course, along with any earlier work whose lesson has changed.

    A `timeout` is kept as the course's. `only` is a path in the batch; the rest is left out.
    """
    if (submissions / CONFIG).is_file() or submissions.resolve() == course.resolve():
        raise CourseError(f"{submissions} is a course. Its work is in {submissions / 'submitted'}.")
    entries = list_entries(submissions, skip=course)
    entries = [entry for entry in entries if entry.parts[: len(only)] == only]
    if not entries:
        raise CourseError(f"There is nothing to grade in {submissions.joinpath(*only)}.")
    pool = Pool(Limits(), confined=confined, private=[course, submissions], expected=len(entries))
    with pool, open_classroom(course) as classroom, ledger.open_gradebook(classroom) as db:
        batch = take_in(classroom, db, submissions, entries, told or BatchOptions())
        del entries
        seconds = ledger.setting(db, "timeout", timeout) or _usual_seconds(classroom)
        before = scores(db)
        grader = Grader(classroom, db, batch)
        write_grades(classroom, grade_rows(classroom, db))  # true even if this run is killed
        results = pool.run(grader.jobs(), ledger.setting(db, "seed"), seconds)
        try:
            for result in tqdm(
                results, "Grading", len(grader.todo), unit=" notebooks", disable=None
            ):
                grader.accept(result)
            grader.save()
        finally:
            db.rollback()
            rows = grade_rows(classroom, db)
            publish(classroom, db, rows)
    touched = batch | {file.id for file in grader.todo}
    rows = [row for row in rows if row.file.id in touched]
    _summarize(classroom, rows, before)
    for assignment in map(classroom.assignments.get, {row.file.key for row in rows}):
        if assignment and assignment.refusal:
            raise CourseError(f"{assignment.key} was not graded: {assignment.refusal}.")


def _usual_seconds(classroom: Classroom) -> float:
    """The default, or enough for one cell to take as long as nbgrader's settings allow it."""
    cell = (
        classroom.config[name].get("timeout") or 0 for name in ("Execute", "ExecutePreprocessor")
    )
    return max(Limits().seconds, 2 * max(cell))


def _summarize(classroom: Classroom, rows: list[GradeRow], before: dict[str, float]) -> None:
    for lesson in dict.fromkeys(row.lesson for row in rows if row.score is not None):
        mine = [row for row in rows if row.lesson == lesson]
        totals = [row.score for row in mine if row.score is not None]
        print(
            f"{lesson}: {counted(len(totals), 'notebook')} graded, "
            f"median {format_score(median(totals))} of {format_score(mine[0].max_score)}."
        )
    scored = [row for row in rows if row.score is not None and row.file.id in before]
    if moved := [
        row for row in scored if format_score(row.score) != format_score(before[row.file.id])
    ]:
        print(f"Regrading moved {counted(len(moved), 'score')}:")
        for row in moved:
            change = f"{format_score(before[row.file.id])} to {format_score(row.score)}"
            print(f"  {row.student}, {row.lesson}: {change}")
    statuses = Counter(row.status for row in rows if row.score is None)
    if statuses:
        print("With no score:", ", ".join(f"{n} {status}" for status, n in statuses.items()) + ".")
    if waiting := sum(row.status == WAITING for row in rows):
        print(f"{counted(waiting, 'notebook')} to mark by hand: mlnotes teach {classroom.root}")
    if held := sum(row.status == REVIEW for row in rows):
        accept = f"mlnotes accept STUDENT --course {shlex.quote(str(classroom.root))}"
        print(f"{counted(held, 'score')} held for review. Settle each in Formgrader, or: {accept}")
    attention = [row for row in rows if row.attention and row.status != WAITING]
    if attention:
        print("\nFor you to look at:")
        for row in attention[:LISTED]:
            print(f"  {row.student}, {row.file.name or 'no file'}: {row.status}. {row.note[:200]}")
        if len(attention) > LISTED:
            print(f"  ... and {len(attention) - LISTED} more, in the report.")
    print(f"\nGrades    {classroom.root / GRADES}")
    print(f"Report    {classroom.root / REPORT}")
    print(f"Feedback  {classroom.root / classroom.layout.feedback_directory}")
