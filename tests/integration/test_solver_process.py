"""What a slot relies on from its solver processes."""

import os
import random
import signal
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
import pytest

import puzzlemill
from puzzlemill.core import registry
from puzzlemill.core.solving import limits as limits_module
from puzzlemill.core.solving.limits import Limits
from puzzlemill.core.solving.result import Findings
from puzzlemill.plugins import definitions, loading
from puzzlemill.worker.process.child import MOST_CHILDREN
from tests.support.mill import EXAMPLES
from tests.support.plugins import detour
from tests.support.samples import ENDLESS, ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.services import until
from tests.support.supervised import bench_with

MB = 1 << 20


@pytest.fixture
def bench(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with bench_with(PLUGINS[1]) as bench:
        yield bench


def at_gate(folder=Path()):
    return next((psutil.Process(int(path.name.partition("-")[2])) for path in folder.glob("waiting-*")), None)


@pytest.mark.parametrize("then", ["sleep", "hang"])
def test_what_a_run_has_found_is_handed_over_while_it_runs(bench, then):
    (run,) = bench.begin(f"improver:then={then}")
    news = bench.poll_until(lambda: (news := bench.supervisor.news()) and news.findings.moves == detour(2) and news)
    assert [point.length for point in news.improvements] == [5, 3]
    assert bench.supervisor.news() is None
    bench.supervisor.cancel(run)
    (outcome,) = bench.finish()
    assert (outcome.result.length, outcome.result.stopped_by, outcome.result.complete) == (3, "cancel", False)


def test_compiled_search_hands_over_its_solution_and_its_bound(bench):
    (run,) = bench.begin(bench.spec("auto", ENDLESS))
    news = bench.poll_until(lambda: (news := bench.supervisor.news()) and all(news.findings[:2]) and news)
    assert puzzlemill.verify(puzzlemill.parse(ENDLESS)[0], news.findings.moves)
    assert news.improvements[-1][1:3] == (len(news.findings.moves), news.findings.lower_bound)
    bench.supervisor.cancel(run)
    assert bench.finish()[0].result.length <= len(news.findings.moves)


def test_only_auto_goes_on_from_a_head_start_and_is_then_not_reusable(bench):
    start = Findings(["R"], 1)
    fresh, resumed, other = bench.results(
        "auto", bench.spec("auto", head_start=start), bench.spec("sleeper", head_start=start)
    )
    assert (fresh.optimal, fresh.complete) == (True, True)
    assert (resumed.moves, resumed.optimal, resumed.expanded, resumed.complete) == (["R"], True, 0, False)
    assert (other.length, other.lower_bound, other.stopped_by) == (3, None, None)


def test_quick_runs_keep_their_own_results_and_do_not_wait_for_a_slow_one(bench):
    rng, boards = random.Random(0), puzzlemill.parse(ONE_MOVE)
    for _ in range(150):
        board, state = boards[0], boards[0].start
        for _ in range(8):
            state = board.apply(state, rng.choice(board.legal_moves(state)))
        boards.append(replace(board, tiles=state))
    *quick, slow, _ = bench.begin(*[bench.spec("bfs", board) for board in [*boards, ENDLESS, boards[0]]])
    outcomes = []
    while len(outcomes) < len(quick):
        outcomes += bench.supervisor.poll()
    assert ([each.run for each in outcomes], bench.supervisor.current) == (quick, slow)
    bench.supervisor.cancel(slow)
    assert [(each.run, each.result.status) for each in bench.finish()] == [(slow, "cancelled")]
    untimed = partial(replace, solve_seconds=0, cpu_seconds=0)
    alone = [puzzlemill.solve(registry.decode(run.family, run.content), "bfs") for run in quick]
    assert [untimed(each.result) for each in outcomes] == list(map(untimed, alone))


def test_a_crash_among_quick_runs_costs_only_the_run_that_caused_it(bench):
    quick = [bench.spec("bfs") for _ in range(5)]
    bench.begin(*quick, bench.spec("auto", head_start=Findings(None, "no number")), bench.spec("bfs"))
    fates = [(each.result.status, each.lost) for each in bench.finish()]
    assert fates == [("solved", False)] * 5 + [("error", True)]


def test_a_cancel_ends_a_chunk_of_runs_that_are_too_short_to_listen(bench):
    bench.results("sleeper:seconds=0.01")
    runs, outcomes = bench.begin(*["sleeper:seconds=0.01"] * 100), []
    while not outcomes:
        outcomes += bench.supervisor.poll()
    while run := bench.supervisor.current:
        bench.supervisor.cancel(run)
        outcomes += bench.supervisor.poll()
    assert len(outcomes) < len(runs) / 2


def test_a_late_cancel_spares_the_next_run(bench):
    first, _ = bench.begin(bench.spec("gated:gate=first"), "gated")
    bench.poll_until(at_gate)
    with bench.supervisor._lock:  # The parent hears nothing until the child is in the second run.
        (waiting,) = Path().glob("waiting-*")
        waiting.unlink()
        Path("first").touch()
        until(at_gate)
        bench.supervisor.cancel(first)
        bench.supervisor._driver.cancel()
    time.sleep(0.2)
    Path("gate").touch()
    assert [(each.result.status, each.result.stopped_by) for each in bench.finish()] == [("solved", None)] * 2


@pytest.mark.parametrize(
    ("fault", "limits", "status"),
    [("eat", Limits(memory_bytes=50 * MB), "out_of_memory"), ("hang", Limits(seconds=0.1, clock="cpu"), "timeout")],
)
def test_limits_hold_while_the_slot_waits_for_something_else(bench, fault, limits, status):
    bench.begin(f"gated:then={fault}", limits=limits)
    solver = until(at_gate)
    Path("gate").touch()
    until(lambda: not solver.is_running())
    assert [outcome.result.status for outcome in bench.finish()] == [status]


def test_the_cpu_clock_spares_a_short_sleep_but_ends_an_endless_one(bench, monkeypatch):
    monkeypatch.setattr(limits_module, "_WALL_EXTRA_SECONDS", 0)  # Here only: the parent is the one that ends it.
    (result,) = bench.results("sleeper:seconds=0.3", limits=Limits(seconds=0.2, clock="cpu"))
    assert (result.status, result.stopped_by) == ("solved", None)
    (result,) = bench.results("rogue:fault=sleep", limits=Limits(seconds=0.05, clock="cpu"))
    assert (result.status, result.stopped_by) == ("timeout", "time")


def test_time_that_a_solver_is_suspended_does_not_count(bench):
    bench.begin("gated", limits=Limits(seconds=2))
    solver = bench.poll_until(at_gate)
    solver.suspend()
    deadline = time.monotonic() + 3.2
    bench.poll_until(lambda: time.monotonic() > deadline)
    solver.resume()
    Path("gate").touch()
    (outcome,) = bench.finish()
    assert (outcome.result.status, outcome.result.stopped_by) == ("solved", None)
    assert outcome.result.solve_seconds < 2


def test_a_suspended_client_suspends_its_solver_and_its_clock(local):
    client = local.start("solve", *WITH_PLUGINS, "--solver", "gated", "--time-limit", "3s", "--format", "jsonl")
    solver = until(lambda: at_gate(local.folder))
    os.killpg(client.pid, signal.SIGSTOP)
    until(lambda: solver.status() == psutil.STATUS_STOPPED)
    time.sleep(4)
    os.killpg(client.pid, signal.SIGCONT)
    local.write("gate", "")
    assert client.wait(60) == 0
    assert '"status": "solved"' in client.out.read_text()


def test_peak_memory_does_not_depend_on_what_ran_before(bench):
    results = bench.results(*(f"hoarder:keep={keep}" for keep in ("true", "true", "false", "false")))
    assert [result.peak_memory_bytes / MB for result in results] == pytest.approx([30] * 4, abs=5)


def test_a_plugins_subprocesses_count_and_are_ended(bench):
    (result,) = bench.results("delegator")
    assert result.status == "solved"
    assert result.cpu_seconds >= 0.3
    assert result.peak_memory_bytes > 100 * MB
    until(lambda: not psutil.pid_exists(int(Path("daemon").read_text())))
    (result,) = bench.results("delegator", limits=Limits(memory_bytes=60 * MB))
    assert result.status == "out_of_memory"


def test_a_solver_can_ask_for_its_time_and_no_run_of_users_code_is_reusable(bench):
    results = bench.results("punctual", "sleeper:seconds=0")
    assert [(result.status, result.complete) for result in results] == [("solved", False)] * 2


def test_a_broken_installation_is_the_workers_fault_and_a_plugins_error_is_not(tmp_path, monkeypatch):
    (tmp_path / "numba.py").write_text("raise ImportError('Numba is broken')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with bench_with(PLUGINS[1]) as bench:
        bench.begin("bfs", "rogue:fault=raise")
        built_in, plugin = bench.finish()
    assert "Numba is broken" in built_in.result.error
    assert (built_in.worker_fault, plugin.worker_fault, plugin.result.status) == (True, False, "error")


def test_plugins_keep_their_own_helpers_however_late_they_import_them(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_families", dict(registry._families))
    monkeypatch.setattr(loading, "defined", {})
    monkeypatch.setattr(definitions, "defined", loading.defined)
    family = (EXAMPLES / "pancakes.py").read_text().partition("@puzzlemill.heuristic")[0]
    for name, moves in (("one", "R"), ("two", "L R R")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "helpers.py").write_text("def moves():\n    from data import MOVES\n    return MOVES")
        (tmp_path / name / "data.py").write_text(f"MOVES = {moves!r}")
        (tmp_path / name / "own.py").write_text(
            family.replace('family("pancakes")', f'family("{name}")')
            + f"import helpers\nPancakes.goal_name = property(lambda self: helpers.moves())\n"
            f"solve = puzzlemill.solver('{name}', families='tiles')(lambda puzzle: helpers.moves())"
        )
    with bench_with(tmp_path / "one/own.py", tmp_path / "two/own.py") as bench:
        assert [result.length for result in bench.results("one", "two", "one")] == [1, 3, 1]
    assert [puzzlemill.parse("pancakes=2-1", family=name)[0].goal_name for name in ("one", "two")] == ["R", "L R R"]


def test_many_entrants_share_a_few_processes(tmp_path):
    for number in range(30):
        (tmp_path / f"s{number}.py").write_text(f"def solve(puzzle): return ['U', 'D'] * {number} + ['R']")
    before = len(psutil.Process().children(recursive=True))
    with bench_with(plugins_from=[tmp_path]) as bench:
        results = bench.results(*(f"s{number}" for number in range(30)))
        assert len(psutil.Process().children(recursive=True)) - before <= 2 * MOST_CHILDREN
    assert [result.length for result in results] == list(range(1, 61, 2))
