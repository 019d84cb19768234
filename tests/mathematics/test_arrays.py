"""What every function promises about its arguments."""

import copy
import inspect

import numpy as np
import pytest

from mlnotes import (
    baseline,
    basics,
    bias_variance,
    cost,
    descent,
    features,
    least_squares,
    losses,
    regularization,
    scaling,
    validation,
)
from mlnotes.arrays import expects, labels, positive


class Mean:
    def fit(self, X, y):
        self.mean = y.mean()

    def predict(self, X):
        return np.full(len(X), self.mean)


X = np.array([[1, 2], [1, 7], [1, 3], [1, 9], [1, 4], [1, 6]])
DATA = {  # whole numbers, by the name of the argument
    "X": X,
    "x": X[:, 1],
    "y": np.array([1, -1, -1, 1, -1, 1]),
    "theta": np.array([2, -3]),
    "X_test": X[::-1],
    "x_test": X[::-1, 1],
    "order": np.array([3, 0, 5, 1, 4, 2]),
    "mu": np.array([1, 5]),
    "scale": np.array([1, 4]),
    "sizes": np.array([2, 5]),
    "degrees": np.array([0, 1]),
    **dict.fromkeys(["z", "score", "scores", "intercepts", "slopes", "values"], X[:, 1] - 4),
    **dict.fromkeys(["errors", "costs", "times", "prices", "areas"], X[:, 1]),
    **dict.fromkeys(["first", "second", "weights", "b"], X[0]),
    "R": np.array([[2, 1], [0, 4]]),
    **dict.fromkeys(["predictions", "truth", "y_test"], np.array([1, 1, -1, 1, -1, -1])),
}
SETTINGS = {
    **dict.fromkeys(["degree", "parts", "k", "iters", "batch_size", "threshold"], 2),
    **dict.fromkeys(["alpha", "h", "lam", "sigma"], 0.01),
}
OTHERS = {
    "cost": np.sum,
    "loss": losses.hinge_loss,
    "learner": lambda X, y, X_new: np.full(len(X_new), y.mean()),
    "folds": [[0, 1, 2], [3, 4, 5]],
    "samples": [(X, DATA["y"])],
    "models": [Mean()],
    **{"url": "example.org/shop", "title": "A shop", "keywords": ["shop"]},
    **{"tolerance": 1, "cutoff": 5},
}
SPECIAL = {
    "best_on_grid": {"costs": np.eye(6, dtype=int)},
    "parameter_wobble": {"samples": [[0, 1, 2], [3, 4, 5]]},
    "word_evidence": {"y": ["spam", "ham"] * 3},
    "unscale_theta": {"theta": np.array([2, -3, 1])},
    "predict_polynomial": {"mu": 0.5},
    "confusion_counts": {"y": X[:, 1] % 2, "probabilities": X[:, 1] // 5, "threshold": 1},
    "bias_and_variance": {"predictions": X.T},
    "expected_error": {"predictions": X.T},
}
MODULES = [
    *(baseline, basics, bias_variance, cost, descent, features, least_squares),
    *(losses, regularization, scaling, validation),
]
UNGUARDED = ["column_means", "column_spans", "column_deviations", "column_sizes", "is_constant"]
FUNCTIONS = [
    function
    for module in MODULES
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_") and name not in UNGUARDED
]
every_function = pytest.mark.parametrize("function", FUNCTIONS)


def arguments(function):
    known = DATA | SETTINGS | OTHERS | SPECIAL.get(function.__name__, {})
    names = inspect.signature(function).parameters
    return {name: copy.deepcopy(known[name]) for name in names if name in known}


def arrays(given):
    return {name: value for name, value in given.items() if isinstance(value, np.ndarray)}


@every_function
def test_integers_lists_and_floats_agree_and_stay_as_they_were(function):
    given = arguments(function)
    floats = {name: value.astype(float) for name, value in arrays(given).items()}
    for value in floats.values():
        value.flags.writeable = False
    lists = {name: value.tolist() for name, value in arrays(given).items()}
    results = [function(*given.values()), function(**given | floats), function(**given | lists)]
    for result in results[1:]:
        np.testing.assert_equal(*(getattr(r, "__dict__", r) for r in (result, results[0])))


@every_function
def test_nan_and_empty_arrays_are_refused_by_name(function):
    given = arguments(function)
    for name, value in arrays(given).items():
        holed = value.astype(float)
        holed.flat[-1] = np.nan
        with pytest.raises(ValueError, match=rf"^{name}\[.*nan"):
            function(**given | {name: holed})
        with pytest.raises(ValueError, match=f"^{name} is empty"):
            function(**given | {name: value[:0]})


@every_function
def test_a_column_or_a_short_vector_never_broadcasts(function):
    given = arguments(function)
    for name in given.keys() & {"y", "theta", "truth", "order", "scale"}:
        with pytest.raises(ValueError, match=f"{name}.*shape"):
            function(**given | {name: np.array(given[name])[:, None]})
    for name in given.keys() & {"y", "truth", "scale"} if len(given) > 1 else ():
        with pytest.raises(ValueError, match=f"{name}.*shape"):
            function(**given | {name: given[name][:1]})


@every_function
def test_bad_settings_are_refused_by_name(function):
    given = arguments(function)
    for name in given.keys() & SETTINGS.keys():
        signed = function in (losses.classify, validation.confusion_counts)  # any threshold will do
        for bad in [np.nan, "2", None, *([] if signed else [-1])]:
            with pytest.raises(ValueError, match=f"^{name} must be"):
                function(**given | {name: bad})


@pytest.mark.parametrize("bad", [["a", "b"], [1j, 2], [[1], [1, 2]]])
def test_what_is_not_real_numbers_is_refused(bad):
    with pytest.raises(ValueError, match="^z must be an array of real numbers"):
        losses.sigmoid(bad)


@pytest.mark.parametrize("bad", [["a", np.nan], ["a", None], ["a", 1], [1, None]])
def test_missing_and_mixed_labels_are_refused(bad):
    with pytest.raises(ValueError, match=r"^y\[1\]"):
        labels("y", bad)


def test_only_a_function_whose_arguments_are_all_checked_spares_its_parts_their_checks():
    column = np.ones((6, 1))
    assert (
        expects(y="...")(lambda y: cost.compute_cost(X, y[:, 0] * np.inf, X[0]))(column) == np.inf
    )
    with pytest.raises(ValueError, match="y has shape"):
        descent.numerical_gradient(lambda theta: cost.compute_cost(X, column, theta), [1, 2], 0.1)
    with pytest.raises(ValueError, match="predictions has shape"):
        validation.cross_validated_error(lambda *_: column[:3], X, DATA["y"], OTHERS["folds"])


def test_checks_come_back_after_an_error():
    with pytest.raises(ValueError, match="independent columns"):
        least_squares.qr_solve(X[:, [0, 0]], DATA["y"])
    with pytest.raises(ValueError, match="nan"):
        losses.sigmoid(np.nan)


def test_the_guard_keeps_the_source_readable_and_the_call_errors_plain():
    assert "X.T @ errors" in inspect.getsource(cost.compute_gradient)
    with pytest.raises(TypeError, match="positional"):
        expects(step=positive)(lambda step: step)(1, 2)
