"""The ways of writing a solution. Each family lists its own."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError, WrongSolutionError
from puzzlemill.core.rules import Puzzle

if TYPE_CHECKING:
    from puzzlemill.reading.text import Line

OUR_NOTATION = "moves"


class Step(NamedTuple):
    """One move of a solution file."""

    move: str
    """In our notation."""
    written: str
    """As the file has it."""
    line: int


@dataclass(frozen=True, kw_only=True)
class Notation:
    name: str
    """Its name for `--as`."""
    suffix: str
    """The ending of its files."""
    write: Callable[[Any, Sequence[str]], str]
    """From a puzzle and its solution to the text of a file."""
    read: Callable[[Any, Sequence["Line"]], Iterable[Step] | None]
    """From a puzzle and a file's lines to steps; None if the file is not in this notation.

    It may raise `Refusal` where the text is damaged, or `WrongSolutionError` where a step can't be made.
    """
    from_values: Callable[[Any, Sequence[Any]], list[str] | None] | None = None
    """From a plug-in's answer to moves; None if the answer is not in this notation."""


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
        return answer.split()
    if isinstance(answer, Iterable) and not isinstance(answer, Mapping | set | bytes):
        items = list(answer)
        if all(isinstance(item, str) for item in items):
            return list(map(str, items))
        for notation in notations_of(puzzle):
            if notation.from_values and (moves := notation.from_values(puzzle, items)) is not None:
                return moves
    raise WrongSolutionError(f"{reprlib.repr(answer)} is not a list of moves")
