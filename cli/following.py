"""Seeing a batch through: who runs it, the progress bar, the results and the exit code."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
from puzzlemill.cli import runs
from puzzlemill.cli.options import Options, settings
from puzzlemill.cli.terminal import errors, note
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress, progress_of, unanswered_puzzles
from puzzlemill.models.queries.restarts import best_so_far
from puzzlemill.scheduler.cancel import cancel
from puzzlemill.scheduler.waiting import follow
from puzzlemill.worker.local_pool import LocalPool, usable_cores
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Column

from puzzlemill.core.solver import Catalogue

if TYPE_CHECKING:
    from puzzlemill.scheduler.broker import Broker

Attend = Callable[[Progress], None]
_SHOWN_BESTS = 7


def connect(url: str | None) -> "Broker | None":
    """The broker, if there is one, once it has answered."""
    if not url:
        return None
    from puzzlemill.scheduler.broker import Broker

    broker = Broker(url)
    broker.check()
    return broker


def hand_over(database: Database, batch: int, broker: "Broker | None", given: Options, catalogue: Catalogue) -> bool:
    """Start a new batch and, unless the user detaches, see it through."""
    if broker:
        from puzzlemill.scheduler.dispatch import dispatch

        dispatch(database, broker, batch)
    if not given.get("detach"):
        return see_through(database, batch, broker, given, catalogue)
    click.echo(batch)
    if not broker:
        note(f"There is no broker, so nothing runs until `puzzlemill wait {batch}`.", "dim")
    return True


def see_through(database: Database, batch: int, broker: "Broker | None", given: Options, catalogue: Catalogue) -> bool:
    """Wait for the batch, running it here if there is no broker, and print it. True if every puzzle got an answer."""
    style = given["style"]
    try:
        progress = progress_of(database, batch)
        left = progress.runs - progress.done
        if broker or not left:
            progress = _watch(database, batch, _dispatcher(database, broker))
        else:
            slots = min(given["jobs"] or usable_cores(), left)
            plugins, lease = given.get("plugins", ()), settings().lease_seconds
            pool = LocalPool(database, batch, slots=slots, catalogue=catalogue, plugins=plugins, lease_seconds=lease)
            with pool, _one_interrupt():
                progress = _watch(database, batch, pool.attend)
    except KeyboardInterrupt:
        _interrupted(database, batch, style, on_workers=broker is not None)
        raise
    runs.print_batch(database, progress, style)
    note(runs.closing_line(progress, stored=not database.in_memory), "bold")
    return not unanswered_puzzles(database, progress)


def _dispatcher(database: Database, broker: "Broker | None") -> Attend:
    if broker is None:
        return lambda _: None
    from puzzlemill.scheduler.dispatch import Dispatcher

    return Dispatcher(database, broker).attend


def _watch(database: Database, batch: int, attend: Attend) -> Progress:
    def figures_of(progress: Progress) -> str:
        lengths = best_so_far(database, batch, _SHOWN_BESTS) if progress.runs > progress.puzzles else []
        if all(length is None for length in lengths):
            return runs.tally(progress)
        shown = ["-" if length is None else str(length) for length in lengths] + ["…"] * (
            progress.puzzles > _SHOWN_BESTS
        )
        return f"best {' '.join(shown)}; {runs.tally(progress)}"

    title = "Solving" if database.in_memory else f"Batch {batch}"
    figures = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = (title, BarColumn(24), MofNCompleteColumn(), TimeElapsedColumn(), figures)
    with Bar(
        *columns, console=errors, transient=True, expand=True, redirect_stdout=False, disable=not errors.is_terminal
    ) as bar:
        task = bar.add_task("", total=None)
        for progress in follow(database, batch, attend):
            bar.update(task, total=progress.runs, completed=progress.done, description=figures_of(progress))
    return progress


@contextmanager
def _one_interrupt() -> Iterator[None]:
    """After an interrupt, let no second one cut short the handing back of runs."""
    try:
        yield
    except KeyboardInterrupt:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        raise


def _interrupted(database: Database, batch: int, style: str, *, on_workers: bool) -> None:
    if database.in_memory:
        cancel(database, batch)
        runs.print_batch(database, progress_of(database, batch), style)
        note("Interrupted.")
    elif on_workers:
        note(f"Interrupted. The workers go on: `puzzlemill wait {batch}` follows them.")
    else:
        note(f"Interrupted, with nothing lost. `puzzlemill wait {batch}` finishes the batch.")
