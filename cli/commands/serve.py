"""`puzzlemill serve`."""

from typing import Any

import click

from puzzlemill.cli import options, signals
from puzzlemill.client import options as parsers
from puzzlemill.core.system.environment import secret


@click.command()
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1.")
@click.option(
    "--port",
    type=options.parsed(parsers.whole(0, 65535)),
    default=8000,
    metavar="N",
    help="0 for any free one. Default: 8000.",
)
@click.option("--token", help="Or PUZZLEMILL_TOKEN. Default: one is made, and kept.")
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

    It has the batches, the history and its figures, the workers, and a form that solves puzzles. Open the link that
    it prints to sign in.
    """
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.client.queue_runner import QueueRunner
    from puzzlemill.dashboard.web.access import Access, kept_token
    from puzzlemill.dashboard.web.app import serve

    token = token or secret("PUZZLEMILL_TOKEN")
    access, client = Access(address=host, token=token or kept_token(), names=names), options.client()

    def announce(url: str) -> None:
        """A token that the user gave is not printed, since a service's output ends up in logs."""
        signals.is_normal_end.set()
        note(f"Serving {client.location} (Ctrl-C stops it).")
        note(f"Sign in with your token at {url}" if token else f"This link signs you in: {url}?token={access.token}")

    serve(QueueRunner(client, queue, jobs=jobs, **addons), access, port, announce)
