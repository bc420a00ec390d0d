"""Boards as text, in each format, with 0 for the blank. A goal other than the usual one follows its board."""

import json
from collections.abc import Sequence
from itertools import zip_longest

from puzzlemill.puzzles.tiles.rules import Layout, Tiles


def write_grids(boards: Sequence[Tiles], names: Sequence[str] = ()) -> str:
    """Boards without names are numbered if there are several, so that none is taken for another's goal."""
    if len(boards) > 1 and not names:
        names = [f"Board {number}" for number in range(1, len(boards) + 1)]
    return "\n".join(write_grid(board, name) for board, name in zip_longest(boards, names))


def write_grid(board: Tiles, name: str | None = None) -> str:
    """A grid that is not square gets a size line."""
    width = len(str(len(board.tiles) - 1))
    parts = []
    for label, layout in _layouts(board, name):
        lines = [label] if label else []
        lines += [f"{board.rows} {board.cols}"] if board.rows != board.cols else []
        lines += [" ".join(f"{tile:{width}}" for tile in row) for row in board.rows_of(layout)]
        parts.append("\n".join(lines) + "\n")
    return "\n".join(parts)


def write_line(board: Tiles, name: str | None = None) -> str:
    """The rows are joined by `/` if the board is not square."""
    between = " " if board.rows == board.cols else "/"
    return "".join(
        (f"{label}: " if label else "") + between.join(" ".join(map(str, row)) for row in board.rows_of(layout)) + "\n"
        for label, layout in _layouts(board, name)
    )


def write_json(board: Tiles, name: str | None = None) -> str:
    start, goal = board.rows_of(board.tiles), board.rows_of(board.goal)
    if board.goal_name != "blank-last":
        return json.dumps({name or "start": start, "goal": goal}) + "\n"
    return (f"{name}: " if name else "") + json.dumps(start) + "\n"


def _layouts(board: Tiles, name: str | None) -> list[tuple[str | None, Layout]]:
    return [(name, board.tiles)] + ([] if board.goal_name == "blank-last" else [("Goal", board.goal)])
