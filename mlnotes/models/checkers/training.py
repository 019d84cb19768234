"""Self-play: the same weights choose the moves of both sides, and learn from both."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from mlnotes.arrays import Matrix, Vector, at_least, expects, numbers, positive, shaped
from mlnotes.models.checkers.evaluation import (
    WIN,
    board_features,
    board_value,
    lms_update,
    training_targets,
)
from mlnotes.models.checkers.games import (
    Features,
    Game,
    Match,
    Player,
    Value,
    greedy_player,
    play_game,
    play_match,
)
from mlnotes.models.checkers.rules import START
from mlnotes.models.progress import progress

Targets: TypeAlias = Callable[[Vector, Matrix, float], Vector]
Update: TypeAlias = Callable[[Vector, Vector, float, float], Vector]


@dataclass(frozen=True, eq=False)
class Training:
    """The record of a training run. `history[k]` is the weights after k games."""

    history: Matrix = field(repr=False)
    games: list[Game] = field(repr=False)
    features: Features
    value: Value

    @property
    def weights(self) -> Vector:
        """The weights after the last game."""
        return self.history[-1]

    def player(self, after: int | None = None) -> Player:
        """The player as it was after so many games; by default, after all of them."""
        if after is not None and at_least(0)("after", after) > len(self.games):
            raise ValueError(f"Training lasted {len(self.games)} games, so not as many as {after}.")
        weights = self.weights if after is None else self.history[after]
        return greedy_player(weights, self.features, self.value)

    def learning_curve(self, after: Iterable[int], games: int = 200, seed: int = 0) -> list[Match]:
        """A match against the random player for each of these stages of training."""
        players = [self.player(stage) for stage in after]
        return [play_match(player, games=games, seed=seed) for player in players]


@expects(games=at_least(1), rate=positive)
def self_play(
    games: int = 100,
    *,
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
    rng = np.random.default_rng(seed)
    weights = np.zeros(len(_vector("features(board)", features(START))))
    history = [weights]
    played: list[Game] = []
    for _ in progress(games, "Playing") if bar else range(games):
        player = greedy_player(weights, features, value, explore)
        game = play_game(player, player, rng)
        for side in (0, 1):
            seen = numbers("features(board)", [features(board) for board in game.boards_of(side)])
            wanted = _vector("targets(...)", targets(weights, seen, game.outcome(side)), len(seen))
            for x, target in zip(seen, wanted):
                weights = _vector("update(...)", update(weights.copy(), x, target, rate), len(x))
                if abs(value(weights, x)) > 100 * WIN:
                    raise ValueError(
                        f"Training diverged in game {len(played) + 1}: a board is valued at "
                        f"{value(weights, x):.3g}, where a win is {WIN}. Try a rate below "
                        f"{rate:g}, and check the sign of the update."
                    )
        history.append(weights)
        played.append(game)
    return Training(np.array(history), played, features, value)


def _vector(name: str, result: object, length: int | None = None) -> Vector:
    """The result of one of self_play's four functions, if it is a vector of this length."""
    if result is None:
        raise ValueError(f"{name} returned None; expected numbers. Is a return missing?")
    vector = shaped(name, numbers(name, result), "n", {})
    if length not in (None, len(vector)):
        raise ValueError(f"{name} returned {len(vector)} numbers; expected {length}.")
    return vector
