import statistics
from datetime import datetime

import pytest

import puzzlemill
from tests.support.mill import EXAMPLES, family_of, logged
from tests.support.samples import ENDLESS, ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.services import until

MARKET = EXAMPLES / "rushhour/market-day-6x6.csv"
SLEEPING = (*WITH_PLUGINS, "--solver", "sleeper")


def statuses(records):
    return {record["status"] for record in records}


def test_more_restarts_run_only_the_new_seeds_and_workers_do_not_matter(mill):
    first = mill.records("submit", MARKET, "--solver", "shorten", "--solver", "bfs", "--restarts", 5, "--seed", 10)
    assert [record["seed"] for record in first] == [10, None, 11, 12, 13, 14]
    more = mill.records("submit", MARKET, "--solver", "shorten", "--restarts", 8, "--seed", 10)
    assert [record["reused"] for record in more] == [True] * 5 + [False] * 3
    (puzzle,) = puzzlemill.load(MARKET)
    assert [record["moves"] for record in more] == [
        puzzlemill.solve(puzzle, "shorten", seed=seed).moves for seed in range(10, 18)
    ]


def test_repeats_are_never_reused(local):
    for _ in range(2):
        assert [record["reused"] for record in local.records("submit", "--board", ONE_MOVE, "--repeat", 3)] == [
            False
        ] * 3


def test_the_summary_gives_the_spread_of_lengths(local):
    summary = local.run("submit", MARKET, "--solver", "dfs", "--restarts", 40).stdout.splitlines()[-1].replace(",", "")
    records = local.records("history", "--sort", "oldest")
    lengths = [record["length"] for record in records]
    best = records[lengths.index(min(lengths))]
    share = f"{lengths.count(min(lengths)) / 40:.1%}"
    figures = ["40/40", min(lengths), f"{statistics.median(lengths):g}", max(lengths), share, best["seed"], best["run"]]
    assert summary.split()[-7:] == list(map(str, figures))


def test_long_restarts_keep_only_the_best_moves_and_show_repeats_the_others(local):
    board = local.write("board.txt", "8 6 7\n2 5 4\n3 0 1\n")
    records = local.records("submit", board, "--solver", "dfs", "--restarts", 12, "--jobs", 1)
    best = min(record["length"] for record in records)
    assert [record["moves"] is None for record in records] == [record["length"] > max(best, 1000) for record in records]
    dropped = next(record for record in records if record["moves"] is None)
    (shown,) = local.records("show", dropped["run"])
    assert puzzlemill.verify(puzzlemill.load(local.folder / board)[0], shown["moves"]).length == dropped["length"]

    with local.database.write() as connection:
        connection.exec_driver_sql("UPDATE solvers SET version = '0'")
    assert "dfs has changed since" in local.run("show", dropped["run"]).stderr


def test_a_target_stops_the_restarts_of_its_puzzle(mill):
    records = mill.records(
        "submit",
        *WITH_PLUGINS,
        "--solver",
        "sleeper:seconds=1000,lucky=1",
        "--restarts",
        500,
        "--target",
        1,
        "--jobs",
        2,
    )
    assert [record["seed"] for record in records if record["status"] == "solved"] == [1]
    assert statuses(records) == {"solved", "cancelled"}
    assert "no run to try again" in mill.run("retry", "last").stderr


def test_a_reused_result_can_meet_the_target(local):
    local.run("submit", MARKET, "--solver", "shorten")
    records = local.records("submit", MARKET, "--solver", "shorten", "--restarts", 50, "--target", 1000)
    assert [record["status"] for record in records] == ["solved"] + ["cancelled"] * 49


def test_workers_enforce_a_budget_with_no_client_waiting(cluster):
    cluster.worker(*PLUGINS)
    cluster.detach(*SLEEPING, "--restarts", 5000, "--budget", "6s")
    until(lambda: not cluster.count("status IN ('queued', 'running')"))
    assert statuses(cluster.records("history")) == {"solved", "cancelled"}


