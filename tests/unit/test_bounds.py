"""Every lower bound is admissible, and no pruning changes an optimum."""

import random
from collections import Counter
from functools import cache

import pytest
from ortools.sat.python import cp_model

from puzzlemill import load, solve, verify
from puzzlemill.client.puzzle_sets import make_set
from puzzlemill.core import registry
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.rushhour import patterns, plan, strategy
from puzzlemill.puzzles.rushhour.plan_model import PlanModel
from puzzlemill.puzzles.rushhour.rules import RushHour, parse_move
from puzzlemill.puzzles.rushhour.shorten import take_detours
from puzzlemill.puzzles.tiles import strategy as tile_strategy
from puzzlemill.puzzles.tiles.peeling import peel
from puzzlemill.reading import ReadOptions, read_data
from puzzlemill.search.bfs import any_within
from puzzlemill.search.space import prepare
from puzzlemill.search.walk import new_walker
from tests.support import boards
from tests.support.mill import EXAMPLES
from tests.support.reference import distances_to_goal


@cache
def deep_boards():
    """Random boards, each moved to a random one of its states that are far from the goal, and generated ones.

    Each comes with its optimum.
    """
    found = []
    for seed in range(600):
        board = boards.rushhour(seed, 5 + seed % 2, 6 - seed // 2 % 2, tries=60)
        if not board.obstacle() and solve(board, "bfs").expanded > 5 and (distances := distances_to_goal(board, 300)):
            far = [state for state, distance in distances.items() if distance >= max(distances.values()) - 1]
            state = random.Random(seed).choice(far)
            moved = RushHour.build(*board.size, board.cars_in(state), red="X", walls=board.walls, exit=board.exit)
            if 3 <= distances[state] <= 16:
                found.append((moved, distances[state]))
    assert len(found) >= 25
    for seed, size in enumerate([(6, 6), (5, 7)]):
        text = make_set("rushhour", count=10, seed=seed, size=size, min_moves=9, max_moves=13).text
        found += [(each.puzzle, solve(each.puzzle, "bfs").length) for each in read_data(text, "made", ReadOptions())]
    return found


@pytest.mark.parametrize("has_solution", [False, True])
def test_the_plan_models_bounds_are_admissible_and_end_at_the_optimum(has_solution, monkeypatch):
    monkeypatch.setattr(plan, "_FIRST_MOVES", 1)
    with_ghosts = 0
    for board, optimum in deep_boards()[has_solution::3]:
        tracker = Tracker()
        if has_solution:
            tracker.offer(solve(board, "dfs").moves)
        prover = plan.Prover(board, tracker)
        while not tracker.proved:
            prover.solve_round()
            assert (tracker.lower_bound or 0) <= optimum, board
        assert verify(board, tracker.best).length == len(tracker.best) == optimum
        with_ghosts += max(prover.moves) > 1
    assert with_ghosts >= 3


def test_the_plan_model_has_a_plan_as_short_as_the_optimum_however_few_moves_each_car_has():
    chance, bounds_below = random.Random(0), 0
    for board, optimum in deep_boards():
        solver, moves = cp_model.CpSolver(), [chance.randint(1, 3) for _ in board.cars]
        solver.parameters.catch_sigint_signal = False  # Or Ctrl-C would from then on kill this process.
        solver.parameters.num_workers, solver.parameters.cp_model_presolve = 1, False
        solver.parameters.linearization_level = solver.parameters.cp_model_probing_level = 0
        model = PlanModel(board, moves, ghosts=True, shorter_than=optimum + 1)
        assert solver.solve(model.model) == cp_model.OPTIMAL, (board, moves)
        if model.ghosts(values := list(solver.response_proto.solution)):
            bounds_below += solver.objective_value < optimum
        else:
            assert verify(board, model.solution(values)).length == solver.objective_value == optimum
    assert bounds_below >= 5


def test_plan_finds_the_optimum_without_ghosts_if_each_car_has_the_moves_for_it():
    for board, optimum in deep_boards()[::3]:
        most = max(Counter(parse_move(move)[0] for move in solve(board, "bfs").moves).values())
        assert solve(board, f"plan:moves={most},prove=false").length == optimum, board


def test_plan_agrees_with_search():
    for board, optimum in deep_boards()[:15]:
        result, first = solve(board, "plan"), solve(board, "plan:moves=1,prove=false")
        assert (result.length, result.optimal) == (optimum, True)
        assert first.status == "gave_up" or (first.length >= optimum and not first.optimal)


@pytest.mark.parametrize("heuristic", ["chains", "patterns"])
@pytest.mark.parametrize("most_cars", [4, 16])
def test_bounded_search_finds_the_optimum_and_nothing_shorter(heuristic, most_cars, monkeypatch):
    monkeypatch.setattr(patterns, "_MOST_CARS", most_cars)
    for board, optimum in deep_boards():
        tracker = Tracker()
        space = registry.heuristic("rushhour", heuristic).prepare(board, tracker)
        assert [any_within(space, tracker, bound, 1e6) for bound in (optimum - 1, optimum)] == [False, True], board
        assert len(tracker.best) == optimum


def test_autos_later_stages_keep_the_optimum(monkeypatch):
    monkeypatch.setattr(strategy, "breadth_first", lambda *_, **__: None)
    monkeypatch.setattr(strategy, "_RESTARTS", 1)
    for board, optimum in [*deep_boards(), (load(EXAMPLES / "rushhour/market-day-6x6.csv")[0], 21)]:
        result = solve(board)
        assert (result.length, result.optimal) == (optimum, True)


@pytest.mark.parametrize("size", [(2, 5), (5, 2), (3, 4), (4, 4)])
def test_pattern_databases_serve_any_goal(size):
    for seed in range(3 if size == (4, 4) else 8):
        board = boards.tiles(seed, *size, steps=70)
        lengths = {solve(board, solver).length for solver in ("ida", "auto", "astar")}
        assert len(lengths) == 1, board
        assert lengths != {None}


def test_autos_later_stages_keep_the_optimum_on_tiles(monkeypatch):
    monkeypatch.setattr(tile_strategy, "_SHORT_SEARCH", -1)
    monkeypatch.setattr(tile_strategy, "_FIRST_WIDTH", 3)
    for seed in range(10):
        board = boards.tiles(seed, *((3, 3) if seed % 2 else (3, 6)), steps=45)
        result = solve(board)
        assert (result.length, result.optimal) == (solve(board, "astar").length, True)


def test_peeling_solves_every_solvable_board():
    solved = 0
    for seed, size in enumerate(
        [(rows, cols) for rows in range(2, 7) for cols in range(2, 7)] * 8 + [(16, 16), (2, 16)] * 3
    ):
        board, tracker = boards.tiles(seed, *size), Tracker()
        if not board.obstacle():
            peel(board, tracker)
            assert verify(board, tracker.best), board
            solved += 1
    assert solved > 80


def test_detours_shorten_a_solution_that_deleting_moves_cannot():
    gains = []
    for board, optimum in deep_boards():
        tracker, start = Tracker(), solve(board, "shorten").moves
        space = prepare(board, tracker)
        tracker.offer(start)
        take_detours(board, space, tracker, new_walker(space, 0), 50)
        assert optimum <= verify(board, tracker.best).length <= len(start)
        gains += [len(tracker.best) < len(start)] if len(start) > optimum else []
    assert sum(gains) > len(gains) / 2 > 1
