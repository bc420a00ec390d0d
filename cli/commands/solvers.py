"""`puzzlemill solvers`."""

import click
from puzzlemill.cli import options
from puzzlemill.client import options as parsers


@click.command()
@click.option("--family", metavar=options.FAMILIES, help="Only the solvers of this family.")
@options.plugin_option
@options.format_option
@options.debug_option
def solvers(family: str | None, plugins: tuple[str, ...], style: str) -> None:
    """List the solvers and their parameters."""
    from puzzlemill.cli.render.solver_list import print_solvers
    from puzzlemill.worker.process.plugin_probe import catalogue_with

    known = catalogue_with(plugins).algorithms
    print_solvers(
        {family: known[parsers.checked("--family", parsers.one_of(known), family)]} if family else known, style
    )
