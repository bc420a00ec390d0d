"""A result never claims more than its run has shown."""

import math
import sys
import time
from contextlib import suppress

import pytest

import puzzlemill
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.rushhour import strategy
from puzzlemill.search.runner import conclude
from tests.support.mill import EXAMPLES
from tests.support.samples import ONE_MOVE

(PUZZLE,) = puzzlemill.parse(ONE_MOVE)


@pytest.mark.parametrize("claim", [{"lower_bound": 2}, {"unsolvable": True}])
def test_a_proof_that_a_solution_contradicts_is_an_error(claim):
    tracker = Tracker()
    tracker.offer(["R"])
    vars(tracker).update(claim)
    result = conclude(PUZZLE, tracker, None)
    assert (result.status, result.optimal, result.lower_bound, result.complete) == ("error", False, None, False)


@pytest.mark.parametrize("count", [4**40, -1, math.nan, math.inf, "many", None])
def test_an_absurd_counter_is_left_out_with_a_note(count):
    @puzzlemill.solver()
    def boaster(puzzle, run):
        run.expanded, run.generated = count, 5.0
        return ["R"]

    result = puzzlemill.solve(PUZZLE, boaster)
    assert (result.status, result.expanded, result.generated) == ("solved", None, 5)
    assert "`expanded`" in result.details["note"]


def test_a_count_that_a_solver_never_made_is_null():
    @puzzlemill.solver(randomised=True)
    def modest(puzzle, run):
        if run.seed:
            run.expanded += 0
        return ["R"]

    (at_goal,) = puzzlemill.parse("1 2 3/4 5 6/7 8 0")
    results = [
        puzzlemill.solve(PUZZLE, modest),
        puzzlemill.solve(PUZZLE, modest, seed=1),
        puzzlemill.solve(at_goal, modest),
        puzzlemill.solve(at_goal, "bfs"),
    ]
    assert [(each.expanded, each.generated) for each in results] == [(None, None), (0, None), (None, None), (0, 0)]


def test_thousands_of_improvements_are_thinned_but_keep_their_ends():
    tracker = Tracker()
    for bound in range(1, 20_001):
        tracker.raise_bound(bound)
    bounds = [point.lower_bound for point in tracker.improvements]
    assert (bounds[0], bounds[-1], bounds) == (1, 20_000, sorted(bounds))
    assert len(bounds) < 200


def test_without_ortools_plan_says_so_and_auto_still_proves(monkeypatch):
    (puzzle,) = puzzlemill.load(EXAMPLES / "rushhour/market-day-6x6.csv")
    monkeypatch.setitem(sys.modules, "ortools.sat.python.cp_model", None)
    monkeypatch.setattr(strategy, "plan_module", strategy.plan_module.__wrapped__)
    take_turn = strategy.Search.take_turn  # This board is so easy that the first searches must be left out.
    monkeypatch.setattr(strategy, "breadth_first", lambda *_, **__: None)
    monkeypatch.setattr(strategy.Search, "take_turn", lambda search, turn: turn and take_turn(search, turn))
    assert "OR-Tools is not installed" in puzzlemill.solve(puzzle, "plan").error
    result = puzzlemill.solve(puzzle, "auto")
    assert (result.length, result.optimal, result.complete) == (puzzlemill.solve(puzzle, "bfs").length, True, False)
    assert "OR-Tools is not installed" in result.details["note"]


def test_a_solver_that_catches_its_time_limit_is_not_reusable():
    @puzzlemill.solver()
    def stubborn(puzzle):
        with suppress(BaseException):
            time.sleep(1000)
        return ["R"]

    result = puzzlemill.solve(PUZZLE, stubborn, time_limit=0.3)
    assert (result.status, result.complete) == ("solved", False)
