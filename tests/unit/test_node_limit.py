"""A node limit ends every search at exactly that many expansions, and changes nothing before them."""

import pytest

import puzzlemill
from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.limits import luby
from tests.support import boards
from tests.support.mill import EXAMPLES
from tests.support.shuffled import shuffled

(MARKET,) = puzzlemill.load(EXAMPLES / "rushhour" / "market-day-6x6.csv")
PUZZLES = {"rushhour": MARKET, "tiles": shuffled(1, 2, 4)}
SEARCHES = [(name, family) for family in PUZZLES for name in registry.family(family).algorithms if name != "plan"]


def findings(result):
    return result.moves, result.lower_bound, result.expanded, result.generated, result.stopped_by, result.complete


def assert_exact(puzzle, solver):
    whole = puzzlemill.solve(puzzle, solver)
    assert whole.expanded > 2
    assert findings(puzzlemill.solve(puzzle, solver, node_limit=whole.expanded)) == findings(whole)
    for limit in (1, whole.expanded // 2, whole.expanded - 1):
        result = puzzlemill.solve(puzzle, solver, node_limit=limit)
        assert (result.expanded, result.stopped_by, result.complete) == (limit, "nodes", False)
        assert result.status == ("solved" if result.moves else "gave_up")


@pytest.mark.parametrize(("solver", "family"), SEARCHES)
def test_a_search_gets_exactly_its_expansions(solver, family):
    assert_exact(PUZZLES[family], solver)


@pytest.mark.parametrize(("solver", "side"), [("ida", 4), ("beam:width=50", 5)])
def test_so_do_the_searches_on_tables_and_on_the_network(solver, side):
    assert_exact(boards.tiles(1, side, side, steps=300), solver)


def test_the_plan_model_counts_conflicts():
    result = puzzlemill.solve(MARKET, "plan", node_limit=3)
    assert (result.expanded, result.stopped_by) == (3, "nodes")


def test_auto_on_a_large_board_does_not_plan_by_the_clock():
    one, other = (puzzlemill.solve(shuffled(0, 7, 7), node_limit=400_000, time_limit=limit) for limit in (5, 5000))
    assert findings(one) == findings(other)
    assert (one.status, one.expanded, one.stopped_by) == ("solved", 400_000, "nodes")


@pytest.mark.parametrize(("limit", "status", "cause"), [(99, "gave_up", "nodes"), (100, "solved", None)])
def test_a_users_solver_is_stopped_by_its_own_count_even_if_it_catches_that(limit, status, cause):
    answer = puzzlemill.solve(MARKET, "bfs").moves

    @puzzlemill.solver()
    def stubborn(puzzle, run):
        try:
            for _ in range(100):
                run.expanded += 1
        except BaseException:
            run.expanded = 0
        return answer

    result = puzzlemill.solve(MARKET, stubborn, node_limit=limit)
    assert (result.status, result.stopped_by, result.expanded) == (status, cause, limit)


def test_lubys_sequence():
    assert [luby(place) for place in range(1, 17)] == [1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 1, 1, 2, 4, 8, 1]


@pytest.mark.parametrize("limit", [0, -1, 1.5, "many"])
def test_a_limit_that_is_no_count_is_refused(limit):
    with pytest.raises(UsageError, match="node_limit"):
        puzzlemill.solve(MARKET, node_limit=limit)
