"""What every class in mlnotes.models promises."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import DataConversionWarning
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from mlnotes import models
from mlnotes.models import NotFittedError
from mlnotes.models.base import Classifier, Regressor

ALL = [getattr(models, name) for name in models.__all__]
CLASSIFIERS = [model for model in ALL if issubclass(model, Classifier)]
REGRESSORS = [model for model in ALL if issubclass(model, Regressor)]

every_model = pytest.mark.parametrize("kind", ALL)
every_classifier = pytest.mark.parametrize("kind", CLASSIFIERS)
supervised = pytest.mark.parametrize("kind", CLASSIFIERS + REGRESSORS)


def data(kind, m=60):
    """Three well-parted groups in 16 columns, which also pass for 4 × 4 images."""
    rng = np.random.default_rng(0)
    y = np.arange(m) % 3
    centers = rng.permuted(np.tile([[-5], [0], [5]], 16), axis=0)  # parted in every column
    X = centers[y] + rng.normal(0, 0.5, (m, 16))
    return X, 10.0 * y if kind in REGRESSORS else y


def test_every_model_of_the_design_is_there():
    assert len(set(ALL)) == 19


# ConvNet takes only images, so test_networks.py draws the checks' tables as pictures for it.
@pytest.mark.parametrize("kind", [kind for kind in ALL if kind is not models.ConvNet])
@pytest.mark.filterwarnings("ignore")
def test_it_passes_scikit_learns_estimator_checks(kind):
    few = {"n_estimators": 10} if "n_estimators" in kind().get_params() else {}
    results = check_estimator(kind(**few), on_fail=None)
    failed = {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    }
    assert failed == {}
    assert sum(each["status"] == "passed" for each in results) > 30


@every_model
def test_it_works_in_a_pipeline_a_search_and_cross_validation(kind):
    X, y = data(kind)
    assert (is_classifier(kind()), is_regressor(kind())) == (
        kind in CLASSIFIERS,
        kind in REGRESSORS,
    )
    name, default = next(iter(kind().get_params().items()))
    pipeline = make_pipeline(StandardScaler(), kind())
    grid = {f"{kind.__name__.lower()}__{name}": [default]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, y)
    assert search.best_score_ == pytest.approx(cross_val_score(pipeline, X, y, cv=2).mean())
    np.testing.assert_allclose(search.predict(X), clone(pipeline).fit(X, y).predict(X))


@every_model
def test_a_quick_fit_is_silent_and_leaves_its_input_alone(kind, capsys):
    X, y = data(kind)
    X.flags.writeable = y.flags.writeable = False
    model = kind()
    with warnings.catch_warnings(action="error"):
        assert model.fit(X, y) is model
        assert model.predict(X).shape == (60,)
    assert capsys.readouterr().out == ""


@supervised
def test_it_learns_an_easy_problem(kind):
    X, y = data(kind, 90)
    assert kind().fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.9


@every_model
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_the_same_data_gives_the_same_model_however_it_arrives(kind):
    X, y = data(kind)
    expected = kind().fit(X, y).predict(X)
    model = kind().fit(X[:30, :9], y[:30]).fit(pd.DataFrame(X), pd.Series(y, index=range(5, 65)))
    np.testing.assert_allclose(model.predict(X.tolist()), expected, atol=1e-6)
    np.testing.assert_allclose(model.predict(X[:1]), expected[:1], atol=1e-6)


@every_model
def test_a_fit_outlives_its_data_and_a_pickle(kind):
    X, y = data(kind)
    model, new = kind().fit(X, y), X.copy()
    expected = model.predict(new)
    X[:], y[:] = 0, 0
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(new), expected)


@every_model
def test_it_needs_a_fit_that_succeeded(kind):
    X, y = data(kind)
    model = kind()
    with pytest.raises(NotFittedError, match="not fitted"):
        model.predict(X)
    with pytest.raises(ValueError):
        model.fit(X, y).fit(X * np.nan, y)
    with pytest.raises(NotFittedError):
        model.score(X, y)


@every_model
def test_bad_rows_are_refused(kind):
    X, y = data(kind)
    model = kind().fit(X, y)
    holed = X.copy()
    holed[3, 2] = np.nan
    for bad, cause in [(holed, "X contains NaN"), (X[:, 0], "Reshape"), (X[:0], "0 sample")]:
        with pytest.raises(ValueError, match=cause):
            kind().fit(bad, y)
        with pytest.raises(ValueError, match=cause):
            model.predict(bad)
    with pytest.raises(ValueError, match="9 features.*16"):
        model.predict(X[:, :9])
    for frame in (pd.DataFrame(X), pd.DataFrame(X).add_prefix("x")):
        with pytest.raises(ValueError, match="same order"):
            model.fit(frame, y).predict(frame.iloc[:, ::-1])


@supervised
def test_bad_targets_are_refused(kind):
    X, y = data(kind)
    model = kind().fit(X, y)
    for bad, cause in [
        (np.c_[y, y], "1d array"),
        (y[1:], "60 rows but y has 59"),
        (np.append(y[1:], np.nan), r"y\[59\] is nan"),
        (None, "1d array"),
    ]:
        with pytest.raises(ValueError, match=cause):
            kind().fit(X, bad)
        with pytest.raises(ValueError, match=cause):
            model.score(X, bad)
    with pytest.warns(DataConversionWarning):
        assert kind().fit(X, y[:, None]).score(X, y[:, None]) == model.score(X, y)


@every_model
def test_bad_settings_are_named(kind):
    for name, default in kind().get_params().items():
        if not isinstance(default, bool):
            with pytest.raises(ValueError, match=name):
                kind(**{name: "nonsense"}).fit(*data(kind))


@every_model
def test_repr_shows_what_differs_from_the_defaults(kind):
    assert repr(kind()) == f"{kind.__name__}()"
    for name in kind().get_params():
        assert repr(kind(**{name: 77})) == f"{kind.__name__}({name}=77)"


@every_classifier
@pytest.mark.parametrize("names", [["pear", "fig", "yam"], [7, -1, 3], [True, False, True]])
def test_labels_come_out_as_they_went_in(kind, names):
    X, codes = data(kind)
    y = np.array(names)[codes]
    model = kind().fit(X, y.tolist())
    assert model.classes_.tolist() == sorted(set(names))
    assert model.predict(X).dtype == y.dtype
    assert model.score(X, y) > 0.9
    if hasattr(model, "predict_proba"):
        chances = model.predict_proba(X)
        np.testing.assert_allclose(chances.sum(axis=1), 1)
        assert chances.min() >= 0
        np.testing.assert_array_equal(model.classes_[chances.argmax(axis=1)], model.predict(X))


@every_classifier
def test_bad_labels_are_refused(kind):
    X, _ = data(kind, 6)
    words = ["a", "b", "a", "b", "a"]
    for bad, cause in [
        (["a"] * 6, "single class"),
        ([*words, None], r"y\[5\] is None"),
        ([*words, np.nan], r"y\[5\] is nan"),
        (pd.Series([*words, None], dtype="string"), r"y\[5\] is <NA>"),
        ([*words, 1], "all text or all numbers"),
        (X[:, 0], "continuous"),
    ]:
        with pytest.raises(ValueError, match=cause):
            kind().fit(X, bad)
