"""The strategy for a family that has none of its own."""

from puzzlemill.puzzles.base import Puzzle
from puzzlemill.search.best_first import best_first
from puzzlemill.search.space import prepare
from puzzlemill.tracker import Tracker


def auto(puzzle: Puzzle, tracker: Tracker) -> None:
    best_first(prepare(puzzle, tracker), tracker, bounding=True)
