"""Connections to PostgreSQL that never wait for ever.

A frozen server or a stuck proxy still acknowledges TCP, so keepalives don't notice it, and a fixed timeout would end
long queries too. So when a call hears nothing for a while, a second connection asks whether the server is at work.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from tempfile import NamedTemporaryFile
from typing import Any

import psycopg
from psycopg.abc import RV, PQGen
from sqlalchemy import URL, Engine, create_engine, event

from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.models.db.cluster_file import DATABASE_NAME, USER_NAME, ClusterFile

SILENCE_SECONDS = 5.0
_QUEUE_SECONDS = 25
"""When a second connection opens but gets no answer either, both may be in PgBouncer's queue. It gets this long."""
_WAITS = """
    SELECT wait_event_type = 'Lock' AND wait_event <> 'advisory' FROM pg_stat_activity
    WHERE state = 'active' AND wait_event IS DISTINCT FROM 'ClientRead' AND wait_event IS DISTINCT FROM 'ClientWrite'
    AND pid <> pg_backend_pid() AND (pid = %(pid)s OR (
        NOT EXISTS (SELECT FROM pg_stat_activity WHERE pid = %(pid)s)
        AND usename = current_user AND datname = current_database()
        AND application_name = current_setting('application_name') AND query_start < now() - interval '1 s'))
"""
"""A row for our statement if the server has it, saying whether it is locked out. A migration's lock doesn't count.

PgBouncer makes up the process id. Behind it, any lasting statement of this user and program may be ours.
"""


def postgresql_engine(url: URL, longest_call: Callable[[], float], cluster: ClusterFile | None) -> Engine:
    """`longest_call` gives the seconds after which a call is given up even though the server is at work on it."""
    engine = create_engine(url, pool_pre_ping=True, pool_size=4, max_overflow=-1)

    def connect(_: object, __: object, arguments: list[Any], options: dict[str, Any]) -> _Watched:
        def reach() -> _Watched:
            with _login_to(cluster) as login:
                # Prepared statements would keep the plans that were made while a table was still small.
                return _Watched.connect(*arguments, **options | login, prepare_threshold=None)

        connection = reach()
        connection.reach, connection.longest_call = reach, longest_call
        return connection

    event.listen(engine, "do_connect", connect)
    return engine


@contextmanager
def _login_to(cluster: ClusterFile | None) -> Iterator[dict[str, Any]]:
    """libpq's options for the cluster as it is now. It takes a certificate only from a file."""
    if not cluster:
        yield {}
        return
    try:
        access = cluster.read()
    except PuzzlemillError as error:
        raise psycopg.OperationalError(str(error)) from None
    login = {"host": ",".join(access.hosts), "port": access.database_port, "dbname": DATABASE_NAME}
    login |= {"user": USER_NAME, "password": access.database_password, "require_auth": "scram-sha-256"}
    if not access.certificate:
        yield login | {"sslmode": "disable"}
        return
    with NamedTemporaryFile("w") as trusted:
        print(access.certificate, file=trusted, flush=True)
        yield login | {"sslmode": "verify-ca", "sslrootcert": trusted.name}


class _Watched(psycopg.Connection[Any]):
    reach: Callable[[], "_Watched"] | None = None
    """Opens the second connection. That one has none itself, and gives up at its first silence."""
    longest_call: Callable[[], float]

    def wait(self, gen: PQGen[RV], interval: float | None = None, *arguments: Any, **options: Any) -> RV:
        """psycopg's own interval is 0.1 s. Waking so often would cost a thousand waiting slots a whole core."""
        return super().wait(self._watching(gen), interval or SILENCE_SECONDS / 10, *arguments, **options)

    def _watching(self, call: PQGen[RV]) -> PQGen[RV]:
        """psycopg resumes a call when its socket is ready, and also at each interval while it is not."""
        heard = asked = time.monotonic()
        try:
            wanted = next(call)
            while True:
                if ready := (yield wanted):
                    heard = asked = time.monotonic()
                elif time.monotonic() - asked > SILENCE_SECONDS:
                    ready = yield wanted  # The answer may have come while this process was suspended.
                    if not ready:
                        ready = yield from self._give_up_unless_busy(wanted, time.monotonic() - heard)
                    asked = time.monotonic()
                wanted = call.send(ready)
        except StopIteration as end:
            value: RV = end.value
            return value

    def _give_up_unless_busy(self, wanted: Any, silence: float) -> PQGen[Any]:
        locked = self._ask_server(silence)
        ready = yield wanted  # The answer may have come meanwhile.
        if ready or (locked and not all(locked) and silence < self.longest_call()):
            return ready
        if locked:
            with suppress(psycopg.Error):  # Or the statement would stay in the server's queue for the lock.
                self.cancel_safe(timeout=2)
        self.pgconn.finish()
        cause = "another session holds a lock" if locked and all(locked) else "the connection has gone silent"
        if self.reach:
            logging.getLogger("puzzlemill").warning("Dropped a connection to the database: %s.", cause)
        raise psycopg.OperationalError(f"no answer for {SILENCE_SECONDS:g} s or more: {cause}")

    def _ask_server(self, silence: float) -> list[bool]:
        """For each statement that may be ours, whether it waits for a lock. Empty if there is none, or no answer."""
        if not self.reach:
            return []
        try:
            second = self.reach()
        except psycopg.Error as error:
            is_full = any(sign in str(error) for sign in ("too many", "connection slots", "no more connections"))
            return [False] if is_full else []
        try:
            with closing(second):
                return [bool(row[0]) for row in second.execute(_WAITS, {"pid": self.info.backend_pid})]
        except psycopg.Error:
            return [False] if silence < _QUEUE_SECONDS else []
