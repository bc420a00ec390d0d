"""From the paths that a user gives to open files."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.text import CHUNK_BYTES, MAX_FILE_BYTES
from puzzlemill.core.safe_text import storable
from puzzlemill.reading.detection import judge_name
from puzzlemill.reading.source import Skipped

STANDARD_INPUT = "-"


class File(NamedTuple):
    path: str
    named: bool
    """Whether the user named this very file, rather than a folder or a glob. Such a file is never skipped."""


def find_files(path: str) -> Iterator[File | InputError | Skipped]:
    """The files that a file name, a folder, a glob or `-` stands for, in natural order."""
    if path != STANDARD_INPUT and os.path.isdir(path):  # noqa: PTH112 - `Path` takes "" for ".", and may raise
        found, cause = _walk([path], path), "the folder is empty"
    elif re.search(r"[*?[]", path) and not os.path.lexists(path):
        found, cause = _walk(_matches(path), path), "no file has this name or matches it as a pattern"
    else:
        yield File(path, named=True)
        return
    yield next(found, InputError(storable(path), None, cause))
    yield from found


@contextmanager
def open_seekable(path: str) -> Iterator[IO[bytes]]:
    """The file, or a copy of what a pipe delivers. Raises `OSError`."""
    if path == STANDARD_INPUT:
        if sys.stdin is None:
            raise OSError("standard input is closed")
        with _spooled(sys.stdin.buffer) as copy:
            yield copy
        return
    if "\0" in path:
        raise OSError("no such file or directory")
    mode = os.stat(path).st_mode  # noqa: PTH116 - `Path` takes "" for "."
    if stat.S_ISREG(mode):
        with Path(path).open("rb") as file:
            yield file
    elif stat.S_ISFIFO(mode):
        with open(path, "rb", opener=_open_without_waiting) as pipe, _spooled(pipe) as copy:
            yield copy
    else:
        raise OSError("it is a device or a socket")


def unreadable(path: str, error: OSError) -> InputError:
    """The refusal of a file or folder that the system does not hand over."""
    return InputError(storable(path), None, f"can't be read: {(error.strerror or str(error)).lower()}")


def _walk(roots: list[str], given: str) -> Iterator[File | InputError | Skipped]:
    pending = _last_first(roots)
    visited: set[tuple[int, int]] = set()
    while pending:
        path = pending.pop()
        try:
            if reason := path != given and _reason_to_skip(path):
                yield Skipped(path=storable(path), reason=reason)
            elif not stat.S_ISDIR((status := Path(path).stat()).st_mode):
                yield File(path, named=False)
            elif (status.st_dev, status.st_ino) in visited:
                yield Skipped(path=storable(path), reason="a folder that was already read")
            else:
                visited.add((status.st_dev, status.st_ino))
                with os.scandir(path) as entries:
                    pending += _last_first(entry.path for entry in entries)
        except OSError as error:
            yield unreadable(path, error)


def _reason_to_skip(path: str) -> str | None:
    kind = judge_name(path)
    if kind == "hidden":
        return kind
    try:
        mode = Path(path).stat().st_mode
    except PermissionError:
        return kind
    except OSError:
        return "a broken link"
    if stat.S_ISDIR(mode):
        return None
    return kind if stat.S_ISREG(mode) else "not a regular file"


def _matches(pattern: str) -> list[str]:
    """Like the shell, leaves out hidden names; `**` follows no links. A matched folder stands for all within it."""
    whole = Path(pattern)
    try:
        found = set(Path(whole.anchor).glob(str(whole.relative_to(whole.anchor))))
    except (OSError, ValueError):
        return []
    return [
        str(path)
        for path in found
        if found.isdisjoint(path.parents) and all(part in whole.parts for part in path.parts if part.startswith("."))
    ]


def _last_first(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=natural_order, reverse=True)


def natural_order(path: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", path.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path


def _open_without_waiting(path: str, flags: int) -> int:
    """Open a pipe so that, if nothing writes to it, it reads as empty rather than blocking for ever."""
    descriptor = os.open(path, flags | getattr(os, "O_NONBLOCK", 0))
    os.set_blocking(descriptor, True)
    return descriptor


@contextmanager
def _spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A copy that ends just past the size limit, so an endless stream is refused too."""
    with SpooledTemporaryFile(max_size=16 * CHUNK_BYTES) as copy:
        while copy.tell() <= MAX_FILE_BYTES and (chunk := stream.read(CHUNK_BYTES)):
            copy.write(chunk)
        yield copy
