"""Following and steering batches."""

from typing import Any

import click
from puzzlemill.cli import options, values


@click.command()
@click.argument("batch", required=False)
@click.option("--limit", type=options.COUNT, default=20, metavar="N", help="How many batches; 0 for all. Default: 20.")
@options.format_option
@options.service_options
def status(batch: str | None, limit: int, style: str) -> None:
    """Show how far the newest batches, or one BATCH, have come."""
    from puzzlemill.cli.batches import print_batches
    from puzzlemill.models.queries.batches import find_batch, newest_batches, progress_of

    database = options.database()
    found = [progress_of(database, find_batch(database, batch))] if batch else newest_batches(database, limit or None)
    print_batches(database, found, style)


@click.command()
@click.argument("batch")
@options.jobs_option
@options.plugin_option
@options.format_option
@options.service_options
def wait(batch: str, **given: Any) -> None:
    """Wait for a BATCH and print its results.

    Without a broker, run what is left of it.
    """
    from puzzlemill.cli.following import connect, see_through
    from puzzlemill.models.queries.batches import find_batch
    from puzzlemill.worker.process.plugin_probe import catalogue_with

    database = options.database()
    found, broker = find_batch(database, batch), connect(options.settings().broker_url)
    answered = see_through(database, found, broker, given, catalogue_with(given["plugins"]))
    click.get_current_context().exit(0 if answered else 1)


@click.command()
@click.argument("batch")
@options.service_options
def cancel(batch: str) -> None:
    """Stop a BATCH. Its finished results are kept."""
    from puzzlemill.cli.terminal import note
    from puzzlemill.models.queries.batches import find_batch, is_finished, progress_of
    from puzzlemill.scheduler import cancel as stopping

    from puzzlemill.core.result import Status
    from puzzlemill.core.units import plural

    database = options.database()
    found = find_batch(database, batch)
    if is_finished(database, found):
        note(f"Batch {found} has already finished.")
        return
    queued = stopping.cancel(database, found)
    running = progress_of(database, found).counts[Status.RUNNING]
    note(
        f"Batch {found}: cancelled {plural(queued, 'queued run')}"
        + (f"; {running:,} more will stop." if running else ".")
    )


@click.command()
@click.argument("batch")
@click.option("--time-limit", type=values.duration, metavar="TIME", help="For one run. Default: the batch's.")
@click.option("--memory-limit", type=values.memory_size, metavar="SIZE", help="For one run. Default: the batch's.")
@click.option("--budget", type=values.duration, metavar="TIME", help="Stop the new batch after this long.")
@click.option("--priority", type=options.PRIORITY, metavar="N", help="Default: the batch's.")
@click.option("--queue", type=values.queue, metavar="NAME", help="Default: the batch's.")
@click.option("--detach", is_flag=True, help="Print the new batch's id and return.")
@options.jobs_option
@options.plugin_option
@options.format_option
@options.service_options
def retry(batch: str, **given: Any) -> None:
    """Try again the runs of a BATCH that ended without an answer.

    They make a new batch, and the old results stay in the history.
    """
    from puzzlemill.cli.following import connect, hand_over
    from puzzlemill.cli.terminal import note
    from puzzlemill.models.queries.batches import find_batch
    from puzzlemill.scheduler.retry import retry
    from puzzlemill.worker.process.plugin_probe import catalogue_with

    database, catalogue = options.database(), catalogue_with(given["plugins"])
    old, broker = find_batch(database, batch), connect(options.settings().broker_url)
    changes = {
        key: given[key]
        for key in ("time_limit", "memory_limit", "budget", "priority", "queue")
        if given[key] is not None
    }
    if (new := retry(database, old, catalogue, changes)) is None:
        note(f"Batch {old} has no run to try again.")
    elif not hand_over(database, new, broker, given, catalogue):
        click.get_current_context().exit(1)


COMMANDS = (status, wait, cancel, retry)
