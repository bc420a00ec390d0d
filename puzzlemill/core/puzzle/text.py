"""Bytes as numbered lines, whatever the encoding, the line ends and the kind of spaces."""

import codecs
import io
import math
import os
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from puzzlemill.core.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_LENGTH = 32 * 2**20
"""Twice what a 500x500 stage takes with a button on every tile."""
CHUNK_BYTES = 2**16

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
"""Any bytes are Latin-1, so a board under a title in some other code page is read too."""
_PLAIN = {
    **dict.fromkeys([0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " "),
    **dict.fromkeys([0x0B, 0x0C, 0x85, 0x2028, 0x2029], "\n"),
    **dict.fromkeys([0x1A, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF], None),
    0: "\N{REPLACEMENT CHARACTER}",
}
_PLAIN_RUN = re.compile(r"[0-9A-Za-z \n.,]+")
"""What boards are mostly made of."""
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
        self._encoding = _encoding_of(file.read(CHUNK_BYTES))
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
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self._encoding)("replace"), True)
        for offset in range(0, self.size, CHUNK_BYTES):
            self._file.seek(offset)
            chunk = decoder.decode(self._file.read(CHUNK_BYTES), offset + CHUNK_BYTES >= self.size).translate(_PLAIN)
            yield chunk if offset else _SEPARATOR_HINT.sub("", chunk)


def _encoding_of(head: bytes) -> str:
    from charset_normalizer import from_bytes

    if len(head) == CHUNK_BYTES:  # It must not end within a character.
        head = head[: next((end for end in range(CHUNK_BYTES, 0, -4) if head[end - 1] < 0x80), CHUNK_BYTES)]
    matches = from_bytes(head, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    # Not `best()`, which ranks them as prose, and so takes the moves `A+1 X+2` for Chinese in UTF-16.
    return min(matches, key=lambda match: len(_PLAIN_RUN.sub("", str(match))) / (len(str(match)) or 1)).encoding
