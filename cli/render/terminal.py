"""Writing to people. Results go to standard output, all else to standard error; users' text is never markup."""

import logging
import sys
from collections.abc import Iterable, Sequence
from typing import Literal

from puzzlemill.models.db.urls import mask
from puzzlemill.scheduler import events
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from puzzlemill.core.safe_text import printable

errors = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)

Cell = str | Text
STATUS_STYLES = {
    "solved": "green",
    "finished": "green",
    "unsolvable": "cyan",
    "running": "blue",
    "timeout": "yellow",
    "out_of_memory": "yellow",
    "gave_up": "yellow",
    "cancelled": "dim",
    "error": "red",
}
LONGEST_TABLE = 1000
_PIPE_WIDTH = 10_000


class _Results(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def results() -> Console:
    """Standard output. In a pipe, nothing is wrapped or cut."""
    return _Results(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else _PIPE_WIDTH)


def note(message: str, style: str = "") -> None:
    errors.print(Text(printable(mask(message)), style))


def note_more(shown: int) -> None:
    way = "raise --limit to see them" if shown < LONGEST_TABLE else "--format jsonl, json or csv gives them all"
    note(f"There are more; {way}.", "dim")


def say(text: str) -> None:
    """Lines of a result."""
    sys.stdout.write("".join(printable(line) + "\n" for line in text.split("\n")))


def status_text(status: str) -> Text:
    return Text(status, STATUS_STYLES.get(status, ""))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """A header may begin with `>` to align right, `~` to be cut short in a narrow terminal, or `*` to wrap.

    Columns with nothing in them are left out.
    """
    cells = [[Text(printable(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows]
    shown = [at for at in range(len(headers)) if any(row[at].plain for row in cells)]
    widths = {at: max(len(headers[at].lstrip(">~*")), *(row[at].cell_len for row in cells)) for at in shown}
    console = results()
    _fit(widths, headers, console.width)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, width in widths.items():
        justify: Literal["left", "right"] = "right" if headers[at][0] == ">" else "left"
        cut = headers[at][0] == "~"
        table.add_column(
            headers[at].lstrip(">~*"), justify=justify, width=width, no_wrap=cut, overflow="ellipsis" if cut else "fold"
        )
    for row in cells:
        table.add_row(*(row[at] for at in widths))
    with console.capture() as captured:
        console.print(table)
    sys.stdout.write("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))


def _fit(widths: dict[int, int], headers: Sequence[str], room: int) -> None:
    """Narrow the `~` columns, then drop them, then narrow the `*` ones."""

    def excess() -> int:
        return sum(widths.values()) + 2 * (len(widths) - 1) - room

    for at in [at for at in reversed(widths) if headers[at][0] == "~" and excess() > 0]:
        widths[at] -= excess()
        if widths[at] < 10:
            del widths[at]
    wrapping = [at for at in widths if headers[at][0] == "*"]
    while wrapping and excess() > 0 and widths[widest := max(wrapping, key=widths.__getitem__)] > 12:
        widths[widest] -= 1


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
