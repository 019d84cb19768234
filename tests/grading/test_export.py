"""Filling in the sheets that Canvas and Moodle give out, as they are after a spreadsheet."""

import csv
import io
import re
import shlex

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlnotes.course.lessons import lesson_names
from mlnotes.grading.export.columns import names_lesson
from mlnotes.grading.export.totals import by_lesson
from mlnotes.grading.record.ledger import Student, SubmittedFile
from mlnotes.grading.record.rows import GradeRow
from mlnotes.grading.tables import number, read_table, to_csv
from tests.grading.classes import LESSON, blank, read_csv, sitting, solved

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
    ["Student, Unmarked", "17", "013", "unmarked", "A", "1.00", "", ""],
]
MOODLE = [
    ["ID", "Vollständiger Name", "Status", "Bewertung", "Bestwertung", "Zuletzt geändert"],
    ["Teilnehmer/in7", 'Élève "Une", Jr', "Abgegeben", "", "100,00", "-"],
    ["Teilnehmer/in8", "Somebody Else", "Abgegeben", "", "100,00", "-"],
    ["Teilnehmer/in9", "Student Same", "Abgegeben", "", "100,00", "-"],
    ["Teilnehmer/in10", "Student Same", "Abgegeben", "", "100,00", "-"],
]


@pytest.fixture(scope="module")
def canvas(make_course):
    course = make_course().set_exam()
    course.grade(
        {
            "élèveune_LATE_11_1_a.ipynb": sitting(),
            "studentsame_12_2_a.ipynb": sitting("0"),
            "studentsame_13_3_a.ipynb": b"",
            "studentexcused_15_4_a.ipynb": sitting(),
            "stranger_99_5_a.ipynb": sitting(),
            "login6/a.ipynb": sitting(),
            "studentunmarked_17_6_a.ipynb": sitting(),
        }
    )
    course.mark("11", 1.25, "Well put.")
    for student in "12", "login6":
        course.mark(student, 0)
    return course


@pytest.fixture(scope="module")
def moodle(make_course):
    course = make_course().set_exam()
    work = {
        "Élève Une, Jr_7": sitting(),
        "Student Two_8": sitting(),
        "Student Same_9": sitting("0"),
        "Student Same_10": sitting(),
        "Student Other_21": solved(),
    }
    course.grade({f"{who}_assignsubmission_file/a.ipynb": file for who, file in work.items()})
    for student in "7", "8", "9", "10":
        course.mark(student, 0)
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
    expected = with_column(CANVAS, 5, ["8.5", "0", "2.00", "", "EX", "6", "1.00"])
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
        ("Held", "(17): needs marking, with 3 so far"),
        ("Held", f"The sheet's 1.00 stays. To mark it: mlnotes teach {canvas.root}"),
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
    rows = {row["student"]: row for row in read_csv(canvas.root / "export.csv")}
    scores = {student: row["score"] for student, row in rows.items()}
    assert scores == {"11": "4.25", "12": "0", "13": ""} | dict.fromkeys(
        ["15", "17", "99", "login6"], "3"
    )
    assert (rows["11"]["status"], rows["17"]["status"]) == ("graded", "needs marking")


@pytest.mark.parametrize(
    "lesson, title",
    [
        (LESSON, "Lesson 3 (9)"),
        (LESSON, "HW: Gradient Descent (9)"),
        (LESSON, "Week 5 - gradient descent (15 pts) (9)"),
        (LESSON, "Lesson 03: Gradient descent (9)"),
        (LESSON, "03_gradient_descent (9)"),
        (LESSON, "mlnotes lesson 3 (9)"),
        ("00_start_here", "Lesson 0 (9)"),
        ("07_normal_equation", "The normal equation (9)"),
        ("11_bias_and_variance", "Bias & variance (9)"),
        ("20_neural_networks", "Lesson 20 (9)"),
        ("exam", "Exam (9)"),
        ("hw3", "HW 3 (9)"),
    ],
)
def test_a_title_that_can_mean_nothing_else(lesson, title):
    assert names_lesson(title, lesson)


@pytest.mark.parametrize(
    "lesson, title",
    [
        *[(LESSON, f"{title} (3)") for title in ("Lesson 30", "HW 3", "Lesson 3.1", "Lesson 3b")],
        (LESSON, "Stochastic gradient descent (9)"),
        (LESSON, "Gradient descent quiz (9)"),
        (LESSON, "Gradient descent 2 (9)"),
        (LESSON, "Lesson 3 corrections (9)"),
        (LESSON, "Lesson 3: Linear algebra (9)"),
        (LESSON, "Lesson 4: Gradient descent (9)"),
        (LESSON, "Lesson 3 and lesson 4 (9)"),
        (LESSON, "Lesson 3, homework 2 (9)"),
        (LESSON, "Homework (9)"),
        ("20_neural_networks", "Lesson 21: Convolutional neural networks (9)"),
        ("exam", "Final exam (9)"),
        ("exam", "Exam 2 (9)"),
        ("exam", "Lesson (9)"),
        ("hw1_1", "HW 11 (9)"),
        ("homework", "Homework 2 (9)"),
    ],
)
def test_a_title_that_can_mean_something_else(lesson, title):
    assert not names_lesson(title, lesson)


