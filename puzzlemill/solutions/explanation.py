"""Why a puzzle can or can't be solved. A family with a test for that has a module `explaining` with `explain`."""

from importlib.util import find_spec

from puzzlemill import puzzles
from puzzlemill.core.rules import Puzzle


def explain(puzzle: Puzzle) -> str:
    """Lines of plain text."""
    if find_spec(f"{puzzles.__name__}.{puzzle.family}.parity"):
        text: str = puzzles.family_module(puzzle.family, "parity").explain(puzzle)
        return text
    if obstacle := puzzle.obstacle():
        return f"Unsolvable: {obstacle}."
    return "Only a search can tell whether this puzzle is solvable."
