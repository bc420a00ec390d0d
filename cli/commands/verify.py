"""`puzzlemill verify`."""

from pathlib import Path
from typing import Any

import click

from puzzlemill.cli import options


@click.command()
@click.argument("puzzle")
@click.argument("solution")
@click.option("--index", type=options.ID, metavar="N", help="Which puzzle of a file of many, from 1.")
@options.reading_options
@options.plugin_option
@options.format_option
@options.debug_option
def verify(puzzle: str, solution: str, index: int | None, style: str, **reading: Any) -> None:
    """Check a SOLUTION of a PUZZLE, or a folder of them.

    Of a wrong solution, it names the first illegal move.

    If SOLUTION is a folder, each file in it is paired with the puzzle that it names or solves, and each subfolder is
    a student.
    """
    from puzzlemill.cli.render.checks import check_file, check_folder
    from puzzlemill.client.intake import Intake
    from puzzlemill.client.planning import prepare

    if puzzle == solution == "-":
        raise click.UsageError("only one of PUZZLE and SOLUTION can be standard input")
    plan, _, _ = prepare(reading, puzzle)
    intake = Intake(plan.request)
    sources = list(intake) if index is None else intake.numbered(index)
    whole = intake.close()
    if not sources:
        right = False
    elif solution != "-" and Path(solution).is_dir():
        right = check_folder(sources, solution, style)
    else:
        right = check_file(sources, solution, style)
    options.finish(whole and right)
