"""Many processes start at once."""

import json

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
        workers = [mill.worker(wait=False) for _ in range(3)]
        for worker in workers:
            ready(worker)
        records = mill.records("submit", mill.write("boards.txt", easy_boards(30)), "--time-limit", "1s")
        assert {(record["status"], record["attempts"]) for record in records} == {("solved", 1)}
        assert len({record["worker"] for record in records}) == 3
        assert sum(len(logged(worker, "Building the table")) for worker in workers) == 1
        assert any(logged(worker, "Compiling solvers") for worker in workers)
