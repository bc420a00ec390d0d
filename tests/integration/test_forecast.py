"""`forecast` and `compare --effort` on restarts whose distribution is known."""

import json
import math
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import insert, update

from puzzlemill.analysis.restarts import Restarts, restarts_needed
from puzzlemill.analysis.run_columns import RunColumns
from puzzlemill.client.connection import Client
from puzzlemill.core.errors import UsageError
from puzzlemill.models.tables import BatchRow, ImprovementRow, WorkerRow
from puzzlemill.scheduler.settings import Settings
from tests.support.in_process import command
from tests.support.known_history import CARS, add_worker, give_results, solved
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import store

DICE = """
import puzzlemill

@puzzlemill.solver(randomised=True)
def dice(puzzle, run):
    face = run.random.randrange(4)
    run.expanded = 1000 if face else 10
    yield ["L", "R"] * face + ["R"]
"""


@pytest.fixture
def mill(database):
    return Client(database, Settings())


def ran(length, seconds=1.0, **more):
    return solved(length, seconds, cpu_seconds=seconds / 2) | more


def restarts(mill, count, result_of, *specs, boards=ONE_MOVE, **options):
    batch = store(mill.database, boards, *specs or ["random"], restarts=count, **options)
    give_results(mill.database, batch, result_of)
    return batch


def sample(lengths, seconds, cut_short=None):
    cut_short = np.zeros(len(lengths), int) if cut_short is None else cut_short
    columns = {"length": lengths, "solve_seconds": seconds, "cpu_seconds": seconds, "cut_short": cut_short}
    return Restarts.of(RunColumns(columns | {"status": cut_short, "expanded": seconds}))


def test_every_figure_matches_its_formula(mill):
    def result(run):
        """A fifth hit, half of them early. The last fifth time out."""
        if run.seed % 5 == 4:
            return ran(None, 2, status="timeout", stopped_by="time", expanded=1000)
        return ran(20 + run.seed % 5, 2, expanded=10 if run.seed % 10 == 0 else 1000)

    restarts(mill, 200, result)
    (found,) = mill.forecast(confidence=0.99, slots=[1, 8, 64])
    assert (found.target, found.restarts, found.hits, found.enough_data) == (20, 200, 40, True)
    assert (found.chance_low, found.chance, found.chance_high) == pytest.approx((0.15045, 0.2, 0.26086), abs=1e-5)
    assert found.restarts_needed == math.ceil(math.log(0.01) / math.log(0.8))
    assert found.expected_cpu_seconds == pytest.approx(1 / 0.2)
    assert found.seconds_by_slots == pytest.approx({k: 2 / (1 - 0.8**k) for k in (1, 8, 64)}, rel=0.01)
    assert found.budget_by_slots == pytest.approx({k: 2 * math.ceil(21 / k) for k in (1, 8, 64)}, rel=0.01)
    sizes = (1, 2, 5, 10, 20, 50, 100, 200)
    best = {n: 20 + sum((share**n - 0.2**n) / (1 - 0.2**n) for share in (0.8, 0.6, 0.4)) for n in sizes}
    assert found.best_of == pytest.approx(best)
    assert (found.best_node_limit, found.node_limit_gain) == (10, pytest.approx((901 / 0.2) / (10 / 0.1)))


