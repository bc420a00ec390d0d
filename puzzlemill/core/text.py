"""Bytes as numbered lines, whatever the encoding, the line ends and the kind of spaces."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from puzzlemill.core.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_LENGTH = 32 * 2**20
"""Twice what a 500x500 stage takes with a button on every tile."""
CHUNK_BYTES = 2**16

# UTF-32 comes first because its little-endian mark begins like that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_PLAIN = {
    # A byte that is not UTF-8 arrives as a surrogate, and was most likely written by Windows.
    **{0xDC00 + byte: bytes([byte]).decode("cp1252", "replace").replace("\xa0", " ") for byte in range(0x80, 0x100)},
    **dict.fromkeys([0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "),
    **dict.fromkeys([0x0B, 0x0C, 0x85, 0x2028, 0x2029], "\n"),
    **dict.fromkeys([0x1A, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF], None),
    0: "\N{REPLACEMENT CHARACTER}",
}
_SEPARATOR_HINT = re.compile(r'\A *"?sep=.[",; \t]*$', re.IGNORECASE | re.MULTILINE)


class Line(NamedTuple):
    number: int
    """From 1."""
    text: str


class Text:
    """The text of a seekable file. It holds no NUL and no surrogate, and no space but the plain one and the tab."""

    def __init__(self, file: IO[bytes], path: str) -> None:
        self._file = file
        self.path = path
        self.size = file.seek(0, os.SEEK_END)
        """In bytes."""
        file.seek(0)
        self._encoding = _encoding_of(file.read(1024))
        lines = next(self._chunks(), "").split("\n")
        if self.size > CHUNK_BYTES and len(lines[-1]) < CHUNK_BYTES // 16:
            lines.pop()  # Cut short, it would look damaged.
        self.head = [Line(number, text) for number, text in enumerate(lines, 1)]
        """The first lines, by which the format is recognised. A very long one is cut."""

    def lines(self, cut_after: str = "") -> Iterator[Line]:
        """Every line, from the first. Only a chunk of the file is in memory at a time.

        A line longer than a chunk comes in pieces with one number, if it has any of the marks `cut_after`.
        """
        number, unfinished, length = 1, list[str](), 0
        for chunk in self._chunks():
            first, *others = chunk.split("\n")
            unfinished.append(first)
            length += len(first)
            if length > MAX_LINE_LENGTH:
                cause = f"the line is over the limit of {MAX_LINE_LENGTH >> 20} MB; the rest of the file is not read"
                raise InputError(self.path, number, cause)
            if others:
                yield from map(Line._make, enumerate(["".join(unfinished), *others[:-1]], number))
                number, unfinished, length = number + len(others), [others[-1]], len(others[-1])
            elif cut := max(map(first.rfind, cut_after), default=-1) + 1:
                yield Line(number, "".join(unfinished[:-1]) + first[:cut])
                unfinished, length = [first[cut:]], len(first) - cut
        if length:
            yield Line(number, "".join(unfinished))

    def _chunks(self) -> Iterator[str]:
        errors = "surrogateescape" if self._encoding == "utf-8" else "replace"
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self._encoding)(errors), translate=True)
        for offset in range(0, self.size, CHUNK_BYTES):
            self._file.seek(offset)
            chunk = decoder.decode(self._file.read(CHUNK_BYTES), offset + CHUNK_BYTES >= self.size).translate(_PLAIN)
            yield chunk if offset else _SEPARATOR_HINT.sub("", chunk)


def _encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    even_zeros, odd_zeros = start[::2].count(0), start[1::2].count(0)
    if abs(even_zeros - odd_zeros) > len(start) / 4:
        return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
    return "utf-8"
