"""What a board is worth, and how one game improves that estimate.

Every board here is one that I have just moved to, so it is the opponent's turn.
"""

import numpy as np

from mlnotes.arrays import Matrix, Vector
from mlnotes.models.checkers.rules import KING, MAN, Board, threatened

WIN, DRAW, LOSS = 100, 0, -100
FEATURE_NAMES = (
    "constant",
    "my men",
    "their men",
    "my kings",
    "their kings",
    "mine threatened",
    "theirs threatened",
)


def board_features(board: Board) -> Vector:
    """A 1 for the intercept, then the six counts of FEATURE_NAMES."""
    counts = [board.count(piece) for piece in (MAN, -MAN, KING, -KING)]
    return np.array([1, *counts, *threatened(board)], dtype=float)


def board_value(weights: Vector, features: Vector) -> float:
    """How good a board with these features looks: w · x."""
    return float(np.dot(weights, features))


def training_targets(weights: Vector, history: Matrix, outcome: float) -> Vector:
    """What each board should have been worth: its successor's value, and for the last the outcome.

    `history` has a row of features for each board that one player moved to, in order.
    """
    return np.array([*(board_value(weights, features) for features in history[1:]), outcome], float)


def lms_update(weights: Vector, features: Vector, target: float, rate: float) -> Vector:
    """New weights, one least-mean-squares step closer: w + rate (target − w · x) x."""
    error = target - board_value(weights, features)
    return np.add(weights, np.multiply(rate * error, features))
