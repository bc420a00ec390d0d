"""`auto` on Rush Hour."""

from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.puzzles.rushhour.shorten import shorten_path
from puzzlemill.search.best_first import best_first
from puzzlemill.search.bfs import breadth_first
from puzzlemill.search.space import prepare
from puzzlemill.search.walk import new_walker, random_solution
from puzzlemill.tracker import Tracker, as_memory_allows

_SHORT_SEARCH = 500_000
_RESTARTS = 50


def auto(puzzle: RushHour, tracker: Tracker) -> None:
    space = prepare(puzzle, tracker)
    with as_memory_allows(tracker):
        breadth_first(space, tracker, most_nodes=_SHORT_SEARCH)
    if tracker.proved:
        return
    walker = new_walker(space, 0)
    for _ in range(_RESTARTS):
        if (path := random_solution(space, tracker, walker, most_moves=1 << 21)) is None:
            break
        shorten_path(space, tracker, walker, path)
    best_first(space, tracker, bounding=True)
