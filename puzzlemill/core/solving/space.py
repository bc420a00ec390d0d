"""A puzzle in the form that the compiled searches take. `search/space.py` has the operations on a board."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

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
