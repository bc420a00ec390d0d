"""`auto` for a family that has no strategy of its own."""

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.tracker import Tracker, as_memory_allows
from puzzlemill.search.best_first import best_first
from puzzlemill.search.space import prepare
from puzzlemill.search.stretches import tighten
from puzzlemill.search.walk import new_walker, random_solution

_SHORT_SEARCH = 1_000_000


def auto(puzzle: Puzzle, tracker: Tracker) -> None:
    """A short exact search; then greedier ones, or a tightened random walk, for a solution; then the proof."""
    space, tracker.prover = prepare(puzzle, tracker), "astar"
    for weight in (1, 10, 3, 1.5):
        with as_memory_allows(tracker):
            best_first(space, tracker, weight=weight, bounding=weight == 1, most_nodes=_SHORT_SEARCH)
        if tracker.proved:
            return
    if tracker.best is None:
        walker = new_walker(space, 0)
        with as_memory_allows(tracker):
            if (path := random_solution(space, tracker, walker, most_moves=1 << 24)) is not None:
                tighten(space, tracker, walker, path, window=20, nodes=10_000)
    best_first(space, tracker, bounding=True)
