"""English draughts: the board and its legal moves.

A board is a tuple of 64 numbers, row by row from the top, so `np.reshape(board, (8, 8))` is its
picture. It is always seen from one player's side: that player's pieces are positive and move
up. `flip` turns it round for the other player, so the rules are written for one side only.
"""

from typing import NamedTuple, TypeAlias

Board: TypeAlias = tuple[int, ...]

EMPTY, MAN, KING = 0, 1, 2  # the opponent's are -MAN and -KING
SYMBOLS = {EMPTY: ".", MAN: "x", KING: "X", -MAN: "o", -KING: "O"}
# A square's row is square // 8, and its column square % 8. Only the dark squares are used.
DARK = [square for square in range(64) if (square // 8 + square % 8) % 2 == 1]
UP, DOWN = [(-1, -1), (-1, 1)], [(1, -1), (1, 1)]  # a diagonal step, as (rows, columns)
DIRECTIONS = {MAN: UP, KING: UP + DOWN, -MAN: DOWN, -KING: UP + DOWN}


class Move(NamedTuple):  # a tuple whose entries have names
    """The squares that a piece stands on, first to last, and the board that it leaves."""

    path: tuple[int, ...]
    board: Board


def _diagonals(piece: int, square: int, distance: int) -> list[int]:
    """The squares at this distance, along each diagonal on which this piece may move."""
    found = []
    for down, across in DIRECTIONS[piece]:
        row, column = square // 8 + distance * down, square % 8 + distance * across
        if 0 <= row < 8 and 0 <= column < 8:
            found.append(8 * row + column)
    return found


# Worked out once: STEPS[piece][square] lists where the piece could step to on an empty board,
# and LANDINGS[piece][square] where a jump could take it.
STEPS = {piece: [_diagonals(piece, square, 1) for square in range(64)] for piece in DIRECTIONS}
LANDINGS = {piece: [_diagonals(piece, square, 2) for square in range(64)] for piece in DIRECTIONS}


def flip(board: Board) -> Board:
    """The same position as the opponent sees it: back to front, with the signs changed."""
    return tuple([-piece for piece in reversed(board)])


def legal_moves(board: Board) -> list[Move]:
    """The moves open to the positive side. If any jump is possible, only jumps are."""
    mine = [square for square in DARK if board[square] > 0]
    moves = []
    for square in mine:
        moves += _jumps(board, (square,))
    if moves:
        return moves
    for square in mine:
        for to in STEPS[board[square]][square]:
            if board[to] == EMPTY:
                moves.append(Move((square, to), _moved(board, square, to)))
    return moves


def threatened(board: Board) -> tuple[int, int]:
    """How many of my pieces, and how many of the opponent's, stand where one jump takes them."""
    exposed = set()
    for square in DARK:
        piece = board[square]
        if piece != EMPTY:
            for landing in LANDINGS[piece][square]:
                over = (square + landing) // 2  # the square halfway
                if board[over] * piece < 0 and board[landing] == EMPTY:  # opposite signs: enemies
                    exposed.add(over)
    mine = len([square for square in exposed if board[square] > 0])
    return mine, len(exposed) - mine


def _jumps(board: Board, path: tuple[int, ...]) -> list[Move]:
    """Every way to go on jumping from the end of this path until no jump is left."""
    square, moves = path[-1], []
    for landing in LANDINGS[board[square]][square]:
        over = (square + landing) // 2
        if board[over] < 0 and board[landing] == EMPTY:
            move = Move(path + (landing,), _moved(board, square, landing, over))
            crowned = move.board[landing] != board[square]  # becoming a king ends the move
            further = [] if crowned else _jumps(move.board, move.path)
            moves += further if further else [move]
    return moves


def _moved(board: Board, square: int, to: int, captured: int | None = None) -> Board:
    """The board after one step or jump. A man that reaches the top row becomes a king."""
    after = list(board)
    after[square] = EMPTY
    after[to] = KING if to < 8 else board[square]
    if captured is not None:
        after[captured] = EMPTY
    return tuple(after)


def to_text(board: Board) -> str:
    """The board in eight lines: x for my men, o for the opponent's, and capitals for kings."""
    symbols = [SYMBOLS[piece] for piece in board]
    return "\n".join(" ".join(symbols[start : start + 8]) for start in range(0, 64, 8))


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


START = from_text("""
    . o . o . o . o
    o . o . o . o .
    . o . o . o . o
    . . . . . . . .
    . . . . . . . .
    x . x . x . x .
    . x . x . x . x
    x . x . x . x .
""")
