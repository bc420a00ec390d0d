"""`puzzlemill.connect()`, as a script uses it."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

import puzzlemill
from tests.support.mill import EXAMPLES
from tests.support.samples import ENDLESS, ONE_MOVE, easy_boards, shuffled_line

EIGHT = EXAMPLES / "tiles" / "eight.txt"
UNTOUCHED = f"""
import logging, signal, sys

def global_state():
    loggers = [logging.getLogger(name) for name in ("", "puzzlemill")]
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    return handlers, [(each.level, list(each.handlers)) for each in loggers], sys.excepthook, sys.stdout, sys.stderr

before = global_state()
import puzzlemill
assert global_state() == before
with puzzlemill.connect() as mill:
    assert global_state() == before
    assert mill.submit({str(EIGHT)!r}, solvers="bfs").wait().state == "finished"
    assert global_state() == before
"""


def connect(mill):
    return puzzlemill.connect(database=mill.database_url, broker=mill.environment["PUZZLEMILL_BROKER_URL"] or None)


@pytest.fixture
def client(local):
    with connect(local) as client:
        yield client


def as_printed(record, printed):
    """The record's attributes of the printed names, as JSON would give them back."""
    values = {name: getattr(record, name) for name in printed}
    return json.loads(json.dumps(values, default=lambda time: datetime.isoformat(time, timespec="milliseconds")))


def test_listings_hold_what_the_commands_print(mill):
    with connect(mill) as client:
        batch = client.submit(EIGHT, solvers=["bfs", "dfs"], restarts=2, time_limit="30s", memory_limit="1GB", name="a")
        assert batch.wait() == batch.status() == client.batch("a").status()
        listings = {
            ("history", "--sort", "oldest"): batch.runs(),
            ("history", "--solver", "dfs", "--limit", 3): client.history(solver="dfs", limit=3),
            ("best", "--batch", batch.id): client.best(batch=batch),
            ("stats", "--by", "solver", "--by", "size"): client.stats(batch="a", by=["solver", "size"]),
            ("status",): client.batches(),
        }
        for command, listing in listings.items():
            printed = mill.records(*command)
            assert [as_printed(record, printed[0]) for record in listing] == printed
            frame = listing.dataframe()
            assert (list(frame.columns), len(frame)) == (list(printed[0]), len(printed))
        first = next(iter(batch.runs()))
        assert (first.status, type(first.finished_at)) == (puzzlemill.Status.SOLVED, datetime)
        assert client.compare("bfs", "dfs").wins == mill.records("compare", "bfs", "dfs")[0]["wins"] == 2


def test_threads_share_a_client(mill):
    def solve(seed):
        (puzzle,) = puzzlemill.parse(shuffled_line(seed))
        batch = client.submit(puzzle, solvers="bfs", jobs=1)
        batch.wait()
        (run,) = batch.runs()
        return batch.id, puzzlemill.verify(puzzle, run.moves).problem

    with connect(mill) as client, ThreadPoolExecutor() as pool:
        assert sorted(pool.map(solve, range(3))) == [(1, None), (2, None), (3, None)]


def test_a_script_keeps_its_signal_handlers_its_logging_and_its_output(mill):
    done = subprocess.run([sys.executable, "-c", UNTOUCHED], env=mill.environment, capture_output=True, check=False)
    notes = [line for line in done.stderr.splitlines() if not line.startswith(b"Compiling ")]
    assert (notes, done.stdout, done.returncode) == ([], b"", 0)


def test_a_progress_bar_is_drawn_on_request(client, capfd):
    client.submit(EIGHT, solvers="bfs").wait(progress=True, jobs=1)
    out, err = capfd.readouterr()
    assert "Batch 1" in err
    assert "/2" in err
    assert not out


def test_a_cancelled_batch_is_tried_again_with_new_limits(client):
    batch = client.submit(puzzlemill.parse(f"{ONE_MOVE}\n{ENDLESS}\n"), solvers="bfs")
    batch.cancel()
    batch.wait()
    assert [run.status for run in batch.runs()] == ["cancelled"] * 2
    again = batch.retry(memory_limit="5MB")
    again.wait(jobs=1)
    assert [run.status for run in again.runs()] == ["solved", "out_of_memory"]


def test_a_listing_is_read_when_it_is_iterated(client, local):
    queued = client.history(status="queued")
    assert list(queued.dataframe().columns) == queued.fields
    assert not list(queued)
    client.submit(local.folder / local.write("boards.txt", easy_boards(30)))
    assert len(list(queued)) == 30


def test_a_dry_run_stores_nothing_and_a_batch_that_is_not_detached_is_finished(client):
    assert [puzzle.name for puzzle in client.submit(EIGHT, dry_run=True)] == ["warm-up", "shuffled"]
    assert not list(client.batches())
    assert client.submit(EIGHT, solvers="bfs", detach=False, jobs=1).status().solved == 2
    record, puzzle = client.run(2)
    assert puzzlemill.verify(puzzle, record.moves).length == 20


