"""How far split runs are with their iterations. These are estimates, from the nodes that the solver expects."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import select

from puzzlemill.core.units import plural, seconds_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import SplitRow

_LEAST_SHARE, _MOST_SHARE = 0.01, 0.99


class Iteration(NamedTuple):
    slots: int
    """How many work on the run."""
    share: float | None
    seconds_left: float | None

    def __str__(self) -> str:
        """As in `40% of the iteration, 3.5 min left, 2 slots`."""
        share = [] if self.share is None else [f"{self.share:.0%} of the iteration"]
        left = [] if self.seconds_left is None else [f"{seconds_text(self.seconds_left)} left"]
        return ", ".join([*share, *left, plural(self.slots, "slot")])


def iterations_of(database: Database, runs: Sequence[int | None]) -> dict[int | None, Iteration]:
    """For those of the runs that are split."""
    with database.read() as connection:
        splits = connection.execute(select(SplitRow).where(SplitRow.run_id.in_(runs)))
        return {each.run_id: Iteration(each.held, _share_done(each), _seconds_left(each)) for each in splits}


def _share_done(split: Any) -> float | None:
    return min(split.nodes / split.expected_nodes, _MOST_SHARE) if split.expected_nodes else None


def _seconds_left(split: Any) -> float | None:
    """At the pace that the iteration has had so far."""
    share, passed = _share_done(split) or 0, split.seconds - split.iteration_began
    return passed * (1 - share) / share if share >= _LEAST_SHARE and passed else None
