"""`puzzlemill best`."""

from typing import Any

import click

from puzzlemill.cli import options


@click.command()
@options.filter_options
@options.puzzle_limit_option
@options.format_option
@options.service_options
def best(limit: int | None, style: str, **filters: Any) -> None:
    """List each puzzle's shortest solution, and if it is proved."""
    from puzzlemill.cli.render.runs import print_best

    print_best(options.client(), filters, options.row_limit(limit, style), style)
