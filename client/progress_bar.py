"""The progress bar of a batch, for a terminal or a notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress, iterations_of
from puzzlemill.models.queries.best import best_so_far
from puzzlemill.models.queries.history import running_with_findings

_SHOWN_BESTS = 7


@contextmanager
def progress_bar(database: Database, batch: int, *, shown: bool) -> Iterator[Callable[[Progress], None]]:
    """Yields the function that updates the bar. It is drawn on standard error, and wiped at the end."""
    if not shown:
        yield lambda _: None
        return
    from rich import progress as rich
    from rich.console import Console
    from rich.table import Column

    # Rich's own Jupyter mode needs ipywidgets. A notebook redraws a line as a terminal does.
    console = Console(stderr=True, force_terminal=True, force_jupyter=False, soft_wrap=True)
    title = "Solving" if database.in_memory else f"Batch {batch}"
    figures = rich.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = (title, rich.BarColumn(24), rich.MofNCompleteColumn(), rich.TimeElapsedColumn(), figures)
    with rich.Progress(*columns, console=console, transient=True, expand=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda now: bar.update(task, total=now.runs, completed=now.done, description=_figures(database, now))


def _figures(database: Database, progress: Progress) -> str:
    running = running_with_findings(database, [progress.batch], _SHOWN_BESTS)
    iterations = iterations_of(database, [run.run for run in running]) if running else {}
    if split := next((run for run in running if run.run in iterations), None):
        best = "-" if split.length is None else split.length
        return f"best {best}, bound {split.lower_bound or 0}; {iterations[split.run]}"
    by_puzzle = progress.puzzles <= _SHOWN_BESTS or progress.runs > progress.puzzles
    lengths = best_so_far(database, progress.batch, _SHOWN_BESTS) if by_puzzle else []
    if all(length is None for length in lengths):
        so_far = " ".join(str(run.length) for run in running if run.length is not None)
        return f"{progress.tally}; {so_far} moves so far" if so_far else progress.tally
    shown = " ".join("-" if length is None else str(length) for length in lengths)
    return f"best {shown}{' …' if progress.puzzles > _SHOWN_BESTS else ''}; {progress.tally}"
