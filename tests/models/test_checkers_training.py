import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlnotes.models.checkers.evaluation import (
    FEATURE_NAMES,
    board_features,
    board_value,
    lms_update,
    training_targets,
)
from mlnotes.models.checkers.games import greedy_player, play_game, play_match
from mlnotes.models.checkers.rules import from_text
from mlnotes.models.checkers.training import self_play


def test_the_four_functions_on_examples_worked_by_hand():
    board = from_text("""
        . O . O . o . .
        . . . . . . . .
        . . . . . . . .
        . . o . o . . .
        . . . x . . . .
        . . . . . . . .
        . . . . . . . .
        . . . . . . . .""")
    assert board_features(board).tolist() == [1, 1, 3, 0, 2, 1, 2]
    assert board_value([1, 2], [1, 3]) == 7
    assert training_targets([1, 2], [[1, 0], [1, 3], [1, 4]], -100).tolist() == [7, 9, -100]
    assert_allclose(lms_update([1, 2], [1, 3], 17, 0.01), [1.1, 2.3])


@pytest.mark.parametrize("seed", [0, 1])
def test_self_play_turns_an_even_match_into_a_won_one(seed):
    training = self_play(seed=seed)
    before = play_match(greedy_player(training.history[0]), games=200, seed=seed)
    after = play_match(training.player(), games=200, seed=seed)
    assert 0.4 <= before.win_rate <= 0.6
    assert after.win_rate >= 0.85
    weight = dict(zip(FEATURE_NAMES, training.weights))
    assert weight["my kings"] > weight["my men"] > 0 > weight["mine threatened"]


def test_a_learners_own_functions_give_the_same_training():
    def value(w, x):
        return sum(a * b for a, b in zip(w, x))

    def update(w, x, target, rate):
        w += rate * (target - value(w, x)) * x  # in place, which must not rewrite the history
        return list(w)

    own = self_play(
        3,
        features=lambda board: list(board_features(board)),
        value=value,
        targets=lambda w, history, outcome: [value(w, x) for x in history[1:]] + [outcome],
        update=update,
    )
    assert_allclose(own.history, self_play(3).history)
    assert_array_equal(own.history[0], 0)


def test_other_features_get_their_own_weights():
    training = self_play(10, features=lambda board: [sum(board)])
    assert training.history.shape == (11, 1)
    assert training.weights[0] > 0


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"rate": 0.1}, "diverged"),
        ({"update": lambda w, x, target, rate: lms_update(w, x, target, -5 * rate)}, "sign"),
        ({"update": lambda *args: None}, "update.*returned None"),
        ({"value": lambda *args: None}, "value.*returned None"),
        ({"value": lambda w, x: w * x}, "value.*single"),
        ({"value": lambda w, x: np.nan}, "value.*nan"),
        ({"features": lambda board: [1 if board.count(1) > 9 else np.nan]}, "value.*nan"),
        ({"targets": lambda *args: [0]}, "targets.*returned 1 numbers"),
        ({"explore": 2}, "explore"),
        ({"games": 0}, "games"),
    ],
)
def test_what_goes_wrong_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        self_play(**settings)


def test_weights_must_match_the_features():
    with pytest.raises(ValueError, match="3 weights, but a board has 7 features"):
        greedy_player([1, 2, 3])


def test_rounding_never_decides_a_tie():
    exact = greedy_player(np.array([0, 1, -1, 2, -2, -1, 1.0]))
    rounded = greedy_player(np.array([0, 0.1, -0.1, 0.2, -0.2, -0.1, 0.1]))
    for seed in range(5):
        assert play_game(exact, exact, seed) == play_game(rounded, rounded, seed)
