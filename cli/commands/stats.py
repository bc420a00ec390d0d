"""`puzzlemill stats`."""

from typing import Any

import click

from puzzlemill.cli import options


@click.command()
@click.option(
    "--by",
    metavar="NAME",
    multiple=True,
    help="Group by solver (the default), solver_version, family, size, batch, source, puzzle, worker, host, version, "
    "length, or a solver's parameter; repeatable.",
)
@options.measure_option
@options.filter_options
@options.format_option
@options.service_options
def stats(style: str, **asked: Any) -> None:
    """Give each solver's outcomes, lengths, effort and score."""
    from puzzlemill.cli.render.figures import print_stats

    print_stats(options.client().stats(**asked), style)
