"""The built-in searches on a family in plain Python."""

import gc
import math
import signal
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise

import numpy as np
import pytest

import puzzlemill
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.plugins import plain_space
from puzzlemill.plugins.definitions import defined
from puzzlemill.plugins.plain_rules import MAX_BRANCHING, MAX_ESTIMATE
from puzzlemill.search.bfs import bfs
from puzzlemill.search.runner import run
from tests.support import boards
from tests.support.reference import shortest

GUIDED = ["astar", "bnb", "ida", "beam"]
EXACT = ["auto", "bfs", "astar", "bnb", "ida"]
ALGORITHMS = [*EXACT, "dfs", "mcts", "beam", "random", "cut:divider=4,attempts=10", "random-bfs:window=10,nodes=1000"]
SMALL, LARGE = (2, 4, 0, 3, 1), (7, 2, 12, 9, 0, 14, 5, 11, 3, 15, 8, 1, 13, 6, 10, 4)
PANCAKES = {
    "legal_moves": lambda state: [str(size) for size in range(2, len(state) + 1)],
    "apply": lambda state, move: state[: int(move)][::-1] + state[int(move) :],
    "is_goal": lambda state: state == tuple(range(len(state))),
}


def puzzle_of(start, **replaced):
    """Of a new family, with the rules of pancakes but for these."""
    methods = {name: lambda _, *given, rule=rule: rule(*given) for name, rule in (PANCAKES | replaced).items()}
    members = {"start": start, "read": staticmethod(list), "size": (1, 1), **methods}
    return puzzlemill.family("pancakes")(type("Pancakes", (), members))()


def gaps(state):
    return sum(abs(one - other) != 1 for one, other in pairwise((*state, len(state))))


def after(calls, action, function):
    """The function, but it first does `action` on one of its calls."""
    counter = count()

    def wrapped(*arguments):
        if next(counter) == calls:
            action()
        return function(*arguments)

    return wrapped


def search(spec, puzzle, estimate=None, tracker=None):
    if estimate:
        puzzlemill.heuristic("mine")(lambda _, state: estimate(state))
        spec += ",heuristic=mine" if ":" in spec else ":heuristic=mine"
    solver = Catalogue(each.description for each in list(defined.values())).resolve(spec)[puzzle.family]
    return run(puzzle, solver, 1, tracker or Tracker())


@pytest.mark.parametrize(
    ("name", "estimate"), [*((each, None) for each in ALGORITHMS), *((each, gaps) for each in GUIDED)]
)
def test_every_algorithm_solves_a_plain_python_family(name, estimate):
    puzzle = puzzle_of(SMALL)
    result = search(name, puzzle, estimate)
    assert result.status == "solved"
    if name in EXACT:
        assert (result.length, result.optimal) == (shortest(puzzle), not estimate)


@pytest.mark.parametrize("family", boards.SMALL)
def test_plain_rules_of_built_in_families_give_the_reference_answers(family):
    for seed in range(6):
        board = boards.SMALL[family](seed)
        puzzle = puzzle_of(board.start, **{name: getattr(board, name) for name in PANCAKES})
        for name in EXACT if (length := shortest(board)) is None else ALGORITHMS:
            result = search(name, puzzle)
            assert result.status == ("unsolvable" if length is None else "solved"), (name, seed)
            assert name not in EXACT or result.length == length, (name, seed)


@pytest.mark.parametrize("start", [SMALL, (0, 1, 2, 3, 9), (3, 5, 1, 6, 4, 0, 2)])
@pytest.mark.parametrize("nodes", [None, 1, 7])
def test_bfs_in_python_goes_as_the_kernel_does_which_a_trace_shows(start, nodes):
    puzzle, solver = puzzle_of(start), Catalogue().resolve("bfs")["tiles"]
    ours = run(puzzle, solver, 0, Tracker(Limits(nodes=nodes)))
    kernels = run(puzzle, solver, 0, Tracker(Limits(nodes=nodes)), lambda puzzle, tracker, *_: bfs(puzzle, tracker))
    for field in ("status", "moves", "optimal", "expanded", "generated"):
        assert getattr(ours, field) == getattr(kernels, field), field
    assert (ours.lower_bound or 0) <= (shortest(puzzle) or math.inf)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_algorithm_gets_past_traps_that_it_cannot_leave(name):
    exits = {"a": "bt", "b": "cx", "c": "gt", "t": "u", "u": "t", "x": "", "g": ""}
    maze = puzzle_of("a", legal_moves=exits.get, apply=lambda _, move: move, is_goal="g".__eq__)
    assert search(name, maze).moves == ["b", "c", "g"]


@pytest.mark.parametrize(
    ("name", "place"),
    [*((name, place) for name in ALGORITHMS for place in PANCAKES), *((name, "h") for name in GUIDED)],
)
def test_exception_in_users_code_is_an_error_with_its_line_and_proves_nothing(name, place):
    def fail():
        raise ValueError("mine")

    if place == "h":
        result = search(name, puzzle_of(LARGE), after(5, fail, gaps))
    else:
        result = search(name, puzzle_of(LARGE, **{place: after(5, fail, PANCAKES[place])}))
    assert (result.status, result.optimal) == ("error", False)
    assert result.error == f"{__file__}:{fail.__code__.co_firstlineno + 1}: ValueError: mine"


@pytest.mark.parametrize("name", ALGORITHMS)
def test_ctrl_c_interrupts_a_search(name):
    with pytest.raises(KeyboardInterrupt):
        search(name, puzzle_of(LARGE, apply=after(100, lambda: signal.raise_signal(signal.SIGINT), PANCAKES["apply"])))


