"""Look-up tables in the cache: built once under a lock, written atomically, checked on load, shared by processes.

A file is the table's bytes, then their CRC-32 and their length. Processes map it, so they share its memory.
"""

import mmap
import os
import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from puzzlemill.core import registry
from puzzlemill.core.cache import cache_folder
from puzzlemill.core.tracker import one_time

_TRAILER = struct.Struct("<QQ")
_loaded: dict[Path, memoryview] = {}


def table_path(name: str) -> Path:
    """A table's name includes a version, which changes with its layout."""
    return cache_folder("tables") / f"{name}.table"


def stored_tables() -> list[Path]:
    return sorted(cache_folder("tables").glob("*.table"))


def clear_tables() -> None:
    """Remove the tables, and what an interrupted build left. Processes that have one mapped keep it."""
    for path in [*stored_tables(), *cache_folder("tables").glob("*.partial")]:
        with FileLock(path.with_suffix(".lock")):
            path.unlink(missing_ok=True)


def build_tables(size: str, progress: Callable[[float], None]) -> list[str]:
    """Build the families' tables of this size ahead of time, and return their names."""
    return [family.build_table(size, progress) for family in registry.families() if family.build_table]


def load_table(name: str, build: Callable[[], memoryview]) -> memoryview:
    """The table's bytes, read-only. It is built first if it is missing or damaged."""
    path = table_path(name)
    if path not in _loaded:
        with one_time() as tracker:
            table = _map(path)
            if table is None:
                with FileLock(path.with_suffix(".lock")):
                    if (table := _map(path)) is None:
                        why = "Rebuilding the damaged" if path.exists() else "Building the"
                        tracker.announce(f"{why} table {name}. This happens once, and doesn't count toward any run.")
                        _write(path, build().cast("B"))
                        table = _map(path)
            if table is None:
                raise OSError(f"the table {path} does not read back as it was written")
            _loaded[path] = table
    return _loaded[path]


def _map(path: Path) -> memoryview | None:
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with suppress(AttributeError, OSError):
            mapped.madvise(mmap.MADV_HUGEPAGE)
        table = memoryview(mapped)[: -_TRAILER.size]
        return table if _TRAILER.unpack(mapped[-_TRAILER.size :]) == (zlib.crc32(table), len(table)) else None
    except (FileNotFoundError, ValueError, struct.error):
        return None


def _write(path: Path, table: memoryview) -> None:
    partial = path.with_suffix(".partial")
    try:
        with partial.open("wb") as file:
            file.write(table)
            file.write(_TRAILER.pack(zlib.crc32(table), len(table)))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
