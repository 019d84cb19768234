"""The right student: Canvas's names, folders of any shape, and the rows of a sheet."""

import re
import sqlite3
import unicodedata

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from mlnotes.course.lessons import CourseError
from mlnotes.grading.export.roster import Roster
from mlnotes.grading.export.totals import by_lesson
from mlnotes.grading.lms.sheets import GradeSheet, SheetRow
from mlnotes.grading.record.ledger import SubmittedFile
from mlnotes.grading.record.rows import GradeRow
from tests.grading.classes import FILE, LESSON, blank, sitting, solved, written, zipped
from tests.grading.test_collecting import students_in
from tests.grading.test_export import filled, refused


def cells(paths, names, given=None):
    """Which file fills the cell of each of these students, whose `names` are by id."""
    rows = [
        GradeRow(student, SubmittedFile("", "/".join(e.parts), attempt=e.attempt), "", counts=True)
        for student, entries in students_in(*paths).items()
        for e in entries
    ]
    listed = [SheetRow([], str(id), [name], []) for id, name in names.items()]
    sheet = GradeSheet("canvas", None, listed, [])
    roster = Roster(sheet, given or {}, [row.student.id for row in rows])
    matched = roster.match(by_lesson(rows, [])[""])
    return {int(row.id): total.file.path for row, total in matched.items()}


CLASS = {14: "One, Student", 101: "Two, Student", 4101: "Six, Student", 4107: "Ten, Student"}


@pytest.mark.parametrize(
    "path, id",
    [
        ("six_student4101_question_77001_880001_hw.ipynb", 4101),
        ("two_student101_question_14_4107_12_logistic_regression.ipynb", 101),
        ("team_14_4107_880004_hw.ipynb", 4107),
        ("team_14_LATE_4107_880004_hw.ipynb", 4107),
        ("team_14_4107_880004_2024_hw.ipynb", 4107),
        ("team_14_4107_text.html", 4107),
        ("team_2024_4107_880004_hw.ipynb", 4107),
        ("team14_4107_880004_hw.ipynb", 4107),
        ("team_14_880004_12_logistic_regression.ipynb", 14),
        ("onestudent_14_4107_2024_hw.ipynb", 14),
        ("onestudent_14_4107_20240301_hw.ipynb", 14),
        ("one_14_4107_2024_hw.ipynb", 14),
        ("renamed_4101_880001_20240301_hw.ipynb", 4101),
        ("sixstudent_4101_880001_hw1_question_2_3_a.ipynb", 4101),
        ("ten_nickname4107_question_77001_880001_hw.ipynb", 4107),
        ("renamed_4101_880011_4107_12345_hw.ipynb", None),
        ("team_14_4107_2024_hw.ipynb", None),
        ("team_14_5555_880004_hw.ipynb", None),
        ("other_student4101_question_77001_880001_hw.ipynb", None),
    ],
)
def test_a_canvas_file_alone_fills_the_right_cell_or_none(path, id):
    assert cells([path], CLASS) == ({id: path} if id else {})


def test_the_instructor_can_say_who_is_meant():
    path = "team_14_4107_2024_hw.ipynb"
    assert cells([path], CLASS, {"14": "4107"}) == {4107: path}
    for given_, cause in ({"15": "4107"}, "no student 15"), ({"14": "9"}, "nobody with the id 9"):
        with pytest.raises(CourseError, match=cause):
            cells([path], CLASS, given_)


def test_the_batch_shows_how_to_read_its_names():
    people = [f"{name}_{id}_{880000 + id}_20240301_a.ipynb" for id, name in enumerate("abc", 11)]
    assert [each.id for each in students_in(*people)] == ["11", "12", "13"]
    groups = ["team_2024_4107_880004_a.ipynb", "other_4108_880005_a.ipynb"]
    assert [each.id for each in students_in(*groups)] == ["4107", "4108"]


def test_a_quiz_name_that_ends_in_a_digit_is_not_another_student():
    paths = ["student_24101_question_7_501_a.ipynb", "student_other24101_question_7_502_a.ipynb"]
    assert cells(paths, {4101: "Student, 2", 24101: "Student, Other"}) == {
        4101: paths[0],
        24101: paths[1],
    }


def as_canvas_names(name, id, upload, called, quiz):
    """An assignment's download keeps letters, marks and digits; a quiz's only those in ASCII."""
    if quiz:
        squeezed = re.sub(r"[^\w-]", "", name.replace(" ", "_"), flags=re.ASCII).lower()
        return f"{squeezed}{id}_question_77001_{upload}_{called}.ipynb"
    kept = (c for c in name.lower() if c == "_" or unicodedata.category(c)[0] in "LMN")
    return f"{''.join(kept)}_{id}_{upload}_{called}.ipynb"


