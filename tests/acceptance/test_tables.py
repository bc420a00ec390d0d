import json
import os
from pathlib import Path

import pytest

from tests.support.mill import family_of
from tests.support.samples import ONE_MOVE
from tests.support.services import until

HARDEST = ("solve", "--board", "8 6 7/2 5 4/3 0 1", "--format", "jsonl")


@pytest.fixture
def fresh(local):
    """No table yet, but the kernels that the other tests have compiled."""
    kernels = Path(os.environ["PUZZLEMILL_CACHE_DIR"], "kernels")
    kernels.mkdir(parents=True, exist_ok=True)
    (local.folder / "kernels").symlink_to(kernels)
    local.environment["PUZZLEMILL_CACHE_DIR"] = str(local.folder)
    return local


def test_processes_that_need_the_same_table_build_it_once(fresh):
    clients = [fresh.start(*HARDEST) for _ in range(4)]
    assert [client.wait() for client in clients] == [0] * 4
    assert sum("Building the table" in client.log.read_text() for client in clients) == 1
    assert {json.loads(client.out.read_text())["length"] for client in clients} == {31}


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-100], lambda data: b"", lambda data: data[:-200] + bytes([data[-200] ^ 1]) + data[-199:]],
    ids=["cut", "empty", "one bit"],
)
def test_a_damaged_table_is_rebuilt(fresh, damage):
    fresh.run(*HARDEST)
    (path,) = (Path(table["path"]) for table in fresh.records("tables"))
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    done = fresh.run(*HARDEST)
    assert "Rebuilding the damaged table" in done.stderr
    assert (json.loads(done.stdout)["length"], path.read_bytes()) == (31, whole)


def test_goals_that_are_reflections_share_a_table_and_clear_removes_it(fresh):
    for goal in ("blank-last", "blank-first", "1 2 0/3 4 5/6 7 8"):
        assert [record["optimal"] for record in fresh.records("solve", "--board", ONE_MOVE, "--goal", goal)] == [True]
    assert len(fresh.records("tables", "list")) == 1
    fresh.run("tables", "clear")
    assert fresh.records("tables") == []


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs /proc")
def test_solver_processes_map_one_copy_of_a_table(fresh):
    client = fresh.start(*HARDEST, "--repeat", 100_000, "--jobs", 2)

    def mappings():
        lines = [
            line.split()
            for each in family_of(client)
            for line in Path(f"/proc/{each.pid}/maps").read_text().splitlines()
        ]
        return [(line[1], line[4]) for line in lines if line[-1].endswith(".table")]

    until(lambda: len(mappings()) == 2)
    ((permissions, _),) = set(mappings())
    assert permissions == "r--s"
