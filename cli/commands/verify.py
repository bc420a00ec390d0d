"""`puzzlemill verify`."""

from pathlib import Path
from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client.options import make_request


@click.command()
@click.argument("puzzle")
@click.argument("solution")
@click.option("--index", type=options.ID, metavar="N", help="Which puzzle of a file of many, from 1.")
@options.reading_options
@options.plugin_option
@options.format_option
@options.debug_option
def verify(puzzle: str, solution: str, index: int | None, style: str, **reading: Any) -> None:
    """Replay a SOLUTION of a PUZZLE, and name its first illegal move.

    If SOLUTION is a folder, each file in it is paired with a puzzle by name, and each subfolder is a student.
    """
    from puzzlemill.cli.render.verdicts import check_file, check_folder, puzzle_for
    from puzzlemill.client.connection import make_plan
    from puzzlemill.client.intake import Intake

    if puzzle == solution == "-":
        raise click.UsageError("only one of PUZZLE and SOLUTION can be standard input")
    intake = Intake(make_plan(make_request(paths=puzzle, **reading)).request)
    sources = list(intake) if index is None else intake.numbered(index)
    whole = intake.close()
    if not sources:
        right = False
    elif solution != "-" and Path(solution).is_dir():
        right = check_folder(sources, solution, style)
    else:
        right = check_file(puzzle_for(sources, solution), solution, style)
    options.finish(whole and right)
