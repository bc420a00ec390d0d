"""100,000 runs under a random fault every few seconds: `python -m benchmarks.soak [soak|recovery]`.

SOAK_SEED picks the faults. Everything runs on loopback, and ends within fifteen minutes.
"""

import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress

import psutil
from puzzlemill.scheduler.broker import queue_name

from benchmarks.harness import cluster, main, report
from puzzlemill.core.errors import ServiceError
from tests.support.audit import ENDED, audited, lost_and_doubled
from tests.support.mill import Mill, family_of
from tests.support.samples import PLUGINS, WITH_PLUGINS
from tests.support.services import until

RUNS, LEASE, LONGEST = 100_000, 4, 900


class Faults:
    def __init__(self, mill: Mill, rng: random.Random) -> None:
        self.mill, self.rng = mill, rng
        self.workers = [self.new_worker() for _ in range(2)]

    def new_worker(self):
        return self.mill.worker("--concurrency", "2", *PLUGINS)

    def kill_solver(self) -> None:
        self._kill_one(generation=2)

    def kill_pool_process(self) -> None:
        self._kill_one(generation=1)

    def kill_worker(self) -> None:
        self._replace(signal.SIGKILL)

    def stop_worker(self) -> None:
        self._replace(signal.SIGTERM)

    def pause_worker(self) -> None:
        family = family_of(self.rng.choice(self.workers))
        for number, seconds in ((signal.SIGSTOP, LEASE + 2), (signal.SIGCONT, 0)):
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(number)
            time.sleep(seconds)

    def restart_redis(self) -> None:
        self.mill.redis.stop(signal.SIGKILL)
        time.sleep(self.rng.random())
        self.mill.redis.start()

    def crash_postgresql(self) -> None:
        self.mill.postgresql.stop(signal.SIGQUIT)
        time.sleep(self.rng.random())
        self.mill.postgresql.start()

    def send_junk(self) -> None:
        self.mill.redis.client().lpush(queue_name("default"), self.rng.randbytes(40), "{}")

    def _kill_one(self, generation: int) -> None:
        with suppress(psutil.NoSuchProcess, IndexError):
            process = family_of(self.rng.choice(self.workers))[0]
            for _ in range(generation):
                process = self.rng.choice(process.children())
            process.kill()

    def _replace(self, number: int) -> None:
        worker = self.workers.pop(self.rng.randrange(len(self.workers)))
        worker.send_signal(number)
        worker.wait(60)
        self.workers.append(self.new_worker())


def soak() -> None:
    rng, dealt, began = random.Random(int(os.environ.get("SOAK_SEED", "0"))), Counter(), time.monotonic()
    kinds = [name for name in vars(Faults) if not name.startswith(("_", "new_"))]
    with cluster() as mill:
        faults, deck = Faults(audited(mill, LEASE), rng), []
        mill.detach(*WITH_PLUGINS, "--solver", "sleeper:seconds=0.002", "--restarts", RUNS)
        while time.monotonic() - began < LONGEST:
            time.sleep(rng.uniform(1, 4))
            with suppress(ServiceError):
                if mill.count(ENDED) == RUNS:
                    break
            deck = deck or rng.sample(kinds, len(kinds))
            dealt[deck[-1]] += 1
            getattr(faults, deck.pop())()
        (lost, doubled), solved = lost_and_doubled(mill), mill.count("status = 'solved'")
        alive = all(worker.poll() is None for worker in faults.workers)
    measured = f"{dealt.total()} faults of {len(dealt)} kinds in {time.monotonic() - began:.0f} s: "
    measured += f"{solved:,} solved, {lost} lost, {doubled} doubled"
    report("soak of 100,000 runs", measured, "none lost or doubled", solved == RUNS and not doubled and alive)


def recovery() -> None:
    delays = []
    with cluster() as mill:
        workers = [audited(mill, LEASE).worker(*PLUGINS)]
        for seed in range(5):
            batch = mill.detach(*WITH_PLUGINS, "--solver", "sleeper:seconds=1000", "--seed", seed)
            until(lambda: mill.count("status = 'running'"))
            workers.append(mill.worker(*PLUGINS))
            workers.pop(0).kill()
            died = time.time()
            until(lambda: mill.count("status = 'running' AND attempts = 2"))
            delays.append(mill.query("SELECT max(moment) FROM audit WHERE status = 'running'")[0][0] - died)
            mill.run("cancel", batch)
            until(lambda: not mill.count("status = 'running'"))
    report(
        f"a dead worker's run restarts, lease {LEASE} s",
        f"after at most {max(delays):.1f} s in 5 trials",
        "the lease + 5 s",
        max(delays) <= LEASE + 5,
    )


if __name__ == "__main__":
    main({"soak": soak, "recovery": recovery})
