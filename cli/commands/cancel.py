"""`puzzlemill cancel`."""

import click

from puzzlemill.cli import options
from puzzlemill.core.solving.result import Status
from puzzlemill.core.units import plural


@click.command()
@click.argument("batch")
@options.service_options
def cancel(batch: str) -> None:
    """Stop a BATCH. What its runs have found is kept."""
    from puzzlemill.cli.render.terminal import note

    found = options.client().batch(batch)
    if found.status().state == "finished":
        note(f"Batch {found.id} has already finished.")
        return
    queued, running = found.cancel(), found.status().counts[Status.RUNNING]
    more = f"; {running:,} more will stop" if running else ""
    note(f"Batch {found.id}: cancelled {plural(queued, 'queued run')}{more}.")
