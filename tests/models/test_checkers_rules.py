import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlnotes.models.checkers.games import QUIET_LIMIT, play_game, play_match, random_player
from mlnotes.models.checkers.rules import (
    DARK,
    KING,
    MAN,
    START,
    flip,
    from_text,
    legal_moves,
    threatened,
    to_text,
)


def board(pieces):
    assert set(pieces) <= set(DARK)
    return tuple(pieces.get(square, 0) for square in range(64))


def paths(pieces):
    return {move.path for move in legal_moves(board(pieces))}


def test_the_published_move_counts_from_the_opening():
    boards = [START]
    for count in [7, 49, 302, 1469, 7361, 36768]:
        boards = [flip(move.board) for before in boards for move in legal_moves(before)]
        assert len(boards) == count


def test_men_go_forwards_and_kings_one_step_any_way():
    assert paths({35: MAN, 44: -MAN}) == {(35, 26), (35, 28)}
    assert paths({35: KING}) == {(35, 26), (35, 28), (35, 42), (35, 44)}
    assert paths({35: KING, 44: -MAN}) == {(35, 53)}


def test_a_jump_is_forced_and_must_be_finished_but_need_not_be_the_longest():
    assert paths({51: MAN, 62: MAN, 42: -MAN, 44: -MAN, 28: -KING}) == {(51, 33), (51, 37, 19)}


def test_crowning_ends_the_move():
    (move,) = legal_moves(board({17: MAN, 10: -MAN, 12: -MAN}))
    assert move == ((17, 3), board({3: KING, 12: -MAN}))
    assert paths({17: KING, 10: -MAN, 12: -MAN}) == {(17, 3, 21)}


def test_a_king_can_jump_in_a_ring_and_takes_each_piece_once():
    moves = legal_moves(board({51: KING, 42: -MAN, 44: -MAN, 26: -MAN, 28: -MAN}))
    assert {move.path for move in moves} == {(51, 33, 19, 37, 51), (51, 37, 19, 33, 51)}
    assert {move.board for move in moves} == {board({51: KING})}


def test_threats_count_pieces_and_respect_direction():
    assert threatened(START) == (0, 0)
    assert threatened(board({35: MAN, 26: -MAN, 28: -MAN})) == (1, 2)
    assert threatened(board({35: MAN, 44: -MAN})) == (0, 0)
    assert threatened(board({35: MAN, 44: -KING})) == (1, 0)


def test_a_side_that_is_blocked_or_has_no_pieces_loses():
    for pieces, winner in [({56: MAN, 49: -MAN, 42: -MAN}, 1), ({35: MAN, 28: -MAN}, 0)]:
        assert play_game(random_player, random_player, start=board(pieces)).winner == winner


def test_forty_quiet_moves_each_are_a_draw():
    def stay_home(moves, rng):
        return max(moves, key=lambda move: move.path[-1])

    game = play_game(stay_home, stay_home, start=board({62: KING, 1: -KING}))
    assert (game.winner, len(game.moves)) == (None, QUIET_LIMIT)


@given(st.integers(0, 10**6), st.sampled_from([0, 1]))
def test_a_replay_is_a_legal_game_seen_from_one_chair(seed, side):
    game = play_game(random_player, random_player, seed)
    frames = game.replay(side)
    for turn, (before, (path, after)) in enumerate(zip(frames, frames[1:])):
        mover = 1 if turn % 2 == side else -1
        assert np.sign(before.board[path[0]]) == np.sign(after[path[-1]]) == mover
        jumps = len(path) - 1 if abs(path[1] - path[0]) > 9 else 0
        assert after.count(0) - before.board.count(0) == jumps
        assert bool(jumps) == bool(threatened(before.board)[mover > 0])
    assert from_text(to_text(frames[-1].board)) == frames[-1].board


def test_a_match_alternates_who_moves_first():
    def first_move(moves, rng):
        mine.append(moves[0])
        return moves[0]

    mine = []
    match = play_match(first_move, games=4)
    assert mine == [move for k, game in enumerate(match.games) for move in game.moves[k % 2 :: 2]]
    assert match.wins == sum(game.winner == k % 2 for k, game in enumerate(match.games))


@pytest.mark.parametrize(
    "text, cause", [("x.", "64 squares"), ("x" + "." * 63, "light square"), ("?" * 64, "'\\?'")]
)
def test_a_bad_diagram_is_explained(text, cause):
    with pytest.raises(ValueError, match=cause):
        from_text(text)


def test_an_illegal_move_is_refused():
    with pytest.raises(ValueError, match="one of the moves"):
        play_game(lambda moves, rng: None, random_player)
