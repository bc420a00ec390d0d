"""A tuning's batches, which all have its name: starting them, waiting for them, and reading what they found."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from sqlalchemy import func, select

from puzzlemill.analysis.comparison import COLUMNS
from puzzlemill.analysis.labels import StoredSolver, categorical, looked_up, stored_solvers
from puzzlemill.analysis.run_columns import NO_VERDICT, RunColumns, read_runs
from puzzlemill.client.backends import Attend, Backend
from puzzlemill.client.batch import Batch, start_batch
from puzzlemill.client.tuning.instances import MissingRuns
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.puzzle.rules import digest_of
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.solver import MOST_SOLVERS
from puzzlemill.core.system.resources import usable_cores
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batch_inputs import batch_row
from puzzlemill.models.queries.batches import batches_named, progress_of
from puzzlemill.models.queries.workers import live_workers
from puzzlemill.models.tables import BatchRow, PuzzleRow, RunRow
from puzzlemill.scheduler.outage import retry_during_outage
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.scheduler.submitting.request import Plan, Request

_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.05, 0.5
"""The longer that a wait has been, the less often it asks."""


class TuningBatches:
    def __init__(
        self, database: Database, backend: Backend, request: Request, catalogue: Catalogue, jobs: int | None
    ) -> None:
        """Each batch is the `request`, with its own solvers, puzzles and seeds."""
        self._database, self._backend, self._catalogue = database, backend, catalogue
        self.name, self._jobs = request.name or "", jobs or usable_cores()
        # A local pool serves a queue, and this one keeps it away from batches that users have detached.
        queue = f"tune-{digest_of('tune', self.name)[:8]}" if backend.is_local else request.queue
        self._request = replace(request, queue=queue, rerun=True, budget=None, paths=(), boards=(), puzzles=())
        self.ids = batches_named(self._database, self.name)
        self._open: dict[int, list[str]] = {}
        self._attend: Attend = lambda _: None
        self._queued, self._spent_earlier, self._first_result = 0, self._seconds_spent_earlier(), math.inf

    @property
    def seconds_spent(self) -> float:
        """The clock starts at the first result, so it leaves out compiling, and waiting for a worker."""
        return self._spent_earlier + max(time.monotonic() - self._first_result, 0)

    @property
    def busy(self) -> set[str]:
        """The settings that have a batch under way."""
        return {spec for specs in self._open.values() for spec in specs}

    def slots(self) -> int:
        if self._backend.is_local:
            return self._jobs
        return sum(each.slots for each in live_workers(self._database) if self._request.queue in each.queues)

    def is_running_dry(self) -> bool:
        """Whether some slot may soon find no run to take."""
        return self._queued < self.slots()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Within this block the batches get done. None of this name is left running, before it or after it."""
        self._backend.check()
        self._cancel_unfinished()
        try:
            with self._backend.working([self._request.queue], self._catalogue, self._jobs) as self._attend:
                yield
        finally:
            self._cancel_unfinished()

    def start(self, missing: MissingRuns) -> None:
        for first in range(0, len(missing.specs), MOST_SOLVERS):
            specs, seeds = missing.specs[first : first + MOST_SOLVERS], missing.seeds
            request = replace(self._request, solvers=tuple(specs), seed=seeds[0], restarts=len(seeds))
            if batch := start_batch(self._database, self._backend, Plan(request, self._catalogue), missing.sources):
                self.ids.append(batch.id)
                self._open[batch.id] = specs

    def wait(self, deadline: float, *, until_dry: bool = False) -> None:
        """Until a batch has finished or, if asked for, the workers need more. The deadline stops all of them."""
        began, stopped = time.monotonic(), False
        while self._open:
            if not stopped and self.seconds_spent >= deadline:
                self._cancel_unfinished()
                stopped = True
            time.sleep(min(_POLL_SECONDS + (time.monotonic() - began) / 20, _LONGEST_POLL_SECONDS))
            if retry_during_outage(self._database, lambda: self._look() or (until_dry and self.is_running_dry())):
                return

    def runs(self) -> RunColumns:
        """Those that say something about their `setting`. They also have their puzzle's `digest`."""
        where = [RunRow.batch_id.in_(select(BatchRow.id).where(BatchRow.name == self.name))]
        runs = read_runs(self._database, where, [*COLUMNS, "expanded"])
        runs = runs.take(np.isin(runs["batch_id"], self.ids) & ~runs.has_status(*NO_VERDICT) & (runs["cut_short"] == 0))
        solvers = self.solvers_of(runs)
        specs = categorical(runs["solver_id"], {id: each.spec for id, each in solvers.items()})
        digests = looked_up(self._database, runs["puzzle_id"], PuzzleRow.digest)
        return runs.adding(
            spec=specs.codes,
            setting=np.array(specs.values, object)[specs.codes],
            digest=np.array(digests.values, object)[digests.codes],
            side=np.zeros(len(runs), int),
            randomised=np.isin(runs["solver_id"], [id for id, each in solvers.items() if each.randomised]),
        )

    def solvers_of(self, runs: RunColumns) -> dict[int, StoredSolver]:
        stored = stored_solvers(self._database)
        return {id: stored[id] for id in np.unique(runs["solver_id"]).tolist()}

    def have_other_limits(self) -> bool:
        stored = (Request.from_row(batch_row(self._database, batch)) for batch in self.ids)
        return any(
            (each.limits, each.node_limit) != (self._request.limits, self._request.node_limit) for each in stored
        )

    def _seconds_spent_earlier(self) -> float:
        """For how long at least one of them was under way, after their first result."""
        ended = BatchRow.name == self.name, RunRow.solve_seconds.is_not(None), RunRow.finished_at.is_not(None)
        query = select(BatchRow.submitted_at, func.min(RunRow.finished_at), func.max(RunRow.finished_at))
        query = query.join(RunRow, RunRow.batch_id == BatchRow.id).where(*ended).group_by(BatchRow.id)
        spans = sorted([moment.timestamp() for moment in row if moment] for row in self._database.rows(query))
        spent, reached = 0.0, min((first for _, first, _ in spans), default=0)
        for submitted, _, last in spans:
            spent, reached = spent + max(last - max(submitted, reached), 0), max(reached, last)
        return spent

    def _look(self) -> bool:
        """Whether a batch has finished."""
        sweep(self._database)
        found = [progress_of(self._database, batch) for batch in self._open]
        if any(each.done for each in found):
            self._first_result = min(self._first_result, time.monotonic())
        self._queued = sum(each.counts[Status.QUEUED] for each in found)
        self._open = {each.batch: self._open[each.batch] for each in found if not each.finished_at}
        if self._open:
            self._attend(max(found, key=lambda each: each.counts[Status.RUNNING]))
        return len(self._open) < len(found)

    def _cancel_unfinished(self) -> None:
        query = select(BatchRow.id).where(BatchRow.name == self.name, BatchRow.finished_at.is_(None))
        for batch in set(self._database.scalars(query)) & set(self.ids):
            Batch(id=batch, database=self._database, backend=self._backend).cancel()
        sweep(self._database)
