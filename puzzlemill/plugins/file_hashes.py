"""Hashes of the files that add-ons consist of, by which a change shows without any of them being run."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from puzzlemill.core.addons import Addons, split_name
from puzzlemill.plugins.versions import content_hash, file_version, named_paths


def file_hashes(addons: Addons) -> dict[str, str]:
    """By path. A plug-in's covers the modules that it imports. What can't be read is left out."""
    hashes = {}
    for file, hash_of in _files(addons):
        with suppress(OSError, ValueError):
            if file.is_file():
                hashes[str(file)] = hash_of(file)
    return hashes


def _files(addons: Addons) -> Iterator[tuple[Path, Callable[[Path], str]]]:
    for plugin in addons.plugins:
        yield Path(split_name(plugin)[1]), file_version
    for folder in map(Path, addons.plugins_from):
        visible = (file for file in sorted(folder.rglob("*.py")) if "/." not in f"/{file.relative_to(folder)}")
        yield from ((file, content_hash) for file in visible)
    for program in addons.programs:
        for path in named_paths(split_name(program)[1]):
            yield path, file_version if path.suffix == ".py" else content_hash
