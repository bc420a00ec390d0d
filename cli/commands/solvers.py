"""`puzzlemill solvers`."""

from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client import options as parsers
from puzzlemill.client.services import load_addons


@click.command()
@click.argument("names", nargs=-1, metavar="[SOLVER]...")
@click.option("--family", metavar=options.FAMILIES, help="Only the solvers of this family.")
@options.addon_options
@options.format_option
@options.debug_option
def solvers(names: tuple[str, ...], family: str | None, style: str, **addons: Any) -> None:
    """List the solvers, or describe a SOLVER's parameters."""
    from puzzlemill.cli.render.solvers import print_solvers

    known = load_addons(**addons).algorithms
    if family:
        known = {family: known[parsers.checked("--family", parsers.one_of(known), family)]}
    every_name = dict.fromkeys(name for algorithms in known.values() for name in algorithms)
    print_solvers(known, parsers.checked("SOLVER", parsers.one_or_many(parsers.one_of(every_name)), names), style)
