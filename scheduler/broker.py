"""The Celery application, and what is sent through it: broadcasts to every worker, and tasks to a worker's own slots.

No message carries work; each only says where to look in the database. So a lost, late or doubled one costs nothing,
and Redis holds nothing that can't be made again.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from celery import Celery
from celery.loaders.base import BaseLoader
from kombu.exceptions import KombuError
from redis import RedisError
from redis.connection import parse_url
from redis.exceptions import NoPermissionError, ReadOnlyError

from puzzlemill.core.errors import ServiceError, UsageError
from puzzlemill.models.db.cluster_file import Address
from puzzlemill.models.db.urls import check_url, mask

WORK_TASK = "puzzlemill.work"
"""One slice of one batch. Its keywords are the batch's id and name."""
NEW_RUNS, STOP_RUNS = "new_runs", "stop_runs"
"""The remote control commands."""
_REMEDIES: dict[type[BaseException], str] = {
    NoPermissionError: "; give this Redis user the rights ~* &* +@all -@admin",
    ReadOnlyError: "; name the primary server",
}
_TRANSPORT_DEFAULTS = {"socket_connect_timeout": 3, "socket_timeout": 10, "socket_keepalive": True}
_TRANSPORT_OPTIONS = (
    *_TRANSPORT_DEFAULTS,
    "client_name",
    "health_check_interval",
    "max_connections",
    "retry_on_timeout",
)
_ADDRESS_OPTIONS = ("db", "username", "password")


def queue_name(worker: str) -> str:
    """The Celery queue that only this worker reads."""
    return f"puzzlemill.{worker}"


class CeleryApp(Celery):  # type: ignore[misc]
    """For clients, workers and Celery's tools. It ignores the CELERY_* variables, which are another application's."""

    def __init__(self, url: Address) -> None:
        self._url, options = _split_url(url) if isinstance(url, str) else ("redis://cluster", {"cluster": str(url)})
        super().__init__("puzzlemill", loader=_NoConfigModule, backend="disabled", set_as_current=False, fixups=[])
        self.conf.update(
            broker_url=self._url,
            broker_transport="puzzlemill.scheduler.cluster_transport:FollowingTransport",
            broker_transport_options=_TRANSPORT_DEFAULTS | options,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            control_exchange="puzzlemill",
            accept_content=["json"],
            task_ignore_result=True,
            task_publish_retry=False,
            worker_send_task_events=True,
            worker_prefetch_multiplier=1,
            worker_lost_wait=0.5,
            worker_enable_prefetch_count_reduction=False,
            worker_cancel_long_running_tasks_on_connection_loss=False,
        )

    def connection_for_read(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_read(self._url, **options)

    def connection_for_write(self, url: str | None = None, **options: Any) -> Any:
        return super().connection_for_write(self._url, **options)


class _NoConfigModule(BaseLoader):  # type: ignore[misc]
    def read_configuration(self, *_: object, **__: object) -> dict[str, object]:
        return {}


def _split_url(url: str) -> tuple[str, dict[str, Any]]:
    """A URL as redis-py reads it, turned into the URL and the transport options that kombu needs for the same."""
    check_url(url, "--broker", ("redis", "rediss"))
    try:
        parts, given = urlsplit(url), parse_url(url)  # type: ignore[no-untyped-call]
        number = given.get("db", int(parts.path.strip("/") or 0))
    except ValueError:
        raise UsageError("--broker is not like redis://:password@host:6379/0?socket_timeout=10") from None
    query = dict(parse_qsl(parts.query))
    tls = {name: query.pop(name) for name in list(query) if name.startswith("ssl_") and parts.scheme == "rediss"}
    if unknown := query.keys() - {*_TRANSPORT_OPTIONS, *_ADDRESS_OPTIONS}:
        known = ", ".join(sorted((*_TRANSPORT_OPTIONS, *_ADDRESS_OPTIONS)))
        raise UsageError(f"Celery can't use {min(unknown)} in --broker; it takes {known}, and ssl_* with rediss://")
    if parts.scheme == "rediss":
        tls.setdefault("ssl_cert_reqs", "required")  # Without this, kombu accepts any certificate.
        if tls["ssl_cert_reqs"].lower() not in ("none", "cert_none"):
            tls.setdefault("ssl_check_hostname", "true")  # Without this, redis-py 5 accepts another host's.
    user = ":".join(quote(given.get(name, ""), safe="") for name in ("username", "password"))
    address = parts._replace(
        netloc=f"{user}@{parts.netloc.rpartition('@')[2]}", path=f"/{number}", query=urlencode(tls)
    )
    return address.geturl(), {name: given[name] for name in _TRANSPORT_OPTIONS if name in given}


def try_writing(channel: Any) -> None:
    """A replica, or a server that is out of memory, answers a ping but takes no message."""
    channel.client.set("puzzlemill.probe", "", px=1000)


class Broker:
    """The sending side, which threads may share. Whatever keeps it from being used is raised as `ServiceError`."""

    def __init__(self, url: Address) -> None:
        self.app, self._url = CeleryApp(url), url
        self._connection: Any = None
        self._lock = threading.RLock()

    def __str__(self) -> str:
        return mask(str(self._url))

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
