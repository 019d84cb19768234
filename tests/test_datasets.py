"""The bundled sets and the Dataset that holds them."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn import datasets as sklearn_sets

from mlnotes import datasets

SETS = {
    "houses": (2925, 9, "price"),
    "food_spending": (235, 1, "food"),
    "cars": (392, 6, "mpg"),
    "spam": (4204, 57, "label"),
    "penguins": (342, 4, "species"),
    "bikes": (8645, 9, "rentals"),
    "digits": (1797, 64, "digit"),
    "breast_cancer": (569, 30, "diagnosis"),
}


@pytest.mark.parametrize("name", SETS)
def test_shapes_and_names(name):
    m, n, target = SETS[name]
    data = getattr(datasets, name)()
    assert (data.X.shape, data.y.shape, len(data), data.target_name) == ((m, n), (m,), m, target)
    assert data.X.dtype == float and np.isfinite(data.X).all()
    assert target not in data.feature_names
    np.testing.assert_array_equal(data.X[:, -1], data[data.feature_names[-1]])
    assert f"{m} examples" in repr(data) and target in repr(data)


def test_changing_an_array_does_not_change_the_next_load():
    data = datasets.houses()
    for array in data.X, data.y, data["size"], data.columns("size"):
        array[:] = -1
    again = datasets.houses()
    assert (again.X[0, 0], again["size"][0], again.y[0]) == (1656, 1656, 215)


def test_houses():
    data = datasets.houses()
    assert data.columns("age", "size")[0].tolist() == [50, 1656]
    assert data["neighborhood"][0] == "North Ames"
    assert data["age"].min() == 0 and data["size"].max() <= 4000
    assert np.corrcoef(data["garage_cars"], data["garage_area"])[0, 1] > 0.85
    assert (data["first_floor"] + data["second_floor"] != data["size"]).sum() == 40


def test_no_email_can_be_on_both_sides_of_a_split():
    data = datasets.spam()
    assert len(np.unique(data.X, axis=0)) == len(data)
    assert set(data.y) == {"spam", "ham"}
    assert data["$"][data.y == "spam"].mean() > 5 * data["$"][data.y == "ham"].mean()


def test_penguins_say_what_is_missing():
    data = datasets.penguins()
    assert (data["sex"] == "unknown").sum() == 9
    assert "2 birds with no measurements are left out" in repr(data)


def test_bikes_are_in_time_order_and_do_not_leak():
    data = datasets.bikes()
    assert (np.diff(24 * data["day"] + data["hour"]) > 0).all()
    residual = np.linalg.lstsq(np.c_[np.ones(len(data)), data.X], data.y)[1][0]
    assert residual / len(data) > 0.5 * data.y.var()


def test_digits_and_tumours_equal_their_source():
    digits, tumours = sklearn_sets.load_digits(), sklearn_sets.load_breast_cancer()
    np.testing.assert_array_equal(datasets.digits().X, digits.data)
    np.testing.assert_array_equal(datasets.digits().y, digits.target, strict=True)
    np.testing.assert_array_equal(datasets.breast_cancer().X, tumours.data)
    np.testing.assert_array_equal(datasets.breast_cancer().y == "malignant", tumours.target == 0)


def test_wrong_requests_are_explained():
    data = datasets.houses()
    with pytest.raises(KeyError, match="Did you mean 'neighborhood'"):
        data["neighbourhood"]
    with pytest.raises(ValueError, match="'neighborhood' holds text"):
        data.columns("size", "neighborhood")
    with pytest.raises(TypeError, match="one by one"):
        data.columns(["size", "age"])
    with pytest.raises(TypeError, match=r"features are \.X"):
        X, y = data


def test_bundled_sets_need_only_numpy():
    code = "import sys, mlnotes.datasets as d; d.houses(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert not {"pandas", "openpyxl", "bs4", "matplotlib"} & set(loaded)
