"""What goes into reading, and what comes out."""

from dataclasses import dataclass

from puzzlemill.core.rules import Puzzle


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a file may leave open. Each field is the command-line option of that name."""

    family: str | None = None
    input_format: str | None = None
    size: tuple[int, int] | None = None
    """Rows and columns."""
    red: str | None = None
    """The name of the red car."""
    goal: str | None = None
    """For tiles: the name of a goal, or a board."""
    split: str | None = None
    """For Bloxorz: `upright` reads every split button as one that needs the block upright."""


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
    """What reading assumed or mended."""


@dataclass(frozen=True, kw_only=True)
class Skipped:
    """A file in a folder that is plainly not a puzzle."""

    path: str
    reason: str
