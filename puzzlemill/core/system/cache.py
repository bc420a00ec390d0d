"""The folder for what can be made again: compiled kernels and look-up tables."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_path = lru_cache(maxsize=64)(Path)


def cache_folder(*parts: str) -> Path:
    """The cache, or a folder in it, which is created if possible. Without it, solvers keep what they make in memory."""
    import platformdirs

    folder = _path(os.environ.get("PUZZLEMILL_CACHE_DIR") or platformdirs.user_cache_dir("puzzlemill"), *parts)
    if parts:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
    return folder
