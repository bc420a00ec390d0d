"""Look-up tables in the cache: built once under a lock, written atomically, checked on load, shared by processes.

A table is a list of sections of bytes. Its file has the sections, each padded to a multiple of 64 bytes, then their
lengths, their number, and the CRC-32 of all that. Processes map the file, so they share its memory. Loading a table
that is there writes nothing, so the cache may be read-only.
"""

import mmap
import os
import struct
import threading
import zlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from puzzlemill.core import registry
from puzzlemill.core.errors import CacheError
from puzzlemill.core.solving.tracker import one_time
from puzzlemill.core.system.cache import cache_folder
from puzzlemill.core.system.resources import usable_cores

Progress = Callable[[float], None]
"""Is called with each further share of a job that is done. The shares add up to about 1."""

_WORD = struct.Struct("<Q")
_ALIGNMENT = 64
_ADVICE = "Set PUZZLEMILL_CACHE_DIR to another folder"
_loaded: dict[Path, list[memoryview]] = {}


def table_path(name: str) -> Path:
    """A table's name includes a version, which changes with its layout."""
    return _path_in(cache_folder(), name)


@lru_cache(maxsize=64)
def _path_in(cache: Path, name: str) -> Path:
    """Each run on tiles looks for its table, and building a path takes longer than that look."""
    return cache / "tables" / f"{name}.table"


def is_stored(name: str) -> bool:
    try:
        return table_path(name).exists()
    except OSError:  # A machine that only submits needs no cache.
        return False


def stored_tables() -> list[Path]:
    return sorted(cache_folder().glob("tables/*.table"))


def stored_names() -> list[str]:
    try:
        return [path.stem for path in stored_tables()]
    except OSError:
        return []


def clear_tables() -> None:
    """Remove the tables, and what an interrupted build left. Processes that have one mapped keep it."""
    for name in {path.name.partition(".")[0] for path in cache_folder().glob("tables/*") if path.suffix != ".lock"}:
        with _lock(table_path(name)):
            table_path(name).unlink(missing_ok=True)
            _remove_leftovers(table_path(name))


def build_tables(size: str, progress: Progress) -> list[str]:
    """Build the families' tables of this size ahead of time, and return their names."""
    if not _can_store():
        raise CacheError(f"can't write to {cache_folder('tables')}. {_ADVICE}")
    return [family.build_table(size, progress) for family in registry.families() if family.build_table]


def load_table(name: str, build: Callable[[], Sequence[memoryview]]) -> list[memoryview]:
    """The table's sections, read-only. It is built first if it is missing or damaged."""
    path = table_path(name)
    if path not in _loaded:
        with one_time() as tracker:
            table = _map(path)
            if table is None and not _can_store():
                tracker.announce(f"The table {name} can't be kept in {path.parent}, so each process builds its own.")
                table = [section.cast("B").toreadonly() for section in build()]
            if table is None:
                with _lock(path):
                    if (table := _map(path)) is None:
                        why = "Rebuilding the damaged" if path.exists() else "Building the"
                        tracker.announce(f"{why} table {name}. This happens once, and doesn't count toward any run.")
                        table = _write(path, build())
                        _remove_leftovers(path)
            _loaded[path] = table
    return _loaded[path]


def build_pieces(name: str, pieces: Mapping[str, Callable[[Progress], Any]], progress: Progress) -> list[memoryview]:
    """For the `build` of the table `name`: make these arrays on all cores.

    Each is kept on disk until the table is whole, so that a build that is interrupted goes on from there.
    """
    abandoned = threading.Event()

    def advance(share: float) -> None:
        if abandoned.is_set():
            raise CancelledError
        progress(share / len(pieces))

    def piece(key: str) -> memoryview:
        path = table_path(name).with_suffix(f".{key}.piece")
        if kept := _map(path):
            advance(1)
            return kept[0]
        made: memoryview = pieces[key](advance).data
        return _write(path, [made])[0] if _can_store() else made

    with ThreadPoolExecutor(usable_cores()) as pool:
        try:
            return list(pool.map(piece, pieces))
        finally:
            abandoned.set()


def _can_store() -> bool:
    folder = cache_folder("tables")
    return folder.is_dir() and os.access(folder, os.W_OK)


def _lock(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(path.with_suffix(".lock"))


def _remove_leftovers(path: Path) -> None:
    for leftover in path.parent.glob(f"{path.stem}.*"):
        if leftover.suffix in (".piece", ".partial"):
            leftover.unlink()


def _map(path: Path) -> list[memoryview] | None:
    """The file's sections, unless it is missing or damaged."""
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with suppress(AttributeError, OSError):
            mapped.madvise(mmap.MADV_HUGEPAGE)
        whole = memoryview(mapped)
        count, checksum = struct.unpack("<QQ", whole[-2 * _WORD.size :])
        if checksum != zlib.crc32(whole[: -_WORD.size]):
            return None
        lengths = struct.unpack(f"<{count}Q", whole[-(count + 2) * _WORD.size : -2 * _WORD.size])
    except (FileNotFoundError, NotADirectoryError, PermissionError, ValueError, struct.error):
        return None
    starts = accumulate((length + -length % _ALIGNMENT for length in lengths), initial=0)
    return [whole[start : start + length] for start, length in zip(starts, lengths, strict=False)]


def _write(path: Path, sections: Sequence[memoryview]) -> list[memoryview]:
    """Write the file, and return its sections as they are mapped."""
    lengths = [section.nbytes for section in sections]
    chunks = [chunk for section in sections for chunk in (section, bytes(-section.nbytes % _ALIGNMENT))]
    partial, checksum = path.with_suffix(".partial"), 0
    try:
        with partial.open("wb") as file:
            for chunk in (*chunks, *map(_WORD.pack, [*lengths, len(lengths)])):
                file.write(chunk)
                checksum = zlib.crc32(chunk, checksum)
            file.write(_WORD.pack(checksum))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise CacheError(f"can't write {path}: {error.strerror}. {_ADVICE}") from None
    finally:
        partial.unlink(missing_ok=True)
    if (table := _map(path)) is None:
        raise OSError(f"the table {path} does not read back as it was written")
    return table
