"""The faults that the soak deals to a cluster."""

import random
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

from puzzlemill.scheduler.broker import queue_name
from tests.support.mill import Mill, family_of, signal_each
from tests.support.proxy import Proxy

LEASE = 4
SOLVERS = Path(__file__).with_name("soak_solvers.py")
_LONG_PAUSE = 7
"""Longer than the lease, and than a connection may be silent."""


class Faults:
    """Two workers that reach PostgreSQL through a proxy. Each public method is one kind of fault."""

    def __init__(self, mill: Mill, proxy: Proxy, rng: random.Random) -> None:
        self.mill, self.proxy, self.rng = mill, proxy, rng
        self.workers = [self._new_worker() for _ in range(2)]

    def kill_solver(self) -> None:
        self._kill_one([each for each in family_of(self.rng.choice(self.workers))[1:] if not _children(each)])

    def kill_pool_process(self) -> None:
        self._kill_one(_children(psutil.Process(self.rng.choice(self.workers).pid)))

    def kill_worker(self) -> None:
        self._replace(signal.SIGKILL)

    def stop_worker(self) -> None:
        self._replace(signal.SIGTERM)

    def pause_worker(self) -> None:
        _pause(self.rng.choice(self.workers))

    def pause_postgresql(self) -> None:
        _pause(self.mill.postgresql.process)

    def pause_redis(self) -> None:
        _pause(self.mill.redis.process)

    def silence_connections(self) -> None:
        self.proxy.silence()

    def lock_table(self) -> None:
        with self.mill.database.read() as connection:
            connection.exec_driver_sql("LOCK TABLE runs")
            time.sleep(_LONG_PAUSE)

    def restart_redis(self) -> None:
        self._restart(self.mill.redis, signal.SIGKILL)

    def crash_postgresql(self) -> None:
        self._restart(self.mill.postgresql, signal.SIGQUIT)

    def send_junk(self) -> None:
        self.mill.redis.client().lpush(queue_name(self.rng.choice(self.workers).name), self.rng.randbytes(40), "{}")

    def damage_cache(self) -> None:
        """Cut some compiled kernels short, and start a worker that has to load them."""
        kernels = sorted(Path(self.mill.environment["PUZZLEMILL_CACHE_DIR"]).rglob("*.nb[ci]"))
        for path in self.rng.sample(kernels, min(3, len(kernels))):
            with suppress(FileNotFoundError):
                path.write_bytes(path.read_bytes()[: self.rng.choice((0, 100))])
        self.stop_worker()

    def _new_worker(self):
        database = self.proxy.url(self.mill.database_url)
        return self.mill.worker("--concurrency", "2", "--plugin", SOLVERS, "--database", database)

    def _kill_one(self, processes: list[psutil.Process]) -> None:
        with suppress(psutil.NoSuchProcess, IndexError):
            self.rng.choice(processes).kill()

    def _replace(self, number: int) -> None:
        worker = self.workers.pop(self.rng.randrange(len(self.workers)))
        worker.send_signal(number)
        worker.wait(60)
        self.workers.append(self._new_worker())

    def _restart(self, server, number: int) -> None:
        server.stop(number)
        time.sleep(self.rng.random())
        server.start()


def _children(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return process.children()
    return []


def _pause(process) -> None:
    family = family_of(process)
    for number, seconds in ((signal.SIGSTOP, _LONG_PAUSE), (signal.SIGCONT, 0)):
        signal_each(family, number)
        time.sleep(seconds)
