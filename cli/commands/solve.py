"""`puzzlemill solve`."""

from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client.options import make_request


@click.command()
@options.run_options
@click.option("--explain", is_flag=True, help="First show why each puzzle can or can't be solved.")
@options.debug_option
def solve(style: str, explain: bool, **asked: Any) -> None:
    """Solve puzzles on this machine, storing nothing.

    A PATH is a file, a folder, a glob, or - for standard input.
    """
    from puzzlemill.cli.render.outcome import submit_and_print
    from puzzlemill.client.connection import Client, make_plan
    from puzzlemill.client.experiment_file import with_experiment

    asked = with_experiment(asked | {"rerun": True})
    jobs = asked.pop("jobs", None)
    plan = make_plan(make_request(**asked))
    options.finish(submit_and_print(Client.without_storage(options.settings()), plan, style, jobs, explain=explain))
