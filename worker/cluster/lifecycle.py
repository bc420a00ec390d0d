"""Starting a cluster's processes in order, keeping them alive, and stopping them."""

import ipaddress
import resource
import socket
import sys
import threading
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil

from puzzlemill.core.errors import PuzzlemillError, UsageError
from puzzlemill.core.system import events
from puzzlemill.models.db.cluster_file import (
    DATABASE_NAME,
    FILE_NAME,
    SERVERS_FOLDER,
    USER_NAME,
    ClusterAccess,
    ClusterFile,
)
from puzzlemill.worker.cluster import servers
from puzzlemill.worker.cluster.folder_lock import locked
from puzzlemill.worker.cluster.servers import LOOPBACK, Certificate, Daemon, PgBouncer, PostgreSQL, Redis, kept_password

_DIRECT_CONNECTIONS = 2200
"""Without PgBouncer: enough for 1,000 workers of one slot, which have two each, and for the commands."""
_OPEN_FILES = 10_240
_WATCH_SECONDS = 1


@dataclass(kw_only=True)
class _LocalWorker(Daemon):
    cluster: Path

    def command(self) -> list[str]:
        program = [sys.executable, "-P", "-c", "from puzzlemill.cli.main import main; main()"]
        return [*program, "worker", "--cluster", str(self.cluster), "--concurrency", "1"]


class Cluster:
    """Runs within a `with` block, from a thread of its own. `file` is what clients and workers need."""

    def __init__(self, folder: Path, listen: str | None, workers: int) -> None:
        self.file = folder.absolute() / FILE_NAME
        self.stopping = threading.Event()
        self._home, self._listen, self._workers = self.file.with_name(SERVERS_FOLDER), listen, workers
        self._thread, self._started = threading.Thread(target=self._run, daemon=True), Future[None]()

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            self._started.result()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._thread.join()

    def wait(self) -> None:
        """Return when the cluster has stopped."""
        self._thread.join()

    def _run(self) -> None:
        with ExitStack() as running:
            try:
                daemons = [*self._start_servers(running), *self._start_workers(running)]
            except Exception as error:
                self._started.set_exception(error)
                return
            self._started.set_result(None)
            while not self.stopping.wait(_WATCH_SECONDS):
                for daemon in daemons:
                    self._revive(daemon)

    def _revive(self, daemon: Daemon) -> None:
        if not daemon.is_running and not self.stopping.is_set():
            events.notice(f"Starting {daemon.folder.name} again, because it has ended. Its log is {daemon.log}")
            try:
                daemon.start()
            except (PuzzlemillError, OSError) as error:
                events.error(str(error))

    def _start_servers(self, running: ExitStack) -> list[Daemon]:
        """The file is written last, when all that it names answers."""
        home, address = self._home, self._listen or LOOPBACK
        _check_address(address)
        Redis.program()
        servers.required_program("postgresql", "postgres")
        home.parent.mkdir(0o700, parents=True, exist_ok=True)
        home.mkdir(0o700, exist_ok=True)
        lock = running.enter_context(locked(home))
        _allow_many_sockets()
        certificate = Certificate.kept_in(home) if self._listen else None
        shared: dict[str, Any] = {"held": [lock], "certificate": certificate}
        database_port, broker_port = self._last_ports()
        public: dict[str, Any] = {"address": address, "port": servers.free_port(address, database_port)}
        pooled, password = bool(servers.find_programs("pgbouncer")), kept_password(home / "database-password")
        postgresql = PostgreSQL(
            folder=home / "postgresql",
            password=kept_password(home / "superuser-password"),
            settings={"max_connections": 100 if pooled else _DIRECT_CONNECTIONS},
            **shared | ({} if pooled else public),
        )
        started: list[Daemon] = [running.enter_context(postgresql)]
        postgresql.provide(DATABASE_NAME, USER_NAME, password)
        if pooled:
            pooler = PgBouncer(
                folder=home / "pgbouncer", postgresql=postgresql, user=USER_NAME, password=password, **shared | public
            )
            started.append(running.enter_context(pooler))
        redis = Redis(
            folder=home / "redis",
            password=kept_password(home / "broker-password"),
            address=address,
            port=servers.free_port(address, broker_port),
            **shared,
        )
        started.append(running.enter_context(redis))
        access = ClusterAccess(
            hosts=_hosts(address),
            database_port=public["port"],
            database_password=password,
            broker_port=redis.port,
            broker_password=redis.password,
            certificate=certificate.public if certificate else "",
        )
        servers.write_secret(self.file, access.as_toml())
        return started

    def _start_workers(self, running: ExitStack) -> list[Daemon]:
        """They stop first and all at once, while the database can still take their runs back."""
        workers: list[Daemon] = [
            _LocalWorker(folder=self._home / f"worker-{number + 1}", cluster=self.file)
            for number in range(self._workers)
        ]
        for worker in workers:
            running.callback(worker.wait)
        for worker in workers:
            running.callback(worker.ask_to_stop)
            worker.start()
        return workers

    def _last_ports(self) -> tuple[int, int]:
        """They are used again if they are free, so that copies of the file stay right."""
        with suppress(PuzzlemillError):
            last = ClusterFile(self.file).read()
            return last.database_port, last.broker_port
        return 0, 0


def _check_address(address: str) -> None:
    try:
        servers.free_port(address)
    except (OSError, ValueError):
        raise UsageError(f"--listen: {address} is not an address of this host; 0.0.0.0 means all of them") from None


def _hosts(address: str) -> list[str]:
    """For all interfaces, the host's name and then its addresses, since not every network knows its machines' names."""
    if address not in ("0.0.0.0", "::"):
        return [address]
    family = socket.AF_INET6 if address == "::" else socket.AF_INET
    own = [each for card in psutil.net_if_addrs().values() for each in card if each.family == family]
    parsed = [ipaddress.ip_address(each.address) for each in own]
    outward = [each for each in parsed if not (each.is_loopback or each.is_link_local)]
    return [socket.gethostname(), *map(str, outward or parsed)]


def _allow_many_sockets() -> None:
    """The usual limit of 1,024 is too low for PgBouncer, which inherits it."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
