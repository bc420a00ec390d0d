"""On seeded random puzzles: what is written is read back, and what is damaged never loses a row."""

import random
import re
from contextlib import suppress
from textwrap import dedent, indent

import pytest

from puzzlemill.core.errors import InputError, InvalidPuzzleError, UsageError
from puzzlemill.core.puzzle.rules import verify
from puzzlemill.puzzles.bloxorz.rules import Bloxorz
from puzzlemill.puzzles.rushhour.rules import EXITS, Car, RushHour
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.reading import ReadOptions, Source, puzzle_file, read_data, read_paths
from puzzlemill.reading.detection import all_formats, family_of
from tests.support import boards
from tests.support.corpus import CORPUS, needs_corpus

FORMATS = {format.name: format for format in all_formats() if format.write}
TITLES = ["Puzzle", "Board1", "EASY", "LEVEL 12", "A07", "Hello", "Tools", "Good luck", "Expert card 40", "Übung"]


def car_park(rng):
    """As full as cars can make it."""
    rows = rng.choice([6, 6, 6, rng.randint(4, 9)])
    cols = rng.choice([rows, rows, rng.randint(4, 9)])
    cars = {"X": Car(rng.randrange(rows), rng.randrange(cols - 2), 2, True)}
    walls = [(row, cols - 1) for row in rng.sample(range(rows), rng.choice([0, 0, 1, 2]))]
    board = RushHour.build(rows, cols, cars, red="X", walls=walls)
    for number in range(2 * rows * cols):
        car = Car(rng.randrange(rows), rng.randrange(cols), rng.choice([2, 2, 3]), rng.random() < 0.5)
        with suppress(InvalidPuzzleError):
            board = RushHour.build(rows, cols, {**cars, f"c{number}": car}, red="X", walls=walls)
            cars[f"c{number}"] = car
    return board


def turned(board, exit, flipped):
    """A board whose exit is on the right, with it on another side, and perhaps mirrored along the red car."""

    def place(row, col, length, horizontal):
        row = board.rows - row - (1 if horizontal else length) if flipped else row
        col = board.cols - col - (length if horizontal else 1) if exit in ("left", "up") else col
        return Car(row, col, length, horizontal) if exit in ("right", "left") else Car(col, row, length, not horizontal)

    size = board.size if exit in ("right", "left") else board.size[::-1]
    cars = {name: place(*car) for name, car in zip(board.names, board.cars, strict=True)}
    return RushHour.build(
        *size, cars, red=board.names[0], walls=[place(*wall, 1, True)[:2] for wall in board.walls], exit=exit
    )


def tile_board(rng):
    rows, cols = rng.choice([(2, 2), (3, 3), (4, 4), (rng.randint(2, 16), rng.randint(2, 16))])
    return Tiles.build(rows, cols, rng.sample(range(rows * cols), rows * cols))


def stage(rng):
    if rng.random() < 0.5:
        return boards.bloxorz(rng.random())
    cells = [(row, col) for cols in [rng.randint(3, 9)] for row in range(rng.randint(1, 9)) for col in range(cols)]
    start, goal, plain = rng.sample(cells, 3)
    return Bloxorz.build(
        {cell: rng.choice([0, 1, 2, 2]) for cell in cells} | {start: 2, plain: 2, goal: 3}, (start, start)
    )


DRAW = {
    "rushhour": lambda rng: turned(car_park(rng), rng.choice(["right", *EXITS]), rng.random() < 0.5),
    "tiles": tile_board,
    "bloxorz": stage,
}


def written(name, rng):
    """A puzzle that the format can hold, and its text."""
    while True:
        puzzle = DRAW[family_of(FORMATS[name])](rng)
        if name in ("terrain", "judge") and puzzle.buttons:
            continue
        with suppress(UsageError):
            return puzzle, FORMATS[name].write(puzzle, None).removesuffix("0 0\n" * (name == "judge"))


def read(data, **options):
    return list(read_data(data, "file", ReadOptions(**options)))


def puzzles_in(text, **options):
    return [getattr(item, "puzzle", item) for item in read(text, **options)]


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        place, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        noise = bytes(rng.choices(b'019 ,;|\t\n\r"[]{}()/#:.-+xoAKPST\0\xff', k=rng.randint(0, 3)))
        insert = rng.choice([noise, noise, noise * 30, data[other : other + 40]])
        data[place : place + rng.choice([0, 1, 1, 5, 50])] = insert
    return bytes(data)


def mistyped(text, rng):
    """With a slip or two in one line, which stays a line and does not become a comment."""
    lines = text.splitlines()
    place = rng.choice([0, len(lines) - 1, rng.randrange(len(lines))])
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(lines[place]) + 1)
        slip = rng.choice(["", *"?!*_ ,;:-.0179xoaeAKQZé"])
        lines[place] = lines[place][:at] + slip + lines[place][at + rng.randint(0, 1) :]
    return "\n".join(lines)


