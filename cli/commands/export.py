"""`puzzlemill export`."""

from pathlib import Path

import click
from puzzlemill.cli import options

from puzzlemill.core.errors import UsageError
from puzzlemill.core.units import plural


@click.command()
@click.argument("batch")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--as", "form", type=click.Choice(options.NOTATIONS), default="moves", help="Default: moves.")
@options.force_option
@options.plugin_option
@options.service_options
def export(batch: str, folder: Path, form: str, force: bool, plugins: tuple[str, ...]) -> None:
    """Write the best solutions of a BATCH into a FOLDER, one file for each puzzle."""
    from puzzlemill.cli.render.output import write_files
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.client.hand_in import solution_files

    found = options.client().batch(batch)
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; name a folder")
    files = solution_files(found, form, plugins)
    write_files({folder / name: text for name, text in files.texts.items()}, force)
    unsolved = f"; no solution for {plural(files.unsolved, 'puzzle')}" if files.unsolved else ""
    note(f"Wrote {plural(len(files.texts), 'solution')} of batch {found.id} to {folder}{unsolved}.")
    options.finish(bool(files.texts) and not files.failed)
