"""What a notation is: one way of writing a solution. Each family lists its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from puzzlemill.core.text import Line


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
    read: Callable[[Any, Sequence[Line]], Iterable[Step] | None]
    """From a puzzle and a file's lines to steps; None if the file is not in this notation.

    It may raise `Refusal` where the text is damaged, or `WrongSolutionError` where a step can't be made.
    """
    from_values: Callable[[Any, Sequence[Any]], list[str] | None] | None = None
    """From a plug-in's answer to moves; None if the answer is not in this notation."""
