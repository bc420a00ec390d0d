"""The files of a user's family: its puzzles, which its `read` parses, and its solutions."""

from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill
from typing import Any

from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.formats import Entry, Format, Notation, Refusal, Step
from puzzlemill.core.puzzle.text import Line
from puzzlemill.plugins.failures import described, file_of
from puzzlemill.plugins.plain_rules import PlainRules
from puzzlemill.reading.detection import MIN_FIT
from puzzlemill.solutions.notation import OUR_NOTATION

_FIT = MIN_FIT + 0.01
"""Of a text that the user's reader accepts. A lenient reader must not take files from the built-in formats."""

WORDS = Notation(
    name=OUR_NOTATION,
    suffix=".txt",
    write=lambda _, moves: fill(" ".join(moves), 100, break_long_words=False, break_on_hyphens=False) + "\n",
    read=lambda _, lines: (Step(word, word, number) for number, text in lines for word in text.split()),
)


def format_of(rules: type[PlainRules]) -> Format:
    """The family's one format. It has the family's name, which is also the ending of its files."""

    def fit(head: Sequence[Line]) -> float:
        return _FIT if isinstance(next(_entries(rules, head), None), Entry) else 0

    return Format(
        name=rules.family, suffix=f".{rules.family}", fit=fit, read=lambda text, _: _entries(rules, text.lines())
    )


def _entries(rules: Any, lines: Iterable[Line]) -> Iterator[Entry | Refusal]:
    text = "\n".join(line.text for line in lines)
    try:
        found = rules.read(text)
        for puzzle in found if isinstance(found, Iterable) and not isinstance(found, rules) else [found]:
            yield Entry(_checked(rules, puzzle))
    except ValueError as error:
        yield Refusal(None, str(error))
    except (Exception, SystemExit) as error:
        yield Refusal(None, described(error, file_of(rules.read)))


def _checked(rules: type[PlainRules], puzzle: object) -> PlainRules:
    """Workers make the puzzle again from its arguments, so whatever the reader sets afterwards would be lost."""
    if not isinstance(puzzle, rules):
        raise UsageError(f"read must give {rules.__name__} objects, not {type(puzzle).__name__}")
    again = rules.decode(puzzle.encode())
    for name, value in vars(puzzle).items():
        if isinstance(value, int | str | tuple | list | set | frozenset | dict) and value != getattr(again, name, None):
            raise UsageError(f"{rules.__name__}'s `{name}` must follow from the arguments of its __init__")
    return puzzle
