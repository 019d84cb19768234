"""Lesson 23: what a board is worth, and how one game improves that estimate.

Every board here is one that I have just moved to, so it is the opponent's turn.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from mlnotes.arrays import Matrix, Vector, expects, real
from mlnotes.models.checkers.rules import KING, MAN, Board, threatened

# The four kinds of function below, as Callable[[what it takes], what it returns].
Features: TypeAlias = Callable[[Board], Vector]
Value: TypeAlias = Callable[[Vector, Vector], float]
Targets: TypeAlias = Callable[[Vector, Matrix, float], Vector]
Update: TypeAlias = Callable[[Vector, Vector, float, float], Vector]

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


@expects(weights="n", history="m n", outcome=real)
def training_targets(weights: Vector, history: Matrix, outcome: float) -> Vector:
    """What each board should have been worth: the next one's value, and for the last the outcome.

    `history` has a row of features for each board that one player moved to, in order.
    """
    values = history @ weights
    return np.append(values[1:], outcome)


@expects(weights="n", features="n", target=real, rate=real)
def lms_update(weights: Vector, features: Vector, target: float, rate: float) -> Vector:
    """New weights, one least-mean-squares step closer: w + rate (target − w · x) x."""
    shortfall = target - board_value(weights, features)
    return weights + rate * shortfall * features


def home_guards(board: Board) -> tuple[int, int]:
    """How many of my men are on the bottom row, and how many of theirs are on the top row."""
    return board[56:].count(MAN), board[:8].count(-MAN)
