"""Lesson 23: what a board is worth, and how self-play improves that estimate."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
from numpy.random import Generator

from mlnotes.checking import Case, Curve, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import design, floats, nonzero
from mlnotes.models.checkers.evaluation import (
    board_features,
    board_value,
    home_guards,
    lms_update,
    training_targets,
)
from mlnotes.models.checkers.rules import DARK, KING, MAN, Board, from_text, threatened

EXAMPLE = from_text(
    """
    . . . o . . . .
    . . . . . . o .
    . . . . . O . .
    . . o . . . . .
    . . . x . . . .
    . . . . x . . .
    . X . . . X . .
    x . . . . . x .
    """
)


def scattered(rng: Generator, guards: tuple[int, int]) -> Board:
    """A board with so many men on each home row, a king on both, and unequal threats."""
    while True:
        board = np.zeros(64, dtype=int)
        for side, home, men in ((1, DARK[-4:], guards[0]), (-1, DARK[:4], guards[1])):
            board[rng.choice(home, men + 1, replace=False)] = [side * KING] + [side * MAN] * men
        others = np.repeat([MAN, -MAN, KING, -KING], rng.permutation([1, 2, 3, 5]))
        board[rng.choice(DARK[5:-5], len(others), replace=False)] = others
        board[[55, 8]] = MAN, -MAN  # just outside the home rows, for a slice that is too long
        if len(set(threatened(found := tuple(board.tolist())))) == 2:
            return found


def boards(rng: Generator) -> Iterator[Case]:
    yield {"board": EXAMPLE}
    for guards in [(3, 1), (0, 2), (1, 3), (2, 0)]:
        yield {"board": scattered(rng, guards)}


BOARD_FEATURES = Exercise(
    board_features,
    cases=boards,
    hints=(
        "Each kind of piece has its own code, so four of the features are plain counts.",
        "board.count(1) counts my men. The other codes are −1, 2 and −2. threatened(board) gives "
        "two numbers, and the result is (7,).",
        """
        mine, theirs = threatened(___)
        return np.array([___, board.count(1), ___, ___, ___, mine, theirs])
        """,
    ),
    mistakes=[
        Mistake(
            "no_constant",
            "The leading 1 is missing. It is x₀, which gives the value its intercept.",
            lambda board: board_features(board)[1:],
        ),
        Mistake(
            "grouped_by_side",
            "The counts are in another order: my men, their men, and only then the kings.",
            edited(board_features, {"-MAN, KING": "KING, -MAN"}),
        ),
        Mistake(
            "threats_swapped",
            "The last two are the wrong way round. threatened gives mine first.",
            edited(board_features, {"threatened(board)": "threatened(board)[::-1]"}),
        ),
        Mistake(
            "kings_as_men",
            "The kings are counted among the men too. A man is exactly 1 or −1.",
            lambda board: board_features(board) + [0, board.count(2), board.count(-2), 0, 0, 0, 0],
        ),
        Mistake(
            "negative_counts",
            "Their pieces come out negative. Count them: the weights will supply the sign.",
            lambda board: board_features(board) * [1, 1, -1, 1, -1, 1, 1],
        ),
        Mistake(
            "tuple_compared",
            "All four counts are 0. A board is a tuple of numbers, so board == 1 is a single "
            "False. Use board.count(1), or make an array first.",
            lambda board: board_features(board) * [1, 0, 0, 0, 0, 1, 1],
        ),
    ],
    also_right=lambda board: [
        1,
        *(np.equal(board, piece).sum() for piece in (1, -1, 2, -2)),
        *threatened(board),
    ],
)


def valuations(rng: Generator) -> Iterator[Case]:
    yield {"weights": floats([1, 4, -5]), "features": floats([1, 3, 2])}
    for n in (4, 7, 9):
        yield {"weights": nonzero(rng, n), "features": np.r_[1.0, rng.integers(2, 13, n - 1)]}


BOARD_VALUE = Exercise(
    board_value,
    cases=valuations,
    hints=(
        "This is lesson 02's prediction, for a single example.",
        "w · x = w₀x₀ + w₁x₁ + …, where both are (n,), and the result is one number.",
        "return ___ @ ___",
    ),
    mistakes=[
        Mistake(
            "no_intercept",
            "The first weight is left out. It multiplies the constant 1, and counts like the rest.",
            lambda weights, features: weights[1:] @ features[1:],
        ),
        Mistake(
            "intercept_twice",
            "The first weight is counted twice. The features already start with its 1.",
            lambda weights, features: weights[0] + weights @ features,
        ),
    ],
    also_right=lambda weights, features: sum(w * x for w, x in zip(weights, features)),
)


def finished_games(rng: Generator) -> Iterator[Case]:
    history = floats([[1, 3, 3], [1, 3, 2], [1, 2, 0]])
    yield {"weights": floats([1, 4, -5]), "history": history, "outcome": 100.0}
    for m, n, outcome in [(5, 4, -100.0), (1, 3, 100.0), (9, 7, 0.0)]:
        yield {"weights": nonzero(rng, n), "history": design(rng, m, n), "outcome": outcome}


TRAINING_TARGETS = Exercise(
    training_targets,
    cases=finished_games,
    curve=Curve("board", "target", lambda case, result: (np.arange(len(result)), result)),
    hints=(
        "Work out the value of every board, then shift them all one place towards the start. "
        "That leaves a gap at the end.",
        "values = history @ weights is (m,). targets[t] = values[t + 1], and the last target is "
        "the outcome.",
        """
        values = ___ @ ___
        return np.append(values[___], ___)
        """,
    ),
    mistakes=[
        Mistake(
            "own_value",
            "Each board's target is its own value, which leaves it nothing to learn. Use the "
            "value of the next board.",
            edited(training_targets, {"values[1:]": "values[:-1]"}),
        ),
        Mistake(
            "outcome_everywhere",
            "Every board gets the outcome. Only the last should: the others get the value of "
            "the board that follows.",
            lambda weights, history, outcome: np.full(len(history), outcome),
        ),
        Mistake(
            "outcome_first",
            "The outcome comes first. It is the target of the last board, so it goes at the end.",
            edited(training_targets, {"values[1:], outcome": "outcome, values[1:]"}),
        ),
        Mistake(
            "outcome_added",
            "The outcome is added to each value. On an array, + adds: join with np.append.",
            edited(training_targets, {"np.append(values[1:], outcome)": "values[1:] + outcome"}),
        ),
    ],
    also_right=lambda weights, history, outcome: [*(weights @ x for x in history), outcome][1:],
)


def corrections(rng: Generator) -> Iterator[Case]:
    for k, case in enumerate(valuations(rng)):
        target = round(rng.uniform(-90, 90), 1) if k else 13.0
        yield case | {"target": target, "rate": [0.01, 0.002, 0.03, 0.005][k]}


LMS_UPDATE = Exercise(
    lms_update,
    cases=corrections,
    hints=(
        "Find one number first: how far the board's value falls short of its target.",
        "w + rate · (target − w · x) · x. The bracket is a number, and w and x are (n,).",
        """
        shortfall = ___ - ___
        return weights + ___ * ___ * ___
        """,
    ),
    mistakes=[
        Mistake(
            "uphill",
            "The value moves away from the target. With target − value in the bracket, add.",
            edited(lms_update, {"weights + rate": "weights - rate"}),
        ),
        Mistake(
            "no_features",
            "Every weight moves by the same amount. Multiply each step by that weight's feature.",
            edited(lms_update, {"shortfall * features": "shortfall"}),
        ),
        Mistake(
            "averaged",
            "The step is divided by the number of features. With one example there is no mean.",
            edited(lms_update, {"* features": "* features / len(features)"}),
        ),
        Mistake(
            "no_brackets",
            "Only the value is multiplied by the features. Put target − value in brackets.",
            lambda weights, x, target, rate: weights + rate * target - (weights @ x) * x,
        ),
        Mistake(
            "step_only",
            "This is the change in the weights. Add it to them, and return the result.",
            edited(lms_update, {"weights + ": ""}),
        ),
        Mistake(
            "value_not_summed",
            "weights * features keeps the products apart. The value is their sum, one number.",
            edited(lms_update, board_value=np.multiply),
        ),
        Mistake(
            "not_simultaneous",
            "The value is worked out again after each weight moves. Find the shortfall once.",
            lambda weights, x, target, rate: reduce(
                lambda w, one: w + rate * (target - w @ x) * one, np.diag(x), weights
            ),
        ),
    ],
    also_right=lambda weights, x, target, rate: [
        w - rate * (weights @ x - target) * each for w, each in zip(weights, x)
    ],
)


def any_guards(rng: Generator) -> Iterator[Case]:
    yield {"board": scattered(rng, (int(rng.integers(4)), int(rng.integers(4))))}


HOME_GUARDS = Exercise(
    home_guards,
    results=("first count", "second count"),
    cases=boards,
    secret_cases=any_guards,
    hints=(
        "A row is eight neighbouring entries of the tuple, and a slice of a tuple has count too.",
        "Row r is board[8 * r : 8 * r + 8]. Count the 1s in row 7, and the −1s in row 0.",
        "return board[___:].count(___), board[:___].count(___)",
    ),
    mistakes=[
        Mistake(
            "always_none",
            "No guard is ever found. My men, the 1s, are in the last eight entries of the tuple, "
            "and theirs, the −1s, are in the first eight.",
            lambda board: (0, 0),
        ),
        Mistake(
            "wrong_code",
            "None of their guards is ever found. They are the −1s in the first eight entries.",
            lambda board: (board[56:].count(MAN), 0),
        ),
        Mistake(
            "counts_kings",
            "Kings on the home row are counted too. Count the men alone.",
            lambda board: (sum(p > 0 for p in board[56:]), sum(p < 0 for p in board[:8])),
        ),
    ],
    also_right=lambda board: (np.reshape(board, (8, 8))[[7, 0]] == [[1], [-1]]).sum(axis=1),
)

FIRST_NEWS = Quiz(
    "first_news",
    right="b",
    options={
        "a": "That would be so if every board had the outcome as its target. Here only the last "
        "has, and the others have the values of their successors, all 0.",
        "b": "Every other board has value 0 and target 0. The result enters at the end, and "
        "reaches earlier boards through the weights that they all share.",
        "c": "The first board's target is the second board's value, which is 0 like its own.",
        "d": "The outcome does not come from the weights. It is 100, against a value of 0.",
    },
    hints=["With weights of zero, write down the values and the targets of a three-board game."],
)

FLAT_CURVE = Quiz(
    "flat_curve",
    right="c",
    options={
        "a": "The weights go on changing, and so do its results against the careful player.",
        "b": "Perfect play would never lose, and it loses often to a player with a single rule.",
        "c": "A test that everyone passes cannot rank them. The choice of P decides what "
        "progress you are able to see.",
        "d": "It never trained against the random player, and each match is made of new games. "
        "Overfitting would show as a poor score on those.",
    },
    hints=["Switch the explorer between the two opponents. The weights are the same for both."],
)

ENDLESS_SHUFFLE = Quiz(
    "endless_shuffle",
    right="d",
    options={
        "a": "More games change the weights. Boards with the same features still get the same "
        "value, whatever the weights are.",
        "b": "The rate sets how quickly the weights move. No weights can tell these boards apart.",
        "c": "That would scale up the values, and equal values would still be equal.",
        "d": "A model can only prefer what its features can see. With distance among them, a "
        "step towards the enemy could be worth more than a step away.",
    },
    hints=["Two boards have the same seven features. What could make their values differ?"],
)
