"""Previewing, verifying, exporting and generating, through the command."""

import csv
import io
import json
import os

import pytest

from tests.support.samples import ONE_MOVE, UNSOLVABLE
from tests.unit.test_reading_drawings import TERRAIN
from tests.unit.test_reading_formats import COURSE, COURSE_XY

HOSTILE = "[red]\x1b]0;x\x07[bold]"
SHOWN = r"[red]\x1b]0;x\x07[bold]"


def test_dry_run_counts_runs_and_touches_no_service(local):
    local.write("set/a.csv", COURSE)
    local.write("set/b.txt", f"{ONE_MOVE}\n1 2/2 0\n")
    command = ["submit", "set", "--dry-run", "--solver", "bfs", "--solver", "random", "--restarts", 5]
    command += ["--broker", f"redis+socket://{local.folder}/none"]
    first, second = local.records(*command, code=1)
    assert [first[key] for key in ("family", "format", "size", "goal", "runs")] == [
        "rushhour",
        "course",
        "6x6",
        "exit right",
        6,
    ]
    assert (len(first["warnings"]), second["format"]) == (1, "tile-lines")
    assert "2 puzzles would give 12 runs" in local.run(*command, code=1).stdout
    assert not (local.folder / "runs.db").exists()


def test_verify_prints_the_length_or_the_board_where_it_goes_wrong(local):
    local.write("boards.txt", f"1 2/2 0\n{ONE_MOVE}\n{UNSOLVABLE}\n")
    assert "in 1 move" in local.run("verify", "boards.txt", "-", "--index", 2, input="R").stdout
    wrong = local.run("verify", "boards.txt", local.write("answer", "U\nU\nU"), "--index", 2, code=1).stdout
    assert wrong.startswith("answer:3: move 3 (U) is illegal")
    assert wrong.endswith("1 . 3\n4 2 6\n7 5 8\n")
    assert "--index" in local.run("verify", "boards.txt", "answer", code=2).stderr


def test_class_table_shows_every_student_and_every_file(local):
    files = {
        "set/board6x6_1.csv": COURSE,
        "set/board6x6_2.csv": COURSE_XY,
        "class/ada/board6x6_1.csv": "car,move\nA,3\nX,4",
        "class/ada/output_6x6_2.csv": "car,move\nA,-3\nX,4",
        "class/ada/data/board6x6_2.csv": COURSE_XY,
        "class/ada/README.md": "My work",
        "class/bob/board6x6_2.csv": "car,move\nA,3\nX,4",
        "class/bob/other.csv": "car,move\nA,1",
        "class/cy/.keep": "",
    }
    for name, content in files.items():
        local.write(name, content)
    marks = local.records("verify", "set", "class", code=1)
    assert [(mark["student"], (mark["source"] or "")[-5:], mark["status"], mark["length"]) for mark in marks] == [
        ("ada", "1.csv", "correct", 2),
        ("ada", "2.csv", "correct", 2),
        ("bob", "1.csv", "missing", None),
        ("bob", "2.csv", "wrong", None),
        ("bob", "", "unmatched", None),
        ("cy", "1.csv", "missing", None),
        ("cy", "2.csv", "missing", None),
    ]


def test_exported_solutions_verify_and_overwrite_nothing(local):
    files = {"a/6x6.csv": COURSE.replace("A", "=1+1"), "b/6x6.csv": COURSE_XY, "x.txt": TERRAIN.replace("-", "o")}
    for name, content in {**files, "x.json": f"{ONE_MOVE}\n{UNSOLVABLE}\n1 2/3 0"}.items():
        local.write(f"set/{name}", content)
    runs = local.records("submit", "set", "--solver", "bfs", "--solver", "dfs", "--jobs", 1)
    shortest = [run["length"] for run in runs if run["solver"] == "bfs"]
    for form in ("moves", "course-csv", "path"):
        local.run("export", "last", form, "--as", form)
        assert [mark["length"] for mark in local.records("verify", "set", form)] == shortest

    table = local.run("show", runs[0]["run"], "--as", "course-csv").stdout
    assert list(csv.reader(io.StringIO(table)))[1][0] == "'=1+1"
    assert "--as course-csv or moves" in local.run("show", runs[0]["run"], "--as", "path", code=2).stderr

    mine = local.folder / local.write("moves/a-6x6-solution.txt", "mine")
    assert "--force" in local.run("export", "last", "moves", code=2).stderr
    assert "--force" in local.run("show", runs[0]["run"], "--as", "moves", "-o", mine, code=2).stderr
    assert mine.read_text() == "mine"
    local.run("export", "last", "moves", "--force")
    assert mine.read_text() == "'=1+1+3\nX+4\n"


def test_unsolvable_board_is_explained(local):
    verdict = "sum + X = 1, which is odd"
    assert verdict in local.run("solve", "--board", UNSOLVABLE, "--explain").stdout
    [run] = local.records("submit", "--board", UNSOLVABLE)
    assert verdict in local.run("show", run["run"], "--explain").stdout
    assert verdict in json.loads(local.run("show", run["run"], "--explain", "--format", "jsonl").stdout)["explanation"]
    assert "unsolvable" in local.run("show", run["run"], "--as", "moves", code=1).stderr


def test_generated_file_is_the_same_in_every_process(local):
    local.run("generate", "rushhour", "--count", 3, "--seed", 7, "-o", "made.txt")
    assert (
        local.run("generate", "rushhour", "--count", 3, "--seed", 7).stdout == (local.folder / "made.txt").read_text()
    )


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_control_characters_and_markup_in_names_stay_text(local):
    puzzle = local.write(f"set/{HOSTILE}.csv", COURSE.replace("A,", f'"{HOSTILE}",'))
    answer = local.write(f"class/{HOSTILE}/{HOSTILE}.csv", f"car,move\n{HOSTILE},-1")
    for command in [
        ("submit", "set", "--dry-run"),
        ("solve", "set", "--explain", "--solver", "bfs"),
        ("submit", "set", "--name", HOSTILE, "--solver", "bfs"),
        ("status",),
        ("wait", "last"),
        ("history",),
        ("history", "--format", "csv"),
        ("show", 1, "--explain"),
        ("show", 1, "--as", "moves"),
        ("show", 1, "--as", "course-csv"),
        ("export", "last", HOSTILE),
        ("verify", puzzle, answer),
        ("verify", "set", "class"),
    ]:
        screen = local.in_terminal(*command, columns=400)
        assert "\x1b]0" not in screen, command
        assert "\x07" not in screen, command
        assert SHOWN in screen, command
