"""The checkers board, a game replayed on it, and a player's progress."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Rectangle

from mlnotes.arrays import Matrix, Vector
from mlnotes.models.checkers.evaluation import FEATURE_NAMES, Features, Value
from mlnotes.models.checkers.games import Game, Match
from mlnotes.models.checkers.rules import DARK, KING, Board, Move
from mlnotes.plots.controls import choice, player
from mlnotes.plots.explorer import Explorer, Update
from mlnotes.plots.style import BASELINE, BEST, ERROR, INK, MODEL, YELLOW, Picture, panels

FRAME, LIGHT_SQUARE, DARK_SQUARE = "#4A3222", "#EBDDBE", "#38574A"
RED = (MODEL, "#8A3A00", "#FFE9A8")  # the colours of a piece: its face, its rim and its crown
WHITE = ("#FBF6E9", "#A99D80", "#8A6A14")
ANGLES = np.linspace(0, 2 * np.pi, 40, endpoint=False)
DISC = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])  # the outline of a circle of radius 1
CROWN = np.array([[-5, 4], [-7, -4], [-3, 0], [0, -6], [3, 0], [7, -4], [5, 4]]) / 34


def _places(squares: Sequence[int]) -> Matrix:
    """The (column, row) of each square."""
    return np.column_stack(np.divmod(np.array(squares, dtype=int), 8)[::-1])


def _corners(squares: Sequence[int]) -> Any:
    """The four corners of each square."""
    return _places(squares)[:, None] + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


class BoardView:
    """An empty board, on which `show` sets out the pieces."""

    def __init__(self, axes: Axes, animated: bool = False) -> None:
        axes.set(xlim=(-0.8, 7.8), ylim=(7.8, -0.8), aspect="equal")
        axes.set_axis_off()
        axes.add_patch(Rectangle((-0.8, -0.8), 8.6, 8.6, fc=FRAME))
        axes.add_patch(Rectangle((-0.5, -0.5), 8, 8, fc=LIGHT_SQUARE, ec=LIGHT_SQUARE, lw=1.5))
        axes.add_collection(PolyCollection(_corners(DARK), facecolors=DARK_SQUARE))
        self.pieces = PolyCollection([], linewidths=0.9, zorder=3, animated=animated)
        axes.add_collection(self.pieces)
        (self.trail,) = axes.plot([], [], "o-", color=YELLOW, ms=5, zorder=2, animated=animated)

    def show(self, board: Board, path: Sequence[int] = ()) -> None:
        """The pieces, mine in red, and the track of a move."""
        shapes: list[tuple[Matrix, str, str]] = []  # outline, face colour, edge colour
        for piece, place in zip(board, _places(range(64))):
            if piece:
                face, rim, gold = RED if piece > 0 else WHITE
                shapes.append((place + (0.03, 0.06) + 0.4 * DISC, "#00000066", "none"))  # shadow
                shapes += [(place + radius * DISC, face, rim) for radius in (0.39, 0.29)]
                king = abs(piece) == KING
                shapes.append(
                    (place + CROWN, gold, gold) if king else (place + DISC / 6, face, rim)
                )
        outlines, faces, edges = zip(*shapes)
        self.pieces.set(verts=outlines, facecolor=faces, edgecolor=edges)
        self.trail.set_data(*_places(path).T)


def boards(titled: Mapping[str, Any]) -> Picture:
    """Boards side by side under their titles. A move is drawn with its track."""
    figure, axes = panels(len(titled), size=(min(9, 3.6 * len(titled)), 3.4), squeeze=False)
    for panel, (title, shown) in zip(axes[0], titled.items()):
        move = shown if isinstance(shown, Move) else Move((), shown)
        BoardView(panel).show(move.board, move.path)
        panel.set_title(title)
    return figure


def tally(match: Match) -> str:
    return f"won {match.wins}, drew {match.draws}, lost {match.losses}"


def explore_training(
    history: Matrix,
    stages: Sequence[int],
    matches: Mapping[str, Sequence[Match]],
    using: Sequence[Callable[..., Any]],
) -> Explorer:
    """The results against each opponent at these stages of training, beside the weights."""
    last, reach = len(history) - 1, 1.1 * abs(history).max()

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[3, 2])
        left.set_xscale("symlog", linthresh=1, linscale=0.5)
        left.set(xlim=(-0.1, 1.2 * last), ylim=(-3, 118), yticks=range(0, 101, 25))
        left.set(title="Performance", xlabel="games of self-play", ylabel="% of the match")
        left.set_xticks(stages, map(str, stages))
        left.grid(axis="y")
        looks = [("won", BEST, "o-"), ("drawn", BASELINE, "s:"), ("lost", ERROR, "v--")]
        lines = [
            left.plot([], [], s, color=c, label=name, animated=True)[0] for name, c, s in looks
        ]
        for handle in left.legend(loc="upper center", ncols=3).get_lines():
            handle.set_animated(False)
        now = left.axvline(0, 0, 0.87, color=INK, linewidth=1, animated=True)
        bars = right.barh(FEATURE_NAMES, 0, color=MODEL, animated=True)
        right.axvline(0, color=INK, linewidth=1)
        right.set(title="What it believes", xlabel="weight", xlim=(-reach, reach))
        right.invert_yaxis()

        def update(games: int, opponent: str) -> str:
            played = matches[opponent][: sum(stage <= games for stage in stages)]
            shares = [np.divide([m.wins, m.draws, m.losses], len(m.games)) for m in played]
            for line, share in zip(lines, np.transpose(shares)):
                line.set_data(stages[: len(played)], 100 * share)
            now.set_xdata([games, games])
            for bar, weight in zip(bars, history[games]):
                bar.set_width(weight)
            return (
                f"In its match with the {opponent} player after game {stages[len(played) - 1]}, "
                f"it {tally(played[-1])}."
            )

        return update

    return Explorer(
        scene,
        using=using,
        games=player("games played", 0, last, last),
        opponent=choice("opponent", matches),
    )


def explore_game(
    game: Game, side: int, weights: Vector, features: Features, value: Value
) -> Explorer:
    """A game as this side saw it, beside the value that it gave each board that it moved to."""
    moves = game.replay(side)
    turns = np.arange(side + 1, len(moves), 2)
    values = np.array([value(weights, features(board)) for board in game.boards_of(side)])

    def scene(figure: Picture) -> Update:
        left, right = figure.subplots(1, 2, width_ratios=[4, 5])
        view = BoardView(left, animated=True)
        right.axhline(0, color=BASELINE, linewidth=1)
        right.plot(turns, values, color=MODEL, alpha=0.2)
        right.set(title="How red thinks it is doing", xlabel="move", ylabel="value of the board")
        (line,) = right.plot([], [], "o-", color=MODEL, markevery=[-1], animated=True)

        def update(move: int) -> str:
            board, seen = moves[move].board, turns <= move
            view.show(board, moves[move].path)
            line.set(data=(turns[seen], values[seen]), visible=bool(seen.any()))
            red, white = sum(p > 0 for p in board), sum(p < 0 for p in board)
            mover = "red" if move in turns else "white"
            event = f"Move {move}, by {mover}" if move else "The start"
            return f"{event}. Pieces left: red {red}, white {white}."

        return update

    last = len(moves) - 1
    move = player("move", 0, last, last // 2, interval=500)
    return Explorer(scene, size=(9.0, 4.0), using=[features, value], move=move)


def results(matches: Mapping[str, Match], title: str) -> Picture:
    """A bar for each match, divided into the games won, drawn and lost."""
    figure, axes = panels(size=(8.0, 1.2 + 0.5 * len(matches)))
    counts = np.array([[m.wins, m.draws, m.losses] for m in matches.values()]).T
    starts = counts.cumsum(axis=0) - counts
    looks = [("won", BEST), ("drawn", "#D4D4D4"), ("lost", ERROR)]
    for count, start, (name, color) in zip(counts, starts, looks):
        bars = axes.barh(list(matches), count, 0.7, start, color=color, label=name)
        axes.bar_label(bars, [str(n) if n > 2 else "" for n in count], label_type="center")
    axes.invert_yaxis()
    axes.set(title=title, xlabel="games", xlim=(0, counts.sum(axis=0).max()))
    figure.legend(loc="outside right center")
    return figure
