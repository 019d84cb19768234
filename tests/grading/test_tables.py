"""A grade sheet is read cell for cell, and goes back in its own separator and encoding."""

import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlnotes.course.lessons import CourseError
from mlnotes.grading.tables import read_table, to_csv

HEADER = ["Student", "ID", "SIS User ID", "Exam (41)"]


def saved(rows, encoding="utf-8", delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(data):
        path = tmp_path_factory.getbasetemp() / "sheet.csv"
        path.write_bytes(data)
        return read_table(path)

    return read


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["José", "Müller", "Søren", "Peña", "Œuf €", "Élève"])
def test_one_accent_in_a_short_file(read, name, encoding):
    rows = [HEADER, [name, "1", "007", "NA"]]
    assert read(saved(rows, encoding)).rows == rows


@pytest.mark.parametrize(
    "name, encoding",
    [("Élève", "cp1252"), ("Élève", "utf-8-sig"), ("Ѓорѓи", "cp1251"), ("山田　太郎", "shift_jis")],
)
@pytest.mark.parametrize("delimiter", ",;")
def test_the_bytes_go_back_as_they_came(read, name, encoding, delimiter):
    rows = [HEADER, ["    Points Possible", "", "", "10,00"], [name, "1", "007", 'a\r\n"b", "c"']]
    table = read(data := saved(rows, encoding, delimiter))
    assert to_csv(table.rows, table.delimiter, table.encoding) == data


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=3, max_size=3)
)
def test_any_text_is_read_as_written(read, cells):
    rows = [HEADER, ["Student, One", *cells], ["Student, Two", "2", "", ""]]
    assert read(saved(rows)).rows == rows


def test_workbooks(read):
    book = openpyxl.Workbook()
    for row in ["Marks"], HEADER, ["One", 1, "007", 4.5], ["Two", 2, "008"]:
        book.active.append(row)
    book.active.merge_cells("A1:D1")
    book.active.merge_cells("D3:D4")
    book.save(data := io.BytesIO())
    assert read(data.getvalue()).rows[2:] == [
        ["One", "1", "007", "4.5"],
        ["Two", "2", "008", "4.5"],
    ]
    book.active["B3"] = "=0+1"
    book.save(data := io.BytesIO())
    with pytest.raises(CourseError, match="formulas with no stored value"):
        read(data.getvalue())


def test_a_table_behind_a_cover_sheet_and_off_the_corner(read):
    book, rows = openpyxl.Workbook(), [HEADER, ["One", "1", "007", "4"]]
    book.active.append(["Read me"])
    page = book.create_sheet()
    for row in [], *rows:
        page.append([None, *row])
    book.save(data := io.BytesIO())
    assert read(data.getvalue()).rows == rows


def test_an_open_quotation_mark_swallows_no_student(read):
    with pytest.raises(CourseError, match="Row 2 cannot be read"):
        read(b'Student,ID\n"One, A,1\n"Two, B",2\n')
