"""Writing results to files. A file that holds something else is only replaced on request."""

import sys
from pathlib import Path

from puzzlemill.core.errors import UsageError


def deliver(text: str, output: str | None, force: bool) -> None:
    """Write the text to the file that `-o` names, or to standard output."""
    if output in (None, "-"):
        sys.stdout.write(text)
        return
    path = Path(output or "")
    if path.exists() and not (path.is_file() or path.is_dir()):
        path.write_bytes(text.encode())  # A pipe or a device has nothing to lose.
    else:
        write_files({path: text.encode()}, force)


def write_files(contents: dict[Path, bytes], force: bool) -> None:
    """Write all the files, or none if one is in the way. A link is replaced, never written through."""
    changed = {path: content for path, content in contents.items() if not _holds(path, content)}
    if folder := next((path for path in changed if path.is_dir()), None):
        raise UsageError(f"{folder} is a folder, so no file can take its name")
    in_the_way = [path for path in changed if path.is_symlink() or path.exists()]
    if in_the_way and not force:
        others = f" (as do {len(in_the_way) - 1:,} more)" if len(in_the_way) > 1 else ""
        raise UsageError(f"{in_the_way[0]} exists with other content{others}; nothing was written. --force replaces it")
    for path in in_the_way:
        path.unlink()
    for path, content in changed.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
