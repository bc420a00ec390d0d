"""Why a puzzle can or can't be solved."""

from puzzlemill.core import registry
from puzzlemill.core.puzzle.rules import Puzzle


def explain(puzzle: Puzzle) -> str:
    """Lines of plain text."""
    if own := registry.family(puzzle.family).explain:
        return own(puzzle)
    if obstacle := puzzle.obstacle():
        return f"Unsolvable: {obstacle}."
    return "Only a search can tell whether this puzzle is solvable."
