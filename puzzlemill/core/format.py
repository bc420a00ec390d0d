"""What a format is. To add one, write a module in a family's `formats` package and list it in its `family.py`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, ParamSpec

from puzzlemill.core.errors import InvalidPuzzleError, PuzzlemillError
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.rules import Puzzle
from puzzlemill.core.text import Line, Text

Arguments = ParamSpec("Arguments")


class Entry(NamedTuple):
    """One puzzle of a file."""

    puzzle: Puzzle
    name: str | None = None
    warnings: tuple[str, ...] = ()
    """What reading assumed or mended."""
    line: int | None = None

    def warned(self, *warnings: str) -> "Entry":
        return self._replace(warnings=(*self.warnings, *warnings)) if warnings else self


class Refusal(PuzzlemillError):
    """Why a puzzle can't be read. A format that yields it refuses one puzzle; one that raises it, all that are left."""

    def __init__(self, line: int | None, cause: str) -> None:
        super().__init__(line, cause)
        self.line, self.cause = line, cause


Item = Entry | Refusal | Line
"""What a format makes of a part of its text. A `Line` belongs to no puzzle, and is reported as a title or as unread."""


class Advice(NamedTuple):
    """For a puzzle in an unsupported form that is nearest to this format."""

    applies: Callable[[Sequence[Line]], bool]
    """Whether the head of a text looks like such a form."""
    puzzle: str
    """Such as "a Rush Hour board"."""
    example: str
    """A tiny file."""


@dataclass(frozen=True, kw_only=True)
class Format:
    """One way of writing puzzles down."""

    name: str
    """Its name for `--input-format`."""
    fit: Callable[[Sequence[Line]], float]
    """How much the head of a text looks like this format, from 0 to 1. A damaged puzzle should still score well."""
    read: Callable[[Text, ReadOptions], Iterator[Item]]
    """Lazily, an entry or a refusal for each puzzle, and every other line that is no comment."""
    titled: bool = False
    """Whether the last line before a puzzle is its name."""
    advice: Advice | None = None
    write: Callable[[Any, str | None], str] | None = None
    """From a puzzle and its name, if any, to a file's text. Raises `UsageError` if the format can't hold the puzzle."""
    ending: str = ".txt"
    """Of the files that are written in it."""
    suffix: str | None = None
    """If it has one, a file with this ending is read in this format whatever it looks like."""


def attempt(
    line: int, parse: Callable[Arguments, Entry], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Entry | Refusal:
    """Parse one puzzle, or say why not. A broken rule that `parse` leaves unplaced is blamed on `line`."""
    try:
        return parse(*args, **kwargs)
    except Refusal as refusal:
        return refusal
    except InvalidPuzzleError as error:
        return Refusal(line, str(error))
