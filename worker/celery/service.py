"""Putting a Celery worker together, and running it."""

import mmap
import os
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from celery import signals
from celery.apps.worker import Worker
from celery.worker import state
from celery.worker.control import control_command

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import ServiceError, UsageError
from puzzlemill.core.system import events
from puzzlemill.core.system.resources import fair_share
from puzzlemill.models.db.cluster_file import Address, ClusterFile
from puzzlemill.models.db.schema import identity_of, open_database
from puzzlemill.scheduler.broker import NEW_RUNS, STOP_RUNS, WORK_TASK, Broker, CeleryApp, queue_name
from puzzlemill.scheduler.running.heartbeat import Heartbeat
from puzzlemill.scheduler.running.offers import ClaimableBatches
from puzzlemill.scheduler.settings import Settings
from puzzlemill.worker.celery import logs
from puzzlemill.worker.celery.housekeeper import Housekeeper, Inbox, Slices
from puzzlemill.worker.celery.joining import wait_for_cluster
from puzzlemill.worker.celery.pool_process import PoolProcess
from puzzlemill.worker.config import StopSignals, WorkerConfig

_LONGEST_CALL_SECONDS = 30
"""None of a worker's statements takes this long, unless its server process is frozen."""
_EVENT_HEARTBEAT_SECONDS = 10
"""Flower shows a worker as offline without these."""


def run_worker(
    settings: Settings,
    *,
    slots: int,
    fewest_slots: int | None,
    queues: Sequence[str],
    catalogue: Catalogue,
    json_logs: bool,
    idle_seconds: float,
) -> int:
    """Serve the queues until stopped or idle. With `fewest_slots`, the pool grows and shrinks with the work."""
    if not settings.broker_url:
        raise UsageError("a worker needs --cluster, --broker or PUZZLEMILL_BROKER_URL; without, `submit` does the work")
    if settings.cluster and not _join(settings.cluster, idle_seconds, json_logs):
        return 0
    broker = Broker(settings.broker_url)
    broker.check()
    database = open_database(settings.database_url)
    database.longest_call = _LONGEST_CALL_SECONDS
    heartbeat, inbox = Heartbeat(database, catalogue, slots, queues), Inbox()
    logs.configure(heartbeat.name, as_json=json_logs)
    stop_flag = mmap.mmap(-1, 1)  # Shared with the pool processes that are forked from this one.
    identity = identity_of(database)

    def announce_parts(queue: str) -> None:
        with suppress(ServiceError):
            broker.announce_runs(identity, queue)

    config = WorkerConfig(
        worker=heartbeat.id,
        scope=queues,
        catalogue=catalogue,
        lease_seconds=settings.lease_seconds,
        memory_share=fair_share(slots),
        stopping=lambda: stop_flag[0] == 1,
        stop_signals=StopSignals(broker.announce_stop),
        announce_parts=announce_parts,
    )
    slices = Slices(broker, ClaimableBatches(database, catalogue, queues), heartbeat.name, slots)
    housekeeper = Housekeeper(database, config, heartbeat, slices, inbox, idle_seconds)

    def on_ready(**_: object) -> None:
        events.info("ready", slots=slots, queues=",".join(queues), database=str(database), broker=str(broker))
        housekeeper.start()

    def stop_slots(**_: object) -> None:
        stop_flag[0] = 1

    signals.worker_ready.connect(on_ready)
    signals.worker_shutting_down.connect(stop_slots)
    _hear_broadcasts(identity, queues, inbox, config.stop_signals)
    app = _worker_app(settings.broker_url, PoolProcess(database, broker, config, inbox))
    worker = _Worker(app, heartbeat.name, slots, fewest_slots, stop_slots)
    try:
        worker.start()
    finally:
        stop_slots()
        housekeeper.stop()
        heartbeat.leave()
        with suppress(ServiceError):
            broker.forget(heartbeat.name)
        events.info("stopped")
    return 2 if worker.failed else 0


def _join(cluster: ClusterFile, idle_seconds: float, json_logs: bool) -> bool:
    """False if the worker was told to stop, or has been idle for long enough, before the cluster was up."""
    logs.configure(socket.gethostname(), as_json=json_logs)
    with suppress(KeyboardInterrupt):
        if wait_for_cluster(cluster, idle_seconds):
            return True
    events.info("stopped")
    return False


def _worker_app(url: Address, pool_process: PoolProcess) -> CeleryApp:
    def work(task: Any, batch: int, name: str | None) -> dict[str, int]:
        """The name and the result are for whoever watches with Celery's tools."""
        return {"runs": pool_process.work(task.request.id, batch)}

    app = CeleryApp(url)
    app.conf.broker_transport = "puzzlemill.worker.celery.transport:Transport"
    app.task(name=WORK_TASK, bind=True)(work)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_process_init.connect(pool_process.start)
    signals.worker_process_shutdown.connect(pool_process.close)
    return app


def _hear_broadcasts(own_identity: str, queues: Sequence[str], inbox: Inbox, stop_signals: StopSignals) -> None:
    """These run on Celery's event loop, so they must not wait for the database."""

    def new_runs(_: object, identity: str, queue: str) -> None:
        """Look for new runs now."""
        if queue in queues and identity == own_identity:
            inbox.wake()
        elif queue in queues:
            events.notice_once("A message is about another database. Give clients and workers the same --database.")

    def stop_runs(_: object, batch: int) -> None:
        """Look now whether the batch's runs are still wanted."""
        stop_signals.note(batch)

    control_command(name=NEW_RUNS)(new_runs)
    control_command(name=STOP_RUNS)(stop_runs)


class _Worker(Worker):  # type: ignore[misc]
    """Celery's worker, but any way of stopping it ends its tasks at once, and SIGHUP is one of them."""

    def __init__(
        self, app: CeleryApp, name: str, slots: int, fewest_slots: int | None, stop_slots: Callable[[], None]
    ) -> None:
        self._stop_slots = stop_slots
        self._woken, self._wake = os.pipe()
        signals.worker_shutting_down.connect(self.wake)
        super().__init__(
            app=app,
            hostname=f"puzzlemill@{name}",
            queues=[queue_name(name)],
            concurrency=slots,
            autoscale=None if fewest_slots is None else (slots, fewest_slots),
            pool_cls="prefork",
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            heartbeat_interval=_EVENT_HEARTBEAT_SECONDS,
        )

    @property
    def failed(self) -> bool:
        """Celery gives Ctrl-C the exit code of a failure."""
        return bool(self.exitcode) and state.should_stop is None and state.should_terminate is None

    def install_platform_tweaks(self, worker: Worker) -> None:
        """Celery's own answer to SIGHUP is to execute the worker again when it exits, even after a SIGTERM."""
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        super().install_platform_tweaks(worker)
        signal.signal(signal.SIGHUP, signal.SIG_IGN if under_nohup else signal.getsignal(signal.SIGTERM))

    def register_with_event_loop(self, hub: Any) -> None:
        """Celery's signal handlers only set a flag, which its loop would not look at for up to a second."""
        super().register_with_event_loop(hub)
        hub.add_reader(self._woken, os.read, self._woken, 64)

    def wake(self, **_: object) -> None:
        os.write(self._wake, b".")

    def on_close(self) -> None:
        self._stop_slots()
        super().on_close()
