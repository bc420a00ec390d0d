"""The heuristics for sliding tiles. All but the pattern databases add up a cost for each tile and each conflict."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from puzzlemill.core.heuristic import Heuristic
from puzzlemill.core.tracker import Tracker, loaded_once
from puzzlemill.puzzles.tiles.rules import Tiles

if TYPE_CHECKING:
    from puzzlemill.search.space import Space


class Costs(NamedTuple):
    """A tile that is `distance` cells from its goal costs `scale * distance ** power`, rounded."""

    scale: int = 1
    power: float = 1
    conflict: int = 0
    """What each linear conflict adds."""


@loaded_once
def _prepare() -> Callable[[Tiles, Costs], "Space"]:
    from puzzlemill.puzzles.tiles.kernel import prepare

    return prepare


def _with_costs(costs: Costs) -> Callable[[Tiles, Tracker], "Space"]:
    return lambda board, _: _prepare()(board, costs)


def _far_tiles_first(board: Tiles, _: Tracker) -> "Space":
    """Far tiles weigh more than their distance, or the beam leaves stragglers that are dear to fetch at the end."""
    small = len(board.tiles) <= 25
    return _prepare()(board, Costs(scale=8, power=1.2 if small else 1.35, conflict=22 if small else 28))


MISPLACED = Heuristic(
    name="misplaced",
    summary="The tiles that are not on their goal cell",
    admissible=True,
    prepare=_with_costs(Costs(power=0)),
)
MANHATTAN = Heuristic(
    name="manhattan",
    summary="The sum of the tiles' distances",
    admissible=True,
    prepare=_with_costs(Costs()),
)
LINEAR_CONFLICT = Heuristic(
    name="linear-conflict",
    summary="Also two moves for each tile that must leave its goal line to let others pass",
    admissible=True,
    prepare=_with_costs(Costs(conflict=2)),
)
PATTERNS = replace(LINEAR_CONFLICT, name="patterns", summary="Pattern databases; linear conflicts above 16 cells")
"""The databases have a search of their own, which `strategy.ida` picks. `prepare` serves the larger boards."""
FAR_TILES = Heuristic(
    name="far-tiles",
    summary="Distances and conflicts, with far tiles weighing more",
    admissible=False,
    prepare=_far_tiles_first,
)
