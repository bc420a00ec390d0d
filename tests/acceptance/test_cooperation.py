"""Node limits in batches, and what a user's restarts can share and count."""

import pytest

import puzzlemill
from tests.support.mill import EXAMPLES
from tests.support.samples import ONE_MOVE

MARKET = EXAMPLES / "rushhour" / "market-day-6x6.csv"
IMPROVER = """
import puzzlemill

@puzzlemill.solver(randomised=True)
def improver(puzzle, run):
    run.count("calls")
    run.count("calls", 2)
    if run.seed == 0:
        return ["U", "D"] * 4 + ["R"]
    return run.best[2:]

@puzzlemill.solver(randomised=True)
def copier(puzzle, run):
    while run.best is None:
        pass
    return run.best

@puzzlemill.solver(randomised=True)
def endless(puzzle, run):
    while True:
        run.count("turns")
        run.expanded += 1
"""
ENTRANT = """
import puzzlemill

@puzzlemill.solver(randomised=True)
def solve(puzzle, run):
    run.count("seen", len(run.best or []))
    while run.seed == 2:
        run.expanded += 1
    return ["U", "D", "R"]
"""


@pytest.mark.parametrize("where", ["local", "cluster"])
def test_restarts_build_on_each_other_and_count_within_lubys_limits(where, request):
    mill = request.getfixturevalue(where)
    mill.write("mine.py", IMPROVER)
    if where == "cluster":
        mill.worker("--plugin", "mine.py")
    options = ("submit", "--board", ONE_MOVE, "--plugin", "mine.py", *(["--jobs", 1] if where == "local" else []))
    runs = mill.records(*options, "--solver", "improver", "--restarts", 5)
    assert [run["length"] for run in runs] == [9, 7, 5, 3, 1]
    assert [run["details"] for run in runs] == [{"calls": 3}] + [{"calls": 3, "read_best": True}] * 4
    runs = mill.records(
        *options, "--solver", "endless", "--restarts", 7, "--seed", 50, "--node-limit", "luby:10", code=1
    )
    assert [run["expanded"] for run in runs] == [run["node_limit"] for run in runs] == [10, 10, 20, 10, 10, 20, 40]
    assert {(run["stopped_by"], run["details"]["turns"] - run["expanded"]) for run in runs} == {("nodes", 1)}


@pytest.fixture
def client(tmp_path):
    with puzzlemill.connect(tmp_path / "runs.db") as client:
        yield client


def finished(batch, **options):
    batch.wait(**{"jobs": 1} | options)
    return list(batch.runs())


def test_a_run_sees_what_another_slot_finds_under_its_own_names_for_the_cars(client, tmp_path):
    (tmp_path / "mine.py").write_text(IMPROVER)
    batch = client.submit(MARKET, solvers=["copier", "bfs"], plugins=tmp_path / "mine.py")
    copied, found = finished(batch, jobs=2)
    assert (copied.solver, copied.moves, copied.optimal) == ("copier", found.moves, False)


def test_an_entrant_gets_only_its_own_solutions(client, tmp_path):
    (folder := tmp_path / "class").mkdir()
    (folder / "ann.py").write_text("def solve(puzzle):\n    return ['R']\n")
    (folder / "bo.py").write_text(ENTRANT)
    batch = client.submit(boards=ONE_MOVE, solvers=["bfs", "ann", "bo"], plugins_from=folder, restarts=3, node_limit=9)
    ours, anns, *bos = finished(batch)
    assert ours.length == anns.length == 1
    assert [run.details for run in bos] == [{"seen": seen, "read_best": True} for seen in (0, 3, 3)]
    assert (bos[2].status, bos[2].stopped_by, bos[2].expanded) == ("gave_up", "nodes", 9)


def test_a_node_limit_holds_through_reuse_slots_retries_and_experiment_files(client, tmp_path):
    (whole,) = finished(client.submit(MARKET))
    (enough,) = finished(client.submit(MARKET, node_limit=whole.expanded))
    (short,) = finished(client.submit(MARKET, node_limit=whole.expanded - 1, slots=2))
    assert (enough.reused, short.reused, short.expanded) == (True, False, whole.expanded - 1)

    batch = client.submit(MARKET, solvers="bfs", node_limit=1)
    assert finished(batch)[0].status == "gave_up"
    assert finished(batch.retry(node_limit=10**6))[0].optimal

    batch = client.submit(MARKET, solvers="dfs", restarts=3, seed=7, node_limit="luby:2")
    assert [run.expanded for run in finished(batch)] == [2, 2, 4]
    again = batch.retry()
    assert [run.expanded for run in finished(again)] == [2, 2, 4]
    (tmp_path / "again.toml").write_text(client.experiment(again.id).text)
    assert [run.expanded for run in finished(client.submit(experiment=tmp_path / "again.toml"))] == [2, 2, 4]


@pytest.mark.parametrize(("name", "amount"), [("read_best", 1), (3, 1), ("a\0", 1), ("n", "1"), ("n", float("nan"))])
def test_a_counter_that_cannot_be_stored_is_an_error_with_its_line(name, amount):
    @puzzlemill.solver()
    def counter(puzzle, run):
        run.count(name, amount)

    result = puzzlemill.solve(puzzlemill.parse(ONE_MOVE)[0], counter)
    assert (result.status, result.details) == ("error", {})
    assert "test_cooperation.py:" in result.error
    assert "counter" in result.error
