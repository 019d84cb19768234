"""`mlnotes teach`: open Formgrader on a course, making the course if there is none."""

from pathlib import Path

from mlnotes.course.launch import open_lab
from mlnotes.grading import gradebook, ledger
from mlnotes.grading.classroom import open_classroom

OFFLINE = Path(__file__).parent / "templates" / "offline.html.j2"


def prepare(course: Path) -> None:
    """Make the course, and enter every assignment in its gradebook."""
    with open_classroom(course) as classroom, ledger.open_gradebook(classroom) as db:
        for assignment in classroom.assignments.values():
            gradebook.register(classroom, db, assignment)
        db.commit()


def teach(course: Path, options: list[str]) -> int:
    """Serve the course until JupyterLab stops, and return its exit code."""
    prepare(course)
    return open_lab(course, [f"--HTMLExporter.template_file={OFFLINE}", *options], "/formgrader")
