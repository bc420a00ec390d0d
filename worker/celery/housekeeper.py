"""A thread of the worker's main process gives idle slots their tasks. Each is a slice: a few seconds on one batch."""

import os
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from multiprocessing import Pipe
from typing import NamedTuple

from celery.worker import state

from puzzlemill.core.system import events
from puzzlemill.models.db.database import Database
from puzzlemill.scheduler.broker import Broker
from puzzlemill.scheduler.outage import Periodic
from puzzlemill.scheduler.running.heartbeat import Heartbeat
from puzzlemill.scheduler.running.offers import ClaimableBatch, ClaimableBatches
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.scheduler.settings import table_advice
from puzzlemill.worker.config import WorkerConfig

_ROUND_SECONDS = 1.0
_DELIVERY_SECONDS = 2
"""A task that has not come back from the broker after this long is withdrawn, or was lost."""


class EndedSlice(NamedTuple):
    task: str
    batch: int
    runs: int


class Inbox:
    """Wakes the housekeeper, from any thread or pool process. What doesn't fit is dropped, and costs a second."""

    def __init__(self) -> None:
        self._reader, self._writer = Pipe(duplex=False)
        os.set_blocking(self._writer.fileno(), False)

    def wake(self, ended: EndedSlice | None = None) -> None:
        with suppress(BlockingIOError):
            self._writer.send(ended)

    def wait(self, seconds: float) -> list[EndedSlice]:
        """Return when woken, or after these seconds."""
        notes: list[EndedSlice | None] = []
        while self._reader.poll(0 if notes else max(0, seconds)):
            notes.append(self._reader.recv())
        return [note for note in notes if note]


class Slices:
    """Sends a worker as many tasks as it has idle slots, so that none waits in Redis while priorities change."""

    def __init__(self, broker: Broker, offers: ClaimableBatches, worker: str, slots: int) -> None:
        self._broker, self._offers, self._worker, self._slots = broker, offers, worker, slots
        self._sent: dict[str, float] = {}
        self._ended: set[str] = set()
        self._fruitless: set[int] = set()
        self._explained: set[tuple[int, str | None]] = set()

    def note_ended(self, ended: EndedSlice) -> None:
        self._sent.pop(ended.task, None)
        self._ended.add(ended.task)
        if not ended.runs:
            self._fruitless.add(ended.batch)

    @property
    def under_way(self) -> bool:
        """Whether a slot has a task, or is about to get one."""
        recent = time.monotonic() - _DELIVERY_SECONDS
        return bool(state.requests or state.active_requests) or any(sent > recent for sent in self._sent.values())

    def try_all_again(self) -> None:
        """Until this call, a batch from which a slot could claim nothing is passed over."""
        self._fruitless.clear()

    def fill_idle_slots(self) -> None:
        if (idle := self._idle_slots()) > 0:
            for offer in self._share_out(idle):
                self._sent[self._broker.send_slice(self._worker, offer.batch, offer.request.name)] = time.monotonic()
                self._offers.note_served(offer)

    def _idle_slots(self) -> int:
        """Celery learns that a task has begun or ended a moment later than we do."""
        known, recent = set(state.requests), time.monotonic() - _DELIVERY_SECONDS
        self._sent = {task: moment for task, moment in self._sent.items() if task not in known}
        if any(moment < recent for moment in self._sent.values()):
            self._broker.withdraw_slices(self._worker)
            self._sent.clear()
        self._ended &= known
        # Celery forgets its `requests` when it reconnects to the broker, although they go on.
        busy = max(len(known), len(state.active_requests)) - len(self._ended)
        return self._slots - len(self._sent) - busy

    def _share_out(self, slots: int) -> list[ClaimableBatch]:
        """Each slot in turn gets the batch that it would choose itself, once those before it are at work."""
        offers = [offer for offer in self._offers.in_order() if offer.batch not in self._fruitless]
        free, given, chosen = dict[int, int](), Counter[int](), list[ClaimableBatch]()
        while offers and len(chosen) < slots:
            offer = min(offers, key=lambda each: self._rank(each, given[each.batch]))
            if offer.batch not in free:
                free[offer.batch] = self._offers.free_runs(offer, slots)
                self._explain_missing(offer)
            if given[offer.batch] < free[offer.batch]:
                given[offer.batch] += 1
                chosen.append(offer)
            else:
                offers.remove(offer)
        return chosen

    def _rank(self, offer: ClaimableBatch, given: int) -> tuple[int, int]:
        return -offer.request.priority, self._offers.busy.get(offer.batch, 0) + given

    def _explain_missing(self, offer: ClaimableBatch) -> None:
        if not offer.is_partial or (offer.batch, offer.missing_table) in self._explained:
            return
        self._explained.add((offer.batch, offer.missing_table))
        if offer.missing_table:
            events.notice(f"Leaving parts to others: {table_advice(offer.missing_table)}", batch=offer.batch)
        if offer.missing:
            solver = offer.missing[0]
            remedy = "start it with that file as --plugin" if solver.plugin else "install the submitter's version"
            lack = f"this worker lacks version {solver.version} of the solver {solver.name}"
            events.notice(f"Leaving runs to others: {lack}; {remedy}", batch=offer.batch)


class Housekeeper:
    """Gives idle slots their tasks whenever it is woken. Once a second it also sends the heartbeat, and sweeps.

    That round is why no broadcast needs to arrive for a batch to be done or stopped.
    """

    def __init__(
        self,
        database: Database,
        config: WorkerConfig,
        heartbeat: Heartbeat,
        slices: Slices,
        inbox: Inbox,
        idle_seconds: float,
    ) -> None:
        """It stops the worker when no slot has had a run for `idle_seconds`."""
        self._idle_seconds, self._worked = idle_seconds, 0.0
        self._database, self._config, self._heartbeat = database, config, heartbeat
        self._slices, self._inbox = slices, inbox
        self._busy, self._thread, self._round_due = threading.Lock(), Periodic(self._attend, pause=0), 0.0
        os.register_at_fork(
            before=self._before_fork, after_in_parent=self._busy.release, after_in_child=self._busy.release
        )

    def start(self) -> None:
        self._worked = time.monotonic()
        self._thread.start()

    def stop(self) -> None:
        self._thread.stopping.set()
        self._inbox.wake()
        self._thread.stop()

    def _before_fork(self) -> None:
        """A pool process must inherit no open connection, and no lock that this thread holds."""
        self._busy.acquire()
        self._database.close()

    def _attend(self) -> None:
        for ended in self._inbox.wait(self._round_due - time.monotonic()):
            self._slices.note_ended(ended)
            if ended.runs:
                self._worked = time.monotonic()
        if self._config.stopping():
            self._thread.stopping.set()
            return
        if time.monotonic() - self._worked > self._idle_seconds and not self._slices.under_way:
            events.info("idle", seconds=self._idle_seconds)
            self._thread.stopping.set()
            os.kill(os.getpid(), signal.SIGTERM)
            return
        with self._busy:
            if time.monotonic() >= self._round_due:
                self._round()
            if not self._config.health.resting:
                self._slices.fill_idle_slots()

    def _round(self) -> None:
        try:
            self._slices.try_all_again()
            self._heartbeat.keep_alive()
            for batch in sweep(self._database):
                self._config.stop_signals.note(batch)
        finally:
            self._round_due = time.monotonic() + _ROUND_SECONDS
