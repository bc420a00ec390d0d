"""`puzzlemill solve`."""

from typing import Any

import click

from puzzlemill.cli import options


@click.command()
@options.run_options
@click.option("--explain", is_flag=True, help="First show why each puzzle can or can't be solved.")
@options.debug_option
def solve(style: str, explain: bool, **asked: Any) -> None:
    """Solve puzzles on this machine, storing nothing.

    A PATH is a file, a folder, a glob, or - for standard input.
    """
    from puzzlemill.cli.render.outcome import wait_and_print
    from puzzlemill.cli.render.runs import explained
    from puzzlemill.cli.render.terminal import errors
    from puzzlemill.client.connection import Client, prepare
    from puzzlemill.client.intake import Intake

    plan, _, jobs = prepare(asked | {"rerun": True})
    client, intake = Client.without_storage(options.settings()), Intake(plan.request)
    sources = explained(list(intake), style) if explain else intake
    with errors.status("Reading"):
        batch = client.start(plan, sources)
    whole = intake.close(plan)
    options.finish(batch is not None and wait_and_print(batch, style, jobs) and whole)
