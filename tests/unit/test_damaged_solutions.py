"""Right solutions are damaged at random, and `verify` may call one correct only if a second replay agrees.

That replay shares no code with the product's readers. A solution here is a list of words, each with the moves that a
person would take it for, or None if it means nothing. Rush Hour and tiles are replayed by rules written here.
"""

import random
from collections import Counter
from itertools import groupby, pairwise

import pytest

from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.rules import verify
from tests.support import boards
from tests.unit.test_solution_files import play

WAYS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
SPELLED = {"U": "up", "D": "down", "L": "left", "R": "right"}


def tiles_are_solved(board, moves):
    """A move is the blank's direction, or a tile."""
    places = {tile: divmod(cell, board.cols) for cell, tile in enumerate(board.tiles)}
    for move in moves:
        row, col = places[0]
        near = {way: (row + down, col + across) for way, (down, across) in WAYS.items()}
        tile = next((tile for tile in places if places[tile] == near[move]), None) if move in WAYS else move
        if places.get(tile) not in near.values():
            return False
        places[0], places[tile] = places[tile], places[0]
    return tuple(sorted(places, key=places.get)) == board.goal


def red_car_is_out(board, moves):
    """A move is a car, a direction and a distance."""
    cars = {
        name: {(row, col + at) if horizontal else (row + at, col) for at in range(length)}
        for name, (row, col, length, horizontal) in zip(board.names, board.cars, strict=True)
    }
    floor = {(row, col) for row in range(board.rows) for col in range(board.cols)} - set(board.walls)
    for name, way, distance in moves:
        for _ in range(distance):
            moved = {(row + WAYS[way][0], col + WAYS[way][1]) for row, col in cars.get(name, ())}
            free = floor.difference(*(cells for other, cells in cars.items() if other != name))
            if not (moved & cars.get(name, set()) and moved <= free):
                return False
            cars[name] = moved
    down, across = WAYS[board.exit[0].upper()]
    return any(not (0 <= row + down < board.rows and 0 <= col + across < board.cols) for row, col in cars["X"])


def shortest_moves(puzzle):
    paths, states = {puzzle.start: []}, [puzzle.start]
    for state in states:
        if puzzle.is_goal(state):
            return paths[state]
        for move in puzzle.legal_moves(state) * (len(states) < 1500):
            if (child := puzzle.apply(state, move)) not in paths:
                paths[child] = [*paths[state], move]
                states.append(child)
    return None


def direction_words(spell, counted=False):
    def words(_, moves):
        runs = [(move, len(list(run))) for move, run in groupby(moves)] if counted else [(move, 1) for move in moves]
        return [(spell(move, count), [move] * count) for move, count in runs]

    return words


def tile_words(board, moves):
    states = [board.start]
    for move in moves:
        states.append(board.apply(states[-1], move))
    tiles = [after[before.index(0)] for before, after in pairwise(states)]
    return [(str(tile), [tile]) for tile in tiles]


def car_words(form):
    def words(board, moves):
        written = []
        for move in moves:
            name, signed = move[:-2], int(move[-2:])
            way = ("LR" if board.cars[board.names.index(name)].horizontal else "UD")[signed > 0]
            text = form.format(car=name, signed=signed, way=way, word=SPELLED[way], cells=abs(signed))
            written.append((text, [(name, way, abs(signed))]))
        return written

    return words


def path_words(stage, moves):
    """An entry stands for itself, and `path_is_right` compares them."""
    states = [stage.start]
    for move in moves:
        states += stage.phases(states[-1], move)
    return [(str([state.first, state.second]), [state[:2]]) for state in states]


def path_is_right(stage, entries):
    state, place = stage.start, 1
    while entries[:1] == [stage.start[:2]] and place < len(entries):
        for move in stage.legal_moves(state):
            phases = stage.phases(state, move)
            if [phase[:2] for phase in phases] == entries[place : place + len(phases)]:
                state, place = phases[-1], place + len(phases)
                break
        else:
            return False
    return stage.is_goal(state)


def stage_is_solved(stage, moves):
    return bool(verify(stage, moves))


def counted(move, count):
    return move + str(count) * (count > 1)


