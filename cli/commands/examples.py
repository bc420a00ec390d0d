"""`examples`: writes out the example files that are installed with the package."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from puzzlemill.cli import options

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

_PACKAGING = ("__init__.py", "__pycache__")


@click.command()
@click.argument("folder", default="examples", type=click.Path(file_okay=False, path_type=Path))
@options.force_option
@options.debug_option
def examples(folder: Path, force: bool) -> None:
    """Write the example puzzles and plug-ins to a FOLDER.

    The default is `examples`, which the README's commands use.
    """
    from importlib.resources import files

    from puzzlemill.cli.render.terminal import note
    from puzzlemill.core.system.files import write_files

    contents = dict(_copies(files("puzzlemill.examples"), folder))
    write_files(contents, force)
    note(f"Wrote {len(contents)} files to {folder}.")


def _copies(source: "Traversable", target: Path) -> Iterator[tuple[Path, bytes]]:
    """Each example under `source`, as its path under `target` and its content."""
    for entry in source.iterdir():
        if entry.name in _PACKAGING:
            continue
        if entry.is_file():
            yield target / entry.name, entry.read_bytes()
        else:
            yield from _copies(entry, target / entry.name)
