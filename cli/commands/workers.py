"""`puzzlemill workers`."""

import click

from puzzlemill.cli import options


@click.command()
@click.option("--check", is_flag=True, help="Exit with 1 unless a Celery worker on this host is alive.")
@options.format_option
@options.service_options
def workers(check: bool, style: str) -> None:
    """List the workers that are alive, what each runs, and how fast."""
    from puzzlemill.cli.render.activity import print_workers

    client = options.client()
    if check:
        options.finish(client.has_worker_here())
    print_workers(client.workers(), style)
