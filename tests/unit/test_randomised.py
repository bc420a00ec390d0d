from statistics import median

import pytest

from puzzlemill import load, solve
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.runner import run
from tests.support import boards
from tests.support.corpus import CORPUS, needs_corpus
from tests.support.mill import EXAMPLES
from tests.support.samples import shuffled_line

GENERAL = ("dfs", "mcts", "random", "cut", "random-bfs", "beam")
PAIRS = [(family, solver) for family in boards.SMALL for solver in GENERAL] + [("rushhour", "shorten")]
(MARKET,) = load(EXAMPLES / "rushhour/market-day-6x6.csv")


def small(family, seed):
    return boards.tiles(seed, 2, 3) if family == "tiles" else boards.SMALL[family](seed)


@pytest.mark.parametrize(("family", "solver"), PAIRS)
def test_a_solvable_board_is_solved_the_same_way_for_a_seed(family, solver):
    solved = varied = 0
    for seed in range(40):
        puzzle = small(family, seed)
        if optimum := solve(puzzle, "bfs").length:
            first, again, other = (solve(puzzle, solver, seed=each) for each in (seed, seed, seed + 1))
            assert (first.status, first.complete, first.optimal) == ("solved", True, False), (seed, first)
            assert optimum <= first.length <= first.details.get("start_length", first.length)
            assert (first.moves, first.expanded) == (again.moves, again.expanded)
            solved, varied = solved + 1, varied + (first.expanded != other.expanded)
    assert solved >= 10
    assert varied >= 3 or solver == "beam"


@pytest.mark.parametrize("family", ["rushhour", "bloxorz"])
@pytest.mark.parametrize("solver", GENERAL)
def test_no_solver_calls_a_board_unsolvable_without_proof(family, solver):
    for seed in range(40):
        puzzle = small(family, seed)
        if solve(puzzle, "bfs").status == "unsolvable":
            allowed = {"unsolvable"} if solver in ("dfs", "mcts") else {"unsolvable", "timeout", "gave_up"}
            assert solve(puzzle, solver, time_limit=5 if len(allowed) == 1 else 0.01).status in allowed


def test_shortening_starts_from_the_same_walk_and_gains_on_it():
    lengths = {solver: [] for solver in ("random", "cut", "random-bfs", "shorten")}
    for seed in range(9):
        results = {solver: solve(MARKET, solver, seed=seed) for solver in lengths}
        for solver, result in results.items():
            assert solver == "random" or result.details["start_length"] == results["random"].length
            lengths[solver].append(result.length)
    walk, cut, tightened, shortened = map(median, lengths.values())
    assert walk > cut > tightened >= 21
    assert 21 <= shortened <= 25


def test_one_window_over_the_whole_walk_gives_an_optimum():
    assert solve(MARKET, "random-bfs:window=10000").length == 21


@pytest.mark.parametrize("solver", ["cut", "random-bfs", "shorten"])
def test_a_stopped_solver_keeps_its_best(solver):
    class StoppedAfterTheWalk(Tracker):
        def check(self):
            self.cancelled = "start_length" in self.details
            super().check()

    result = run(MARKET, Catalogue().resolve(solver)["rushhour"], 0, StoppedAfterTheWalk())
    assert (result.status, result.complete, result.length) == ("solved", False, result.details["start_length"])


def test_auto_has_a_solution_and_a_bound_where_it_has_no_proof():
    board = Tiles.build(5, 5, list(map(int, shuffled_line(3, side=5).split())))
    result = solve(board, time_limit=2, memory_limit=200 << 20)
    assert (result.status, result.optimal) == ("solved", False)
    assert 50 < result.lower_bound < result.length


@needs_corpus
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("solver", GENERAL)
@pytest.mark.parametrize("pattern", ["rushhour/course*/Rushhour6x6_*", "tiles/eight-31.txt", "bloxorz/terrain/*"])
def test_public_boards_are_solved(solver, pattern):
    assert {solve(puzzle, solver).status for puzzle in load(CORPUS / pattern)} == {"solved"}
