"""What every model shares. scikit-learn supplies the plumbing, so the models work in its tools.

A model keeps each argument of `__init__` under the same name, and lists a rule for each in `rules`.
Whatever `fit` learns ends in an underscore. The two decorators do for a method what `expects` does
for a function: its body sees only well-formed arrays.
"""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mlnotes.arrays import ALREADY_CHECKED, Matrix, Rule, Vector, labels, numbers, without_checks
from mlnotes.validation import accuracy, r_squared

Method: TypeAlias = Callable[..., Any]


class ScaleWarning(UserWarning):
    """The columns' units hide most of them from the model, so the fit may be poor."""


def checks_training_data(fit: Method) -> Method:
    """Before a fit, check the settings, X and y. Nothing is left of an earlier or a failed fit."""

    @functools.wraps(fit)
    def checked_fit(model: "Model", X: Any, y: Any = None) -> Any:
        model._forget()
        try:
            if not ALREADY_CHECKED.get():
                for name, rule in model.rules.items():
                    rule(name, getattr(model, name))
                X, y = model._training_data(X, y)
            model.n_features_in_ = X.shape[1]
            return without_checks(fit, model, X, y)
        except BaseException:
            model._forget()
            raise

    return checked_fit


def checks_new_rows(method: Method) -> Method:
    """Before a prediction, check that the model is fitted, and that X has the same columns."""

    @functools.wraps(method)
    def checked_method(model: "Model", X: Any, *args: Any, **kwargs: Any) -> Any:
        if not ALREADY_CHECKED.get():
            check_is_fitted(model)
            X = model._rows(X, reset=False)
        return without_checks(method, model, X, *args, **kwargs)

    return checked_method


class Model(BaseEstimator):
    """Settings go in when it is made, and `fit` learns the rest from data."""

    rules: ClassVar[dict[str, Rule]] = {}

    def _rows(self, X: Any, reset: bool) -> Matrix:
        """X as a matrix of finite floats. Its columns are noted if `reset`, or else compared."""
        if hasattr(X, "iloc"):  # a DataFrame: scikit-learn compares only names that are text
            X = X.rename(columns=str)
        return validate_data(self, X, reset=reset, dtype=float)

    def _training_data(self, X: Any, y: Any) -> tuple[Matrix, Any]:
        return self._rows(X, reset=True), None

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)


class Regressor(RegressorMixin, Model):
    """A model that predicts a number."""

    def _training_data(self, X: Any, y: Any) -> tuple[Matrix, Vector]:
        X = self._rows(X, reset=True)
        return X, numbers("y", _one_a_row(y, len(X)))

    def score(self, X: Any, y: Any) -> float:
        """R². A constant y has no variance to explain, so it scores 1 if predicted, or else 0."""
        predictions = self.predict(X)
        y = numbers("y", _one_a_row(y, len(predictions)))
        if np.ptp(y) == 0:
            return float(np.allclose(predictions, y, rtol=1e-9, atol=0))
        return r_squared(y, predictions)


class Classifier(ClassifierMixin, Model):
    """A model that predicts a label: one of its `classes_`, which are sorted."""

    classes_: Vector

    def _training_data(self, X: Any, y: Any) -> tuple[Matrix, Vector]:
        X = self._rows(X, reset=True)
        y = labels("y", _one_a_row(y, len(X)))
        classes = np.unique(y)
        if len(classes) == 1:
            raise ValueError(
                f"y has a single class, {y.item(0)!r}; a classifier needs more than one class."
            )
        if y.dtype.kind == "f" and (classes % 1).any() and len(classes) > min(20, len(y) / 2 + 1):
            raise ValueError(
                f"y has {len(classes)} different values, some of them fractions: it looks "
                "continuous. Use a regressor for a quantity, or y.astype(str) for classes."
            )
        return X, y

    def score(self, X: Any, y: Any) -> float:
        """Accuracy: the share of rows whose label is predicted."""
        predictions = self.predict(X)
        return accuracy(_one_a_row(y, len(predictions)), predictions)


class ProbabilisticClassifier(Classifier):
    """A classifier whose `predict_proba` gives each row a probability for each of `classes_`."""

    def predict(self, X: Any) -> Vector:
        """The likeliest label for each row of X."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def _one_a_row(y: Any, m: int) -> Any:
    """y, if it has a value for each of m rows. A single column is flattened, with a warning."""
    shape = np.asarray(y).shape
    if len(shape) != 1:
        y = column_or_1d(y, warn=True)
    if shape[0] != m:
        raise ValueError(f"X has {m} rows but y has {shape[0]} values; expected one for each row.")
    return y
