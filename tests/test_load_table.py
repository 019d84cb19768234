"""Tables as people really save them give the clean table's numbers, or a message with the cause."""

import datetime
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlnotes.datasets import houses, load_table, table
from mlnotes.paths import DATA
from mlnotes.spreadsheets import files
from mlnotes.spreadsheets.numerals import read_numeral

CLEAN = "size,town,price\n1500,Zürich,215.5\n896,Bern,105\n1329,Zürich,1172.25\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [["size", "town", "price"], [1500, "Zürich", 215.5], [896, "Bern", 105]]
ROWS.append([1329, "Zürich", 1172.25])


def assert_clean(data):
    assert [name.lower() for name in data.feature_names] == ["size", "town=bern", "town=zürich"]
    assert data.X.tolist() == [[1500, 0, 1], [896, 1, 0], [1329, 0, 1]]
    assert data.y.tolist() == [215.5, 105, 1172.25]


@pytest.fixture
def load(tmp_path):
    def load(content, target="price", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return load_table(path, target, **options)

    return load


def with_x(*cells, separator=";"):
    """A table whose one feature, x, has these cells."""
    rows = [("x", "price"), *((cell, "7") for cell in cells)]
    return "\n".join(map(separator.join, rows))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(path)
    return path


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "byte order mark": CLEAN.replace("size", '"size"').encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": EUROPEAN.replace("215,5", "215,5 €").replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "spaces and quotes": CLEAN.replace(",", " , ").replace("Bern", '"Bern"'),
    "header case": CLEAN.replace("size,town,price", "Size, TOWN ,PRICE"),
    "category case": CLEAN.replace("1329,Zürich", "1329, ZU\u0308RICH\xa0"),
    "category with a full stop": CLEAN.replace("1329,Zürich", "1329,Ｚürich."),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "titles": "Houses, sold, 2020, all\nTarget;price\n\n" + EUROPEAN,
    "title named as the target": "Price,,\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "footnotes": CLEAN + "\nSource: a survey\n3 rows,,\n",
    "comment": CLEAN.replace("896", "# checked\n896"),
    "repeated header": CLEAN.replace("896", "size,town,price\n896"),
    "thousands": CLEAN.replace("1500", '"1,500"').replace("1172.25", '"$1,172.25"'),
    "european thousands": EUROPEAN.replace("1500", "1.500").replace("1172", "1.172"),
    "quoted decimal commas": CLEAN.replace("215.5", '"215,5"').replace("1172.25", '"1172,25"'),
    "pandas index": pd.read_csv(io.StringIO(CLEAN)).to_csv(),
    "R's row names": pd.read_csv(io.StringIO(CLEAN)).set_axis(list("abc")).to_csv(quoting=2),
    "spaces alone": CLEAN.replace("896", "  \n , , \n896"),
    "title over two lines": '"Houses,\nsold"\n' + CLEAN,
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_numbers(load, form):
    assert_clean(load(SAVED[form]))


def test_what_was_changed_is_in_the_repr(load):
    assert "'Source: a survey'" in repr(load(SAVED["footnotes"]))
    assert "read 1.500 as 1500" in repr(load(SAVED["european thousands"]))
    assert "'ZÜRICH' as 'Zürich'" in repr(load(SAVED["category case"]))


def test_workbooks(tmp_path):
    path = tmp_path / "book.xlsx"
    titled = [["Houses"], [], *([None, *row] for row in ROWS), [], [None, "Source: a survey"]]
    assert_clean(load_table(workbook(path, About=[["Read me"]], Data=titled), "price"))
    workbook(path, Old=ROWS[:2], New=ROWS)
    with pytest.raises(ValueError, match="2 sheets have a column 'price'.*'Old', 'New'"):
        load_table(path, "price")
    assert_clean(load_table(path, "price", sheet="new"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.xml", "")
    with pytest.raises(ValueError, match="not an xlsx workbook"):
        load_table(path, "price")


def edited_workbook(path, change, rows=ROWS):
    book = openpyxl.load_workbook(workbook(path, Data=rows))
    change(book["Data"])
    book.save(path)
    return path


def test_merged_cells(tmp_path):
    path, rows = tmp_path / "book.xlsx", [["Houses"], *(ROWS[i] for i in (0, 1, 3, 2))]

    def title_and_town(page):
        page.merge_cells("A1:C1")
        page.merge_cells("B3:B4")

    data = load_table(edited_workbook(path, title_and_town, rows), "price")
    assert data["town"].tolist() == ["Zürich", "Zürich", "Bern"]
    edited_workbook(path, lambda page: page.merge_cells("A3:B3"))
    with pytest.raises(ValueError, match="'town' is merged with the cell to its left in row 3"):
        load_table(path, "price", missing="fill")


@pytest.mark.parametrize("stored", [b"", b"0", b"896"])
def test_a_formula_counts_only_with_its_value(tmp_path, stored):
    path = edited_workbook(tmp_path / "a.xlsx", lambda page: page.cell(3, 1, "=800+96"))
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>%s</v>" % stored, old.read(name)))
    if stored == b"896":
        assert_clean(load_table(tmp_path / "b.xlsx", "price"))
    else:
        with pytest.raises(ValueError, match="'size' has formulas with no stored value in row 3"):
            load_table(tmp_path / "b.xlsx", "price", missing="fill")


def test_date_cells_are_not_numbers(tmp_path):
    rows = [["sold", "price"], [datetime.date(2024, 1, 31), 7], [datetime.date(2024, 2, 1), 8]]
    with pytest.raises(ValueError, match="'sold' holds dates"):
        load_table(workbook(tmp_path / "book.xlsx", Data=rows), "price")


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", New=ROWS, Old=ROWS[:2]))
    book["Old"].sheet_state = "hidden"
    book.save(path)
    assert_clean(load_table(path, "price"))
    book["New"]["C1"] = "rent"
    book.save(path)
    with pytest.raises(ValueError, match=r"sheet=, from 'Old' \(hidden\)"):
        load_table(path, "price")
    assert len(load_table(path, "price", sheet="Old")) == 1


def test_a_far_off_cell_is_refused_before_the_sheet_is_read(tmp_path):
    path = edited_workbook(tmp_path / "book.xlsx", lambda page: page.cell(10**6, 10**4, "x"))
    with pytest.raises(ValueError, match="more than 5,000,000 cells"):
        load_table(path, "price")


def test_data_frames():
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0], index=["a", "b", "c"])
    assert_clean(load_table(frame, "Price"))
    frame["zone"] = pd.Categorical([1, 2, 1])
    frame["pool"] = pd.array([True, None, False])
    with pytest.raises(ValueError, match="'pool' in row b"):
        load_table(frame, "price")
    data = load_table(frame, "price", missing="drop")
    assert data.columns("zone=1", "pool").tolist() == [[1, 1], [1, 0]]


def test_a_data_frame_with_lists_and_a_repeated_index():
    frame = pd.DataFrame([*ROWS[1:], [3725, "Alle", 1492.75]], [0, 1, 2, 0], ROWS[0])
    frame["tags"] = [["a"], [], ["a", "b"], []]
    with pytest.raises(ValueError, match=r"ignore_rows=\[3\]"):
        load_table(frame, "price", ignore="tags")
    assert_clean(load_table(frame, "price", ignore="tags", ignore_rows=[3]))


def test_a_real_table_equals_its_bundled_loader():
    data = load_table(DATA / "houses.csv", "price")
    np.testing.assert_array_equal(data.X[:, :9], houses().X)
    assert (data.X[:, 11:].sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    "cells, expected",
    [
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "2"], [1234.5, 2]),
        (["1,23,456", "1,000"], [123456, 1000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["-$5", "$-6", "($7.50)", "8"], [-5, -6, -7.5, 8]),
        (["12%", "−50 %"], [0.12, -0.5]),
        (["1,5E-03", "+2", ",5"], [0.0015, 2, 0.5]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_numbers_as_written(load, cells, expected):
    assert load(with_x(*cells))["x"].tolist() == expected


@given(st.integers(-(10**12), 10**12), st.sampled_from(["", ",", " ", "'"]))
def test_a_formatted_number_is_read_back(cents, gap):
    text = f"{cents / 100:,.2f}".replace(",", gap)
    assert read_numeral(text).with_point == cents / 100
    assert read_numeral(text.translate(str.maketrans(".,", ",."))).with_comma == cents / 100


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_a_clean_file_is_read_exactly(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "exact.csv"
    path.write_text(with_x(*map(repr, values), separator=","), encoding="utf-8")
    data = load_table(path, "price", trust="x", trust_rows=range(2, 2 + len(values)))
    assert data["x"].tolist() == values


def test_three_decimals_or_thousands(load):
    assert load(with_x("1.234", "2.500", separator=","))["x"].tolist() == [1.234, 2.5]
    for text in with_x("1.234", "12"), with_x('"1,234"', "12", separator=","):
        with pytest.raises(ValueError, match=r"'x' is ambiguous: '1[.,]234' \(row 2\).*decimal="):
            load(text)
    assert load(with_x("1.234"), decimal=",")["x"].tolist() == [1234]
    assert load(with_x("1.234"), decimal=".")["x"].tolist() == [1.234]
    with pytest.raises(ValueError, match="cannot be read with decimal=',': '1.5'"):
        load(with_x("1.5"), decimal=",")


@pytest.mark.parametrize(
    "content, cause",
    [
        (with_x("10", "1O", "12"), r"'x' mixes text, in '1O' \(row 3\)"),
        (with_x("10", "inf"), "'x' mixes text, in 'inf'"),
        (with_x("1.5", "2,5"), "'x' mixes decimal commas"),
        (EUROPEAN.replace("1500", "1,500").replace("1329", "1,329"), "'size' is ambiguous"),
        (with_x("1.200 €", "1.350 €", separator=","), "'x' is ambiguous: '1.200 €'"),
        ("Rent (€),price\n1.200,45.5\n1.350,50.5", "'Rent .€.' is ambiguous"),
        (with_x("950", "1.200", "875", separator=","), "'x' is ambiguous: '1.200'"),
        (with_x("1.5", '"1,125"', "2.25", separator=","), r"'1,125' \(row 3\) could be a slip"),
        (with_x("15.5", "1,125", "22.25"), r"'1,125' \(row 3\) could be a slip"),
        (with_x("1,5", "1.125", "2,25"), r"'1.125' \(row 3\) could be a slip"),
        (with_x("$1", "€2"), "'x' mixes units"),
        (with_x("5%", "5"), "'x' mixes units"),
        (with_x("12 kg", "13 kg"), "'x' holds numbers inside text"),
        (with_x("01.02.2024", "02.02.2024"), r"'x' holds dates.*ignore=\['x'\]"),
        (with_x("Jan 5, 2024", "May 6, 2024"), "'x' holds dates"),
        (with_x(*(f"Student {c}" for c in "ABCDEFGHIJKL")), "'x' has 12 different texts"),
        (with_x("word " * 50), "'x' holds long texts"),
        (with_x("", "NA"), "'x' has no values"),
        ("HouseId,x,price\n1,5,7\n2,5,8", "'HouseId' only identifies the rows"),
        ("x,x,price\n1,2,3", "'x' appears twice"),
        ("x,,price\n1,2,3", "'unnamed 2' has values but no name"),
        (CLEAN.replace("215.5", "215,5"), "Row 2 has 4 cells but the header names 3"),
        (CLEAN.replace("Bern", '"Bern'), "Row 3 cannot be read.*quotation mark"),
        (CLEAN.replace("Bern", '"Bern').replace("9,Zürich", '9,"Zürich"'), "Row 3 cannot be read"),
        (CLEAN + ",Total,1492.75", "Row 5 is a row of totals"),
        (CLEAN + "3725,Summe,1492.75", "Row 5 is a row of totals"),
        (CLEAN + "700", "'price' in row 5"),
        (CLEAN + ",Basel", "'price' in row 5"),
        (CLEAN.replace("price", "prices"), "no column 'price'. Did you mean 'prices'"),
        ("size price\n1 2", "only one column"),
        ("size,price\n", "no rows of data"),
        ("", "is empty"),
        (CLEAN.encode("utf-16-le"), "name its encoding"),
    ],
)
def test_what_is_unclear_is_named(load, content, cause):
    with pytest.raises(ValueError, match=f"table.csv: .*{cause}"):
        load(content)


def test_one_error_names_every_bad_column_and_options_settle_them(load):
    text = "sold,beds,price\n2024-01-05,2,7\n2024-01-06,3+,8\n"
    with pytest.raises(ValueError, match=r"(?s)'sold' holds dates.*'beds' mixes"):
        load(text)
    assert load(text, ignore="Sold", categories=["beds"]).feature_names == ["beds=2", "beds=3+"]


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", "NULL", "?", "-", "None", "#DIV/0!"])
def test_a_gap_among_numbers_is_reported(load, gap):
    with pytest.raises(ValueError, match=r"(?s)'x' in row 3\..*missing=\"drop\""):
        load(with_x("1", gap, "3"))


def test_dropping_and_filling(load):
    text = "x,town,price\n1,Bern,10\n,Bern,20\n2,,30\n9,Bern,40\n50,Bern,\n"
    dropped = load(text, missing="drop")
    assert dropped.y.tolist() == [10, 40] and "rows 3, 4, 6" in repr(dropped)
    filled = load(text, missing="fill")
    assert filled.columns("x", "town=(missing)").tolist() == [[1, 0], [2, 0], [2, 1], [9, 0]]
    assert "Left out for missing values: row 6" in repr(filled)
    kept = load(text, missing="keep")
    np.testing.assert_array_equal(kept["x"], [1, np.nan, 2, 9])
    assert kept.feature_names == filled.feature_names and kept.y.tolist() == filled.y.tolist()


def test_a_row_that_is_short_of_a_cell_is_not_filled_unasked(load):
    text = "price,x,y\n7,1,20\n8,30\n9,2,\n"
    with pytest.raises(ValueError, match=r"Row 3 has fewer cells.*trust_rows=\[3\]"):
        load(text, missing="fill")
    assert load(text, missing="fill", trust_rows=[3])["y"].tolist() == [20, 20, 20]


def test_words_that_only_look_like_gaps(load):
    assert load(with_x("None", "Attached")).feature_names == ["x=Attached", "x=None"]
    assert load(with_x("NA", "EU"), categories="x").feature_names == ["x=EU", "x=NA"]


@pytest.mark.parametrize(
    "labels",
    [("1. Male", "2. Female"), ("1. <=Good", "2. >=Fair"), ("1st", "2nd"), ("0-9", "10-19")],
)
def test_numbered_categories(load, labels):
    assert load(with_x(*labels)).feature_names == [f"x={label}" for label in labels]


def test_thousands_that_no_decimal_could_be_mistaken_for(load):
    assert load(with_x("950.5", "1,125"))["x"].tolist() == [950.5, 1125]
    assert load(with_x("1.5", "1,125"), trust="x")["x"].tolist() == [1.5, 1125]
    assert load(with_x("1.200 €", separator=","), decimal=",")["x"].tolist() == [1200]


@pytest.mark.parametrize("cell, cause", [("1.200", "is ambiguous"), ("inf", "mixes text")])
def test_a_doubtful_cell_far_down_a_column(load, cell, cause):
    with pytest.raises(ValueError, match=rf"'x' {cause}.*\(row 202\)"):
        load(with_x(*["950", "875"] * 100, cell, separator=","))


def test_a_text_target_keeps_its_labels(load):
    data = load(CLEAN, target="town")
    assert (data.y.tolist(), data.feature_names) == (
        ["Zürich", "Bern", "Zürich"],
        ["size", "price"],
    )


def test_a_named_encoding(load):
    assert load("x,цена\n1,2".encode("cp1251"), "цена", encoding="cp1251").y.tolist() == [2]
    assert_clean(load(CLEAN, encoding="utf-8-sig"))
    assert_clean(load(CLEAN.encode("utf-16-le"), encoding="utf-16-le"))


@pytest.mark.parametrize(
    "module, limit, cause",
    [
        (files, "MAX_MEGABYTES", "larger than"),
        (files, "MAX_UNPACKED_MEGABYTES", "unpacks to"),
        (files, "MAX_CELLS", "more than 0 cells"),
        (table, "MAX_FEATURE_CELLS", "categories of 'town'"),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(ValueError, match=cause):
        load_table(workbook(tmp_path / "book.xlsx", Data=ROWS), "price")
