"""`puzzlemill generate`."""

from pathlib import Path
from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.cli.signals import INTERRUPTED, without_deadline
from puzzlemill.client.options import GENERATE_OPTIONS
from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError


def _option(flag: str, metavar: str, help: str) -> options.Decorator:
    return click.option(
        flag, type=options.parsed(GENERATE_OPTIONS[flag[2:].replace("-", "_")]), metavar=metavar, help=help
    )


@click.command()
@click.argument("family", type=click.Choice(registry.family_names()))
@_option("--count", "N", "How many solvable puzzles. Default: 1, or up to 10 with --moves.")
@_option("--seed", "S", "The same seed gives the same puzzles. Default: 0.")
@_option("--size", "RxC", "Default: 6x6, 4x4 for tiles, 6x10 for Bloxorz.")
@_option(
    "--density",
    "SHARE",
    "The share of cells that hold a car (about 0.7), are shuffled (1) or have a Bloxorz tile (0.6).",
)
@_option("--moves", "A..B", "Spread the lengths evenly from A to B, from easy to hard.")
@_option("--min-moves", "N", "No solution is shorter.")
@_option("--max-moves", "N", "Some solution is no longer.")
@click.option("--hardest", is_flag=True, help="The hardest puzzles that it finds within the budget.")
@_option("--budget", "TIME", "Search for this long at most. Default: 1m with --hardest, else a fixed effort.")
@_option("--jobs", "N", "Processes for --hardest. Default: the usable cores.")
@_option("--unsolvable", "N", "Add so many puzzles that have no solution.")
@click.option("--key", metavar="FILE", help="Write the lengths and solutions to this CSV file, and not in the titles.")
@options.output_options
@options.debug_option
def generate(family: str, key: str | None, output: str | None, force: bool, **wanted: Any) -> None:
    """Write new puzzles of a FAMILY, with their lengths."""
    from puzzlemill.cli.render.output import deliver
    from puzzlemill.cli.render.terminal import counting, note
    from puzzlemill.client.puzzle_sets import make_set
    from puzzlemill.core.system.files import write_files

    paths = [Path(name) for name in (key, output) if name and name != "-"]
    _check_places(paths, replaceable=force or not (wanted["hardest"] or wanted["budget"]))
    if key == "-":
        raise UsageError("--key needs the name of a file")
    with without_deadline():
        with counting("Searching, seconds" if wanted["hardest"] else "Generating") as show:
            made = make_set(family, titled=not key, progress=show, **wanted)
        if len(paths) == 2:
            write_files(dict(zip(paths, (made.key, made.text), strict=True)), force)
        else:
            write_files({Path(key): made.key} if key else {}, force)
            deliver(made.text, output, force)
    if made.shortfall:
        note(f"Incomplete: {made.shortfall}.", "yellow")
    if made.interrupted or made.shortfall:
        click.get_current_context().exit(INTERRUPTED if made.interrupted else 1)


def _check_places(paths: list[Path], *, replaceable: bool) -> None:
    """Before the search, whose result would be lost. A timed search won't give the same file again."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise UsageError("--key and --output name the same file")
    for path in paths:
        if path.is_dir():
            raise UsageError(f"{path} is a folder, so no file can take its name")
        if path.is_file() and not replaceable:
            raise UsageError(f"{path} exists; --force replaces it")
