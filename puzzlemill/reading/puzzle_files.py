"""A puzzle as the file that another program is given, and the way back from that program's moves."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.family import with_rules
from puzzlemill.core.puzzle.formats import Entry, Format, ReadOptions, Refusal
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.text import Text
from puzzlemill.reading.detection import all_formats


@dataclass(frozen=True, kw_only=True)
class PuzzleFile:
    text: str
    suffix: str
    format: str
    puzzle: Puzzle
    """As the text has it: with its car names, its direction of y and its numbering of cells."""
    original: Puzzle

    def original_moves(self, moves: Sequence[str]) -> list[str]:
        """Legal moves of `puzzle`, as moves of `original`."""
        return self.original.from_canonical(self.puzzle.to_canonical(moves))


def puzzle_file(puzzle: Puzzle, format_name: str | None = None) -> PuzzleFile:
    """The puzzle in the named format, or else in the first of its family that can hold it. Raises `UsageError`."""
    formats = [format for format in all_formats(puzzle.family) if format.write]
    problems = []
    for format in formats:
        if format_name in (None, format.name):
            try:
                return _written(puzzle, format)
            except UsageError as error:
                problems.append(f"the format {format.name} can't hold this puzzle: {error}")
    names = ", ".join(format.name for format in formats)
    raise UsageError(problems[0] if problems else f"{format_name} is no format of {puzzle.family}; use one of {names}")


def _written(puzzle: Puzzle, format: Format) -> PuzzleFile:
    assert format.write
    text = format.write(puzzle, None)
    if registry.family(puzzle.family).plugin:  # It has no labels that the text could change.
        return PuzzleFile(text=text, suffix=format.ending, format=format.name, puzzle=puzzle, original=puzzle)
    for item in format.read(Text(io.BytesIO(text.encode()), "puzzle"), ReadOptions()):
        if isinstance(item, Refusal):
            raise UsageError(item.cause)
        if isinstance(item, Entry):
            written = with_rules(item.puzzle, registry.family(puzzle.family).rule_options(puzzle))
            return PuzzleFile(text=text, suffix=format.ending, format=format.name, puzzle=written, original=puzzle)
    raise UsageError("nothing of it would be written")
