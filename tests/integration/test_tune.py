"""`tune`: what it finds, what it holds out, and how it goes on."""

import itertools

import pytest

import puzzlemill
from puzzlemill.client.tuning.space import SettingSpace
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from tests.support.in_process import command

SOLVERS = """
import time
import puzzlemill

def way_home(puzzle):
    paths = {puzzle.start: []}
    for state in (queue := [puzzle.start]):
        if puzzle.is_goal(state):
            return paths[state]
        for move in puzzle.legal_moves(state):
            if (child := puzzle.apply(state, move)) not in paths:
                paths[child] = [*paths[state], move]
                queue.append(child)

@puzzlemill.solver("bowl", randomised=True)
def bowl(puzzle, run, x=0, lid="on"):
    run.expanded += 100 + 30 * abs(x - 7) + 50 * (lid == "on") + run.random.randrange(10)
    return None if x == 3 else way_home(puzzle)

@puzzlemill.solver("lottery", randomised=True)
def lottery(puzzle, run, care=20):
    '''One careful restart beats one careless one, but costs many of them.'''
    end = time.process_time() + care / 2000
    while time.process_time() < end:
        pass
    there_and_back = ["U", "D"] * (5 if care == 20 else run.random.randrange(2) * 20)
    return way_home(puzzle) + there_and_back
"""
BOARDS = [
    *("1 2 3/4 5 6/7 0 8", "1 2 3/4 5 6/0 7 8", "1 2 3/4 5 0/7 8 6", "1 2 0/4 5 3/7 8 6", "1 2 3/4 0 5/7 8 6"),
    *("1 2 3/4 0 6/7 5 8", "1 0 2/4 5 3/7 8 6", "1 2 3/0 5 6/4 7 8", "1 0 3/4 2 5/7 8 6", "1 2 3/0 4 5/7 8 6"),
    *("1 0 3/4 2 6/7 5 8", "1 2 3/0 4 6/7 5 8"),
]


@pytest.fixture
def tune(local):
    plugin = local.folder / local.write("mine.py", SOLVERS)
    asked = {"boards": BOARDS, "plugins": plugin, "name": "mine", "budget": 100, "jobs": 1}
    with puzzlemill.connect(local.database_url) as client:
        yield lambda **more: client.tune(**asked | more)


BOWL = {"solvers": "bowl:x=2..9,lid=on,off", "measure": "expanded", "holdout": 0.5, "restarts": 2}


def test_the_best_setting_wins_is_tested_on_other_puzzles_and_seeds_and_bad_ones_are_dropped(mill):
    plugin = mill.write("mine.py", SOLVERS)
    if mill.environment["PUZZLEMILL_BROKER_URL"]:
        mill.worker("--plugin", plugin)
    boards = itertools.chain.from_iterable(("--board", board) for board in BOARDS)
    asked = ["--solver", BOWL["solvers"], "--measure", "expanded", "--holdout", 0.5, "--restarts", 2, "--budget", 100]
    first, *_, last = mill.records("tune", *boards, "--plugin", plugin, *asked)
    assert (first["solver"], last["solver"], last["p_value"]) == ("bowl:x=7,lid=off", "bowl", None)
    assert all(100 <= first[figure] < 110 for figure in ("median", "holdout_median"))
    assert first["p_value"] == pytest.approx(2 / 2**6)
    tuned, tested = (set(mill.query(f"SELECT puzzle_id FROM runs WHERE seed {side} 1000")) for side in "<>")
    assert (len(tuned), len(tested), tuned & tested) == (6, 6, set())
    assert mill.query("SELECT count(*) FROM results WHERE spec = 'bowl:x=3,lid=off'") == [(4,)]


def test_an_interrupted_tuning_goes_on_under_its_name_and_repeats_no_run(local, tune):
    looks = itertools.count()

    def interrupt(_):
        if next(looks) > 0 and local.count("status = 'solved'") > 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune(**BOWL, progress=interrupt)
    assert local.count("status IN ('queued', 'running')") == 0
    [(before,)] = local.query("SELECT max(batch_id) FROM runs")
    tuning = tune(**BOWL)
    assert tuning.solver == "bowl:x=7,lid=off"
    assert list(tuning.notes())[-1] == "Use: --solver bowl:x=7,lid=off"
    solved = "FROM runs WHERE status = 'solved' GROUP BY solver_id, puzzle_id, seed"
    assert local.query(f"SELECT DISTINCT count(*) {solved}") == [(1,)]
    assert local.count(f"batch_id > {before}") > 0
    for change, cause in [
        ({"seed": 1}, "other puzzles"),
        ({"solvers": "bowl:x=8..9"}, "other settings"),
        ({"time_limit": 5}, "other limits"),
    ]:
        with pytest.raises(UsageError, match=cause):
            tune(**BOWL | change)


def test_a_range_of_billions_ends_with_its_budget_and_the_defaults_stay_if_nothing_beats_them(local, tune):
    tuning = tune(solvers="bowl:x=100..9000000000", measure="expanded", budget=3)
    assert tuning.solver == "bowl"
    assert len(list(tuning)) == 4
    assert local.count("status IN ('queued', 'running')") == 0


def test_at_equal_effort_many_careless_restarts_beat_one_careful_one(tune):
    asked = {"solvers": "lottery:care=1,20", "boards": BOARDS[:1], "restarts": 8}
    first, second = tune(**asked, effort="15ms", time_limit=5)
    assert (first.solver, first.holdout_median, first.holdout_trials) == ("lottery:care=1", 1, 8)
    assert (second.solver, second.holdout_median) == ("lottery", 11)
    assert first.p_value < 0.05


def test_every_setting_is_found_again_from_its_stored_parameters():
    space = SettingSpace("mcts:exploration=0.5..0.8..0.1,0.25,rollout=40,0..20..10", Catalogue(), "tiles")
    points = list(itertools.product(range(5), range(4)))
    solvers = [space.setting(point) for point in points]
    assert [space.point_of(each.spec, each.params) for each in solvers] == points
    assert (space.size, solvers[2].spec, solvers[-1].spec) == (20, "mcts", "mcts:exploration=0.8,rollout=40")
    assert space.point_of("mcts:rollout=5", {"exploration": 0.25, "rollout": 5}) is None


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("--solver cut:divider=2..9", "one solver and a budget"),
        ("--solver cut --budget 5", "give values to choose among"),
        ("--solver cut:divider=2..9..0.5 --budget 5", "divider must be a whole number"),
        ("--solver cut:divider=2..9000000 --budget 5", "at most 1,000,000"),
        ("--solver cut:divider=9..2 --budget 5", "is empty"),
        ("--solver cut:divder=2..9 --budget 5", "no parameter 'divder'"),
        ("--solver cut:divider=2..9 --budget 5 --holdout 1", "not a share"),
        ("--solver cut:divider=2..9 --budget 5 --effort 1 --measure time", "can't go with"),
        ("--solver plan:moves=2..9 --budget 5", "none of the solvers fits tiles"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(local, asked, message):
    assert message in command(local.database_url, "tune", "--board", BOARDS[0], *asked.split(), code=2).output
    assert local.count("1 = 1") == 0
