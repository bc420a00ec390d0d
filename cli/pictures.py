"""Writing a solution as a picture, part by part, so that its length doesn't matter."""

import filecmp
import secrets
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from puzzlemill.core.errors import UsageError
from puzzlemill.core.rules import Puzzle
from puzzlemill.drawing import animated_svg, player_page


def picture(form: str, puzzle: Puzzle, moves: Sequence[str], title: str, speed: float) -> Iterable[bytes]:
    if form == "gif":
        from puzzlemill.drawing.gif import animated_gif

        return animated_gif(puzzle, moves, speed)
    texts = animated_svg(puzzle, moves, speed) if form == "svg" else [player_page(puzzle, moves, title, speed)]
    return (text.encode() for text in texts)


def deliver_parts(parts: Iterable[bytes], output: str | None, force: bool, *, binary: bool) -> None:
    """As `cli.files.deliver` does for a text. A file appears whole or not at all."""
    path = None if output in (None, "-") else Path(output or "")
    if path and path.is_dir():
        raise UsageError(f"{path} is a folder, so no file can take its name")
    if path and (path.is_file() or not path.exists()):
        _write_file(parts, path, force)
        return
    with path.open("wb") if path else open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        if binary and stream.isatty():
            raise UsageError("a GIF can't be shown in a terminal; name a file with -o, or watch it with --play")
        stream.writelines(parts)


def _write_file(parts: Iterable[bytes], path: Path, force: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".puzzlemill-{secrets.token_hex(4)}")
    try:
        with draft.open("xb") as file:
            file.writelines(parts)
        if path.is_file() and filecmp.cmp(draft, path, shallow=False):
            return
        if (path.is_symlink() or path.exists()) and not force:
            raise UsageError(f"{path} exists with other content; nothing was written. --force replaces it")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
