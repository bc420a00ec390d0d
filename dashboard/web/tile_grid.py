"""The Solve page's grid of tiles. The page holds the largest one, and shows its top left corner for a smaller board."""

import random
import re
from collections import Counter
from collections.abc import Sequence

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.units import plural
from puzzlemill.dashboard.markup import clipped
from puzzlemill.puzzles.tiles.rules import Tiles

SIDES = (3, 4, 5)
LARGEST_SIDE = max(SIDES)
_USUAL_SIDE = 4
_SHUFFLES = 50


def side_named(text: str | None) -> int:
    return next((side for side in SIDES if str(side) == text), _USUAL_SIDE)


def cropped(cells: Sequence[str], side: int) -> list[str]:
    """The board's cells, from those of the whole grid or of the board alone."""
    if len(cells) != LARGEST_SIDE**2:
        return list(cells)
    return [cells[row * LARGEST_SIDE + col] for row in range(side) for col in range(side)]


def padded(cells: Sequence[str], side: int) -> list[str]:
    """The inverse of `cropped`."""
    if len(cells) == LARGEST_SIDE**2:
        return list(cells)
    known = {divmod(place, side): cell for place, cell in enumerate(cells[: side * side])}
    return [known.get(divmod(place, LARGEST_SIDE), "") for place in range(LARGEST_SIDE**2)]


def grid_fields(puzzle: Puzzle) -> dict[str, object] | None:
    """The form's values for a board that fits the grid."""
    if not isinstance(puzzle, Tiles) or puzzle.rows != puzzle.cols or puzzle.rows not in SIDES:
        return None
    cells, goal = padded([str(tile or "") for tile in puzzle.tiles], puzzle.rows), puzzle.goal_name
    return {"input": "grid", "side": str(puzzle.rows), "cell": cells, "goal": "" if goal == "blank-last" else goal}


def faults(cells: Sequence[str], side: int) -> tuple[list[str], set[tuple[int, int]]]:
    """Everything that is wrong with a board's cells, and the row and column of those to blame, from 0."""
    count = side * side
    if len(cells) != count:
        return [f"A grid of {side} by {side} needs {count} cells, not {len(cells):,}"], set()
    tiles = [int(cell or 0) if re.fullmatch("[0-9]{0,2}", cell) else count for cell in cells]
    times = Counter(tile for tile in tiles if tile < count)
    messages = [
        f"Row {place // side + 1}, column {place % side + 1} has {clipped(cells[place], 12)}; "
        f"the tiles are the numbers 1 to {count - 1}"
        for place, tile in enumerate(tiles)
        if tile >= count
    ]
    messages += [
        f"Tile {tile} appears {'twice' if seen == 2 else f'{seen} times'}"
        for tile, seen in sorted(times.items())
        if tile and seen > 1
    ]
    if times[0] != 1:
        messages.append(f"The grid has {plural(times[0], 'blank')}; leave exactly one field empty, or 0")
    if 0 < len(missing := [str(tile) for tile in range(1, count) if tile not in times]) < count - 1:
        messages.append(f"Missing tiles: {', '.join(missing)}")
    return messages, {divmod(place, side) for place, tile in enumerate(tiles) if times[tile] != 1}


def as_text(cells: Sequence[str], side: int) -> str:
    return "/".join(" ".join(cell or "0" for cell in cells[row * side : (row + 1) * side]) for row in range(side))


def shuffled(board: Tiles) -> Tiles:
    """Legal moves away from the board's goal, so that it can be solved. No move undoes the one before."""
    before = state = board.goal
    for _ in range(_SHUFFLES):
        neighbours = (board.apply(state, move) for move in board.legal_moves(state))
        before, state = state, random.choice([other for other in neighbours if other != before])
    return Tiles.build(board.rows, board.cols, state, board.goal)
