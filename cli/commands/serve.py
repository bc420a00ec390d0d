"""`puzzlemill serve`."""

from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client import options as parsers


@click.command()
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1. Others need a token.")
@click.option(
    "--port",
    type=options.parsed(parsers.whole(0, 65535)),
    default=8000,
    metavar="N",
    help="0 for any free one. Default: 8000.",
)
@click.option("--token", envvar="PUZZLEMILL_TOKEN", help="Or PUZZLEMILL_TOKEN. What visitors must sign in with.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A host name that visitors use; repeatable.")
@click.option(
    "--queue",
    type=options.parsed(parsers.queue),
    metavar="NAME",
    help="For the page's batches. Default: default; with no broker, web.",
)
@options.jobs_option
@options.addon_options
@options.service_options
def serve(
    host: str,
    port: int,
    token: str | None,
    names: tuple[str, ...],
    queue: str | None,
    jobs: int | None,
    **addons: Any,
) -> None:
    """Serve the web page.

    It has the batches, the history and its figures, the workers, and a form that solves puzzles.
    """
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.client.queue_runner import QueueRunner
    from puzzlemill.dashboard.web.access import Access
    from puzzlemill.dashboard.web.app import serve

    access, client = Access(address=host, token=token or None, names=names), options.client()
    runner = QueueRunner(client, queue, jobs=jobs, **addons)
    serve(runner, access, port, lambda url: note(f"Serving {client.location} at {url} (Ctrl-C stops it)"))
