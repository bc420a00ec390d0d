"""A process of Celery's prefork pool, which is one slot."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.system import events
from puzzlemill.models.db.database import Database
from puzzlemill.scheduler.broker import Broker
from puzzlemill.worker.celery.housekeeper import EndedSlice, Inbox
from puzzlemill.worker.config import WorkerConfig
from puzzlemill.worker.slot import Slot

TASK_SECONDS = 5
"""A task claims no runs after this long. It still finishes those that it has."""


class PoolProcess:
    """Made before the fork. Each process then opens its own connections, and starts its own solver process."""

    def __init__(self, database: Database, broker: Broker, config: WorkerConfig, inbox: Inbox) -> None:
        self._database, self._broker, self._inbox = database, broker, inbox
        self._config = replace(config, stopping=lambda: self._terminated or config.stopping())
        self._terminated, self._worker_is_stopping = False, config.stopping
        self._slot: Slot | None = None

    def start(self, **_: object) -> None:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # The main process decides.
        self._broker.close()
        self._slot = Slot(self._database, self._config)

    def work(self, task: str, batch: int) -> int:
        """Do a slice of the batch. Returns how many runs that claimed."""
        assert self._slot
        runs, until = 0, time.monotonic() + TASK_SECONDS
        with self._termination_put_off():
            try:
                runs = self._slot.work(batch, until)
                self._go_on_without_broker(self._slot, runs)
            except PuzzlemillError as error:
                events.notice(str(error))
            finally:
                self._inbox.wake(EndedSlice(task, batch, runs))
        return runs

    def close(self, exitcode: int, **_: object) -> None:
        if self._slot:
            self._slot.close()
        if self._config.stopping():
            os._exit(exitcode)  # The pool would sleep for a second first.

    def _go_on_without_broker(self, slot: Slot, found_work: int) -> None:
        """While Redis is away no next task can come, so this one takes whatever there is."""
        while found_work and not self._config.stopping() and self._broker.is_away():
            until = time.monotonic() + TASK_SECONDS
            while (found_work := slot.work_once()) and time.monotonic() < until:
                pass

    @contextmanager
    def _termination_put_off(self) -> Iterator[None]:
        """The pool's own handler exits on the spot, which may be between claiming runs and settling them."""
        usual = signal.signal(signal.SIGTERM, self._note_termination)
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, usual)
            if self._terminated and not self._worker_is_stopping():  # Or the pool would log a lost task.
                signal.raise_signal(signal.SIGTERM)

    def _note_termination(self, *_: object) -> None:
        self._terminated = True
