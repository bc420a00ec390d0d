"""`ida` and `auto` on sliding tiles."""

from collections.abc import Sequence

from puzzlemill.core.solving.space import Heuristic
from puzzlemill.core.solving.tracker import Tracker, as_memory_allows
from puzzlemill.puzzles.tiles.family import LINEAR_CONFLICT, PATTERNS
from puzzlemill.puzzles.tiles.large_boards import solve_large
from puzzlemill.puzzles.tiles.learned_beam import beam
from puzzlemill.puzzles.tiles.pattern_layouts import BY_SIZE, layouts_for, ready_layout
from puzzlemill.puzzles.tiles.pattern_search import PatternSearch
from puzzlemill.puzzles.tiles.peeling import peel
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.ida import ida as general_ida

_SHORT_SEARCH = 1_000_000
_FIRST_WIDTH = 1000
WIDTHS = [_FIRST_WIDTH * 3**turn for turn in range(7)]
"""Of the beams that take turns with the search on tables."""
_PATTERN_NODES_A_WIDTH = 3000


def ida(puzzle: Tiles, tracker: Tracker, *, heuristic: Heuristic) -> None:
    if heuristic is not PATTERNS:
        general_ida(puzzle, tracker, heuristic=heuristic)
    elif search := pattern_search(puzzle, tracker):
        search.solve(tracker)
    else:
        general_ida(puzzle, tracker, heuristic=LINEAR_CONFLICT)


def auto(puzzle: Tiles, tracker: Tracker) -> None:
    tracker.prover = "ida"
    if search := pattern_search(puzzle, tracker):
        take_turns(puzzle, tracker, search, WIDTHS)
        search.solve(tracker)
    else:
        solve_large(puzzle, tracker)


def pattern_search(puzzle: Tiles, tracker: Tracker) -> PatternSearch | None:
    """The search on this machine's best tables for the puzzle. The run's details say which, or why there are none."""
    if layout := ready_layout(puzzle):
        if layout in BY_SIZE.values():
            tracker.details["tables"] = layout.name
        return PatternSearch(puzzle, layout)
    tracker.details["heuristic"] = LINEAR_CONFLICT.name
    if layouts_for(puzzle.rows, puzzle.cols, puzzle.goal.index(0)):
        tracker.details["note"] = "Proofs are far quicker after: puzzlemill tables build 5x5"
        tracker.reproducible = False  # So that it is not reused once the tables are there.
    elif puzzle.rows == puzzle.cols == 5:
        tracker.details["note"] = "The 5x5 tables serve only goals with the blank in a corner or the centre"
    return None


def take_turns(puzzle: Tiles, tracker: Tracker, search: PatternSearch, widths: Sequence[int]) -> None:
    """Ever wider beams take turns with IDA*. If a beam finds an optimum, IDA* can skip its last, largest iteration."""
    search.solve(tracker, _SHORT_SEARCH)
    if not tracker.proved:
        peel(puzzle, tracker)
    with as_memory_allows(tracker):
        for width in (width for width in widths if not tracker.proved):
            run_beam(puzzle, tracker, width)
            search.solve(tracker, _PATTERN_NODES_A_WIDTH * width)


def run_beam(puzzle: Tiles, tracker: Tracker, width: int) -> None:
    beam(puzzle, tracker, width=width, seed=width)


def nodes_before(width: int) -> int:
    """What the search has generated when it is this beam's turn."""
    return _SHORT_SEARCH + _PATTERN_NODES_A_WIDTH * sum(WIDTHS[: WIDTHS.index(width)])
