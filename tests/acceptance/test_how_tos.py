"""The tutorial and the how-tos, run from their own commands. What a page shows must be in the real output."""

import csv
import re
import shlex
import shutil
import subprocess
import zipfile

from tests.support.in_process import command
from tests.support.mill import COMMAND, EXAMPLES, ROOT
from tests.support.services import MissingService

_STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
_PLAIN_COMMAND = re.compile(r"puzzlemill [\w\s\\./:,='\"-]+")
"""A shell would only split it into words."""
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
        if _PLAIN_COMMAND.fullmatch(line):
            done = mill.run(*shlex.split(line.replace("\\\n", ""))[1:])
        else:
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
    assert local.query("SELECT DISTINCT seed >= 1000 FROM results WHERE batch_name = 'parts' ORDER BY 1") == [
        (0,),
        (1,),
    ]


def test_a_pilot_on_one_board_gives_a_plan_that_reaches_its_target(local):
    follow("how-to/restarts.md", local)
    assert {"best-1.png", "target-1.png"} <= {path.name for path in (local.folder / "plots").iterdir()}
    assert local.query("SELECT min(length) FROM results WHERE batch_name = 'final'") == [(12,)]


def test_heuristics_and_a_c_program_end_in_a_latex_table(local):
    if not shutil.which("cc"):
        raise MissingService("there is no C compiler")
    follow("how-to/heuristics.md", local)
    rows = (local.folder / "table.tex").read_text().partition("\\midrule\n")[2].partition("\\bottomrule")[0]
    assert sorted(re.findall(r"^(astar|c-ida)\S* +& +20 &", rows, re.MULTILINE)) == ["astar"] * 3 + ["c-ida"]
    assert local.query("SELECT count(DISTINCT length) FROM runs GROUP BY puzzle_id") == [(1,)] * 20


def test_a_class_in_python_c_and_java_goes_from_its_zip_to_marks_and_feedback_in_three_commands(local):
    if not (shutil.which("cc") and shutil.which("javac")):
        raise MissingService("there is no C compiler, or no JDK")
    zipfile.main(["--create", str(local.folder / "class.zip"), str(EXAMPLES / "class")])
    assert len(_STEP.findall(follow("how-to/marking.md", local))) == 3
    with (local.folder / "marks.csv").open() as file:
        marks = [(row["rank"], row["entrant"], round(float(row["mark"]))) for row in csv.DictReader(file)]
    assert marks == [
        ("1", "student1", 7),
        ("1", "student4", 7),
        ("3", "student5", 4),
        ("4", "student2", 1),
        ("5", "student3", 0),
    ]
    pages = {path.stem: path.read_text() for path in (local.folder / "feedback").iterdir()}
    assert {name: set(re.findall(r"student\d", page)) for name, page in pages.items()} == {
        name: {name} for _, name, _ in marks
    }
    assert "my_search" in pages["student3"]


def test_the_examples_of_check_and_trace_give_what_their_page_shows(local):
    [heuristic] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/teaching.md").read_text(), re.DOTALL)
    local.write("mine.py", heuristic)
    follow("teaching.md", local)
    assert (local.folder / "tree.svg").read_text().startswith("<svg")
