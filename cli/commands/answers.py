"""`best`, `stats` and `compare`."""

from typing import Any

import click
from puzzlemill.cli import options, values

GROUPINGS = ("solver", "family", "size", "batch", "source", "puzzle", "worker", "host", "version")
_TABLE_ROWS = 50
_limit_option = click.option(
    "--limit", type=options.COUNT, metavar="N", help="Puzzles to list; 0 for all. Default: 50 in a table, else all."
)


def _most(limit: int | None, style: str) -> int | None:
    return _TABLE_ROWS if limit is None and style == "table" else limit or None


@click.command()
@options.filter_options
@_limit_option
@options.format_option
@options.service_options
def best(limit: int | None, style: str, **given: Any) -> None:
    """List each puzzle's shortest solution, who found it, and whether it is proved."""
    from puzzlemill.cli.answers import print_best

    database = options.database()
    print_best(database, options.filters(database, given), _most(limit, style), style)


@click.command()
@click.option("--by", type=click.Choice(GROUPINGS), multiple=True, help="Group by this; repeatable. Default: solver.")
@options.filter_options
@options.format_option
@options.service_options
def stats(by: tuple[str, ...], style: str, **given: Any) -> None:
    """Give each solver's outcomes, time, nodes, memory and gap to the best known."""
    from puzzlemill.cli.answers import print_stats
    from puzzlemill.models.queries import statistics

    database, groupings = options.database(), list(dict.fromkeys(by or ["solver"]))
    print_stats(statistics.stats(database, options.filters(database, given), groupings), groupings, style)


@click.command()
@click.argument("a", type=values.storable)
@click.argument("b", type=values.storable)
@options.filter_options
@_limit_option
@options.format_option
@options.service_options
def compare(a: str, b: str, limit: int | None, style: str, **given: Any) -> None:
    """Set two solvers, or two batches, side by side on the puzzles that both ran.

    A side wins a puzzle with a shorter solution, or with an answer where the other has none.
    """
    from puzzlemill.cli.comparing import print_comparison
    from puzzlemill.models.queries import comparison
    from puzzlemill.models.queries.sides import find_sides

    database = options.database()
    sides = find_sides(database, a, b)
    print_comparison(comparison.compare(database, options.filters(database, given), *sides, _most(limit, style)), style)


COMMANDS = (best, stats, compare)