def test_each_lessons_own_heading_names_it_and_no_other():
    headings = {name: blank(name)["cells"][0]["source"][0].strip() for name in lesson_names()}
    for name, heading in headings.items():
        for title in heading, heading.partition("·")[2], f"Lesson {heading[2:]}":
            assert [n for n in headings if names_lesson(title, n, headings[n])] == [name]


def refused(course, folder, capsys, rows, *options):
    (folder / "a.csv").write_bytes(saved(rows))
    assert course.run("export", folder / "a.csv", *options) == 1
    assert not (folder / "a-filled.csv").exists()
    return capsys.readouterr().err


def one_column(title="Exam (41)", points="10.00", other="x"):
    header = ["Student", "ID", title, *["Essay (42)"] * (other != "x")]
    rows = [header, ["Points Possible", "", points, other], ["Élève, Une", "11", "", ""]]
    return [row[: len(header)] for row in rows]


@pytest.mark.parametrize("options", [(), ("--lesson", "exam")])
def test_the_only_column_is_not_filled_for_being_the_only_one(canvas, tmp_path, capsys, options):
    rows = one_column("Midterm essay (41)")
    error = refused(canvas, tmp_path, capsys, rows, *options)
    typed = shlex.split(re.search("--lesson .*", error)[0])
    assert filled(canvas, tmp_path, rows, *typed)[2][2] == "8.5"


def test_part_of_a_title_is_not_part_of_a_number(canvas, tmp_path, capsys):
    rows = one_column("Week 21 (41)")
    assert "must name one" in refused(canvas, tmp_path, capsys, rows, "--column", "Week 2")


@pytest.mark.parametrize(
    "points, other",
    [
        *[(each, "x") for each in ("1,000.00", "1.000,00", "1 000", "1\u202f000,00", "1'000.00")],
        ("１０００．００", "x"),
        ("1,000", "7.5"),
        ("1.000", "7,50"),
    ],
)
def test_points_possible_in_any_notation(canvas, tmp_path, points, other):
    assert filled(canvas, tmp_path, one_column(points=points, other=other))[2][2] == "850"


@pytest.mark.parametrize("points", ["", "0.00", "1,000", "1.000", "ten", None])
def test_unclear_points_possible_are_asked_for(canvas, tmp_path, capsys, points):
    rows = [row for row in one_column(points=points) if None not in row]
    assert "--points" in refused(canvas, tmp_path, capsys, rows)
    assert filled(canvas, tmp_path, rows, "--points", "20")[-1][2] == "17"


@given(st.integers(1, 10**9), st.sampled_from([".,", ",.", ". ", ",\xa0", ".'"]))
def test_a_number_with_decimals_is_read_back(cents, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(".,", marks))
    assert number(written) == cents / 100


def test_a_worksheet_is_asked_about_unless_its_numbers_came_with_the_work(course, tmp_path, capsys):
    course.grade({"Student Same/a.ipynb": solved(), "Somebody Else/a.ipynb": blank()})
    assert f"--lesson {LESSON}" in refused(course, tmp_path, capsys, MOODLE[:4])
    assert [row[3] for row in filled(course, tmp_path, MOODLE[:4], "--lesson", "3")[1:]] == [
        "",
        "0",
        "100",
    ]


def test_a_worksheet_that_fits_two_batches_is_asked_about(course, tmp_path, capsys):
    folders = [f"{row[1]}_{row[0][13:]}_assignsubmission_file" for row in MOODLE[2:]]
    course.grade({f"{folder}/a.ipynb": solved() for folder in folders})
    course.grade({f"{folders[0]}/b.ipynb": sitting()})
    assert "--lesson exam" in refused(course, tmp_path, capsys, MOODLE)


def test_a_moodle_group_fills_its_members(course, tmp_path):
    course.grade({"Team A_8_assignsubmission_file/a.ipynb": solved()})
    rows = [["Identifier", "Full name", "Group", "Grade", "Maximum Grade"]]
    rows += [
        [f"Participant {n}", f"Student {n}", f"Team {t}", "", "10"] for n, t in zip("789", "ABA")
    ]
    assert [row[3] for row in filled(course, tmp_path, rows, "--lesson", "3")[1:]] == [
        "10",
        "",
        "10",
    ]


@pytest.mark.parametrize(
    "parts, expected",
    [
        ([(3, 5, "graded"), (None, 0, "unreadable")], (3, "graded")),
        ([(3, 5, "graded"), (0, 0, "needs review")], (3, "graded")),
        ([(3, 5, "graded"), (1, 4, "needs marking")], (4, "needs marking")),
        ([(3, 5, "needs marking"), (1, 4, "needs review")], (4, "needs review")),
        ([(3, 5, "needs review"), (None, 4, "unreadable")], (None, "unreadable")),
    ],
)
def test_a_lesson_is_as_its_worst_part_that_has_points(parts, expected):
    one = Student("one", "one")
    rows = [
        GradeRow(
            one, SubmittedFile("one", "", key=f"exam/{n}"), status, "", score, top, counts=True
        )
        for n, (score, top, status) in enumerate(parts)
    ]
    grade = by_lesson(rows, [])["exam"][one]
    assert (grade.score, grade.status) == expected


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
