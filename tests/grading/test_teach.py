"""What Formgrader's buttons do under `mlnotes teach`."""

import pytest
from nbformat import v4

from mlnotes.grading.formgrader.buttons import (
    autograde,
    generate,
    generate_feedback,
    prepare,
    press,
)
from mlnotes.grading.running.inside import sandbox
from tests.grading.classes import cell, exam, graded_cell, sitting, written


@pytest.fixture
def click(course):
    prepare(course.root)
    return lambda button, *arguments: press(button, course.root, *arguments)


def released(course):
    return sorted(path.name for path in (course.root / "release" / "exam").iterdir())


def test_autograde_is_confined_and_feedback_hides_the_hidden_tests(new_course, tmp_path):
    def click(button, *arguments):
        return press(button, course.root, *arguments)

    prepare((course := new_course).root)
    canary = tmp_path / "canary"
    notebook = sitting("2")
    notebook.cells.append(v4.new_code_cell(f"open({str(canary)!r}, 'w').close()"))
    written(
        course.root / "submitted",
        {"submitter/exam/exam.ipynb": notebook, "other/exam/exam.ipynb": sitting()},
    )
    assert "Autograde first" in click(generate_feedback, "exam", "submitter")["error"]

    assert click(autograde, "exam", "submitter")["success"]
    assert [(row["student"], row["score"]) for row in course.rows()] == [("submitter", "0")]
    assert not canary.exists()

    course.mark("submitter", 2, "Well put.")
    assert click(generate_feedback, "exam")["success"]
    page = course.feedback("submitter")
    assert "Well put." in page
    assert "1234" not in page and "classified" not in page


def test_autograde_refuses_where_there_is_no_sandbox(new_course, monkeypatch):
    new_course.with_lessons()
    written(new_course.root / "submitted", {"one/exam/exam.ipynb": sitting()})
    monkeypatch.setattr(sandbox, "why_not", lambda: "it is switched off")
    outcome = press(autograde, new_course.root, "exam", "one")
    assert not outcome["success"] and "cannot be confined" in outcome["error"]


def test_a_cell_can_be_added_after_grading_and_released(course, click):
    course.grade({"one/a.ipynb": sitting()})
    longer = exam()
    test = "assert double(0) == 0"
    longer.cells.append(graded_cell(v4.new_code_cell, test, "zero", grade=True, points=1))
    course.set_exam(longer)
    outcome = click(generate, "exam")
    assert outcome["success"], outcome
    copy = (course.root / "release" / "exam" / "exam.ipynb").read_text("utf-8")
    assert test in copy and "classified" not in copy

    assert click(autograde, "exam", "one")["success"]
    assert [(row["score"], row["max_score"]) for row in course.rows()] == [("4", "6")]


@pytest.mark.parametrize("handed_in", [False, True])
def test_generate_names_drafts_and_copies_and_leaves_them_out(course, click, handed_in):
    if handed_in:
        course.grade({"one/a.ipynb": sitting()})
    draft = exam()
    cell(draft, "why").metadata.nbgrader.grade_id = "double"
    others = {"exam-Copy1.ipynb": exam(), "draft.ipynb": draft, "cut.ipynb": b"{"}
    source = written(course.root / "source" / "exam", others | {"data.csv": b"1"})
    outcome = click(generate, "exam")
    assert outcome["success"], outcome
    assert all(f"{name} is left out" in outcome["log"] for name in others)
    assert released(course) == ["data.csv", "exam.ipynb"]
    for name in others:
        (source / name).unlink()
    assert click(generate, "exam")["success"]


def test_generate_keeps_the_last_copy_while_the_only_notebook_is_broken(course, click):
    assert click(generate, "exam")["success"]
    written(course.root / "source", {"exam/exam.ipynb": b"{"})
    outcome = click(generate, "exam")
    assert not outcome["success"] and "exam.ipynb is left out" in outcome["log"]
    assert released(course) == ["exam.ipynb"]


@pytest.mark.parametrize(
    "steps", ["", "c.GenerateAssignment.preprocessors = ['nbgrader.preprocessors.ClearSolutions']"]
)
def test_generate_drops_a_model_answers_picture_under_any_settings(course, steps):
    notebook = exam()
    cell(notebook, "why").source = "![](attachment:model.png)"
    cell(notebook, "why").attachments = {"model.png": {"image/png": "TW9kZWw="}}
    settings = f"c = get_config()\nc.ClearSolutions.text_stub = 'Write here'\n{steps}"
    written(course.set_exam(notebook).root, {"nbgrader_config.py": settings.encode()})
    assert press(generate, course.root, "exam")["success"]
    copy = (course.root / "release" / "exam" / "exam.ipynb").read_text("utf-8")
    assert "Write here" in copy and "TW9kZWw=" not in copy