def paced(mill, worker, seed, *, start, slots=1, stall=0):
    """Each slot begins after `start`, and takes 5 s for each chunk of 4 restarts of 1 s. One restart in 4 hits."""
    batch = store(mill.database, ONE_MOVE, "random", restarts=40, seed=seed)
    submitted = mill.batch(batch).status().submitted_at + timedelta(hours=seed // 100)

    def result(run):
        turn, slot = divmod((run.seed - seed) // 4, slots)
        end = submitted + timedelta(seconds=start + slot / 1000 + 4 + 5 * turn + stall * (turn > 2))
        return ran(1000 + bool(run.seed % 4), worker_id=worker, finished_at=end)

    give_results(mill.database, batch, result)
    with mill.database.write() as connection:
        connection.execute(update(WorkerRow).values(slots=slots))
        connection.execute(update(BatchRow).where(BatchRow.id == batch).values(submitted_at=submitted))
    return batch


@pytest.mark.parametrize("slots", [1, 2])
def test_times_count_waking_claiming_and_storing_but_not_compiling_or_an_interruption(mill, slots):
    worker = add_worker(mill.database, "ash")
    paced(mill, worker, 0, start=60, slots=slots, stall=600)
    (found,) = mill.forecast(slots=[1])
    assert (found.overhead_seconds, found.start_seconds) == (pytest.approx(0.25, rel=0.01), None)
    assert found.seconds_by_slots[1] == pytest.approx(4 * 1.25, rel=0.01)
    paced(mill, worker, 100, start=2, slots=slots)
    (found,) = mill.forecast(slots=[1])
    assert found.seconds_by_slots[1] == pytest.approx(2 + 4 * 1.25, rel=0.01)
    assert found.expected_cpu_seconds == pytest.approx(4 * 0.5)


def test_time_that_a_worker_gave_to_another_batch_is_no_overhead(mill):
    worker = add_worker(mill.database, "ash")
    first, _ = (paced(mill, worker, seed, start=0) for seed in (0, 40))
    (found,) = mill.forecast(batch=first, slots=[1])
    assert (found.overhead_seconds, found.seconds_by_slots[1]) == (None, pytest.approx(4, rel=0.01))


@pytest.mark.parametrize("chance", [1, 0.3, 0.001])
def test_slots_divide_the_wait_when_costs_are_exponential(chance):
    count = 100_000
    seconds = np.random.default_rng(0).permutation(-np.log((np.arange(count) + 0.5) / count))
    hits = round(chance * count)
    seconds[:hits] = -np.log((np.arange(hits) + 0.5) / hits)
    found = sample(np.where(np.arange(count) < hits, 1.0, 2.0), seconds)
    waiting = found.waiting(1, found.seconds)
    assert [waiting.mean(k) for k in (1, 8, 64)] == pytest.approx([1 / chance / k for k in (1, 8, 64)], rel=0.02)


def test_intervals_hold_the_truth_95_times_in_100_and_a_cutoff_seldom_pays_by_luck():
    random, held, cutoffs = np.random.default_rng(1), [], 0
    for _ in range(1000):
        found = sample(random.geometric(0.2, 150) * 1.0, random.exponential(3, 150))
        chance, cpu = found.chance(1), found.cpu_to_target(1)
        needed = restarts_needed(chance.high, 0.95) <= 14 <= restarts_needed(chance.low, 0.95)
        held.append((chance.low <= 0.2 <= chance.high, cpu.low <= 15 <= cpu.high, needed))
        cutoffs += found.best_cutoff(1)[0] is not None
    assert np.mean(held, axis=0) == pytest.approx([0.95] * 3, abs=0.025)
    assert cutoffs < 0.05 * len(held)


def test_budgets_that_cut_off_the_slow_hits_do_not_lower_the_chance():
    random, runs = np.random.default_rng(2), []
    for _ in range(3000):
        left = random.uniform(3, 9)
        while left > 0:
            length, seconds = (1, 5.0) if random.random() < 0.3 else (2, 0.5)
            runs.append((length, seconds, 0) if seconds <= left else (np.nan, left, 1))
            left -= seconds
    lengths, seconds, cut_short = np.array(runs).T
    assert np.mean(lengths[cut_short == 0] == 1) < 0.2
    found = sample(lengths, seconds, cut_short)
    assert found.chance(1).value == pytest.approx(0.3, abs=0.015)
    assert found.cpu_to_target(1).value == pytest.approx((0.3 * 5 + 0.7 * 0.5) / 0.3, rel=0.02)


def test_only_independent_restarts_of_one_kind_count(mill):
    results = [
        *[ran(5), ran(9), ran(9), ran(9)],
        ran(7, 0.5, stopped_by="target"),
        {"status": "cancelled", "stopped_by": "target"},
        ran(5, details=json.dumps({"read_best": True})),
    ]
    for _ in range(2):
        restarts(mill, 7, lambda run: results[run.seed] if run.spec == "random" else ran(4), "random", "bfs")
    (found,) = mill.forecast(target=5)
    assert (found.restarts, found.hits, found.chance, found.cut_short, found.left_out) == (4, 1, 0.25, 1, 1)
    assert not found.enough_data
    (found,) = mill.forecast(solver="random")
    assert (found.target, found.hits, found.restarts_needed, found.seconds_by_slots[8]) == (4, 0, None, None)
    restarts(mill, 3, lambda _: ran(8, 0.1, stopped_by="time"), seed=100, time_limit=0.1)
    assert [(each.restarts, each.left_out) for each in mill.forecast()] == [(3, 6)]


def test_a_batch_ends_with_a_sentence_on_its_hardest_puzzle(mill):
    batch = restarts(mill, 100, lambda run: ran(25 + (run.seed >= (90, 21)[run.number - 1])), boards=easy_boards(2))
    assert mill.batch(batch).advice() == (
        "On the hardest puzzle, boards.txt #2, 21 of 100 restarts of random reached 25 moves, "
        "so a 95% chance takes 13 restarts (95% interval 9-20)."
    )
    failing = restarts(mill, 3, lambda _: ran(None, status="gave_up"))
    assert "none of 3 restarts of random found a solution" in mill.batch(failing).advice()
    assert mill.batch(restarts(mill, 1, lambda _: ran(3))).advice() is None
    assert mill.batch(restarts(mill, 3, lambda _: ran(3), "bfs")).advice() is None


def test_one_board_in_two_metrics_gets_a_row_and_advice_for_each(local):
    client = Client(local.database, Settings())
    for metric, length in (("slides", 2), ("steps", 5)):
        batch = client.submit(boards=CARS.strip(), metric=metric, solvers="random", restarts=10, detach=True).id
        give_results(local.database, batch, lambda _, length=length: ran(length))
    shown = " ".join(command(local.database_url, "forecast").stdout.split())
    assert "Goal" in shown
    assert "(exit right), 10 of 10 restarts of random reached 2 moves" in shown
    assert "(exit right in steps), 10 of 10 restarts of random reached 5 moves" in shown


def test_the_restarts_of_a_users_solver_end_in_advice(local):
    asked = ("--plugin", local.write("dice.py", DICE), "--solver", "dice", "--restarts", 200)
    ending = local.run("submit", local.write("board.txt", ONE_MOVE), *asked).stderr.splitlines()[-1]
    found = json.loads(command(local.database_url, "forecast", "--slots", "2,3", "--format", "jsonl").stdout)
    assert found["chance_low"] < 0.25 < found["chance_high"]
    assert found["overhead_seconds"] > 0
    assert list(found["seconds_by_slots"]) == ["2", "3"]
    assert f"{found['hits']} of 200 restarts of dice reached 1 move, so a 95% chance takes" in ending
    assert "A cutoff pays: --node-limit 10 saves 99%" in " ".join(
        command(local.database_url, "forecast").stdout.split()
    )
    assert "Too little data" in command(local.database_url, "forecast", "--target", 0).output
    local.run("submit", "board.txt", *asked, "--node-limit", found["best_node_limit"], "--seed", 200)
    (limited,) = Client(local.database, Settings()).forecast()
    assert (limited.restarts, limited.left_out, limited.best_node_limit) == (200, 200, None)
    assert limited.chance_low < 0.25 < limited.chance_high


@pytest.mark.parametrize("asked", [{"confidence": 95}, {"confidence": "nan"}, {"slots": "1,,8"}, {"slots": []}])
def test_a_bad_option_is_named(local, asked):
    with pytest.raises(UsageError, match=next(iter(asked))):
        Client(local.database, Settings()).forecast(**asked)


def test_cheap_restarts_that_lose_one_by_one_win_at_equal_effort(mill):
    def result(run):
        return ran(30, 20) if run.spec == "dfs" else ran(25 if run.seed % 10 == 3 else 40, 2)

    restarts(mill, 100, result, "random", "dfs")
    plain = mill.compare("random", "dfs")
    assert plain.verdict.startswith("dfs finds shorter")
    assert "A run of dfs took 10 times the CPU time of a run of random" in plain.caveats[0]
    equal = mill.compare("random", "dfs", effort="20s")
    assert (equal.a_samples, equal.a_median, equal.b_samples, equal.b_median, equal.caveats) == (5, 25, 50, 30, [])
    assert "random finds shorter" in equal.verdict
    brief = mill.compare("random", "dfs", effort=3)
    assert (brief.b_unanswered, brief.differences[0].a_length, brief.differences[0].b_length) == (100, 40, None)
    too_much = mill.compare("random", "dfs", effort="5m")
    assert too_much.p_value is None
    assert "the restarts of random took less than 5.0 min in all" in too_much.caveats[0]
    with pytest.raises(UsageError, match="--measure time"):
        mill.compare("random", "dfs", effort=1, measure="time")


@pytest.mark.parametrize(("seconds", "winner"), [(2, None), (1, "random")])
def test_across_batches_a_winner_at_equal_effort_must_also_win_with_half_the_time(mill, seconds, winner):
    restarts(mill, 200, lambda run: ran(40 if run.seed % 10 < 9 else 25, seconds), "random")
    restarts(mill, 200, lambda run: ran(40 if run.seed % 10 < 9 else 25, 4), "dfs")
    found = mill.compare("random", "dfs", effort=10)
    assert (found.p_value < 0.05, found.effect > 0, found.winner, found.caveats) == (True, True, winner, [])
    assert ("The machine may explain" in found.verdict) == (not winner)


def test_a_run_that_outlasts_the_effort_gives_what_it_had_by_then(mill):
    restarts(mill, 1, lambda run: ran(10, 20), "auto")
    restarts(mill, 40, lambda run: ran(25, details=json.dumps({"read_best": True} if run.seed < 20 else {})))
    with mill.database.write() as connection:
        rows = [{"cpu_seconds": 0.5, "length": 30}, {"cpu_seconds": 2, "length": 20}]
        connection.execute(insert(ImprovementRow).values(run_id=1, seconds=1), rows)
    found = mill.compare("auto", "random", effort=1)
    assert (found.a_median, found.b_median, found.b_samples) == (30, 25, 10)
    plain = mill.compare("auto", "random")
    assert plain.b_samples == 20
    assert "Not tested: 20 runs that read run.best" in plain.caveats[0]
