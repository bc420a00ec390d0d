"""Finds a puzzle's notations, and reads a plug-in's answer by them."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError, WrongSolutionError
from puzzlemill.core.puzzle.formats import Notation
from puzzlemill.core.puzzle.rules import Puzzle

OUR_NOTATION = "moves"


def notations_of(puzzle: Puzzle) -> Sequence[Notation]:
    return registry.family(puzzle.family).notations()


def find_notation(puzzle: Puzzle, name: str) -> Notation:
    """Raises `UsageError` if the puzzle's family has none of this name."""
    notations = {notation.name: notation for notation in notations_of(puzzle)}
    if name not in notations:
        raise UsageError(f"a {puzzle.family} solution can't be written as {name}; use --as {' or '.join(notations)}")
    return notations[name]


def moves_from_answer(puzzle: Puzzle, answer: object) -> list[str]:
    """What a plug-in returned, as moves. Raises `WrongSolutionError` if it is no kind of solution."""
    if isinstance(answer, str):
        return list(puzzle.single_moves(answer.split()))
    if isinstance(answer, Iterable) and not isinstance(answer, Mapping | set | bytes):
        items = list(answer)
        if all(isinstance(item, str) for item in items):
            return list(puzzle.single_moves(map(str, items)))
        for notation in notations_of(puzzle):
            if notation.from_values and (moves := notation.from_values(puzzle, items)) is not None:
                return moves
    raise WrongSolutionError(f"{reprlib.repr(answer)} is not a list of moves")
