"""Small files like those that people hand in get the answers in `tests/cases/expected.tsv`.

Empty `lengths` mean that nothing is solved and the exit code is 1, and `*` that any will do. `message` is text that the
command must say, in no more than ten lines.
"""

import csv
import json
import logging
from itertools import pairwise

import pytest

import puzzlemill
from puzzlemill.client.intake import Intake
from puzzlemill.reading import ReadOptions
from puzzlemill.scheduler.submitting.request import Request
from tests.support.in_process import command
from tests.support.mill import ROOT

CASES = ROOT / "tests" / "cases"
ROWS = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))


def rows_of(name):
    rows = [row for row in ROWS if row["command"].startswith(name)]
    return pytest.mark.parametrize("row", rows, ids=lambda row: row["command"])


@rows_of("solve")
def test_board_gets_its_lengths_and_its_message(row, monkeypatch, caplog):
    monkeypatch.chdir(CASES)
    caplog.set_level(logging.INFO, "puzzlemill")
    _, path, *words = row["command"].split()
    options = {key[2:]: value for key, value in pairwise(words) if key.startswith("--") and key != "--time-limit"}
    intake = Intake(Request(paths=(path,), reading=ReadOptions(**options)))
    sources = list(intake)
    assert intake.close() == bool(sources) == bool(row["lengths"])
    if row["lengths"] != "*":
        assert " ".join(str(puzzlemill.solve(source.puzzle, "bfs").length) for source in sources) == row["lengths"]
    assert row["message"] in caplog.text
    assert len(caplog.records) <= (10 if sources else 1)


@rows_of("verify")
def test_solution_gets_its_lengths_or_is_wrong(row, monkeypatch):
    monkeypatch.chdir(CASES)
    done = command("", *row["command"].split(), "--format", "json", code=0 if row["lengths"] else 1)
    marks = [mark for mark in json.loads(done.stdout) if mark["status"] != "missing"]
    assert {mark["status"] for mark in marks} == {"correct" if row["lengths"] else "wrong"}
    assert " ".join(str(mark["length"]) for mark in marks if mark["length"]) == row["lengths"]
    assert row["message"] in done.stderr
