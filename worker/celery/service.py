"""A Celery worker. Each process of its prefork pool is one slot."""

import mmap
import signal
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from celery import signals
from celery.worker import state
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import identity_of, open_database
from puzzlemill.scheduler import events
from puzzlemill.scheduler.broker import WORK_TASK, Broker, celery_app, queue_name
from puzzlemill.scheduler.heartbeat import Heartbeat
from puzzlemill.scheduler.offers import Offers
from puzzlemill.scheduler.settings import Settings
from puzzlemill.worker.celery import logs
from puzzlemill.worker.celery.housekeeper import Housekeeper
from puzzlemill.worker.config import WorkerConfig
from puzzlemill.worker.slot import Slot

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import PuzzlemillError, ServiceError, UsageError
from puzzlemill.core.memory import fair_share


def run_worker(
    settings: Settings,
    *,
    slots: int,
    fewest_slots: int | None,
    queues: Sequence[str],
    catalogue: Catalogue,
    json_logs: bool,
) -> int:
    """Serve the queues until SIGTERM or SIGINT. With `fewest_slots`, the pool grows and shrinks with the work."""
    if not settings.broker_url:
        raise UsageError("a worker needs --broker or PUZZLEMILL_BROKER_URL; without one, `submit` does the work itself")
    broker = Broker(settings.broker_url)
    broker.check()
    database = open_database(settings.database_url)
    heartbeat = Heartbeat(database, catalogue, slots, queues)
    logs.configure(heartbeat.name, as_json=json_logs)
    stop_flag = mmap.mmap(-1, 1)  # Shared with the pool processes that are forked from this one.
    config = WorkerConfig(
        worker=heartbeat.id,
        scope=queues,
        catalogue=catalogue,
        lease_seconds=settings.lease_seconds,
        memory_share=fair_share(slots),
        stopping=lambda: stop_flag[0] == 1,
    )
    housekeeper = Housekeeper(
        database, broker, heartbeat, Offers(database, catalogue, queues), lambda: slots - len(state.reserved_requests)
    )
    pool_process = _PoolProcess(settings.database_url, identity_of(database), config)

    def work(identity: str) -> None:
        pool_process.work(identity)

    def on_ready(**_: object) -> None:
        events.info("ready", slots=slots, queues=",".join(queues), database=str(database), broker=str(broker))
        housekeeper.start()

    def on_stopping(**_: object) -> None:
        stop_flag[0] = 1

    app = celery_app(settings.broker_url)
    app.conf.broker_transport = "puzzlemill.worker.celery.transport:Transport"
    app.task(name=WORK_TASK)(work)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_ready.connect(on_ready)
    signals.worker_shutting_down.connect(on_stopping)
    signals.worker_process_init.connect(pool_process.start)
    signals.worker_process_shutdown.connect(pool_process.close)
    worker = app.Worker(
        hostname=f"puzzlemill@{heartbeat.name}",
        queues=[queue_name(queue) for queue in (*queues, housekeeper.queue)],
        concurrency=slots,
        autoscale=None if fewest_slots is None else (slots, fewest_slots),
        pool_cls="prefork",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    try:
        worker.start()
    finally:
        asked_to_stop, stop_flag[0] = config.stopping(), 1
        housekeeper.stop()
        heartbeat.leave()
        with suppress(ServiceError):
            broker.forget(housekeeper.queue)
        events.info("stopped")
    return 0 if asked_to_stop else 2


class _PoolProcess:
    """What a process of the pool does. Its connection and its solver process are made after the fork."""

    def __init__(self, database_url: str | None, identity: str, config: WorkerConfig) -> None:
        self._database_url, self._identity = database_url, identity
        self._config = replace(config, stopping=lambda: self._terminated or config.stopping())
        self._terminated = False
        self._slot: Slot | None = None
        self._strangers: set[str] = set()

    def start(self, **_: object) -> None:
        self._slot = Slot(Database(self._database_url), self._config)

    def work(self, identity: str) -> None:
        if identity != self._identity and identity not in self._strangers:
            self._strangers.add(identity)
            events.notice("A message is about another database. Give clients and workers the same --database.")
        assert self._slot
        # The pool's own handler exits on the spot, which may be between claiming runs and settling them.
        usual = signal.signal(signal.SIGTERM, self._note_termination)
        try:
            self._slot.work()
        except PuzzlemillError as error:
            events.notice(str(error))
        finally:
            signal.signal(signal.SIGTERM, usual)
            if self._terminated:
                signal.raise_signal(signal.SIGTERM)

    def close(self, **_: object) -> None:
        if self._slot:
            self._slot.close()

    def _note_termination(self, *_: object) -> None:
        self._terminated = True
