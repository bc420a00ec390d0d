"""Waiting for a batch at the terminal, and printing how it ended."""

import sys
from typing import Any

import click

from puzzlemill.cli.render.runs import print_batch
from puzzlemill.cli.render.terminal import errors, note
from puzzlemill.cli.signals import without_deadline
from puzzlemill.client.batch import Batch
from puzzlemill.core.units import plural


def print_detached(batch: Batch) -> None:
    click.echo(batch.id)
    if batch.is_local:
        note(f"There is no broker, so nothing runs until `puzzlemill wait {batch.id}`.", "dim")


def wait_and_print(batch: Batch, style: str, jobs: int | None, **addons: Any) -> bool:
    """True if every puzzle got an answer."""
    try:
        status = batch.wait(progress=errors.is_terminal, jobs=jobs, **addons)
    except KeyboardInterrupt:
        _print_interrupted(batch, style)
        raise
    print_batch(batch, status, style)
    title = f"Batch {batch.id}: " if batch.is_kept else ""
    note(f"{title}{plural(status.runs, 'run')} on {plural(status.puzzles, 'puzzle')}: {status.tally}.", "bold")
    if advice := batch.advice():
        note(advice)
    return batch.is_answered(status)


def _print_interrupted(batch: Batch, style: str) -> None:
    if not batch.is_kept:
        with without_deadline():
            batch.cancel()
            print_batch(batch, batch.status(), style)
            sys.stdout.flush()
            note("Interrupted.")
    elif batch.is_local:
        note(f"Interrupted, with nothing lost. `puzzlemill wait {batch.id}` finishes the batch.")
    else:
        note(f"Interrupted. The workers go on: `puzzlemill wait {batch.id}` follows them.")
