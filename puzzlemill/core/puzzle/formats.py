"""What a format of puzzles is, the options with which it is read, and what a notation of solutions is.

To add a format, write a module in a family's `formats` package and list it in its `family.py`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, ParamSpec, Self

from puzzlemill.core.errors import InvalidPuzzleError, PuzzlemillError, UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.core.units import parse_size

MIN_FIT = 0.3
"""A format that fits a text no better than this is used only if it is asked for by name."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a file may leave open. Each field is the command-line option of that name.

    Those after `size` are declared by a family, as a `ReadingOption`. A wrong type raises `UsageError`.
    """

    family: str | None = None
    input_format: str | None = None
    size: tuple[int, int] | None = None
    """Rows and columns. Text such as `3x4` is converted."""
    red: str | None = None
    """The name of the red car."""
    metric: str | None = None
    """For Rush Hour: `steps` counts each cell of a slide as a move."""
    goal: str | None = None
    """For tiles: the name of a goal, or a board."""
    split: str | None = None
    """For Bloxorz: `upright` reads every split button as one that needs the block upright."""

    @classmethod
    def of(cls, **keywords: Any) -> Self:
        """From a user's keywords, of which any may be unknown."""
        names = [field.name for field in fields(cls)]
        if unknown := [name for name in keywords if name not in names]:
            raise UsageError(f"there is no option {unknown[0]!r}; files are read with {', '.join(names)}")
        return cls(**keywords)

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if value is not None}
        if "size" in given:
            object.__setattr__(self, "size", parse_size(given.pop("size")))
        for name, value in given.items():
            if not isinstance(value, str):
                raise UsageError(f"{name} must be text, not {type(value).__name__}")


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
    line: int, parse: Callable[Arguments, Entry | Refusal], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Entry | Refusal:
    """Parse one puzzle, or say why not. A broken rule that `parse` leaves unplaced is blamed on `line`."""
    try:
        return parse(*args, **kwargs)
    except Refusal as refusal:
        return refusal
    except InvalidPuzzleError as error:
        return Refusal(line, str(error))


class Step(NamedTuple):
    """One move of a solution file."""

    move: str
    """In our notation."""
    written: str
    """As the file has it."""
    line: int
    fault: str | None = None
    """Why it is illegal, if it has no counterpart in our notation: a tile that is not next to the blank, say."""


@dataclass(frozen=True, kw_only=True)
class Notation:
    name: str
    """Its name for `--as`."""
    suffix: str
    """The ending of its files."""
    write: Callable[[Any, Sequence[str]], str]
    """From a puzzle and its solution to the text of a file."""
    read: Callable[[Any, Sequence[Line]], Iterable[Step] | None]
    """From a puzzle and a file's lines to steps; None if the file is not in this notation.

    It may raise `Refusal` where the text is damaged, or `WrongSolutionError` where a step can't be made.
    """
    from_values: Callable[[Any, Sequence[Any]], list[str] | None] | None = None
    """From a plug-in's answer to moves; None if the answer is not in this notation."""
