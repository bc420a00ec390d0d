"""Seeded random boards of every family, using every rule. They need not be solvable."""

import random
from contextlib import suppress

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.puzzles.bloxorz.rules import ACTIONS, FRAGILE, GOAL, HEAVY, NORMAL, VOID, Bloxorz, Button, Target
from puzzlemill.puzzles.rushhour.rules import EXITS, Car, RushHour
from puzzlemill.puzzles.tiles.rules import Tiles


def rushhour(seed, rows=None, cols=None, tries=25):
    rng = random.Random(seed)
    rows, cols, exit = rows or rng.randint(4, 6), cols or rng.randint(4, 6), rng.choice(EXITS)
    lane = rng.randrange(min(rows, cols))
    at = {"right": (lane, 0), "left": (lane, cols - 2), "down": (0, lane), "up": (rows - 2, lane)}[exit]
    cars = {"X": Car(*at, 2, exit in ("right", "left"))}
    walls = [(rng.randrange(rows), rng.randrange(cols)) for _ in range(rng.choice([0, 0, 1, 2]))]
    try:
        board = RushHour.build(rows, cols, cars, red="X", exit=exit, walls=walls)
    except InvalidPuzzleError:
        board = RushHour.build(rows, cols, cars, red="X", exit=exit)
    for number in range(tries):
        car = Car(rng.randrange(rows), rng.randrange(cols), rng.choice([2, 2, 2, 3, 3, 4]), rng.random() < 0.5)
        with suppress(InvalidPuzzleError):
            wider = RushHour.build(rows, cols, {**cars, f"c{number}": car}, red="X", exit=exit, walls=board.walls)
            if not wider.obstacle() or rng.random() < 0.05:
                board, cars[f"c{number}"] = wider, car
    return board


def tiles(seed, rows=None, cols=None, steps=None):
    """A shuffled board or, with `steps`, one that is that many random moves from its goal."""
    rng = random.Random(seed)
    if not rows:
        rows, cols = rng.choice([(2, 2), (2, 3), (3, 2), (2, 4), (4, 2), (3, 3)])
    count = rows * cols
    goal = rng.choice(["blank-last", "blank-first", "snail", rng.sample(range(count), count)])
    board = Tiles.build(rows, cols, rng.sample(range(count), count), goal)
    if steps is None:
        return board
    state = board.goal
    for _ in range(steps):
        state = board.apply(state, rng.choice(board.legal_moves(state)))
    return Tiles.build(rows, cols, state, goal)


def bloxorz(seed, rows=None, cols=None, buttons=5, targets=3):
    rng = random.Random(seed)
    rows, cols, corner = rows or rng.randint(4, 7), cols or rng.randint(4, 7), rng.randint(-2, 2)
    cells = [(row + corner, col - corner) for row in range(rows) for col in range(cols)]
    floor = {cell: rng.choices([VOID, FRAGILE, NORMAL], [2, 2, 12])[0] for cell in cells}
    start, other, goal = rng.sample(cells, 3)
    floor |= {start: NORMAL, other: NORMAL, goal: GOAL}
    pressable = {}
    for cell in rng.sample(cells, rng.randint(buttons // 2, buttons)):
        kind = rng.randint(1, 4)
        if kind <= HEAVY:
            aims = [Target(rng.choice(cells), rng.choice([*ACTIONS, "toggle"])) for _ in range(rng.randint(0, targets))]
        else:
            aims = [Target(rng.choice(cells)) for _ in range(rng.choice([0, 2, 2, 2, 2]))]
        pressable[cell] = Button(kind, tuple(aims))
    return Bloxorz.build(floor, (start, other if rng.random() < 0.1 else start), pressable)


SMALL = {"rushhour": rushhour, "tiles": tiles, "bloxorz": bloxorz}
"""Boards that breadth-first search exhausts in a moment."""

WIDE = {
    "rushhour": lambda seed: rushhour(seed, 9 + seed % 8, 16 - seed % 5, tries=100 + 20 * (seed % 6)),
    "tiles": lambda seed: tiles(seed, 5 + seed % 12, 16 - seed % 13, steps=14),
    "bloxorz": lambda seed: bloxorz(seed, 16, 16, buttons=90, targets=8),
}
"""Boards whose states need several words."""
