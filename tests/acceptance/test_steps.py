"""`--metric steps` through the command and the page."""

import re

import pytest

import puzzlemill
from puzzlemill.cli.render import terminal
from tests.integration.test_web import stored, visitor  # noqa: F401
from tests.support.in_process import command
from tests.unit.test_step_metric import BOARD, SLIDES


def test_results_in_steps_never_mix_with_those_in_slides(local, monkeypatch):
    local.write("a.txt", BOARD)
    local.write("answer.txt", " ".join(SLIDES))
    local.write("mine.py", f"import puzzlemill\n\n@puzzlemill.solver()\ndef mine(puzzle):\n    return {SLIDES}\n")
    local.write("steps.toml", 'paths = ["a.txt"]\nmetric = "steps"\nsolvers = ["astar"]\n')
    solvers = ["--solver", "bfs", "--plugin", "mine.py", "--solver", "mine"]
    solvers += ["--program", "fixed=echo D-2 B+3 C-2 A+4", "--solver", "fixed"]  # Its file calls the car E "C".
    slides, steps = (local.records("submit", "a.txt", *solvers, "--metric", each) for each in ("slides", "steps"))
    assert [run["length"] for run in slides + steps] == [4, 4, 4, 9, 11, 11]
    assert [run["length"] for run in local.records("submit", "--experiment", "steps.toml")] == [9]
    best = {(each["goal"], each["length"], each["proved"]) for each in local.records("best")}
    assert best == {("exit right", 4, True), ("exit right in steps", 9, True)}
    local.run("show", steps[0]["run"], "--as", "course-csv", "-o", "best.csv")
    checked = [local.records("verify", "a.txt", file, "--metric", "steps") for file in ("answer.txt", "best.csv")]
    assert [mark["length"] for (mark,) in checked] == [11, 9]
    with puzzlemill.connect(local.database_url) as mill:
        labels = ["a.txt (exit right)", "a.txt (exit right in steps)"]
        assert list(next(iter(mill.marks(1, 2, grid=True))).boards) == labels
        assert [row.puzzle for row in mill.stats(by="puzzle")] == labels
        assert [mill.compare("bfs", "mine", puzzle=label).wins for label in labels] == [0, 1]
        with pytest.raises(puzzlemill.UsageError, match=re.escape(" or ".join(map(repr, labels)))):
            mill.compare("bfs", "mine", puzzle="a.txt")
    assert "exit right in steps" in command(local.database_url, "compare", "bfs", "mine").stdout
    monkeypatch.setenv("COLUMNS", "70")
    monkeypatch.setattr(terminal, "_is_terminal", lambda: True)
    assert [command(local.database_url, listing).stdout.count("steps") for listing in ("history", "best")] == [4, 1]


def test_page_solves_in_steps_and_offers_the_run_again_in_steps(stored):  # noqa: F811
    page = visitor(stored)
    assert page.post("/solve", data={"text": BOARD, "metric": "steps"}).status_code == 303
    assert "exit right in steps" in page.get("/runs/1").text
    assert '<option value="steps" selected>' in page.get("/solve?run=1").text
    assert "exit right in steps" in page.get("/batches/1").text


def test_plan_is_refused_before_anything_is_stored(local, stored):  # noqa: F811
    for asked in (["submit"], ["submit", "--dry-run"], ["solve"]):
        refused = local.run(*asked, "--board", BOARD, "--metric", "steps", "--solver", "plan", code=2)
        assert "plan counts only slides" in refused.stderr
    assert local.records("history") == []
    answer = visitor(stored).post("/solve", data={"text": BOARD, "metric": "steps", "solver": "plan"})
    assert (answer.status_code, "counts only slides" in answer.text) == (400, True)
