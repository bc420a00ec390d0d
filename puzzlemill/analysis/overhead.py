"""What a batch takes beyond solving: waking the slots, and claiming, verifying and storing each run.

The runs of a chunk are stored at one moment. While a batch has runs left, a slot that has stored a chunk claims the
next. So the time from one chunk to the next that was not spent solving is overhead.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from sqlalchemy import func, select

from puzzlemill.analysis.group_by import Array, Groups
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import BatchRow, RunRow, WorkerRow


class _Stint(NamedTuple):
    """One worker's work on one batch. The arrays have a value for each chunk."""

    worker: int
    slots: int
    worker_started: float
    batch: int
    submitted: float
    ends: Array
    """Infinite for the runs that are still under way."""
    solving: Array
    shares: Array

    def waits(self) -> Array:
        """From the submission until each slot began to solve. There are none if the worker had yet to start."""
        starts = np.sort((self.ends - self.solving)[np.isfinite(self.ends)])
        return np.asarray(starts[: self.slots if self.worker_started < self.submitted else 0] - self.submitted)

    def rates(self) -> Array:
        """Two rows: each chunk's overhead for a share, and its shares. A slot's first chunk follows no other.

        Which slot did a chunk is not recorded, but slots claim in the order in which they came free.
        """
        ended = np.isfinite(self.ends)
        starts = (self.ends - self.solving)[ended]
        later = np.argsort(starts)[self.slots :]
        gaps, shares = starts[later] - np.sort(self.ends)[: len(later)], self.shares[ended][later]
        return np.array([gaps / shares, shares])


def with_overheads(database: Database, runs: RunColumns) -> RunColumns:
    """Adds each run's `overhead`, and its batch's `start`, in seconds. They are NaN if the batch does not show them.

    The runs have `timed_in` and `length`. A longer solution takes longer to verify and store, so a run bears one share
    for itself and one for each move.
    """
    batches, of_run = np.unique(runs["timed_in"], return_inverse=True)
    stints = defaultdict[int, list[_Stint]](list)
    for _, of_worker in groupby(_stints_during(database, batches.tolist()), attrgetter("worker")):
        for stint in _undisturbed(list(of_worker)):
            stints[stint.batch].append(stint)
    rates, starts = np.reshape([_medians(stints[batch]) for batch in batches.tolist()], (-1, 2)).clip(min=0)[of_run].T
    return runs.adding(overhead=rates * (1 + np.nan_to_num(runs["length"])), start=starts)


def start_seconds(runs: RunColumns) -> float | None:
    """The median `start` of one solver's batches. The first is left out, because it may have loaded the solver."""
    starts = runs["start"][Groups(runs["timed_in"]).first][1:]
    return float(np.median(known)) if len(known := starts[~np.isnan(starts)]) else None


def _medians(stints: Sequence[_Stint]) -> tuple[float, float]:
    """Of one batch's rates and waits. A mean would count compiling and interruptions."""
    rates, shares = np.hstack([np.empty((2, 0)), *(each.rates() for each in stints)])
    waits = [wait for each in stints for wait in each.waits()]
    rate = np.quantile(rates, 0.5, weights=shares, method="inverted_cdf") if len(rates) else math.nan
    return float(rate), float(np.median(waits)) if waits else math.nan


def _stints_during(database: Database, batches: Sequence[int]) -> Iterator[_Stint]:
    """Those of all batches that were open while any of these was, by worker and then in the order of submission."""
    ours = BatchRow.id.between(min(batches, default=0), max(batches, default=0))
    times = func.min(BatchRow.submitted_at), func.max(BatchRow.finished_at), func.count(BatchRow.finished_at)
    ((first, last, finished, count),) = database.rows(select(*times, func.count()).where(ours))
    if first is None:
        return
    during = select(BatchRow.id).where(BatchRow.finished_at.is_(None) | (BatchRow.finished_at >= first))
    during = during.where(BatchRow.submitted_at <= last if finished == count else BatchRow.submitted_at.is_not(None))
    chunk = WorkerRow.id, WorkerRow.slots, WorkerRow.started_at, BatchRow.submitted_at, BatchRow.id, RunRow.finished_at
    query = (
        select(*chunk, func.sum(RunRow.solve_seconds), func.sum(1 + func.coalesce(RunRow.length, 0)))
        .join_from(RunRow, WorkerRow, WorkerRow.id == RunRow.worker_id)
        .join(BatchRow, BatchRow.id == RunRow.batch_id)
        .where(RunRow.batch_id.in_(during.correlate(None)), RunRow.reused_from.is_(None))
        .group_by(*chunk)
        .order_by(*chunk)
    )
    for (worker, slots, started, submitted, batch), rows in groupby(database.rows(query), lambda row: row[:5]):
        chunks = [(end.timestamp() if end else math.inf, solving or 0, shares) for *_, end, solving, shares in rows]
        yield _Stint(worker, slots, started.timestamp(), batch, submitted.timestamp(), *np.array(chunks, float).T)


def _undisturbed(stints: Sequence[_Stint]) -> Iterator[_Stint]:
    """Those of one worker's stints during which no other batch took its slots."""
    busy_until = -math.inf
    for stint, following in zip(stints, [*(each.submitted for each in stints[1:]), math.inf], strict=True):
        if busy_until <= stint.submitted and stint.ends.max() <= following:
            yield stint
        busy_until = max(busy_until, stint.ends.max())
