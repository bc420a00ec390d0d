"""`ida` and `auto` on sliding tiles."""

from puzzlemill.core.heuristic import Heuristic
from puzzlemill.core.tracker import Tracker, as_memory_allows
from puzzlemill.puzzles.tiles.family import LINEAR_CONFLICT, PATTERNS
from puzzlemill.puzzles.tiles.pattern_search import pattern_ida
from puzzlemill.puzzles.tiles.patterns import MOST_CELLS
from puzzlemill.puzzles.tiles.peeling import peel
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.beam import beam
from puzzlemill.search.bfs import any_within
from puzzlemill.search.ida import ida as general_ida
from puzzlemill.search.space import prepare

_SHORT_SEARCH = 1_000_000
_FIRST_WIDTH = 1000
_PROOF_NODES_A_WIDTH = 8


def ida(puzzle: Tiles, tracker: Tracker, *, heuristic: Heuristic) -> None:
    """A board that is too large for pattern databases gets linear conflicts."""
    if heuristic is PATTERNS and len(puzzle.tiles) <= MOST_CELLS:
        pattern_ida(puzzle, tracker)
    else:
        general_ida(puzzle, tracker, heuristic=heuristic)


def auto(puzzle: Tiles, tracker: Tracker) -> None:
    """The stages are measured in work, not time, so that the result repeats."""
    if len(puzzle.tiles) > MOST_CELLS:
        _solve_large(puzzle, tracker)
        return
    pattern_ida(puzzle, tracker, most_nodes=_SHORT_SEARCH)
    if not tracker.proved:
        peel(puzzle, tracker)
        with as_memory_allows(tracker):
            beam(puzzle, tracker, width=_FIRST_WIDTH, seed=0)
        pattern_ida(puzzle, tracker)


def _solve_large(puzzle: Tiles, tracker: Tracker) -> None:
    """Any solution first; then ever wider beams, each followed by a share of work on the bound."""
    peel(puzzle, tracker)
    space, width, bound = prepare(puzzle, tracker), _FIRST_WIDTH, 1
    with as_memory_allows(tracker):
        while not tracker.proved:
            beam(puzzle, tracker, width=width, seed=width)
            # All solutions of a board have the same parity.
            bound += (len(tracker.best or ()) - bound) % 2
            while not tracker.proved and any_within(space, tracker, bound, _PROOF_NODES_A_WIDTH * width) is False:
                bound += 2
                tracker.raise_bound(bound)
            width *= 3
    if not tracker.proved:
        general_ida(puzzle, tracker, heuristic=LINEAR_CONFLICT)
