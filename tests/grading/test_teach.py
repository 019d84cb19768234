"""What Formgrader's buttons do under `mlnotes teach`."""

import subprocess
import sys

import pytest
from nbformat import v4
from nbgrader.coursedir import CourseDirectory

from mlnotes.grading.classroom import Classroom
from mlnotes.grading.running.inside import sandbox
from mlnotes.grading.teach import Buttons, prepare
from tests.grading.classes import exam, graded_cell, sitting, written


@pytest.fixture
def buttons(course, monkeypatch):
    prepare(course.root)
    monkeypatch.setattr(Buttons, "course", course.root, raising=False)
    config = Classroom(course.root).config
    return Buttons(CourseDirectory(config=config), config=config)


def test_autograde_is_confined_and_feedback_hides_the_hidden_tests(course, buttons, tmp_path):
    canary = tmp_path / "canary"
    notebook = sitting("2")
    notebook.cells.append(v4.new_code_cell(f"open({str(canary)!r}, 'w').close()"))
    written(
        course.root / "submitted",
        {"submitter/exam/exam.ipynb": notebook, "other/exam/exam.ipynb": sitting()},
    )
    assert "Autograde first" in buttons.generate_feedback("exam", "submitter")["error"]

    assert buttons.autograde("exam", "submitter")["success"]
    assert [(row["student"], row["score"]) for row in course.rows()] == [("submitter", "0")]
    assert not canary.exists()

    course.mark("submitter", 2, "Well put.")
    assert buttons.generate_feedback("exam")["success"]
    page = course.feedback("submitter")
    assert "Well put." in page
    assert "1234" not in page and "classified" not in page


def test_autograde_refuses_where_there_is_no_sandbox(course, buttons, monkeypatch):
    written(course.root / "submitted", {"one/exam/exam.ipynb": sitting()})
    monkeypatch.setattr(sandbox, "why_not", lambda: "it is switched off")
    outcome = buttons.autograde("exam", "one")
    assert not outcome["success"] and "cannot be confined" in outcome["error"]


def test_a_cell_can_be_added_after_grading_and_released(course, buttons):
    course.grade({"one/a.ipynb": sitting()})
    longer = exam()
    test = "assert double(0) == 0"
    longer.cells.append(graded_cell(v4.new_code_cell, test, "zero", grade=True, points=1))
    course.set_exam(longer)
    outcome = buttons.generate_assignment("exam")
    assert outcome["success"], outcome
    released = (course.root / "release" / "exam" / "exam.ipynb").read_text("utf-8")
    assert test in released and "classified" not in released

    assert buttons.autograde("exam", "one")["success"]
    assert [(row["score"], row["max_score"]) for row in course.rows()] == [("4", "6")]


def test_the_grader_loads_nbgraders_server_only_when_jupyter_asks():
    script = (
        "import sys, mlnotes.grading.batch, nbgrader\n"
        "assert not {'jupyter_server', 'nbconvert'} & sys.modules.keys()\n"
        "assert nbgrader._jupyter_server_extension_points() and nbgrader.__version__"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
