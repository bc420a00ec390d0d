"""What solvers can be judged by. Less is always better."""

from collections.abc import Callable
from dataclasses import dataclass

from puzzlemill.core.units import count_text, seconds_text


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    column: str
    """Of `runs`."""
    noun: str
    better: str
    """Completes "A ... than B"."""
    text: Callable[[float | None], str]
    least: float
    """Smaller values count as this in a ratio, and on a logarithmic axis."""
    is_clock: bool = False
    """Whether running the same thing again gives another value."""


def _nodes_text(count: float | None) -> str:
    return count_text(count and round(count))


TIME = Measure(
    name="time", column="solve_seconds", noun="time", better="is faster", text=seconds_text, least=1e-9, is_clock=True
)
CPU = Measure(
    name="cpu",
    column="cpu_seconds",
    noun="CPU time",
    better="takes less CPU time",
    text=seconds_text,
    least=1e-9,
    is_clock=True,
)
EXPANDED = Measure(
    name="expanded", column="expanded", noun="nodes expanded", better="expands fewer nodes", text=_nodes_text, least=1
)
LENGTH = Measure(
    name="length", column="length", noun="length", better="finds shorter solutions", text=count_text, least=1
)
MEASURES = {measure.name: measure for measure in (TIME, CPU, EXPANDED, LENGTH)}
