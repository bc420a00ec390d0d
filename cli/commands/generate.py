"""`puzzlemill generate`."""

from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client import options as parsers
from puzzlemill.core import registry
from puzzlemill.core.units import parse_size


@click.command()
@click.argument("family", type=click.Choice(registry.family_names()))
@click.option(
    "--count", type=options.parsed(parsers.whole(1, 10**6)), default=1, metavar="N", help="How many. Default: 1."
)
@click.option("--seed", type=int, default=0, metavar="S", help="The same seed gives the same puzzles. Default: 0.")
@click.option(
    "--size", type=options.parsed(parse_size), metavar="RxC", help="Default: 6x6, 4x4 for tiles, 6x10 for Bloxorz."
)
@click.option(
    "--density",
    type=float,
    metavar="SHARE",
    help="The share of cells that hold a car (default 0.7), are shuffled (1) or have a Bloxorz tile (0.6).",
)
@click.option(
    "--min-moves", type=options.parsed(parsers.whole(1, 10**6)), default=1, metavar="N", help="No solution is shorter."
)
@click.option(
    "--max-moves", type=options.parsed(parsers.whole(1, 10**6)), metavar="N", help="Some solution is no longer."
)
@options.output_options
@options.debug_option
def generate(family: str, output: str | None, force: bool, **wanted: Any) -> None:
    """Write solvable puzzles of a FAMILY, with their lengths."""
    from puzzlemill.cli.render.output import deliver
    from puzzlemill.cli.render.terminal import counting
    from puzzlemill.search.generator import generate_text

    with counting("Generating") as show:
        text = generate_text(family, **wanted, progress=show)
    deliver(text, output, force)
