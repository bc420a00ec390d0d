"""`--slots`, through the command."""

from tests.support.samples import ONE_MOVE

BOARD = "0 15 8 13/12 11 10 9/3 7 6 5/4 14 2 1"
"""It outlasts the solo attempt of `ida`. Its optimum is 74."""


def test_a_hard_board_is_proved_in_parts_and_is_still_one_run(mill):
    (run,) = mill.records("submit", "--board", BOARD, "--solver", "ida", "--slots", "all")
    assert (run["length"], run["optimal"], run["attempts"]) == (74, True, 1)
    assert run["details"]["parts"] > 0
    assert mill.query("SELECT * FROM splits") == mill.query("SELECT * FROM parts") == []
    assert 'slots = "all"' in mill.run("experiment", "last").stdout


def test_slots_that_no_solver_can_use_get_a_warning(local):
    assert "--slots has no effect" in local.run("solve", "--board", ONE_MOVE, "--solver", "bfs", "--slots", 2).stderr
