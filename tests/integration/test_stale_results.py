"""No stored answer outlives what made it true: users' code, a family's rules, or a proof that turns out false."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import update

import puzzlemill
from puzzlemill import Result, Status
from puzzlemill.models.tables import RunRow
from puzzlemill.scheduler.running.sweep import sweep
from tests.support.in_process import command
from tests.support.mill import EXAMPLES, ROOT, Mill
from tests.support.samples import ONE_MOVE, UNSOLVABLE, easy_boards
from tests.support.scheduling import GAVE_UP, give, runs, store, take
from tests.support.supervised import bench_with
from tests.support.visitors import visitor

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
    if claim == "honest":
        return puzzlemill.UNSOLVABLE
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
        plain = [bench.spec("forger:claim=honest", board) for board in (UNSOLVABLE, "1 2 3/4 5 6/7 8 0")]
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
        ((EXAMPLES / "rushhour" / "market-day-6x6.csv").read_text(), "auto", "bfs"),
    ],
    ids=["bfs", "auto on tiles", "no proof", "parity", "auto on Rush Hour"],
)
def test_a_result_names_what_gave_its_proof(board, solver, prover):
    assert puzzlemill.solve(puzzlemill.parse(board)[0], solver).details.get("proved_by") == prover


SHORT, LONG = (puzzlemill.parse(ONE_MOVE)[0].to_canonical(moves.split()) for moves in ("R", "U D R"))
HONEST = Result(status=Status.SOLVED, moves=SHORT, optimal=True, lower_bound=1, complete=True)
FALSE_PROOFS = {
    "optimal": Result(status=Status.SOLVED, moves=LONG, optimal=True, lower_bound=3, complete=True),
    "bound": Result(status=Status.GAVE_UP, lower_bound=2, complete=True),
    "unsolvable": Result(status=Status.UNSOLVABLE, complete=True),
}


def stored_as(database, result, solver):
    batch = store(database, ONE_MOVE, solver, rerun=True)
    give(database, take(database, batch), result)
    return batch


def said(url, *arguments):
    return " ".join(command(url, *arguments).stderr.split())


@pytest.mark.parametrize("kind", FALSE_PROOFS)
def test_a_refuted_proof_counts_for_nothing_even_after_its_refutation_is_pruned(database, database_url, kind):
    false = stored_as(database, FALSE_PROOFS[kind], "bfs")
    sweep(database)
    honest = stored_as(database, HONEST, "astar")
    assert not runs(database, batches=(store(database, ONE_MOVE),))[0].reused, "not even before the batch is closed"
    sweep(database)
    with puzzlemill.connect(database_url) as client:
        assert [(best.length, best.lower_bound, best.proved) for best in client.best()] == [(1, 1, True)]
        assert [(row.optimal, row.counts["unsolvable"]) for row in client.stats(batch=false)] == [(0, 0)]
        client.prune([honest])
        assert not any(best.proved or best.lower_bound for best in client.best())
    (run,) = runs(database, batches=(false,))
    assert (run.optimal, run.lower_bound, run.length) == (False, None, FALSE_PROOFS[kind].length)
    assert not runs(database, batches=(store(database, ONE_MOVE),))[0].reused
    assert f"The proof of run {run.run} does not count" in said(database_url, "best")
    assert f"The proof of run {run.run} does not count" in visitor(database).get(f"/batches/{false}").text


def test_a_solution_that_is_copied_in_refutes_a_proof(client, tmp_path):
    stored_as(client.database, FALSE_PROOFS["optimal"], "bfs")
    sweep(client.database)
    with puzzlemill.connect(tmp_path / "theirs.db") as theirs:
        finished(theirs, boards=ONE_MOVE, solvers="bfs")
    assert "The proof of run 1 does not count" in said(f"sqlite:///{tmp_path}/runs.db", "db", "copy", "theirs.db")
    assert [(best.length, best.proved) for best in client.best()] == [(1, True)]


@pytest.fixture
def released(tmp_path, monkeypatch):
    """Its batch 4 may flip two pancakes, and needs 1 and 5 moves. Batch 5 may not, and needs 6 and 6."""
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/releases/0002", tmp_path / "release"))
    return f"sqlite:///{Path('sqlite.db').absolute()}"


def test_an_upgrade_withdraws_false_proofs_but_none_under_other_rules(released):
    with closing(sqlite3.connect("sqlite.db")) as old, old:
        old.execute("UPDATE runs SET optimal = 0, lower_bound = 500 WHERE id = 1")
    with puzzlemill.connect(released) as client:
        assert [(run.run, run.lower_bound) for run in client.history() if run.error] == [(1, None)]
        assert [run.optimal for run in client.history(family="pancakes")] == [True] * 4


def test_results_under_different_rules_are_never_mixed(released):
    def known(**filters):
        return [(best.length, best.proved) for best in client.best(family="pancakes", **filters)]

    def figures(**filters):
        return [(row.runs, row.mean_gap) for row in client.stats(family="pancakes", **filters)]

    with puzzlemill.connect(released) as client:
        assert known() == known(batch=[4, 5]) == [(6, True), (6, True)]
        assert known(batch=4) == [(1, True), (5, True)]
        assert figures() == figures(batch=4) == figures(batch=5) == [(2, 0)]
        assert client.count(family="pancakes") == 4
    for query in (
        ["best"],
        ["stats"],
        ["export", "all", "out", "--family", "pancakes", "--plugin", "examples/rules2/pancakes.py"],
    ):
        assert "other rules of pancakes are left out, such as those of batch 4" in said(released, *query)
    assert [len(file.read_text().split()) for file in Path("out").iterdir()] == [6, 6]
    assert "other rules" not in said(released, "best", "--family", "tiles")


def test_pages_name_the_rules_of_the_batches_that_they_show(released):
    with puzzlemill.connect(released) as client:
        page = visitor(client.database)
        assert "These are under the rules of batch 4" in page.get("/batches/4").text
        with Mill(Path.cwd(), database=released) as mill:
            mill.detach("examples/pancakes.txt", "--plugin", "examples/rules1/pancakes.py", "--solver", "bfs")
            newest = mill.detach("examples/pancakes.txt", "--plugin", "examples/rules2/pancakes.py", "--solver", "bfs")
        assert f"These are under the rules of batch {newest}" in page.get("/best").text
        assert f"These are under the rules of batch {newest - 1}" in page.get(f"/compare?a=4&b={newest - 1}").text


def test_rules_that_are_changed_back_count_again_and_a_copy_keeps_their_order(released):
    with Mill(Path.cwd(), database=released) as mill, Mill(Path.cwd(), database="sqlite:///new.db") as new:
        mill.run("submit", "examples/pancakes.txt", "--plugin", "examples/rules1/pancakes.py", "--solver", "bfs")
        for order in (2, 1):
            copied = new.run("db", "copy", released, "--plugin", f"examples/rules{order}/pancakes.py", code=None)
            assert ("it ran under the rules pancakes@" in " ".join(copied.stderr.split())) == (order == 2)
        for each in (mill, new):
            best = each.records("best", "--family", "pancakes")
            assert [(row["length"], row["proved"]) for row in best] == [(1, True), (5, True)]
            assert [run["optimal"] for run in each.records("history", "--family", "pancakes")] == [True] * 6
