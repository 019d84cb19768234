"""Rows and columns that are not data get a question, and either answer to it works."""

import ast
import re

import numpy as np
import pandas as pd
import pytest

from mlnotes.datasets import load_table
from mlnotes.paths import DATA


def flats(seed=0, m=24):
    rng = np.random.default_rng(seed)
    area = rng.uniform(25, 90, m).round(1)
    return pd.DataFrame(
        {
            "town": rng.choice(["Bern", "Basel"], m),
            "area": area,
            "age": rng.integers(1, 60, m),
            "rent": (area * rng.uniform(15, 30, m)).round(),
        }
    )


def advice(table, cause):
    """The options that the error offers, by their names."""
    with pytest.raises(ValueError, match=cause) as error:
        load_table(table, "rent", missing="keep")
    offered = re.findall(r"(\w+)=(\[.*?\]|\{.*?\})", str(error.value))
    return {option: {option: ast.literal_eval(value)} for option, value in offered}


def assert_same(data, clean):
    expected = load_table(clean, "rent", missing="keep")
    np.testing.assert_array_equal(np.c_[data.X, data.y], np.c_[expected.X, expected.y])


def summed_up(rows, figures, label):
    numbers = rows[["area", "age", "rent"]].agg(figures).round(1)
    return numbers.assign(town=label) if label else numbers


def with_summaries(clean, figures, place, label):
    groups = [clean] if place in ("first", "last") else [clean[:7], clean[7:15], clean[15:]]
    order = -1 if place in ("first", "above") else 1
    parts = [part for rows in groups for part in (rows, summed_up(rows, figures, label))[::order]]
    parts += [summed_up(clean, figures, label)] * (place == "below and last")
    return pd.concat(parts, ignore_index=True)[clean.columns]


@pytest.mark.parametrize("label", ["合計", None])
@pytest.mark.parametrize("place", ["first", "last", "above", "below", "below and last"])
@pytest.mark.parametrize("figures", ["sum", "mean", "count", "sum mean", "mean min max"])
def test_rows_that_sum_up_others(figures, place, label):
    clean = flats() if label else flats().drop(columns="town")
    table = with_summaries(clean, figures.split(), place, label)
    options = advice(table, "of totals, averages")
    assert_same(load_table(table, "rent", **options["ignore_rows"]), clean)


@pytest.mark.parametrize(
    "row",
    [
        lambda t: {"rent": t.rent.sum()},
        lambda t: {"area": t.area.mean(), "age": 1990, "rent": t.rent.sum()},
        lambda t: {"area": t.area.sum() + 0.2, "age": t.age.sum(), "rent": t.rent.sum() - 2},
        lambda t: {"town": "Mitte", **t[["area", "age", "rent"]].median()},
        lambda t: {"town": "Höchstwert", **t[["area", "age", "rent"]].max()},
        lambda t: {"town": "Total", "area": 50, "age": 20, "rent": 1234},
    ],
    ids=["gaps", "mixed", "rounded parts", "median", "greatest", "out of date"],
)
def test_an_untidy_last_row(row):
    table = pd.concat([flats(), pd.DataFrame([row(flats())])], ignore_index=True)
    assert advice(table, "Row 24 is a row of totals")["ignore_rows"] == {"ignore_rows": [24]}


@pytest.mark.parametrize("figure", ["sum", "mean"])
def test_summaries_of_long_groups(figure):
    clean = flats(m=4000).drop(columns="town")
    parts = [p for g in (clean[:1500], clean[1500:]) for p in (g, summed_up(g, [figure], None))]
    advice(pd.concat(parts, ignore_index=True), "Rows 1500, 4001 are")


def test_a_label_among_numbers_and_rows_as_the_file_counts_them(tmp_path):
    text = flats().drop(columns="town").to_csv(index=False)
    path = tmp_path / "flats.csv"
    path.write_text(f"Flats\n\n{text}Somme,{flats().age.sum()},{flats().rent.sum()}", "utf-8")
    assert_same(
        load_table(path, "rent", **advice(path, "Row 28")["ignore_rows"]), flats().iloc[:, 1:]
    )


