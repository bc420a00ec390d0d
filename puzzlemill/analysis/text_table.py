"""A table described once, for the terminal, Markdown, LaTeX and the web page to lay out.

A row is a list of cells, each with its heading, as in `[Phrase("Solver", spec), Number("Runs", count_text(runs))]`.
The class of a cell says how its column is laid out. `print_records` in `cli/render/output.py` prints a table in any
`--format`, and the macro `text_table` in the dashboard's `summary.html` puts it on a page.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

NO_ANSWER = "no answer"


@dataclass(frozen=True)
class TextCell:
    kind: ClassVar[str]
    heading: str
    value: str | int | None
    link: tuple[Literal["run", "batch", "puzzle"], str | int] | None = None
    """On the web page, the run, batch or puzzle that the cell leads to."""
    detail: str = ""
    """On the web page, small print under the text."""
    share: float | None = None
    """On the web page, a progress bar that is this full, from 0 to 1."""

    @property
    def text(self) -> str:
        return "" if self.value is None else str(self.value)


class Number(TextCell):
    """Aligned right."""

    kind = "number"


class Word(TextCell):
    """Kept on one line."""

    kind = "word"


class Phrase(TextCell):
    """Wrapped if there is no room."""

    kind = "phrase"


class Filename(TextCell):
    """Wrapped too. The folder that the whole column shares may be left off."""

    kind = "filename"


class Badge(TextCell):
    """A status, in its colour."""

    kind = "badge"


class Aside(TextCell):
    """Cut short or left out if there is no room, and always left out of LaTeX and the web page."""

    kind = "aside"


@dataclass(frozen=True)
class TextTable:
    rows: Sequence[Sequence[TextCell]]
    notes: Sequence[str] = ()

    @property
    def columns(self) -> list[tuple[TextCell, ...]]:
        """Those that have something in them."""
        return [column for column in zip(*self.rows, strict=True) if any(cell.text for cell in column)]


def range_text(text: Callable[[float | None], str], low: float | None, high: float | None) -> str:
    """A unit is written once, as in 3.1-4.5 ms."""
    if low is None or high is None:
        return "" if low is None else f"from {text(low)}"
    number, _, unit = text(low).partition(" ")
    return f"{number if text(high).endswith(f' {unit}') else text(low)}-{text(high)}"
