"""The housekeeping of a Celery worker, on a thread of its main process."""

import os
import threading
from collections.abc import Callable

from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import identity_of
from puzzlemill.scheduler import events
from puzzlemill.scheduler.broker import Broker
from puzzlemill.scheduler.heartbeat import Heartbeat
from puzzlemill.scheduler.offers import Offers
from puzzlemill.scheduler.periodic import Periodic
from puzzlemill.scheduler.sweep import sweep

_ROUND_SECONDS = 1.0


class Housekeeper:
    """Sends the worker's heartbeat, sweeps, and wakes the idle slots whenever there are runs that they could take.

    That is how a worker joins a batch under way, and why no message needs to arrive for a batch to be done.
    """

    def __init__(
        self, database: Database, broker: Broker, heartbeat: Heartbeat, offers: Offers, idle_slots: Callable[[], int]
    ) -> None:
        self._database, self._broker, self._heartbeat, self._offers = database, broker, heartbeat, offers
        self._idle_slots, self._identity = idle_slots, identity_of(database)
        self._busy, self._rounds = threading.Lock(), Periodic(self._round, pause=_ROUND_SECONDS)
        self._passed_over: set[int] = set()
        self.queue = f"worker.{heartbeat.name}"
        """The queue that only this worker hears."""
        os.register_at_fork(
            before=self._before_fork, after_in_parent=self._busy.release, after_in_child=self._busy.release
        )

    def start(self) -> None:
        self._rounds.start()

    def stop(self) -> None:
        self._rounds.stop()

    def _before_fork(self) -> None:
        """A pool process must inherit no open connection, and no lock that this thread holds."""
        self._busy.acquire()
        self._database.close()

    def _round(self) -> None:
        with self._busy:
            self._heartbeat.keep_alive()
            sweep(self._database)
            self._wake_idle_slots()

    def _wake_idle_slots(self) -> None:
        idle, wanted = self._idle_slots(), 0
        for offer in self._offers.in_order() if idle > 0 else ():
            if wanted < idle:
                wanted += self._offers.free_runs(offer, idle - wanted)
            if offer.missing and offer.batch not in self._passed_over:
                self._passed_over.add(offer.batch)
                solver = offer.missing[0]
                remedy = "start it with that file as --plugin" if solver.plugin else "install the submitter's version"
                lack = f"this worker lacks version {solver.version} of the solver {solver.name}"
                events.notice(f"Leaving runs to others: {lack}; {remedy}", batch=offer.batch)
        if wanted:
            self._broker.wake(self.queue, self._identity, wanted)
