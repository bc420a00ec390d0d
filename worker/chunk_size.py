"""How many runs a slot claims at once, and how long it may keep them from the other slots."""

import math
from typing import NamedTuple

from puzzlemill.models.queries.workers import Crowd

_USUAL_SECONDS, _SLOW_DATABASE_SECONDS = 0.4, 0.9
"""How long a chunk should take among few slots: usually, and at most while the database is slow."""
_OVERHEAD_SHARE = 0.03
"""The database counts as slow if claiming and recording take more than this share of the time for solving."""
_CLAIMS_A_SECOND, _CROWD_SECONDS = 125, 8.0
"""Among many slots, chunks grow until all of them together claim this often, or until a chunk takes this long."""
_MOST_RUNS, _MOST_GROWTH = 2000, 4
_SLICE_SECONDS = 1.0


class Pace(NamedTuple):
    """How a slot's last chunk of a batch went."""

    finished: int
    solving: float
    overhead: float
    """The seconds for claiming and recording."""

    def runs_in(self, seconds: float) -> int:
        return max(1, min(int(self.finished * seconds / self.solving), _MOST_GROWTH * self.finished, _MOST_RUNS))


class ChunkSize(NamedTuple):
    runs: int = 1
    seconds: float = _SLICE_SECONDS
    """After this long, the runs that have not started go back to the queue."""
    slow_seconds: float = _SLICE_SECONDS
    """They also go back when one run has taken this long."""


def chunk_size(last: Pace | None, crowd: Crowd) -> ChunkSize:
    """A chunk grows only up to one slot's share of the queue, so that the end of a batch is spread over the slots."""
    if not (last and last.finished):
        return ChunkSize()
    for_database = min(last.overhead / _OVERHEAD_SHARE, _SLOW_DATABASE_SECONDS)
    for_crowd = min(crowd.slots / _CLAIMS_A_SECOND, _CROWD_SECONDS)
    grown = min(last.runs_in(max(for_database, for_crowd)), math.ceil(crowd.waiting_runs / crowd.slots))
    runs, each = max(last.runs_in(_USUAL_SECONDS), grown), last.solving / last.finished
    return ChunkSize(runs, seconds=max(_SLICE_SECONDS, 1.25 * runs * each), slow_seconds=max(_SLICE_SECONDS, 3 * each))
