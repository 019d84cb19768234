"""The right attempt, at the right assignment: old zips, second files, and copies of a lesson."""

import copy
import io
import json
import os
import sqlite3
from contextlib import closing
from itertools import permutations

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from mlnotes.grading.classroom import open_classroom
from mlnotes.grading.collect.archive import list_entries
from mlnotes.grading.collect.intake import take_in
from mlnotes.grading.record import ledger
from mlnotes.grading.record.attempts import attempts_that_count, doubts
from mlnotes.paths import SOLUTIONS
from tests.grading.classes import (
    FILE,
    FULL,
    LESSON,
    as_bytes,
    blank,
    cell,
    exam,
    sitting,
    solved,
    written,
    zipped,
)

MOODLE = "Student One_7_assignsubmission_file"
BEFORE = "02_model_and_cost"
KEY = f"{LESSON}/{LESSON}"


@pytest.fixture
def take(course, tmp_path):
    """Read a batch without running it. Gives what counts, by student and key, and any doubts."""
    course.with_lessons(BEFORE)

    def take(files, day=1, lesson=None):
        if isinstance(files, dict):
            files = zipped(tmp_path / "batch.zip", files, (2024, 3, day, 12, 0, 0))
        with open_classroom(course.root) as classroom:
            take_in(classroom, files, list_entries(files, course.root), lesson=lesson)
            everything, people = ledger.files(classroom.db), ledger.students(classroom.db)
        take.asked = [
            f.note for found in everything.values() for f in found if "--lesson" in f.note
        ]
        take.doubts, found = [], {}
        for who, mine in everything.items():
            for key, file in attempts_that_count(mine).items():
                found[who, key] = (course.root / file.kept_at).read_bytes()
                take.doubts += doubts(file, mine, people[who])
        return found

    return take


def packed(notebook, day):
    return zipped(io.BytesIO(), {"a.ipynb": notebook}, (2024, 2, day, 0, 0, 0)).getvalue()


