"""No stored answer outlives what made it true: users' code, a family's rules, or a proof that turns out false."""

from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import update

import puzzlemill
from puzzlemill.models.tables import RunRow
from tests.support.samples import ONE_MOVE, UNSOLVABLE, easy_boards
from tests.support.scheduling import GAVE_UP, give, runs, store, take
from tests.support.supervised import bench_with

READS_A_FILE = """
import puzzlemill

@puzzlemill.solver()
def reader(puzzle):
    return open({file!r}).read().split()

@puzzlemill.heuristic()
def guess(puzzle, state):
    return 0
"""
FORGER = """
import os, time
import puzzlemill

@puzzlemill.solver()
def forger(puzzle, run, claim="optimal"):
    tracker = run._tracker
    time.sleep(0.25)  # Or its improvements would not be kept.
    if claim == "unsolvable":
        tracker.unsolvable = True
        return None
    tracker.offer_optimal(["U", "D", "R"])
    tracker.publish()
    if claim == "crash":
        os._exit(1)
"""


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with puzzlemill.connect(tmp_path / "runs.db") as client:
        yield client


def finished(client, *paths, **options):
    return list(client.submit(paths, detach=False, jobs=1, **options).runs())


def test_no_run_that_involves_users_code_is_reused(client, tmp_path):
    Path("mine.py").write_text(READS_A_FILE.format(file=str(answer := tmp_path / "answer.txt")))
    Path("mine.sh").write_text(f"cat {answer}")
    own = {"plugins": "mine.py", "programs": "script=sh mine.sh", "boards": ONE_MOVE}
    for moves, is_second in (("R", False), ("U D R", True)):
        answer.write_text(moves)
        done = finished(client, solvers=["reader", "script", "astar:heuristic=guess", "bfs"], **own)
        length = len(moves.split())
        assert [(run.length, run.reused) for run in done] == [*[(length, False)] * 2, (1, False), (1, is_second)]
        with client.database.write() as connection:  # As the last release stored them.
            connection.execute(update(RunRow).values(complete=True))


def test_the_newest_run_is_the_one_reused(database):
    for nodes in (1, 2):
        give(database, take(database, store(database, ONE_MOVE, rerun=True)), replace(GAVE_UP, expanded=nodes))
        assert [(run.reused, run.expanded) for run in runs(database, batches=(store(database, ONE_MOVE),))] == [
            (True, nodes)
        ]


def test_a_users_solver_can_forge_no_proof(tmp_path):
    (plugin := tmp_path / "forger.py").write_text(FORGER)
    with bench_with(plugin) as bench:
        plain = [bench.spec("forger", board) for board in (UNSOLVABLE, "1 2 3/4 5 6/7 8 0")]
        bench.begin("forger", "forger:claim=unsolvable", *plain, "forger:claim=crash")
        outcomes = bench.finish()
    results = [outcome.result for outcome in outcomes]
    assert [
        (each.status, each.length, each.optimal, each.lower_bound, each.details.get("proved_by")) for each in results
    ] == [
        ("unsolvable", None, False, None, "parity"),
        ("solved", 0, True, 0, "inspection"),
        ("solved", 3, False, None, None),
        ("gave_up", None, False, None, None),
        ("solved", 3, False, None, None),
    ]
    assert {(point.length, point.lower_bound) for each in outcomes for point in each.improvements} == {(3, None)}


@pytest.mark.parametrize(
    ("board", "solver", "prover"),
    [
        (easy_boards(1), "bfs", "bfs"),
        (easy_boards(1), "auto", "ida"),
        (easy_boards(1), "random", None),
        (UNSOLVABLE, "random", "parity"),
    ],
    ids=["bfs", "auto on tiles", "no proof", "parity"],
)
def test_a_result_names_what_gave_its_proof(board, solver, prover):
    assert puzzlemill.solve(puzzlemill.parse(board)[0], solver).details.get("proved_by") == prover
