"""Held scores: what settles them, how long that lasts, and what an upgrade does to a class."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mlnotes.grading import grader
from mlnotes.grading.assignments import digest
from mlnotes.grading.record import ledger
from mlnotes.grading.running import pool
from tests.grading.classes import as_bytes, exam, sitting, solved, written
from tests.grading.test_regrading import ONE, standing

BLANK = "YOUR ANSWER HERE"
NEEDS = "__import__('absent').twice(x)"
HELD = {ONE: sitting(NEEDS, BLANK), "two/exam.ipynb": sitting(NEEDS, BLANK)}


def statuses(course):
    assert course.run("export") == 0
    return {row["student"]: row["status"] for row in course.rows() if row["score"]}


def accept(course):
    assert course.run("accept", "one") == 0


def mark(course):
    course.mark("one", 3, name="test_double")


@pytest.mark.parametrize("settle", [accept, mark])
def test_settling_lasts_until_the_submission_changes(course, settle):
    course.grade(HELD)
    settle(course)
    settled = {"one": "graded", "two": "needs review"}
    assert statuses(course) == settled
    course.grade(HELD)
    course.set_exam(exam(secret=5)).run("grade", course.root / "submitted")
    assert statuses(course) == settled
    course.grade({ONE: sitting(f"{NEEDS} + 0", BLANK)})
    assert statuses(course)["one"] == "needs review"
    settle(course)
    assert statuses(course)["one"] == "graded"


def test_accepting_lasts_until_the_score_changes(course):
    def with_a_second_test(source):
        notebook = exam()
        notebook.cells.append(exam().cells[2] | {"id": "more", "source": source})
        notebook.cells[-1]["metadata"]["nbgrader"]["grade_id"] = "more"
        return course.set_exam(notebook).grade(HELD)["one"]

    with_a_second_test("assert not double")
    accept(course)
    assert standing(with_a_second_test("assert double")) == ("3", "8", "needs review")


def test_a_written_answer_and_a_doubt_are_settled_apart(course, capsys):
    course.grade({ONE: sitting(NEEDS), "two/exam.ipynb": sitting(NEEDS)})
    course.mark("two", 2)
    assert statuses(course) == {"one": "needs review", "two": "needs review"}
    assert course.run("accept", "--all") == 0
    assert statuses(course) == {"one": "needs marking", "two": "graded"}
    assert course.run("accept", "one") == 1
    assert "1 answer to mark" in capsys.readouterr().out


def test_a_slip_accepts_nothing(course, capsys):
    course.grade(HELD | {"six/a.ipynb": solved()})
    for arguments, message in [
        ([], "--all"),
        (["one", "--all"], "--all"),
        (["one", "three"], "Nobody called three"),
        (["two", "--lesson", "3"], "Nobody called two"),
        (["one", "--lesson", "9"], "must name one of"),
    ]:
        assert course.run("accept", *arguments) == 1
        assert message in capsys.readouterr().err
        assert list(statuses(course).values()).count("needs review") == 2


def test_the_course_keeps_its_seed_and_its_time_limit(course, monkeypatch):
    given, run = [], pool.Pool.run
    monkeypatch.setattr(pool.Pool, "run", lambda p, jobs, *a: given.append(a) or run(p, jobs, *a))
    for options in [], ["--timeout", "200"], []:
        course.grade({ONE: sitting()}, *options)
    assert [seconds for _, seconds in given] == [60, 200, 200]
    assert len({seed for seed, _ in given}) == 1


@pytest.fixture
def upgraded(course, monkeypatch):
    """A class graded by checks that gave two students too little."""
    course.grade({f"{name}/a.ipynb": sitting(why=BLANK) for name in ("one", "two")})
    course.grade({"six/a.ipynb": solved()})
    with closing(sqlite3.connect(course.root / "gradebook.db")) as db, db:
        db.execute("UPDATE grade SET auto_score = 1 WHERE auto_score > 1")
    monkeypatch.setattr(ledger, "checks_version", lambda: "newer")
    return course


def test_newer_checks_blank_nothing_and_then_regrade_the_whole_lesson(upgraded, capsys):
    assert set(statuses(upgraded).values()) == {"graded"}
    rows = upgraded.grade({"ten/a.ipynb": sitting(why=BLANK)})
    assert {name: row["score"] for name, row in rows.items()} == dict.fromkeys(
        ["one", "two", "ten"], "3"
    ) | {"six": "9"}
    assert "moved 2 scores:\n  one, exam: 1 to 3\n  two, exam: 1 to 3" in capsys.readouterr().out


def test_a_regrade_that_is_stopped_holds_those_it_has_not_reached(upgraded, monkeypatch):
    plan = grader.Grader._plan
    with monkeypatch.context() as patch:
        patch.setattr(grader.Grader, "_plan", lambda *arguments: plan(*arguments)[:1])
        rows = upgraded.grade({"ten/a.ipynb": sitting(why=BLANK)})
    assert standing(rows["one"]) == ("1", "5", "needs review")
    assert standing(upgraded.grade({"six/a.ipynb": solved()})["one"]) == ("3", "5", "graded")


def test_a_gradebook_of_format_1_opens_whole(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as db:
        db.executescript(Path(__file__).with_name("format1.sql").read_text("utf-8"))
    for student, notebook in {"one": sitting(), "two": sitting(NEEDS, BLANK)}.items():
        name = f"received/{student}/{digest(as_bytes(notebook))[:10]}-exam.ipynb"
        written(course.root, {name: notebook})
    assert course.run("export") == 0
    assert [standing(row) for row in course.rows()] == [
        ("4.5", "5", "graded"),
        ("0", "5", "graded"),
    ]
    rows = course.grade({"six/a.ipynb": sitting()})
    assert standing(rows["one"]) == ("4.5", "5", "graded")
    assert standing(rows["two"]) == ("0", "5", "needs review")
    assert "Well put." in course.feedback("one")
