"""The local pool: without a broker, the waiting client runs the batch itself."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat
from types import TracebackType
from typing import Self

from sqlalchemy import select

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import ServiceError, UsageError
from puzzlemill.core.solving.result import Status
from puzzlemill.core.system.resources import fair_share
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import IS_OPEN, IS_STOPPED, Progress, progress_of
from puzzlemill.models.tables import BatchRow, SolverRow
from puzzlemill.scheduler.outage import Periodic, retry_during_outage
from puzzlemill.scheduler.running.heartbeat import Heartbeat
from puzzlemill.scheduler.running.offers import ClaimableBatch, ClaimableBatches, Scope, in_scope
from puzzlemill.scheduler.settings import table_advice
from puzzlemill.worker.config import StopSignals, WorkerConfig
from puzzlemill.worker.slot import Slot

_IDLE_SECONDS = 0.2
_WATCH_SECONDS = 0.4


class LocalPool:
    """A thread for each slot; the solving itself is in their solver processes. Leaving hands back unfinished runs."""

    def __init__(
        self,
        database: Database,
        scope: Scope,
        catalogue: Catalogue,
        *,
        slots: int,
        lease_seconds: float,
        on_chunk: Callable[[], None] = lambda: None,
    ) -> None:
        self._on_chunk = on_chunk
        self._database, self._stop = database, threading.Event()
        self._heartbeat = Heartbeat(database, catalogue, slots)
        self._offers = ClaimableBatches(database, catalogue, scope)
        self._failure: BaseException | None = None
        self._scope, self._signals = scope, StopSignals()
        self._watcher = Periodic(self._signal_stops, pause=_WATCH_SECONDS)
        config = WorkerConfig(
            worker=self._heartbeat.id,
            scope=scope,
            catalogue=catalogue,
            lease_seconds=lease_seconds,
            memory_share=fair_share(slots),
            stopping=self._stop.is_set,
            stop_signals=self._signals,
        )
        firsts = islice(chain(self._one_for_each_family() if slots > 1 else (), repeat(None)), slots)
        self._threads = [threading.Thread(target=self._serve, args=[config, first], daemon=True) for first in firsts]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        self._watcher.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        self._watcher.stop()
        self._heartbeat.leave()

    def keep_alive(self) -> None:
        """Show that the pool is alive, or raise what ended a slot."""
        if self._failure:
            raise self._failure
        self._heartbeat.keep_alive()

    def attend(self, progress: Progress) -> None:
        """`keep_alive`, and raise an error if the runs that are left need a solver or a table that this pool lacks."""
        self.keep_alive()
        for offer in self._offers.in_order() if not progress.counts[Status.RUNNING] else ():
            if offer.is_partial and not self._offers.free_runs(offer, 1) and _none_running(self._database, offer.batch):
                if offer.missing_table:
                    raise UsageError(f"batch {offer.batch} can't go on: {table_advice(offer.missing_table)}")
                solver = offer.missing[0]
                again = "name its file, as it was then, with --plugin, --plugins-from or --program"
                remedy = again if solver.plugin else "submit the puzzles again"
                raise UsageError(
                    f"batch {offer.batch} needs version {solver.version} of the solver {solver.name}; {remedy}"
                )

    def _one_for_each_family(self) -> Iterator[ClaimableBatch]:
        """Each family has kernels of its own. Slots that start on different families compile side by side."""
        if not (isinstance(self._scope, int) and (offer := self._offers.of(self._scope))):
            return
        query = select(SolverRow.id, SolverRow.family).where(SolverRow.id.in_(offer.solvers)).order_by(SolverRow.id)
        families = {row.id: row.family for row in self._database.rows(query)}
        for family in dict.fromkeys(families.values()):
            own = {id: solver for id, solver in offer.solvers.items() if families[id] == family}
            others = (solver for id, solver in offer.solvers.items() if id not in own)
            yield replace(offer, solvers=own, missing=(*offer.missing, *others))

    def _signal_stops(self) -> None:
        """No broadcast reaches this pool, so one thread looks out for a cancel on behalf of all its slots."""
        with suppress(ServiceError), self._database.read() as connection:
            for batch in connection.scalars(select(BatchRow.id).where(IS_OPEN, IS_STOPPED, in_scope(self._scope))):
                self._signals.note(batch)

    def _serve(self, config: WorkerConfig, first: ClaimableBatch | None) -> None:
        try:
            with closing(Slot(self._database, config)) as slot:
                while not self._stop.is_set():
                    work, first = partial(slot.work_once, first), None
                    if retry_during_outage(self._database, work, unless=self._stop.is_set):
                        self._on_chunk()
                    else:
                        self._stop.wait(_IDLE_SECONDS)
        except Exception as failure:
            self._failure = failure


def _none_running(database: Database, batch: int) -> bool:
    return not progress_of(database, batch).counts[Status.RUNNING]
