import gc
import math
import pkgutil
import signal
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import replace
from itertools import count, pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from puzzlemill.core import registry
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.tracker import Stopped, Tracker
from puzzlemill.plugins.heuristics import ZERO
from puzzlemill.search.callback_space import MAX_BRANCHING, MAX_ESTIMATE, callback_space
from tests.support import boards
from tests.support.reference import shortest

ALGORITHMS = {
    "auto": ("auto:auto", {}),
    "bfs": ("bfs:bfs", {}),
    "astar": ("best_first:astar", {"heuristic": "any", "weight": 1}),
    "bnb": ("best_first:branch_and_bound", {"heuristic": "any"}),
    "ida": ("ida:ida", {"heuristic": "any"}),
    "dfs": ("dfs:dfs", {"seed": 1}),
    "mcts": ("mcts:mcts", {"exploration": 1.0, "rollout": 20, "seed": 1}),
    "beam": ("beam:beam", {"width": 3000, "seed": 1}),
    "random": ("walk:random", {"seed": 1}),
    "cut": ("cut:cut", {"divider": 4, "attempts": 10, "seed": 1}),
    "random-bfs": ("stretches:random_bfs", {"window": 10, "nodes": 1000, "seed": 1}),
}
FAMILY = ContextVar("family")
EXACT = ["auto", "bfs", "astar", "bnb", "ida"]
SMALL, LARGE = (2, 4, 0, 3, 1), (7, 2, 12, 9, 0, 14, 5, 11, 3, 15, 8, 1, 13, 6, 10, 4)


class Pancakes:
    family = "pancakes"

    def __init__(self, start, **replaced):
        self.start = start
        vars(self).update(replaced)

    def legal_moves(self, state):
        return [str(size) for size in range(2, len(state) + 1)]

    def apply(self, state, move):
        return state[: int(move)][::-1] + state[int(move) :]

    def is_goal(self, state):
        return state == tuple(range(len(state)))


def gaps(state):
    return sum(abs(one - other) != 1 for one, other in pairwise((*state, len(state))))


def solves(puzzle, moves):
    state = puzzle.start
    for move in moves:
        assert move in puzzle.legal_moves(state)
        state = puzzle.apply(state, move)
    return puzzle.is_goal(state)


def after(calls, action, function):
    """The function, but it first does `action` on one of its calls."""
    counter = count()

    def wrapped(*arguments):
        if next(counter) == calls:
            action()
        return function(*arguments)

    return wrapped


def search(name, puzzle, estimate=None, tracker=None):
    """Run an algorithm itself, so that its proofs can be seen. Whichever heuristic it asks for is `estimate`."""
    tracker = tracker or Tracker()
    entry, parameters = ALGORITHMS[name]
    given = replace(ZERO, prepare=lambda *arguments: callback_space(*arguments, estimate))
    family = SimpleNamespace(heuristics=[given], blind=given, ranking=given)
    if "heuristic" in parameters:
        parameters = {**parameters, "heuristic": given}
    FAMILY.set(family)
    pkgutil.resolve_name(f"puzzlemill.search.{entry}")(puzzle, tracker, **parameters)
    return tracker


@pytest.fixture(autouse=True)
def family_is_the_one_that_search_sets(monkeypatch):
    monkeypatch.setattr(registry, "family", lambda _: FAMILY.get())


@pytest.mark.parametrize("name", ALGORITHMS)
@pytest.mark.parametrize("estimate", [None, gaps])
def test_every_algorithm_solves_a_plain_python_family(name, estimate):
    puzzle = Pancakes(SMALL)
    tracker = search(name, puzzle, estimate)
    assert solves(puzzle, tracker.best)
    if name in EXACT:
        assert len(tracker.best) == tracker.lower_bound == shortest(puzzle)


@pytest.mark.parametrize("family", boards.SMALL)
def test_plain_rules_of_built_in_families_give_the_reference_answers(family):
    for seed in range(6):
        puzzle = boards.SMALL[family](seed)
        if (length := shortest(puzzle)) == 0:
            continue
        for name in EXACT if length is None else ALGORITHMS:
            tracker = search(name, puzzle)
            assert tracker.unsolvable if length is None else solves(puzzle, tracker.best), (name, seed)
            if length and name in EXACT:
                assert len(tracker.best) == length, (name, seed)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_algorithm_gets_past_traps_that_it_cannot_leave(name):
    exits = {"a": "bt", "b": "cx", "c": "gt", "t": "u", "u": "t", "x": "", "g": ""}
    maze = Pancakes("a", legal_moves=exits.get, apply=lambda _, move: move, is_goal="g".__eq__)
    assert search(name, maze).best == ["b", "c", "g"]


