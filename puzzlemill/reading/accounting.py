"""Telling the user of every line that is not read, but in only a few messages for each file."""

from collections.abc import Iterable, Iterator
from itertools import chain

from puzzlemill.core.puzzle.formats import Entry, Item, Refusal
from puzzlemill.core.puzzle.text import Line
from puzzlemill.core.units import plural
from puzzlemill.reading.lines import is_decoration, quoted

Numbered = tuple[int, Entry | Refusal]
"""A puzzle or its refusal, after its place in the file."""

MOST_MESSAGES = 8
PATIENCE = 100
"""A file that begins with so many refusals is given up."""
_QUOTED_LINES = 3
_LONGEST_NAME = 100


def with_lines_noted(items: Iterable[Item], *, titled: bool) -> Iterator[Entry | Refusal]:
    """The puzzles. A line between them becomes the next one's name or a warning; after the last, a warning of that."""
    held: Entry | Refusal | None = None
    unread = _Unread()
    for item in items:
        if isinstance(item, Line):
            unread.add(item)
            continue
        if held:
            yield held
        held = item
        if unread.count:
            held, unread = unread.noted_on(item, titled=titled), _Unread()
    if held:
        yield unread.noted_on(held, titled=False)


def require_puzzle(puzzles: Iterator[Numbered], *, patient: bool) -> Iterator[Numbered]:
    """The same puzzles. If none is legal, or none of the first ones, this raises one refusal for them all."""
    refused: list[tuple[int, Refusal]] = []
    for index, item in puzzles:
        if isinstance(item, Entry):
            return chain(refused, [(index, item)], puzzles)
        refused.append((index, item))
        if index == PATIENCE * (100 if patient else 1):
            break
    if not refused:
        raise Refusal(None, "there is no puzzle")
    first, others = refused[0][1], len(refused) - 1
    more = f"; {others:,} more after it can't be read either" if others else ""
    rest = ", so the rest of the file is not read" if next(puzzles, None) else ""
    raise Refusal(first.line, first.cause + more + rest)


def with_few_refusals(puzzles: Iterable[Numbered]) -> Iterator[Numbered]:
    """The first refusals as they are, and at the end the last one with a count of those that were left out."""
    count, last = 0, None
    for index, item in puzzles:
        if isinstance(item, Refusal) and (count := count + 1) > MOST_MESSAGES:
            last = index, item
        else:
            yield index, item
    if last:
        hidden = count - MOST_MESSAGES - 1
        more = f"; {plural(hidden, 'more puzzle')} before it can't be read either" if hidden else ""
        yield last[0], Refusal(last[1].line, last[1].cause + more)


class _Unread:
    """The lines since the last puzzle: the first few, and the latest."""

    def __init__(self) -> None:
        self._lines: list[Line] = []
        self.count = 0

    def add(self, line: Line) -> None:
        if not is_decoration(line.text):
            self._lines[_QUOTED_LINES:] = [Line(line.number, line.text.strip(" \t,;|\"'")[:_LONGEST_NAME])]
            self.count += 1

    def noted_on(self, item: Entry | Refusal, *, titled: bool) -> Entry | Refusal:
        if isinstance(item, Refusal):
            return item
        lines, count = self._lines, self.count
        if titled and not item.name:
            item, lines, count = item._replace(name=lines[-1].text), lines[:-1], count - 1
        notes = [f"line {number} is not read: {quoted(text)}" for number, text in lines[:_QUOTED_LINES]]
        return item.warned(*notes, *[f"in all, {count:,} lines here are not read"] * (count > _QUOTED_LINES))
