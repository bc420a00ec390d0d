"""Rush Hour with one cell to a move."""

from dataclasses import replace
from functools import cache

import pytest

import puzzlemill
from puzzlemill.core import registry
from puzzlemill.core.puzzle.rules import fault_of
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.rushhour import strategy
from puzzlemill.search.space import DEAD_END
from tests.support import boards
from tests.support.reference import distances_to_goal
from tests.unit.test_kernels import estimates, walk

BOARD = "...B.....B..AA.B.E.....E..DD......CC"
SLIDES = ["D-2", "B+3", "E-2", "A+4"]


def in_steps(board):
    return replace(board, metric="steps")


def plain_steps(board, most_states=1000):
    """Breadth-first search on sets of cells, without our rules. None if unsolvable, -1 if it takes too many states."""
    floor = {(row, col) for row in range(board.rows) for col in range(board.cols)} - set(board.walls)
    axes = [(0, 1) if car.horizontal else (1, 0) for car in board.cars]
    start = tuple(
        frozenset((car.row + down * at, car.col + across * at) for at in range(car.length))
        for car, (down, across) in zip(board.cars, axes, strict=True)
    )
    queue, depths = [start], {start: 0}
    for cars in queue:
        if board.exit_cell in cars[0]:
            return depths[cars]
        if len(queue) > most_states:
            return -1
        free = floor.difference(*cars)
        for index, (down, across) in enumerate(axes):
            for sign in (1, -1):
                moved = frozenset((row + sign * down, col + sign * across) for row, col in cars[index])
                if moved - cars[index] <= free and (child := (*cars[:index], moved, *cars[index + 1 :])) not in depths:
                    depths[child] = depths[cars] + 1
                    queue.append(child)
    return None


@cache
def measured_boards():
    drawn = [in_steps(boards.rushhour(seed, *(6, 6) * (seed % 2), tries=30 + seed % 90)) for seed in range(300)]
    return [(board, length) for board in drawn if (length := plain_steps(board)) != -1]


def test_exact_solvers_match_a_plain_search_in_steps():
    guided = [f"{name}:heuristic={each}" for name in ("astar", "bnb", "ida") for each in estimates("rushhour")]
    for board, length in measured_boards():
        for solver in ("bfs", "auto", *guided):
            result = puzzlemill.solve(board, solver)
            expected = ("unsolvable", None, False) if length is None else ("solved", length, True)
            assert (result.status, result.length, result.optimal) == expected, (board.encode(), solver)
    lengths = [length for _, length in measured_boards()]
    assert None in lengths
    assert sum((length or 0) > 6 for length in lengths) > 10


def test_auto_proves_the_same_length_when_its_short_search_fails(monkeypatch):
    monkeypatch.setattr(strategy, "search_briefly", lambda *_: None)
    for board, length in [each for each in measured_boards() if each[1]][:8]:
        result = puzzlemill.solve(board, "auto")
        assert (result.length, result.optimal) == (length, True), board.encode()


@pytest.mark.parametrize("solver", ["shorten", "dfs", "beam", "mcts", "random", "cut", "random-bfs"])
def test_randomised_solvers_count_steps(solver):
    for board, length in [each for each in measured_boards() if each[1]][:10]:
        result = puzzlemill.solve(board, solver)
        assert result.length >= length >= (result.lower_bound or 0)
        assert {move[-2:] for move in result.moves} <= {"+1", "-1"}


def test_estimates_never_exceed_the_steps_that_are_left():
    for seed, (board, length) in enumerate(measured_boards()):
        distances = distances_to_goal(board, most_states=600) if length else None
        for heuristic in estimates("rushhour") if distances else ():
            for state, _, _, _, left in walk(board, seed, heuristic):
                assert left <= distances.get(state, DEAD_END), (board.encode(), heuristic)


def test_kernel_takes_single_steps_on_wide_boards():
    for seed in range(8):
        board = in_steps(boards.WIDE["rushhour"](seed))
        for state, _, moves, _, _ in walk(board, seed):
            assert sorted(moves) == sorted(board.legal_moves(state))


def test_board_in_steps_is_another_puzzle():
    slides, named, steps = (puzzlemill.parse(BOARD, metric=metric)[0] for metric in (None, "slides", "steps"))
    assert slides == named != steps == registry.decode("rushhour", steps.encode())
    assert slides.encode() == "6x6 right 201h,032v,251v,421h,541h -"
    assert (slides.goal_name, steps.goal_name) == ("exit right", "exit right in steps")


def test_written_slide_counts_each_cell():
    (board,) = puzzlemill.parse(BOARD, metric="steps")
    assert puzzlemill.verify(board, SLIDES).length == 11
    assert "blocked by car B" in puzzlemill.verify(board, ["A+4"]).problem
    assert "leave the board" in puzzlemill.verify(board, ["A+999999999"]).problem
    assert "one cell at a time" in fault_of(board, SLIDES)


def test_plan_refuses_steps():
    with pytest.raises(puzzlemill.PuzzlemillError, match="plan counts only slides"):
        strategy.plan(puzzlemill.parse(BOARD, metric="steps")[0], Tracker(), moves=2, prove=True)
