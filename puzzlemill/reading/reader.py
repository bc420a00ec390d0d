"""From files and typed text to sources. The user hears of every line that is not read, in a few messages a file."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import IO

from puzzlemill.core import registry
from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.family import with_rules
from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import MAX_FILE_BYTES, Line, Text
from puzzlemill.core.safe_text import storable
from puzzlemill.core.units import plural
from puzzlemill.reading.archives import texts_in
from puzzlemill.reading.detection import (
    advised_format,
    allowed_formats,
    choose_format,
    family_of,
    judge_content,
    unsupported,
)
from puzzlemill.reading.lines import is_decoration, quoted
from puzzlemill.reading.paths import File, find_files, open_seekable, unreadable
from puzzlemill.reading.readings import until_refused
from puzzlemill.reading.source import RefusedPuzzle, Skipped, Source

Found = Source | InputError | Skipped

_GOOD_FIT = 0.6
"""Under this, a text without a legal puzzle may well be in an unsupported form of another family."""
Numbered = tuple[int, Entry | Refusal]
"""A puzzle or its refusal, after its place in the file."""
MOST_MESSAGES = 8
MOST_LEADING_REFUSALS = 100
"""Reading stops if a file begins with this many refused puzzles."""
_QUOTED_LINES = 3
_LONGEST_NAME = 100


def read_paths(paths: Iterable[str], options: ReadOptions) -> Iterator[Found]:
    """The puzzles in files, folders, globs and `-`, lazily. Wrong options raise `UsageError` at once."""
    return _Reader(allowed_formats(options), options).paths(paths)


def read_data(data: bytes | str, path: str, options: ReadOptions) -> Iterator[Source | InputError]:
    """The puzzles in a typed board or an upload, which `path` names. Wrong options raise `UsageError` at once."""
    content = io.BytesIO(data.encode(errors="replace") if isinstance(data, str) else data)
    found = _Reader(allowed_formats(options), options).content(content, File(path, named=True))
    return (item for item in found if not isinstance(item, Skipped))


@dataclass(frozen=True)
class _Reader:
    formats: Sequence[Format]
    options: ReadOptions

    def paths(self, paths: Iterable[str]) -> Iterator[Found]:
        for found in (found for path in paths for found in find_files(path)):
            if not isinstance(found, File):
                yield found
                continue
            try:
                with open_seekable(found.path) as content:
                    yield from self.content(content, found)
            except OSError as error:
                yield unreadable(found.path, error)

    def content(self, content: IO[bytes], file: File) -> Iterator[Found]:
        """A file that the user named is never skipped, though some of the files in it may be."""
        path, silent = storable(file.path), True
        for text in texts_in(content, path):
            for found in self._text(text, file.named and text.path == path) if isinstance(text, Text) else [text]:
                silent = silent and isinstance(found, Skipped)
                yield found
        if silent and file.named:
            yield InputError(path, None, "there is no puzzle in it")

    def _text(self, text: Text, named: bool) -> Iterator[Found]:
        try:
            format = choose_format(text, self.formats, self.options)
            kind = None if format else judge_content(text)
            if kind and not named:
                yield Skipped(path=text.path, reason=kind)
            elif text.size > MAX_FILE_BYTES:
                raise Refusal(None, f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB; split it")
            elif format:
                yield from self._sources(text, format)
            else:
                raise Refusal(None, f"this is {kind}, not a puzzle") if kind else unsupported(text, self.formats)
        except Refusal as refusal:
            yield InputError(text.path, refusal.line, refusal.cause)

    def _sources(self, text: Text, format: Format) -> Iterator[Source | InputError]:
        items = with_lines_noted(until_refused(format.read(text, self.options)), titled=format.titled)
        try:
            puzzles = unless_all_refused(enumerate(items, 1), format_was_named=bool(self.options.input_format))
        except Refusal:
            nearest = len(self.formats) > 1 and format.fit(text.head) < _GOOD_FIT and advised_format(text)
            if nearest and family_of(nearest) != family_of(format):
                raise unsupported(text, self.formats) from None
            raise
        path, form = text.path, format.name
        rules = registry.family(family_of(format)).rule_options(self.options)
        for index, item in with_few_refusals(puzzles):
            if isinstance(item, Entry):
                puzzle, name, warnings = with_rules(item.puzzle, rules), item.name, item.warnings
                yield Source(puzzle=puzzle, path=path, index=index, name=name, format=form, warnings=warnings)
            else:
                refused = RefusedPuzzle(path, item.line, item.cause)
                refused.index = index
                yield refused


def with_lines_noted(items: Iterable[Item], *, titled: bool) -> Iterator[Entry | Refusal]:
    """The puzzles. Any other line becomes a name or a warning of the next puzzle, or a warning of the last one."""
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


def unless_all_refused(puzzles: Iterator[Numbered], *, format_was_named: bool) -> Iterator[Numbered]:
    """The same puzzles. If none is legal, or none of the first ones, this raises one refusal for them all."""
    refused: list[tuple[int, Refusal]] = []
    for index, item in puzzles:
        if isinstance(item, Entry):
            return chain(refused, [(index, item)], puzzles)
        refused.append((index, item))
        if index == MOST_LEADING_REFUSALS * (100 if format_was_named else 1):
            break
    if not refused:
        raise Refusal(None, "there is no puzzle")
    first, others = refused[0][1], len(refused) - 1
    more = f"; {others:,} more after it can't be read either" if others else ""
    rest = ", so the rest of the file is not read" if next(puzzles, None) else ""
    raise Refusal(first.line, first.cause + more + rest)


def with_few_refusals(puzzles: Iterable[Numbered]) -> Iterator[Numbered]:
    """Pass on every puzzle, but only the first few refusals and the last, which says how many were left out."""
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
