"""English draughts: the board and its legal moves.

A board is a tuple of 64 numbers, row by row from the top, so `np.reshape(board, (8, 8))` is its
picture. It is always seen from one player's side: that player's pieces are positive and move
up. `flip` turns it round for the other player, so the rules are written for one side only.
"""

from collections.abc import Iterator
from operator import neg
from typing import NamedTuple, TypeAlias

Board: TypeAlias = tuple[int, ...]

EMPTY, MAN, KING = 0, 1, 2  # the opponent's are -MAN and -KING
SYMBOLS = {EMPTY: ".", MAN: "x", KING: "X", -MAN: "o", -KING: "O"}
DARK = [square for square in range(64) if (square // 8 + square % 8) % 2]  # the squares in play
START: Board = tuple(
    MAN if s in DARK[-12:] else -MAN if s in DARK[:12] else EMPTY for s in range(64)
)
UP, DOWN = [(-1, -1), (-1, 1)], [(1, -1), (1, 1)]  # a diagonal step, as (rows, columns)
DIRECTIONS = {MAN: UP, KING: UP + DOWN, -MAN: DOWN, -KING: UP + DOWN}


class Move(NamedTuple):
    """The squares that a piece stands on, first to last, and the board that it leaves."""

    path: tuple[int, ...]
    board: Board


def _reach(square: int, piece: int, distance: int) -> list[int]:
    """The squares at this distance, along each diagonal on which this piece may move."""
    row, column = divmod(square, 8)
    places = [
        (row + distance * down, column + distance * across) for down, across in DIRECTIONS[piece]
    ]
    return [8 * row + column for row, column in places if 0 <= row < 8 and 0 <= column < 8]


# On an empty board, STEPS[piece][square] lists the squares that the piece could step to.
# JUMPS[piece][square] lists its jumps, each as (the square jumped over, the square landed on).
STEPS = {piece: [_reach(s, piece, 1) for s in range(64)] for piece in DIRECTIONS}
JUMPS = {
    piece: [[((s + landing) // 2, landing) for landing in _reach(s, piece, 2)] for s in range(64)]
    for piece in DIRECTIONS
}


def flip(board: Board) -> Board:
    """The same position as the opponent sees it."""
    return tuple(map(neg, board[::-1]))


def legal_moves(board: Board) -> list[Move]:
    """The moves open to the positive side. If any jump is possible, only jumps are."""
    mine = [square for square in DARK if board[square] > 0]
    jumps = [move for square in mine for move in _jumps(board, (square,))]
    return jumps or [
        Move((square, to), _moved(board, square, to))
        for square in mine
        for to in STEPS[board[square]][square]
        if board[to] == EMPTY
    ]


def threatened(board: Board) -> tuple[int, int]:
    """How many of my pieces, and how many of the opponent's, stand where one jump takes them."""
    exposed = {
        over
        for square in DARK
        if (piece := board[square])
        for over, landing in JUMPS[piece][square]
        if board[over] * piece < 0 and board[landing] == EMPTY  # opposite signs are enemies
    }
    mine = sum(board[square] > 0 for square in exposed)
    return mine, len(exposed) - mine


def _jumps(board: Board, path: tuple[int, ...]) -> Iterator[Move]:
    """Every way to go on jumping from the end of this path until no jump is left."""
    square = path[-1]
    for over, landing in JUMPS[board[square]][square]:
        if board[over] < 0 and board[landing] == EMPTY:
            move = Move((*path, landing), _moved(board, square, landing, over))
            crowned = move.board[landing] != board[square]  # becoming a king ends the move
            further = [] if crowned else list(_jumps(move.board, move.path))
            yield from further or [move]


def _moved(board: Board, square: int, to: int, captured: int | None = None) -> Board:
    """The board after one step or jump. A man that reaches the top row becomes a king."""
    after = list(board)
    after[square], after[to] = EMPTY, KING if to < 8 else board[square]
    if captured is not None:
        after[captured] = EMPTY
    return tuple(after)


def to_text(board: Board) -> str:
    """The board in eight lines: x for my men, o for the opponent's, and capitals for kings."""
    return "\n".join(" ".join(SYMBOLS[p] for p in board[s : s + 8]) for s in range(0, 64, 8))


def from_text(text: str) -> Board:
    """The board that `to_text` would write like this. Spacing does not matter."""
    pieces = {symbol: piece for piece, symbol in SYMBOLS.items()}
    symbols = "".join(text.split())
    if len(symbols) != 64:
        raise ValueError(f"A board has 64 squares, but this text has {len(symbols)}.")
    for square, symbol in enumerate(symbols):
        place = f"Row {square // 8}, column {square % 8} (counting from 0)"
        if symbol not in pieces:
            raise ValueError(f"{place} has {symbol!r}; expected one of {' '.join(pieces)}")
        if pieces[symbol] != EMPTY and square not in DARK:
            raise ValueError(f"{place} is a light square; pieces stand where row + column is odd.")
    return tuple(pieces[symbol] for symbol in symbols)
