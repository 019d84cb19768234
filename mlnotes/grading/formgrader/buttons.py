"""What Formgrader's buttons do under `mlnotes teach`.

nbgrader's own would run a student's code unconfined, and put hidden tests in the feedback.
"""

import io
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from nbgrader.apps.baseapp import NbGrader
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions
from nbgrader.utils import capture_log
from traitlets import import_item

from mlnotes.course.edition import ClearAnswers
from mlnotes.course.lessons import CourseError
from mlnotes.grading.classroom import Classroom, open_classroom
from mlnotes.grading.collect.accounts import fill_in_names
from mlnotes.grading.commands.grade import grade
from mlnotes.grading.publish.pages import publish
from mlnotes.grading.record import gradebook
from mlnotes.grading.record.status import Status


def press(button: Callable[..., object], course: Path, *arguments: str) -> dict[str, Any]:
    """What the button printed, and any error, as Formgrader's dialogue shows them."""
    with redirect_stdout(io.StringIO()) as log, redirect_stderr(log):
        try:
            button(course, *arguments)
        except (CourseError, OSError) as error:
            return dict(success=False, log=log.getvalue(), error=str(error))
    return dict(success=True, log=log.getvalue())


def prepare(course: Path) -> Classroom:
    """Make the course, and give its gradebook the assignments that are in its source."""
    with open_classroom(course) as classroom:
        for assignment in classroom.assignments.values():
            gradebook.register(classroom, assignment)
        gradebook.forget_removed_notebooks(classroom)
        fill_in_names(classroom.db)
        classroom.db.commit()
    return classroom


def autograde(course: Path, lesson: str, account: str) -> None:
    submitted = Classroom(course).folder("submitted", lesson, account)
    grade(submitted.parents[1], course, only=submitted.parts[-2:])


def generate_feedback(course: Path, lesson: str, account: str = "") -> None:
    with open_classroom(course) as classroom:
        rows = publish(classroom)
    asked = [r for r in rows if r.lesson == lesson and r.counts and account in ("", r.file.account)]
    if all(row.status == Status.NOT_GRADED for row in asked):
        raise CourseError("mlnotes has not graded this as it is now. Press Autograde first.")
    print(f"The pages are in {course / classroom.layout.feedback_directory}.")


def generate(course: Path, lesson: str) -> None:
    """Write the students' copy of each notebook that can be used as an assignment."""
    classroom = prepare(course)  # nbgrader refuses a cell that the gradebook does not have
    usable = {a.notebook for a in classroom.notebooks_of(lesson).values()}
    if not usable:
        source = classroom.folder("source", lesson)
        raise CourseError(f"{source} has no notebook that can be handed out.")

    class Generate(GenerateAssignment):
        def init_notebooks(self) -> None:
            super().init_notebooks()
            for paths in self.assignments.values():
                paths[:] = [path for path in paths if Path(path).stem in usable]

        def _clean_old_notebooks(self, *_: str) -> None:
            """Do nothing: `prepare` has dropped the old notebooks that nobody handed in."""

    with chdir(course):  # nbgrader reads the course's settings there, and then the user's
        (settings := NbGrader()).load_config_file()
    classroom.layout.assignment_id = lesson
    converter = Generate(coursedir=classroom.layout, config=settings.config, force=True)
    steps = [import_item(s) if isinstance(s, str) else s for s in converter.preprocessors]
    converter.preprocessors = [ClearAnswers if s is ClearSolutions else s for s in steps]
    outcome = capture_log(converter)
    print(outcome.get("log", ""), end="")
    if not outcome["success"]:
        raise CourseError(outcome["error"].strip().splitlines()[-1])
    print(f"The students' copy is in {classroom.folder('release', lesson)}.")
