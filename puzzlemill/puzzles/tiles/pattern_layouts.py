"""Which pattern databases serve which tile boards. Nothing here loads Numba.

Tiles are known by their goal cells. A *partition* splits them into groups, and leaves out the blank's goal cell.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple

from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.search.table_cache import is_stored

Group = tuple[int, ...]
Partition = tuple[Group, ...]

_MOST_CELLS_ON_DEMAND = 16
"""Up to this size, a board's tables are built when a solver first needs them."""
_SMALL_GROUP = 6


class Layout(NamedTuple):
    """What one table file holds."""

    rows: int
    cols: int
    label: str
    partitions: tuple[Partition, ...]
    """The search also uses their mirror images. The order is that of the look-ups."""
    pruning_depth: int
    """Move sequences up to this length are pruned if an earlier one has the same effect."""

    @property
    def name(self) -> str:
        return f"tiles-{self.rows}x{self.cols}-{self.label}-v3"

    def partitions_for(self, blank: int) -> list[Partition]:
        """The partitions and their mirror images that suit a goal with the blank on this cell."""
        images = (
            tuple(sorted(tuple(sorted(cells[tile] for tile in group)) for group in partition))
            for partition in self.partitions
            for cells in symmetries(self.rows, self.cols)
        )
        return [image for image in dict.fromkeys(images) if not any(blank in group for group in image)]


class Reflection(NamedTuple):
    """A board after it is flipped or turned."""

    rows: int
    cols: int
    cells: list[int]
    """Where each cell goes."""
    directions: str
    """What the moves U, D, L and R on the reflected board are on the real one."""


def drawn(*pictures: str) -> tuple[Partition, ...]:
    """Partitions from pictures of the goal, in which a group's tiles share a letter and the blank is a dot."""
    boards = [picture.replace(" ", "") for picture in pictures]
    return tuple(
        tuple(
            tuple(cell for cell, mark in enumerate(board) if mark == letter)
            for letter in ascii_uppercase
            if letter in board
        )
        for board in boards
    )


SMALL = Layout(4, 4, "small", drawn(".AAA AAAA BBBC BBBC"), 14)
LARGE = Layout(4, 4, "large", drawn(".AAA AAAA BBBB BBBB"), 16)
TWENTY_FOUR = Layout(
    5,
    5,
    "six",
    drawn(
        ".ABBB AABBB AAACC DDDCC DDDCC",
        ".AABB AABBB AABCC DDDCC DDDCC",
        ".ABBB AABBB AAACC CCCCD DDDDD",
        ".AABB AABBB AABCC CCCCD DDDDD",
        ".ABBB AABBB ACCDD ACCDD ACCDD",
        ".AABB AACCB AACCB DDDCB DDDCB",
        ".ABBB AABBB ACCCD ACCCD ADDDD",
        "AAABB AAABB DD.BB DDCCC DDCCC",
    ),
    18,
)
"""The partitions for a blank in the corner are from Robert Clausecker's catalogue for his solver, 24puzzle."""
BY_SIZE = {"small": SMALL, "large": LARGE, "5x5": TWENTY_FOUR}
"""The layouts that `tables build` knows."""


def _reflections(rows: int, cols: int) -> Iterator[Reflection]:
    for vertical, horizontal in product(("UD", "DU"), ("LR", "RL")):
        places = list(
            product(range(rows)[:: 1 if vertical == "UD" else -1], range(cols)[:: 1 if horizontal == "LR" else -1])
        )
        yield Reflection(rows, cols, [row * cols + col for row, col in places], vertical + horizontal)
        yield Reflection(cols, rows, [col * rows + row for row, col in places], horizontal + vertical)


def symmetries(rows: int, cols: int) -> list[list[int]]:
    """Where each cell goes, for each reflection that keeps the board's shape. The first changes nothing."""
    return [each.cells for each in _reflections(rows, cols) if each.rows == rows]


@cache
def standard_reflection(rows: int, cols: int, blank: int) -> Reflection:
    """The reflection by which goals share tables: no taller than wide, with the blank as early as it can be."""
    return min(_reflections(rows, cols), key=lambda each: (each.rows, each.cells[blank]))


@cache
def layouts_for(rows: int, cols: int, blank: int) -> tuple[Layout, ...]:
    """The layouts that suit a goal with the blank on this cell, the strongest first."""
    rows, cols, cells, _ = standard_reflection(rows, cols, blank)
    blank = cells[blank]
    named = (each for each in (TWENTY_FOUR, LARGE, SMALL) if (each.rows, each.cols) == (rows, cols))
    suited = tuple(each for each in named if each.partitions_for(blank))
    if suited or rows * cols > _MOST_CELLS_ON_DEMAND:
        return suited
    tiles = [cell for cell in sorted(range(rows * cols), key=lambda cell: -(cell % cols)) if cell != blank]
    groups = tuple(tuple(tiles[first : first + _SMALL_GROUP]) for first in range(0, len(tiles), _SMALL_GROUP))
    return (Layout(rows, cols, f"blank{blank}", (groups,), 12),)


def ready_layout(puzzle: Tiles, has: Callable[[str], bool] = is_stored) -> Layout | None:
    """The strongest layout for the puzzle whose table this machine `has`, or builds on demand."""
    layouts = layouts_for(puzzle.rows, puzzle.cols, puzzle.goal.index(0))
    return next((layout for layout in layouts if _is_ready(layout, has)), None)


def required_table(layout: Layout) -> str | None:
    """The layout's name, if only `tables build` makes its table."""
    return layout.name if layout in (LARGE, TWENTY_FOUR) else None


def unused_tables() -> list[str]:
    """The tables that no run on this machine would use now, because they are missing or there are stronger ones."""
    missing = [layout.name for layout in BY_SIZE.values() if not _is_ready(layout)]
    return [*missing, SMALL.name] if _is_ready(LARGE) else missing


def _is_ready(layout: Layout, has: Callable[[str], bool] = is_stored) -> bool:
    return not required_table(layout) or has(layout.name)
