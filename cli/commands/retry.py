"""`puzzlemill retry`."""

from typing import Any

import click

from puzzlemill.cli import options


@click.command()
@click.argument("batch")
@click.option("--unproved", is_flag=True, help="Also the runs that were stopped with a solution; go on from it.")
@options.request_option("--time-limit", "TIME", "For one run. Default: the batch's.")
@options.request_option("--clock", "wall|cpu", "What the time limit counts. Default: the batch's.")
@options.request_option("--memory-limit", "SIZE", "For one run. Default: the batch's.")
@options.request_option("--node-limit", "N|luby:N", "The most expansions of one run. Default: the batch's.")
@options.request_option("--slots", "N|all", "How many slots one run may use. Default: the batch's.")
@options.request_option("--budget", "TIME", "Stop the new batch after this long.")
@options.request_option("--priority", "N", "Default: the batch's.")
@options.request_option("--queue", "NAME", "Default: the batch's.")
@click.option("--detach", is_flag=True, help="Print the new batch's id and return.")
@options.jobs_option
@options.addon_options
@options.format_option
@options.service_options
def retry(batch: str, detach: bool, jobs: int | None, style: str, **changes: Any) -> None:
    """Try again the runs of a BATCH that ended without an answer.

    They make a new batch, and the old results stay in the history.
    """
    from puzzlemill.cli.render.outcome import print_detached, wait_and_print
    from puzzlemill.cli.render.terminal import note, storing

    old = options.client().batch(batch)
    with storing() as show:
        new = old.retry(progress=show, **changes)
    if new is None:
        note(f"Batch {old.id} has no run to try again.")
    elif detach:
        print_detached(new)
    else:
        options.finish(wait_and_print(new, style, jobs))
