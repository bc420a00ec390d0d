"""`puzzlemill marks`."""

from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client.options import weight


@click.command()
@click.argument("batches", nargs=-1, required=True, metavar="BATCH...")
@click.option(
    "--weight",
    type=options.parsed(weight),
    multiple=True,
    metavar="GLOB=N",
    help="What each board of the matching files is worth; repeatable. Default: 1.",
)
@click.option("--grid", is_flag=True, help="Add a column for each board.")
@click.option("--feedback", metavar="FOLDER", help="Write an HTML file for each entrant to this folder.")
@options.force_option
@options.plugin_option
@options.format_option
@options.service_options
def marks(batches: tuple[str, ...], style: str, **asked: Any) -> None:
    """Mark the entrants of a class, best first.

    A name means every batch of that name, and on each board the latest hand-in that was given it counts.
    """
    from puzzlemill.analysis.marks import marks_table
    from puzzlemill.cli.render.output import print_records

    listing = options.client().marks(*batches, **asked)
    print_records(style, listing.fields, listing, marks_table, most=None)
