"""`puzzlemill cluster`."""

import shlex
import signal
from pathlib import Path

import click

from puzzlemill.cli import options
from puzzlemill.client.services import start_cluster


@click.group()
def cluster() -> None:
    """Run the servers that let many machines work together."""


@cluster.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--listen", metavar="ADDRESS", help="Serve other hosts, with TLS; 0.0.0.0 is all. Default: loopback.")
@click.option("--workers", type=options.COUNT, default="0", metavar="N", help="Workers of one slot, here. Default: 0.")
@options.debug_option
def start(folder: Path, listen: str | None, workers: int) -> None:
    """Run PostgreSQL and Redis from a FOLDER until stopped.

    Writes FOLDER/cluster.toml. Whoever has that file can submit or work, by naming it with --cluster.
    """
    from puzzlemill.cli.render.terminal import note

    running = start_cluster(folder, listen=listen, workers=workers)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: running.stopping.set())
    with running:
        note(f"The cluster is up. To use it: export PUZZLEMILL_CLUSTER={shlex.quote(str(running.file))}")
        running.wait()
    note("The cluster has stopped.")
