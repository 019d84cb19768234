"""Players, the games between them, and matches."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import isclose, isnan
from numbers import Real
from typing import TypeAlias

import numpy as np

from mlnotes.arrays import Vector, at_least, expects
from mlnotes.models.checkers.evaluation import DRAW, LOSS, WIN, board_features, board_value
from mlnotes.models.checkers.rules import EMPTY, MAN, START, Board, Move, flip, legal_moves

Player: TypeAlias = Callable[[list[Move], np.random.Generator], Move]  # picks one of the moves
Features: TypeAlias = Callable[[Board], Vector]
Value: TypeAlias = Callable[[Vector, Vector], float]

QUIET_LIMIT = 80  # a game is drawn after forty moves each with no capture and no man moved


def random_player(moves: list[Move], rng: np.random.Generator) -> Move:
    """Any legal move, all equally likely."""
    return moves[int(rng.random() * len(moves))]


@expects(weights="n")
def greedy_player(
    weights: Vector,
    features: Features = board_features,
    value: Value = board_value,
    explore: float = 0.0,
) -> Player:
    """A player that moves to the board of highest value, or with chance `explore` at random.

    It breaks ties at random, so with weights of zero it is the random player. Values that differ
    by rounding alone are tied, so that a game is the same on every machine.
    """
    weights, n = weights.copy(), len(features(START))
    if len(weights) != n:
        raise ValueError(f"There are {len(weights)} weights, but a board has {n} features.")
    opening = value(weights, features(START))
    if not isinstance(np.asarray(opening)[()], Real):
        raise ValueError(f"value(...) returned {opening!r}; expected a single number.")
    if not 0 <= explore <= 1:
        raise ValueError(f"explore is a chance, from 0 to 1, not {explore!r}.")

    def choose(moves: list[Move], rng: np.random.Generator) -> Move:
        if len(moves) == 1 or rng.random() < explore:
            return random_player(moves, rng)
        values = [value(weights, features(move.board)) for move in moves]
        best = max(values)
        if isnan(best):
            raise ValueError("A board's value is nan: check its features and the value function.")
        tied = [move for move, v in zip(moves, values) if isclose(v, best, abs_tol=1e-12)]
        return random_player(tied, rng)

    return choose


@dataclass(frozen=True)
class Game:
    """A finished game. Side 0 moved first, and each move is as its mover saw it."""

    moves: list[Move] = field(repr=False)
    winner: int | None  # side 0, side 1, or None for a draw
    start: Board = field(default=START, repr=False)

    def outcome(self, side: int) -> int:
        """WIN, DRAW or LOSS for this side."""
        return DRAW if self.winner is None else WIN if self.winner == side else LOSS

    def boards_of(self, side: int) -> list[Board]:
        """The boards that this side moved to, as it saw them."""
        return [move.board for move in self.moves[side::2]]

    def replay(self, side: int = 0) -> list[Move]:
        """The start (with an empty path) and then every move, all as this side sees them."""
        opening = Move((), flip(self.start) if side else self.start)
        return [opening] + [
            move if turn % 2 == side else Move(tuple(63 - s for s in move.path), flip(move.board))
            for turn, move in enumerate(self.moves)
        ]


def play_game(
    first: Player, second: Player, seed: int | np.random.Generator | None = 0, start: Board = START
) -> Game:
    """Play until a side cannot move, and so loses, or until QUIET_LIMIT makes it a draw."""
    rng = np.random.default_rng(seed)
    board, quiet = start, 0
    played: list[Move] = []
    while moves := legal_moves(board):
        if quiet == QUIET_LIMIT:
            return Game(played, None, start)
        move = (first, second)[len(played) % 2](moves, rng)
        if move not in moves:
            raise ValueError(f"A player must return one of the moves it is given, not {move!r}.")
        captured = move.board.count(EMPTY) > board.count(EMPTY)
        man_moved = board[move.path[0]] == MAN
        quiet = 0 if captured or man_moved else quiet + 1
        played.append(move)
        board = flip(move.board)
    loser = len(played) % 2  # the side whose turn it is
    return Game(played, 1 - loser, start)


@dataclass(frozen=True)
class Match:
    """One player's results against another. In `games[k]` that player had side `k % 2`."""

    wins: int
    draws: int
    losses: int
    games: list[Game] = field(repr=False)

    @property
    def win_rate(self) -> float:
        """The share of all the games that were won: a draw is not a win."""
        return self.wins / len(self.games)


@expects(games=at_least(1))
def play_match(
    player: Player, opponent: Player = random_player, games: int = 200, seed: int | None = 0
) -> Match:
    """Play so many games, taking turns to move first."""
    rng = np.random.default_rng(seed)
    seats = [(player, opponent), (opponent, player)]
    played = [play_game(*seats[k % 2], rng) for k in range(games)]
    outcomes = [game.outcome(k % 2) for k, game in enumerate(played)]
    return Match(outcomes.count(WIN), outcomes.count(DRAW), outcomes.count(LOSS), played)
