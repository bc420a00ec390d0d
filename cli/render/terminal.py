"""Writing to people. Results go to standard output, all else to standard error; users' text is never markup."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from puzzlemill.analysis.text_table import Badge, Number, TextCell, TextTable
from puzzlemill.cli.options import markup
from puzzlemill.cli.render.table_layout import MARKUPS, Column, fit, wrap
from puzzlemill.client.services import mask
from puzzlemill.core.safe_text import printable
from puzzlemill.core.system import events
from puzzlemill.core.units import plural

errors = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)

_STATUS_STYLES = {
    "solved": "green",
    "finished": "green",
    "unsolvable": "cyan",
    "running": "blue",
    "timeout": "yellow",
    "out_of_memory": "yellow",
    "gave_up": "yellow",
    "cancelled": "dim",
    "reused": "dim",
    "error": "red",
    "correct": "green",
    "wrong": "red",
    "unreadable": "red",
    "undecided": "yellow",
    "unmatched": "yellow",
    "missing": "yellow",
}
LONGEST_TABLE = 1000
_PIPE_WIDTH = 10_000


class _Results(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def results() -> Console:
    """Standard output. In a pipe, nothing is wrapped or cut."""
    return _Results(markup=False, emoji=False, highlight=False, width=None if _is_terminal() else _PIPE_WIDTH)


def _is_terminal() -> bool:
    return sys.stdout.isatty()


def note(message: str, style: str = "") -> None:
    errors.print(Text(printable(mask(message)), style))


def note_more(shown: int) -> None:
    way = "raise --limit to see them" if shown < LONGEST_TABLE else "--format jsonl, json or csv gives them all"
    note(f"There are more; {way}.", "dim")


@contextmanager
def counting(title: str) -> Iterator[Callable[[int, int], None]]:
    """A progress bar, shown only in a terminal. Yields the function that takes how many are done, of how many."""
    from rich import progress

    columns = (title, progress.BarColumn(24), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def storing(also: Callable[[int], None] = lambda _: None) -> Iterator[Callable[[int], None]]:
    """A spinner, shown only in a terminal. Yields the function that takes how many runs have been stored."""
    with errors.status("Reading") as status:

        def show(runs: int) -> None:
            status.update(f"Storing: {plural(runs, 'run')} so far")
            also(runs)

        yield show


def say(text: str) -> None:
    """Lines of a result. Beside a Markdown table they are paragraphs, and beside a LaTeX one comments."""
    lines = map(printable, text.split("\n"))
    _write(map(MARKUPS[name].sentence, lines) if (name := markup()) else lines)


def _write(lines: Iterable[str]) -> None:
    sys.stdout.write("".join(line + "\n" for line in lines))


def print_table(table: TextTable) -> None:
    """The table, and its notes on standard error. Except in a pipe, filenames lose their common folder."""
    columns = [
        Column(title=printable(cells[0].heading), cells=list(map(_styled, cells)), kind=cells[0].kind)
        for cells in table.columns
    ]
    if not columns:
        return
    name, console = markup(), results()
    folders = {column.title: column.drop_common_folder() for column in columns if name or _is_terminal()}
    if name:
        _write(MARKUPS[name].table(columns))
    else:
        _write(["\n\n".join(_drawn(block, console) for block in fit(columns, console.width))])
    sys.stdout.flush()
    for line in (*(f"{title}s are in {folder}" for title, folder in folders.items() if folder), *table.notes):
        note(line, "dim")


def _styled(cell: TextCell) -> Text:
    """A status has its colour, also where it stands in for a number."""
    return Text(printable(cell.text), _STATUS_STYLES.get(cell.text, "") if isinstance(cell, Badge | Number) else "")


def _drawn(columns: Sequence[Column], console: Console) -> str:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        title = Text(wrap(column.title, column.width))
        table.add_column(title, justify="right" if column.right else "left", width=column.width, no_wrap=True)
    for row in zip(*map(_wrapped_cells, columns), strict=True):
        table.add_row(*row)
    with console.capture() as captured:
        console.print(table)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _wrapped_cells(column: Column) -> list[Text]:
    if column.optional:
        return column.cells
    return [Text(wrap(cell.plain, column.width), cell.style) for cell in column.cells]


class _Notices(logging.Handler):
    """Prints what the client has to tell the user. A notice is said once, unless it is a solver's own output."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno >= logging.ERROR or hasattr(record, "caution"):
            note(message, "red" if record.levelno >= logging.ERROR else "yellow")
        elif message not in self._said or message.startswith("solver: "):
            self._said.add(message)
            note(message, "dim")


events.log.addHandler(_Notices())
events.log.propagate = False
