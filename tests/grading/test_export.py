"""Filling in the sheets that Canvas and Moodle give out, as they are after a spreadsheet."""

import csv
import io
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlnotes.grading.roster import names_lesson
from mlnotes.grading.tables import read_table, to_csv
from tests.grading.classes import LESSON, Course, read_csv, sitting, solved

CANVAS = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Exam (41)", "Essay (42)", "Final"],
    ["", "", "", "", "", "Manual Posting", "", ""],
    ["    Points Possible", "", "", "", "", "10.00", "5.00", "(read only)"],
    ["Élève, Une", "11", "007", "une", "A; B", "", "4.50", "90"],
    ["Student, Same", "12", "008", "same1", "A", "", "", ""],
    ["Student, Same", "13", "009", "same2", "A", "2.00", "", ""],
    ["Student, Absent", "14", "010", "absent", "A", "", "", ""],
    ["Student, Excused", "15", "011", "excused", "A", "EX", "", ""],
    ["Student, Folder", "16", "012", "login6", "A", "", "", ""],
]
MOODLE = [
    ["ID", "Vollständiger Name", "Status", "Bewertung", "Bestwertung", "Zuletzt geändert"],
    ["Teilnehmer/in7", 'Élève "Une", Jr', "Abgegeben", "", "100,00", "-"],
    ["Teilnehmer/in8", "Somebody Else", "Abgegeben", "", "100,00", "-"],
    ["Teilnehmer/in9", "Student Same", "Abgegeben", "", "100,00", "-"],
    ["Teilnehmer/in10", "Student Same", "Abgegeben", "", "100,00", "-"],
]


@pytest.fixture(scope="module")
def canvas(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("canvas") / "class").set_exam()
    course.grade(
        {
            "élèveune_LATE_11_1_a.ipynb": sitting(),
            "studentsame_12_2_a.ipynb": sitting("0"),
            "studentsame_13_3_a.ipynb": b"",
            "studentexcused_15_4_a.ipynb": sitting(),
            "stranger_99_5_a.ipynb": sitting(),
            "login6/a.ipynb": sitting(),
        }
    )
    course.mark("11", 1.25, "Well put.")
    return course


@pytest.fixture(scope="module")
def moodle(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("moodle") / "class").set_exam()
    work = {
        "Élève Une, Jr_7": sitting(),
        "Student Two_8": sitting(),
        "Student Same_9": sitting("0"),
        "Student Same_10": sitting(),
        "Student Other_21": solved(),
    }
    course.grade({f"{who}_assignsubmission_file/a.ipynb": file for who, file in work.items()})
    return course


