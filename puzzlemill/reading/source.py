"""What reading a file gives: puzzles with their places, and files that are skipped."""

from dataclasses import dataclass

from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.rules import Puzzle


@dataclass(frozen=True, kw_only=True)
class Source:
    """A puzzle, and the place that it was read from."""

    puzzle: Puzzle
    path: str
    index: int
    """The puzzle's place in the file, from 1; refused puzzles count."""
    name: str | None
    """The puzzle's own name, if the file gives one."""
    format: str
    warnings: tuple[str, ...] = ()
    """What reading assumed, mended or left out."""


class RefusedPuzzle(InputError):
    """The refusal of one puzzle in a file that has good ones too."""

    index = 1
    """Its place in the file."""


@dataclass(frozen=True, kw_only=True)
class Skipped:
    """A file in a folder that is plainly not a puzzle."""

    path: str
    reason: str
