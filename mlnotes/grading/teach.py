"""`mlnotes teach`: open Formgrader on a course, making the course if there is none."""

import io
import logging
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.apps.api import NbGraderAPI
from nbgrader.server_extensions.formgrader import base

from mlnotes.course.launch import open_lab
from mlnotes.course.lessons import CourseError
from mlnotes.grading import gradebook, ledger
from mlnotes.grading.batch import grade
from mlnotes.grading.classroom import Classroom, open_classroom
from mlnotes.grading.publish import publish
from mlnotes.grading.standings import standings

OFFLINE = Path(__file__).parent / "templates" / "offline.html.j2"


def prepare(course: Path) -> None:
    """Make the course, and enter every assignment in its gradebook."""
    with open_classroom(course) as classroom, ledger.open_gradebook(classroom) as db:
        for assignment in classroom.assignments.values():
            gradebook.register(classroom, db, assignment)
        db.commit()


class Buttons(NbGraderAPI):
    """What Formgrader's buttons do.

    nbgrader's own would run a student's code unconfined, and put hidden tests in the feedback.
    """

    course: Path

    @cached_property
    def gradebook(self) -> Gradebook:
        """One for each request. nbgrader would open another for each of the course's lessons."""
        return super().gradebook

    def autograde(self, assignment_id: str, student_id: str) -> dict[str, Any]:
        def regrade() -> None:
            submitted = Classroom(self.course).folder("submitted", student_id, assignment_id)
            grade(submitted.parents[1], self.course, only=submitted.parts[-2:])

        return _outcome(regrade)

    def generate_feedback(self, assignment_id: str, student_id: str = "") -> dict[str, Any]:
        def refresh() -> None:
            with open_classroom(self.course) as classroom, ledger.open_gradebook(classroom) as db:
                rows = standings(classroom, db)
                publish(classroom, db, rows)
            graded = {r.file.account for r in rows if r.lesson == assignment_id and r.counts}
            if not graded or (student_id and student_id not in graded):
                raise CourseError("mlnotes has not graded this yet. Press Autograde first.")
            print(f"The pages are in {self.course / classroom.layout.feedback_directory}.")

        return _outcome(refresh)

    def generate_assignment(self, assignment_id: str) -> dict[str, Any]:
        """Once there are submissions, nbgrader refuses any cell that the gradebook lacks."""
        prepared = _outcome(lambda: prepare(self.course))
        return super().generate_assignment(assignment_id) if prepared["success"] else prepared


def _outcome(action: Callable[[], None]) -> dict[str, Any]:
    """What the action printed, and any error, as Formgrader's dialogue shows them."""
    with redirect_stdout(io.StringIO()) as log:
        try:
            action()
        except (CourseError, OSError) as error:
            return dict(success=False, log=log.getvalue(), error=str(error))
    return dict(success=True, log=log.getvalue())


def teach(course: Path, options: list[str]) -> int:
    """Serve the course until JupyterLab stops, and return its exit code."""
    prepare(course)
    Buttons.course = course.resolve()
    base.NbGraderAPI = Buttons  # Formgrader has no setting for this
    # Each request would complain of nbgrader's exchange folder, which a class on an LMS never uses.
    logging.getLogger("ServerApp").addFilter(lambda line: "Unwritable dir" not in str(line.msg))
    return open_lab(course, [f"--HTMLExporter.template_file={OFFLINE}", *options], "/formgrader")
