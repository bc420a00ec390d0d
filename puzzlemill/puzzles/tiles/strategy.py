"""`ida` and `auto` on sliding tiles."""

from puzzlemill.puzzles.tiles.pattern_search import pattern_ida
from puzzlemill.puzzles.tiles.patterns import MOST_CELLS
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.auto import auto as general_auto
from puzzlemill.search.ida import ida as general_ida
from puzzlemill.tracker import Tracker


def ida(puzzle: Tiles, tracker: Tracker, *, heuristic: str) -> None:
    """A board that is too large for pattern databases gets linear conflicts."""
    if heuristic == "patterns" and len(puzzle.tiles) <= MOST_CELLS:
        pattern_ida(puzzle, tracker)
    else:
        general_ida(puzzle, tracker, heuristic="linear-conflict" if heuristic == "patterns" else heuristic)


def auto(puzzle: Tiles, tracker: Tracker) -> None:
    (pattern_ida if len(puzzle.tiles) <= MOST_CELLS else general_auto)(puzzle, tracker)
