"""What the tile kernel adds up for each heuristic: a cost for each tile, and one for each linear conflict."""

from typing import NamedTuple

from puzzlemill.puzzles.tiles.rules import Tiles


class Costs(NamedTuple):
    """A tile that is `distance` cells from its goal costs `scale * distance ** power`, rounded."""

    scale: int = 1
    power: float = 1
    conflict: int = 0
    """What each linear conflict adds."""


MISPLACED_COSTS = Costs(power=0)
MANHATTAN_COSTS = Costs()
CONFLICT_COSTS = Costs(conflict=2)


def beam_costs(board: Tiles) -> Costs:
    """Far tiles weigh more than their distance, or the beam leaves stragglers that are dear to fetch at the end."""
    return Costs(scale=8, power=1.2, conflict=22) if len(board.tiles) <= 25 else Costs(scale=8, power=1.35, conflict=28)


def manhattan_distance(board: Tiles) -> int:
    """The sum of the tiles' distances from their goal cells, at the start."""
    cols, homes = board.cols, {tile: cell for cell, tile in enumerate(board.goal)}
    ways = ((cell, homes[tile]) for cell, tile in enumerate(board.tiles) if tile)
    return sum(abs(cell // cols - home // cols) + abs(cell % cols - home % cols) for cell, home in ways)
