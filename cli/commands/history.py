"""`puzzlemill history`."""

from typing import Any

import click

from puzzlemill.cli import options

_SORTS = ("newest", "oldest", "source", "length", "time", "slowest", "expanded", "memory")


@click.command()
@options.filter_options
@click.option("--sort", type=click.Choice(_SORTS), default="newest", help="Figures sort least first. Default: newest.")
@click.option("--limit", type=options.COUNT, metavar="N", help="0 for all. Default: 50 in a table, else all.")
@options.format_option
@options.service_options
def history(sort: str, limit: int | None, style: str, **filters: Any) -> None:
    """List runs, newest first."""
    from puzzlemill.cli.render.runs import print_history

    print_history(options.client(), filters, sort, limit, style)
