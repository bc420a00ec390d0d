"""Slurm and systemd signal each process of a job in turn, so a solver may die before its worker hears of the stop."""

import signal
import time

import pytest

from tests.faults.conftest import waiting_solver
from tests.support.mill import family_of, signal_each
from tests.support.samples import ONE_MOVE, PLUGINS

WAITING_ENTRANT = """
import os, pathlib, time
def solve(puzzle):
    pathlib.Path({folder!r}, f"waiting-{{os.getpid()}}").touch()
    time.sleep(1000)
"""


def waiting_code(mill, kind):
    """The options that load a solver `gated`, whose innermost process waits."""
    if kind == "plug-in":
        return PLUGINS
    if kind == "entrant":
        mill.write("class/gated.py", WAITING_ENTRANT.format(folder=str(mill.folder)))
        return "--plugins-from", "class", "--trust-entrants"
    mill.write("program.sh", f": > {mill.folder}/waiting-$$; exec sleep 1000")
    mill.write("script.sh", f"sh {mill.folder}/program.sh; exit $?")
    return "--program", f"gated=sh {mill.folder}/{kind}.sh"


@pytest.mark.parametrize(
    ("whom", "kind", "first"),
    [
        ("cluster", "plug-in", "solver"),
        ("cluster", "plug-in", "keeper"),
        ("cluster", "program", "solver"),
        ("cluster", "entrant", "solver"),
        ("local", "script", "solver"),
    ],
)
def test_a_run_that_is_ended_along_with_its_job_is_handed_back(whom, kind, first, request):
    mill = request.getfixturevalue(whom)
    code = waiting_code(mill, kind)
    submission = ("--board", ONE_MOVE, *code, "--solver", "gated")
    if whom == "local":
        job = mill.start("submit", *submission)
    else:
        job = mill.worker(*code)
        mill.detach(*submission)
    solver = waiting_solver(mill)
    processes = family_of(job)
    (solver.parent() if first == "keeper" else solver).terminate()
    time.sleep(0.3)
    signal_each(reversed(processes), signal.SIGTERM)
    assert job.wait(60) == (130 if whom == "local" else 0)
    assert mill.query("SELECT status, attempts, error FROM runs") == [("queued", 0, None)]


def test_a_program_that_alone_is_terminated_has_failed(local):
    local.write("program.sh", "kill $$")
    program = ("--program", f"own=sh {local.folder}/program.sh")
    (record,) = local.records("submit", "--board", ONE_MOVE, *program, "--solver", "own", code=1)
    assert (record["status"], record["attempts"]) == ("error", 1)
    assert "was ended by signal 15" in record["error"]
