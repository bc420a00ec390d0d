"""Boards drawn with one letter for each car."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.formats import Refusal
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE, Car, RushHour
from puzzlemill.reading.grids import Grid, GridStyle, Row, check_cells, fills_the_width
from puzzlemill.reading.lines import words_in

_STRANGER = re.compile(r"[^\w.]|_")
_SMALL_CAR = re.compile("[a-np-wyz]")
_LABEL = re.compile(r"\W?(?:[A-Z][a-z]*|[A-Z]+)\W{0,2}[0-9]*\W?")
"""Such as `EASY` or `Card 3:`."""


def find_cars(board: str, cols: int, not_cars: str) -> dict[str, Car]:
    """The cars of a board that is written row after row. Raises `InvalidPuzzleError`, whose `part` is a car."""
    cars = {}
    for name in dict.fromkeys(board):
        if name not in not_cars:
            if not (car := _car_among(tuple(map(len, board.split(name))), cols)):
                raise InvalidPuzzleError(f"the cells of car {name} are not one straight line", name)
            cars[name] = car
    return cars


def board_of_rows(rows: Sequence[Row], red: str, *, exit: str = "right", empty: str = ".", wall: str = "") -> RushHour:
    """The board with these rows. Raises `Refusal`."""
    check_cells(rows, _STRANGER, "a letter for a car and . for an empty cell")
    widths = [len(row.cells) for row in rows]
    cols = max(dict.fromkeys(widths), key=widths.count)
    if max(len(rows), cols) > MAX_SIDE:
        raise Refusal(rows[0].line, f"the board is {len(rows)}x{cols}; the limit is {MAX_SIDE}x{MAX_SIDE}")
    for row in rows:
        if len(row.cells) != cols:
            raise Refusal(row.line, f"the row has {len(row.cells)} cells, but others have {cols}")
    board = "".join(row.cells for row in rows)
    walls = [divmod(cell, cols) for cell, letter in enumerate(board) if letter == wall]
    try:
        return RushHour.build(len(rows), cols, find_cars(board, cols, empty + wall), red=red, walls=walls, exit=exit)
    except InvalidPuzzleError as error:
        hint = "; if it has another name, give that with --red" if "red car" in str(error) else ""
        line = rows[board.rfind(str(error.part)) // cols if error.part else 0].line
        raise Refusal(line, f"{error}{hint}") from None


def likeness(grid: Grid) -> float:
    """The share of cells that are empty or in a car. Moves such as `UULL` have neither dots nor a red car."""
    rows = [row.cells[: 8 * MAX_SIDE] for row in grid.rows[: 2 * MAX_SIDE]]
    cells = "".join(rows)
    if (
        10 * len(re.findall(r"[^A-Za-z.]", cells)) > 3 * len(cells)
        or not re.search(r"[A-Za-z]", cells)
        or not re.search(r"\.|AA|XX|PP", cells)
    ):
        return 0
    if 4 * sum(map(cells.count, {".", "o", *_straight_letters(rows)})) < len(cells):
        return 0
    around = zip(rows, ["", *rows], [*rows[1:], ""], strict=False)
    return sum(_explained(*three) for three in around) / len(cells)


def _straight_letters(rows: list[str]) -> set[str]:
    """The letters that keep to one row or one column, as cars do and the letters of a list of words don't."""
    places = defaultdict(list)
    for down, row in enumerate(rows):
        for across, letter in enumerate(row):
            places[letter].append((down, across))
    return {
        letter
        for letter, cells in places.items()
        if letter.isalpha()
        and 1 < len(cells) <= MAX_SIDE
        and any(len(set(axis)) == 1 for axis in zip(*cells, strict=True))
    }


def _resembles_row(cells: str, above: str, below: str) -> bool:
    """Whether most of a row's width is empty or cars. A title needs more of that than a line of anything else."""
    above, below = ("" if len(row) > 8 * MAX_SIDE or (" " in row and words_in(row)) else row for row in (above, below))
    widths = [len(row) for row in (above, below) if len(row) > 1] or [len(cells)]
    width, misfit = min(max(widths), 8 * MAX_SIDE), min(abs(len(cells) - each) for each in widths)
    if cells == "K" or (fills_the_width(cells, above, below) and re.search("[.o]", above + below)):
        return True
    explained = max(_explained(part, above, below) for part in (cells[: width + 1], cells[-width:]))
    words = words_in(cells)
    if words and " " in cells and (misfit > 1 or len(words) > 1 or not above + below):
        return explained >= width and cells[:width] not in " ".join(words)  # A whole row, and then a remark.
    if words and misfit and (cells[0].isupper() or not _SMALL_CAR.search(above + below)):
        return 4 * explained >= 3 * width
    mistyped = explained > 1 >= misfit or ("." in cells and misfit <= 2)
    return 2 * explained > min(width, len(cells)) or (mistyped and not _LABEL.fullmatch(cells))


def _explained(cells: str, above: str, below: str) -> int:
    """How many cells are empty, walls, or next to their own letter. An exit on the left shifts a row by one."""
    is_word = cells.istitle() and words_in(cells) and not _SMALL_CAR.search(above + below)
    empty = ".ox" if "o" in above + below or not words_in(cells) else "."
    in_row = [cell in empty or (cell.isalpha() and cell * 2 in cells and not is_word) for cell in cells]
    count = sum(in_row)
    lone = [(at, cell) for at, cell in enumerate(cells) if not in_row[at] and cell.isalpha()]
    shifts = [(0, 0), (-1, -1), (1, 0), (0, 1)] if "K" in cells + above + below else [(0, 0)]
    return count + max(
        sum(cell in above[at + up : at + up + 1] + below[at + down : at + down + 1] for at, cell in lone)
        for up, down in shifts
    )


def _continues(grid: Grid, block: Grid) -> bool:
    """Whether the block belongs to the grid above: it fills a stated size, or else adds new cars to a part board."""
    if sizes := [figure.numbers for figure in grid.figures]:
        exits = sum(row.cells == "K" for row in grid.rows)
        return len(grid.rows) - exits < sizes[0][0] or block.cells == "K"
    if not grid.rows:
        return False
    last, first = grid.rows[-1].cells, block.rows[0].cells
    crossing = {upper for upper, lower in zip(last, first, strict=False) if upper == lower}
    repeated = set(grid.cells) & set(block.cells) - crossing - set(".ox")
    whole = len(grid.rows) >= len(last) and len(block.rows) >= len(first)
    return (len(last) == len(first) or len(grid.rows) < len(last)) and not repeated and not whole


@lru_cache(maxsize=4096)
def _car_among(gaps: tuple[int, ...], cols: int) -> Car | None:
    """The car that has this many other cells before, between and after its own. None if they are no straight line."""
    (row, col), length, between = divmod(gaps[0], cols), len(gaps) - 1, set(gaps[1:-1])
    if between <= {0} and col + length <= cols:
        return Car(row, col, length, True)
    return Car(row, col, length, False) if between == {cols - 1} else None


STYLE = GridStyle(resembles_row=_resembles_row, continues=_continues, empty=".o", side=MAX_SIDE)
