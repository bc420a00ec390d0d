"""On seeded random puzzles: what is written is read back, and what is damaged is read or refused."""

import json
import random
from dataclasses import replace

import pytest

from puzzlemill.core.errors import InputError
from puzzlemill.puzzles.bloxorz.rules import Bloxorz
from puzzlemill.puzzles.bloxorz.writer import write_testcases
from puzzlemill.puzzles.rushhour.rules import RushHour
from puzzlemill.puzzles.rushhour.writer import write_boards
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.puzzles.tiles.writer import write_grids
from puzzlemill.reading import ReadOptions, Source, format_names, read_data
from tests.support import boards

NAMES = "ABCDEFGHIJLMNOQRSTUVWYZabcdefghijklmnpqrstuvwyz"


def car_park(rng, *, square=False, exit="right", red="X", sides=(4, 12)):
    rows = rng.randint(*sides)
    cols = rows if square else rng.randint(*sides)
    while (board := boards.rushhour(rng.random(), rows, cols)).exit != (exit or board.exit):
        pass
    return replace(board, walls=(), names=(red, *NAMES[: len(board.cars) - 1]))


def letter_rows(board):
    cells = [board.names[mark - 1] if mark else "." for mark in board.start]
    return ["".join(cells[first : first + board.cols]) for first in range(0, len(cells), board.cols)]


def tile_board(rng):
    rows, cols = rng.choice([(2, 2), (3, 3), (4, 4), (rng.randint(2, 16), rng.randint(2, 16))])
    return Tiles.build(rows, cols, rng.sample(range(rows * cols), rows * cols))


def drawn_stage(rng, symbols):
    """A stage and its rows; `symbols` are void, fragile, normal, goal and start."""
    rows, cols = rng.randint(1, 9), rng.randint(3, 9)
    cells = [(row, col) for row in range(rows) for col in range(cols)]
    start, goal, plain = rng.sample(cells, 3)
    kinds = [0, 2, 2] if symbols[1] == " " else [0, 1, 2, 2]
    tiles = {cell: rng.choice(kinds) for cell in cells} | {start: 2, plain: 2, goal: 3}
    marks = {cell: symbols[tile] for cell, tile in tiles.items()} | {start: symbols[4]}
    return Bloxorz.build(tiles, (start, start)), [
        "".join(marks[row, col] for col in range(cols)) for row in range(rows)
    ]


def course(rng):
    board = car_park(rng, sides=(3, 4))
    return board, write_boards([board])


def course_xy(rng):
    board = car_park(rng)
    rows = [
        f'{name}, {"VH"[flat]}, "{col + 1},{board.rows - row - (0 if flat else length - 1)}", {length}'
        f", {board.rows}x{board.cols}"
        for name, (row, col, length, flat) in zip(board.names, board.cars, strict=True)
    ]
    return board, "\n".join(['car, orientation, "x,y", length, size', *rows])


def board_line(rng):
    board = car_park(rng, square=True, sides=(5, 9))
    return board, write_boards([board])


def jam(rng):
    board = car_park(rng, square=True)
    cars = [f"{col} {row} {'vh'[flat]} {length}" for row, col, length, flat in board.cars]
    return board, "\n".join(["Jam", str(board.rows), *cars, "."])


def letter_grid(rng):
    board = car_park(rng)
    return board, "\n".join(letter_rows(board))


def exit_grid(rng):
    board = car_park(rng, exit=None, red="P")
    rows, (row, col) = letter_rows(board), board.exit_cell
    if board.exit in ("up", "down"):
        rows.insert(0 if board.exit == "up" else board.rows, " " * col + "K")
    elif board.exit == "left":
        rows = [("K" if place == row else " ") + text for place, text in enumerate(rows)]
    else:
        rows[row] += "K"
    return board, "\n".join([f"{board.rows} {board.cols}", str(len(board.cars) - 1), *rows])


def tile_grid(rng):
    board = tile_board(rng)
    return board, write_grids([board])


def tile_line(rng):
    board = tile_board(rng)
    return board, "/".join(" ".join(map(str, row)) for row in board.rows_of(board.tiles))


def tile_json(rng):
    board = tile_board(rng)
    return board, json.dumps(board.rows_of(board.tiles), indent=rng.choice([None, 1]))


def stage_text(rng):
    stage = boards.bloxorz(rng.random())
    return stage, write_testcases([stage])


def terrain(rng):
    stage, rows = drawn_stage(rng, "- oTS")
    return stage, "\n".join(row.rstrip("-") or "-" for row in rows)


def judge(rng):
    stage, rows = drawn_stage(rng, "#E.OX")
    return stage, "\n".join([f"{len(rows)} {len(rows[0])}", *rows])


WRITERS = {
    "course": course,
    "course-xy": course_xy,
    "rushhour-lines": board_line,
    "jams": jam,
    "letter-grid": letter_grid,
    "exit-grid": exit_grid,
    "tile-grid": tile_grid,
    "tile-lines": tile_line,
    "tile-json": tile_json,
    "testcase": stage_text,
    "terrain": terrain,
    "judge": judge,
}


def sample(name, rng):
    """A few puzzles, and a file of them."""
    puzzles, texts = zip(*(WRITERS[name](rng) for _ in range(rng.randint(1, 3))), strict=True)
    return list(puzzles), "\n\n".join(texts)


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        place, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        noise = bytes(rng.choices(b'019 ,;|\t\n\r"[]{}()/#:.-+xoAKPST\0\xff', k=rng.randint(0, 3)))
        insert = rng.choice([noise, noise, noise * 30, data[other : other + 40]])
        data[place : place + rng.choice([0, 1, 1, 5, 50])] = insert
    return bytes(data)


def test_every_format_has_a_writer_here():
    assert set(WRITERS) == set(format_names())


@pytest.mark.parametrize("name", WRITERS)
def test_written_puzzles_are_read_back(name):
    rng = random.Random(name)
    for _ in range(25):
        puzzles, text = sample(name, rng)
        items = list(read_data(text, "file", ReadOptions()))
        assert [getattr(item, "puzzle", item) for item in items] == puzzles, text
        assert {(item.format, item.warnings) for item in items} == {(name, ())}, text


@pytest.mark.parametrize("name", WRITERS)
def test_mutated_file_gives_puzzles_or_refusals(name):
    rng = random.Random(name)
    samples = [sample(name, rng)[1].encode() for _ in range(4)]
    for _ in range(60):
        options = ReadOptions(input_format=rng.choice([None, name]))
        items = list(read_data(mutated(rng.choice(samples), rng), "file", options))
        assert items
        assert all(isinstance(item, Source | InputError) for item in items)


def test_board_line_keeps_its_walls():
    board = car_park(random.Random(0), square=True, sides=(8, 8))
    walled = RushHour.decode(replace(board, walls=(divmod(board.start.index(0), 8),)).encode())
    assert [item.puzzle for item in read_data(write_boards([walled]), "file", ReadOptions())] == [walled]
