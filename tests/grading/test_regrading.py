"""A course over time: new attempts, edited assignments, manual marks, killed runs."""

import json
import sqlite3
import time

import pytest
from nbformat.v4 import new_code_cell

from mlnotes.grading.running.inside import sandbox
from tests.grading.classes import (
    FILE,
    FULL,
    LESSON,
    blank,
    cell,
    exam,
    graded_cell,
    read_csv,
    sitting,
    solved,
    written,
    zipped,
)
from tests.grading.processes import exit_code, nbgrader, start_grading

LATER = (2024, 3, 9, 12, 0, 0)
ONE = "one/exam.ipynb"


def standing(row):
    return row["score"], row["max_score"], row["status"]


def test_hidden_tests_count_and_are_never_shown(course):
    rows = course.grade({ONE: sitting(), "two/a.ipynb": sitting("2", "YOUR ANSWER HERE")})
    assert standing(rows["one"]) == ("3", "5", "needs marking")
    assert standing(rows["two"]) == ("0", "5", "graded")
    for page in course.feedback("two"), (course.root / "grades.csv").read_text("utf-8"):
        assert not any(secret in page for secret in ("1234", "classified", "model answer"))


def test_a_fixed_test_regrades_everyone_and_keeps_manual_marks(course):
    course.grade({ONE: sitting("2 * x if x < 99 else 0")})
    course.mark("one", 1.5, "Say <more>.")
    course.set_exam(exam(secret=12, points=4))
    assert course.run("export") == 0
    assert standing(read_csv(course.root / "export.csv")[0]) == ("", "6", "not graded yet")
    rows = course.grade({"two/a.ipynb": sitting()})
    assert standing(rows["one"]) == ("5.5", "6", "graded")
    assert "Say &lt;more&gt;." in course.feedback("one")


def test_cells_can_be_added_and_removed(course):
    course.grade({ONE: sitting()})
    course.mark("one", 2, "Good.")
    notebook = exam()
    extra = graded_cell(new_code_cell, "assert double(0) == 0", "zero", grade=True, points=1)
    notebook.cells[2] = extra
    assert standing(course.set_exam(notebook).grade({ONE: sitting()})["one"]) == (
        "3",
        "3",
        "graded",
    )
    nbgrader(course, "generate_assignment", "exam", "--force")  # refuses if the cells differ
    del notebook.cells[3]
    assert standing(course.set_exam(notebook).grade({ONE: sitting()})["one"]) == (
        "1",
        "1",
        "graded",
    )
    (backup,) = course.root.glob("gradebook-*.db")
    assert ("Good.",) in sqlite3.connect(backup).execute("SELECT manual_comment FROM comment")


def test_a_mark_is_backed_up_when_its_cell_becomes_a_task(course):
    course.grade({ONE: sitting()})
    course.mark("one", 1.5)
    notebook = exam()
    cell(notebook, "why").metadata.nbgrader.update(grade=False, solution=False, task=True)
    course.set_exam(notebook).grade({ONE: sitting()})
    (backup,) = course.root.glob("gradebook-*.db")
    assert (1.5,) in sqlite3.connect(backup).execute("SELECT manual_score FROM grade")


def test_a_manual_mark_is_flagged_only_when_its_answer_changes(course):
    course.grade({ONE: sitting("0")})
    course.mark("one", 1)
    assert standing(course.grade({ONE: sitting()})["one"]) == ("4", "5", "graded")
    for _ in range(2):
        row = course.grade({ONE: sitting(why="A better reason.")})["one"]
        assert standing(row) == ("4", "5", "needs marking")
        assert "to confirm" in row["note"]


def test_an_unreadable_new_attempt_never_shows_the_old_score(course):
    course.grade({ONE: sitting()})
    course.mark("one", 2)
    row = course.grade({"one/renamed.ipynb": json.dumps(sitting()).encode()[:-90]})["one"]
    assert standing(row) == ("", "5", "unreadable")
    assert [row["score"] for row in course.rows()] == ["", ""]
    assert "no score" in course.feedback("one")
    with course.gradebook() as gradebook:
        assert gradebook.find_grade("test_double", "exam", "exam", "one").auto_score is None
    assert standing(course.grade({ONE: sitting()})["one"]) == ("5", "5", "graded")


@pytest.mark.parametrize(
    "old, new, when", [(ONE, ONE, {"time": LATER}), ("one_1_5_a.ipynb", "one_1_6_a-1.ipynb", {})]
)
def test_regrading_an_old_zip_does_not_undo_a_resubmission(course, old, new, when):
    course.grade({old: sitting("0")})
    course.grade({new: sitting()}, **when)
    (row,) = course.grade({old: sitting("0")}).values()
    assert row["score"] == "3"


def test_an_edited_lesson_is_used_and_never_overwritten(course):
    path = course.root / "source" / LESSON / FILE
    source = json.loads(path.read_bytes())
    cell(source, "check_compute_gradient")["metadata"]["nbgrader"]["points"] += 8
    source["cells"][0]["source"] = "# My own title"
    written(path.parent, {FILE: source})
    row = course.grade({"two/a.ipynb": solved()})["two"]
    assert float(row["score"]) == float(row["max_score"]) == FULL + 8
    assert json.loads(path.read_bytes()) == source
    assert "My own title" in course.feedback("two", LESSON)


def test_an_assignment_with_a_mistake_is_named_and_stops_no_other(course, tmp_path, capsys):
    notebook = exam()
    cell(notebook, "why").metadata.nbgrader.grade_id = "double"
    assert course.set_exam(notebook).run("grade", zipped(tmp_path / "a.zip", {ONE: solved()})) == 0
    assert [standing(row) for row in course.rows()] == [("15", "15", "graded")]
    error = capsys.readouterr().err
    assert "exam.ipynb" in error and "double" in error


