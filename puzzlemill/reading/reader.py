"""From files and typed text to sources."""

import io
from collections.abc import Iterable, Iterator, Sequence

from puzzlemill.core.errors import InputError
from puzzlemill.core.format import Format, Refusal
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.safe_text import storable
from puzzlemill.core.text import MAX_FILE_BYTES, Text
from puzzlemill.reading.detection import best_fitting, settle, unrecognised
from puzzlemill.reading.known_formats import allowed_formats, format_names
from puzzlemill.reading.other_files import judge_content
from puzzlemill.reading.paths import File, find_files, open_seekable, unreadable
from puzzlemill.reading.source import Skipped, Source


def read_paths(paths: Iterable[str], options: ReadOptions) -> Iterator[Source | InputError | Skipped]:
    """The puzzles in files, folders, globs and `-`, lazily. Wrong options raise `UsageError` at once."""
    return _read_paths(paths, allowed_formats(options), options)


def read_data(data: bytes | str, path: str, options: ReadOptions) -> Iterator[Source | InputError]:
    """The puzzles in a typed board or an upload, which `path` names. Wrong options raise `UsageError` at once."""
    formats = allowed_formats(options)
    text = Text(io.BytesIO(data.encode(errors="replace") if isinstance(data, str) else data), storable(path))
    return _read_text(text, best_fitting(text, formats, options), formats, options)


def _read_paths(
    paths: Iterable[str], formats: Sequence[Format], options: ReadOptions
) -> Iterator[Source | InputError | Skipped]:
    for path in paths:
        for found in find_files(path):
            if isinstance(found, File):
                yield from _read_file(found, formats, options)
            else:
                yield found


def _read_file(file: File, formats: Sequence[Format], options: ReadOptions) -> Iterator[Source | InputError | Skipped]:
    try:
        with open_seekable(file.path) as content:
            text = Text(content, storable(file.path))
            rivals = best_fitting(text, formats, options)
            if not rivals and not file.named and (reason := judge_content(text)):
                yield Skipped(path=text.path, reason=reason)
            else:
                yield from _read_text(text, rivals, formats, options)
    except OSError as error:
        yield unreadable(file.path, error)


def _read_text(
    text: Text, rivals: Sequence[Format], formats: Sequence[Format], options: ReadOptions
) -> Iterator[Source | InputError]:
    try:
        if text.size > MAX_FILE_BYTES:
            raise Refusal(None, f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB; split it")
        if rivals:
            yield from _sources(text, settle(text, rivals, options), options)
        elif kind := judge_content(text):
            raise Refusal(None, f"this is {kind}; the supported puzzle formats are {', '.join(format_names())}")
        else:
            raise unrecognised(text, formats)
    except Refusal as refusal:
        yield InputError(text.path, refusal.line, refusal.cause)
    except InputError as error:
        yield error


def _sources(text: Text, format: Format, options: ReadOptions) -> Iterator[Source | InputError]:
    index = 0
    for index, item in enumerate(format.read(text, options), 1):
        if isinstance(item, Refusal):
            yield InputError(text.path, item.line, item.cause)
        else:
            puzzle, name, warnings = item
            yield Source(puzzle=puzzle, path=text.path, index=index, name=name, format=format.name, warnings=warnings)
    if not index:
        raise Refusal(None, f"this looks like the format {format.name}, but holds no puzzle")