@pytest.mark.parametrize("name", ALGORITHMS)
def test_cancel_stops_a_search_within_a_few_expansions_and_keeps_the_effort(name):
    tracker, asked = Tracker(), []
    moves = after(20, tracker.cancel, lambda state: asked.append(state) or PANCAKES["legal_moves"](state))
    puzzle = puzzle_of(LARGE, legal_moves=moves)
    asked.clear()
    result = search(name, puzzle, tracker=tracker)
    assert (result.status, result.expanded, result.generated) == ("cancelled", len(asked), 15 * len(asked))
    assert 20 <= len(asked) <= 40


def test_states_count_toward_the_memory_limit_until_the_search_is_over():
    search("bfs", puzzle_of(SMALL))  # Imports must not be traced.
    tracker = Tracker(Limits(memory_bytes=10_000_000))
    tracemalloc.start()
    try:
        result = search("bfs", puzzle_of(tuple(range(40))[::-1], is_goal=lambda _: False), tracker=tracker)
        _, used = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result.status == "out_of_memory"
    assert 0.7 < used / 10_000_000 < 1.5
    gc.collect()
    assert tracker.memory == 0


class Counted(tuple):
    """A state that knows how many of its kind there are."""

    __slots__ = ()
    alive = most = 0

    def __init__(self, _):
        Counted.alive += 1
        Counted.most = max(Counted.most, Counted.alive)

    def __del__(self):
        Counted.alive -= 1


@pytest.mark.parametrize("spec", ["ida:table=1", "beam:width=50", "random"])
def test_searches_that_need_few_states_keep_few(spec):
    """Each move leads to a new state, so 250,000 are made."""
    Counted.most = 0
    tree = {"legal_moves": lambda _: "abcdefghij", "apply": lambda state, move: Counted([hash((state, move))])}
    result = search(
        spec, puzzle_of(Counted([0]), is_goal=lambda _: False, **tree), tracker=Tracker(Limits(nodes=25_000))
    )
    assert (result.status, result.generated) == ("gave_up", 250_000)
    assert Counted.most < 100_000


@pytest.mark.parametrize("spec", ["ida", "random", "beam:width=3"])
def test_forgetting_states_at_every_chance_changes_no_solution(spec, monkeypatch):
    puzzle, estimate = puzzle_of((3, 5, 1, 7, 6, 4, 0, 2)), gaps if "beam" in spec else None
    monkeypatch.setattr(plain_space, "_LEAST_GARBAGE", math.inf)
    keeping = search(spec, puzzle, estimate)
    monkeypatch.setattr(plain_space, "_LEAST_GARBAGE", 0)
    forgetting = search(spec, puzzle, estimate)
    assert (forgetting.status, forgetting.moves) == ("solved", keeping.moves)


@pytest.mark.parametrize("value", [-1, MAX_ESTIMATE + 1, 10**400, -math.inf, math.nan, None, "3", 1j, [1]])
def test_estimate_that_is_no_count_of_moves_is_refused(value):
    error = search("astar", puzzle_of(SMALL), lambda state: 1 if state == SMALL else value).error
    assert "; a heuristic must return a number from 0" in error


@pytest.mark.parametrize("name", ["astar", "ida", "beam"])
@pytest.mark.parametrize("value", [0.5, 2.5, np.int8(3), np.float32(1), True, 50])
def test_any_kind_of_number_is_an_estimate_and_cannot_hide_the_goal(name, value):
    assert search(name, puzzle_of(SMALL), lambda _: value).status == "solved"


def test_only_an_infinite_estimate_marks_a_dead_end():
    assert search("astar", puzzle_of(SMALL), lambda _: MAX_ESTIMATE).status == "solved"
    assert search("astar", puzzle_of(SMALL), lambda _: math.inf).status == "gave_up"


def fan(width):
    """Each state has `width` moves that no other state has, and the first of them leads on."""
    return {
        "legal_moves": lambda state: [f"{state}-{index}" for index in range(width)],
        "apply": lambda state, move: state + move.endswith("-0"),
    }


@pytest.mark.parametrize("name", ["bfs", "astar", "ida", "dfs", "beam"])
def test_state_may_have_the_stated_most_moves(name):
    assert search(name, puzzle_of(0, is_goal=(2).__eq__, **fan(MAX_BRANCHING))).moves[-1] == "1-0"


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (fan(MAX_BRANCHING + 1), "gives 1,025 moves for one state"),
        (fan(1000), "32,768 different moves"),
        ({"legal_moves": lambda state: [2] if state else ["a"], "apply": lambda *_: 1}, "must be a string"),
        ({"legal_moves": lambda _: ["a"], "apply": lambda *_: [1]}, "must return a hashable state"),
    ],
)
@pytest.mark.parametrize("name", ["bfs", "astar"])
def test_rules_that_the_kernels_cannot_follow_get_a_clear_error(name, rules, message):
    assert message in search(name, puzzle_of(0, is_goal=lambda _: False, **rules)).error


def test_seed_gives_the_same_moves_in_any_thread_and_any_order_of_legal_moves():
    start = (3, 5, 1, 4, 0, 2)
    forwards, backwards = puzzle_of(start), puzzle_of(start, legal_moves=lambda at: PANCAKES["legal_moves"](at)[::-1])
    alone = search("random", forwards).moves
    with ThreadPoolExecutor(4) as pool:
        together = pool.map(lambda puzzle: search("random", puzzle).moves, [forwards, backwards] * 4)
    assert list(together) == [alone] * 8
