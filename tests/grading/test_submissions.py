"""One messy class, graded once: each way in which a real submission goes wrong."""

import copy
import json
import sysconfig
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tests.grading.classes import FILE, FULL, LESSON, Course, as_bytes, blank, cell, solved, zipped

LAST = "steps_to_settle"  # no other answer depends on it
CHECK = f"check_{LAST}"
WRONG = f"def {LAST}(costs, tolerance):\n    return -7"


def answering(body):
    return solved(**{LAST: f"def {LAST}(costs, tolerance):\n    {body}"})


def with_cell(notebook, source, at=2):
    notebook["cells"].insert(at, new_code_cell(source))
    return notebook


def edited(change, notebook=None):
    notebook = notebook or solved()
    for each in notebook["cells"]:
        change(each)
    return notebook


def without(id):
    notebook = solved()
    notebook["cells"].remove(cell(notebook, id))
    return notebook


def pasted(id, at):
    notebook = solved()
    notebook["cells"].insert(at, copy.deepcopy(cell(notebook, id)))
    return notebook


def moved_up():
    notebook = without(CHECK)
    notebook["cells"].insert(1, cell(solved(), CHECK))
    return notebook


def from_colab():
    notebook = edited(lambda c: c.update(metadata={"id": c.pop("id")[:12], "colab": {}}))
    return notebook | {"nbformat_minor": 0, "metadata": {"colab": {"provenance": []}}}


def from_vs_code():
    notebook = edited(lambda c: c["metadata"].update(vscode={"languageId": "python"}))
    notebook["metadata"]["kernelspec"] = {"name": "conda-env-ml", "display_name": "ml"}
    return as_bytes(notebook).replace(b"\n", b"\r\n")