def test_a_dataframe_keeps_large_seeds_exact(client):
    seed = 2**60 + 1
    frame = client.submit(EIGHT, solvers=["bfs", "dfs"], seed=seed).runs().dataframe()
    assert [int(each) for each in frame.seed.dropna()] == [seed, seed]


def test_a_refused_file_is_reported_and_the_rest_is_submitted(client, local, caplog):
    bad = local.folder / local.write("bad6x6.csv", "car,orientation,col,row,length\nX,H,2,3,2\nK,V,3,2,3\n")
    batch = client.submit([bad, EIGHT])
    assert [(error.path, error.line) for error in batch.refused] == [(str(bad), 3)]
    assert "bad6x6.csv:3: car K overlaps" in caplog.text
    assert batch.status().runs == 2
    with pytest.raises(puzzlemill.InputError, match="overlaps"):
        client.submit(bad)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"memory_limit": "much"}, "memory_limit"),
        ({"time_limit": -1}, "time_limit"),
        ({"time_limit": float("nan")}, "time_limit"),
        ({"timelimit": 5}, "did you mean time_limit"),
        ({"restarts": 2.5}, "restarts"),
        ({"restarts": 0}, "restarts"),
        ({"seed": 1 << 70}, "seed"),
        ({"solvers": ["astra"]}, "astra"),
        ({"solvers": [len]}, "solvers"),
        ({"solver": "bfs"}, "did you mean solvers"),
        ({"plugins": ["missing.py"]}, "missing.py"),
        ({"family": "chess"}, "chess"),
        ({"size": 3.5}, "size"),
        ({"rerun": "no"}, "rerun"),
        ({"jobs": 0}, "jobs"),
    ],
    ids=str,
)
def test_a_wrong_option_is_named_and_nothing_is_stored(client, options, message):
    with pytest.raises(puzzlemill.UsageError, match=message):
        client.submit(EIGHT, **options)
    assert not list(client.batches())


@pytest.mark.parametrize(
    "call",
    [
        lambda client: client.submit(42),
        lambda client: client.submit([]),
        lambda client: client.submit(puzzlemill.parse(ONE_MOVE), goal="blank-first"),
        lambda client: client.batch("no such name"),
        lambda client: client.batch(1.5),
        lambda client: client.history(status="done"),
        lambda client: client.history(sort="best"),
        lambda client: client.history(since="yesterday-ish"),
        lambda client: client.best(limit=-1),
        lambda client: client.stats(by="colour"),
        lambda client: client.compare("bfs", None),
        lambda _: puzzlemill.connect(database=42),
        lambda _: puzzlemill.parse(42),
        lambda _: puzzlemill.load(None),
        lambda _: puzzlemill.solve(ONE_MOVE),
        lambda _: puzzlemill.solve(*puzzlemill.parse(ONE_MOVE), memory_limit="much"),
        lambda _: puzzlemill.solve(*puzzlemill.parse(ONE_MOVE), seed="one"),
        lambda _: puzzlemill.verify(ONE_MOVE, ["R"]),
        lambda _: puzzlemill.verify(*puzzlemill.parse(ONE_MOVE), None),
    ],
)
def test_a_wrong_argument_raises_at_the_call(client, call):
    with pytest.raises(puzzlemill.UsageError):
        call(client)


def test_solve_takes_limits_as_text():
    (puzzle,) = puzzlemill.parse(ENDLESS)
    assert puzzlemill.solve(puzzle, "bfs", time_limit="1m", memory_limit="5MB").status == "out_of_memory"
    assert puzzlemill.solve(puzzle, "bfs", time_limit="1ms", memory_limit="1GB").status == "timeout"


def test_a_database_path_is_taken_letter_for_letter(tmp_path):
    with puzzlemill.connect(tmp_path / "a b%20?c#.db"):
        assert (tmp_path / "a b%20?c#.db").exists()


def test_workers_run_an_experiment_and_the_file_that_repeats_it(cluster):
    cluster.worker()
    file = cluster.folder / cluster.write(
        "e.toml", f'boards = ["{ONE_MOVE}"]\nsolvers = ["beam:width=1..3"]\nclock = "cpu"'
    )
    with connect(cluster) as client:
        first = client.submit(experiment=file, restarts=2, detach=False)
        file.write_text(client.experiment(first).text)
        again = client.submit(experiment=file, detach=False)
        expected = [(width, seed, "cpu", "solved") for width in (1, 2, 3) for seed in (0, 1)]
        for batch in (first, again):
            assert sorted((run.params["width"], run.seed, run.clock, run.status) for run in batch.runs()) == expected
