"""`auto` on tile boards that have no pattern databases."""

import pytest

from puzzlemill import solve, verify
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.tiles.heuristics import manhattan_distance
from puzzlemill.search.runner import run
from tests.support import boards
from tests.support.shuffled import shuffled


class WorkClock(Tracker):
    """A second passes with every 4 million states expanded, whatever the machine is doing."""

    @property
    def seconds(self):
        return self.expanded / 4e6


def auto(board, seconds, memory=None):
    return run(board, Catalogue().resolve("auto")["tiles"], 0, WorkClock(Limits(seconds=seconds, memory_bytes=memory)))


@pytest.mark.parametrize(("size", "goal"), [((7, 7), "blank-last"), ((6, 6), "snail"), ((16, 16), "blank-last")])
def test_more_time_gives_auto_a_shorter_solution_and_always_a_bound(size, goal):
    board = shuffled(4, *size, goal)
    short, long = (auto(board, share * manhattan_distance(board)) for share in (2e-5, 4e-4))
    assert manhattan_distance(board) <= short.lower_bound <= long.lower_bound < long.length < short.length
    assert long.length < 1.8 * manhattan_distance(board)
    assert not long.complete


def test_auto_has_a_bound_before_it_has_a_solution():
    board = shuffled(5, 16, 16)
    result = auto(board, 1e-6)
    assert (result.status, result.lower_bound >= manhattan_distance(board)) == ("timeout", True)


def test_auto_goes_on_shortening_when_memory_stops_its_beams_growing():
    board = shuffled(6, 8, 8)
    short, long = (auto(board, seconds, memory=600_000) for seconds in (0.1, 1))
    assert long.length < short.length
    assert long.peak_memory_bytes <= 600_000


@pytest.mark.parametrize("size", [(6, 6), (4, 9), (16, 16)])
def test_auto_proves_an_easy_large_board_and_repeats(size):
    for seed in range(4):
        board = boards.tiles(seed, *size, steps=40)
        first, again = solve(board, time_limit=None), solve(board, time_limit=None)
        assert (first.length, first.optimal, first.complete) == (solve(board, "astar").length, True, True)
        assert first.moves == again.moves
        assert verify(board, first.moves)
