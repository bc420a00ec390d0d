"""`puzzlemill experiment`."""

import click

from puzzlemill.cli import options


@click.command()
@click.argument("batch")
@click.option("--with-puzzles", is_flag=True, help="Put the stored puzzles in the file, in place of their paths.")
@options.output_options
@options.plugin_option
@options.service_options
def experiment(batch: str, with_puzzles: bool, output: str | None, force: bool, plugins: tuple[str, ...]) -> None:
    """Print the experiment file that repeats a BATCH.

    It says which puzzle files and solvers have changed since. Run it with `submit --experiment FILE`.
    """
    from puzzlemill.cli.render.output import deliver
    from puzzlemill.cli.render.terminal import note

    found = options.client().experiment(batch, with_puzzles=with_puzzles, plugins=plugins)
    deliver(found.text, output, force)
    for change in found.changes:
        note(change, "yellow")
