"""Output whose reader may leave early, as `head` does."""

import io
import sys
from typing import Any, TextIO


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