@pytest.mark.parametrize("name", FORMATS)
def test_written_puzzles_are_read_back_with_and_without_titles(name):
    rng = random.Random(name)
    for _ in range(20):
        puzzles, texts = zip(*(written(name, rng) for _ in range(rng.choice([1, 1, 3]))), strict=True)
        between = rng.choice(["", "\n"])
        for text in ("\n".join(texts), between.join(f"{rng.choice(TITLES)}\n{each}" for each in texts)):
            assert puzzles_in(text) == list(puzzles), text
            assert {item.format for item in read(text)} == {name}, text


@pytest.mark.parametrize("family", DRAW)
def test_printed_pictures_are_read_back_or_say_what_they_leave_open(family):
    rng = random.Random(family)
    for puzzle in (DRAW[family](rng) for _ in range(60)):
        picture = puzzle.sketch(puzzle.start)
        if family == "bloxorz" and (puzzle.buttons or not puzzle.start.whole or "\n\n" in f"\n{picture}\n"):
            assert not re.search("[ox@]", picture) or "testcase" in str(read(picture)[0]) or "G" not in picture, picture
            continue
        for text in (picture, f"The board after 2 moves:\n\n{indent(picture, '   ')}\n"):
            [item] = read(text)
            assert isinstance(item, Source), text
            assert dedent(item.puzzle.sketch(item.puzzle.start)) == dedent(picture)
            assert family == "bloxorz" or item.puzzle == puzzle
        assert read(mutated(picture.encode(), rng))


@pytest.mark.parametrize("name", FORMATS)
def test_mutated_file_gives_puzzles_or_refusals(name):
    rng = random.Random(name)
    samples = ["\n".join(written(name, rng)[1] for _ in range(count)).encode() for count in (1, 1, 2, 3)]
    for _ in range(40):
        items = read(mutated(rng.choice(samples), rng), input_format=rng.choice([None, name]))
        assert items
        assert all(isinstance(item, Source | InputError) for item in items)


@pytest.mark.parametrize(
    "name", ["course", "course-xy", "jams", "letter-grid", "exit-grid", "tile-grid", "terrain", "judge"]
)
def test_mistyped_row_is_never_dropped(name):
    rng = random.Random(name)
    for puzzle, text in (written(name, rng) for _ in range(8)):
        for damaged in (mistyped(text, rng) for _ in range(10)):
            for item in (item for item in read(damaged) if isinstance(item, Source) and item.puzzle != puzzle):
                assert "not read" not in str(item.warnings), damaged
                assert item.name == read(text)[0].name, damaged


@pytest.mark.parametrize("family", DRAW)
def test_moves_for_a_written_file_are_moves_for_its_puzzle(family):
    rng = random.Random(family)
    for seed in range(10):
        puzzle = boards.SMALL[family](seed)
        with suppress(UsageError):
            file = puzzle_file(puzzle)
            state, moves = file.puzzle.start, []
            while len(moves) < 9 and (legal := file.puzzle.legal_moves(state)):
                moves.append(rng.choice(legal))
                state = file.puzzle.apply(state, moves[-1])
            assert file.puzzle == puzzle
            assert verify(puzzle, file.original_moves(moves)).state == state


def test_format_that_cannot_hold_a_puzzle_says_why():
    board = turned(car_park(random.Random(0)), "left", flipped=False)
    with pytest.raises(UsageError, match="the format jams can't hold this puzzle: it"):
        puzzle_file(board, "jams")


@needs_corpus
@pytest.mark.parametrize("name", [format.name for format in all_formats("rushhour") if format.write])
def test_real_boards_are_read_back_in_every_format_that_holds_them(name):
    real = [item.puzzle for item in read_paths([str(CORPUS / "rushhour/rush1000.txt")], ReadOptions())]
    texts = {}
    for number, board in enumerate(real):
        with suppress(UsageError):
            shown = turned(board, EXITS[number % 4 * (name == "exit-grid")], flipped=number % 8 > 3)
            texts[shown] = FORMATS[name].write(shown, TITLES[number % 10] if number % 3 else None)
    assert len(texts) >= sum(not board.walls for board in real)
    assert puzzles_in("\n".join(texts.values())) == list(texts)


@needs_corpus
@pytest.mark.parametrize("empty", "o.")
def test_real_board_lines_may_be_cut_into_rows(empty):
    lines = [line.split()[1] for line in (CORPUS / "rushhour/rush1000.txt").read_text().splitlines()]
    grids = "\n".join(re.sub("(.{6})", "\\1\n", line.replace("o", empty)) for line in lines)
    assert puzzles_in(grids) == puzzles_in("\n".join(lines))
