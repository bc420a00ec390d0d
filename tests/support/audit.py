"""A trigger that notes every write of a run's status, and so shows a result that was stored twice."""

from contextlib import suppress

import psutil

from tests.support.services import until

ENDED = "status NOT IN ('queued', 'running')"
_SQLITE = [
    "CREATE TABLE audit (run INTEGER, status TEXT, worker INTEGER, moment REAL)",
    """CREATE TRIGGER audit AFTER UPDATE OF status ON runs BEGIN
        INSERT INTO audit VALUES (NEW.id, NEW.status, NEW.worker_id, (julianday('now') - 2440587.5) * 86400); END""",
]
_POSTGRESQL = [
    "CREATE TABLE audit (run BIGINT, status TEXT, worker BIGINT, moment FLOAT)",
    """CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO audit VALUES (NEW.id, NEW.status, NEW.worker_id, extract(epoch FROM clock_timestamp()));
        RETURN NULL; END $$""",
    "CREATE TRIGGER audit AFTER UPDATE OF status ON runs FOR EACH ROW EXECUTE FUNCTION audit()",
]


def audited(mill, lease=3):
    """The mill, with the trigger and a short lease."""
    mill.environment["PUZZLEMILL_LEASE_SECONDS"] = str(lease)
    with mill.database.write() as connection:
        for statement in _SQLITE if mill.database.is_sqlite else _POSTGRESQL:
            connection.exec_driver_sql(statement)
    return mill


def lost_and_doubled(mill):
    """How many runs of published batches have no result, and how many were given more than one."""
    published = "batch_id IN (SELECT id FROM batches WHERE submitted_at IS NOT NULL)"
    lost = mill.count(f"{published} AND NOT {ENDED}")
    ((written, distinct),) = mill.query(f"SELECT count(*), count(DISTINCT run) FROM audit WHERE {ENDED}")
    assert distinct == mill.count(ENDED), "the audit has missed a result"
    return lost, written - distinct


def processes_in(mill):
    """Whatever runs in the mill's folder: all that it started, and all that those started."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd() == str(mill.folder) and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def assert_nothing_lost(mill):
    """Every run has exactly one result; the workers stop when asked; no process is left behind."""
    assert lost_and_doubled(mill) == (0, 0)
    for process in [process for process in mill.started if process.poll() is None]:
        process.terminate()
        assert process.wait(60) == 0, process.log.read_text()
    until(lambda: not processes_in(mill), 20)
