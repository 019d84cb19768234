"""Who handed in what, in every layout; and the limits on an archive."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlnotes.course.lessons import CourseError, lesson_names
from mlnotes.course.reading import Unreadable
from mlnotes.grading.collect import archive
from mlnotes.grading.collect.archive import Entry, list_entries
from mlnotes.grading.collect.students import KnownNames, by_student
from mlnotes.grading.record.ledger import Student
from tests.grading.classes import FILE, LESSON, as_bytes, blank, sitting, written, zipped

MOODLE = "_assignsubmission_file"


def students_in(*paths, source="batch.zip", known=None):
    entries = [Entry(tuple(path.split("/")), load=bytes) for path in paths]
    return by_student(entries, source, KnownNames([LESSON], {}, known or {}))


@pytest.mark.parametrize(
    "paths, expected",
    [
        (["onestudent_11_501_a_1_2_b.ipynb"], [("11", "onestudent")]),
        (["one_de_student_LATE_11_501_a.ipynb"], [("11", "one_de_student")]),
        (["élève_11_501_a.ipynb", "two_12_text.html"], [("11", "élève"), ("12", "two")]),
        (["LATE_anon_aB3dE_501_a.ipynb"], [("anon_aB3dE", "")]),
        (["week/one_11_501_a.ipynb"], [("11", "one")]),
        (
            ["x/one_1_5_a.ipynb", "x/two_2_6_a.ipynb", "y/six_6_7_a.ipynb"],
            [("1", "one"), ("2", "two"), ("6", "six")],
        ),
        ([f"One, Stu_dent_7{MOODLE}_/a.ipynb"], [("7", "One, Stu_dent")]),
        ([f"Same_7{MOODLE}/a.ipynb", f"Same_8{MOODLE}_a.ipynb"], [("7", "Same"), ("8", "Same")]),
        (["one/draft_3_2024_x.ipynb", "two/draft_3_2025_x.ipynb"], ["one", "two"]),
        (["hw_3_2024_one.ipynb", "hw_3_2024_two.ipynb"], ["hw_3_2024_one", "hw_3_2024_two"]),
        (["one.ipynb", "two.ipynb"], ["one", "two"]),
        (["week/one.ipynb", "week/two.ipynb"], ["one", "two"]),
        (["a/b/one/x.ipynb", "a/b/two/x.ipynb"], ["one", "two"]),
        (["one/x.ipynb"], ["one"]),
        (["one/draft_3_2024_x.ipynb", f"one/{FILE}"], ["one"]),
        ([f"one/{LESSON}/{FILE}"], ["one"]),
        ([f"one/my-course/{FILE}"], ["one"]),
        ([f"submitted/one/{LESSON}/{FILE}"], ["one"]),
    ],
)
def test_students_in(paths, expected):
    expected = [(each, each) if isinstance(each, str) else each for each in expected]
    assert [(student.id, student.name) for student in students_in(*paths)] == expected


@given(
    st.text("abcé_'-", min_size=1, max_size=12),
    st.integers(1, 10**9),
    st.booleans(),
    st.text("ab_12 .-LATE", max_size=20),
)
def test_a_canvas_name_is_read_back_whatever_the_file_is_called(name, id, late, called):
    found = students_in(f"{name}_{'LATE_' * late}{id}_77_{called}.ipynb")
    (entry,) = found[Student(str(id), name, "canvas")]
    assert (entry.late, entry.attempt) == (late, 77)


def test_a_canvas_class(course):
    inner = zipped(io.BytesIO(), {"work/a.ipynb": sitting(), "__MACOSX/work/._a.ipynb": b"x"})
    course.grade(
        {
            "one_LATE_11_502_exam-1.ipynb": sitting(),
            "one_11_501_exam.ipynb": sitting("0"),
            "one_LATE_11_503_notes.pdf": b"%PDF",
            "two_12_504_work.zip": inner.getvalue(),
            "three_13_505_work.zip": b"PK broken",
            "four_14_506_other.ipynb": {"cells": [{"source": "print(1)"}]},
            "five_15_507_exam.ipynb": sitting(),
            "five_15_508_exam-1.ipynb": b"",
            "__MACOSX/._one_11_501_exam.ipynb": b"x",
            ".DS_Store": b"x",
        }
    )
    rows = course.rows()
    assert [(row["student"], row["score"], row["status"]) for row in rows] == [
        ("11", "", "superseded"),
        ("11", "", "not a notebook"),
        ("11", "3", "needs marking"),
        ("12", "3", "needs marking"),
        ("13", "", "unreadable"),
        ("14", "", "unknown lesson"),
        ("15", "", "unreadable"),
        ("15", "3", "needs review"),
    ]
    assert rows[2]["note"].startswith("Late.")
    assert "may be later" in rows[-1]["note"]


def test_a_folder_for_each_student(course, tmp_path):
    files = {
        "one/exam.ipynb": sitting(),
        "one/.ipynb_checkpoints/exam-checkpoint.ipynb": sitting("0"),
        "one/backups/exam.2024.ipynb": sitting("0"),
        "two/.DS_Store": b"",
        "four/exam/exam.ipynb": sitting(),
        "four/exam/timestamp.txt": b"2024-03-01 12:00:00.000000 UTC",
    }
    folder = written(tmp_path / "in", files)
    (folder / "three").mkdir()
    (folder / "three" / "exam.ipynb").symlink_to(course.root / "source" / "exam" / "exam.ipynb")
    assert course.run("grade", folder) == 0
    assert [(row["student"], row["score"], row["status"]) for row in course.rows()] == [
        ("four", "3", "needs marking"),
        ("one", "3", "needs marking"),
        ("three", "", "unreadable"),
        ("two", "", "nothing handed in"),
    ]
    with course.gradebook() as gradebook:
        assert str(gradebook.find_submission("exam", "four").timestamp) == "2024-03-01 12:00:00"
        gradebook.update_or_create_assignment("exam", duedate="2024-02-01 00:00:00 UTC")
    assert course.run("grade", course.root / "submitted") == 0
    assert len(course.rows()) == 4
    assert course.rows()[0]["note"].startswith("Late.")


def test_blank_lessons_in_a_whole_course_folder_are_not_zeros(course):
    names = lesson_names()[:4]
    files = {f"one/my-course/{name}.ipynb": blank(name) for name in names}
    course.grade(files | {"one/my-course/exam.ipynb": sitting()})
    found = {row["lesson"]: (row["score"], row["status"]) for row in course.rows()}
    assert found == {"exam": ("3", "needs marking")} | dict.fromkeys(names, ("", "not started"))


def test_a_moodle_number_can_be_two_people(course):
    course.grade({f"Student One_7{MOODLE}/a.ipynb": sitting()})
    course.grade({f"Student Two_7{MOODLE}/a.ipynb": blank()})
    found = [(row["student"], row["name"], row["lesson"]) for row in course.rows()]
    assert found == [("7", "Student Two", LESSON), ("7", "Student One", "exam")]
    with course.gradebook() as gradebook:
        assert [student.last_name for student in gradebook.students] == ["One", "Two"]


def test_no_path_leaves_the_course(course, tmp_path):
    paths = ["../../one/a.ipynb", f"{tmp_path}/two/a.ipynb", "..\\three\\a.ipynb", "C:/a.ipynb"]
    rows = course.grade(dict.fromkeys(paths, sitting()))
    assert [row["score"] for row in rows.values()] == ["3"] * 4
    assert {path.name for path in tmp_path.iterdir()} == {"class", "class.zip"}


def test_archives_past_the_limits_are_refused(tmp_path, monkeypatch):
    path = zipped(tmp_path / "a.zip", {f"{n}.ipynb": b"x" * 100 for n in range(5)})
    monkeypatch.setattr(archive, "MAX_BYTES", 499)
    with pytest.raises(CourseError, match="unpacks to more than"):
        list_entries(path, tmp_path)
    monkeypatch.setattr(archive, "MAX_FILES", 3)
    with pytest.raises(CourseError, match="more than 3 files"):
        list_entries(path, tmp_path)


def test_one_students_huge_file_or_zip_is_only_their_problem(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE", 5000)
    monkeypatch.setattr(archive, "MAX_INNER_FILES", 2)
    many = zipped(io.BytesIO(), dict.fromkeys("abc", b"")).getvalue()
    path = zipped(tmp_path / "a.zip", {"a.ipynb": b"x" * 5001, "b.zip": many, "c.ipynb": b"fine"})
    huge, crowded, fine = list_entries(path, tmp_path)
    for entry, cause in (huge, "the limit is"), (crowded, "more than 2 files"):
        with pytest.raises(Unreadable, match=cause):
            entry.read()
    assert fine.read() == b"fine"


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_member_that_understates_its_size_is_unreadable(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as file:
        file.writestr("a.ipynb", b"0" * 100_000)
        file.infolist()[0].file_size = 10
    with pytest.raises(Unreadable):
        list_entries(tmp_path / "a.zip", tmp_path)[0].read()


@pytest.mark.parametrize("method", [9, 12, 14, 93])  # Deflate64, bzip2, LZMA, Zstandard
def test_an_unusual_compression_is_not_unpacked(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as file:
        file.writestr("a.ipynb", b"0")
        file.infolist()[0].compress_type = method
    with pytest.raises(Unreadable, match="zip it again in the ordinary way"):
        list_entries(tmp_path / "a.zip", tmp_path)[0].read()


@pytest.mark.parametrize(
    "content, message",
    [(None, "does not exist"), (b"PK\x03\x04cut", "cannot be opened as a zip")],
)
def test_a_bad_download_makes_no_course(course, tmp_path, capsys, content, message):
    if content:
        (tmp_path / "a.zip").write_bytes(as_bytes(content))
    assert course.run("grade", tmp_path / "a.zip") == 1
    assert message in capsys.readouterr().err
    assert not (course.root / "gradebook.db").exists()