WORDS = ["One", "Two-Six", "D'Ten", "छात्र", "विद्यार्थी", "นักเรียน", "İKİ", "Kırk", "学生", "Một", "2"]
NAMES = st.lists(st.sampled_from(WORDS), min_size=2, max_size=2).map(", ".join)


@given(
    st.dictionaries(st.integers(1, 300), NAMES, min_size=1, max_size=8),
    st.sampled_from(["hw", "12_logistic_regression", "2024_hw", "20240301_1_hw", "a b-1"]),
    st.booleans(),
    st.data(),
)
def test_every_file_of_a_canvas_class_fills_its_own_cell(names, called, quiz, data):
    paths = {id: as_canvas_names(name, id, 880000 + id, called, quiz) for id, name in names.items()}
    prefixes = [re.sub(r"[\W_]", "", path.partition("_question")[0]) for path in paths.values()]
    assume(not quiz or len(set(prefixes)) == len(prefixes))  # or Canvas itself has lost the owner
    sent = data.draw(st.sets(st.sampled_from(sorted(paths)), min_size=1))
    assert cells([paths[id] for id in sent], names) == {id: paths[id] for id in sent}


@pytest.mark.parametrize(
    "folder, id", [("KIRK İKİ", 1), ("कमल छात्र", 2), ("कमला छात्र", 3), ("ป่า นักเรียน", None)]
)
def test_marks_tell_names_apart_and_capitals_do_not(folder, id):
    names = {1: "İki, Kırk", 2: "छात्र, कमल", 3: "छात्र, कमला", 4: "นักเรียน, ป้า"}
    assert cells([f"{folder}/hw.ipynb"], names) == ({id: f"{folder}/hw.ipynb"} if id else {})


def sheet(*names):
    rows = [["Student", "ID", "Lesson 3 (9)"], ["Points Possible", "", "10"]]
    return rows + [[name, id, ""] for name, id in names]


def test_a_quiz_a_group_and_marks_from_zip_to_sheet(course, tmp_path):
    course.grade(
        {
            "six_student4101_question_77001_880001_hw.ipynb": solved(),
            "two_student4102_question_77001_880002_hw.ipynb": blank(),
        }
    )
    course.grade({"team_14_4107_880004_hw.ipynb": solved()})
    course.grade(
        {"छात्रएक_21_880005_hw.ipynb": solved(), "i̇ki̇دانش\u200cجو_22_880006_a.ipynb": blank()}
    )
    names = [("Six, Student", "4101"), ("Two, Student", "4102"), ("One, Student", "14")]
    names += [("Ten, Student", "4107"), ("छात्र, एक", "21"), ("İki, دانشجو", "22")]
    rows = filled(course, tmp_path, sheet(*names))
    assert [row[2] for row in rows[2:]] == ["10", "0", "", "10", "10", "0"]


def test_an_anonymous_zip_says_so_and_its_marks_reach_the_named_one(course, tmp_path, capsys):
    course.grade({"anon_aB3dE_501_a.ipynb": sitting(), "anon_xY7zW_502_a.ipynb": sitting()})
    course.mark("anon_aB3dE", 2)
    course.mark("anon_xY7zW", 2)
    rows = sheet(("One, Student", "11"), ("Two, Student", "12"))
    rows[0][2] = "Exam (9)"
    error = refused(course, tmp_path, capsys, rows)
    assert "anonymously" in error and "another class" not in error
    course.grade({"onestudent_11_501_a.ipynb": sitting(), "twostudent_12_502_a.ipynb": sitting()})
    course.mark("12", 1)
    assert [row[2] for row in filled(course, tmp_path, rows)[2:]] == ["10", ""]
    assert "give both the same marks" in capsys.readouterr().out


PLAIN = [
    "{}.ipynb",
    "{}/hw.ipynb",
    "{}/homework/hw.ipynb",
    "{}/ML course/Week 3/notebook.ipynb",
    "{0}/{0}/hw.ipynb",
    "{0}/homework/{0}_hw.ipynb",
    "{}.zip/homework/hw.ipynb",
    f"{{}}/{LESSON}/{FILE}",
    "{}/draft.ipynb {}/final.ipynb",
    "{}/part1/hw.ipynb {}/part2/hw.ipynb",
    "week3/{}.ipynb",
    "week3/{}/hw.ipynb",
    "XY101_submissions/{}/homework/hw.ipynb",
    f"submitted/{{}}/{LESSON}/{FILE}",
]
UNCLEAR = [
    "{}/stats/hw.ipynb",
    "xy101/{}/hw.ipynb",
    "xy101/week3/{}.ipynb",
    "{}/homework/stats.ipynb",
    "{}/stats.ipynb {}/maths.ipynb",
]