@pytest.mark.parametrize("name", ALGORITHMS)
@pytest.mark.parametrize("error", [ValueError("mine"), KeyboardInterrupt(), Stopped(Status.TIMEOUT)], ids=repr)
@pytest.mark.parametrize("place", ["legal_moves", "apply", "is_goal", "estimate"])
def test_exception_in_users_code_comes_out_as_itself_and_proves_nothing(name, error, place):
    def fail():
        raise error

    puzzle, tracker = Pancakes(LARGE, estimate=gaps), Tracker()
    setattr(puzzle, place, after(5, fail, getattr(puzzle, place)))
    with pytest.raises(type(error)) as caught:
        search(name, puzzle, puzzle.estimate, tracker)
    assert caught.value is error
    assert not tracker.proved


def test_ctrl_c_interrupts_a_search():
    with pytest.raises(KeyboardInterrupt):
        search("bfs", Pancakes(LARGE), after(100, lambda: signal.raise_signal(signal.SIGINT), gaps))


@pytest.mark.parametrize("name", ALGORITHMS)
def test_cancel_stops_before_the_next_move_and_keeps_the_effort(name):
    tracker, asked = Tracker(), []
    with pytest.raises(Stopped) as caught:
        search(name, Pancakes(LARGE), after(50, tracker.cancel, lambda state: asked.append(state) or 1), tracker)
    assert (caught.value.status, len(asked)) == (Status.CANCELLED, 51)
    assert tracker.generated == 15 * tracker.expanded >= 45


def test_states_count_toward_the_memory_limit_until_the_search_is_over():
    search("ida", Pancakes(SMALL))  # Compiling must not be traced.
    tracker = Tracker(Limits(memory_bytes=5_000_000))
    tracemalloc.start()
    try:
        with pytest.raises(Stopped, match="memory"):
            search("ida", Pancakes(tuple(range(100))[::-1], is_goal=lambda _: False), tracker=tracker)
        _, used = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 0.7 < used / 5_000_000 < 1.3
    gc.collect()
    assert tracker.memory == 0


@pytest.mark.parametrize("value", [-1, MAX_ESTIMATE + 1, 10**400, -math.inf, math.nan, None, "3", 1j, [1]])
def test_estimate_that_is_no_count_of_moves_is_refused(value):
    with pytest.raises(PuzzlemillError, match=r"pancakes: the heuristic returned .* must return a number from 0"):
        search("astar", Pancakes(SMALL), lambda state: 1 if state == SMALL else value)


@pytest.mark.parametrize("name", ["astar", "ida", "beam"])
@pytest.mark.parametrize("value", [0.5, 2.5, np.int8(3), np.float32(1), True, 50])
def test_any_kind_of_number_is_an_estimate_and_cannot_hide_the_goal(name, value):
    assert solves(Pancakes(SMALL), search(name, Pancakes(SMALL), lambda _: value).best)


def test_only_an_infinite_estimate_marks_a_dead_end():
    assert search("astar", Pancakes(SMALL), lambda _: MAX_ESTIMATE).best
    assert search("astar", Pancakes(SMALL), lambda _: math.inf).best is None


def fan(width):
    """Each state has `width` moves that no other state has, and the first of them leads on."""
    return {
        "legal_moves": lambda state: [f"{state} {index}" for index in range(width)],
        "apply": lambda state, move: state + move.endswith(" 0"),
    }


@pytest.mark.parametrize("name", ["bfs", "astar", "ida", "dfs", "beam"])
def test_state_may_have_the_stated_most_moves(name):
    assert search(name, Pancakes(0, is_goal=(2).__eq__, **fan(MAX_BRANCHING))).best[-1] == "1 0"


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (fan(MAX_BRANCHING + 1), "a state has 1,025 legal moves"),
        (fan(1000), "32,768 different moves"),
        ({"legal_moves": lambda _: [2]}, "must return strings"),
        ({"legal_moves": lambda _: ["a"], "apply": lambda *_: [1]}, "must be hashable"),
    ],
)
def test_rules_that_the_kernels_cannot_follow_get_a_clear_error(rules, message):
    with pytest.raises(PuzzlemillError, match=message):
        search("bfs", Pancakes(0, is_goal=lambda _: False, **rules))


def test_seed_gives_the_same_moves_in_any_thread_and_any_order_of_legal_moves():
    start = (3, 5, 1, 4, 0, 2)
    backwards = Pancakes(start, legal_moves=lambda state: Pancakes(start).legal_moves(state)[::-1])
    alone = search("random", Pancakes(start)).best
    with ThreadPoolExecutor(4) as pool:
        together = pool.map(lambda puzzle: search("random", puzzle).best, [Pancakes(start), backwards] * 4)
    assert list(together) == [alone] * 8
