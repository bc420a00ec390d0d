"""The housekeeping of a Celery worker, on a thread of its main process."""

import os
import threading
import time

from puzzlemill.models.db.database import Database
from puzzlemill.scheduler.outage import Periodic
from puzzlemill.scheduler.running.heartbeat import Heartbeat
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.worker.celery.slices import Inbox, Slices
from puzzlemill.worker.config import WorkerConfig

_ROUND_SECONDS = 1.0


class Housekeeper:
    """Gives idle slots their tasks whenever it is woken. Once a second it also sends the heartbeat, and sweeps.

    That round is why no broadcast needs to arrive for a batch to be done or stopped.
    """

    def __init__(
        self, database: Database, config: WorkerConfig, heartbeat: Heartbeat, slices: Slices, inbox: Inbox
    ) -> None:
        self._database, self._config, self._heartbeat = database, config, heartbeat
        self._slices, self._inbox = slices, inbox
        self._busy, self._thread, self._round_due = threading.Lock(), Periodic(self._attend, pause=0), 0.0
        os.register_at_fork(
            before=self._before_fork, after_in_parent=self._busy.release, after_in_child=self._busy.release
        )

    def start(self) -> None:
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
        if self._config.stopping():
            self._thread.stopping.set()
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
