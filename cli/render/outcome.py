"""Waiting for a batch at the terminal, and printing how it ended."""

from typing import Any

import click

from puzzlemill.cli.render.run_details import explained
from puzzlemill.cli.render.run_table import print_batch
from puzzlemill.cli.render.terminal import errors, note
from puzzlemill.client.batch import Batch
from puzzlemill.client.connection import Client
from puzzlemill.client.intake import Intake
from puzzlemill.core.units import plural
from puzzlemill.models.queries.batches import require_batch, unanswered_puzzles
from puzzlemill.scheduler.submitting.request import Plan


def submit_and_print(
    client: Client, plan: Plan, style: str, jobs: int | None, *, detach: bool = False, explain: bool = False
) -> bool:
    """True if every puzzle was read and, unless the user detaches, got an answer."""
    intake = Intake(plan.request)
    sources = explained(list(intake), style) if explain else intake
    with errors.status("Reading"):
        batch = client.start(plan, sources)
    whole = intake.close(plan)
    if batch and detach:
        print_detached(batch)
        return whole
    return batch is not None and wait_and_print(batch, style, jobs) and whole


def print_detached(batch: Batch) -> None:
    click.echo(batch.id)
    if batch.backend.is_local:
        note(f"There is no broker, so nothing runs until `puzzlemill wait {batch.id}`.", "dim")


def wait_and_print(batch: Batch, style: str, jobs: int | None, **addons: Any) -> bool:
    """True if every puzzle got an answer."""
    try:
        status = batch.wait(progress=errors.is_terminal, jobs=jobs, **addons)
    except KeyboardInterrupt:
        _print_interrupted(batch, style)
        raise
    print_batch(batch, status, style)
    title = "" if batch.database.in_memory else f"Batch {batch.id}: "
    note(f"{title}{plural(status.runs, 'run')} on {plural(status.puzzles, 'puzzle')}: {status.tally}.", "bold")
    answered = not unanswered_puzzles(batch.database, status)
    require_batch(batch.database, batch.id)
    return answered


def _print_interrupted(batch: Batch, style: str) -> None:
    if batch.database.in_memory:
        batch.cancel()
        print_batch(batch, batch.status(), style)
        note("Interrupted.")
    elif batch.backend.is_local:
        note(f"Interrupted, with nothing lost. `puzzlemill wait {batch.id}` finishes the batch.")
    else:
        note(f"Interrupted. The workers go on: `puzzlemill wait {batch.id}` follows them.")
