"""`puzzlemill export`."""

from pathlib import Path
from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.core.errors import UsageError
from puzzlemill.core.units import plural


@click.command()
@click.argument("which", metavar="BATCH")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--as", "form", type=click.Choice(options.NOTATIONS), default="moves", help="Default: moves.")
@options.force_option
@options.filter_options
@options.plugin_option
@options.service_options
def export(which: str, folder: Path, form: str, force: bool, plugins: tuple[str, ...], **filters: Any) -> None:
    """Write each puzzle's best solution to a file in a FOLDER.

    They are those of a BATCH or, for `all`, of the whole history. The filters narrow either.
    """
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.core.system.files import write_files

    if which != "all" and filters["batch"]:
        raise click.UsageError("--batch is for `export all`")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; name a folder")
    client = options.client()
    batch = None if which == "all" else client.batch(which).id
    filters["batch"] = batch or filters["batch"]
    files = client.solution_files(form, by_source=bool(batch), plugins=plugins, **filters)
    write_files({folder / name: text for name, text in files.texts.items()}, force)
    unsolved = f"; no solution for {plural(files.unsolved, 'puzzle')}" if files.unsolved else ""
    note(f"Wrote {plural(len(files.texts), 'solution')}{f' of batch {batch}' if batch else ''} to {folder}{unsolved}.")
    options.finish(bool(files.texts) and not files.failed)
