"""Players, the games between them, and matches."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import isclose
from typing import TypeAlias

import numpy as np

from mlnotes.arrays import Vector, at_least, expects
from mlnotes.models.checkers import guards
from mlnotes.models.checkers.evaluation import (
    DRAW,
    LOSS,
    WIN,
    Features,
    Value,
    board_features,
    board_value,
)
from mlnotes.models.checkers.rules import EMPTY, MAN, START, Board, Move, flip, legal_moves

# A player is a function: given the legal moves and a source of chance, it returns one of the moves.
Player: TypeAlias = Callable[[list[Move], np.random.Generator], Move]

QUIET_LIMIT = 80  # a game is drawn after forty moves each with no capture and no man moved


def random_player(moves: list[Move], rng: np.random.Generator) -> Move:
    """Any legal move, all equally likely."""
    return moves[int(rng.random() * len(moves))]  # rng.random() is from 0 up to 1


@expects(weights="n", explore=guards.chance)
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
    guards.check_weights(weights, features)
    weights, value = weights.copy(), guards.checked_value(value)

    def choose(moves: list[Move], rng: np.random.Generator) -> Move:
        if len(moves) == 1 or rng.random() < explore:
            return random_player(moves, rng)
        values = [value(weights, features(move.board)) for move in moves]
        best = max(values)
        tied = [move for move, v in zip(moves, values) if isclose(v, best, abs_tol=1e-12)]
        return random_player(tied, rng)

    return choose


@dataclass  # writes the __init__ that stores these fields
class Game:
    """A finished game. Side 0 moved first, and each move is as its mover saw it."""

    moves: list[Move] = field(repr=False)  # too long to print
    winner: int | None  # side 0, side 1, or None for a draw
    start: Board = field(repr=False)

    def outcome(self, side: int) -> int:
        """WIN, DRAW or LOSS for this side."""
        if self.winner is None:
            return DRAW
        return WIN if self.winner == side else LOSS

    def boards_of(self, side: int) -> list[Board]:
        """The boards that this side moved to, as it saw them."""
        return [move.board for move in self.moves[side::2]]  # every second move

    def replay(self, side: int = 0) -> list[Move]:
        """The start (with an empty path) and then every move, all as this side sees them."""
        seen = [Move((), flip(self.start) if side == 1 else self.start)]
        for turn, move in enumerate(self.moves):
            if turn % 2 != side:  # the opponent's move, so turn it round
                move = Move(tuple(63 - square for square in move.path), flip(move.board))
            seen.append(move)
        return seen


def play_game(
    first: Player, second: Player, seed: int | np.random.Generator | None = 0, start: Board = START
) -> Game:
    """Play until a side cannot move, and so loses, or until QUIET_LIMIT makes it a draw."""
    rng = np.random.default_rng(seed)
    board, quiet = start, 0
    played: list[Move] = []
    while True:
        side, moves = len(played) % 2, legal_moves(board)
        if not moves:
            return Game(played, 1 - side, start)
        if quiet == QUIET_LIMIT:
            return Game(played, None, start)
        player = first if side == 0 else second
        move = player(moves, rng)
        if move not in moves:
            raise ValueError(f"A player must return one of the moves it is given, not {move!r}.")
        captured = move.board.count(EMPTY) > board.count(EMPTY)
        man_moved = board[move.path[0]] == MAN
        quiet = 0 if captured or man_moved else quiet + 1
        played.append(move)
        board = flip(move.board)


@dataclass
class Match:
    """One player's results against another. In `games[k]` that player had side `k % 2`."""

    wins: int
    draws: int
    losses: int
    games: list[Game] = field(repr=False)

    @property  # read as match.win_rate, with no brackets
    def win_rate(self) -> float:
        """The share of all the games that were won: a draw is not a win."""
        return self.wins / len(self.games)


@expects(games=at_least(1))
def play_match(
    player: Player, opponent: Player = random_player, games: int = 200, seed: int | None = 0
) -> Match:
    """Play so many games, taking turns to move first."""
    rng = np.random.default_rng(seed)
    played = []
    for k in range(games):
        first, second = (player, opponent) if k % 2 == 0 else (opponent, player)
        played.append(play_game(first, second, rng))
    outcomes = [game.outcome(k % 2) for k, game in enumerate(played)]
    return Match(outcomes.count(WIN), outcomes.count(DRAW), outcomes.count(LOSS), played)
