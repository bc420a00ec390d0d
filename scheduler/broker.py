"""What Puzzlemill sends through Celery: broadcasts to every worker, and a worker's tasks to its own slots.

No message carries work; each only says where to look in the database. So a lost, late or doubled one costs nothing,
and Redis holds nothing that can't be made again.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kombu.exceptions import KombuError
from redis import RedisError
from redis.exceptions import NoPermissionError, ReadOnlyError

from puzzlemill.core.errors import ServiceError, UsageError
from puzzlemill.models.db.urls import mask
from puzzlemill.scheduler.celery_app import CeleryApp, queue_name

WORK_TASK = "puzzlemill.work"
"""One slice of one batch. Its keywords are the batch's id and name."""
NEW_RUNS, STOP_RUNS = "new_runs", "stop_runs"
"""The remote control commands."""
_REMEDIES: dict[type[BaseException], str] = {
    NoPermissionError: "; give this Redis user the rights ~* &* +@all -@admin",
    ReadOnlyError: "; name the primary server",
}


def try_writing(channel: Any) -> None:
    """A replica, or a server that is out of memory, answers a ping but takes no message."""
    channel.client.set("puzzlemill.probe", "", px=1000)


class Broker:
    """The sending side, which threads may share. Whatever keeps it from being used is raised as `ServiceError`."""

    def __init__(self, url: str) -> None:
        self.app, self._url = CeleryApp(url), url
        self._connection: Any = None
        self._lock = threading.RLock()

    def __str__(self) -> str:
        return mask(self._url)

    def check(self) -> None:
        """Try what a worker needs: keys, and the channels of broadcasts and events. Celery ignores empty messages."""
        with self._connected() as connection:
            channel = connection.default_channel
            try_writing(channel)
            channel.client.publish(f"{channel.keyprefix_fanout}{self.app.conf.event_exchange}/worker.heartbeat", "")
            with channel.client.pubsub() as subscriber:
                subscriber.psubscribe(f"{channel.keyprefix_fanout}{self.app.control.mailbox.exchange.name}")
                subscriber.parse_response()

    def is_away(self) -> bool:
        with suppress(ServiceError), self._connected() as connection:
            try_writing(connection.default_channel)
            return False
        return True

    def announce_runs(self, identity: str, queue: str) -> None:
        """Tell the workers that the database with this identity has new runs in this queue."""
        self._broadcast(NEW_RUNS, identity=identity, queue=queue)

    def announce_stop(self, batch: int) -> None:
        """Tell the slots that work on the batch to look whether their runs are still wanted.

        If the broker fails, they find out when they next renew their leases.
        """
        with suppress(ServiceError):
            self._broadcast(STOP_RUNS, batch=batch)

    def send_slice(self, worker: str, batch: int, name: str | None) -> str:
        """Returns the task's id."""
        with self._connected() as connection:
            producer, keywords = self.app.amqp.Producer(connection, auto_declare=False), {"batch": batch, "name": name}
            sent = self.app.send_task(
                WORK_TASK, kwargs=keywords, queue=queue_name(worker), producer=producer, ignore_result=True
            )
        return str(sent.id)

    def withdraw_slices(self, worker: str) -> None:
        with self._connected() as connection:
            connection.default_channel.queue_purge(queue_name(worker))

    def forget(self, worker: str) -> None:
        with self._connected() as connection:
            self.app.amqp.queues[queue_name(worker)](connection.default_channel).delete()

    def listeners(self) -> set[str]:
        """The names of the workers that answer on this broker, whichever database they use."""
        with self._connected() as connection:
            replies = self.app.control.ping(timeout=0.5, connection=connection)
        return {node.partition("@")[2] for reply in replies for node in reply}

    def close(self) -> None:
        if self._connection:
            self._connection.collect()
            self._connection = None

    def _broadcast(self, command: str, **arguments: object) -> None:
        """As `app.control.broadcast`, which would wait for ever for a broker that is away."""
        with self._connected() as connection:
            exchange, producer = self.app.control.mailbox.exchange, self.app.amqp.Producer(connection)
            producer.publish({"method": command, "arguments": arguments}, exchange=exchange, declare=[exchange])

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        self._lock.acquire()
        try:
            if not self._connection:
                options = {**self.app.conf.broker_transport_options, "max_retries": 0}
                self._connection = self.app.connection_for_write(transport_options=options)
                self._connection.ensure_connection(max_retries=0)
            yield self._connection
        except (TypeError, ValueError) as error:
            raise UsageError(mask(f"--broker has an option that can't be used: {error}")) from None
        except (KombuError, RedisError, OSError) as error:
            self.close()
            cause = f"{str(error).rstrip('.')}{_REMEDIES.get(type(error), '')}"
            raise ServiceError(mask(f"can't use the broker {self}: {cause}")) from error
        finally:
            self._lock.release()
