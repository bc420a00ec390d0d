"""The folder for what can be made again: compiled kernels and look-up tables."""

import os
from contextlib import suppress
from pathlib import Path


def cache_folder(*parts: str) -> Path:
    """A folder in the cache, created if possible. Without it, solvers keep what they make in memory."""
    import platformdirs

    folder = Path(os.environ.get("PUZZLEMILL_CACHE_DIR") or platformdirs.user_cache_dir("puzzlemill")).joinpath(*parts)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder
