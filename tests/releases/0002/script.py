"""A user's program, written against the release 04b184f. Every later release must pass it as it stands.

It uses what that release added to the one before. Run it in an empty folder, with the Python that Puzzlemill is
installed in. It writes its files and databases there.
"""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import puzzlemill

COMMAND = Path(sys.executable).with_name("puzzlemill")
EXAMPLES = Path(__file__).resolve().with_name("examples")
EASY = EXAMPLES / "easy.txt"
ENTRANT = 'def solve(puzzle):\n    return ["U", "D", "R", "R"]\n'


def run(*arguments):
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, (arguments, done.returncode, done.stderr)
    return done.stdout


def holds(record, **expected):
    assert {name: record[name] for name in expected} == expected, record


def check_batches(mill):
    first = mill.submit(EASY, solvers=["bfs"], time_limit="10s", memory_limit="1GB", clock="cpu", name="first")
    assert (first.id, first.status().state) == (1, "queued")
    holds(first.wait(jobs=1), state="finished", runs=1, done=1, solved=1)
    (solved,) = first.runs()
    holds(solved, moves=["R", "R"], optimal=True, time_limit=10, stopped_by=None, workers=[solved.worker])
    assert solved.finished_at.utcoffset() == timedelta(0)
    assert first.retry() is None

    second = mill.submit(puzzlemill.parse("1 2 3/4 5 6/7 0 8"), solvers="bfs")
    second.cancel()
    holds(next(iter(second.runs())), source="python", index=1, status="cancelled", stopped_by="cancel")
    assert second.retry(time_limit=5).id == mill.batch("last").id == 3
    holds(mill.batch(3).wait(jobs=1), solved=1)


def check_own_solvers(mill):
    Path("class").mkdir()
    Path("class/ann.py").write_text(ENTRANT)
    batch = mill.submit(EASY, plugins_from="class", programs="echo=echo R R", detach=False, jobs=1)
    assert {each.solver: each.length for each in batch.runs()} == {"ann": 4, "echo": 2}


def check_queries(mill):
    assert mill.count(solver="bfs", status=["solved"], since=timedelta(hours=1)) == 2
    assert [each.run for each in mill.history(sort="oldest", limit=2, offset=1)] == [2, 3]
    assert list(mill.history(batch="first").dataframe().length) == [2]
    assert [each.batch for each in mill.batches(limit=2)] == [4, 3]
    (best,) = mill.best(batch="first")
    holds(best, length=2, proved=True)
    assert {each.solver: each.runs for each in mill.stats(by="solver")} == {"bfs": 3, "ann": 1, "echo": 1}
    holds(mill.compare("bfs", "ann"), puzzles=1, wins=1, losses=0)
    record, puzzle = mill.run(1)
    assert puzzlemill.verify(puzzle, record.moves)
    with closing(sqlite3.connect("runs.db")) as database:
        added = database.execute("SELECT time_limit, stopped_by, clock, workers FROM results WHERE run = 1")
        assert added.fetchone() == (10, None, "cpu", record.worker)


def check_experiments_and_copies(mill):
    experiment = mill.experiment("first")
    assert (experiment.changes, experiment.text) == ([], run("experiment", "first"))
    Path("again.toml").write_text(experiment.text)
    holds(json.loads(run("submit", "--experiment", "again.toml", "--format", "jsonl")), reused=True, length=2)
    with puzzlemill.connect(Path("copy.db")) as copy:
        assert [each.outcome for each in copy.copy_from("sqlite:///runs.db")] == ["copied"] * 5
        assert copy.count() == mill.count()


def check_own_family():
    @puzzlemill.family("countdown")
    class Countdown:
        def __init__(self, number):
            self.start = (number,)

        @classmethod
        def read(cls, text):
            return [cls(int(text))]

        def legal_moves(self, state):
            return [move for move in "12" if int(move) <= state[0]]

        def apply(self, state, move):
            return (state[0] - int(move),)

        def is_goal(self, state):
            return state == (0,)

    @puzzlemill.heuristic("half", families="countdown")
    def half(puzzle, state):
        return state[0] / 2

    exact, guided = (puzzlemill.solve(Countdown(6), solver) for solver in ("astar", "astar:heuristic=half"))
    assert (exact.moves, exact.optimal, guided.length, guided.optimal) == (["2"] * 3, True, 3, False)


if __name__ == "__main__":
    os.environ.update(PUZZLEMILL_DATABASE_URL="sqlite:///runs.db", PUZZLEMILL_BROKER_URL="")
    with puzzlemill.connect() as client:
        check_batches(client)
        check_own_solvers(client)
        check_queries(client)
        check_experiments_and_copies(client)
    check_own_family()