def test_a_real_row_that_equals_a_sum():
    table = with_summaries(flats().drop(columns="town"), ["sum"], "last", None)
    assert len(load_table(table, "rent", **advice(table, "totals")["trust_rows"])) == 25


ROWS = np.arange(24)
NOT_FEATURES = {
    "from 1": (lambda t: ROWS + 1, "identifies the rows"),
    "from 1001": (lambda t: ROWS + 1001, "identifies the rows"),
    "descending": (lambda t: ROWS[::-1], "identifies the rows"),
    "in tens": (lambda t: 10 * ROWS, "identifies the rows"),
    "rows deleted": (lambda t: np.delete(np.arange(29), [2, 3, 9, 17, 20]), "identifies the rows"),
    "sorted since": (lambda t: t.rent.argsort().argsort(), "identifies the rows"),
    "20240131": (lambda t: 20240101 + t.age % 28 + 100 * (ROWS % 12), "dates written as numbers"),
    "31012024": (lambda t: 1012024 + 10**6 * (t.age % 28), "dates written as numbers"),
    "202401": (lambda t: 202401 + t.age % 12, "dates written as numbers"),
}


@pytest.mark.parametrize("kind", NOT_FEATURES)
def test_a_column_that_measures_nothing(kind):
    column, cause = NOT_FEATURES[kind]
    table = flats().assign(x=column)
    options = advice(table, f"Column 'x' .*{cause}")
    assert_same(load_table(table, "rent", **options["ignore"]), flats())
    assert load_table(table, "rent", **options["trust"])["x"].tolist() == table.x.tolist()


@pytest.mark.parametrize("column", ["area", "rent"])
@pytest.mark.parametrize("code", [-1, -99, -999, -999.9, -9999, 9999, 99999])
def test_a_code_for_a_gap(column, code):
    table, clean = flats(), flats()
    table.loc[5, column], clean.loc[5, column] = code, np.nan
    options = advice(table, rf"'{column}' .*not measured.*'{code}' \(row 5\)")
    assert_same(load_table(table, "rent", missing="keep", **options["missing_codes"]), clean)
    assert load_table(table, "rent", **options["trust"])[column][5] == code


@pytest.mark.parametrize(
    "values",
    [
        ROWS + 1990,
        [-1, 0, 1] * 8,
        [-1, 1] * 12,
        [*range(76, 100, 2), 99, *range(76, 98, 2)],
        [999, *np.random.default_rng(0).integers(600, 1500, 23)],
    ],
)
def test_numbers_that_only_resemble_those(values):
    assert load_table(flats().assign(year=values), "rent")["year"].tolist() == list(values)


@pytest.mark.parametrize("path", sorted(DATA.glob("*.csv")), ids=lambda path: path.stem)
def test_no_doubt_about_a_bundled_set(path):
    table = pd.read_csv(path)
    assert len(load_table(path, table.columns[-1])) == len(table)


def test_no_doubt_about_random_small_integers():
    rng = np.random.default_rng(0)
    for _ in range(40):
        numbers = rng.integers(
            rng.choice([2, 5, 10]), size=(rng.integers(4, 40), rng.integers(2, 7))
        )
        assert load_table(pd.DataFrame(numbers), "0").X.tolist() == numbers[:, 1:].tolist()


def test_a_row_of_medians_under_a_long_table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(20, 2000, (4000, 3)), columns=["area", "age", "rent"])
    table["town"] = rng.choice(["Bern", "Basel"], 4000)
    table.loc[4000] = [*table.iloc[:, :3].median().round().astype(int), "Mediana"]
    with pytest.raises(ValueError, match="Row 4000 is a row of totals, averages"):
        load_table(table, "rent")


def test_a_feature_may_be_the_sum_of_others():
    table = flats().assign(both=lambda t: t.area + t.age)
    assert load_table(table, "rent")["both"].tolist() == table.both.tolist()
