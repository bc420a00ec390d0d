"""`puzzlemill workers`."""

import click

from puzzlemill.cli import options


@click.command()
@click.option("--check", is_flag=True, help="Exit with 1 unless a Celery worker on this host is alive.")
@options.format_option
@options.service_options
def workers(check: bool, style: str) -> None:
    """List the workers that are alive, what each runs, and how fast."""
    import socket

    from puzzlemill.cli.render.worker_list import print_workers
    from puzzlemill.models.queries.workers import activity, live_workers

    database = options.client().database
    if check:
        here = any(each.queues and each.host == socket.gethostname() for each in live_workers(database))
        options.finish(here)
    print_workers(activity(database), style)
