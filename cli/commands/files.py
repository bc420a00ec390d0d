"""Commands that check and write files: `verify`, `export` and `generate`."""

from pathlib import Path
from typing import Any

import click
from puzzlemill.cli import options, values

from puzzlemill.puzzles import FAMILIES

NOTATIONS = ("moves", "course-csv", "path")
force_option = click.option("--force", is_flag=True, help="Replace files that hold something else.")
output_options = options.together(
    click.option("-o", "--output", metavar="FILE", help="Write to this file. Default: standard output."), force_option
)


@click.command()
@click.argument("puzzle")
@click.argument("solution")
@click.option("--index", type=options.ID, metavar="N", help="Which puzzle of a file of many, from 1.")
@options.reading_options
@options.format_option
@options.debug_option
def verify(puzzle: str, solution: str, index: int | None, style: str, **given: Any) -> None:
    """Replay a SOLUTION of a PUZZLE, and name its first illegal move.

    If SOLUTION is a folder, each file in it is paired with a puzzle by name, and each subfolder is a student.
    """
    from puzzlemill.cli.intake import Intake
    from puzzlemill.cli.verdicts import check_file, check_folder, puzzle_for

    if puzzle == solution == "-":
        raise click.UsageError("only one of PUZZLE and SOLUTION can be standard input")
    intake = Intake([puzzle], [], options.read_options(given))
    sources = list(intake) if index is None else intake.numbered(index)
    whole = intake.close()
    if not sources:
        right = False
    elif solution != "-" and Path(solution).is_dir():
        right = check_folder(sources, solution, style)
    else:
        right = check_file(puzzle_for(sources, solution), solution, style)
    click.get_current_context().exit(0 if whole and right else 1)


@click.command()
@click.argument("batch")
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--as", "form", type=click.Choice(NOTATIONS), default="moves", help="Default: moves.")
@force_option
@options.service_options
def export(batch: str, folder: Path, form: str, force: bool) -> None:
    """Write the best solutions of a BATCH into a FOLDER, one file for each puzzle."""
    from puzzlemill.cli.exporting import export_batch
    from puzzlemill.models.queries.batches import find_batch

    database = options.database()
    whole = export_batch(database, find_batch(database, batch), folder, form, force)
    click.get_current_context().exit(0 if whole else 1)


@click.command()
@click.argument("family", type=click.Choice(FAMILIES))
@click.option("--count", type=click.IntRange(1, 10**6), default=1, metavar="N", help="How many. Default: 1.")
@click.option("--seed", type=int, default=0, metavar="S", help="The same seed gives the same puzzles. Default: 0.")
@click.option("--size", type=values.board_size, metavar="RxC", help="Default: 6x6, 4x4 for tiles, 6x10 for Bloxorz.")
@click.option(
    "--density",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="SHARE",
    help="The share of cells that hold a car (default 0.7), are shuffled (1) or have a Bloxorz tile (0.6).",
)
@click.option("--min-moves", type=click.IntRange(1, 10**6), default=1, metavar="N", help="No solution is shorter.")
@output_options
@options.debug_option
def generate(family: str, output: str | None, force: bool, **given: Any) -> None:
    """Write distinct, solvable puzzles of a FAMILY."""
    from puzzlemill.cli.files import deliver
    from puzzlemill.cli.terminal import errors

    from puzzlemill.search.generator import generate_text

    with errors.status("Generating"):
        text = generate_text(family, **given)
    deliver(text, output, force)


COMMANDS = (verify, export, generate)