LAYOUTS = {
    "moodle": lambda n, work: {f"{MOODLE}/a.ipynb": work},
    "moodle, renamed": lambda n, work: {f"{MOODLE}_{'xbm'[n - 1]}.ipynb": work},
    "moodle, zipped": lambda n, work: {f"{MOODLE}/a.zip": packed(work, day=9 - n)},
    "canvas": lambda n, work: {f"one_7_50{n}_a.ipynb": work},
    "folder": lambda n, work: {"7/a.ipynb": work},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("days", [*permutations([1, 2, 3])], ids=str)
def test_the_latest_counts_in_whatever_order_the_zips_are_graded(take, layout, days):
    for n, day in enumerate([*days, *days[:2]], 1):
        found = take(LAYOUTS[layout](day, sitting(f"{day}")), day)
        assert found == {("7", "exam/exam"): as_bytes(sitting(f"{max(days[:n])}"))}
        # A folder's date may be that of copying it, so only an LMS's order settles the matter.
        assert bool(take.doubts) == (
            layout == "folder" and days[min(n, len(days)) - 1] != max(days[:n])
        )


def test_an_old_download_unpacked_afresh_is_a_doubt(take, tmp_path):
    for day, body in (1, "0"), (2, "1"):
        take({f"{MOODLE}/a.ipynb": sitting(body)}, day)
    for _ in range(2):
        take(written(tmp_path / "old", {f"{MOODLE}/a.ipynb": sitting("0")}))
        assert "gone back" in take.doubts[0]


def test_two_people_never_pass_for_one_in_silence(take, tmp_path):
    take(
        {
            "sectionA/one.ipynb": sitting(),
            "sectionA/two.ipynb": sitting("0"),
            "sectionB/six.ipynb": sitting(),
        }
    )
    assert ["another student" in note for note in take.doubts] == [True]


def test_loose_files_named_after_the_lesson_are_a_doubt(take, tmp_path):
    for who, body in {"one": "0", "two": "1"}.items():
        take(written(tmp_path / who, {"exam.ipynb": sitting(body)}) / "exam.ipynb")
    assert "another student" in take.doubts[0]


def test_one_students_folder_of_lessons_is_theirs(take, tmp_path):
    found = take(written(tmp_path / "one", {"exam.ipynb": sitting(), FILE: solved()}))
    assert set(found) == {("one", "exam/exam"), ("one", KEY)}


def test_an_old_zip_is_said_to_be_old(take, capsys):
    take({f"{MOODLE}/a.ipynb": sitting()}, day=2)
    assert "still counts" not in capsys.readouterr().out
    take({f"{MOODLE}/a.ipynb": sitting("0")}, day=1)
    assert "still counts" in capsys.readouterr().out


def test_a_zip_seen_before_is_old_even_with_the_same_date(take):
    for body in "0", "1", "0":
        found = take({f"{MOODLE}/a.ipynb": sitting(body)})
    assert found["7", "exam/exam"] == as_bytes(sitting("1"))


def test_a_student_can_go_back_to_their_first_file(take):
    for day, body in (1, "0"), (2, "1"), (3, "0"), (2, "1"), (1, "0"):
        found = take({f"{MOODLE}/a.ipynb": sitting(body)}, day)
    assert found["7", "exam/exam"] == as_bytes(sitting("0"))


@pytest.mark.parametrize("layout", ["moodle", "canvas", "folder"])
@pytest.mark.parametrize("name", ["any-name.ipynb", f"{MOODLE}_a.ipynb", "one_7_400_a.ipynb"])
def test_a_fix_counts_whatever_its_date_until_there_is_new_work(take, tmp_path, layout, name):
    first = LAYOUTS[layout](1, sitting("0"))
    take(first, day=2)
    fixes = written(tmp_path / "fixes", {f"7/{name}": sitting()})
    os.utime(fixes / "7" / name, (10**9, 10**9))
    fixed = {("7", "exam/exam"): as_bytes(sitting())}
    assert take(fixes) == fixed and not take.doubts
    assert take(first, day=2) == fixed
    assert layout == "folder" or take(first, day=3) == fixed
    assert take(LAYOUTS[layout](2, sitting("2")), day=4)["7", "exam/exam"] == as_bytes(sitting("2"))


HALF = sitting(why="YOUR ANSWER HERE")
STRAY = {"cells": [{"source": "print(1)"}]}


@pytest.mark.parametrize(
    "others",
    [
        {"one/exam-Copy1.ipynb": sitting() | {"nbformat_minor": 4}},
        {"one/z.ipynb": HALF},
        {"one/scratch.ipynb": STRAY, "one/z.pdf": b"%PDF", "one/z.py": b""},
        {"one/old/exam.ipynb": HALF},
    ],
)
def test_a_second_file_that_adds_nothing_is_no_doubt(take, others):
    (found,) = take({"one/exam.ipynb": sitting()} | others).values()
    assert json.loads(found)["cells"] == sitting()["cells"] and not take.doubts


@pytest.mark.parametrize(
    "files, doubt",
    [
        ({"one/a.ipynb": sitting(), "one/a-Copy1.ipynb": sitting("0")}, "nothing shows"),
        ({f"{MOODLE}/a.ipynb": sitting(), f"{MOODLE}/b.ipynb": sitting("0")}, "nothing shows"),
        ({"one_7_1_final.ipynb": sitting(), "one_7_2_draft.ipynb": HALF}, "more answers"),
        ({"one_7_1_a.ipynb": sitting(), "one_7_2_a-1.ipynb": b"{"}, "could not be read"),
        ({"one_7_1_a.ipynb": sitting(), "one_7_2_a-1.ipynb": HALF}, None),
        ({"one_7_1_a.ipynb": b"{", "one_7_2_b.ipynb": HALF}, None),
        (dict.fromkeys(["x/one/a.ipynb", "x/two/a.ipynb", "y/a.ipynb"], HALF), "another student"),
    ],
)
def test_a_guess_between_files_is_a_doubt(take, files, doubt):
    take(files)
    assert [doubt in note for note in take.doubts] == [True] * bool(doubt)


def test_an_earlier_date_under_another_name_is_a_doubt(take):
    take({"one/a.ipynb": sitting()}, day=2)
    assert take({"one/b.ipynb": sitting("0")}, day=1) == {("one", "exam/exam"): as_bytes(sitting())}
    assert "later batch" in take.doubts[0]


def retitled(notebook):
    notebook["cells"][0]["source"] = "# A short test"


def halved(notebook):
    del notebook["cells"][len(notebook["cells"]) // 2 :]


def reweighted(notebook):
    cell(notebook, "check_compute_gradient")["metadata"]["nbgrader"]["points"] = 9


def with_rules(notebook):
    notebook["cells"].insert(1, new_markdown_cell("Work alone.", id="rules"))


def one_exercise_less(notebook):
    notebook["cells"] = [c for c in notebook["cells"] if "steps_to_settle" not in c["id"]]


def rewritten(notebook):
    halved(notebook)
    for n, each in enumerate(notebook["cells"]):
        if each["cell_type"] == "markdown" and not each["metadata"]["nbgrader"]["solution"]:
            each["source"] = f"Question {n}."


EDITS = [retitled, halved, reweighted, with_rules, one_exercise_less, rewritten]
STUDENTS = ["one", "two", "six"]


def made(edit, notebook):
    notebook = copy.deepcopy(notebook)
    edit(notebook)
    return notebook


def set_quiz(course, edit, name="quiz1"):
    source = made(edit, json.loads((SOLUTIONS / FILE).read_bytes()))
    written(course.root / "source", {f"quiz1/{name}.ipynb": source})
    return f"quiz1/{name}"


def handed_in(notebook, name, key=None):
    if key:
        return {(student, key): as_bytes(notebook) for student in STUDENTS}
    return {f"{student}/{name}.ipynb": notebook for student in STUDENTS}


@pytest.mark.parametrize("name", ["hw", LESSON])
@pytest.mark.parametrize("edit", [*EDITS, str], ids=lambda edit: edit.__name__)
def test_a_copy_in_source_and_its_lesson_never_replace_each_other(take, course, edit, name):
    """Each batch is filed rightly, or not at all until the instructor names its assignment."""
    key = set_quiz(course, edit, LESSON if name == LESSON else "quiz1")
    quiz, expected, asked = made(edit, solved(which_way="which_way = 1")), {}, []
    for day, (work, right) in enumerate([(solved(), KEY), (quiz, key), (solved(), KEY)], 1):
        found = take(handed_in(work, name), day)
        if take.asked:
            assert found == expected
            asked.append(right)
            found = take(handed_in(work, name), day, right.partition("/")[0])
        expected |= handed_in(work, name, right)
        assert found == expected and not take.asked
    unclear = {str: [KEY, key], with_rules: [KEY], one_exercise_less: [key]}
    assert asked == unclear.get(edit, [])


def test_the_name_tells_an_unedited_copy_from_its_lesson(take, course):
    key = set_quiz(course, str)
    take(handed_in(solved(), LESSON))
    found = take(handed_in(blank(), "Quiz1 (2)"), day=2)
    assert found == handed_in(solved(), "", KEY) | handed_in(blank(), "", key)
    assert take({f"ten/{LESSON} quiz1.ipynb": solved()}) == found and take.asked


def test_the_same_file_can_be_handed_in_for_both(take, course):
    key = set_quiz(course, str)
    take(handed_in(solved(), "hw"), lesson="3")
    found = take(handed_in(solved(), "hw"), lesson="quiz1")
    assert found == handed_in(solved(), "", KEY) | handed_in(solved(), "", key)


@pytest.mark.parametrize(
    "edit, name", [*((edit, FILE) for edit in EDITS), (str, "quiz")], ids=lambda e: str(e)[10:20]
)
def test_a_copy_that_is_not_in_source_replaces_nothing(take, course, edit, name):
    before = take(handed_in(solved(), "hw"))
    quiz = made(edit, blank())
    batch = handed_in(quiz, name) | {f"six/{name}.ipynb": as_bytes(quiz)[:9000]}
    assert take(batch, day=2) == before and len(take.asked) == 2


@pytest.mark.parametrize("edit", [retitled, halved, rewritten])
def test_a_plain_copy_is_questioned_from_one_student_or_before_the_lesson(take, edit):
    assert take(handed_in(made(edit, blank()), "a")) == {}
    before = take(handed_in(solved(), "hw"), day=2)
    assert take({"one/hw.ipynb": made(edit, blank())}, day=3) == before


def test_a_students_own_changes_are_no_other_assignment(take):
    take(handed_in(blank(), "hw"))
    mine, pasting = solved(), solved()
    mine["cells"][0]["source"] = mine["cells"][0]["source"].replace("\n", ", by One\n", 1)
    one_exercise_less(mine)
    pasting["cells"] += [new_markdown_cell("# Notes"), *blank(BEFORE)["cells"][10:20]]
    found = take({"one/hw.ipynb": mine, "two/hw.ipynb": pasting}, day=2)
    assert (found["one", KEY], found["two", KEY]) == (as_bytes(mine), as_bytes(pasting))


def test_a_lesson_cut_down_to_its_code_is_still_the_lesson(take):
    work = solved()
    work["cells"] = [each for each in work["cells"] if each["cell_type"] == "code"]
    for each in work["cells"]:
        each["source"] += "\n# mine" * (not each["metadata"]["nbgrader"]["grade"])
    assert take({"one/hw.ipynb": work}) == {("one", KEY): as_bytes(work)}


def test_an_upload_once_filed_under_another_student_is_moved(take, course):
    batch = {"team_14_4107_880004_hw.ipynb": sitting()}
    take(batch)
    with closing(sqlite3.connect(course.root / "gradebook.db")) as db, db:
        db.execute("UPDATE mlnotes_person SET account = '14', student = '14', name = 'team'")
        db.execute("UPDATE mlnotes_file SET account = '14', id = 'old'")
    assert list(take(batch)) == [("4107", "exam/exam")]


def test_resubmissions_of_what_was_handed_out_before_an_edit_count(take, course):
    take(handed_in(sitting("0"), "hw"))
    course.set_exam(made(retitled, exam()))
    assert take(handed_in(sitting(), "hw"), day=2) == handed_in(sitting(), "", "exam/exam")


def test_a_damaged_quiz_does_not_withdraw_the_lesson(take, course):
    key = set_quiz(course, halved, LESSON)
    before = take(handed_in(solved(), LESSON))
    found = take(handed_in(made(halved, blank()), LESSON) | {f"six/{FILE}": b""}, day=2)
    assert found["six", key] == b"" and found["six", KEY] == before["six", KEY]


def another_exam(notebook):
    notebook.cells[0].source = "# Another exam"
    notebook.cells[1].source = notebook.cells[1].source.replace("double", "triple")
    notebook.cells[2].source = "assert triple(1) == 3"


@pytest.mark.parametrize("in_source", [True, False])
def test_an_assignment_that_cannot_be_used_passes_for_no_other(take, course, in_source):
    def templated(notebook):
        notebook.cells += [new_code_cell(f"import {name}", id=name) for name in ("os", "re", "sys")]
        return notebook

    course.set_exam(templated(exam()))
    broken = made(another_exam, templated(exam()))
    broken.cells[2].metadata.nbgrader.schema_version = 1
    written(course.root / "source", {"final/final.ipynb": broken} if in_source else {})
    assert take({"one/a.ipynb": made(another_exam, templated(sitting()))}) == {}
    assert list(take({"one/b.ipynb": templated(sitting())})) == [("one", "exam/exam")]


def test_a_broken_copy_of_a_lesson_does_not_stand_in_its_way(take, course):
    def break_it(notebook):
        notebook["cells"][0]["metadata"]["nbgrader"]["schema_version"] = 1

    set_quiz(course, break_it)
    assert take(handed_in(solved(), "hw")) == handed_in(solved(), "", KEY)
    assert take(handed_in(blank(), "quiz1"), day=2) == handed_in(solved(), "", KEY)


def test_the_question_and_its_answer_on_the_command_line(course, capsys):
    set_quiz(course, str)
    assert course.grade({"one/hw.ipynb": solved()})["one"]["status"] == "unknown lesson"
    assert "--lesson quiz1" in capsys.readouterr().out
    course.grade({"one/hw.ipynb": solved()}, "--lesson", "quiz1")
    assert [(row["lesson"], float(row["score"])) for row in course.rows()] == [("quiz1", FULL)]
