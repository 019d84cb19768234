"""`mlnotes teach`: open Formgrader on a course, making the course if there is none."""

from pathlib import Path

from mlnotes.course.launch import open_lab
from mlnotes.grading.formgrader import server
from mlnotes.grading.formgrader.buttons import prepare


def teach(course: Path, options: list[str]) -> int:
    """Serve the course until JupyterLab stops, and return its exit code."""
    prepare(course)
    return open_lab(course, [*server.adapt(course.resolve()), *options], "/formgrader")