def saved(rows, encoding="utf-8", before="", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return (before + text.getvalue()).encode(encoding)


def workbook(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([int(c) if re.fullmatch(r"[1-9]\d*", c) else c for c in row])
    book.save(data)
    return data.getvalue()


SAVES = {
    "as downloaded": (saved, "utf-8", ","),
    "BOM and semicolons": (lambda r: saved(r, "utf-8-sig", delimiter=";"), "utf-8-sig", ";"),
    "Windows": (lambda r: saved(r, "cp1252", "sep=;\r\n", delimiter=";"), "cp1252", ";"),
    "Unicode text": (lambda r: saved(r, "utf-16", delimiter="\t"), "utf-8", ","),
    "title": (lambda r: saved([["Week 3 marks"], [], *r, ["", ""]]), "utf-8", ","),
    "workbook": (workbook, "utf-8", ","),
}


def filled(course, folder, rows, *options, save="as downloaded"):
    write, encoding, delimiter = SAVES[save]
    (folder / "sheet.csv").write_bytes(write(rows))
    assert course.run("export", folder / "sheet.csv", *options) == 0
    with (folder / "sheet-filled.csv").open(encoding=encoding, newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def with_column(rows, index, values):
    cells = [row[index] for row in rows[: -len(values)]] + values
    return [[*row[:index], value, *row[index + 1 :]] for row, value in zip(rows, cells)]


@pytest.mark.parametrize("save", SAVES)
def test_canvas(canvas, tmp_path, save):
    expected = with_column(CANVAS, 5, ["8.5", "0", "2.00", "", "EX", "6"])
    assert filled(canvas, tmp_path, CANVAS, save=save) == expected


@pytest.mark.parametrize("save", SAVES)
def test_moodle_in_another_language(moodle, tmp_path, save):
    expected = with_column(MOODLE, 3, ["60", "", "0", "60"])
    assert filled(moodle, tmp_path, MOODLE, save=save) == expected


def test_moodle_in_english_with_a_maximum_rubbed_out(moodle, tmp_path):
    rows = [
        ["Identifier", "Full name", "Grade", "Maximum Grade"],
        ["Participant 8", "Student Two", "", ""],
        ["Participant 10", "Student Same", "", "1.00E+01"],
    ]
    assert filled(moodle, tmp_path, rows) == with_column(rows, 2, ["6", "6"])


def test_what_a_person_should_know_is_listed(canvas, tmp_path, capsys):
    filled(canvas, tmp_path, CANVAS)
    lists = re.split(r"\n(?=\S)", capsys.readouterr().out)
    for heading, entry in [
        ("exam", "scaled from 5 to 10"),
        ("Waiting", "(12)"),
        ("Not filled", "(13): unreadable"),
        ("Late", "(11)"),
        ("Handed in, but", "stranger (99)"),
        ("In the sheet", "Student, Absent"),
    ]:
        assert any(text.startswith(heading) and entry in text for text in lists)
    assert "Well put." in canvas.feedback("11")


def test_an_unclear_column_is_asked_for(canvas, tmp_path, capsys):
    rows = [[*CANVAS[0][:5], "Week 1 (41)", "Week 2 (42)", "Final"], *CANVAS[1:]]
    (tmp_path / "a.csv").write_bytes(saved(rows))
    assert canvas.run("export", tmp_path / "a.csv") == 1
    assert "Week 1 (41); Week 2 (42)" in capsys.readouterr().err
    assert filled(canvas, tmp_path, rows, "--column", "week 2")[3][5:7] == ["", "4.25"]


@pytest.mark.parametrize(
    "rows, message", [([["a", "b"], ["1", "2"]], "neither"), (MOODLE, "another class")]
)
def test_the_wrong_sheet_is_refused(canvas, tmp_path, capsys, rows, message):
    (tmp_path / "a.csv").write_bytes(saved(rows[:3]))
    assert canvas.run("export", tmp_path / "a.csv") == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "a-filled.csv").exists()


def test_with_no_sheet_it_writes_a_plain_table(canvas):
    assert canvas.run("export") == 0
    scores = {row["student"]: row["score"] for row in read_csv(canvas.root / "export.csv")}
    assert scores == {"11": "4.25", "12": "0", "13": "", "15": "3", "99": "3", "login6": "3"}


@pytest.mark.parametrize(
    "title, named",
    [
        ("Lesson 3 (9)", True),
        ("HW: Gradient Descent (9)", True),
        ("Lesson 30 (3)", False),
        ("HW 3 (9)", False),
    ],
)
def test_titles(title, named):
    assert names_lesson(title, LESSON) is named


def test_a_students_text_stays_text(course):
    tag = "<img src=x onerror=alert(1)>"
    course.grade(
        {f"=1+1 {tag}/{tag}.ipynb": sitting(f"1 / 0  # {tag}", tag), f"@{tag}/a.ipynb": b""}
    )
    assert course.run("export") == 0
    for name in "grades.csv", "export.csv":
        cells = [cell for row in read_csv(course.root / name) for cell in row.values()]
        assert not any(cell.startswith(("=", "@")) for cell in cells)
    pages = [path.read_text("utf-8") for path in course.root.rglob("*.html")]
    assert len(pages) == 3
    assert all("<img" not in page and "&lt;img" in page for page in pages)


@given(st.lists(st.text('ab,;"\n é', min_size=1).filter(str.strip), min_size=2, max_size=2))
def test_cells_survive_a_round_trip(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    rows = [CANVAS[0], [*cells, *"123456"]]
    path.write_bytes(to_csv(rows, ";"))
    assert read_table(path).rows == rows
