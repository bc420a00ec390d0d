"""Solvers misbehave."""

from tests.faults.conftest import all_solved, open_gate, waiting_solver
from tests.support.audit import assert_nothing_lost
from tests.support.samples import WITH_PLUGINS
from tests.support.services import until

FAULTS = {
    "hang": ("timeout", None),
    "crash": ("error", "signal 11"),
    "exit": ("error", "exited with code 3"),
    "eat": ("out_of_memory", None),
    "flood": ("timeout", None),
    "babble": ("error", "sent nonsense"),
    "raise": ("error", "ValueError: bad \\x00 \\ud800 text"),
    "nonsense": ("error", "{'moves': 42} is not a list of moves"),
}


def test_a_solver_that_misbehaves_costs_only_its_own_run(mill):
    solvers = [word for fault in FAULTS for word in ("--solver", f"rogue:fault={fault},only=5")]
    limits = ("--time-limit", "700ms", "--clock", "cpu", "--memory-limit", "50MB")
    done = mill.run("submit", *WITH_PLUGINS, *solvers, "--restarts", 12, *limits)
    assert len(done.stderr) < 100_000
    assert "\x1b" not in done.stderr
    for record in mill.records("history"):
        if record["seed"] == 5:
            status, error = FAULTS[record["params"]["fault"]]
            assert record["status"] == status, record
            assert error in record["error"] if error else record["error"] is None
        else:
            assert (record["status"], record["attempts"]) == ("solved", 1), record
    assert mill.count("attempts = 3") == 2
    assert_nothing_lost(mill)


def test_a_slow_run_does_not_hold_its_chunk_mates(mill):
    client = mill.start("submit", *WITH_PLUGINS, "--solver", "gated:only=150", "--restarts", 400, "--jobs", 2)
    waiting_solver(mill)
    until(lambda: mill.count("status = 'solved'") == 399)
    open_gate(mill)
    assert client.wait(60) == 0
    assert all_solved(mill.records("history"), 400)
    assert_nothing_lost(mill)
