"""Boards as text."""

from collections.abc import Sequence

from puzzlemill.puzzles.tiles.rules import Tiles


def write_grids(boards: Sequence[Tiles]) -> str:
    """A grid for each board, with 0 for the blank, and a size line if it is not square. The goal is not written."""
    return "\n".join(map(_grid, boards))


def _grid(board: Tiles) -> str:
    width = len(str(len(board.tiles) - 1))
    rows = [" ".join(f"{tile:{width}}" for tile in row) + "\n" for row in board.rows_of(board.tiles)]
    return "".join(rows if board.rows == board.cols else [f"{board.rows} {board.cols}\n", *rows])
