"""A puzzle in the form that the compiled searches take, and the heuristics that put it in that form.

`search/space.py` has the operations on a board.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from puzzlemill.core.solving.tracker import Tracker

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Board(Protocol):
    @property
    def words(self) -> int: ...
    @property
    def branching(self) -> int:
        """The most successors that a state can have."""


class Space(NamedTuple):
    """A puzzle made ready for the kernels."""

    board: Board
    start: "NDArray[Any]"
    name_moves: Callable[[Iterable[int]], list[str]]
    """From move codes to the puzzle's notation."""
    reversible: bool = True
    """Whether every move can be undone."""
    forget: Callable[..., None] = lambda *needed, recent=0: None
    """Frees the states that Python holds for a plain family, but for those in these arrays and the `recent` latest."""


@dataclass(frozen=True, kw_only=True)
class Heuristic:
    """An estimate of the moves that are left, which a search takes as an argument."""

    name: str
    """As in `astar:heuristic=name`."""
    summary: str
    admissible: bool
    """Whether it is known never to overestimate. A search proves nothing with one that is not."""
    prepare: Callable[[Any, Tracker], Space]
    """Makes a puzzle ready for the compiled searches, with this estimate."""
