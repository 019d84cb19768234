"""What every model shares: its settings, the checks on its input, and its score.

A model keeps each argument of `__init__` under the same name, lists a rule for each in `_rules`,
and writes `_fit`, which sees checked arrays only. Whatever it learns ends in an underscore.
Each method that takes new rows starts with `X = self._checked(X)`.
"""

import inspect
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning, NotFittedError  # noqa

from mlnotes.arrays import Array, Matrix, Rule, Vector, at_least, numbers, shaped
from mlnotes.models.base import ScaleWarning  # noqa
from mlnotes.models.labels import as_labels, encode_labels


def optional(rule: Rule) -> Rule:
    """The same rule, with None allowed too."""
    return lambda name, value: None if value is None else rule(name, value)


def one_of(*choices: str) -> Rule:
    """The rule for a setting that is one of a few words."""

    def rule(name: str, value: Any) -> str:
        if not (isinstance(value, str) and value in choices):
            raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
        return value

    return rule


class Model:
    """Settings go in when it is made, and `fit` learns the rest from data."""

    _rules: ClassVar[dict[str, Rule]] = {}  # `seed` needs no entry
    n_features_in_: int  # there once a fit has succeeded

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the rows of X and their targets y, forgetting any earlier fit."""
        rows, targets = self._start(X, y)
        self._fit(rows, targets)
        return self._finish(X, rows)

    def _fit(self, X: Matrix, y: Vector) -> None:
        raise NotImplementedError

    def predict(self, X: Any) -> Vector:
        """One prediction for each row of X."""
        raise NotImplementedError

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings by name: `type(model)(**model.get_params())` is an unfitted twin."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _start(self, X: Any, y: Any) -> tuple[Matrix, Any]:
        """Check the settings, forget the last fit, and give the checked rows and targets."""
        rules = {"seed": optional(at_least(0)), **self._rules}
        for name, value in self.get_params().items():
            if name in rules:
                rules[name](name, value)
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        rows = self._rows(X)
        return rows, self._targets(y, rows)

    def _finish(self, X: Any, rows: Matrix) -> Self:
        """Note the columns, which marks the model as fitted."""
        if hasattr(X, "columns"):
            self.feature_names_in_ = list(X.columns)
        self.n_features_in_ = rows.shape[1]
        return self

    def _rows(self, X: Any) -> Matrix:
        """X as a matrix of finite floats."""
        return shaped("X", numbers("X", X), "m n", {})

    def _targets(self, y: Any, X: Matrix) -> Any:
        """y as `_fit` wants it."""
        return y

    def _require_fit(self) -> None:
        if "n_features_in_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def _checked(self, X: Any) -> Matrix:
        """New rows as a matrix, if the model is fitted and they have the columns that it knows."""
        self._require_fit()
        rows = self._rows(X)
        if rows.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {rows.shape[1]} columns, but this {type(self).__name__} was fitted on "
                f"{self.n_features_in_} features."
            )
        names = zip(getattr(X, "columns", []), getattr(self, "feature_names_in_", []))
        for given, known in names:
            if given != known:
                raise ValueError(f"X has the column {given!r} where the fit had {known!r}.")
        return rows


class Regressor(Model):
    """A model that predicts a number."""

    def _targets(self, y: Any, X: Matrix) -> Vector:
        return _one_a_row(numbers("y", _given(y)), len(X))

    def score(self, X: Any, y: Any) -> float:
        """R²: 1 for perfect predictions, 0 for ones no better than the mean of y."""
        predictions = self.predict(X)
        y = self._targets(y, predictions)
        if np.ptp(y) == 0:
            return float(np.allclose(predictions, y, rtol=1e-9, atol=0))
        return float(1 - np.mean((y - predictions) ** 2) / np.var(y))


class Classifier(Model):
    """A model that predicts a label. Its `_fit` gets each label as an index into `classes_`."""

    classes_: Vector

    def _targets(self, y: Any, X: Matrix) -> Vector:
        self.classes_, codes = encode_labels(_one_a_row(as_labels(_given(y)), len(X)))
        return codes

    def score(self, X: Any, y: Any) -> float:
        """Accuracy: the share of rows whose label is predicted."""
        predictions = self.predict(X)
        y = _one_a_row(as_labels(_given(y)), len(predictions))
        if isinstance(y[0], str) != isinstance(predictions[0], str):
            raise ValueError(
                f"y has labels such as {y.tolist()[0]!r}, but the fit had {self.classes_.tolist()}."
            )
        return float(np.mean(predictions == y))


class ProbabilisticClassifier(Classifier):
    """A classifier that gives each class a probability, and predicts the likeliest."""

    def predict_proba(self, X: Any) -> Matrix:
        """One row of probabilities for each row of X, in the order of `classes_`."""
        raise NotImplementedError

    def predict(self, X: Any) -> Vector:
        """The likeliest label for each row of X."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def _given(y: Any) -> Any:
    if y is None:
        raise ValueError("y is missing: this model needs a target for each row of X.")
    return y


def _one_a_row(y: Array, m: int) -> Vector:
    if len(shaped("y", y, "m", {})) != m:
        raise ValueError(f"X has {m} rows but y has {len(y)} values; expected one for each row.")
    return y
