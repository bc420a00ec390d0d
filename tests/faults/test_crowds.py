"""Many processes start at once."""

import json

import puzzlemill
from tests.faults.conftest import LONG_LEASE, results
from tests.support.mill import Mill, logged, ready
from tests.support.samples import easy_boards


def test_eight_commands_share_one_new_sqlite_file(tmp_path):
    with Mill(tmp_path) as mill:
        boards = mill.write("boards.txt", easy_boards(200))
        commands = [("submit", boards, "--rerun", "--jobs", 1)] * 6 + [("status",), ("history",)]
        clients = [mill.start(*command, "--format", "jsonl") for command in commands]
        assert [client.wait(180) for client in clients] == [0] * 8, [client.log.read_text() for client in clients]
        assert not any("locked" in client.log.read_text() for client in clients)
        assert mill.count("status = 'solved' AND attempts = 1") == 1200
        assert len({json.loads(client.out.read_text().splitlines()[0])["batch"] for client in clients[:6]}) == 6


def test_workers_start_at_once_on_an_empty_database_and_a_cold_cache(tmp_path, postgresql, redis):
    with Mill(tmp_path, database=postgresql.new_database(), broker=redis.url) as mill:
        mill.environment["PUZZLEMILL_CACHE_DIR"] = str(tmp_path / "cache")
        mill.environment["PUZZLEMILL_LEASE_SECONDS"] = str(LONG_LEASE)
        workers = [mill.worker("--queue", queue, wait=False) for queue in "abc"]
        for worker in workers:
            ready(worker)
        boards = tmp_path / mill.write("boards.txt", easy_boards(3))
        with puzzlemill.connect(mill.database_url, redis.url) as client:
            batches = [client.submit(boards, queue=queue, time_limit="2s", rerun=True) for queue in "abc"]
        for batch, worker in zip(batches, workers, strict=True):
            ends = {(run["status"], run["attempts"], run["worker"]) for run in results(mill, batch.id)}
            assert ends == {("solved", 1, worker.name)}
        assert sum(len(logged(worker, "Building the table")) for worker in workers) == 1
        assert any(logged(worker, "Compiling auto for tiles") for worker in workers)
