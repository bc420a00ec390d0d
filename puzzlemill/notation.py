"""Other ways than our own of writing a solution. Each family lists its own in `notations.NOTATIONS`."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from puzzlemill.errors import WrongSolutionError
from puzzlemill.puzzles import family_module
from puzzlemill.puzzles.base import Puzzle


@dataclass(frozen=True, kw_only=True)
class Notation:
    name: str
    from_values: Callable[[Any, Sequence[Any]], list[str] | None] | None = None
    """From a plug-in's answer to moves; None if the answer is not in this notation."""


def notations_of(puzzle: Puzzle) -> tuple[Notation, ...]:
    found: tuple[Notation, ...] = family_module(puzzle.family, "notations").NOTATIONS
    return found


def moves_from_answer(puzzle: Puzzle, answer: object) -> list[str]:
    """What a plug-in returned, as moves. Raises `WrongSolutionError` if it is no kind of solution."""
    if isinstance(answer, str):
        return answer.split()
    if isinstance(answer, Iterable) and not isinstance(answer, Mapping | set | bytes):
        items = list(answer)
        if all(isinstance(item, str) for item in items):
            return list(map(str, items))
        for notation in notations_of(puzzle):
            if notation.from_values and (moves := notation.from_values(puzzle, items)) is not None:
                return moves
    raise WrongSolutionError(f"{reprlib.repr(answer)} is not a list of moves")
