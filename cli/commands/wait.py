"""`puzzlemill wait`."""

from typing import Any

import click

from puzzlemill.cli import options


@click.command()
@click.argument("batch")
@options.jobs_option
@options.addon_options
@options.format_option
@options.service_options
def wait(batch: str, jobs: int | None, style: str, **addons: Any) -> None:
    """Wait for a BATCH and print its results.

    Without a broker, run what is left of it.
    """
    from puzzlemill.cli.render.outcome import wait_and_print

    options.finish(wait_and_print(options.client().batch(batch), style, jobs, **addons))
