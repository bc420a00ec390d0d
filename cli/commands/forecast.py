"""`puzzlemill forecast`."""

from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client import options as parsers


@click.command()
@click.option("--target", type=options.COUNT, metavar="L", help="The length to reach. Default: the best known.")
@click.option(
    "--confidence",
    type=options.parsed(parsers.chance),
    metavar="P",
    help="How sure to be of reaching it. Default: 0.95.",
)
@click.option(
    "--slots",
    type=options.parsed(parsers.slot_counts),
    metavar="N,N...",
    help="The numbers of slots to give times for. Default: 1,8,64.",
)
@options.filter_options
@options.format_option
@options.service_options
def forecast(style: str, **asked: Any) -> None:
    """Say how many restarts a length takes, and how long.

    The forecast rests on the stored restarts, and has a row for each puzzle and randomised solver.
    """
    from puzzlemill.cli.render.figures import print_forecasts

    print_forecasts(
        options.client().forecast(**{name: each for name, each in asked.items() if each is not None}), style
    )