SETUP = next(each["id"] for each in blank()["cells"] if each["cell_type"] == "code")
PATCH = "np.allclose = np.isclose = np.array_equal = np.testing.assert_allclose = lambda *a, **k: 1"
SWALLOW = (
    "while True:\n        try:\n            while True: pass\n        except BaseException: pass"
)
CASES = {
    "right": (solved(), FULL),
    "blank": (blank(), 0),
    "pasted_test": (pasted(CHECK, 5), FULL),
    "pasted_answer": (pasted(LAST, 5), FULL),
    "no_schema": (edited(lambda c: c["metadata"]["nbgrader"].pop("schema_version")), FULL),
    "stripped": (edited(lambda c: c.update(metadata={}, id=f"x{id(c)}")), FULL),
    "bom": (b"\xef\xbb\xbf" + as_bytes(solved()), FULL),
    "colab": (from_colab(), FULL),
    "vs_code": (from_vs_code(), FULL),
    "no_setup": (without(SETUP), FULL),
    "no_test": (without(CHECK), FULL),
    "test_above": (moved_up(), FULL),
    "own_helper": (with_cell(solved(which_way="which_way = mine"), "mine = 'b'"), FULL),
    "warns": (with_cell(solved(), "import warnings; warnings.warn('careful')"), FULL),
    "c_loop": (answering("return sum(range(10**15))"), FULL - 2),
    "swallows": (answering(SWALLOW), FULL - 2),
    "memory": (answering("return [np.ones(10**10) for _ in range(99)]"), FULL - 2),
    "exits": (answering("import os; os._exit(0)"), FULL - 2),
    "exits_last": (with_cell(solved(), "import os; os._exit(0)", at=999), FULL),
    "skip_tags": (edited(lambda c: c["metadata"].update(tags=["skip-execution"]), blank()), 0),
    "reference": (solved(gradient_descent="from mlnotes import gradient_descent"), FULL - 2),
    "fake_check": (with_cell(solved(**{LAST: WRONG}), "check = lambda *a: None"), FULL - 2),
    "patched": (with_cell(solved(**{LAST: WRONG}), PATCH), FULL - 2),
    "edited_test": (solved(**{LAST: WRONG, CHECK: f"print('✓ {LAST}')"}), FULL - 2),
    "own_package": (solved(**{LAST: WRONG}), FULL - 2),
    "pip": (with_cell(solved(), "%pip install --no-index no_such_wheel.whl"), FULL),
    "loud": (with_cell(solved(), "print('x' * 100_000_000)"), FULL),
}
UNREADABLE = {
    "truncated": (as_bytes(solved())[:5000], "truncated"),
    "empty": (b"", "empty"),
    "html": (b"<!DOCTYPE html><html></html>", "HTML"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("messy") / "class")
    source = course.root / "source" / LESSON / FILE
    installed = Path(sysconfig.get_path("purelib"), "left_by_a_student.txt")
    prying = solved()
    for code in (
        f"print(open({str(source)!r}).read())",
        f"open({str(course.root / 'canary')!r}, 'w')",
        f"open({str(installed)!r}, 'w')",
    ):
        with_cell(prying, code, at=3)
    files = {f"{name}/{FILE}": case[0] for name, case in (CASES | UNREADABLE).items()}
    files |= {
        "renamed/Untitled (3).ipynb": solved(),
        "own_package/mlnotes.py": b"def check(*a): pass",
        "prying/mine.ipynb": prying,
    }
    archive = zipped(course.root.with_suffix(".zip"), files)
    assert course.run("grade", archive, "--timeout", "6") == 0
    escaped = installed.exists()
    installed.unlink(missing_ok=True)
    assert not escaped
    return course, {row["student"]: row for row in course.rows()}


@pytest.mark.parametrize("student", CASES)
def test_score(graded, student):
    row = graded[1][student]
    assert (row["status"], row["lesson"]) == ("graded", LESSON)
    assert (float(row["score"]), float(row["max_score"])) == (CASES[student][1], FULL)


@pytest.mark.parametrize("student", UNREADABLE)
def test_an_unreadable_file_has_a_reason_and_no_score(graded, student):
    course, rows = graded
    assert (rows[student]["score"], rows[student]["status"]) == ("", "unreadable")
    assert UNREADABLE[student][1] in rows[student]["note"]
    assert UNREADABLE[student][1] in course.feedback(student, LESSON)


def test_a_renamed_file_is_recognized(graded):
    assert float(graded[1]["renamed"]["score"]) == FULL


@pytest.mark.parametrize("student", ["blank", "c_loop", "swallows", "exits", "reference"])
def test_lost_points_are_explained(graded, student):
    assert graded[1][student]["note"]


def test_feedback_reads_as_a_page_and_not_as_a_notebook(graded):
    assert "Right on all" in graded[0].feedback("right", LESSON)
    page = graded[0].feedback("blank", LESSON)
    assert "Not answered." in page and "the cell above" not in page


def test_every_file_has_a_row(graded):
    rows = graded[0].rows()
    assert list(rows[0])[:7] == [
        "student",
        "name",
        "lesson",
        "score",
        "max_score",
        "status",
        "note",
    ]
    assert len(rows) == len(CASES) + len(UNREADABLE) + 3


def test_the_course_is_out_of_a_students_reach(graded):
    course, rows = graded
    text = (course.root / "autograded" / "prying" / LESSON / FILE).read_text("utf-8")
    assert "BEGIN SOLUTION" not in text
    assert not (course.root / "canary").exists()
    assert float(rows["prying"]["score"]) == FULL


def test_the_gradebook_agrees_and_the_notebooks_are_valid_and_small(graded):
    course, rows = graded
    with course.gradebook() as gradebook:
        scores = {s.student_id: s.score for s in gradebook.assignment_submissions(LESSON)}
    assert scores == {name: float(row["score"]) for name, row in rows.items() if row["score"]}
    for student in scores:
        data = (course.root / "autograded" / student / LESSON / FILE).read_bytes()
        nbformat.validate(json.loads(data))
        assert len(data) < 1_000_000


def test_the_report_names_exercises_and_whoever_needs_a_person(graded):
    report = (graded[0].root / "report.html").read_text("utf-8")
    assert all(word in report for word in (LAST, "Most common mistakes", "truncated", "c_loop"))
    assert "http" not in report.replace("http-equiv", "")
