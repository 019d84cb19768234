"""Clear errors for a player or a training run that is given faulty functions.

None of this is part of the learning. Each `checked_` function returns the function that it was
given, with a test of every result added.
"""

from math import isfinite

from mlnotes.arrays import Matrix, Vector, numbers, shaped
from mlnotes.models.checkers.evaluation import WIN, Features, Targets, Update, Value
from mlnotes.models.checkers.rules import START


def chance(name: str, value: float) -> float:
    """The rule for a probability."""
    if not 0 <= value <= 1:
        raise ValueError(f"{name} is a chance, from 0 to 1, not {value!r}.")
    return value


def count_features(features: Features) -> int:
    """How many features a board has."""
    return len(_vector("features(board)", features(START)))


def check_weights(weights: Vector, features: Features) -> None:
    """Refuse weights that are not one for each feature."""
    if len(weights) != (n := count_features(features)):
        raise ValueError(f"There are {len(weights)} weights, but a board has {n} features.")


def checked_value(value: Value) -> Value:
    """It must return one finite number."""

    def checked(weights: Vector, features: Vector) -> float:
        result = value(weights, features)
        try:
            if isfinite(result):
                return result
        except TypeError:  # it is not a single number
            pass
        raise ValueError(
            f"value(...) returned {result!r} for the features {features}; "
            "expected a single finite number."
        )

    return checked


def checked_targets(targets: Targets) -> Targets:
    """It must return a number for each board."""

    def checked(weights: Vector, history: Matrix, outcome: float) -> Vector:
        history = numbers("features(board)", history)
        return _vector("targets(...)", targets(weights, history, outcome), len(history))

    return checked


def checked_update(update: Update, value: Value) -> Update:
    """It must return as many weights, and must not diverge. It works on a copy of them."""

    def checked(weights: Vector, x: Vector, target: float, rate: float) -> Vector:
        weights = _vector("update(...)", update(weights.copy(), x, target, rate), len(x))
        if abs(worth := value(weights, x)) > 100 * WIN:
            raise ValueError(
                f"Training diverged: a board is valued at {worth:.3g}, where a win is {WIN}. "
                f"Try a rate below {rate:g}, and check the sign of the update."
            )
        return weights

    return checked


def _vector(name: str, result: object, length: int | None = None) -> Vector:
    """The result of one of those functions, if it is a vector of this length."""
    if result is None:
        raise ValueError(f"{name} returned None; expected numbers. Is a return missing?")
    vector = shaped(name, numbers(name, result), "n", {})
    if length not in (None, len(vector)):
        raise ValueError(f"{name} returned {len(vector)} numbers; expected {length}.")
    return vector
