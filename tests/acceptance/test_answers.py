"""Asking the history questions, and replaying a solution, through the command."""

import csv

import pytest
from PIL import Image

from tests.support.mill import Mill
from tests.support.samples import UNSOLVABLE


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    """Runs 1 to 4 are bfs and dfs on a board of two moves and on an unsolvable one. Batch 2 reuses them."""
    with Mill(tmp_path_factory.mktemp("answers")) as mill:
        mill.write("two.txt", "1 2 3\n4 5 6\n0 7 8\n")
        mill.write("none.txt", UNSOLVABLE)
        for _ in range(2):
            mill.run("submit", "two.txt", "none.txt", "--solver", "bfs", "--solver", "dfs", "--jobs", 1)
        runs = mill.query("SELECT status, min(run) FROM results WHERE solver = 'bfs' GROUP BY status")
        mill.solved, mill.unsolvable = (dict(runs)[status] for status in ("solved", "unsolvable"))
        yield mill


def test_best_stats_and_compare_answer_in_tables_and_records(mill):
    found = {each["source"]: (each["status"], each["length"], each["proved"]) for each in mill.records("best")}
    assert found == {"two.txt": ("solved", 2, True), "none.txt": ("unsolvable", None, True)}
    assert "two.txt" in mill.run("best", "--status", "solved").stdout
    rows = csv.DictReader(mill.run("stats", "--format", "csv").stdout.splitlines())
    assert [(row["solver"], row["runs"], row["solved"]) for row in rows] == [("bfs", "2", "1"), ("dfs", "2", "1")]
    assert "2 unsolvable" in mill.run("stats", "--by", "family", "--batch", "last").stderr
    assert "bfs against dfs on 2 puzzles" in mill.run("compare", "bfs", "dfs").stdout
    (batches,) = mill.records("compare", 1, "last")
    assert (batches["ties"], batches["both_solved"], batches["speedup"]) == (2, 1, None)


def test_a_solution_is_written_as_a_picture(mill):
    mill.run("show", mill.solved, "--as", "gif", "-o", "replay")
    assert Image.open(mill.folder / "replay").n_frames > 2
    assert "--force" in mill.run("show", mill.solved, "--as", "html", "-o", "replay", code=2).stderr
    mill.run("show", mill.solved, "--as", "html", "-o", "replay", "--force")
    assert "Step forward" in (mill.folder / "replay").read_text()
    assert "Move 2 of 2: 8 left. Solved" in mill.run("show", mill.solved, "--as", "svg").stdout
    assert "can't be shown in a terminal" in mill.in_terminal("show", mill.solved, "--as", "gif")


def test_a_solution_plays_in_a_terminal_and_in_a_pipe(mill):
    shown = mill.in_terminal("show", mill.solved, "--play", "--speed", 100)
    assert "\x1b[" in shown
    assert "Move 2 of 2: 8 left. Solved" in shown
    assert mill.run("show", mill.solved, "--play").stdout.endswith("Move 2 of 2: 8 left. Solved\n1 2 3\n4 5 6\n7 8 .\n")
    assert "no moves to play" in mill.run("show", mill.unsolvable, "--play", code=1).stderr
