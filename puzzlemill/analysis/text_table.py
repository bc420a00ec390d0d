"""A table of ready-made text, which the terminal, the report and the web page each lay out in their own way."""

from collections.abc import Callable
from typing import NamedTuple

NO_ANSWER = "no answer"


class TextColumn(NamedTuple):
    heading: str
    cells: list[str]
    is_number: bool = True


class TextTable(NamedTuple):
    columns: list[TextColumn]
    notes: list[str]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def range_text(text: Callable[[float | None], str], low: float | None, high: float | None) -> str:
    """A unit is written once, as in 3.1-4.5 ms."""
    if low is None or high is None:
        return "" if low is None else f"from {text(low)}"
    number, _, unit = text(low).partition(" ")
    return f"{number if text(high).endswith(f' {unit}') else text(low)}-{text(high)}"
