"""`puzzlemill worker`."""

import re
from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client import options as parsers
from puzzlemill.client.services import run_worker
from puzzlemill.core.system.resources import usable_cores
from puzzlemill.core.units import parse_seconds


def _queues(text: str) -> list[str]:
    return [parsers.queue(name) for name in text.split(",")]


def _slot_range(text: str) -> tuple[int, int]:
    """The most and the fewest slots, given in either order; one number is the most."""
    if match := re.fullmatch(r"([0-9]{1,3})(?:, ?([0-9]{1,3}))?", text):
        fewest, most = sorted((int(match[1]), int(match[2] or 1)))
        if most:
            return most, fewest
    raise click.BadParameter(f"{text!r} is not two numbers such as 8,1")


@click.command()
@click.option(
    "--concurrency", type=options.parsed(parsers.jobs), metavar="N", help="Runs at once. Default: the usable cores."
)
@click.option("--autoscale", type=_slot_range, metavar="MAX,MIN", help="Grow and shrink with the work, instead.")
@click.option(
    "--queue",
    "queues",
    type=options.parsed(_queues),
    multiple=True,
    metavar="NAME",
    help="Repeatable. Default: default.",
)
@click.option(
    "--exit-when-idle",
    type=options.parsed(parse_seconds),
    metavar="TIME",
    help="Exit with 0 after having nothing to do for this long.",
)
@options.addon_options
@click.option("--log-format", type=click.Choice(["text", "json"]), default="text", help="Default: text.")
@options.service_options
def worker(
    concurrency: int | None,
    autoscale: tuple[int, int] | None,
    queues: tuple[list[str], ...],
    exit_when_idle: float | None,
    log_format: str,
    **addons: Any,
) -> None:
    """Run a Celery worker until it is told to stop."""

    if autoscale and concurrency:
        raise click.UsageError("give --concurrency or --autoscale, not both")
    most, fewest = autoscale or (concurrency or usable_cores(), None)
    code = run_worker(
        options.settings(),
        slots=most,
        fewest_slots=fewest,
        queues=[name for names in queues for name in names],
        json_logs=log_format == "json",
        exit_when_idle=exit_when_idle,
        **addons,
    )
    click.get_current_context().exit(code)
