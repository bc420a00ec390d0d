"""A sweep stands for every combination of its values."""

import pytest

import puzzlemill
from puzzlemill.client.options import make_request
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.solving.solver import matches
from puzzlemill.scheduler.submitting.request import Plan, Request


def swept(*specs):
    return [solver.params for solver in Plan(make_request(solvers=specs), Catalogue()).solvers_for("tiles")]


def test_a_sweep_has_every_combination_once():
    found = swept("cut:divider=2,5,10,attempts=100,1000", "cut")
    assert [(each["divider"], each["attempts"]) for each in found] == [(d, a) for d in (2, 5, 10) for a in (100, 1000)]


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        ("beam:width=2..6", [2, 3, 4, 5, 6]),
        ("beam:width=5..50..15", [5, 20, 35, 50]),
        ("beam:width=1, 10..25..10 ,100", [1, 10, 20, 100]),
        ("beam:width=1e3..3e3..1e3", [1000, 2000, 3000]),
        ("mcts:exploration=0.1..0.3..0.1", [0.1, 0.2, 0.3]),
        ("ida:heuristic=misplaced,manhattan", ["misplaced", "manhattan"]),
    ],
)
def test_lists_and_ranges_give_their_exact_values(spec, values):
    assert [next(iter(params.values())) for params in swept(spec)] == values


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("beam:width=6..2", "the range 6..2 is empty"),
        ("beam:width=2..6..0", "the range 2..6..0 is empty"),
        ("beam:width=2...6", "not a range"),
        ("beam:width=2..", "not a range"),
        ("beam:width=0..2", "width must be a whole number from 1$"),
        ("beam:width=1,1000000000", "width must be at most 100,000,000"),
        ("beam:width=1..2..0.5", "width=1.5: width must be a whole number"),
        ("beam:width=1..1e99", "a sweep has at most 1,000"),
        ("cut:divider=1..40,attempts=1..40", "that makes 1,600 solvers"),
        ("cut:2,5", "write each parameter once"),
        ("cut:divider=2,divider=5", "write each parameter once"),
        ("cut:divder=2,5", "did you mean divider"),
    ],
)
def test_a_wrong_sweep_is_refused_with_its_cause(spec, message):
    with pytest.raises(puzzlemill.UsageError, match=message):
        swept(spec)


def test_a_filter_takes_a_sweep():
    assert [n for n in range(1, 12) if matches("cut:divider=2..4,10", "cut", {"divider": n})] == [2, 3, 4, 10]


def test_solving_one_puzzle_takes_no_sweep():
    with pytest.raises(puzzlemill.UsageError, match="only a batch takes a sweep"):
        puzzlemill.solve(puzzlemill.parse("1 2 3/4 5 6/7 0 8")[0], "beam:width=1,2")


def test_the_limit_on_settings_is_for_the_whole_request():
    specs = [f"beam:width={first}..{first + 999}" for first in range(1, 100_000, 1000)]
    with pytest.raises(puzzlemill.UsageError, match="more than 1,000 solvers"):
        Plan(Request(solvers=tuple(specs)), Catalogue())
