"""`--metric steps` through the command."""

from tests.unit.test_step_metric import BOARD, SLIDES


def test_results_in_steps_never_mix_with_those_in_slides(local):
    local.write("a.txt", BOARD)
    local.write("answer.txt", " ".join(SLIDES))
    local.write("mine.py", f"import puzzlemill\n\n@puzzlemill.solver()\ndef mine(puzzle):\n    return {SLIDES}\n")
    local.write("steps.toml", 'paths = ["a.txt"]\nmetric = "steps"\nsolvers = ["astar"]\n')
    solvers = ["--solver", "bfs", "--plugin", "mine.py", "--solver", "mine"]
    solvers += ["--program", f"fixed=echo {' '.join(SLIDES)}", "--solver", "fixed"]
    slides, steps = (local.records("submit", "a.txt", *solvers, "--metric", each) for each in ("slides", "steps"))
    assert [run["length"] for run in slides + steps] == [4, 4, 4, 9, 11, 11]
    local.run("experiment", "steps.toml")
    best = {(each["goal"], each["length"], each["optimal"]) for each in local.records("best")}
    assert best == {("exit right", 4, True), ("exit right in steps", 9, True)}
    local.run("show", steps[0]["run"], "--as", "course-csv", "-o", "best.csv")
    checked = [local.records("verify", "a.txt", file, "--metric", "steps") for file in ("answer.txt", "best.csv")]
    assert [mark["length"] for (mark,) in checked] == [11, 9]
