"""`beam` on tile boards of over 16 cells."""

import random
from dataclasses import replace

import numpy as np
import pytest

from puzzlemill import solve
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.beam import beam as hand_made_beam
from tests.support import boards
from tests.support.shuffled import shuffled


@pytest.mark.parametrize("size", [(5, 5), (6, 6), (7, 7), (5, 7)])
def test_the_learned_ranking_beats_the_hand_made_one(size):
    learned = hand_made = 0
    for seed in range(4):
        board, tracker = shuffled(seed, *size), Tracker()
        hand_made_beam(board, tracker, width=300, seed=0)
        if tracker.best:
            learned, hand_made = learned + solve(board, "beam:width=300").length, hand_made + len(tracker.best)
    assert 0 < learned < 0.95 * hand_made


def test_a_relabelled_or_reflected_puzzle_gets_the_same_solution():
    board, labels = shuffled(2, 5, 6), np.array([0, *random.Random(0).sample(range(1, 30), 29)])
    moves = "".join(solve(board, "beam:width=100").moves)
    for axes, turned in (((), "UDLR"), ((0,), "DULR"), ((1,), "UDRL"), ((0, 1), "DURL")):
        tiles, goal = (
            np.flip(labels[list(cells)].reshape(5, 6), axes).ravel().tolist() for cells in (board.tiles, board.goal)
        )
        twin = solve(Tiles.build(5, 6, tiles, goal), "beam:width=100")
        assert "".join(twin.moves) == moves.translate(str.maketrans("UDLR", turned))


def test_a_seed_gives_the_same_moves_on_every_machine():
    """If the weights or the search change these, raise the versions of `beam` and `auto`."""
    results = [solve(shuffled(3, side, side), "beam:width=50", seed=seed) for side in (5, 6, 7, 12) for seed in (0, 1)]
    assert [result.length for result in results] == [112, 112, 194, 200, 339, 317, 1928, 1912]


def test_even_the_narrowest_beam_solves_any_shape_and_goal():
    solved = 0
    for seed, size in enumerate([(5, 5), (4, 5), (6, 7), (9, 4), (8, 8)] * 6):
        board = boards.tiles(seed, *size, steps=(None, 3, 40)[seed % 3])
        if not board.obstacle() and board.tiles != board.goal:
            result = solve(board, f"beam:width={1 + seed % 4}", seed=seed)
            assert (result.status, result.optimal, result.lower_bound) == ("solved", False, None), board
            solved += 1
    assert solved > 20


def test_a_board_near_a_snail_goal_makes_no_detour():
    goal = shuffled(0, 7, 7, "snail")
    board = replace(goal, tiles=goal.apply(goal.apply(goal.goal, "U"), "R"))
    assert solve(board, "beam:width=200").moves == ["L", "D"]
