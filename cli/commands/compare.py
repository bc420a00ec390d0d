"""`puzzlemill compare`."""

from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.core.units import parse_seconds


@click.command()
@click.argument("a")
@click.argument("b")
@options.measure_option
@click.option("--puzzle", metavar="NAME", help="Only this puzzle, by its name or as in 'boards.txt #3'.")
@click.option(
    "--effort",
    type=options.parsed(parse_seconds),
    metavar="TIME",
    help="Judge each side by the best length of as many restarts as fit in this CPU time.",
)
@options.filter_options
@options.puzzle_limit_option
@options.format_option
@options.service_options
def compare(a: str, b: str, limit: int | None, style: str, **asked: Any) -> None:
    """Test whether two solvers, or two batches, differ.

    The test is paired over the puzzles that both ran or, if that is one puzzle, made over its restarts.
    """
    from puzzlemill.cli.render.figures import print_comparison

    print_comparison(options.client().compare(a, b, limit=options.row_limit(limit, style), **asked), style)