def test_a_cancel_stops_running_kernels_and_keeps_finished_results(mill):
    mill.run("solve", "--board", ENDLESS, "--solver", "ida", "--time-limit", "1ms", code=1)
    client = mill.start(
        "submit", "--board", ONE_MOVE, "--board", ENDLESS, "--solver", "ida", "--repeat", 20, "--jobs", 2
    )
    until(lambda: mill.count("status = 'solved'") >= 2 and mill.count("status = 'running'") == 2)
    mill.run("cancel", "last")
    assert client.wait(30) == 1
    assert statuses(mill.records("history")) == {"solved", "cancelled"}
    ((cancelled_at, last_result),) = mill.query("SELECT max(stop_at), max(runs.finished_at) FROM batches, runs")
    assert (datetime.fromisoformat(str(last_result)) - datetime.fromisoformat(str(cancelled_at))).total_seconds() < 2


def test_retry_takes_the_runs_without_an_answer_and_larger_limits(mill):
    first = mill.records(
        "submit", *WITH_PLUGINS, "--solver", "sleeper:seconds=3,lucky=1", "--restarts", 3, "--time-limit", "1s"
    )
    assert [record["status"] for record in first] == ["timeout", "solved", "timeout"]
    second = mill.records("retry", "last", "--time-limit", "20s", *PLUGINS)
    assert [(record["seed"], record["status"]) for record in second] == [(0, "solved"), (2, "solved")]
    assert mill.records("history", "--batch", first[0]["batch"], "--sort", "oldest") == first


def test_workers_join_and_leave_in_the_middle_of_a_batch(cluster):
    early = cluster.worker(*PLUGINS)
    batch = cluster.detach(*SLEEPING, "--restarts", 300)
    until(lambda: cluster.count("status = 'solved'"))
    late = cluster.worker(*PLUGINS)
    until(lambda: logged(late, "finished"))
    assert {each["name"]: each["slots"] for each in cluster.records("workers")} == {early.name: 1, late.name: 1}
    early.terminate()
    assert early.wait(30) == 0
    assert [each["name"] for each in cluster.records("workers")] == [late.name]
    records = cluster.records("wait", batch)
    assert {(record["status"], record["attempts"]) for record in records} == {("solved", 1)}
    assert {record["worker"] for record in records} == {early.name, late.name}


def test_a_small_batch_gets_its_share_unless_priority_says_otherwise(cluster):
    cluster.worker(*PLUGINS)
    huge = cluster.detach(*SLEEPING, "--restarts", 20_000)
    lowly = cluster.detach(*SLEEPING, "--seed", -10, "--priority", -1)
    assert statuses(cluster.records("submit", *SLEEPING, "--seed", -20, "--restarts", 3, timeout=60)) == {"solved"}
    assert cluster.count(f"batch_id = {lowly} AND status = 'queued'") == 1
    cluster.run("cancel", huge)
    assert statuses(cluster.records("wait", lowly)) == {"solved"}


def test_a_worker_serves_only_its_queues(cluster):
    usual, special = cluster.worker(*PLUGINS), cluster.worker(*PLUGINS, "--queue", "big,other")
    for queue, worker in (("big", special), ("default", usual)):
        records = cluster.records("submit", *SLEEPING, "--restarts", 30, "--rerun", "--queue", queue)
        assert {record["worker"] for record in records} == {worker.name}


@pytest.mark.parametrize("fewest", [0, 1])
def test_an_autoscaling_worker_grows_and_shrinks_with_the_work(cluster, fewest):
    cluster.environment["AUTOSCALE_KEEPALIVE"] = "2"
    worker = cluster.worker(*PLUGINS, "--autoscale", f"3,{fewest}")
    batch = cluster.detach(*WITH_PLUGINS, "--solver", "gated", "--restarts", 6)
    until(lambda: len(list(cluster.folder.glob("waiting-*"))) == 3)
    cluster.write("gate", "")
    assert statuses(cluster.records("wait", batch)) == {"solved"}
    until(lambda: len(family_of(worker)) == 1 + 3 * fewest, pause=0.5)  # A slot, its keeper and its solver process.
