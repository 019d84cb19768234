"""The capstone's two promises: a fair bar, and a study that runs on any table."""

import numpy as np
import pytest

from mlnotes import models
from mlnotes.checking import examine
from mlnotes.course.lessons import solution
from mlnotes.exercises import find
from mlnotes.plots.study import rounded
from mlnotes.scaling import standardize
from mlnotes.study import fill_gaps
from mlnotes.validation import standard_error


@pytest.mark.parametrize(
    ("model", "scaled", "passes"),
    [
        (models.GaussianNB(), False, True),
        (models.DecisionTreeClassifier(), False, True),
        (models.SVM(), True, True),
        (models.KNeighborsClassifier(), True, True),
        (models.KNeighborsClassifier(), False, False),
        (models.KNeighborsClassifier(1), False, False),
    ],
    ids=repr,
)
def test_the_bar_separates_sound_from_careless(model, scaled, passes):
    def answer(X, y, X_new):
        _, mu, sigma = standardize(X) if scaled else (X, 0, 1)
        return model.fit((X - mu) / sigma, y).predict((X_new - mu) / sigma)

    assert {examine(find("name_the_penguins"), answer, s).passed for s in range(10)} == {passes}


@pytest.mark.filterwarnings("ignore::mlnotes.models.ConvergenceWarning")
@pytest.mark.parametrize("target", ["rent", "band", "dear"])
def test_the_study_runs_on_a_table_of_ones_own(tmp_path, target):
    rng = np.random.default_rng(0)
    lines = [f"area;town;floor;{target}"]
    for area in rng.integers(20, 120, 48):
        value = {"rent": 900 * area, "band": ["$", "$$", "$$$"][area // 45], "dear": int(area > 70)}
        town, floor = rng.choice(["Upton", "Downton", ""]), rng.choice(["1", "2", "5", ""])
        lines.append(f"{area};{town};{floor};{value[target]}")
    path = tmp_path / "flats.csv"
    path.write_text("\n".join(lines), encoding="utf-8")
    own, study = f"data = datasets.load_table({str(path)!r}, {target!r}, missing='keep')", {}
    for cell in solution("24_capstone").cells:
        if cell.cell_type == "code" and "cars = " not in cell.source and "check_" not in cell.id:
            source = cell.source.replace("data = datasets.cars()", own)
            exec(source.replace("\nplot.", "\nshown = plot."), study)
            if "shown" in study:
                study.pop("shown")._repr_mimebundle_()
    assert study["classify"] == (target != "rent")
    assert np.isnan(study["X_train"]).any() and np.isnan(study["X_test"]).any()
    baseline, model = study["results"].values()
    assert model[0] < baseline[0]


def test_gaps_are_filled_from_the_training_rows_alone():
    X = [[1, np.nan], [np.nan, np.nan], [2, np.nan], [9, np.nan]]
    assert fill_gaps([[np.nan, np.nan], [500, 7]], X).tolist() == [[2, 0], [500, 7]]


def test_the_standard_error_is_the_sample_spread_over_root_k():
    assert standard_error([3, 5]) == pytest.approx(1)
    with pytest.raises(ValueError, match="at least two"):
        standard_error([3])


def test_errors_are_shown_to_three_figures_in_any_units():
    assert [rounded(v) for v in (0, 0.03521, 3.1, 253_480)] == ["0", "0.0352", "3.10", "253,000"]