def laid_out(layout, *students):
    layouts = re.split(r"(?<=ipynb) ", layout)
    return [each.format(student) for student in students for each in layouts]


@pytest.mark.parametrize("layout", PLAIN + UNCLEAR)
@pytest.mark.parametrize("students", [["one", "two", "six"], ["1001", "1002", "ab123"]])
def test_a_student_is_the_same_alone_and_in_a_class(layout, students):
    assert [each.id for each in students_in(*laid_out(layout, *students))] == students
    for student in students:
        if layout in PLAIN:
            assert [each.id for each in students_in(*laid_out(layout, student))] == [student]
        else:
            with pytest.raises(CourseError, match=f"--student {student}"):
                students_in(*laid_out(layout, student))


def test_what_the_course_knows_settles_a_layout_or_calls_it_in_doubt():
    for path in "one/stats/hw.ipynb", "xy101/one/hw.ipynb":
        assert [each.id for each in students_in(path, known={"one": []})] == ["one"]
    known = {"homework": ["hw.ipynb"], "xy101": ["one.ipynb"]}
    assert [each.id for each in students_in("two/homework/hw.ipynb", known=known)] == ["two"]
    with pytest.raises(CourseError, match="--student two"):
        students_in("xy101/two.ipynb", known=known)


def test_a_folder_of_two_may_be_a_class():
    with pytest.raises(CourseError, match="--inside xy101, if the students are one, two"):
        students_in("xy101/one/a.ipynb", "xy101/two/b.ipynb")
    with pytest.raises(CourseError, match="--student one"):
        students_in("xy101/one/a.ipynb", "xy101/two/b.pdf")


def test_the_batch_itself_may_be_the_students_folder():
    for path in "hw.ipynb", "homework/hw.ipynb":
        assert [each.id for each in students_in(path, source="one")] == ["one"]
    assert [each.id for each in students_in("a.ipynb", source="one_11_501_work.zip")] == ["11"]
    with pytest.raises(CourseError, match="--student NAME"):
        students_in("homework/hw.ipynb", source="submissions.zip")


def test_one_student_at_a_time(course, tmp_path, capsys):
    course.grade({"one/homework/hw.ipynb": sitting()})
    course.grade({"two/homework/hw.ipynb": sitting("0")})
    before = course.rows()
    unclear = zipped(tmp_path / "a.zip", {"xy101/six/hw.ipynb": sitting()})
    assert course.run("grade", unclear) == 1
    assert "--student six" in capsys.readouterr().err and course.rows() == before
    assert course.run("grade", unclear, "--inside", "xy101") == 0
    assert course.run("grade", unclear, "--student", "ten") == 0
    scores = {row["student"]: row["score"] for row in course.rows()}
    assert scores == {"one": "3", "two": "0", "six": "3", "ten": "3"}


def test_formgrader_has_no_missing_name_to_call_none(course):
    course.grade({"one/a.ipynb": b"", "anon_aB3dE_5_a.ipynb": b""})
    with sqlite3.connect(course.root / "gradebook.db") as db:
        db.execute("UPDATE student SET first_name = NULL")
    course.grade({"Student Two_7_assignsubmission_file/a.ipynb": b""})
    with course.gradebook() as gradebook:
        names = {(student.first_name, student.last_name) for student in gradebook.students}
    assert names == {("", "one"), ("", "anon_aB3dE"), ("Student", "Two")}


def test_the_assignments_own_files_handed_back_get_no_row(course, capsys):
    data, module = b"x,y\n1,2\n", b"def helper():\n    return 1\n"
    written(course.root / "source" / "exam", {"data/a.csv": data, "helper.py": module})
    course.grade(
        {
            "one_11_501_exam.ipynb": sitting(),
            "one_11_502_a-1.csv": data.replace(b"\n", b"\r\n"),
            "one_11_503_helper.py": module,
            "Two_7_assignsubmission_file_exam.ipynb": sitting(),
            "Two_7_assignsubmission_file_helper.py": module + b"mine = 2\n",
            "six/a.csv": data,
            "data/a.csv": data,
        }
    )
    assert {(row["student"], row["file"][-6:], row["status"]) for row in course.rows()} == {
        ("11", ".ipynb", "needs marking"),
        ("7", ".ipynb", "needs review"),
        ("7", "per.py", "not a notebook"),
        ("six", "", "nothing handed in"),
    }
    assert ".csv" not in capsys.readouterr().out.replace("grades.csv", "")
