"""Waking workers through Celery.

A message carries no work: it tells one slot to look in the database. So a lost, late or doubled one costs nothing,
and Redis holds nothing that can't be made again.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import Celery
from kombu.exceptions import KombuError
from puzzlemill.models.db.urls import check_url, mask
from redis import RedisError

from puzzlemill.core.errors import ServiceError, UsageError

WORK_TASK = "puzzlemill.work"
"""Its argument is the identity of the sender's database."""


def celery_app(url: str) -> Any:
    check_url(url, "--broker", ("redis", "rediss"))
    app = Celery("puzzlemill", set_as_current=False, fixups=[])
    app.conf.update(
        # Celery prefers its own environment variables to `broker_url`, but not to these two.
        broker_read_url=url,
        broker_write_url=url,
        accept_content=["json"],
        task_ignore_result=True,
        task_acks_late=True,
        task_publish_retry=False,
        task_default_queue=queue_name("default"),
        worker_prefetch_multiplier=1,
        worker_lost_wait=0.5,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 3, "socket_timeout": 10, "socket_keepalive": True},
        control_exchange="puzzlemill",
    )
    if url.startswith("rediss") and "ssl_cert_reqs" not in url:
        # Without this, kombu accepts any certificate.
        secure = f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"
        app.conf.update(broker_read_url=secure, broker_write_url=secure)
    return app


def queue_name(queue: str) -> str:
    return f"puzzlemill.{queue}"


class Broker:
    """The sending side, which threads may share. Whatever keeps it from being used is raised as `ServiceError`."""

    def __init__(self, url: str) -> None:
        self.app, self._url = celery_app(url), url
        self._connection: Any = None
        self._lock = threading.RLock()

    def __str__(self) -> str:
        return mask(self._url)

    def check(self) -> None:
        with self._connected() as connection:
            connection.default_channel.client.ping()

    def wake(self, queue: str, identity: str, slots: int) -> None:
        with self._connected() as connection:
            producer = self.app.amqp.Producer(connection, auto_declare=False)
            for _ in range(slots):
                self.app.send_task(
                    WORK_TASK, [identity], queue=queue_name(queue), producer=producer, ignore_result=True
                )

    def announce_stop(self, batch: int) -> None:
        """Slots still ask the database themselves."""

    def forget(self, queue: str) -> None:
        with self._connected() as connection:
            self.app.amqp.queues[queue_name(queue)](connection.default_channel).delete()

    def listeners(self) -> set[str]:
        """The names of the workers that answer on this broker, whichever database they use."""
        with self._connected() as connection:
            replies = self.app.control.ping(timeout=0.5, connection=connection)
        return {node.partition("@")[2] for reply in replies for node in reply}

    def close(self) -> None:
        if self._connection:
            self._connection.collect()
            self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        self._lock.acquire()
        try:
            if not self._connection:
                options = {**self.app.conf.broker_transport_options, "max_retries": 0}
                self._connection = self.app.connection_for_write(transport_options=options)
                self._connection.ensure_connection(max_retries=0)
            yield self._connection
        except ValueError:
            raise UsageError("--broker is not like redis://:password@host:6379/0") from None
        except (KombuError, RedisError, OSError) as error:
            self.close()
            raise ServiceError(mask(f"can't use the broker {self}: {error}")) from error
        finally:
            self._lock.release()
