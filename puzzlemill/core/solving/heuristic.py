"""An estimate of the moves that are left, as an object that a search takes as an argument."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from puzzlemill.core.solving.space import Space
from puzzlemill.core.solving.tracker import Tracker


@dataclass(frozen=True, kw_only=True)
class Heuristic:
    name: str
    """As in `astar:heuristic=name`."""
    summary: str
    admissible: bool
    """Whether it is known never to overestimate. A search proves nothing with one that is not."""
    prepare: Callable[[Any, Tracker], Space]
    """Makes a puzzle ready for the compiled searches, with this estimate."""
