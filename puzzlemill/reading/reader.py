"""From files and typed text to sources."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.formats import Entry, Format, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import MAX_FILE_BYTES, Text
from puzzlemill.core.safe_text import storable
from puzzlemill.reading.accounting import require_puzzle, with_few_refusals, with_lines_noted
from puzzlemill.reading.archives import texts_in
from puzzlemill.reading.detection import advised_format, choose_format, unsupported
from puzzlemill.reading.known_formats import allowed_formats, family_of
from puzzlemill.reading.other_files import judge_content
from puzzlemill.reading.paths import File, find_files, open_seekable, unreadable
from puzzlemill.reading.readings import until_refused
from puzzlemill.reading.source import RefusedPuzzle, Skipped, Source

Found = Source | InputError | Skipped

_GOOD_FIT = 0.6
"""Under this, a text without a legal puzzle may well be in an unsupported form of another family."""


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
            puzzles = require_puzzle(enumerate(items, 1), patient=bool(self.options.input_format))
        except Refusal:
            nearest = len(self.formats) > 1 and format.fit(text.head) < _GOOD_FIT and advised_format(text)
            if nearest and family_of(nearest) != family_of(format):
                raise unsupported(text, self.formats) from None
            raise
        path, form = text.path, format.name
        for index, item in with_few_refusals(puzzles):
            if isinstance(item, Entry):
                puzzle, name, warnings, _ = item
                yield Source(puzzle=puzzle, path=path, index=index, name=name, format=form, warnings=warnings)
            else:
                refused = RefusedPuzzle(path, item.line, item.cause)
                refused.index = index
                yield refused
