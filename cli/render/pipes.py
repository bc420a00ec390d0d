"""Standard streams that may fail: on a full disk, or when a reader leaves early, as `head` does."""

import io
import sys
from typing import Any, TextIO

from puzzlemill.core.system.files import writing


def guarded(stream: TextIO, *, outlast_reader: bool) -> TextIO:
    """A standard stream that is named when it can't be written.

    With `outlast_reader`, what is written after its reader has left is dropped, so the command reaches its exit code.
    """
    if not isinstance(stream, io.TextIOWrapper) or stream not in (sys.__stdout__, sys.__stderr__) or stream.isatty():
        return stream
    buffer = io.BufferedWriter(_Guarded(stream.fileno(), outlast_reader))
    at_once = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=at_once)


class _Guarded(io.FileIO):
    def __init__(self, descriptor: int, outlast_reader: bool) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._outlast_reader, self._failed = outlast_reader, False

    def write(self, data: Any) -> int:
        """It fails only once, because Python flushes again as it exits."""
        with writing("standard output"):
            try:
                return len(data) if self._failed else super().write(data)
            except OSError as error:
                self._failed = True
                if self._outlast_reader and isinstance(error, BrokenPipeError):
                    return len(data)
                raise
