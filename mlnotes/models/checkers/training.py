"""Self-play: the same weights choose the moves of both sides, and learn from both."""

from dataclasses import dataclass, field

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects, positive
from mlnotes.models.checkers import guards
from mlnotes.models.checkers.evaluation import (
    Features,
    Targets,
    Update,
    Value,
    board_features,
    board_value,
    lms_update,
    training_targets,
)
from mlnotes.models.checkers.games import Player, greedy_player, play_game
from mlnotes.models.progress import progress


@dataclass  # writes the __init__ that stores these fields
class Training:
    """The record of a training run."""

    weights: Vector  # after the last game
    history: Matrix = field(repr=False)  # history[k] is the weights after k games; not printed
    features: Features
    value: Value

    def player(self) -> Player:
        """The player that these weights make."""
        return greedy_player(self.weights, self.features, self.value)


@expects(games=at_least(1), rate=positive)
def self_play(
    games: int = 100,
    *,  # the rest are passed by name
    rate: float = 0.001,
    explore: float = 0.2,
    seed: int | None = 0,
    features: Features = board_features,
    value: Value = board_value,
    targets: Targets = training_targets,
    update: Update = lms_update,
    bar: bool = True,
) -> Training:
    """Learn weights from zero by self-play. Each move is random with chance `explore`.

    `features`, `value`, `targets` and `update` can each be your own, and `features` may return
    any number of features. A long run shows a progress bar, unless `bar` is false.
    """
    targets, update = guards.checked_targets(targets), guards.checked_update(update, value)
    rng = np.random.default_rng(seed)
    weights = np.zeros(guards.count_features(features))
    history = [weights]
    for _ in progress(games, "Playing") if bar else range(games):
        player = greedy_player(weights, features, value, explore)
        game = play_game(player, player, rng)
        for side in (0, 1):
            seen = np.array([features(board) for board in game.boards_of(side)])
            for x, target in zip(seen, targets(weights, seen, game.outcome(side))):
                weights = update(weights, x, target, rate)
        history.append(weights)
    return Training(weights, np.array(history), features, value)
