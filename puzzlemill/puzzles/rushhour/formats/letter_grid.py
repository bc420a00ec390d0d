"""A grid with a letter for each car and `.` for an empty cell; red is `X`, else `A`. `# ` starts a comment.

A board line that is cut into rows has `o` for an empty cell and `x` for a wall.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from string import ascii_uppercase

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.formats import Advice, Entry, Format, Item, ReadOptions
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.rushhour.formats.letters import STYLE, board_of_rows, likeness
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE, RushHour
from puzzlemill.puzzles.rushhour.writer import write_letter_grid
from puzzlemill.reading.grids import Grid, Row, check_shape, with_empty_rows
from puzzlemill.reading.lines import size_in_name
from puzzlemill.reading.readings import Reading


def fit(head: Sequence[Line]) -> float:
    grids = [grid for grid in STYLE.first(head) if len(grid.rows) > 1 and not _is_list_of_boards(grid)]
    best = max(map(likeness, grids), default=0)
    return 0.9 * best * STYLE.share(head) ** 0.5 if best > 0.6 else 0


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    return STYLE.read(text, partial(_readings, red=options.red, size=options.size or size_in_name(text.path)))


def _readings(grid: Grid, red: str | None, size: tuple[int, int] | None) -> Iterator[Reading]:
    """`o` is a car only beside dots. `x` is a wall unless it is one car, among others in lower case or beside `X`."""
    cells = grid.cells
    empty = "o" if "o" in cells and "." not in cells and red != "o" else "."
    build = partial(_parse, grid, red, size, empty)
    may_be_wall = "x" in cells and red != "x"
    if not may_be_wall or (empty == "." and (red or re.search("[Xa-wyz]", cells))):
        yield Reading(partial(build, ""))
    if may_be_wall:
        yield Reading(partial(build, "x"), assumed=("x is read as a wall",))


def _parse(grid: Grid, red: str | None, size: tuple[int, int] | None, empty: str, wall: str) -> Entry:
    rows, cells, warnings = grid.rows, grid.cells, grid.warnings
    if len(rows) < 2:
        raise InvalidPuzzleError("a grid needs at least two rows" if rows else "no grid follows this number")
    size_line = next((each for each in grid.figures[-1:] if _is_size_line(each, rows)), None)
    if all(row.in_sheet for row in rows):
        rows, warnings = _sheet_rows(rows, (size_line.numbers[0], size_line.numbers[-1]) if size_line else size)
    if size_line:
        check_shape(rows, size_line)
    if red or "X" in cells:
        return Entry(board_of_rows(rows, red or "X", empty=empty, wall=wall), warnings=warnings)
    if grid.figures and "P" in cells:
        raise InvalidPuzzleError("the grid has a size line but no exit K, so the red car may be P or A; give --red")
    board = board_of_rows(rows, "A", empty=empty, wall=wall)
    if rival := _likelier_red(board):
        raise InvalidPuzzleError(
            f"there is no car X, and {rival} is likelier to be red than A; give --red {rival} or --red A"
        )
    return Entry(board, warnings=(*warnings, "there is no car X, so A is the red car; --red names another"))


def _is_size_line(figure: Row, rows: list[Row]) -> bool:
    """Whether the line gives the size. A lone number is the board's index, unless it equals the width."""
    return len(figure.numbers) == 2 or figure.numbers[0] == len(rows[0].cells)


def _likelier_red(board: RushHour) -> str | None:
    """Another car that is more likely to be meant as the red one, such as an oddly named car in the exit's row."""
    cars, exit_row = board.cars_in(board.start), (board.rows - 1) // 2
    central = board.cars[0].row in (exit_row, board.rows // 2)
    hopeless = not _is_playable(board)
    for name, car in list(cars.items())[1:]:
        stands_out = name not in ascii_uppercase[: len(cars) + 2]
        suggested = car.row == exit_row and stands_out if central else car.row == exit_row or hopeless
        if (
            car.horizontal
            and suggested
            and _is_playable(RushHour.build(*board.size, cars, red=name, walls=board.walls))
        ):
            return name
    # Walls that are all in that row may be a red car in lower case.
    if board.walls and not central and sum(row == exit_row for row, _ in board.walls) == len(board.walls) > 1:
        return "x"
    return None


def _is_playable(board: RushHour) -> bool:
    return not (board.is_goal(board.start) or board.obstacle())


def _sheet_rows(drawn: list[Row], size: tuple[int, int] | None) -> tuple[list[Row], tuple[str, ...]]:
    """A spreadsheet does not show where a board ends. Its edges may be empty, and it may stand in a margin."""
    rows = with_empty_rows(drawn, ".")
    left = min(len(row.cells) - len(row.cells.lstrip(".")) for row in rows)
    height, width = len(rows), max(len(row.cells.rstrip(".")) for row in rows) - left
    tall, wide = size or (max(height, width),) * 2
    top, start = rows[0].gap * (height < tall), left * (width == wide)
    if max(tall, wide) > MAX_SIDE or top + height > tall or left - start + width > wide:
        raise InvalidPuzzleError(f"the cars don't show where a {tall}x{wide} board lies; write . in its empty cells")
    blank = rows[0]._replace(cells="")
    rows = [blank] * top + rows + [blank] * (tall - top - height)
    guessed = () if size else (f"no size is given, so the board is {tall}x{wide}; --size sets another",)
    return [row._replace(cells=row.cells[start : start + wide].ljust(wide, ".")) for row in rows], guessed


def _is_list_of_boards(grid: Grid) -> bool:
    """In a list every line has its own red car."""
    return sum("AA" in row.cells and len(row.cells) >= MAX_SIDE for row in grid.rows) > 1


def _draws_cars(head: Sequence[Line]) -> bool:
    """Whether one mark is common, and several others come two or three times each, as a car's letter or number does."""
    content = "\n".join(line.text for line in head)
    cells = re.findall(r"[^\s,;|\[\]()\"']+", content)
    counts = Counter(cells if len(cells) > 2 * len(content.split("\n")) else "".join(cells))
    cars = sum(count in (2, 3) for count in counts.values())
    return 16 <= counts.total() <= 400 and cars >= max(4, len(counts) - 4) and max(counts.values()) > 3


FORMAT = Format(
    name="letter-grid",
    fit=fit,
    read=read,
    titled=True,
    advice=Advice(_draws_cars, "a Rush Hour board", "..A.\nXXA.\n....\n.BB."),
    write=write_letter_grid,
)
