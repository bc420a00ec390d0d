"""Short commands stay quick. Imports are most of their time, so these tests look at what is imported, and when."""

import json
import subprocess
import sys
from threading import Barrier

import pytest

import puzzlemill
from puzzlemill.core.system import events
from tests.support.samples import ONE_MOVE, UNSOLVABLE

WATCHED = """
import atexit, json, sys
starts = []
sys.addaudithook(lambda event, details: event == "subprocess.Popen" and starts.append((details[1], list(sys.modules))))
atexit.register(lambda: print(json.dumps([list(sys.modules), starts])))
from puzzlemill.cli.main import main
main()
"""
SLOW = {"alembic", "celery", "numba", "numpy", "psycopg", "sqlalchemy.dialects.postgresql", "tenacity"}
FOR_WORK = {"psutil", "puzzlemill.scheduler.running.leases", "puzzlemill.scheduler.submitting.submit"}


def watch(mill, *arguments):
    """The modules that the command imported; and each command that it started, with the modules imported by then."""
    command = [sys.executable, "-P", "-c", WATCHED, *arguments]
    done = subprocess.run(command, cwd=mill.folder, env=mill.environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    modules, starts = json.loads(done.stdout.splitlines()[-1])
    return set(modules), starts


def test_verify_loads_no_database_and_no_solver(local):
    modules, _ = watch(local, "verify", local.write("board.txt", ONE_MOVE), local.write("moves.txt", "8"))
    assert not modules & (SLOW | FOR_WORK | {"sqlalchemy", "puzzlemill.cli.commands.submit"})


def test_status_loads_only_what_a_query_needs(local):
    local.detach("--board", ONE_MOVE)
    modules, _ = watch(local, "status")
    assert not modules & (SLOW | FOR_WORK)


@pytest.mark.parametrize("command", ["solve", "submit"])
def test_the_solver_process_loads_numba_while_the_command_loads_sqlalchemy(local, command):
    modules, starts = watch(local, command, "--board", UNSOLVABLE)
    (keeper,) = [(words, loaded) for words, loaded in starts if "puzzlemill.worker.process" in words]
    assert "numba" in keeper[0]
    assert "sqlalchemy" not in keeper[1]
    assert "numba" not in modules


def test_local_slots_start_on_different_families_so_that_they_compile_side_by_side(local, monkeypatch):
    claimed, both = [], Barrier(2, timeout=60)

    def hold_first_claims(event, **fields):
        if event == "claimed" and len(claimed) < 2:
            claimed.append(fields["run"])
            both.wait()

    monkeypatch.setattr(events, "info", hold_first_claims)
    boards = [UNSOLVABLE, "3 2 1/4 5 6/7 8 0", "ooooooooooooooooAAoooooooooooooooooo"]  # None needs a kernel.
    with puzzlemill.connect(local.database_url) as client:
        batch = client.submit(boards=boards, jobs=2, detach=False)
        assert {run.family for run in batch.runs() if run.run in claimed} == {"tiles", "rushhour"}
