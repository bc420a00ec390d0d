import random

import numpy as np
import pytest

from puzzlemill import solve
from puzzlemill.core import registry
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.search.jit import numba
from puzzlemill.search.machine import at
from puzzlemill.search.space import DEAD_END, NO_MOVE, estimate, is_goal, prepare, successors
from tests.support import boards
from tests.support.reference import distances_to_goal, shortest

FAMILIES = list(boards.SMALL)


@numba.njit
def inspect(board, state, children, moves):
    count = successors(board, at(state, 0), NO_MOVE, at(children, 0), at(moves, 0))
    return count, is_goal(board, at(state, 0)), estimate(board, at(state, 0))


def estimates(family):
    return registry.family(family).algorithms["astar"].parameters["heuristic"].choices


def walk(puzzle, seed, heuristic=None, steps=60):
    """Walk the kernel and the rules side by side. Yields the rules' state and what the kernel says of it."""
    rng = random.Random(seed)
    board, packed, name_moves, *_ = (registry.heuristic(puzzle.family, heuristic).prepare if heuristic else prepare)(
        puzzle, Tracker()
    )
    state = puzzle.start
    for _ in range(steps):
        children, moves = np.zeros(board.branching * board.words, np.int64), np.zeros(board.branching, np.int64)
        count, solved, left = inspect(board, packed, children, moves)
        named = name_moves(moves[:count].tolist())
        yield state, packed.tobytes(), named, solved, left
        if not count:
            return
        choice = rng.randrange(count)
        state, packed = puzzle.apply(state, named[choice]), children.reshape(-1, board.words)[choice].copy()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("makers", [boards.SMALL, boards.WIDE], ids=["small", "wide"])
def test_kernel_successors_equal_the_plain_rules(family, makers):
    for seed in range(150 if makers is boards.SMALL else 25):
        puzzle, pairs = makers[family](seed), set()
        for state, packed, moves, solved, _ in walk(puzzle, seed):
            assert sorted(moves) == sorted(puzzle.legal_moves(state)), seed
            assert solved == puzzle.is_goal(state), seed
            pairs.add((state, packed))
        assert len(pairs) == len(dict(pairs)) == len({packed for _, packed in pairs}), seed


@pytest.mark.parametrize("family", FAMILIES)
def test_wide_boards_span_several_words(family):
    assert max(prepare(boards.WIDE[family](seed), Tracker()).board.words for seed in range(5)) > 2


@pytest.mark.parametrize("family", FAMILIES)
def test_every_estimate_is_admissible(family):
    informative = 0
    for seed in range(60):
        puzzle = boards.SMALL[family](seed)
        distances = distances_to_goal(puzzle, most_states=3000)
        for heuristic in estimates(family) if distances else ():
            for state, _, _, _, left in walk(puzzle, seed, heuristic):
                assert left <= distances.get(state, DEAD_END), (seed, heuristic)
                informative += left > 1
    assert informative > 100


@pytest.mark.parametrize("family", FAMILIES)
def test_optimal_solvers_agree_with_each_other_and_with_plain_search(family):
    statuses = set()
    for seed in range(120):
        puzzle = boards.SMALL[family](seed)
        guided = [f"{name}:heuristic={each}" for name in ("astar", "ida") for each in estimates(family)[1:]]
        results = [
            solve(puzzle, solver)
            for solver in ("bfs", "astar", "bnb", "ida", "auto", *guided)
            if "misplaced" not in solver or seed < 20
        ]
        answers = {(result.status, result.length, result.optimal) for result in results}
        assert len(answers) == 1, (seed, results)
        status, length, optimal = answers.pop()
        assert optimal == (status == "solved")
        statuses.add(status)
        if results[0].expanded < 2000 and not puzzle.obstacle():
            assert length == shortest(puzzle), seed
    assert statuses == {"solved", "unsolvable"}


@pytest.mark.parametrize("family", FAMILIES)
def test_optimal_solvers_agree_on_wide_boards(family):
    compared = 0
    for seed in range(25):
        puzzle = boards.WIDE[family](seed)
        first = solve(puzzle, "bfs", memory_limit=30 << 20)
        if first.optimal:
            assert {solve(puzzle, solver).length for solver in ("astar", "bnb", "ida")} == {first.length}, seed
            compared += 1
    assert compared >= 2
