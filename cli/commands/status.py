"""`puzzlemill status`."""

import click

from puzzlemill.cli import options


@click.command()
@click.argument("batch", required=False)
@click.option("--limit", type=options.COUNT, default=20, metavar="N", help="How many batches; 0 for all. Default: 20.")
@options.format_option
@options.service_options
def status(batch: str | None, limit: int, style: str) -> None:
    """Show how far the newest batches, or one BATCH, have come."""
    from puzzlemill.cli.render.activity import print_batches

    client = options.client()
    print_batches(client, [client.batch(batch).status()] if batch else list(client.batches(limit=limit)), style)
