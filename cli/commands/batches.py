"""Following and steering batches."""

from typing import Any

import click

from cli import options


@click.command()
@click.argument("batch", required=False)
@click.option("--limit", type=options.COUNT, default=20, metavar="N", help="How many batches; 0 for all. Default: 20.")
@options.format_option
@options.service_options
def status(batch: str | None, limit: int, style: str) -> None:
    """Show how far the newest batches, or one BATCH, have come."""
    from cli.batches import print_batches
    from models.batches import find_batch, newest_batches, progress_of

    database = options.database()
    found = [progress_of(database, find_batch(database, batch))] if batch else newest_batches(database, limit or None)
    print_batches(database, found, style)


@click.command()
@click.argument("batch")
@options.jobs_option
@options.format_option
@options.service_options
def wait(batch: str, **given: Any) -> None:
    """Wait for a BATCH and print its results.

    Without a broker, run what is left of it.
    """
    from cli.following import connect, see_through
    from models.batches import find_batch
    from puzzlemill.solvers import built_in

    database = options.database()
    found, broker = find_batch(database, batch), connect(options.settings().broker_url)
    click.get_current_context().exit(0 if see_through(database, found, broker, given, built_in()) else 1)


COMMANDS = (status, wait)
