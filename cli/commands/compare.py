"""`puzzlemill compare`."""

from typing import Any

import click
from puzzlemill.cli import options


@click.command()
@click.argument("a")
@click.argument("b")
@options.filter_options
@options.puzzle_limit_option
@options.format_option
@options.service_options
def compare(a: str, b: str, limit: int | None, style: str, **filters: Any) -> None:
    """Set two solvers, or two batches, side by side on the puzzles that both ran.

    A side wins a puzzle with a shorter solution, or with an answer where the other has none.
    """
    from puzzlemill.cli.render.comparison_summary import print_comparison

    print_comparison(options.client().compare(a, b, limit=options.row_limit(limit, style), **filters), style)
