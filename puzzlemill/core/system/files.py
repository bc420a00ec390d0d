"""Writing files so that they appear whole or not at all."""

import filecmp
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from puzzlemill.core.errors import PuzzlemillError, UsageError

Content = str | bytes | Iterable[bytes]


@contextmanager
def writing(where: object) -> Iterator[None]:
    """Names the place in an error. The system names none for a full disk, or else a temporary file."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PuzzlemillError(f"can't write {where}: {error.strerror or error}") from error


def write_files(contents: Mapping[Path, Content], force: bool) -> None:
    """Write all the files, or none if one holds something else. A link is replaced, never written through."""
    if folder := next((path for path in contents if path.is_dir()), None):
        raise UsageError(f"{folder} is a folder, so no file can take its name")
    with ExitStack() as cleanup:

        @cache
        def draft_folder(parent: Path) -> Path:
            existing = next(folder for folder in (parent, *parent.parents) if folder.exists())
            return Path(cleanup.enter_context(TemporaryDirectory(prefix=".puzzlemill-", dir=existing)))

        changed = {}
        for path, content in contents.items():
            with writing(path), (draft := draft_folder(path.parent) / path.name).open("xb") as file:
                file.writelines(pieces_of(content))
            if not (path.is_file() and filecmp.cmp(draft, path, shallow=False)):
                changed[path] = draft
        in_the_way = [path for path in changed if path.is_symlink() or path.exists()]
        if in_the_way and not force:
            others = f" (as do {len(in_the_way) - 1:,} more)" if len(in_the_way) > 1 else ""
            raise UsageError(
                f"{in_the_way[0]} exists with other content{others}; nothing was written. --force replaces it"
            )
        for path, draft in changed.items():
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(path)


def pieces_of(content: Content) -> Iterable[bytes]:
    return [content.encode()] if isinstance(content, str) else [content] if isinstance(content, bytes) else content
