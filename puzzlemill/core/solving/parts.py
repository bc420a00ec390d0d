"""One run on many slots: what a solver says so that its run can be cut into parts.

The run goes in *iterations*. `split` makes the first one's parts, and any slot may `do` any of them. When all are done,
`combine` draws the conclusion and makes the next one's. The run ends as soon as its solution and its bound meet.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

Work = Any
"""What a part is to do, in the solver's own terms. It must pass through JSON."""


class Split(NamedTuple):
    """An iteration, cut into parts."""

    parts: Sequence[Work]
    extras: Sequence[Work] = ()
    """Parts that only look for solutions, so that `combine` doesn't wait for them."""
    state: Work = None
    """What `combine` needs to know."""
    table: str | None = None
    """The table that a worker must have for the parts."""
    nodes: int = 0
    """How many nodes the iteration had generated before it was cut."""
    expected_nodes: int | None = None
    """An estimate of how many nodes the whole iteration will generate."""


class PartKind(StrEnum):
    ITERATION = "iteration"
    EXTRA = "extra"
    COMBINE = "combine"
    """The step between two iterations. Its work is the `state` of the one that is done."""


class Part(NamedTuple):
    """A part as a slot gets it."""

    kind: PartKind
    work: Work
    table: str | None
    nodes: int
    """How many nodes the iteration has generated so far."""
    seconds: float
    """If it takes longer, it should stop and hand back the rest."""
    pieces: int
    """How many parts the rest should make, to keep all slots busy."""
    slots: int
    """How many may work on the run now."""


class Splitter(Protocol):
    """An algorithm in parts. Each call is made on a new one, from the puzzle, a `Tracker` and the parameters.

    The tracker starts with the run's best solution and bound, and whatever it is told goes to the run. A call that the
    tracker stops is made again later.
    """

    def split(self, shared_tables: Sequence[str]) -> Split | None:
        """Try for a short while alone, just as the whole algorithm would. None if that was the end of the run.

        If this machine lacks one of the tables that other workers have, it may split at once and leave all to them.
        """

    def do(self, part: Part) -> Sequence[Work]:
        """Work on a part, and return the parts that hold what is left of it."""

    def combine(self, part: Part) -> Split:
        """Conclude from an iteration whose parts are all done, and begin the next."""
