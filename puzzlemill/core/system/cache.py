"""The folder for what can be made again: compiled kernels and look-up tables."""

import os
from pathlib import Path

from puzzlemill.core.errors import CacheError


def cache_folder(*parts: str) -> Path:
    """A folder in the cache, created if it is missing."""
    import platformdirs

    folder = Path(os.environ.get("PUZZLEMILL_CACHE_DIR") or platformdirs.user_cache_dir("puzzlemill")).joinpath(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CacheError(
            f"can't create {folder}: {error.strerror}. Set PUZZLEMILL_CACHE_DIR to another folder"
        ) from None
    return folder
