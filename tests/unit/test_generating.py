"""Generated puzzles are what was asked for."""

import csv
import re

import pytest

from puzzlemill import UsageError, connect, parse, solve, verify
from puzzlemill.client.puzzle_sets import make_set
from puzzlemill.reading import ReadOptions, read_data
from puzzlemill.search import annealing


def generate_text(family, **request):
    return make_set(family, **request).text


def generated(family, **request):
    items = list(read_data(generate_text(family, **request), "made", ReadOptions()))
    assert not any(item.warnings for item in items)
    return [item.puzzle for item in items]


@pytest.mark.parametrize(
    ("family", "size", "min_moves"),
    [
        ("rushhour", (6, 6), 12),
        ("rushhour", (4, 5), 1),
        ("tiles", (3, 3), 26),
        ("tiles", (3, 2), 1),
        ("bloxorz", (6, 10), 15),
        ("bloxorz", (4, 4), 1),
    ],
)
def test_puzzles_are_distinct_solvable_and_hard_enough(family, size, min_moves):
    puzzles = generated(family, count=4, size=size, min_moves=min_moves)
    assert len(set(puzzles)) == 4
    assert {(puzzle.family, puzzle.size) for puzzle in puzzles} == {(family, size)}
    assert min(solve(puzzle, "bfs").length for puzzle in puzzles) >= min_moves


@pytest.mark.parametrize(
    ("family", "size", "least", "most"),
    [
        ("rushhour", (6, 6), 6, 7),
        ("rushhour", (6, 6), 1, None),
        ("tiles", (3, 3), 3, 4),
        ("tiles", (3, 3), 1, None),
        ("tiles", (5, 5), 10, 14),
        ("bloxorz", (6, 10), 5, 5),
    ],
)
def test_each_puzzle_is_titled_with_its_length_which_is_in_the_range(family, size, least, most):
    text = generate_text(family, count=4, size=size, min_moves=least, max_moves=most)
    lengths = [solve(item.puzzle, "astar").length for item in read_data(text, "made", ReadOptions())]
    assert list(map(int, re.findall(r"Board \d, (\d+) move", text))) == lengths
    assert len(lengths) == 4
    assert all(least <= length <= (most or length) for length in lengths)


def test_a_length_that_is_only_a_bound_says_so():
    assert re.match(r"Board 1, at least \d+ moves\n", generate_text("tiles", size=(6, 6)))


@pytest.mark.parametrize("family", ["rushhour", "tiles", "bloxorz"])
def test_seed_decides_the_puzzles(family):
    first, again, other = (generate_text(family, count=2, seed=seed, min_moves=5) for seed in (1, 1, -1))
    assert first == again != other


@pytest.mark.parametrize("density", [0.3, 0.7])
def test_density_is_the_share_of_cells_in_use(density):
    [cars], [stage], [board] = (
        generated(family, size=(10, 10), density=density) for family in ("rushhour", "bloxorz", "tiles")
    )
    shuffled = sum(tile != home for tile, home in zip(board.tiles, board.goal, strict=True))
    used = [100 - cars.start.count(0), len(stage.tiles), shuffled]
    assert used == pytest.approx([100 * density] * 3, abs=10)


@pytest.mark.parametrize(
    ("family", "moves", "lengths"),
    [
        ("rushhour", "2..20", [2, 8, 14, 20]),
        ("rushhour", "4..5", [4, 4, 5, 5]),
        ("tiles", "5..50", [5, 20, 35, 50]),
        ("bloxorz", "1..14", [2, 6, 10, 14]),
    ],
)
def test_set_goes_from_easy_to_hard_and_only_its_key_has_the_answers(family, moves, lengths, tmp_path):
    with connect(tmp_path / "runs.db", "") as mill:
        made = mill.generate(family, count=4, moves=moves, unsolvable=2, key=tmp_path / "key.csv")
    assert not re.search("move|solvable", made.text)
    key, puzzles = list(csv.DictReader((tmp_path / "key.csv").read_text().splitlines())), parse(made.text)
    results = [solve(puzzle) for puzzle in puzzles]
    assert [result.length for result in results] == made.lengths
    assert list(filter(None, made.lengths)) == lengths
    assert [row["solvable"] for row in key] == [str(each.status != "unsolvable").lower() for each in results]
    for row, puzzle, length in zip(key, puzzles, made.lengths, strict=True):
        assert row["length"] == str(length or "")
        assert bool(verify(puzzle, row["moves"].split())) == bool(length)


def test_shuffled_fifteen_puzzles_have_exact_lengths():
    made = make_set("tiles", count=3)
    assert made.lengths == [solve(puzzle).length for puzzle in made.puzzles]


def test_large_rush_hour_boards_are_not_trivial():
    made = make_set("rushhour", size=(16, 16))
    assert solve(made.puzzles[0], "bnb:heuristic=chains").length == made.lengths[0] >= 16


def test_large_unsolvable_board_is_proved_so_by_another_solver():
    made = make_set("rushhour", size=(9, 9), max_moves=2, unsolvable=2)
    assert sorted(solve(puzzle, "plan").status for puzzle in made.puzzles) == ["solved", "unsolvable", "unsolvable"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_hardest_puzzles_are_the_hardest_that_there_are(jobs):
    made = make_set("tiles", size=(2, 3), hardest=True, budget=8 / jobs, jobs=jobs)  # It needs under 1 s of CPU.
    assert made.lengths == [solve(puzzle, "bfs").length for puzzle in made.puzzles] == [21]
    assert not made.shortfall


@pytest.mark.parametrize(
    ("request_", "count", "hardest", "message"),
    [({"count": 12}, 11, 6, "11 of the 12"), ({"min_moves": 7}, 1, 6, "the hardest others, of up to 6 moves")],
)
def test_impossible_request_keeps_what_was_found(request_, count, hardest, message, monkeypatch):
    monkeypatch.setattr(annealing, "_EFFORT", 30_000_000)
    made = make_set("tiles", size=(2, 2), **request_)
    assert (len(made.puzzles), max(made.lengths)) == (count, hardest)
    assert message in made.shortfall


def test_interrupt_keeps_what_was_found():
    def interrupt(done, _):
        if done == 3:
            raise KeyboardInterrupt

    made = make_set("rushhour", count=10, progress=interrupt)
    assert (len(made.puzzles), made.interrupted) == (3, True)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"min_moves": 5, "max_moves": 4}, "--max-moves is 4, but --min-moves is 5"),
        ({"size": (17, 2)}, "each side must be 2 to 16"),
        ({"moves": "9..3"}, "smaller number first"),
        ({"moves": "3..9", "hardest": True}, "in one way"),
        ({"jobs": 2}, "only with --hardest"),
    ],
)
def test_wrong_request_is_refused_with_advice(request_, message):
    with pytest.raises(UsageError, match=message):
        make_set("tiles", **request_)
