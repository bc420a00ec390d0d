"""`puzzlemill submit`."""

from typing import Any

import click

from puzzlemill.cli import options


@click.command()
@options.run_options
@options.request_option("--name", "TEXT", "A name for the batch.")
@options.request_option("--priority", "N", "Higher goes first. Default: 0.")
@options.request_option("--queue", "NAME", "Only workers of this queue take it.")
@click.option("--rerun", is_flag=True, default=None, help="Solve again what an identical earlier run has answered.")
@click.option("--detach", is_flag=True, help="Print the batch id and return.")
@click.option("--dry-run", is_flag=True, help="Print what the files hold and how many runs would follow.")
@options.service_options
def submit(style: str, detach: bool, dry_run: bool, **asked: Any) -> None:
    """Store a batch of puzzles, run it, and print the results.

    A PATH is a file, a folder, a glob, or - for standard input.
    """
    from puzzlemill.cli.render.terminal import storing
    from puzzlemill.client.intake import Intake
    from puzzlemill.client.planning import prepare, warming_up

    settings = options.settings()
    plan, _, jobs = prepare(asked, settings=settings)
    if dry_run:
        from puzzlemill.cli.render.checks import print_dry_run

        options.finish(print_dry_run(plan, style))
    warming = warming_up(plan, jobs, runs_here=not (detach or settings.broker_url))
    note_stored = click.get_current_context().with_resource(warming)
    # This loads SQLAlchemy, while a solver process loads Numba on another core.
    from puzzlemill.cli.render.outcome import print_detached, wait_and_print

    client, intake = options.client(), Intake(plan.request)
    with storing(note_stored) as show:
        batch = client.start(plan, intake, show)
    whole = intake.close(plan)
    if batch and detach:
        print_detached(batch)
        options.finish(whole)
    options.finish(batch is not None and wait_and_print(batch, style, jobs) and whole)
