"""Small files like those that people hand in get the answers in `tests/cases/expected.tsv`."""

import csv
import logging

import pytest

import puzzlemill
from puzzlemill.client.intake import Intake
from puzzlemill.reading import ReadOptions
from puzzlemill.scheduler.submitting.request import Request
from puzzlemill.solutions.grading import Marking, mark_replay
from puzzlemill.solutions.solution_files import open_text, replay
from tests.support.mill import ROOT

CASES = ROOT / "tests" / "cases"
ROWS = list(csv.DictReader((CASES / "expected.tsv").read_text().splitlines(), delimiter="\t"))


def verified_lengths(sources, solution):
    if (CASES / solution).is_dir():
        return [mark["length"] for mark in Marking(sources, solution) if mark["status"] != "missing"]
    with open_text(solution) as text:
        return [mark_replay(sources[0], solution, replay(sources[0].puzzle, text))["length"]]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["command"])
def test_case_gets_its_lengths_and_its_message(row, monkeypatch, caplog):
    monkeypatch.chdir(CASES)
    caplog.set_level(logging.INFO, "puzzlemill")
    command, path, *words = row["command"].split()
    options = {key[2:]: value for key, value in zip(words[::2], words[1::2], strict=False) if key != "--time-limit"}
    intake = Intake(Request(paths=(path,), reading=ReadOptions(**options)))
    sources = list(intake)
    assert intake.close() == bool(sources) == bool(row["lengths"])
    if row["lengths"] != "*":
        solved = (puzzlemill.solve(source.puzzle, "bfs").length for source in sources)
        lengths = verified_lengths(sources, words[0]) if command == "verify" else solved
        assert " ".join(map(str, lengths)) == row["lengths"]
    assert row["message"] in caplog.text
    assert len(caplog.records) <= (10 if sources else 1)
