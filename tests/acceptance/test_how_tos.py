"""The tutorial and the how-tos, run from their own commands. What a page shows must be in the real output."""

import csv
import re
import shutil
import subprocess

import pytest

from tests.support.in_process import command
from tests.support.mill import COMMAND, EXAMPLES, ROOT
from tests.support.services import MissingService

_STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
_TIME_OR_MEMORY = re.compile(r"\b[\d.]+ (?:m?s|[KM]B)\b")


def comparable(output):
    """Without what differs from one run to the next: times, memory, and so the widths of a table's columns."""
    return " ".join(re.sub("─+", "─", _TIME_OR_MEMORY.sub("measured", output)).split())


def follow(page, mill):
    """Returns the page's text."""
    command(mill.database_url, "examples", mill.folder / "examples")
    environment = mill.environment | {"PATH": f"{COMMAND.parent}:{mill.environment['PATH']}"}
    text = (ROOT / "docs" / page).read_text()
    for line, shown in _STEP.findall(text):
        done = subprocess.run(
            ["sh", "-c", line], cwd=mill.folder, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        for expected in shown.splitlines():
            assert comparable(expected) in comparable(done.stdout + done.stderr)
    return text


def test_the_tutorial_goes_from_a_folder_of_boards_to_a_heuristic_of_ones_own(local):
    [heuristic] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    local.write("rows.py", heuristic)
    follow("tutorial.md", local)
    assert local.query("SELECT length FROM results WHERE spec LIKE '%wrong-rows' ORDER BY 1") == [(2,), (12,), (20,)]


def test_tuning_goes_from_one_file_to_a_plot_and_a_tested_claim(local):
    assert (EXAMPLES / "tuning.toml").read_text() in follow("how-to/tuning.md", local)
    assert (local.folder / "plots" / "sweep.png").read_bytes().startswith(b"\x89PNG")
    assert local.query("SELECT min(seed), count(*) FROM results WHERE batch_name = 'check'") == [(1000, 60)]


def test_heuristics_and_a_c_program_end_in_a_latex_table(local):
    if not shutil.which("cc"):
        raise MissingService("there is no C compiler")
    follow("how-to/heuristics.md", local)
    rows = (local.folder / "table.tex").read_text().partition("\\midrule\n")[2].partition("\\bottomrule")[0]
    assert sorted(re.findall(r"^(astar|c-ida)\S* +& +20 &", rows, re.MULTILINE)) == ["astar"] * 3 + ["c-ida"]
    assert local.query("SELECT count(DISTINCT length) FROM runs GROUP BY puzzle_id") == [(1,)] * 20


def test_a_class_is_marked(local):
    follow("how-to/marking.md", local)
    with (local.folder / "marks.csv").open() as file:
        scores = {row["solver"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"student1": 5, "student2": pytest.approx(0.75, abs=0.24), "student3": 0}
