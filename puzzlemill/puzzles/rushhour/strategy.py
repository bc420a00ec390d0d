"""`auto` and `plan` on Rush Hour. The stages are measured in work, not time, so that the result repeats."""

from importlib import import_module
from itertools import count
from types import ModuleType

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.tracker import Stopped, Tracker, as_memory_allows, loaded_once
from puzzlemill.puzzles.rushhour.family import CHAINS, PATTERNS, require_slides
from puzzlemill.puzzles.rushhour.rules import SLIDES, RushHour
from puzzlemill.puzzles.rushhour.shorten import shorten_path, take_detours
from puzzlemill.search.bfs import any_within, breadth_first
from puzzlemill.search.space import prepare
from puzzlemill.search.walk import new_walker, random_solution

_SHORT_SEARCH = 500_000
_RESTARTS, _DETOURS = 24, 200
_RANDOM_MOVES = 4_000_000
_FIRST_NODES, _FIRST_EFFORT, _GROWTH = 250_000, 0.25, 4
_CHAINS_TURNS = 2
"""So many of the search's turns are too short to be worth building `patterns`."""
_NEAR = 2
"""Within so many moves of the proof, the search gets its next turn's nodes at once."""
_LAG = 2
"""How many turns the search stays behind the plan model while its bound is lower."""
_NO_ORTOOLS = "OR-Tools is not installed (pip install ortools; it may have no build for the newest Python)"


def plan(puzzle: RushHour, tracker: Tracker, *, moves: int, prove: bool) -> None:
    require_slides(puzzle)
    if not (module := plan_module()):
        raise PuzzlemillError(f"plan can't run, because {_NO_ORTOOLS}")
    module.plan(puzzle, tracker, moves=moves, prove=prove)


def auto(puzzle: RushHour, tracker: Tracker) -> None:
    """A short exact search, then a good solution, then two provers in turns that grow longer.

    Search wins where a few cars must move often, and the plan model where many move seldom.
    Only the search can count steps.
    """
    search_briefly(puzzle, tracker)
    if tracker.proved:
        return
    find_short_solution(puzzle, tracker)
    search, search_turn, planner = Search(puzzle, tracker), 0, None
    for turn in count():
        if turn > 2:
            find_short_solution(puzzle, tracker, seed=turn)
        while not tracker.proved and search.bound >= 0 and search_turn + _LAG * search.is_behind <= turn:
            search.take_turn(search_turn)
            search_turn += 1
        if tracker.proved:
            return
        if module := planner_for(puzzle, tracker):
            planner = planner or module.Prover(puzzle, tracker)
            planner.work(_FIRST_EFFORT * _GROWTH**turn)
        elif search.bound < 0:
            raise Stopped(Status.OUT_OF_MEMORY)


def search_briefly(puzzle: RushHour, tracker: Tracker) -> None:
    tracker.prover = "bfs"
    with as_memory_allows(tracker):
        breadth_first(prepare(puzzle, tracker), tracker, most_nodes=_SHORT_SEARCH)


def planner_for(puzzle: RushHour, tracker: Tracker) -> ModuleType | None:
    """The module `plan`, if `auto` can use it. The user is told if only OR-Tools is missing."""
    if puzzle.metric != SLIDES:
        return None
    if not (module := plan_module()):
        note = f"auto has only its search to prove bounds with, because {_NO_ORTOOLS}"
        tracker.announce(f"{note}.")
        tracker.details["note"], tracker.reproducible = note, False
    return module


def find_short_solution(puzzle: RushHour, tracker: Tracker, seed: int = 0) -> None:
    """Restarts of `shorten`, then detours from the best solution."""
    space = prepare(puzzle, tracker)
    walker, allowance = new_walker(space, seed), _RANDOM_MOVES
    with as_memory_allows(tracker):
        for _ in range(_RESTARTS):
            if allowance <= 0 or tracker.proved or (path := random_solution(space, tracker, walker, allowance)) is None:
                break
            allowance -= len(path)
            shorten_path(space, tracker, walker, path)
        take_detours(puzzle, space, tracker, walker, _DETOURS)


class Search:
    """Breadth-first searches within a rising bound, pruned by an estimate."""

    def __init__(self, puzzle: RushHour, tracker: Tracker) -> None:
        self._puzzle, self._tracker = puzzle, tracker
        self.bound = tracker.lower_bound or 1
        """What this search has shown by itself; -1 once it has run out of memory."""

    @property
    def is_behind(self) -> bool:
        return self.bound < (self._tracker.lower_bound or 0)

    def take_turn(self, turn: int) -> None:
        heuristic, most_nodes = CHAINS if turn < _CHAINS_TURNS else PATTERNS, _FIRST_NODES * _GROWTH**turn
        tracker, bound, self.bound = self._tracker, self.bound, -1
        tracker.prover = "bfs"
        with as_memory_allows(tracker):
            space = heuristic.prepare(self._puzzle, tracker)
            if tracker.best is None:
                breadth_first(prepare(self._puzzle, tracker), tracker, most_nodes=most_nodes)
            while not tracker.proved and tracker.best:
                is_near = len(tracker.best) - bound <= _NEAR
                if any_within(space, tracker, bound, most_nodes * _GROWTH**is_near) is not False:
                    break
                bound += 1
                tracker.raise_bound(bound)
            self.bound = max(bound, tracker.lower_bound or 0) if tracker.best is None else bound


@loaded_once
def plan_module() -> ModuleType | None:
    try:
        import_module("ortools.sat.python.cp_model")
    except ModuleNotFoundError:
        return None
    return import_module("puzzlemill.puzzles.rushhour.plan")
