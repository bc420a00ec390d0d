"""Choosing between the ways to read one block of a file. A format proposes whole readings, and the rules judge them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.formats import Entry, Item, Refusal, attempt
from puzzlemill.core.puzzle.text import Line


class Reading(NamedTuple):
    """One way to understand a block."""

    build: Callable[[], Entry | Refusal]
    """Unless this way gives a legal puzzle, it returns or raises a `Refusal`, or raises `InvalidPuzzleError`."""
    dropped: Sequence[Line] = ()
    """The lines that it leaves out."""
    assumed: tuple[str, ...] = ()
    """What it takes for granted, in words for the user."""
    option: str = ""
    """How a user would choose it."""


def judge(line: int, readings: Iterable[Reading]) -> list[Item]:
    """The block that starts at `line`, with the lines that are dropped before and after it.

    Of the legal readings, the one that drops the fewest lines wins, and then the one that assumes least. Equals that
    give different puzzles are refused. If none is legal, the most lenient one says why.
    """
    faults: list[tuple[Reading, Refusal]] = []
    for _, equals in groupby(sorted(readings, key=_cost), _cost):
        tried = [(reading, attempt(line, reading.build)) for reading in equals]
        legal = [(reading, entry) for reading, entry in tried if isinstance(entry, Entry)]
        if any(entry.puzzle != legal[0][1].puzzle for _, entry in legal[1:]):
            options = " or ".join(reading.option for reading, _ in legal)
            return [Refusal(line, f"this can be read as different puzzles; choose with {options}")]
        for reading, entry in legal:
            return _in_order(line, reading, entry.warned(*reading.assumed))
        faults = [(reading, refusal) for reading, refusal in tried if isinstance(refusal, Refusal)]
    return _in_order(line, *max(faults, key=lambda fault: fault[1].line or 0)) if faults else []


def until_refused(items: Iterable[Item]) -> Iterator[Item]:
    """The items, and last the refusal that ends them early, if one is raised."""
    try:
        yield from items
    except (Refusal, InputError) as error:
        yield Refusal(error.line, error.cause)


def _cost(reading: Reading) -> tuple[int, int]:
    return len(reading.dropped), len(reading.assumed)


def _in_order(line: int, reading: Reading, result: Entry | Refusal) -> list[Item]:
    above = [each for each in reading.dropped if each.number < line]
    return [*above, result, *reading.dropped[len(above) :]]
