"""Keeping a queue going in the background, for a front end that submits batches and doesn't wait for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from puzzlemill.client.connection import Client
from puzzlemill.client.services import load_addons
from puzzlemill.core.system.resources import usable_cores
from puzzlemill.models.queries.batches import Progress
from puzzlemill.scheduler.outage import Periodic, retry_during_outage
from puzzlemill.scheduler.running.sweep import sweep
from puzzlemill.scheduler.settings import DEFAULT_QUEUE

OWN_QUEUE = "web"
"""Without a broker, this keeps the pool away from batches that users have detached."""
_ROUND_SECONDS = 1.0


class QueueRunner:
    """Sweeps and, without a broker, runs the queue's batches in a local pool."""

    def __init__(self, client: Client, queue: str | None = None, *, jobs: int | None = None, **addons: Any) -> None:
        client.backend.check()
        self.client, self.catalogue, self.slots = (
            client,
            load_addons(client.backend.settings, **addons),
            jobs or usable_cores(),
        )
        self.is_local = client.backend.is_local
        """Whether the queue's runs take this machine's cores and memory."""
        self.queue = queue or (OWN_QUEUE if self.is_local else DEFAULT_QUEUE)
        self._thread = Periodic(self._serve, pause=2 * _ROUND_SECONDS)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Leaving hands back the pool's unfinished runs."""
        self._thread.start()
        try:
            yield
        finally:
            self._thread.stop()

    def missing_command(self, progress: Progress) -> str | None:
        """The command that a waiting batch needs someone to run, if any."""
        ours = self.is_local and progress.queue == self.queue
        return None if progress.state != "queued" or ours else self.client.backend.missing_command(progress)

    def _serve(self) -> None:
        database, stopping = self.client.database, self._thread.stopping
        with self.client.backend.working([self.queue], self.catalogue, self.slots) as attend:
            while not stopping.wait(_ROUND_SECONDS):
                retry_during_outage(database, lambda: sweep(database), unless=stopping.is_set)
                attend(None)
