"""A million runs under a random fault every few seconds: `python -m benchmarks.soak [soak|recovery]`.

SOAK_RUNS sets another number of runs, and SOAK_SEED picks the faults. Everything runs on loopback. The faults go on
until the runs have ended and each kind has been dealt, or for an hour at most.
"""

import os
import random
import time
from collections import Counter
from contextlib import suppress

import puzzlemill
from benchmarks.faults import LEASE, SOLVERS, Faults
from benchmarks.harness import cluster, main, report
from puzzlemill.core.errors import ServiceError
from tests.support.audit import audited, lost_and_doubled
from tests.support.mill import Mill
from tests.support.proxy import Proxy
from tests.support.samples import ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.services import until

RUNS, LONGEST = int(os.environ.get("SOAK_RUNS", "1000000")), 3600
KINDS = [name for name in vars(Faults) if not name.startswith("_")]
_NOTE_IMPROVEMENTS = (
    "CREATE TABLE stored (run BIGINT, attempt INT, length INT)",
    """CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO stored VALUES (NEW.id, NEW.attempts, NEW.length); RETURN NULL; END $$""",
    """CREATE TRIGGER note AFTER UPDATE OF length ON runs FOR EACH ROW
        WHEN (NEW.status IN ('queued', 'running') AND NEW.length IS NOT NULL) EXECUTE FUNCTION note()""",
)
_IMPROVEMENTS = """
    SELECT count(*), count(*) FILTER (WHERE attempt < attempts),
        count(*) FILTER (WHERE moves IS NULL OR runs.length IS NULL OR runs.length > stored.length)
    FROM stored JOIN runs ON runs.id = stored.run
"""


def soak() -> None:
    rng, began = random.Random(int(os.environ.get("SOAK_SEED", "0"))), time.monotonic()
    with cluster() as mill, Proxy(mill.postgresql) as proxy:
        _prepare(mill)
        faults = Faults(mill, proxy, rng)
        mill.detach("--board", ONE_MOVE, "--plugin", SOLVERS, "--solver", "brief", "--restarts", RUNS)
        dealt = _deal(faults, rng)
        until(lambda: not _open_batches(mill), 300, 1)
        (lost, doubled), solved = lost_and_doubled(mill), mill.count("batch_id = 1 AND status = 'solved'")
        ((stored, outlived, forgotten),) = mill.query(_IMPROVEMENTS)
        # A run of several seconds may well meet three faults.
        spoilt = mill.query("SELECT error FROM runs WHERE status <> 'solved' AND attempts < 3")
        alive = all(worker.poll() is None for worker in faults.workers)
    measured = f"{dealt.total()} faults of {len(dealt)} kinds in {time.monotonic() - began:.0f} s: "
    measured += f"{solved:,} solved, {lost} lost, {doubled} doubled"
    report(f"soak of {RUNS:,} runs", measured, "none lost or doubled", solved == RUNS and not lost + doubled and alive)
    measured = f"{stored} stored, {outlived} of them by attempts that were lost; {forgotten} lost"
    report("improvements during the soak", measured, "none lost", stored > 0 and not forgotten)
    report("runs that a fault spoilt", f"{len(spoilt)} {spoilt[:1] or ''}", "none", not spoilt)


def _prepare(mill: Mill) -> None:
    """Triggers note every result and improvement, and the cache that gets damaged is the soak's own."""
    with audited(mill, LEASE).database.write() as connection:
        for statement in _NOTE_IMPROVEMENTS:
            connection.exec_driver_sql(statement)
    mill.environment["PUZZLEMILL_CACHE_DIR"] = str(mill.folder / "cache")
    mill.run("solve", "--board", ONE_MOVE, "--solver", "bfs")


def _deal(faults: Faults, rng: random.Random) -> Counter[str]:
    """Before each fault, submit a run that improves slowly and one that needs compiled kernels."""
    mill, dealt, deck, deadline = faults.mill, Counter[str](), [], time.monotonic() + LONGEST
    with puzzlemill.connect(mill.database_url, mill.redis.url) as client:
        while time.monotonic() < deadline and (len(dealt) < len(KINDS) or 1 in _open_batches(mill)):
            with suppress(ServiceError):
                client.submit(boards=ONE_MOVE, solvers=["fickle", "bfs"], plugins=[SOLVERS], rerun=True)
            time.sleep(rng.uniform(3, 8))
            deck = deck or rng.sample(KINDS, len(KINDS))
            with suppress(ServiceError):  # The table's lock may not be had in time.
                getattr(faults, kind := deck.pop())()
                dealt[kind] += 1
    return dealt


def _open_batches(mill: Mill) -> list[int]:
    found = mill.query("SELECT id FROM batches WHERE finished_at IS NULL AND submitted_at IS NOT NULL")
    return [batch for (batch,) in found]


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
