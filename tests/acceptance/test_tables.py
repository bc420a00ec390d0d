import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import func, update

from puzzlemill import solve
from puzzlemill.models.tables import RunRow
from puzzlemill.puzzles.tiles import pattern_layouts
from puzzlemill.puzzles.tiles.pattern_layouts import Layout, drawn
from puzzlemill.search import table_cache
from tests.support import boards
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


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty folder for the tables of this process."""
    monkeypatch.setattr(table_cache, "cache_folder", tmp_path.joinpath)
    (tmp_path / "tables").mkdir()
    return tmp_path / "tables"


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


def test_a_table_that_is_there_is_loaded_without_writing_to_the_cache(cache):
    table_cache.load_table("sample", lambda: [memoryview(b"abc"), memoryview(b"de")])
    table_cache._loaded.clear()
    (cache / "sample.lock").unlink(missing_ok=True)
    assert table_cache.load_table("sample", pytest.fail) == [b"abc", b"de"]
    assert [path.name for path in cache.iterdir()] == ["sample.table"]


def test_an_interrupted_build_goes_on_from_its_finished_pieces(cache, monkeypatch):
    monkeypatch.setattr(table_cache, "usable_cores", lambda: 1)
    made, shares = [], []

    def make(number, progress):
        made.append(number)
        if made == [0, 1]:
            raise KeyboardInterrupt
        progress(1)
        return np.full(3, number, np.uint8)

    def load():
        pieces = {f"piece{number}": partial(make, number) for number in range(2)}
        return table_cache.load_table("sample", lambda: table_cache.build_pieces("sample", pieces, shares.append))

    with pytest.raises(KeyboardInterrupt):
        load()
    shares.clear()
    assert load() == [b"\0\0\0", b"\1\1\1"]
    assert (made, sum(shares)) == ([0, 1, 1], 1)
    assert {path.suffix for path in cache.iterdir()} <= {".table", ".lock"}


@pytest.fixture
def small_5x5(cache, monkeypatch):
    """Groups of three tiles stand in for the 24-puzzle's tables, which are not built yet."""
    layout = Layout(5, 5, "test", drawn(".AABB CABDD CCEED FFEGG FHHHG", "AABBC ADBCC DD.EE FFGEH FGGHH"), 8)
    monkeypatch.setattr(pattern_layouts, "TWENTY_FOUR", layout)
    monkeypatch.setitem(pattern_layouts.BY_SIZE, "5x5", layout)
    pattern_layouts.layouts_for.cache_clear()
    yield layout
    pattern_layouts.layouts_for.cache_clear()


@pytest.mark.parametrize("solver", ["ida", "auto"])
def test_a_5x5_result_says_what_ran_and_is_right_for_every_goal(small_5x5, solver):
    puzzles = [boards.tiles(seed, 5, 5, steps=25) for seed in range(16)]
    without = [solve(puzzle, solver) for puzzle in puzzles]
    table_cache.build_tables("5x5", lambda _: None)
    served = 0
    for puzzle, before in zip(puzzles, without, strict=True):
        after = solve(puzzle, solver)
        assert (after.length, after.optimal, before.optimal) == (before.length, True, True)
        assert before.details["heuristic"] == "linear-conflict"
        if puzzle.goal.index(0) in (0, 4, 12, 20, 24):
            served += 1
            assert "puzzlemill tables build 5x5" in before.details["note"]
            assert not before.complete, "it must not be reused once the tables are there"
            assert (after.details, after.complete) == ({"tables": small_5x5.name, "proved_by": "ida"}, True)
        else:
            assert "corner or the centre" in after.details["note"]
    assert 0 < served < len(puzzles)


def test_a_result_from_tables_that_this_machine_lacks_is_not_reused(local):
    local.write("board.txt", "1 2 3 4 5 6 7 8 9 10 11 12 13 14 0 15")
    small, large = pattern_layouts.SMALL.name, pattern_layouts.LARGE.name
    assert [local.records("submit", "board.txt")[0]["reused"] for _ in range(2)] == [False, True]
    with local.database.write() as connection:
        connection.execute(update(RunRow).values(details=func.replace(RunRow.details, small, large)))
    (record,) = local.records("submit", "board.txt")
    assert (record["reused"], record["details"]) == (False, {"tables": small, "proved_by": "ida"})
