import pytest

from puzzlemill import IllegalMoveError, verify
from puzzlemill.core.registry import decode
from puzzlemill.puzzles.bloxorz.rules import Bloxorz, Button, Position, Target
from puzzlemill.puzzles.rushhour.rules import Car, RushHour
from puzzlemill.puzzles.tiles.rules import Tiles, named_goals
from tests.support import boards
from tests.support.reference import shortest

LOT = RushHour.build(3, 4, {"R": Car(1, 0, 2, True), "V": Car(0, 2, 2, False)}, red="R", walls=[(2, 2)])


def stage(buttons, *, without=(), fragile=(), cubes=((2, 0), (2, 0))):
    """A 5x7 floor with the goal in its top right corner."""
    floor = {(row, col): 2 for row in range(5) for col in range(7)} | {(0, 6): 3}
    floor |= dict.fromkeys(without, 0) | dict.fromkeys(fragile, 1)
    wired = {
        cell: Button(kind, tuple(Target(aim[:2], *aim[2:]) for aim in aims)) for cell, (kind, aims) in buttons.items()
    }
    return Bloxorz.build(floor, cubes, wired)


def after(puzzle, moves):
    state = puzzle.start
    for move in moves.split():
        state = puzzle.apply(state, move)
    return state


@pytest.mark.parametrize("family", boards.SMALL)
def test_a_puzzle_survives_storage(family):
    for seed in range(50):
        puzzle = boards.SMALL[family](seed)
        again = decode(family, puzzle.encode(), puzzle.labels)
        assert (again, again.sketch(again.start)) == (puzzle, puzzle.sketch(puzzle.start))
        moves = puzzle.legal_moves(puzzle.start)
        assert decode(family, puzzle.encode()).legal_moves(puzzle.start) == puzzle.to_canonical(moves)
        assert puzzle.from_canonical(puzzle.to_canonical(moves)) == moves


def test_canonical_forms_never_change():
    assert LOT.encode() == "3x4 right 101h,021v 22"
    assert Tiles.build(2, 2, [1, 2, 0, 3]).encode() == "2x2 01020003 01020300"
    tiny = Bloxorz.build({(0, 1): 3, (0, 0): 2}, ((0, 0), (0, 0)), {(0, 0): Button(1, (Target((0, 2), "open"),))})
    assert tiny.encode() == '[[0,0,2,0,1,3],[[0,0],[0,0]],[[0,0,1,[[[0,2],"open"]]]]]'


@pytest.mark.parametrize(
    ("moves", "problem"),
    [
        (["R+1"], "move 1 (R+1) is illegal: car R is blocked by car V"),
        (["V+1"], "move 1 (V+1) is illegal: car V is blocked by a wall"),
        (["R-1"], "move 1 (R-1) is illegal: car R would leave the board"),
        (["R+0"], "move 1 (R+0) is illegal: car R does not move"),
        (["Q+1"], "move 1 (Q+1) is illegal: there is no car Q"),
        ([], "the goal is not reached after 0 moves"),
    ],
)
def test_a_wrong_solution_is_explained(moves, problem):
    assert verify(LOT, moves).problem == problem


def test_parity_agrees_with_search():
    for seed in range(60):
        board = boards.tiles(seed, 2, 3)
        assert board.parity().solvable == (shortest(board) is not None), seed


def test_the_snail_winds_inward():
    assert named_goals(3, 4)["snail"] == (1, 2, 3, 4, 10, 11, 0, 5, 9, 8, 7, 6)


@pytest.mark.parametrize(
    ("buttons", "moves", "flipped"),
    [
        ({(2, 1): (1, [(4, 4)]), (2, 2): (1, [(4, 5)])}, "R", {(4, 4), (4, 5)}),
        ({(2, 1): (1, [(4, 4), (4, 4)])}, "R", set()),
        ({(2, 1): (2, [(4, 4)]), (2, 3): (2, [(4, 5)])}, "R R", {(4, 5)}),
        ({(2, 1): (1, [(4, 4, "open"), (4, 5, "close")])}, "R", {(4, 5)}),
        ({(2, 0): (1, [(4, 4)])}, "R", set()),
    ],
    ids=["two light", "listed twice", "heavy needs upright", "open and close", "not under the start"],
)
def test_switches(buttons, moves, flipped):
    assert after(stage(buttons), moves).flipped == flipped


def test_splitting_and_rejoining():
    apart = [(0, 0), (0, 3)]
    puzzle = stage({(2, 1): (3, apart), (2, 2): (3, [(4, 0), (4, 4)]), (0, 0): (1, [(4, 4)]), (0, 2): (3, apart)})
    assert after(puzzle, "R") == Position((0, 0), (0, 3))
    assert after(puzzle, "R 1R 2L") == Position((0, 1), (0, 2))
    assert after(stage({(2, 1): (4, apart)}), "R") == Position((2, 1), (2, 2))
    assert after(stage({(2, 3): (4, apart)}), "R R") == Position(*apart)


@pytest.mark.parametrize(
    ("puzzle", "moves"),
    [
        (stage({}, fragile=[(2, 3)]), "R R"),
        (stage({(2, 1): (1, [(2, 2)])}), "R"),
        (stage({(2, 1): (3, [(0, 0), (4, 4)])}, without=[(4, 4)]), "R"),
        (stage({}), "1R"),
    ],
    ids=["upright on fragile", "tile vanishes", "split onto void", "no loose cube"],
)
def test_illegal_rolls(puzzle, moves):
    with pytest.raises(IllegalMoveError):
        after(puzzle, moves)
