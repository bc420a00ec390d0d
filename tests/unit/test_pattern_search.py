"""The search on pattern databases: its parts, its pruning of move sequences, and its partitions."""

import json
import random

import numpy as np
import pytest

from puzzlemill import solve, verify
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.tiles.kernel import neighbours_of
from puzzlemill.puzzles.tiles.move_pruning import REJECTED, pruning_automaton
from puzzlemill.puzzles.tiles.pattern_layouts import Layout, drawn, ready_layout
from puzzlemill.puzzles.tiles.pattern_search import PatternSearch, Subtrees
from tests.support import boards

WEAK = Layout(3, 3, "weak", drawn(".AA BBC DDC", "A.B ACB DCD", "AAB C.B CDD"), 6)
"""On 3x3, the usual tables leave too little to search."""


def scrambled(size, count):
    """Solvable boards with any goal; on 4x4, one with the blank in a corner, so that they share a table."""
    made = (board for seed in range(1000) if not (board := boards.tiles(seed, *size)).obstacle())
    suited = (board for board in made if size != (4, 4) or board.goal.index(0) in (0, 3, 12, 15))
    return [next(suited) for _ in range(count)]


def explore_in_parts(search, whole, tracker, chance, most_nodes):
    """Search an iteration in small parts, in random order, each sent through JSON. Returns its solution and parts."""
    waiting, done = [whole], 0
    while waiting:
        part = Subtrees(*json.loads(json.dumps(waiting.pop(chance.randrange(len(waiting))))))
        nodes = chance.choice([1, most_nodes // 10, most_nodes])
        moves, rest = search.explore(part, tracker, nodes=nodes, pieces=chance.randint(1, 4))
        if moves is not None:
            return moves, done
        waiting, done = waiting + rest, done + 1
    return None, done


@pytest.mark.parametrize("size", [(3, 3), (2, 6), (4, 3), (4, 4)])
def test_split_and_unsplit_searches_prove_the_same_length_with_the_same_nodes(size):
    chance, parts = random.Random(0), 0
    for board in scrambled(size, 6):
        layout = WEAK if size == (3, 3) else ready_layout(board)
        search, optimum = PatternSearch(board, layout), solve(board, "ida").length
        for bound in range(search.estimate, optimum, 2):
            whole, split = Tracker(), Tracker()
            assert search.explore(search.iteration(bound), whole) == (None, [])
            moves, done = explore_in_parts(search, search.iteration(bound), split, chance, whole.generated // 5)
            assert (moves, split.expanded, split.generated) == (None, whole.expanded, whole.generated), board
            parts += done - 1
        moves, _ = explore_in_parts(search, search.iteration(optimum), Tracker(), chance, 5000)
        assert verify(board, moves).length == optimum, board
    assert parts > 10


def test_a_part_that_is_out_of_time_comes_back_in_pieces():
    board = boards.tiles(1, 3, 3, steps=99)
    search = PatternSearch(board, ready_layout(board))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("puzzlemill.puzzles.tiles.pattern_search._QUOTA", 10)
        moves, rest = search.explore(search.iteration(31), Tracker(), seconds=0, pieces=3)
    assert (moves, len(rest)) == (None, 3)


@pytest.mark.parametrize(("size", "depth"), [((2, 2), 14), ((2, 3), 14), ((3, 3), 12), ((3, 5), 9)])
def test_pruning_leaves_exactly_one_path_to_each_nearby_board_and_it_is_a_shortest(size, depth):
    neighbours = neighbours_of(*size).reshape(-1, 4)
    automaton = pruning_automaton(neighbours, depth, lambda _: None).reshape(-1, 4).tolist()

    def moved(board, move):
        cells, blank = list(board), board.index(None)
        cells[blank], cells[neighbours[blank, move]] = cells[neighbours[blank, move]], None
        return tuple(cells)

    for start in range(len(neighbours)):
        board = tuple(None if cell == start else cell for cell in range(len(neighbours)))
        seen, level, paths = {board}, {board}, [(board, start)]
        for length in range(1, depth + 3):
            level = {moved(b, move) for b in level for move in np.flatnonzero(neighbours[b.index(None)] >= 0)} - seen
            seen |= level
            paths = [(moved(b, move), to) for b, at in paths for move, to in enumerate(automaton[at]) if to != REJECTED]
            assert level <= {b for b, _ in paths}
            assert length > depth or len(paths) == len(level)


@pytest.mark.parametrize(
    "layout",
    [
        Layout(3, 3, "test", drawn(".AA ABB ABB", ".AA BBA BBC", "AAA A.B BBB", "A.B AAB CCB"), 16),
        Layout(
            3,
            4,
            "test",
            drawn(".ABB AABB CCCC", ".AAA BBCC BBCC", "A.BB AABB CCCC", "AAAB .CCB CCBB", "AABB A.BB CCCC"),
            2,
        ),
        Layout(5, 5, "test", drawn(".AABB CABDD CCEED FFEGG FHHHG", "AABBC ADBCC DD.EE FFGEH FGGHH"), 10),
    ],
    ids=["3x3", "3x4", "5x5"],
)
def test_several_partitions_and_any_depth_of_pruning_keep_the_optimum(layout):
    made = (boards.tiles(seed, layout.rows, layout.cols, steps=50) for seed in range(60))
    suited = [board for board in made if layout.partitions_for(board.goal.index(0))][:15]
    assert len(suited) >= 8
    for board in suited:
        tracker = Tracker()
        PatternSearch(board, layout).solve(tracker)
        assert verify(board, tracker.best).length == tracker.lower_bound == solve(board, "astar").length, board


@pytest.mark.parametrize("short_by", [0, 1, 2, 5])
def test_the_search_goes_on_from_a_known_solution_and_bound(short_by):
    for board in scrambled((4, 3), 3):
        known, tracker = solve(board, "ida"), Tracker()
        tracker.offer(known.moves)
        tracker.raise_bound(known.length - short_by)
        PatternSearch(board, ready_layout(board)).solve(tracker)
        assert (tracker.best, tracker.lower_bound) == (known.moves, known.length)
        assert tracker.generated < known.generated
        assert short_by > 1 or not tracker.generated
