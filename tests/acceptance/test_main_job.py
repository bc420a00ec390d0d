import csv
import io
import json
import shutil
import subprocess
import sys

import pytest

import puzzlemill
from tests.support.mill import EXAMPLES
from tests.support.samples import ENDLESS, ONE_MOVE, UNSOLVABLE, easy_boards

FIELDS = """batch run source index name family solver params seed status length optimal lower_bound moves expanded
generated solve_seconds cpu_seconds peak_memory_bytes worker attempts reused version submitted_at finished_at error"""


def answers(records):
    return [(record["source"], record["index"], record["status"], record["moves"]) for record in records]


def test_a_folder_is_solved_stored_and_then_reused(mill):
    first = mill.records("submit", EXAMPLES, "--name", "week 1")
    assert {record["family"] for record in first} == {"rushhour", "tiles", "bloxorz"}
    for record in first:
        assert set(FIELDS.split()) <= set(record)
        assert (record["status"], record["optimal"], record["reused"], record["attempts"]) == ("solved", True, False, 1)
        assert record["length"] == record["lower_bound"] == len(record["moves"])
        assert puzzlemill.verify(puzzlemill.load(record["source"])[record["index"] - 1], record["moves"])
    assert mill.records("history", "--batch", "last") == first[::-1]

    again = mill.records("submit", EXAMPLES)
    assert answers(again) == answers(first)
    assert all(record["reused"] for record in again)
    assert not any(record["reused"] for record in mill.records("submit", EXAMPLES, "--rerun"))
    (status,) = mill.records("status", first[0]["batch"])
    assert (status["name"], status["state"], status["solved"]) == ("week 1", "finished", len(first))


def test_two_workers_share_a_batch_and_agree_with_the_local_pool(cluster):
    workers = [cluster.worker(), cluster.worker()]
    boards = cluster.write("boards.txt", easy_boards(600))
    records = cluster.records("submit", boards, "--solver", "bfs")
    assert {record["worker"] for record in records} == {worker.name for worker in workers}
    assert answers(records) == answers(cluster.records("solve", boards, "--solver", "bfs"))


def test_a_reused_answer_comes_in_the_new_files_names(local):
    table = "car,orientation,col,row,length\nX,H,1,3,2\n{},V,4,2,2\n"
    (first,) = local.records("submit", local.write("a6x6.csv", table.format("Van")))
    (second,) = local.records("submit", local.write("b6x6.csv", table.format("Bus")))
    assert (first["moves"], second["moves"], second["reused"]) == (["Van-1", "X+4"], ["Bus-1", "X+4"], True)


def test_a_bad_file_is_reported_and_the_rest_is_solved(local):
    shutil.copytree(EXAMPLES / "tiles", local.folder / "class")
    local.write("class/bad6x6.csv", "car,orientation,col,row,length\nX,H,2,3,2\nK,V,3,2,3\n")
    local.write("class/README.md", "# Our boards\n\nOne file for each week.\n")
    done = local.run("submit", "class", "--format", "json", code=1)
    assert "class/bad6x6.csv:3: car K overlaps car X at column 3, row 3" in done.stderr
    assert "Skipped 1 file" in done.stderr
    assert [record["status"] for record in json.loads(done.stdout)] == ["solved"] * 3


@pytest.mark.parametrize(
    ("limit", "status"),
    [(("--time-limit", "200ms", "--clock", "cpu"), "timeout"), (("--memory-limit", "20MB"), "out_of_memory")],
)
def test_a_run_stopped_by_a_limit_reports_its_effort_and_is_not_reused(local, limit, status):
    for _ in range(2):
        (record,) = local.records("submit", "--board", ENDLESS, "--solver", "bfs", *limit, code=1)
        assert (record["status"], record["reused"], record["moves"]) == (status, False, None)
        assert record["expanded"] > 0
        assert record["lower_bound"] > 3
    assert status == "timeout" or record["peak_memory_bytes"] <= 20 << 20


def test_solve_stores_nothing(local):
    (record,) = local.records("solve", "-", input=ONE_MOVE)
    assert (record["batch"], record["run"], record["moves"], record["goal"]) == (None, None, ["R"], "blank-last")
    assert not list(local.folder.iterdir())


def test_an_unsolvable_board_is_an_answer_and_names_a_goal_that_it_can_reach(local):
    done = local.run("solve", "--board", UNSOLVABLE)
    assert "unsolvable" in done.stdout
    assert "unsolvable for the goal blank-last; it can reach --goal snail" in done.stderr


def test_without_a_broker_wait_runs_a_detached_batch(local):
    batch = local.detach(EXAMPLES / "tiles")
    assert [record["state"] for record in local.records("status")] == ["queued"]
    assert [record["status"] for record in local.records("wait", batch)] == ["solved"] * 3


def test_show_has_the_board_and_numbered_steps(local):
    (record,) = local.records("submit", "--board", "1 2 3/4 5 6/0 7 8")
    shown = local.run("show", record["run"]).stdout
    assert "1 2 3\n4 5 6\n. 7 8" in shown
    assert "1. R   2. R" in shown
    assert "solved in 2 moves, optimal" in shown


def test_a_long_table_becomes_a_summary_and_csv_has_every_run(local):
    done = local.run("submit", local.write("boards.txt", easy_boards(300)))
    assert done.stdout.splitlines()[2].split()[:5] == ["tiles", "auto", "solved", "300", "300"]
    rows = list(csv.DictReader(io.StringIO(local.run("history", "--limit", "0", "--format", "csv").stdout)))
    assert sorted(int(row["index"]) for row in rows) == list(range(1, 301))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve", "--board", ONE_MOVE, "--solver", "nonesuch"], "unknown solver 'nonesuch'"),
        (["solve", "--board", ONE_MOVE, "--solver", "astar:weight=0"], "weight must be a number from 1 to 100"),
        (["solve", "--board", ONE_MOVE, "--time-limit", "soon"], "not a time such as"),
        (["status", "7"], "there is no batch 7"),
        (["show", "7"], "there is no run 7"),
        (["worker"], "a worker needs --cluster, --broker"),
        (["--database", "mysql://localhost/x", "status"], "must be a URL that begins with"),
    ],
)
def test_wrong_usage_exits_with_2_and_says_why(local, arguments, message):
    assert message in local.run(*arguments, code=2).stderr


def test_solvers_lists_every_familys_parameters(local):
    defaults = {
        (record["name"], record["family"]): {key: value["default"] for key, value in record["parameters"].items()}
        for record in local.records("solvers")
    }
    assert defaults["bnb", "tiles"] == {"heuristic": "manhattan"}
    assert "Breadth-first" in local.run("solvers").stdout


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import puzzlemill.cli.main", {"numba", "numpy", "sqlalchemy", "celery", "rich", "alembic"}),
        ("import puzzlemill.worker.process.__main__", {"numba", "sqlalchemy", "celery", "click"}),
        ("import puzzlemill.cli.render.outcome, puzzlemill.worker.celery.service", {"numba", "alembic"}),
    ],
)
def test_heavy_and_generic_modules_load_only_where_needed(code, unwanted):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert not unwanted & set(loaded.split())
