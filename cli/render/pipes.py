"""Output that may fail: a full disk, or a reader that leaves early, as `head` does."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from puzzlemill.core.errors import PuzzlemillError


@contextmanager
def writing(where: object) -> Iterator[None]:
    """Names the place in an error. The system names none for a full disk, or else a temporary file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PuzzlemillError(f"can't write {where}: {error.strerror or error}") from error


def outlasting_its_reader(stream: TextIO) -> TextIO:
    """The stream, but what is written after its reader has left is dropped, so the command reaches its exit code."""
    if not isinstance(stream, io.TextIOWrapper) or stream not in (sys.__stdout__, sys.__stderr__) or stream.isatty():
        return stream
    buffer = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    at_once = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=at_once)


class _Pipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)
