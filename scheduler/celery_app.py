"""Puzzlemill's Celery application, as clients, workers and Celery's own tools all configure it."""

from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from celery import Celery
from celery.loaders.base import BaseLoader
from redis.connection import parse_url

from puzzlemill.core.errors import UsageError
from puzzlemill.models.db.urls import check_url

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
    """It ignores the CELERY_* variables, which belong to whatever other application the user has."""

    def __init__(self, url: str) -> None:
        self._url, options = _split_url(url)
        super().__init__("puzzlemill", loader=_NoConfigModule, backend="disabled", set_as_current=False, fixups=[])
        self.conf.update(
            broker_url=self._url,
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
    user = ":".join(quote(given.get(name, ""), safe="") for name in ("username", "password"))
    address = parts._replace(
        netloc=f"{user}@{parts.netloc.rpartition('@')[2]}", path=f"/{number}", query=urlencode(tls)
    )
    return address.geturl(), {name: given[name] for name in _TRANSPORT_OPTIONS if name in given}
