"""`mlnotes grade`: from a zip or a folder to grades, feedback and a report."""

import gc
from pathlib import Path

from mlnotes.course.lessons import CourseError
from mlnotes.grading import CONFIG
from mlnotes.grading.collect.archive import Parts, list_entries
from mlnotes.grading.running.jobs import Limits
from mlnotes.grading.running.pool import Pool


def grade(
    submissions: Path,
    course: Path,
    *,
    timeout: float | None = None,
    confined: bool = True,
    student: str | None = None,
    inside: str | None = None,
    lesson: str | None = None,
    only: Parts = (),
) -> None:
    """Grade a batch into the course, along with any earlier work whose lesson has changed.

    `only` is a folder in the batch; the rest is left out. The other options are the command's.
    """
    if (submissions / CONFIG).is_file() or submissions.resolve() == course.resolve():
        raise CourseError(f"{submissions} is a course. Its work is in {submissions / 'submitted'}.")
    entries = [entry for entry in list_entries(submissions, skip=course) if entry.is_in(only)]
    if not entries:
        raise CourseError(f"There is nothing to grade in {submissions.joinpath(*only)}.")
    private = [course, submissions]
    with Pool(Limits(), confined=confined, private=private, expected=len(entries)) as pool:
        # These load nbgrader, which takes a second. The pool's workers warm up meanwhile.
        from mlnotes.grading.classroom import open_classroom
        from mlnotes.grading.collect.intake import take_in
        from mlnotes.grading.grader import Grader
        from mlnotes.grading.publish.pages import publish, write_grades
        from mlnotes.grading.publish.summary import print_summary
        from mlnotes.grading.record.rows import scored_runs

        gc.freeze()  # or every collection would search the libraries that were just loaded
        with open_classroom(course) as classroom:
            batch = take_in(classroom, submissions, entries, student, inside, lesson)
            del entries
            before = {run.file: run.score or 0 for run in scored_runs(classroom.db).values()}
            grader = Grader(classroom, batch, timeout)
            write_grades(classroom)  # so that the file is true even if this run is killed
            try:
                grader.run(pool)
            finally:
                classroom.db.rollback()
                rows = publish(classroom)
    touched = batch | {file.id for file in grader.due}
    rows = [row for row in rows if row.file.id in touched]
    print_summary(classroom, rows, before)
    for assignment in map(classroom.assignments.get, {row.file.key for row in rows}):
        if assignment and assignment.refusal:
            raise CourseError(f"{assignment.key} was not graded: {assignment.refusal}.")
