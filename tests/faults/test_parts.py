"""A split run outlives its workers and its database, and its bound is never too high."""

import json
import signal
from contextlib import contextmanager

from sqlalchemy import text, update

from puzzlemill import parse
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.models.clock import now
from puzzlemill.models.tables import PartRow, SplitRow
from puzzlemill.puzzles.tiles.pattern_layouts import ready_layout
from puzzlemill.puzzles.tiles.pattern_search import PatternSearch
from tests.faults.conftest import LONG_LEASE, results
from tests.support.audit import assert_nothing_lost, audited
from tests.support.mill import Mill, family_of, logged, signal_each
from tests.support.services import PostgreSQL, until

BOARD = "0 12 8 4/15 11 7 3/14 10 6 2/13 9 5 1"
"""Its proof takes over a thousand million nodes, so it outlasts the test."""


@contextmanager
def frozen(mill, slots):
    """So many slots hold a part, and none can claim or record during the block."""
    while True:
        until(lambda: mill.query(f"SELECT 1 FROM splits WHERE held = {slots}"), pause=0.01)
        with mill.database.write() as connection:
            if connection.scalar(text("SELECT held FROM splits FOR UPDATE")) == slots:
                yield
                return


def kill(worker):
    signal_each(family_of(worker), signal.SIGKILL)
    worker.wait(60)


def change(mill, statement):
    with mill.database.write() as connection:
        connection.execute(statement)


def finished_iterations(mill):
    """The nodes of each."""
    return json.loads(mill.query("SELECT state FROM splits")[0].state)[1]


def test_a_split_run_outlives_all_its_workers_and_a_restart_of_the_database(tmp_path, redis):
    with PostgreSQL(durable=False) as server, Mill(tmp_path, database=server.new_database(), broker=redis.url) as mill:
        first = audited(mill, LONG_LEASE).worker("--concurrency", "2")
        batch = mill.detach("--board", BOARD, "--solver", "ida", "--slots", "all", "--time-limit", "1h")
        with frozen(mill, slots=2):
            kill(first)
        before = finished_iterations(mill)
        change(mill, update(SplitRow).values(required_table="huge"))
        change(mill, update(PartRow).where(PartRow.lease.is_not(None)).values(lease_expires_at=now(-1)))
        second = mill.worker()
        until(lambda: logged(second, "lacks the table huge") and mill.count("status = 'queued'"))
        assert not logged(second, "claimed")

        change(mill, update(SplitRow).values(required_table=None))
        with frozen(mill, slots=1):
            processes = family_of(second)
            signal_each(processes, signal.SIGSTOP)
        server.stop(signal.SIGQUIT)
        signal_each(processes, signal.SIGCONT)
        until(lambda: logged(second, "Waiting"))
        server.start()
        mill.database.close()
        until(lambda: len(finished_iterations(mill)) > len(before))
        mill.run("cancel", batch)
        (run,), sizes = results(mill, batch), finished_iterations(mill)
        assert (run["status"], run["workers"]) == ("cancelled", [first.name, second.name])
        assert_nothing_lost(mill)

    (puzzle,), tracker = parse(BOARD), Tracker()
    unsplit = PatternSearch(puzzle, ready_layout(puzzle))
    unsplit.solve(tracker, sum(sizes) + 1)
    assert (sizes, run["lower_bound"]) == (unsplit.sizes[:-1], tracker.lower_bound)