NOT_DIRECTIONS = [
    "Q",
    "R0",
    "Rihgt",
    "dwon",
    "R-2",
    "R2.5",
    "north",
    "\N{UPWARDS ARROW}",
    "U?",
    "3R",
    "left twice",
    "ULQD",
]
NOT_SLIDES = ["X", "X+", "X1", "X up", "X sideways 1", "X left -1", "X+1.5", "X back 2", "+1", "X right two", "X+l"]
NOTATIONS = {
    "letters": ("tiles", direction_words(counted), tiles_are_solved, NOT_DIRECTIONS),
    "counts": ("tiles", direction_words(counted, counted=True), tiles_are_solved, NOT_DIRECTIONS),
    "words": (
        "tiles",
        direction_words(lambda move, n: f"{SPELLED[move]} x{n}", True),
        tiles_are_solved,
        NOT_DIRECTIONS,
    ),
    "tiles": ("tiles", tile_words, tiles_are_solved, ["0", "99", "3x", "-2", "2,x", "4?", "l", "t4"]),
    "signed": ("rushhour", car_words("{car}{signed:+d}"), red_car_is_out, NOT_SLIDES),
    "compact": ("rushhour", car_words("{car}{way}{cells}"), red_car_is_out, NOT_SLIDES),
    "spelled": ("rushhour", car_words("{car} {word} {cells}"), red_car_is_out, NOT_SLIDES),
    "table": ("rushhour", car_words("{car},{signed}"), red_car_is_out, [*NOT_SLIDES, "X,", "X,one", ",1", "X,1,X,9"]),
    "rolls": ("bloxorz", direction_words(counted, counted=True), stage_is_solved, NOT_DIRECTIONS),
    "path": ("bloxorz", path_words, path_is_right, ["[(0, 0)]", "[(0, ?), (1, 1)]", "R", "then left", "to (1, 1)"]),
}


def solved_puzzles(family):
    draw = {"tiles": lambda seed: boards.tiles(seed, 3, 3 + seed % 2, steps=14)}.get(family, boards.SMALL[family])
    for puzzle in map(draw, range(1000)):
        if len(moves := shortest_moves(puzzle) or ()) > 1:
            yield puzzle, moves


def damaged(words, others, nonsense, rng):
    words = list(words)
    for _ in range(rng.choice([1, 1, 2])):
        place = rng.choice([0, len(words), rng.randrange(len(words) + 1)])
        new = rng.choice([[], [rng.choice(others)], [(rng.choice(nonsense), None)], words[place - 1 : place + 1][::-1]])
        words[place : place + rng.randint(0, 1)] = new
    return words


def laid_out(words, notation, rng):
    texts = [text for text, _ in words]
    layouts = ["\n".join(texts)]
    if notation == "table":
        layouts.append("\n".join(["car,move", *texts]))
    else:
        layouts += [", ".join(texts), "\n".join(f"{number}. {text}" for number, text in enumerate(texts, 1))]
    return rng.choice(["", "Week 2 homework\n"]) + rng.choice(layouts) + rng.choice(["", "\nTime: 0.2 s\n"])


def length_if_correct(puzzle, text):
    try:
        verdict = play(puzzle, text).verdict
    except InputError:
        return None
    return verdict.length if verdict else None


@pytest.mark.parametrize("notation", NOTATIONS)
def test_solution_is_correct_only_if_a_second_replay_of_what_it_says_agrees(notation):
    family, write, is_right, nonsense = NOTATIONS[notation]
    rng, outcomes = random.Random(notation), Counter()
    for _, (puzzle, moves) in zip(range(8), solved_puzzles(family), strict=False):
        words = write(puzzle, moves)
        text = laid_out(words, notation, rng)
        assert length_if_correct(puzzle, text) == len(moves), text
        others = [*words, *(write(puzzle, [move])[-1] for move in puzzle.legal_moves(puzzle.start))]
        if notation in ("counts", "words", "rolls"):
            others += [write(puzzle, [way] * count)[0] for way in WAYS for count in (1, 2, 3)]
        for _ in range(60):
            broken = damaged(words, others, nonsense, rng)
            meant = [move for _, meaning in broken for move in meaning or ()]
            readings = [meant]
            if notation == "tiles" and meant[:1] == [len(meant) - 1]:  # The first number may be the length.
                readings.append(meant[1:])
            right = all(meaning for _, meaning in broken) and any(is_right(puzzle, each) for each in readings)
            text = laid_out(broken, notation, rng)
            length = length_if_correct(puzzle, text)
            assert length is None or right, text
            assert length is None or notation == "path" or length in map(len, readings), text
            outcomes[length is None] += 1
    assert outcomes[True] > 200
    assert outcomes[False] > 10
