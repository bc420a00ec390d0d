"""A grid with a letter for each car and `.` for an empty cell; red is `X`, else `A`. `# ` starts a comment."""

from collections.abc import Iterator, Sequence

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.format import Entry, Format, Refusal, attempt
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.text import Line, Text
from puzzlemill.puzzles.rushhour.formats.letters import STYLE, board_of_rows, find_cars, likeness
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE
from puzzlemill.puzzles.rushhour.writer import write_letter_grid
from puzzlemill.reading.grids import Grid, check_shape


def fit(head: Sequence[Line]) -> float:
    grids = [grid for grid in STYLE.first(head) if len(grid.rows) > 1 and not _is_list_of_boards(grid)]
    best = max(map(likeness, grids), default=0)
    return 0.9 * best * STYLE.share(head) ** 0.5 if best > 0.6 else 0


def read(text: Text, options: ReadOptions) -> Iterator[Entry | Refusal]:
    for grid in STYLE.grids(text.lines(), text.head):
        yield attempt(grid.line, _parse, grid, options.red)


def _parse(grid: Grid, red: str | None) -> Entry:
    if not grid.rows:
        raise Refusal(grid.line, "no grid follows this number")
    cells, warnings = grid.cells, grid.warnings
    for figure in grid.figures[-1:]:
        if len(figure.numbers) == 2 or figure.numbers[0] == len(grid.rows[0].cells):  # Else it numbers the board.
            check_shape(grid.rows, figure.numbers, figure.line)
    if grid.figures and not red and "X" not in cells and "P" in cells:
        raise Refusal(grid.line, "the grid has a size line but no exit K, so the red car may be P or A; give --red")
    red = red or ("X" if "X" in cells else "A")
    empty = "." if "." in cells or not _is_scattered("o", grid) else "o"
    wall = "x" if red != "x" and (_is_scattered("x", grid) or (empty == "o" and "x" in cells)) else ""
    if wall:
        warnings.append("x is read as a wall")
    elif red == "A" and "x" in cells:
        warnings.append("A is the red car, and x is read as another car; --red names the red one")
    try:
        return Entry(board_of_rows(grid.rows, red, empty=empty, wall=wall), grid.title, tuple(warnings))
    except Refusal as refusal:
        hint = "; if it has another name, give that with --red" if "no red car" in refusal.cause else ""
        raise Refusal(refusal.line, refusal.cause + hint) from None


def _is_scattered(letter: str, grid: Grid) -> bool:
    """Whether the letter is there, but is no car."""
    cells = grid.cells
    try:
        cars = find_cars(cells, len(grid.rows[0].cells), "".join(set(cells) - {letter}))
    except InvalidPuzzleError:
        return True
    return any(car.length < 2 for car in cars.values())


def _is_list_of_boards(grid: Grid) -> bool:
    """In a list every line has its own red car."""
    return sum("AA" in row.cells and len(row.cells) >= MAX_SIDE for row in grid.rows) > 1


FORMAT = Format(name="letter-grid", fit=fit, read=read, write=write_letter_grid)
