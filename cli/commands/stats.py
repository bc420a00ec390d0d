"""`puzzlemill stats`."""

from typing import Any

import click
from puzzlemill.cli import options

GROUPINGS = ("solver", "family", "size", "batch", "source", "puzzle", "worker", "host", "version")


@click.command()
@click.option("--by", type=click.Choice(GROUPINGS), multiple=True, help="Group by this; repeatable. Default: solver.")
@options.filter_options
@options.format_option
@options.service_options
def stats(by: tuple[str, ...], style: str, **filters: Any) -> None:
    """Give each solver's outcomes, time, nodes, memory and gap to the best known."""
    from puzzlemill.cli.render.stats_table import print_stats

    print_stats(options.client().stats(by=by, **filters), style)
