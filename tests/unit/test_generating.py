"""Generated puzzles are what was asked for."""

import re

import pytest

from puzzlemill import UsageError, solve
from puzzlemill.reading import ReadOptions, read_data
from puzzlemill.search import generator as generating
from puzzlemill.search.generator import generate_text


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
    assert re.match(r"Board 1, at least \d+ moves\n", generate_text("tiles"))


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
    ("request_", "message"),
    [
        ({"size": (2, 2), "count": 12}, "only 11 such puzzles"),
        ({"size": (2, 2), "min_moves": 7}, "over 6 moves; lower --min-moves"),
        ({"min_moves": 5, "max_moves": 4}, "--max-moves is 4, but --min-moves is 5"),
        ({"size": (17, 2)}, "each side must be 2 to 16"),
    ],
)
def test_impossible_request_ends_with_advice(request_, message, monkeypatch):
    monkeypatch.setattr(generating, "_EFFORT", 1_000_000)
    with pytest.raises(UsageError, match=message):
        generate_text("tiles", **request_)
