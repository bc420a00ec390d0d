"""Workers sign in, and stay signed in by heartbeat."""

import platform
import re
import secrets
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sqlalchemy import insert, update

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import ServiceError
from puzzlemill.core.version import __version__
from puzzlemill.models.clock import now
from puzzlemill.models.db.bulk import insert_row
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import WorkerRow
from puzzlemill.search.table_cache import stored_names

_ALIVE_SECONDS = 15


class Heartbeat:
    """Adds a worker's row, and keeps it marked as alive."""

    def __init__(self, database: Database, catalogue: Catalogue, slots: int, queues: Sequence[str] = ()) -> None:
        self._database, self._renewed = database, time.monotonic()
        host = socket.gethostname()
        self.name = f"{host}-{secrets.token_hex(3)}"
        row = insert(WorkerRow).values(
            name=self.name,
            host=host,
            processor=_processor(),
            version=__version__,
            slots=slots,
            queues=list(queues),
            plugins=sorted(catalogue.plugins),
            tables=stored_names(),
            started_at=now(),
            alive_until=now(_ALIVE_SECONDS),
        )
        with database.write() as connection:
            self.id = insert_row(connection, row)

    def keep_alive(self) -> None:
        """Call often; it writes only when a heartbeat is due."""
        if time.monotonic() - self._renewed > _ALIVE_SECONDS / 3:
            self._alive_for(_ALIVE_SECONDS)
            self._renewed = time.monotonic()

    def leave(self) -> None:
        with suppress(ServiceError):
            self._alive_for(-0.001)

    def _alive_for(self, seconds: float) -> None:
        news = update(WorkerRow).where(WorkerRow.id == self.id).values(alive_until=now(seconds), tables=stored_names())
        with self._database.single() as connection:
            connection.execute(news)


def _processor() -> str:
    with suppress(OSError):
        if model := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return model[1]
    return platform.machine()
