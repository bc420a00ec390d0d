"""How many runs a slot claims at once, and how long it may keep them from the other slots."""

import math
from typing import NamedTuple

from puzzlemill.models.queries.workers import Crowd

_USUAL_SECONDS = 0.4
"""How long a chunk should take among few slots."""
_CLAIMS_A_SECOND, _CROWD_SECONDS = 125, 8.0
"""Among many slots, chunks grow until all of them together claim this often, or until a chunk takes this long."""
_OVERHEAD_SHARE, _MOST_STRETCH = 0.03, 2.25
"""While claiming and recording would take more than this share of a chunk's time, it is up to so many times longer."""
_MOST_RUNS, _MOST_GROWTH = 2000, 4
_SLICE_SECONDS = 1.0


class Pace(NamedTuple):
    """How a slot's last chunk of a batch went."""

    finished: int
    solving: float
    overhead: float
    """The seconds for claiming and recording."""

    def runs_in(self, seconds: float, most_growth: float) -> int:
        return max(1, int(min(self.finished * min(seconds / self.solving, most_growth), _MOST_RUNS)))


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
    wanted = min(max(crowd.slots / _CLAIMS_A_SECOND, _USUAL_SECONDS), _CROWD_SECONDS)
    stretched = min(max(last.overhead / _OVERHEAD_SHARE, wanted), _MOST_STRETCH * wanted)
    growth = _MOST_GROWTH * wanted / _USUAL_SECONDS  # A crowd's small chunks would swamp the database.
    grown = min(last.runs_in(stretched, growth), math.ceil(crowd.waiting_runs / crowd.slots))
    runs, each = max(last.runs_in(_USUAL_SECONDS, _MOST_GROWTH), grown), last.solving / last.finished
    return ChunkSize(runs, seconds=max(_SLICE_SECONDS, 1.25 * runs * each), slow_seconds=max(_SLICE_SECONDS, 3 * each))