def test_stock_nbgrader_works_in_the_course(course):
    course.grade({ONE: sitting(), "two/a.ipynb": sitting("2"), "three/a.ipynb": blank()})
    nbgrader(course, "generate_assignment", LESSON, "--force")
    assert json.loads((course.root / "release" / LESSON / FILE).read_bytes()) == blank()
    nbgrader(course, "generate_feedback", "exam", "--force")
    nbgrader(course, "autograde", "exam", "--force")
    with course.gradebook() as gradebook:
        assert [gradebook.find_submission("exam", s).score for s in ("one", "two")] == [3, 0]


def test_without_a_sandbox_it_refuses_unless_told(new_course, tmp_path, monkeypatch, capsys):
    course = new_course
    monkeypatch.setattr(sandbox, "why_not", lambda: "this test says so")
    assert course.run("grade", zipped(tmp_path / "a.zip", {ONE: sitting()})) == 1
    assert "--no-sandbox" in capsys.readouterr().err
    assert course.grade({ONE: sitting()}, "--no-sandbox")["one"]["score"] == "3"


def assert_sound(course):
    """The database is whole, and so is each submission in it."""
    db = sqlite3.connect(course.root / "gradebook.db")
    assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    if db.execute("SELECT 1 FROM sqlite_master").fetchone():
        tables = "submitted_notebook", "mlnotes_run", "grade"
        notebooks, runs, grades = (
            db.execute(f"SELECT count(*) FROM {t}").fetchone() for t in tables
        )
        assert notebooks == runs and grades[0] == 2 * runs[0]
    db.close()


def test_a_killed_run_leaves_a_sound_gradebook_and_the_next_finishes(new_course, tmp_path):
    course = new_course
    slow = sitting("__import__('time').sleep(0.05) or 2 * x")
    archive = zipped(tmp_path / "a.zip", {f"s{n:02}/a.ipynb": slow for n in range(30)})
    for moment in "source/0*/*", "gradebook.db", "received/s09", "autograded/s15":
        process = start_grading(course, archive)
        while process.is_alive() and not any(course.root.glob(moment)):
            time.sleep(0.002)
        process.kill()
        assert exit_code(process) != 0
        if (course.root / "gradebook.db").exists():
            assert_sound(course)
    assert {row["score"] for row in course.rows()} == {""}
    assert course.run("grade", archive) == 0
    assert [row["score"] for row in course.rows()] == ["3"] * 30
    assert_sound(course)


def test_two_runs_at_once_take_turns(new_course, tmp_path):
    course = new_course
    archives = [zipped(tmp_path / f"{n}.zip", {f"{n}/a.ipynb": sitting()}) for n in "ab"]
    assert [
        exit_code(process) for process in [start_grading(course, each) for each in archives]
    ] == [0, 0]
    assert [(row["student"], row["score"]) for row in course.rows()] == [("a", "3"), ("b", "3")]
    assert_sound(course)


def test_nothing_put_in_submitted_by_hand_is_lost(course):
    course.grade({ONE: sitting("0")})
    by_hand = {"one/exam/exam.ipynb": sitting(why="By hand."), "one/exam/data.csv": b"1"}
    written(course.root / "submitted", by_hand)
    course.set_exam(exam(secret=12)).grade({"two/a.ipynb": sitting()})
    for _ in range(2):
        assert course.run("grade", course.root / "submitted") == 0
        assert [row["score"] for row in course.rows()] == ["", "", "3", "3"]
    written(course.root / "submitted", {"one/exam/exam.ipynb": sitting(why="Never graded.")})
    course.grade({ONE: sitting(why="Newer.")})
    assert any(b"Never graded." in path.read_bytes() for path in course.root.glob("received/*/*"))


def test_a_repaired_file_replaces_the_broken_one_and_stays_late(course):
    course.grade({"one_LATE_11_5_exam.ipynb": b"{"})
    row = course.grade({"11/repaired.ipynb": sitting()})["11"]
    assert (row["name"], row["score"], row["note"][:5]) == ("one", "3", "Late.")


def test_text_that_cannot_be_encoded_stops_nothing(course):
    notebook = sitting(why="\ud800")
    notebook.cells.append(graded_cell(new_code_cell, "print('\\ud800')", "old", solution=True))
    notebook.cells[-1].metadata.nbgrader.grade_id = "\ud800\x1b[2J"
    row = course.grade({ONE: notebook})["one"]
    assert row["score"] == "3" and row["note"].isprintable()


def test_an_assignment_of_two_notebooks_with_a_data_file(course):
    second = exam()
    second.cells = [
        graded_cell(
            new_code_cell, "### BEGIN SOLUTION\nn = 7\n### END SOLUTION", "n", solution=True
        ),
        graded_cell(
            new_code_cell, "assert n == int(open('n.txt').read())", "t", grade=True, points=4
        ),
    ]
    written(course.root / "source" / "exam", {"part2.ipynb": second, "n.txt": b"7"})
    second.cells[0].source = "n = 7"
    first = sitting(why="YOUR ANSWER HERE")
    course.grade({ONE: first, "one/b.ipynb": second, "two/a.ipynb": first})
    assert course.run("export") == 0
    exported = [standing(row) for row in read_csv(course.root / "export.csv")]
    assert exported == [("7", "9", "graded"), ("3", "9", "needs review")]
